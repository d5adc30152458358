//! Type recovery on small modules, one file for each source of evidence or kind of question.

mod allocations;
mod calls;
mod debug_info;
mod flow;
mod hints;
mod interfaces;
mod mangling;
mod peers;
mod queries;
mod tbaa;
mod uses;

use pointee_analysis::pointee::{Evidence, Pointees, Slot, recover};
use pointee_ir::{Global, Inst, Module};

const LINUX: &str = "target datalayout = \"e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128\"
                     target triple = \"x86_64-unknown-linux-gnu\"\n";

/// A module for x86-64 Linux, unless the text names another target.
fn parse(text: &str) -> Module {
    let text = if text.contains("target triple") { text.to_owned() } else { format!("{LINUX}{text}") };
    pointee_text::parse(text.as_bytes(), None).unwrap()
}

fn inst(module: &Module, function: &str, name: &str) -> (Global, Inst) {
    let function = module.find(function).unwrap();
    let body = module.body(function).unwrap();
    (function, body.insts().find(|&inst| body.name(inst) == name).unwrap())
}

/// `f 0` is a parameter, `f result` a result, `f %x` an instruction, `%struct.s 1` a field and `g` a global.
fn slot(module: &Module, place: &str) -> Slot {
    let Some((owner, part)) = place.split_once(' ') else { return Slot::Global(module.find(place).unwrap()) };
    match (owner.strip_prefix('%'), part.strip_prefix('%')) {
        (Some(name), _) => {
            let ty = module.structs.iter().find(|&&ty| module.types.named(ty).unwrap().name == name);
            Slot::Field(*ty.unwrap(), part.parse().unwrap())
        }
        (_, Some(name)) => {
            let (function, inst) = inst(module, owner, name);
            Slot::Inst(function, inst)
        }
        _ if part == "result" => Slot::Result(module.find(owner).unwrap()),
        _ => Slot::Param(module.find(owner).unwrap(), part.parse().unwrap()),
    }
}

/// Checks the type of each slot as the source would write it, and the evidence for it.
#[track_caller]
fn expect_of(module: &Module, pointees: &Pointees, expected: &[(&str, &str, Evidence)]) {
    for &(place, spelling, evidence) in expected {
        let slot = slot(module, place);
        let found = (pointees.spell(module, slot).unwrap(), pointees.slot(module, slot).unwrap().evidence);
        assert_eq!(found, (spelling.to_owned(), evidence), "{place}");
    }
}

#[track_caller]
fn expect(text: &str, expected: &[(&str, &str, Evidence)]) {
    let module = parse(text);
    expect_of(&module, &recover(&module), expected);
}

/// The typed struct of a name, as its fields' types with their offsets.
fn fields(module: &Module, pointees: &Pointees, name: &str) -> String {
    let ty = pointees.structs().iter().find(|&&ty| module.types.named(ty).unwrap().name == name).unwrap();
    let layout = pointees.layout(module, *ty).unwrap();
    let fields = layout.fields.iter().map(|field| {
        let name = field.name.as_ref().map_or(String::new(), |name| format!(" {name}"));
        format!("{}: {}{name}", field.offset, field.spelling)
    });
    format!("{} ({} bytes)", fields.collect::<Vec<_>>().join(", "), layout.size.unwrap())
}
