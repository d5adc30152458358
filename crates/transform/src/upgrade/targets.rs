//! The few old intrinsics of targets that cannot be left to LLVM, whose bitcode reader upgrades them in no fixed
//! order or not at all.

use pointee_ir::IntPredicate::{self, *};
use pointee_ir::{BinaryOp, Builder, CastOp, Edit, Global, GlobalData, Inst, Module, SecondaryMap, Type, Value};

use super::Upgrade;
use super::names::Names;

#[derive(Clone, Copy)]
enum Expansion {
    /// The first operand if it compares so with the second, else the second.
    Pick(&'static str, IntPredicate),
    Magnitude,
    /// `ptest` once took floats.
    IntegerOperands,
}

fn expansion(module: &Module, data: &GlobalData, keeps_selects: bool) -> Option<Expansion> {
    let (name, signature) = (data.name().strip_prefix(b"llvm.")?, module.types.signature(data.content)?);
    let is_uniform = |count, ty| signature.params.len() == count && signature.params.iter().all(|&param| param == ty);
    let picks = |count| {
        keeps_selects && module.types.int_bits(signature.result).is_some() && is_uniform(count, signature.result)
    };
    Some(match name {
        b"nvvm.max.i" | b"nvvm.max.ll" if picks(2) => Expansion::Pick("max", Sge),
        b"nvvm.max.ui" | b"nvvm.max.ull" if picks(2) => Expansion::Pick("max", Uge),
        b"nvvm.min.i" | b"nvvm.min.ll" if picks(2) => Expansion::Pick("min", Sle),
        b"nvvm.min.ui" | b"nvvm.min.ull" if picks(2) => Expansion::Pick("min", Ule),
        b"nvvm.abs.i" | b"nvvm.abs.ll" if picks(1) => Expansion::Magnitude,
        _ if name.starts_with(b"x86.sse41.ptest") && is_uniform(2, module.types.vector(Type::FLOAT, 4)) => {
            Expansion::IntegerOperands
        }
        _ => return None,
    })
}

fn pick(
    names: &mut Names,
    builder: &mut Builder<'_>,
    stem: &str,
    predicate: IntPredicate,
    [value, bound, other]: [Value; 3],
) -> Value {
    let holds = builder.icmp(predicate, value, bound);
    names.give(builder, holds, &format!("{stem}.cond"));
    let picked = builder.select(holds, value, other);
    names.give(builder, picked, stem)
}

pub(super) fn expand(upgrade: &mut Upgrade<'_>) -> usize {
    // Later versions have intrinsics of their own for these, and upgrade to them reliably.
    let (module, keeps_selects) = (&mut *upgrade.module, upgrade.target.is_typed());
    let old: Vec<_> = module
        .globals()
        .filter_map(|(global, data)| Some((global, Some(expansion(module, data, keeps_selects)?))))
        .collect();
    if old.is_empty() {
        return 0;
    }
    let (expansions, words): (SecondaryMap<Global, _>, _) =
        (old.iter().copied().collect(), module.types.vector(Type::I64, 2));
    for &(global, expansion) in &old {
        match expansion {
            Some(Expansion::IntegerOperands) => {
                redeclare(module, global, module.types.function(Type::I32, [words, words]))
            }
            _ => module.order.retain(|&other| other != global),
        }
    }
    module.edit_bodies(|module, _, body| {
        let mut names = Names::of(body);
        body.rewrite(module, |builder, inst| expand_call(builder, inst, &expansions, &mut names).unwrap_or(Edit::Keep));
    });
    old.len()
}

fn expand_call(
    builder: &mut Builder<'_>,
    inst: Inst,
    expansions: &SecondaryMap<Global, Option<Expansion>>,
    names: &mut Names,
) -> Option<Edit> {
    let call = builder.body.call(inst)?;
    let (callee, first, last) = (call.callee.as_global()?, *call.arguments.first()?, *call.arguments.last()?);
    let result = match expansions[callee]? {
        Expansion::Pick(stem, predicate) => pick(names, builder, stem, predicate, [first, last, last]),
        Expansion::Magnitude => {
            let zero = builder.int_like(first, 0);
            let negated = builder.binary(BinaryOp::Sub, zero, first);
            names.give(builder, negated, "neg");
            pick(names, builder, "abs", Sge, [first, zero, negated])
        }
        Expansion::IntegerOperands => {
            let arguments = [first, last].map(|floats| {
                let words = builder.cast(CastOp::BitCast, floats, builder.module.types.vector(Type::I64, 2));
                names.give(builder, words, "cast")
            });
            return Some(Edit::Replace(builder.call(callee, &arguments)));
        }
    };
    builder.body.set_name(inst, b"");
    Some(Edit::Replace(result))
}

fn redeclare(module: &mut Module, function: Global, signature: Type) {
    let ty = module.pointer_to(signature, module.types.address_space(module[function].ty).unwrap_or(0));
    (module[function].ty, module[function].content) = (ty, signature);
}

/// From text, LLVM upgrades an old intrinsic by how it is called. From bitcode, the declaration must agree with that.
pub(super) fn signatures(upgrade: &mut Upgrade<'_>) -> usize {
    let module = &mut *upgrade.module;
    let is_old = |data: &GlobalData| pointee_ir::intrinsic::becomes_instruction(data.name());
    if !module.globals().any(|(_, data)| is_old(data)) {
        return 0;
    }
    let calls = module.bodies().flat_map(|(_, body)| body.insts().filter_map(|inst| body.call(inst)));
    let called = calls.filter_map(|call| Some((call.callee.as_global()?, call.site.signature)));
    let misdeclared: Vec<_> =
        called.filter(|&(callee, signature)| is_old(&module[callee]) && module[callee].content != signature).collect();
    misdeclared.iter().for_each(|&(callee, signature)| redeclare(module, callee, signature));
    misdeclared.len()
}
