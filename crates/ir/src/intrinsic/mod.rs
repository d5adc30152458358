//! The target-independent intrinsics: their names, signatures and versions.

mod form;
mod mangle;
mod table;

pub use form::{Form, Overloads, Slot};
pub use mangle::mangle;
pub use table::Intrinsic;

use crate::vocabulary::Vocabulary;
use crate::{DebugRecord, Feature, Type, Types, Version, Versions};

impl Intrinsic {
    /// Every intrinsic.
    pub fn all() -> impl Iterator<Item = Self> {
        table::TABLE.iter().map(|&(intrinsic, _)| intrinsic)
    }

    /// The intrinsic that a function's name stands for, or stood for in any version.
    #[inline]
    pub fn from_name(name: &[u8]) -> Option<Self> {
        name.starts_with(b"llvm.").then(|| Self::longest_match(name)).flatten()
    }

    /// The intrinsic whose newest name is `llvm.` and this.
    pub fn named(operation: &str) -> Option<Self> {
        Self::all().find(|intrinsic| intrinsic.name().strip_prefix("llvm.") == Some(operation))
    }

    fn longest_match(name: &[u8]) -> Option<Self> {
        let forms = table::TABLE.iter().flat_map(|&(intrinsic, forms)| forms.iter().map(move |form| (intrinsic, form)));
        let named = forms.filter(|(_, form)| form.goes_by(name));
        named.max_by_key(|(_, form)| form.name.len()).map(|(intrinsic, _)| intrinsic)
    }

    /// Each name and signature that it has had, the newest first.
    #[inline]
    pub fn forms(self) -> &'static [Form] {
        table::TABLE[self as usize].1
    }

    /// Its name and signature in a version.
    pub fn form(self, version: Version) -> Option<&'static Form> {
        self.forms().iter().find(|form| form.versions.contains(version))
    }

    /// The newest form that a function type fits, with the types that it is overloaded on.
    pub fn form_of(self, types: &Types, signature: Type) -> Option<(&'static Form, Overloads)> {
        self.forms().iter().find_map(|form| Some((form, form.overloads(types, signature)?)))
    }

    /// The newest name, with `llvm.` and without the overloaded types.
    pub fn name(self) -> &'static str {
        self.forms()[0].name
    }

    /// The versions that have it in some form.
    pub fn versions(self) -> Versions {
        let forms = self.forms();
        Versions { first: forms[forms.len() - 1].versions.first, last: forms[0].versions.last }
    }

    /// Whether it only carries debug info.
    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Self::DbgValue | Self::DbgDeclare | Self::DbgAssign | Self::DbgLabel | Self::DbgAddr)
    }

    /// The record that replaces a call of it from LLVM 19 on.
    pub fn debug_record(self) -> Option<DebugRecord> {
        DebugRecord::ALL.iter().copied().find(|record| record.intrinsic() == Some(self))
    }
}

impl DebugRecord {
    /// The intrinsic that did its job before LLVM 19.
    pub fn intrinsic(self) -> Option<Intrinsic> {
        match self {
            Self::Value => Some(Intrinsic::DbgValue),
            Self::Declare => Some(Intrinsic::DbgDeclare),
            Self::Assign => Some(Intrinsic::DbgAssign),
            Self::Label => Some(Intrinsic::DbgLabel),
            Self::DeclareValue => None,
        }
    }
}

/// For the name of an intrinsic that accesses memory by an argument's pointee: that argument, and the feature by
/// which a call must state the pointee as `elementtype`.
pub fn element_type_argument(name: &[u8]) -> Option<(usize, Feature)> {
    const ROWS: &[(&[&str], usize, Feature)] = &[
        (&["preserve.array.access.index", "preserve.struct.access.index"], 0, Feature::IntrinsicElementTypes),
        (&["experimental.gc.statepoint"], 2, Feature::ExclusiveElementTypes),
        (&["aarch64.ldxr", "aarch64.ldaxr", "arm.ldrex", "arm.ldaex"], 0, Feature::ExclusiveElementTypes),
        (&["aarch64.stxr", "aarch64.stlxr", "arm.strex", "arm.stlex"], 1, Feature::ExclusiveElementTypes),
    ];
    let name = name.strip_prefix(b"llvm.")?;
    let goes_by = |base: &&str| matches!(name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..]));
    ROWS.iter().find(|(bases, ..)| bases.iter().any(goes_by)).map(|&(_, index, feature)| (index, feature))
}

/// Whether a name is that of a target's old intrinsic that LLVM turns into an instruction, whatever its declaration.
pub fn becomes_instruction(name: &[u8]) -> bool {
    ["llvm.amdgcn.atomic.", "llvm.amdgcn.ds.f", "llvm.nvvm.atomic."]
        .iter()
        .any(|start| name.starts_with(start.as_bytes()))
}
