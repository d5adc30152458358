//! Debug info whose shape has changed.

use foldhash::HashMap;
use pointee_ir::debug::dwarf::{DW_OP_constu, DW_OP_stack_value};
use pointee_ir::debug::flags::{DIFlagFwdDecl, DIFlagMainSubprogram, DISPFlagDefinition, DISPFlagMainSubprogram};
use pointee_ir::{
    Attachment, AttachmentKind, BString, Feature, Field, Global, Md, Metadata, Module, Node, NodeKind, Word, typing,
};

use super::Upgrade;

fn nodes_of(metadata: &Metadata, kind: NodeKind) -> Vec<Md> {
    metadata.ids().filter(|&md| metadata.node(md).is_some_and(|node| node.kind == kind)).collect()
}

fn listed(metadata: &Metadata, md: Md, field: Field) -> Vec<Md> {
    metadata.node(md).iter().flat_map(|node| node.list(field)).map(|element| element.id).collect()
}

pub(super) fn legacy_nodes(upgrade: &mut Upgrade<'_>) -> usize {
    if upgrade.origin.lacks(Feature::LegacyDebugInfo) {
        return 0;
    }
    let module = &mut *upgrade.module;
    let units = nodes_of(&module.metadata, NodeKind::CompileUnit);
    resolve_type_names(&mut module.metadata);
    for &unit in &units {
        for subprogram in listed(&module.metadata, unit, Field::Subprograms) {
            module.metadata.set_fields(subprogram, &[(Field::Unit, unit.into())]);
        }
    }
    attach_subprograms(module);
    add_variable_expressions(module, &units);
    module.metadata.ids().for_each(|md| modernise(&mut module.metadata, md));
    units.len()
}

/// Types used to be referred to by their identifiers.
fn resolve_type_names(metadata: &mut Metadata) {
    const FIELDS: [Field; 8] = {
        use Field::*;
        [Scope, BaseType, Type, Entity, ExtraData, ContainingType, VtableHolder, Types]
    };
    let mut types = HashMap::<BString, Md>::default();
    let composites = nodes_of(metadata, NodeKind::CompositeType);
    let mut composites: Vec<Node<'_>> = composites.into_iter().filter_map(|md| metadata.node(md)).collect();
    composites.sort_by_key(|node| node.number(Field::Flags) & DIFlagFwdDecl);
    for node in composites.into_iter().filter(|node| !node.text(Field::Identifier).is_empty()) {
        types.entry(node.text(Field::Identifier).into()).or_insert(node.id);
    }
    let resolve = |metadata: &Metadata, word: Word| Some(Word::from(*types.get(metadata.string(word.reference()?)?)?));
    for (md, field) in metadata.ids().flat_map(|md| FIELDS.map(|field| (md, field))) {
        let Some(node) = metadata.node(md).filter(|node| !node.kind.is_list()) else { continue };
        if let Some(list) = node.node(field).filter(|list| field == Field::Types && list.kind == NodeKind::Tuple) {
            let words: Vec<_> = list.words().iter().map(|&word| resolve(metadata, word).unwrap_or(word)).collect();
            metadata.define_list(list.id, NodeKind::Tuple, list.distinct, &words);
        } else if let Some(ty) = resolve(metadata, node.word(field)) {
            metadata.set_fields(md, &[(field, ty)]);
        }
    }
}

fn attach(module: &mut Module, global: Global, node: Md) {
    module[global].attachments.push(Attachment { kind: AttachmentKind::DBG, node });
}

/// A subprogram used to refer to its function.
fn attach_subprograms(module: &mut Module) {
    for subprogram in nodes_of(&module.metadata, NodeKind::Subprogram) {
        let function = module.metadata.node(subprogram).and_then(|node| node.value(Field::Function));
        let function = function.and_then(|function| typing::strip_pointer_casts(module, None, function).as_global());
        if let Some(function) = function.filter(|&function| module.body(function).is_some()) {
            module[function].attachments.retain(|attachment| attachment.kind != AttachmentKind::DBG);
            attach(module, function, subprogram);
        }
    }
}

fn with_expression(metadata: &mut Metadata, variable: Md, expression: Option<Md>) -> Md {
    let expression = expression.unwrap_or_else(|| metadata.add_expression(&[]));
    metadata.add_node(
        NodeKind::GlobalVariableExpression,
        true,
        &[(Field::Var, variable.into()), (Field::Expr, expression.into())],
    )
}

/// A variable's node used to refer to the global, or to hold its value.
fn add_variable_expressions(module: &mut Module, units: &[Md]) {
    let (mut computed, mut attached) = (HashMap::default(), Vec::new());
    let variables = nodes_of(&module.metadata, NodeKind::GlobalVariable);
    for &variable in &variables {
        let Some(place) = module.metadata.node(variable).and_then(|node| node.reference(Field::Variable)) else {
            continue;
        };
        let expression = match module.metadata_int(place) {
            Some(value) => Some(module.metadata.add_expression(&[DW_OP_constu, value, DW_OP_stack_value])),
            None => module.metadata.node(place).map(|expression| expression.id),
        };
        let global = module.metadata.value(place).and_then(|value| value.as_global());
        attached.extend(global.filter(|&global| module[global].variable().is_some()).map(|global| (global, variable)));
        computed.extend(expression.map(|_| (variable, with_expression(&mut module.metadata, variable, expression))));
    }
    attached.into_iter().for_each(|(global, variable)| attach(module, global, variable));
    let mut metadata = std::mem::take(&mut module.metadata);
    let wrap = |metadata: &mut Metadata, md: Md| match computed.get(&md) {
        Some(&wrapped) => wrapped,
        None if variables.binary_search(&md).is_ok() => with_expression(metadata, md, None),
        None => md,
    };
    for &unit in units {
        let globals: Vec<_> =
            listed(&metadata, unit, Field::Globals).into_iter().map(|md| wrap(&mut metadata, md)).collect();
        if !globals.is_empty() {
            let globals = metadata.add_tuple(globals);
            metadata.set_fields(unit, &[(Field::Globals, globals.into())]);
        }
    }
    for attachment in module.globals_mut().flat_map(|(_, data)| &mut data.attachments) {
        attachment.node = wrap(&mut metadata, attachment.node);
    }
    module.metadata = metadata;
}

/// Removes the fields that are gone, and makes units and definitions distinct.
fn modernise(metadata: &mut Metadata, md: Md) {
    let Some(node) = metadata.node(md).filter(|node| !node.kind.is_list()) else { return };
    let distinct =
        node.distinct || node.kind == NodeKind::CompileUnit || node.number(Field::SpFlags) & DISPFlagDefinition != 0;
    let (kind, mut slots) = (node.kind, node.slots());
    for (slot, _) in
        slots.iter_mut().zip(kind.fields()).filter(|(_, spec)| spec.versions.last.has(Feature::LegacyDebugInfo))
    {
        *slot = Word::NULL;
    }
    metadata.define_slots(md, kind, distinct, &slots);
}

pub(super) fn main_subprograms(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.gains(Feature::MainInSubprogramFlags) {
        return 0;
    }
    let metadata = &mut upgrade.module.metadata;
    let subprograms = nodes_of(metadata, NodeKind::Subprogram);
    let upgrade_one = |md| {
        let node = metadata.node(md).filter(|node| node.number(Field::Flags) & DIFlagMainSubprogram != 0)?;
        let (flags, own) =
            (node.number(Field::Flags) & !DIFlagMainSubprogram, node.number(Field::SpFlags) | DISPFlagMainSubprogram);
        let fields = [
            (Field::Flags, if flags == 0 { Word::NULL } else { metadata.number(flags) }),
            (Field::SpFlags, metadata.number(own)),
        ];
        metadata.set_fields(md, &fields);
        Some(())
    };
    subprograms.into_iter().filter_map(upgrade_one).count()
}

/// From LLVM 17, an import inside a function is listed by its subprogram and not by the unit.
pub(super) fn local_imports(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.gains(Feature::RetainedImports) {
        return 0;
    }
    let (units, mut moved) = (upgrade.module.named_nodes("llvm.dbg.cu").to_vec(), 0);
    let metadata = &mut upgrade.module.metadata;
    for unit in units {
        let (mut global, mut local) = (Vec::new(), std::collections::BTreeMap::<Md, Vec<Md>>::new());
        for import in listed(metadata, unit, Field::Imports) {
            let scopes =
                std::iter::successors(metadata.node(import).and_then(|import| import.node(Field::Scope)), |scope| {
                    scope.node(Field::Scope)
                });
            let is_block = |scope: &Node<'_>| matches!(scope.kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile);
            match scopes.take(metadata.id_bound()).find(|scope| !is_block(scope)) {
                Some(scope) if scope.kind == NodeKind::Subprogram => local.entry(scope.id).or_default().push(import),
                _ => global.push(import),
            }
        }
        let mut set_list = |md, field, kept: bool, elements: Vec<Md>| {
            let list = metadata.add_tuple(listed(metadata, md, field).into_iter().filter(|_| kept).chain(elements));
            metadata.set_fields(md, &[(field, list.into())]);
        };
        if !local.is_empty() {
            set_list(unit, Field::Imports, false, global);
        }
        for (subprogram, imports) in local {
            moved += imports.len();
            set_list(subprogram, Field::RetainedNodes, true, imports);
        }
    }
    moved
}
