//! The typed counterpart of each type and attribute list of an opaque module.

use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Module, Signature, Type, TypeKind};

use crate::containing::Containing;
use crate::profile::Profile;

/// Dense tables of what a type or an attribute list becomes when no value says more.
pub(super) struct Twins {
    types: Vec<Type>,
    /// Each list, and whether it dictates the type of a parameter.
    lists: Vec<(AttrList, bool)>,
    /// The types that the consumer would reject.
    shunned: Containing,
}

impl Twins {
    pub fn new(module: &Module, types: Vec<Type>, profile: &Profile) -> Self {
        let mut twins = Self { types, lists: Vec::new(), shunned: profile.shunned_types(module) };
        let attrs = &module.attrs;
        let (set_bound, list_bound) = attrs.id_bounds();
        let dictates = |set| {
            attrs.pointee(set).is_some() || attrs.has(set, AttrKind::SwiftError) || attrs.has(set, AttrKind::Returned)
        };
        let dictating: Vec<_> = (0..set_bound).map(|index| dictates(AttrSet::at(index))).collect();
        let typed = |list: AttrList| {
            if attrs[list].sets().any(|(_, set)| dictating[set.index()]) {
                (attrs.map_sets(list, |_, set| twins.typed_set(module, set)), true)
            } else {
                (list, false)
            }
        };
        twins.lists = (0..list_bound).map(AttrList::at).map(typed).collect();
        twins
    }

    fn typed_set(&self, module: &Module, set: AttrSet) -> AttrSet {
        module.attrs.set(module.attrs[set].iter().map(|attribute| match *attribute {
            Attribute::Known(kind, AttrValue::Type(ty)) => Attribute::Known(kind, AttrValue::Type(self.of(ty))),
            _ => attribute.clone(),
        }))
    }

    #[inline]
    pub fn of(&self, opaque: Type) -> Type {
        self.types[opaque.index()]
    }

    #[inline]
    pub fn attrs(&self, opaque: AttrList) -> AttrList {
        self.lists[opaque.index()].0
    }

    /// Whether `typed` differs from the twin of `opaque` at most in what its pointers point to.
    #[inline]
    pub fn fits(&self, module: &Module, typed: Type, opaque: Type) -> bool {
        typed == self.of(opaque) || self.same_shape(module, typed, opaque)
    }

    fn same_shape(&self, module: &Module, typed: Type, opaque: Type) -> bool {
        use TypeKind::*;
        let (ours, theirs) = (&module.types[typed], &module.types[opaque]);
        let alike = match (ours, theirs) {
            (Pointer { pointee, space }, Pointer { space: other, .. }) => return pointee.is_some() && space == other,
            (Array { length, .. }, Array { length: other, .. }) => length == other,
            (Vector { .. }, Vector { .. }) => module.types.lanes(typed) == module.types.lanes(opaque),
            (Struct(a), Struct(b)) => a.packed == b.packed && a.fields.len() == b.fields.len(),
            (Function(a), Function(b)) => a.variadic == b.variadic && a.params.len() == b.params.len(),
            _ => false,
        };
        alike && ours.parts().zip(theirs.parts()).all(|(typed, opaque)| self.fits(module, typed, opaque))
    }

    /// The wish if it can stand for the opaque type, else the twin.
    #[inline]
    pub fn grant(&self, module: &Module, wish: Type, opaque: Type) -> Type {
        if self.allows(wish) && self.fits(module, wish, opaque) { wish } else { self.of(opaque) }
    }

    /// Whether the consumer takes a type that the analysis wishes for.
    #[inline]
    pub fn allows(&self, wish: Type) -> bool {
        !self.shunned.has(wish)
    }

    /// Whether the list has an attribute that [`dictated`](Self::dictated) heeds.
    #[inline]
    pub fn dictates(&self, opaque: AttrList) -> bool {
        self.lists[opaque.index()].1
    }

    /// The type that the attributes of a parameter demand in place of `ty`.
    pub fn dictated(&self, module: &Module, opaque: AttrSet, ty: Type, result: Type) -> Type {
        let (types, attrs) = (&module.types, &module.attrs);
        let pointee = match attrs.pointee(opaque) {
            Some(stated) => Some(self.of(stated)),
            // Such a slot cannot be cast, so all of them get one type.
            None => attrs.has(opaque, AttrKind::SwiftError).then_some(Type::I8_PTR),
        };
        match (pointee, types.address_space(ty)) {
            (Some(pointee), Some(space)) => types.with_scalar(ty, types.typed_pointer(pointee, space)),
            // The argument must convert to the result, and no cast converts aggregates.
            _ if types.is_aggregate(ty) && attrs.has(opaque, AttrKind::Returned) => result,
            _ => ty,
        }
    }

    /// A typed signature with the parameter types that the attributes demand.
    pub fn conform(&self, module: &Module, typed: Type, opaque: AttrList) -> Type {
        let Some(signature) = module.types.signature(typed).filter(|_| self.dictates(opaque)) else { return typed };
        let list = &module.attrs[opaque];
        let dictate = |(index, &param)| self.dictated(module, list.param(index), param, signature.result);
        let params = signature.params.iter().enumerate().map(dictate).collect();
        module.types.intern(TypeKind::Function(Signature { params, ..*signature }))
    }
}
