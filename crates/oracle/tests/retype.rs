//! The rewrite to typed pointers against LLVM 14: its verifier, and what the output computes.

use std::fs;

use pointee_analysis::pointee::{Hint, HintType, Slot};
use pointee_ir::{Module, Type, Version};
use pointee_oracle::{Checked, Llvm, Program, check_all, pointee, require, run};
use pointee_transform::{Outcome, retype::retype};

#[test]
fn programs_get_the_types_that_they_expect() {
    check_all(&Program::all("retype"), Program::name, |program, scratch| {
        let (llvm, input, output) = (Llvm::get(14), program.build(scratch)?, scratch.path("output.ll"));
        run!(pointee!(), "retype", &input, "-o", &output)?;
        llvm.verify(&output)?;
        let text = llvm.text(&output)?;
        program.judge(&text)?;
        if text.contains("@main(") {
            let (before, after) = (Llvm::get(22).execute(&input, false)?, llvm.execute(&output, false)?);
            require!(before == after, "it printed\n{before}and now prints\n{after}");
        }
        Ok(())
    });
}

/// A hint of an arbitrary type for most of the fields, globals, parameters and results that are pointers.
fn wild_hints(module: &Module) -> Vec<Hint> {
    let types = &module.types;
    let pair = types.tuple([Type::I16, types.array(types.typed_pointer(Type::I32, 0), 3), Type::FLOAT]);
    let function = types.function(Type::I8_PTR, [Type::I64]);
    let mut pointees = vec![Type::I8, Type::I32, Type::DOUBLE, Type::I8_PTR, types.array(Type::I16, 0), pair, function];
    pointees.extend(module.structs.iter().take(8));

    let mut slots = Vec::new();
    for &ty in &module.structs {
        let fields = types.struct_body(ty).into_iter().flat_map(|body| body.fields.iter().zip(0..));
        slots.extend(fields.map(|(&field, index)| (Slot::Field(ty, index), field)));
    }
    for (global, data) in module.globals().filter(|(_, data)| !data.is_reserved()) {
        let Some(signature) = types.signature(data.content) else {
            slots.push((Slot::Global(global), data.content));
            continue;
        };
        slots.push((Slot::Result(global), signature.result));
        slots.extend(signature.params.iter().zip(0..).map(|(&param, index)| (Slot::Param(global, index), param)));
    }

    let mut state = 1u64;
    let pointers = slots.into_iter().filter(|&(_, ty)| ty == Type::PTR);
    let hint = |(slot, _)| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let pointee = *pointees.get((state >> 33) as usize % (pointees.len() + 2))?;
        Some(Hint { slot, ty: HintType::Ir(types.typed_pointer(pointee, 0)) })
    };
    pointers.filter_map(hint).collect()
}

fn retype_wildly(text: &str) -> Checked<Vec<u8>> {
    let mut module = pointee_text::parse(text.as_bytes(), None).map_err(|error| error.to_string())?;
    let hints = wild_hints(&module);
    require!(!hints.is_empty(), "there are no pointers");
    let mut outcome = Outcome::default();
    retype(&mut module, Version(14), None, &hints, &mut outcome).map_err(|refusal| refusal.to_string())?;
    // A struct that the lowering pads loses the hints on its fields.
    require!(outcome.notes.len() * 2 < hints.len(), "most hints were lost: {:?}", outcome.notes);
    let mut output = Vec::new();
    pointee_text::print(&module, &mut output).map_err(|error| error.to_string())?;
    Ok(output)
}

#[test]
fn wrong_types_do_not_change_behaviour() {
    check_all(&Program::all("traps"), Program::name, |program, scratch| {
        let text = run!(pointee!(), "convert", program.build(scratch)?)?;
        let (llvm, output) = (Llvm::get(14), scratch.write("output.ll", retype_wildly(&text)?));
        llvm.verify(&output)?;
        let expected =
            fs::read_to_string(program.path.with_extension("expected")).map_err(|error| error.to_string())?;
        let printed = llvm.execute(&output, true)?;
        require!(printed == expected, "it prints\n{printed}");
        Ok(())
    });
}
