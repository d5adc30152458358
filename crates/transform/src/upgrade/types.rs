//! Types and constants that are replaced everywhere.

use pointee_ir::{
    CastOp, Const, ConstData, ConstKind, Feature, InRange, Module, Op, Substitution, Type, TypeKind, Value,
};

use super::Upgrade;

/// Replaces the types that a function picks. Casts that no longer change a type go.
struct Retyped<F>(F);

impl<F: Fn(&Module, &TypeKind) -> Option<Type> + Sync> Substitution for Retyped<F> {
    fn replace_type(&self, module: &Module, ty: Type) -> Option<Type> {
        self.0(module, &module.types[ty])
    }

    fn replace_constant(&self, module: &Module, _: &ConstData, new: ConstData) -> Value {
        match &new.kind {
            ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::BitCast) => {
                module.constant_bitcast(expr.operands[0], new.ty)
            }
            _ => module.constants.intern(new.ty, new.kind),
        }
    }
}

pub(super) fn opaque_pointers(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.module.dialect.is_typed() || upgrade.target.is_typed() {
        return 0;
    }
    upgrade.module.substitute(&Retyped(|module: &Module, kind: &TypeKind| match *kind {
        TypeKind::Pointer { space, .. } => Some(module.types.opaque_pointer(space)),
        _ => None,
    }));
    upgrade.module.dialect.pointers = upgrade.target.pointers;
    1
}

pub(super) fn mmx(upgrade: &mut Upgrade<'_>) -> usize {
    let types = &upgrade.module.types;
    let is_present = (0..types.id_bound()).any(|id| types[Type::at(id)] == TypeKind::X86Mmx);
    if is_present {
        let vector = types.vector(Type::I64, 1);
        upgrade
            .module
            .substitute(&Retyped(|_: &Module, kind: &TypeKind| (*kind == TypeKind::X86Mmx).then_some(vector)));
    }
    is_present.into()
}

/// Every constant in the pool, those that nothing uses as well. Their order must decide nothing.
pub(super) fn pooled_constants(module: &Module) -> impl Iterator<Item = &ConstKind> {
    (0..module.constants.id_bound()).map(|id| &module.constants[Const::at(id)].kind)
}

/// `inrange` only permits an optimisation, so LLVM does not translate the old form either.
pub(super) fn index_ranges(upgrade: &mut Upgrade<'_>) -> usize {
    struct Unranged;

    fn has_index_range(kind: &ConstKind) -> bool {
        matches!(kind, ConstKind::Expr(expr) if matches!(expr.in_range, Some(InRange::Index(_))))
    }

    impl Substitution for Unranged {
        fn replace_constant(&self, module: &Module, old: &ConstData, mut new: ConstData) -> Value {
            if let ConstKind::Expr(expr) = &mut new.kind
                && has_index_range(&old.kind)
            {
                expr.in_range = None;
            }
            module.constants.intern(new.ty, new.kind)
        }
    }

    let is_present = upgrade.outgrows(Feature::InRangeIndex) && pooled_constants(upgrade.module).any(has_index_range);
    if is_present {
        upgrade.module.substitute(&Unranged);
    }
    is_present.into()
}
