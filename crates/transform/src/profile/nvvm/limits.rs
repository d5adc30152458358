//! What libnvvm rejects and nothing can stand in for.

use pointee_ir::{
    AttrKind, Body, CastOp, FloatKind, GlobalData, GlobalKind, Inst, Linkage, Module, Op, Type, TypeKind,
};

use crate::Outcome;
use crate::profile::check::Rules;

const GENERIC: u32 = 0;
const GLOBAL: u32 = 1;
pub(super) const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

pub(super) fn check(module: &mut Module, outcome: &mut Outcome) {
    outcome.refuse_all(Rules { ty, global, inst }.check(module));
}

pub(super) fn ty(module: &Module, ty: Type) -> Option<&'static str> {
    let is_foreign = matches!(
        module.types[ty],
        TypeKind::X86Mmx
            | TypeKind::Int(129..)
            | TypeKind::Float(FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128)
    );
    is_foreign.then_some("libnvvm lacks it or crashes on it")
}

fn global(module: &Module, data: &GlobalData) -> Option<&'static str> {
    let space = module.types.address_space(data.ty).unwrap_or(GENERIC);
    Some(match &data.kind {
        _ if data.linkage == Linkage::ExternWeak => "`extern_weak` linkage: libnvvm lacks it",
        _ if data.linkage == Linkage::Appending && !data.name().ends_with(b".used") => {
            "a constructor, a destructor or another `appending` variable: no device runs or joins them"
        }
        GlobalKind::Variable(_) if ![GENERIC, GLOBAL, SHARED, CONSTANT].contains(&space) => {
            "a variable outside global, shared and constant memory"
        }
        GlobalKind::Variable(variable)
            if space == SHARED && variable.initializer.is_some_and(|value| !module.is_undefined(value)) =>
        {
            "an initial value in shared memory: no device sets it"
        }
        GlobalKind::Function(function) => {
            let has = |kind| module.attrs.has(module.attrs[function.attrs].function, kind);
            if has(AttrKind::Naked) || has(AttrKind::ReturnsTwice) {
                "a `naked` or `returns_twice` function: libnvvm lacks them"
            } else if function.prefix.or(function.prologue).is_some() || !function.gc.is_empty() {
                "`prefix`, `prologue` or `gc` on a function: libnvvm lacks them"
            } else if module.types[data.content].parts().skip(1).any(|param| module.size_of(param) == Some(0)) {
                "a parameter of no size: libnvvm cannot pass it"
            } else {
                return None;
            }
        }
        _ => return None,
    })
}

fn inst(module: &Module, body: &Body, inst: Inst) -> Option<&'static str> {
    let space = || module.types.address_space(module.type_of(body, body.operands(inst)[0])).unwrap_or(GENERIC);
    match body[inst].op {
        Op::IndirectBr => Some("`indirectbr`: libnvvm lacks it"),
        op if op.is_pad() || op == Op::Resume => Some("exception handling: libnvvm lacks it"),
        Op::AtomicRmw(..) | Op::CmpXchg { .. } if ![GENERIC, GLOBAL, SHARED].contains(&space()) => {
            Some("an atomic operation outside global and shared memory")
        }
        Op::Cast(CastOp::AddrSpaceCast)
            if space() != GENERIC && module.types.address_space(body[inst].ty) != Some(GENERIC) =>
        {
            Some("an `addrspacecast` of which neither side is generic: libnvvm lacks it")
        }
        _ => None,
    }
}
