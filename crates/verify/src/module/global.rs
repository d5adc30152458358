//! Variables, aliases and ifuncs.

use pointee_ir::{
    ConstKind, Feature, Global, GlobalData, GlobalKind, Linkage, Type, TypeKind, Value, Variable, Vocabulary, typing,
};

use super::symbol::is_defined_elsewhere;
use crate::checker::Checker;
use crate::fault::{Check, Locate, rule};
use crate::rule::Rule;
use crate::types::Abilities;

impl Checker<'_> {
    pub(super) fn variable(&self, data: &GlobalData, variable: &Variable) -> Check {
        let (module, ty) = (self.module, data.content);
        let fits = self.is_member(ty) && !self.is_amx(ty) && self.is_able_to(Abilities::BE_GLOBAL, ty);
        ensure!(fits && !self.is_scalable(ty), "a global variable cannot hold {}", self.spell(ty));
        variable.code_model.map_or(Ok(()), |model| self.available(model.versions(), "`code_model`"))?;
        if let Some(initializer) = variable.initializer {
            self.expect_type("the initializer", module.constant_type(initializer), ty)?;
            if self.rules.has(Rule::SizedInitializers) {
                self.sized(ty, "an initializer")?;
            }
            if data.linkage == Linkage::Common {
                ensure!(module.is_zero(initializer), "a `common` variable must start as zero");
                forbid!(
                    variable.constant || data.comdat.is_some(),
                    "a `common` variable cannot be constant or in a comdat"
                );
            }
        }
        let list = match &**data.name() {
            b"llvm.global_ctors" | b"llvm.global_dtors" => Self::structors,
            b"llvm.used" | b"llvm.compiler.used" => Self::used_list,
            _ => return Ok(()),
        };
        ensure!(data.is_declaration() || data.linkage == Linkage::Appending, "this list needs `appending` linkage");
        match self.types[ty] {
            TypeKind::Array { element, .. } => list(self, element, variable.initializer),
            _ => Ok(()),
        }
    }

    fn structors(&self, entry: Type, _: Option<Value>) -> Check {
        let module = self.module;
        let function = module.pointer_to(self.types.function(Type::VOID, []), module.data_layout().program_space);
        let fits = match self.types.struct_body(entry).map(|body| &*body.fields) {
            Some(&[Type::I32, second]) => second == function && self.origin.has(Feature::StructorsWithoutData),
            Some(&[Type::I32, second, data]) => second == function && self.points_to("", data, Type::I8).is_ok(),
            _ => false,
        };
        ensure!(fits, "each entry must be a priority, a function and its data, not {}", self.spell(entry));
        Ok(())
    }

    fn used_list(&self, entry: Type, initializer: Option<Value>) -> Check {
        ensure!(self.types.is_pointer(entry), "this list must hold pointers, not {}", self.spell(entry));
        let Some(initializer) = initializer else { return Ok(()) };
        let Some(ConstKind::Aggregate(members)) = self.kind_of(initializer) else {
            fail!("this list must name globals")
        };
        let is_named = |data: &GlobalData| !data.name().is_empty() && !matches!(data.kind, GlobalKind::IFunc { .. });
        let fits = members.iter().all(|&member| self.global_behind(member).is_some_and(is_named));
        ensure!(
            fits && !members.is_empty(),
            "each member of this list must be a variable, function or alias with a name"
        );
        Ok(())
    }

    /// The global that a constant is, up to casts.
    pub fn global_behind(&self, value: Value) -> Option<&GlobalData> {
        typing::strip_pointer_casts(self.module, None, value).as_global().map(|global| &self.module[global])
    }

    pub(super) fn alias(&self, data: &GlobalData, aliasee: Value) -> Check {
        self.expect_type("the aliasee", self.module.constant_type(aliasee), data.ty)?;
        let is_address = self.kind_of(aliasee).is_none_or(|kind| matches!(kind, ConstKind::Expr(_)));
        ensure!(is_address, "an alias must stand for a global or an expression");
        if data.linkage == Linkage::AvailableExternally {
            let is_alike = aliasee.as_global().is_some_and(|target| self.module[target].linkage == data.linkage);
            ensure!(is_alike, "an `available_externally` alias must stand for a global with that linkage");
            return Ok(());
        }
        for target in self.globals_in(aliasee).into_iter().map(|target| &self.module[target]) {
            forbid!(is_defined_elsewhere(target), "an alias cannot stand for the declaration {:?}", target.name());
            let is_replaceable = matches!(target.kind, GlobalKind::Alias { .. }) && target.linkage.is_interposable();
            forbid!(is_replaceable, "an alias cannot stand for the alias {:?}, which may be replaced", target.name());
        }
        Ok(())
    }

    fn globals_in(&self, root: Value) -> Vec<Global> {
        let (mut pending, mut seen, mut globals) = (vec![root], foldhash::HashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            globals.extend(value.as_global());
            pending.extend(
                self.kind_of(value).map_or(&[][..], ConstKind::operands).iter().filter(|&&part| seen.insert(part)),
            );
        }
        globals
    }

    /// Fails if aliases stand for each other in a cycle.
    pub(super) fn aliases(&self) -> Check {
        let targets = |global: Global| match self.module[global].kind {
            GlobalKind::Alias { aliasee } => Some(self.globals_in(aliasee)),
            _ => None,
        };
        let cycle =
            crate::graph::find_cycle(self.module.order.iter().copied(), |global| targets(global).unwrap_or_default());
        cycle.map_or(Ok(()), |alias| rule(false, "the alias stands for itself").in_global(alias))
    }

    pub(super) fn ifunc(&self, data: &GlobalData, resolver: Value) -> Check {
        if self.rules.lacks(Feature::TypedResolvers) {
            return Ok(());
        }
        let behind = |&value: &Value| match self.global_behind(value)?.kind {
            GlobalKind::Alias { aliasee } => Some(aliasee),
            _ => None,
        };
        let end = std::iter::successors(Some(resolver), behind).take(self.module.global_bound()).last();
        let function = end.and_then(|end| self.global_behind(end)).filter(|data| data.function().is_some());
        let function = need!(function, "the resolver must be a function");
        forbid!(
            self.rules.has(Rule::DefinedResolvers) && is_defined_elsewhere(function),
            "the resolver must be defined in this module"
        );
        let result = self.types.signature(function.content).map_or(Type::VOID, |signature| signature.result);
        forbid!(
            self.rules.has(Rule::ResolversReturnPointers) && !self.types.is_pointer(result),
            "the resolver must return a pointer"
        );
        let space = self.types.address_space(data.ty).unwrap_or(0);
        let signature = self.types.function(self.module.pointer_to(data.content, 0), []);
        // Older bitcode has its resolver cast as it is read.
        let found = self.module.constant_type(resolver);
        if self.origin.lacks(Feature::TypedResolvers) {
            Ok(())
        } else {
            self.expect_type("the resolver", found, self.module.pointer_to(signature, space))
        }
    }
}
