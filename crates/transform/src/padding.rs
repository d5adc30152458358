//! Explicit padding, so that structs keep their offsets under a data layout that aligns some types otherwise.
//!
//! Only memory gets the padded types. Values keep theirs, which intrinsics and calling conventions depend on.

use foldhash::HashMap;
use pointee_ir::{
    Align, AttrKind, AttrList, AttrValue, Attribute, Body, ConstKind, DataLayout, Edit, Expr, Layout, Module, Op,
    StructBody, Type, TypeKind, Value, limits, typing,
};
use rayon::prelude::*;

use crate::constant_map::ConstantMap;
use crate::containing::Containing;
use crate::rewrite;
use crate::rewrite::{Emitter, Site};
use crate::{Action, Obstacle, Outcome};

/// What memory holds in place of a struct, an array, or an integer such as `i192` whose size has changed.
struct Padded {
    ty: Type,
    /// Where each field of a struct went, or the integer.
    fields: Vec<u32>,
}

struct Padding {
    /// The layouts that must be kept.
    wanted: HashMap<Type, Layout>,
    padded: HashMap<Type, Padded>,
    /// The scalars that have become larger.
    grown: Vec<Type>,
}

/// Gives the module another layout, and keeps every field and element where it is.
pub(crate) fn keep_offsets(module: &mut Module, layout: DataLayout, outcome: &mut Outcome) {
    let moves = |ty| module.scalar_layout(module.data_layout(), ty) != module.scalar_layout(&layout, ty);
    let moved = Containing::new(module, moves);
    let affected = moved.postorder(module, moved.types());
    let wanted = affected.iter().filter_map(|&ty| Some((ty, module.layout(ty)?.clone()))).collect();
    module.set_data_layout(layout);
    let mut padding = Padding { wanted, padded: HashMap::default(), grown: Vec::new() };
    for (_, data) in module.globals_mut().filter(|(_, data)| data.variable().is_some()) {
        data.align = data.align.or_else(|| padding.wanted.get(&data.content).map(|layout| layout.align));
    }
    let lists: Vec<_> = (0..module.attrs.id_bounds().1).map(AttrList::at).collect();
    let passes_moved = |&list: &AttrList| {
        module.attrs[list].sets().any(|(_, set)| module.attrs.pointee(set).is_some_and(|ty| moved.has(ty)))
    };
    let differs = |(&ty, wanted): (&Type, &Layout)| {
        module.layout(ty).is_some_and(|layout| (layout.size, &layout.offsets) != (wanted.size, &wanted.offsets))
    };
    if !padding.wanted.iter().any(differs) && !lists.iter().any(passes_moved) {
        return;
    }

    if module.dialect.is_typed() {
        return outcome
            .refuse(Obstacle::in_module("the target's data layout moves fields, which typed pointers forbid"));
    }

    let keeps_names = has_named_values(module, &moved);
    affected.into_iter().for_each(|ty| padding.pad(module, ty, keeps_names));
    if let Some(ty) = grown_in_memory(module, &padding.grown) {
        let ty = pointee_text::spell_type(module, ty);
        return outcome.refuse(Obstacle::in_module(format!("`{ty}` takes more room under the target's data layout")));
    }
    for ty in std::mem::take(&mut module.structs) {
        let padded = padding.padded.get(&ty).map(|padded| padded.ty);
        if padded.is_some() {
            outcome.count(Action::Restated.phrase("a struct with explicit padding"), 1);
        }
        module.structs.extend((keeps_names || padded.is_none()).then_some(ty).into_iter().chain(padded));
    }
    let lists: Vec<_> = lists.into_iter().map(|list| padding.attributes(module, list)).collect();
    let constants = ConstantMap::new(module, |constant| {
        let ConstKind::Expr(expr) = &constant.kind else { return None };
        let Op::Gep { source } = expr.op else { return None };
        let (op, operands) = padding.gep(module, source, &expr.operands)?;
        Some(module.constants.intern(constant.ty, ConstKind::Expr(Box::new(Expr { op, operands, ..**expr }))))
    });
    constants.apply_outside_bodies(module);
    for global in module.order.clone() {
        let initializer =
            module[global].variable().and_then(|variable| Some(padding.constant(module, variable.initializer?)));
        let data = &mut module[global];
        data.content = padding.ty(data.content);
        if let Some(variable) = data.variable_mut() {
            variable.initializer = initializer;
        }
        if let Some(function) = data.function_mut() {
            function.attrs = lists[function.attrs.index()];
        }
    }
    rewrite::bodies(module, &(), outcome, |rewriter, body| {
        constants.apply_to_body(body);
        for call in body.calls.values_mut() {
            call.attrs = lists[call.attrs.index()];
        }
        rewriter.visit(body, |site| padding.instruction(site));
    });
}

/// A struct or an array that holds one of some scalars, and so cannot keep its size. Ids depend on timing, so the
/// spelling picks among several.
fn grown_in_memory(module: &Module, grown: &[Type]) -> Option<Type> {
    let holders = Containing::new(module, |ty| grown.contains(&ty));
    let is_stored = |&ty: &Type| module.types.named(ty).is_some() || matches!(module.types[ty], TypeKind::Array { .. });
    holders.types().filter(is_stored).min_by_key(|&ty| pointee_text::spell_type(module, ty))
}

/// Whether a value has a named struct with a type that moves, which must then stay beside its padded twin.
fn has_named_values(module: &Module, moved: &Containing) -> bool {
    let named = Containing::new(module, |ty| moved.has(ty) && module.types.named(ty).is_some());
    let in_body = |(_, body): (_, &Body)| {
        let operands = body.insts().flat_map(|inst| body.operands(inst)).map(|&operand| module.type_of(body, operand));
        operands.chain(body.insts().map(|inst| body[inst].ty)).any(|ty| named.has(ty))
    };
    named.types().any(|ty| module.types.signature(ty).is_some())
        || (named.types().next().is_some() && module.par_bodies().any(in_body))
}

impl Padding {
    fn ty(&self, ty: Type) -> Type {
        self.padded.get(&ty).map_or(ty, |padded| padded.ty)
    }

    /// Pads a type whose parts are done, if it needs that.
    fn pad(&mut self, module: &Module, ty: Type, keeps_name: bool) {
        let types = &module.types;
        if let TypeKind::Array { element, length } = types[ty]
            && self.ty(element) != element
        {
            self.padded.insert(ty, Padded { ty: types.array(self.ty(element), length), fields: Vec::new() });
        }
        let Some(wanted) = self.wanted.get(&ty) else { return };
        // No padding makes `i192` smaller again, or `x86_fp80` 12 bytes long.
        if !types.is_aggregate(ty) && module.size_of(ty) > Some(wanted.size) {
            self.grown.push(ty);
            return;
        }
        let alone = types.int_bits(ty).map(|_| (StructBody { fields: [ty].into(), packed: false }, &[0][..]));
        let Some((old, offsets)) = alone.or_else(|| Some((types.struct_body(ty)?.clone(), &wanted.offsets[..]))) else {
            return;
        };
        // Where the new layout would push a field further, or round the size up, nothing is left to it.
        let is_looser = |(&field, &offset): (&Type, &u64)| {
            module.layout(self.ty(field)).is_some_and(|layout| (offset | wanted.size) % layout.align.bytes() != 0)
        };
        let packed = old.packed || old.fields.iter().zip(offsets).any(is_looser);
        let (mut new, mut fields, mut end, mut struct_align) = (Vec::new(), Vec::new(), 0u64, Align::ONE);
        let pad_to = |new: &mut Vec<_>, end: u64, align: Align, offset: u64| {
            if end.checked_next_multiple_of(align.bytes()) != Some(offset) {
                new.push(types.array(Type::I8, offset.wrapping_sub(end)));
            }
        };
        for (&field, &offset) in old.fields.iter().zip(offsets) {
            let Some(layout) = module.layout(self.ty(field)) else { return };
            let align = if packed { Align::ONE } else { layout.align };
            pad_to(&mut new, end, align, offset);
            fields.push(new.len() as u32);
            new.push(self.ty(field));
            (end, struct_align) = (offset.wrapping_add(layout.size), struct_align.max(align));
        }
        pad_to(&mut new, end, struct_align, wanted.size);
        if *new != *old.fields || packed != old.packed {
            let body = StructBody { fields: new.into(), packed };
            let padded = match types.named(ty) {
                Some(named) => {
                    let suffix = if keeps_name && !named.name.is_empty() { ".padded" } else { "" };
                    let padded = types.declare_struct([&named.name[..], suffix.as_bytes()].concat());
                    types.define_struct(padded, body);
                    padded
                }
                None => types.intern(TypeKind::Struct(body)),
            };
            self.padded.insert(ty, Padded { ty: padded, fields });
        }
    }

    fn attributes(&self, module: &Module, list: AttrList) -> AttrList {
        let attrs = &module.attrs;
        attrs.map_sets(list, |_, set| {
            let Some(wanted) = attrs.pointee(set).and_then(|ty| self.wanted.get(&ty)) else { return set };
            let align = Attribute::Known(AttrKind::Align, AttrValue::Int(wanted.align.bytes()));
            let padded = attrs[set].iter().map(|attribute| match attribute {
                &Attribute::Known(kind, AttrValue::Type(ty)) => Attribute::Known(kind, AttrValue::Type(self.ty(ty))),
                other => other.clone(),
            });
            attrs.set(attrs.has(set, AttrKind::ByVal).then_some(align).into_iter().chain(padded))
        })
    }

    fn gep(&self, module: &Module, source: Type, operands: &[Value]) -> Option<(Op, Box<[Value]>)> {
        let op = Op::Gep { source: self.padded.get(&source)?.ty };
        let (mut operands, mut reached) = (Box::<[Value]>::from(operands), source);
        for index in operands.iter_mut().skip(2) {
            let parent = reached;
            reached = typing::gep_step(module, parent, *index).ok()?;
            let fields = self.padded.get(&parent).map_or(&[][..], |padded| &padded.fields);
            if let Some(&field) = typing::field_index(module, *index).and_then(|field| fields.get(field as usize)) {
                *index = module.int(module.constant_type(*index), field.into());
            }
        }
        Some((op, operands))
    }

    /// The members of a padded aggregate, with zeros as padding.
    fn with_padding(&self, module: &Module, padded: &Padded, members: impl Iterator<Item = Value>) -> Box<[Value]> {
        let Some(body) = module.types.struct_body(padded.ty) else { return members.collect() };
        let mut all: Box<[_]> = body.fields.iter().map(|&field| module.zero(field)).collect();
        members.zip(&padded.fields).for_each(|(member, &field)| all[field as usize] = member);
        all
    }

    fn constant(&self, module: &Module, value: Value) -> Value {
        let Some((constant, padded)) =
            module.constants.get(value).and_then(|data| Some((data, self.padded.get(&data.ty)?)))
        else {
            return value;
        };
        let kind = match &constant.kind {
            ConstKind::Aggregate(members) => ConstKind::Aggregate(self.with_padding(
                module,
                padded,
                members.iter().map(|&member| self.constant(module, member)),
            )),
            kind @ (ConstKind::Null | ConstKind::Undef | ConstKind::Poison) => kind.clone(),
            _ => ConstKind::Aggregate(self.with_padding(module, padded, [value].into_iter())),
        };
        module.constants.intern(padded.ty, kind)
    }

    /// Adds the padding to a value of type `ty`, or takes it away.
    fn repack(&self, e: &Emitter<'_, '_>, value: Value, ty: Type, depth: u32) -> Value {
        let Some(padded) = self.padded.get(&ty) else { return value };
        if depth >= limits::MAX_NESTING {
            return e.refuse(ty, "a struct that needs padding is nested too deeply to be loaded or stored whole");
        }
        let adds = e.ty(value) == ty;
        if !e.module.types.is_aggregate(ty) {
            return if adds {
                e.assemble(padded.ty, self.with_padding(e.module, padded, [value].into_iter()))
            } else {
                e.member(value, 0)
            };
        }
        let members = (0..e.member_count(ty)).map(|index| {
            let place = padded.fields.get(index as usize).filter(|_| !adds).map_or(index, |&field| field);
            self.repack(e, e.member(value, place), e.module.types.member(ty, index.into()).unwrap_or(ty), depth + 1)
        });
        if adds { e.assemble(padded.ty, self.with_padding(e.module, padded, members)) } else { e.assemble(ty, members) }
    }

    fn instruction(&self, site: &mut Site<'_, '_>) -> Edit {
        let (module, inst, operands) = (site.module, site.inst, &site.operands());
        let data = site.body[inst];
        let ty = match data.op {
            Op::Alloca { allocated: ty, .. } | Op::Gep { source: ty } => ty,
            Op::Load(_) => data.ty,
            Op::Store(_) => site.type_of(operands[0]),
            _ => return Edit::Keep,
        };
        // An access of an integer never touched its padding.
        if !self.padded.contains_key(&ty) || (data.op.access().is_some() && !module.types.is_aggregate(ty)) {
            return Edit::Keep;
        }
        match data.op {
            Op::Alloca { align, .. } => site.body[inst].op = Op::Alloca { allocated: self.ty(ty), align },
            Op::Load(_) => {
                return site.expand("load", |e, operands| {
                    self.repack(e, e.build(|builder| builder.push(data.op, self.ty(ty), data.flags, operands)), ty, 0)
                });
            }
            Op::Store(_) => {
                let value = operands[0];
                site.body.operands_mut(inst)[0] = site.compose(|e| self.repack(e, value, ty, 0));
            }
            _ => {
                if let Some((op, operands)) = self.gep(module, ty, operands) {
                    site.body[inst].op = op;
                    site.body.set_operands(inst, &operands);
                }
            }
        }
        Edit::Keep
    }
}
