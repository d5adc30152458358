//! Globals whose form has changed.

use pointee_ir::{ConstKind, Feature, Global, GlobalKind, Module, Type};

use super::Upgrade;

/// `llvm.global_ctors` and `llvm.global_dtors` once had no field for the data that a function belongs to.
pub(super) fn structors(upgrade: &mut Upgrade<'_>) -> usize {
    let module = &mut *upgrade.module;
    let is_list = |name: &[u8]| matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors");
    let lists: Vec<_> = module.globals().filter(|(_, data)| is_list(data.name())).map(|(global, _)| global).collect();
    lists.into_iter().filter_map(|list| add_data_field(module, list)).count()
}

fn add_data_field(module: &mut Module, list: Global) -> Option<()> {
    let (types, data) = (&module.types, &module[list]);
    let &[priority, function] = &*types.struct_body(types.member(data.content, 0)?)?.fields else { return None };
    let (old, count) = (data.variable()?.initializer?, types.member_count(data.content)?);
    let nothing = module.zero(module.pointer_to(Type::I8, 0));
    let entry = types.tuple([priority, function, module.constant_type(nothing)]);
    let extend = |&old| {
        let fields = [module.member(old, 0)?, module.member(old, 1)?, nothing];
        Some(module.constants.intern(entry, ConstKind::Aggregate(fields.into())))
    };
    let content = types.array(entry, count);
    let new = match module.constants.get(old)?.kind.operands() {
        [] => module.zero(content),
        entries => {
            module.constants.intern(content, ConstKind::Aggregate(entries.iter().map(extend).collect::<Option<_>>()?))
        }
    };
    let ty = module.pointer_to(content, types.address_space(data.ty)?);
    (module[list].ty, module[list].content) = (ty, content);
    module[list].variable_mut()?.initializer = Some(new);
    // LLVM makes a new variable, which comes last.
    module.order.retain(|&global| global != list);
    module.order.push(list);
    Some(())
}

/// From LLVM 14, a resolver must return a pointer to the ifunc's own type.
pub(super) fn resolvers(upgrade: &mut Upgrade<'_>) -> usize {
    let (module, mut changes) = (&mut *upgrade.module, 0);
    for global in module.order.clone() {
        if let GlobalKind::IFunc { resolver } = module[global].kind {
            let signature = module.types.function(module.pointer_to(module[global].content, 0), []);
            let space = module.types.address_space(module.constant_type(resolver)).unwrap_or(0);
            let cast = module.constant_bitcast(resolver, module.pointer_to(signature, space));
            module[global].kind = GlobalKind::IFunc { resolver: cast };
            changes += usize::from(cast != resolver);
        }
    }
    changes
}

/// LLVM 19 stopped placing a function by this attribute.
pub(super) fn implicit_sections(upgrade: &mut Upgrade<'_>) -> usize {
    const KEY: &str = "implicit-section-name";
    if !upgrade.outgrows(Feature::ImplicitSections) {
        return 0;
    }
    let module = &mut *upgrade.module;
    let mut changes = 0;
    for function in module.order.clone() {
        let set = module.function_attrs(function);
        if let Some(section) = module.attrs.string(set, KEY).map(ToOwned::to_owned) {
            module.set_function_attrs(function, module.attrs.without_string(set, KEY));
            module[function].section = section;
            changes += 1;
        }
    }
    changes
}

/// It never meant anything there, and LLVM 16 forbids it.
pub(super) fn local_storage(upgrade: &mut Upgrade<'_>) -> usize {
    let locals = upgrade.module.globals_mut().filter(|(_, data)| data.linkage.is_local());
    locals.filter_map(|(_, data)| data.dll_storage.take()).count()
}
