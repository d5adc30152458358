//! Inline PTX in place of an intrinsic.

use pointee_ir::attribute::AttrListData;
use pointee_ir::{AsmDialect, AttrKind, Attribute, CallSite, CastOp, ConstKind, InlineAsm, Module, Type, Value};

use crate::rewrite::Site;

/// The type that holds a value in a register, and its constraint.
fn register(module: &Module, ty: Type) -> Option<(Type, &'static str)> {
    match (ty, module.layout(ty)?.bits) {
        (Type::FLOAT, _) => Some((ty, "f")),
        (Type::DOUBLE, _) => Some((ty, "d")),
        _ if module.types.is_aggregate(ty) => None,
        (_, 16) => Some((Type::I16, "h")),
        (_, 1 | 32) => Some((Type::I32, "r")),
        (_, 64) => Some((Type::I64, "l")),
        _ => None,
    }
}

/// Emits a template, if it fits the call.
///
/// `$N` is a register: the results come first, then the arguments. `#N` is an argument that must be a literal, `~` is
/// the state space of the first pointer, and an `i1` is held in 32 bits.
pub(super) fn inline(
    site: &mut Site<'_, '_>,
    template: &str,
    effects: bool,
    ty: Type,
    arguments: &[Value],
) -> Option<Value> {
    let module = site.module;
    let results = match module.types.struct_body(ty) {
        Some(body) => body.fields.to_vec(),
        None => Vec::from_iter((ty != Type::VOID).then_some(ty)),
    };
    let text = fill(site, template, results.len(), arguments)?;
    let outputs: Vec<_> = results.iter().map(|&ty| register(module, ty)).collect::<Option<_>>()?;
    let mut constraints: Vec<_> = outputs.iter().map(|(_, letter)| format!("={letter}")).collect();
    let mut inputs = Vec::new();
    for &argument in arguments {
        let (held, letter) = register(module, site.type_of(argument))?;
        constraints.push(letter.into());
        inputs.push(convert(site, argument, held));
    }
    let held: Vec<_> = outputs.iter().map(|&(held, _)| held).collect();
    Some(match held[..] {
        [] => call(site, text, constraints, effects, Type::VOID, &inputs),
        [held] => {
            let value = call(site, text, constraints, effects, held, &inputs);
            convert(site, value, ty)
        }
        _ => {
            let whole = call(site, text, constraints, effects, module.types.tuple(held), &inputs);
            let member = |(&ty, index)| {
                let member = site.extract_value(whole, index);
                convert(site, member, ty)
            };
            let members: Vec<_> = results.iter().zip(0..).map(member).collect();
            site.assemble(ty, &members)
        }
    })
}

/// Keeps the optimiser from moving memory accesses past this point.
pub(super) fn stop_reordering(site: &mut Site<'_, '_>) {
    call(site, String::new(), Vec::new(), true, Type::VOID, &[]);
}

/// The text for a call, if the template mentions exactly its operands.
fn fill(site: &Site<'_, '_>, template: &str, result_count: usize, arguments: &[Value]) -> Option<String> {
    let module = site.module;
    let space = match arguments.iter().find_map(|&argument| module.types.address_space(site.type_of(argument))) {
        None | Some(0) => "",
        Some(1) => ".global",
        Some(3) => ".shared",
        Some(5) => ".local",
        Some(_) => return None,
    };
    let mut text = template.replace('~', space);
    let count = result_count + arguments.len();
    let mentions = |number| template.contains(&format!("${number}")) || template.contains(&format!("#{number}"));
    ((0..count).all(mentions) && !mentions(count)).then_some(())?;
    for (&argument, number) in arguments.iter().zip(result_count..) {
        let marker = format!("#{number}");
        if text.contains(&marker) {
            text = text.replace(&marker, &module.as_unsigned(argument)?.to_string());
        }
    }
    Some(text)
}

fn convert(site: &mut Site<'_, '_>, value: Value, ty: Type) -> Value {
    if [ty, site.type_of(value)].contains(&Type::I1) {
        site.resize(value, ty, CastOp::ZExt)
    } else {
        site.reinterpret(value, ty)
    }
}

fn call(
    site: &mut Site<'_, '_>,
    text: String,
    mut constraints: Vec<String>,
    effects: bool,
    result: Type,
    inputs: &[Value],
) -> Value {
    let module = site.module;
    constraints.extend(effects.then(|| "~{memory}".into()));
    let params: Vec<_> = inputs.iter().map(|&input| site.type_of(input)).collect();
    let signature = module.types.function(result, params);
    let asm = InlineAsm {
        signature,
        text: text.into(),
        constraints: constraints.join(",").into(),
        side_effects: effects,
        align_stack: false,
        dialect: AsmDialect::Att,
        unwinds: false,
    };
    let callee = module.constants.intern(module.pointer_to(signature, 0), ConstKind::InlineAsm(Box::new(asm)));
    let kinds = [AttrKind::NoUnwind].into_iter().chain(effects.then_some(AttrKind::Convergent));
    let function = module.attrs.set(kinds.map(Attribute::flag));
    let attrs = module.attrs.list(AttrListData { function, ..AttrListData::default() });
    site.call_with(CallSite { attrs, ..CallSite::new(signature, inputs.len()) }, callee, inputs)
}
