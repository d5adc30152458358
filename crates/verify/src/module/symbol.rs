//! What the linker sees of any global: linkage, visibility, storage and comdat.

use foldhash::{HashSet, HashSetExt};
use pointee_ir::{
    BStr, DllStorage, Feature, Global, GlobalData, GlobalKind, Linkage, TypeKind, Visibility, Vocabulary, feature,
};

use crate::checker::Checker;
use crate::fault::{Check, Locate};
use crate::rule::Rule;

/// Whether the linker takes the definition from another module.
pub(super) fn is_defined_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}

impl Checker<'_> {
    pub fn global(&self, global: Global) -> Check {
        let data = &self.module[global];
        let check = || {
            self.ty(data.content)?;
            self.points_to("the global's address", data.ty, data.content)?;
            self.ty(data.ty)?;
            self.features(feature::of_global(self.module, data))?;
            self.linkage(data)?;
            self.storage(data)?;
            data.operands().try_for_each(|operand| self.constant(operand))?;
            self.global_attachments(global)?;
            match &data.kind {
                GlobalKind::Variable(variable) => self.variable(data, variable),
                GlobalKind::Function(function) => self.function(global, function),
                GlobalKind::Alias { aliasee } => self.alias(data, *aliasee),
                GlobalKind::IFunc { resolver } => self.ifunc(data, *resolver),
            }
        };
        check().in_global(global)
    }

    fn linkage(&self, data: &GlobalData) -> Check {
        use Linkage::*;
        let (fits, sort) = match (&data.kind, data.linkage) {
            (_, linkage) if data.is_declaration() => (matches!(linkage, External | ExternWeak), "a declaration"),
            (_, ExternWeak) => (false, "a definition"),
            (GlobalKind::Variable(_), Appending) => {
                (matches!(self.types[data.content], TypeKind::Array { .. }), "a variable that is no array")
            }
            (_, Appending | Common) => (data.variable().is_some(), "anything but a variable"),
            (GlobalKind::Alias { .. }, AvailableExternally) => (self.rules.has(Feature::AvailableAliases), "an alias"),
            (GlobalKind::IFunc { .. }, AvailableExternally) => (self.rules.lacks(Rule::NoAvailableIFuncs), "an ifunc"),
            _ => (true, ""),
        };
        ensure!(fits, "{sort} cannot have `{}` linkage", data.linkage.keyword());
        forbid!(data.comdat.is_some() && is_defined_elsewhere(data), "a declaration cannot be in a comdat");
        Ok(())
    }

    fn storage(&self, data: &GlobalData) -> Check {
        let is_visible = data.visibility == Visibility::Default;
        forbid!(data.linkage.is_local() && !is_visible, "a local symbol cannot be `{}`", data.visibility.keyword());
        let Some(storage) = data.dll_storage else { return Ok(()) };
        forbid!(
            data.linkage.is_local() && self.origin.has(Rule::DllVisibility),
            "a local symbol cannot be `{}`",
            storage.keyword()
        );
        if storage == DllStorage::Import {
            ensure!(is_defined_elsewhere(data), "a definition cannot be `dllimport`");
            let is_local = data.dso_local
                || !is_visible && (self.rules.has(Rule::DllVisibility) || data.linkage != Linkage::ExternWeak);
            forbid!(
                is_local && self.rules.has(Rule::NoLocalImports),
                "a `dllimport` symbol cannot be `dso_local`, hidden or protected"
            );
        } else {
            forbid!(
                data.visibility == Visibility::Hidden && self.rules.has(Rule::DllVisibility),
                "a hidden symbol cannot be `dllexport`"
            );
        }
        Ok(())
    }

    pub(super) fn unique_names(&self) -> Check {
        let mut names = HashSet::with_capacity(self.module.order.len());
        let twin = self.module.globals().find(|(_, data)| !data.name().is_empty() && !names.insert(data.name()));
        twin.map_or(Ok(()), |(_, data)| fail!("two globals are named {:?}", data.name()))
    }

    /// COFF has no symbol for a private global, so none can lead a comdat.
    pub(super) fn comdats(&self) -> Check {
        if self.module.triple.is_coff() {
            let symbols = self.module.symbols();
            for &leader in self.module.comdats.values().filter_map(|comdat| symbols.get(BStr::new(&comdat.name))) {
                let name = self.module[leader].name();
                forbid!(
                    self.module[leader].linkage == Linkage::Private,
                    "the comdat {name:?} is named for a private global"
                );
            }
        }
        Ok(())
    }
}
