//! The attributes of a function or a call, held against its signature.

mod function;
mod parameter;
mod strings;

pub(crate) use parameter::FLOAT_CLASSES;

use pointee_ir::attribute::Places;
use pointee_ir::{AttrKind, AttrList, AttrSet, Attribute, Signature, Type, TypeKind, Vocabulary, feature};

use crate::checker::Checker;
use crate::fault::Check;

/// Who has the attributes, as far as that changes the rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Bearer {
    Ordinary,
    Intrinsic,
    Assembly,
}

/// The attributes that at most one parameter may have.
const UNIQUE: [AttrKind; 6] = {
    use AttrKind::*;
    [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError]
};

impl Checker<'_> {
    /// Checks a list. `arguments` are the types of the parameters, then of a call's variable arguments.
    pub fn attributes(&self, list: AttrList, signature: &Signature, arguments: &[Type], bearer: Bearer) -> Check {
        let (attrs, list) = (&self.module.attrs, &self.module.attrs[list]);
        ensure!(list.params.len() <= arguments.len(), "there are attributes for a parameter that does not exist");
        self.value_attributes(Places::RESULT, list.result, signature.result)?;
        let mut seen = [false; UNIQUE.len()];
        for (index, (&set, &ty)) in list.params.iter().zip(arguments).enumerate() {
            self.value_attributes(Places::PARAM, set, ty)?;
            let is_fixed = index < signature.params.len();
            for kind in attrs[set].iter().filter_map(Attribute::kind) {
                let keyword = kind.keyword();
                if let Some(unique) = UNIQUE.iter().position(|&unique| unique == kind) {
                    forbid!(std::mem::replace(&mut seen[unique], true), "only one parameter can be `{keyword}`");
                }
                let (fits, places) = match kind {
                    AttrKind::ImmArg => (bearer == Bearer::Intrinsic, "the parameters of intrinsics"),
                    AttrKind::ElementType => (bearer != Bearer::Ordinary, "calls of intrinsics and assembly"),
                    AttrKind::StructRet if is_fixed => (index < 2, "the first or second parameter"),
                    AttrKind::StructRet => (bearer == Bearer::Intrinsic, "fixed parameters"),
                    AttrKind::InAlloca => (
                        index + 1 == if is_fixed { signature.params.len() } else { arguments.len() },
                        "the last parameter",
                    ),
                    AttrKind::Returned => (self.same_bits(ty, signature.result), "a parameter with the result's type"),
                    _ => continue,
                };
                ensure!(fits, "`{keyword}` is only for {places}");
            }
        }
        self.function_attributes(list, signature)
    }

    /// Whether a value of one type can stand for the other with nothing lost.
    fn same_bits(&self, from: Type, to: Type) -> bool {
        use TypeKind::*;
        match (&self.types[from], &self.types[to]) {
            (Pointer { space: old, .. }, Pointer { space: new, .. }) => old == new,
            (Vector { .. } | X86Mmx | X86Amx, Vector { .. } | X86Mmx | X86Amx) => self.width(from) == self.width(to),
            _ => from == to,
        }
    }

    /// Fails unless every attribute of a set exists, and may stand in a place.
    fn placement(&self, place: Places, set: AttrSet) -> Check {
        use AttrKind::*;
        for attribute in &self.module.attrs[set] {
            let Some(kind) = attribute.kind() else { continue };
            self.available(kind.versions(), format_args!("`{}`", kind.keyword()))?;
            self.features(feature::of_attribute(place, attribute))?;
            // These became part of `memory`, and are still read as such.
            let is_old_spelling = place == Places::FUNCTION && matches!(kind, ReadNone | ReadOnly | WriteOnly);
            let name = match place {
                Places::FUNCTION => "function",
                Places::RESULT => "result",
                _ => "parameter",
            };
            ensure!(kind.places().contains(place) || is_old_spelling, "a {name} cannot be `{}`", kind.keyword());
        }
        self.boolean_strings(set)
    }

    /// Fails if a set has both of any pair.
    fn exclusive(&self, set: AttrSet, pairs: &[(AttrKind, AttrKind)]) -> Check {
        let attrs = &self.module.attrs;
        match pairs.iter().find(|&&(one, other)| attrs.has(set, one) && attrs.has(set, other)) {
            Some((one, other)) => fail!("`{}` and `{}` exclude each other", one.keyword(), other.keyword()),
            None => Ok(()),
        }
    }
}
