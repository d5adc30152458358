//! Replaces an allocation by a static object.
//!
//! The global that held the block stays a pointer and is assigned as before, so null tests and debug info need no care.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use pointee_analysis::pointee::recover;
use pointee_analysis::provenance::{Hindrance, HomedAllocation, Program, Site, StaticBlock, homed_allocations};
use pointee_ir::{
    AttachmentKind, BString, Block, Body, Builder, CastOp, Edit, Flags, Global, GlobalData, GlobalKind, Inst,
    Intrinsic, Linkage, Module, Op, Type, TypeKind, Value, Variable,
};
use pointee_text::Speller;

use super::{Commit, Options};
use crate::{Action, Outcome};

/// An allocation that is to go.
struct Promotion {
    site: Site,
    home: Global,
    block: StaticBlock,
    content: Type,
}

/// What takes the place of a call.
struct Replacement {
    address: Value,
    /// The `llvm.memset` that clears it, and the size.
    clearing: Option<(Global, Value)>,
}

pub(super) fn plan(program: &Program<'_>, options: &Options, outcome: &mut Outcome) -> Option<Commit> {
    let module = program.module;
    let (speller, pointees) = (Speller::new(module), LazyCell::new(|| recover(module)));
    let mut promotions = Vec::new();
    for HomedAllocation { site, home, verdict } in homed_allocations(program) {
        let subject = format!("{} for {}", place(module, &speller, site), speller.value(None, home.into()));
        let change = match verdict {
            Ok(block) if block.size > options.max_static_bytes => Action::Left.phrase(format!(
                "{subject}: its {} bytes are over the limit of {}",
                block.size, options.max_static_bytes
            )),
            Ok(block) => {
                let element = if module.dialect.is_typed() {
                    block.stated_type
                } else {
                    pointees.allocated_type(module, site.function, site.inst)
                };
                let content = content_type(module, element, block.size);
                promotions.push(Promotion { site, home, block, content });
                Action::Promoted.phrase(format!("{subject} to a static {}", speller.ty(content)))
            }
            Err((hindrance @ (Hindrance::NotBuiltin | Hindrance::NotFixed), _)) => {
                Action::Left.phrase(format!("{subject}: {hindrance}"))
            }
            Err((hindrance, at)) => {
                Action::Left.phrase(format!("{subject}: {hindrance}, at {}", place(module, &speller, at)))
            }
        };
        outcome.count(change, 1);
    }
    (!promotions.is_empty()).then(|| Box::new(|module: &mut Module| promote(module, promotions)) as Commit)
}

/// An instruction for a message: "the store in @f", or "the call of @g in @f (a.c:3:9)".
fn place(module: &Module, speller: &Speller<'_>, Site { function, inst }: Site) -> String {
    let Some(body) = module.body(function) else { return String::new() };
    let callee = body.call(inst).map(|call| format!(" of {}", speller.value(Some(function), call.callee)));
    let line = module.source_line(body, inst).map(|line| format!(" ({line})"));
    let [callee, line] = [callee, line].map(Option::unwrap_or_default);
    format!("the {}{callee} in {}{line}", body[inst].op.keyword(), speller.value(None, function.into()))
}

/// The element or an array of it if that fills the block, else bytes. An empty block still needs its own address.
fn content_type(module: &Module, element: Option<Type>, size: u64) -> Type {
    let size = size.max(1);
    let count = |element| module.size_of(element).filter(|&step| size.is_multiple_of(step)).map(|step| size / step);
    let is_plain = |&ty: &Type| ty != Type::I8 && can_be_zeroed(module, ty);
    match element.filter(is_plain).and_then(|element| Some((element, count(element)?))) {
        Some((element, 1)) => element,
        Some((element, count)) => module.types.array(element, count),
        None => module.types.array(Type::I8, size),
    }
}

/// Whether a variable of a type is sure to be valid, which one that holds a target's own type is not.
fn can_be_zeroed(module: &Module, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::default());
    while let Some(ty) = pending.pop() {
        match module.types[ty] {
            TypeKind::Target(_) | TypeKind::X86Amx | TypeKind::X86Mmx => return false,
            _ if !seen.insert(ty) => {}
            TypeKind::Array { element, .. } => pending.push(element),
            _ => pending.extend(module.types.struct_body(ty).iter().flat_map(|body| &body.fields)),
        }
    }
    true
}

fn promote(module: &mut Module, promotions: Vec<Promotion>) {
    let mut symbols: HashMap<BString, Global> =
        module.symbols().into_iter().map(|(name, g)| (name.into(), g)).collect();
    let mut replacements = HashMap::<Global, HashMap<Inst, Replacement>>::default();
    for promotion in promotions {
        drop_type_promises(module, &promotion.block.reusers);
        let Site { function, inst } = promotion.site;
        let Some(pointer) = module.body(function).map(|body| body[inst].ty) else { continue };
        let address = add_object(module, &mut symbols, &promotion, pointer);
        let size = module.int(module.index_type(pointer), promotion.block.size as i64);
        let memset = promotion.block.needs_clearing.then(|| declare_memset(module, &mut symbols, pointer));
        let clearing = memset.flatten().map(|memset| (memset, size));
        replacements.entry(function).or_default().insert(inst, Replacement { address, clearing });
    }
    module.edit_bodies(|module, function, body| replacements.get(&function).map(|calls| replace(module, body, calls)));
}

/// Two blocks may hold a `float` and an `int` whose tags say that they never overlap. In one object they do.
fn drop_type_promises(module: &mut Module, accesses: &[Site]) {
    const PROMISES: [AttachmentKind; 3] =
        [AttachmentKind::TBAA, AttachmentKind::TBAA_STRUCT, AttachmentKind::INVARIANT_GROUP];
    let (mut pending, mut entered) = (accesses.to_vec(), HashSet::default());
    while let Some(Site { function, inst }) = pending.pop() {
        let body = module.body_mut(function).expect("an access is in a body");
        let kept: Vec<_> = body.attachments(inst).iter().copied().filter(|it| !PROMISES.contains(&it.kind)).collect();
        body.set_attachments(inst, &kept);
        // A function that was judged by its attributes alone may still be inlined.
        let callee = body.call(inst).and_then(|call| call.callee.as_global()).filter(|&callee| entered.insert(callee));
        if let Some((function, body)) = callee.and_then(|callee| Some((callee, module.body(callee)?))) {
            pending.extend(body.insts().map(|inst| Site { function, inst }));
        }
    }
}

/// Adds the static object, and returns its address as a `pointer`.
fn add_object(
    module: &mut Module,
    symbols: &mut HashMap<BString, Global>,
    promotion: &Promotion,
    pointer: Type,
) -> Value {
    let Promotion { home, ref block, content, .. } = *promotion;
    let mut name = BString::from([module[home].name().as_ref(), b".block".as_slice()].concat());
    while symbols.contains_key(&name) {
        name.extend_from_slice(format!(".{}", symbols.len()).as_bytes());
    }
    let wanted = module.types.address_space(pointer).unwrap_or(0);
    let space = if wanted == 0 { module.data_layout().global_space } else { wanted };
    let variable = Variable { initializer: Some(module.zero(content)), ..Variable::default() };
    let mut data =
        GlobalData::new(name.clone(), module.pointer_to(content, space), content, GlobalKind::Variable(variable));
    data.linkage = Linkage::Internal;
    data.align = Some(block.align).max(module.layout(content).map(|layout| layout.align));
    let object = module.add_global(data);
    symbols.insert(name, object);
    if space == wanted {
        module.constant_bitcast(object.into(), pointer)
    } else {
        module.expr(Op::Cast(CastOp::AddrSpaceCast), pointer, Flags::empty(), &[object.into()])
    }
}

fn declare_memset(module: &mut Module, symbols: &mut HashMap<BString, Global>, pointer: Type) -> Option<Global> {
    let form = Intrinsic::Memset.form(module.dialect.version)?;
    let overloads = [module.pointer_to(Type::I8, module.types.address_space(pointer)?), module.index_type(pointer)];
    let (name, signature) = (form.mangled(&module.types, &overloads), form.signature(module, &overloads)?);
    Some(*symbols.entry(name.clone()).or_insert_with(|| module.add_function(name, signature)))
}

fn replace(module: &Module, body: &mut Body, calls: &HashMap<Inst, Replacement>) {
    let mut lost_edges = HashMap::<Block, HashSet<Block>>::default();
    body.rewrite(module, |builder, inst| {
        let Some(&Replacement { address, clearing }) = calls.get(&inst) else { return Edit::Keep };
        if let Some((memset, size)) = clearing {
            clear(builder, memset, address, size);
        }
        let successors = builder.body.call(inst).map_or(&[][..], |call| call.successors);
        let successors: Vec<_> = successors.iter().filter_map(|successor| successor.as_block()).collect();
        if let [normal, others @ ..] = &*successors {
            others.iter().for_each(|&other| _ = lost_edges.entry(other).or_default().insert(builder.block));
            builder.jump(*normal);
        }
        Edit::Replace(address)
    });
    if !lost_edges.is_empty() {
        drop_incoming(module, body, &lost_edges);
    }
}

/// The arguments after the size, which differ by version, are all zero: no alignment stated, and not volatile.
fn clear(builder: &mut Builder<'_>, memset: Global, address: Value, size: Value) {
    let module = builder.module;
    let params = module.types.signature(module[memset].content).map_or(&[][..], |signature| &signature.params);
    let mut arguments = vec![address, module.zero(Type::I8), size];
    arguments.extend(params.iter().skip(arguments.len()).map(|&ty| module.zero(ty)));
    builder.call(memset, &arguments);
}

/// Takes out of each block's phis the predecessors that no longer unwind to it.
fn drop_incoming(module: &Module, body: &mut Body, lost_edges: &HashMap<Block, HashSet<Block>>) {
    body.rewrite(module, |builder, inst| {
        let Some(lost) = lost_edges.get(&builder.block).filter(|_| builder.body[inst].op == Op::Phi) else {
            return Edit::Keep;
        };
        let kept = builder.body.incoming(inst).filter(|(_, from)| !lost.contains(from));
        let operands: Vec<_> = kept.flat_map(|(value, from)| [value, from.into()]).collect();
        builder.body.set_operands(inst, &operands);
        if operands.is_empty() { Edit::Replace(module.undef(builder.body[inst].ty)) } else { Edit::Keep }
    });
}
