//! The numbers of metadata nodes and attribute groups, in the order that the module first mentions them.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use pointee_ir::debug::FieldType;
use pointee_ir::{
    AttrSet, Body, Global, GlobalKind, Location, LocationId, Md, Metadata, Module, Node, NodeKind, Op, SecondaryMap,
    Word,
};
use rayon::prelude::*;

use crate::numbering::in_written_order;

pointee_ir::id! {
    /// The `N` of `!N` or `#N`.
    pub struct Slot;
}

/// What is printed at the end of a module, and under which number.
#[derive(Default)]
pub struct Slots {
    /// The nodes that something reaches, by number.
    pub nodes: Vec<Md>,
    /// The attribute groups, by number.
    pub groups: Vec<AttrSet>,
    /// The locations of each function, which are numbered after all nodes.
    pub locations: SecondaryMap<Global, Locations>,
    node_slots: SecondaryMap<Md, Option<Slot>>,
    group_slots: SecondaryMap<AttrSet, Option<Slot>>,
}

/// The locations that one function uses, with equal ones merged.
#[derive(Clone, Default)]
pub struct Locations {
    /// The number of the first.
    pub first: usize,
    /// One id for each number.
    pub distinct: Vec<LocationId>,
    slots: SecondaryMap<LocationId, Option<Slot>>,
}

impl Locations {
    #[inline]
    pub fn number(&self, id: LocationId) -> Option<usize> {
        self.slots[id].map(|slot| self.first + slot.index())
    }
}

/// What one body mentions, in order and with repeats.
#[derive(Default)]
struct Mentions {
    nodes: Vec<Md>,
    groups: Vec<AttrSet>,
    locations: Locations,
}

/// A location that hashes as one word.
#[derive(PartialEq, Eq)]
struct Key<'a>(&'a Location);

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let &Location { scope, inlined_at, line, column, atom_group, .. } = self.0;
        let context = (scope.index() as u64) << 32 | inlined_at.map_or(0, Md::index) as u64;
        let place = atom_group << 48 ^ u64::from(line) << 16 ^ u64::from(column);
        state.write_u128(u128::from(context) << 64 | u128::from(place));
    }
}

impl Mentions {
    fn of(module: &Module, body: &Body) -> Self {
        let mut found = Self::default();
        let mut seen = HashMap::<Key<'_>, Slot>::with_capacity_and_hasher(body.locations.len(), Default::default());
        let Self { nodes, groups, locations } = &mut found;
        locations.slots.resize(body.locations.len());
        for inst in body.insts() {
            let op = body[inst].op;
            if let Some(call) = op.call_id() {
                groups.extend(Some(module.attrs[body.calls[call].attrs].function).filter(|&set| set != AttrSet::EMPTY));
            }
            if op.call_id().is_some() || matches!(op, Op::Debug(_) | Op::CatchPad | Op::CleanupPad) {
                nodes.extend(body.operands(inst).iter().filter_map(|operand| operand.as_metadata()));
            }
            if let Some(id) = body.location_ids[inst].filter(|&id| locations.slots[id].is_none()) {
                let location = &body.locations[id];
                locations.slots[id] = Some(*seen.entry(Key(location)).or_insert_with(|| {
                    if nodes.last() != Some(&location.scope) {
                        nodes.push(location.scope);
                    }
                    nodes.extend(location.inlined_at);
                    locations.distinct.push(id);
                    Slot::at(locations.distinct.len() - 1)
                }));
            }
            nodes.extend(body.attachments(inst).iter().map(|attachment| attachment.node));
        }
        found
    }
}

impl Slots {
    pub fn new(module: &Module) -> Self {
        let mut bodies: Vec<_> = module.par_bodies().map(|(_, body)| Mentions::of(module, body)).collect();
        let mut slots = Self::default();
        slots.node_slots.resize(module.metadata.id_bound());
        let mut pending = Vec::new();
        let mut reach = |slots: &mut Self, md| slots.reach(&module.metadata, md, &mut pending);

        let globals = in_written_order(module);
        let (others, functions) = globals.split_at(globals.partition_point(|&g| module[g].function().is_none()));
        let attachments = |global: Global| module[global].attachments.iter().map(|attachment| attachment.node);
        let named = module.named_metadata.iter().flat_map(|named| named.nodes.iter().copied());
        others.iter().flat_map(|&global| attachments(global)).chain(named).for_each(|md| reach(&mut slots, md));
        let mut mentions = bodies.iter();
        for &function in functions {
            let inside = module.body(function).and_then(|_| mentions.next()).map_or(&[][..], |body| &body.nodes);
            attachments(function).chain(inside.iter().copied()).for_each(|md| reach(&mut slots, md));
        }

        for &global in &globals {
            match &module[global].kind {
                GlobalKind::Variable(variable) => slots.add_group(variable.attrs),
                GlobalKind::Function(function) => slots.add_group(module.attrs[function.attrs].function),
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
            }
        }
        let mut first = slots.nodes.len();
        for ((function, _), body) in module.bodies().zip(bodies.drain(..)) {
            body.groups.iter().for_each(|&set| slots.add_group(set));
            let count = body.locations.distinct.len();
            if count > 0 {
                slots.locations[function] = Locations { first, ..body.locations };
            }
            first += count;
        }
        slots
    }

    fn add_group(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY && self.group_slots[set].is_none() {
            self.group_slots[set] = Some(Slot::at(self.groups.len()));
            self.groups.push(set);
        }
    }

    /// Numbers a node and then, depth first, all that it reaches.
    #[inline]
    fn reach(&mut self, metadata: &Metadata, root: Md, pending: &mut Vec<Md>) {
        if self.node(root).is_none() {
            pending.push(root);
        }
        while let Some(md) = pending.pop() {
            if self.node(md).is_some() {
                continue;
            }
            let Some(node) = metadata.node(md).filter(|node| node.kind != NodeKind::Expression) else { continue };
            self.node_slots[md] = Some(Slot::at(self.nodes.len()));
            self.nodes.push(md);
            pending.extend(printed_operands(node).iter().rev().filter_map(|word| word.reference()));
        }
    }

    #[inline]
    pub fn node(&self, md: Md) -> Option<usize> {
        self.node_slots[md].map(Slot::index)
    }

    #[inline]
    pub fn group(&self, set: AttrSet) -> Option<usize> {
        self.group_slots[set].map(Slot::index)
    }
}

/// The words whose nodes a node mentions by number.
fn printed_operands(node: Node<'_>) -> &[Word] {
    if node.kind != NodeKind::Generic {
        return node.words();
    }
    let in_place = node.fields().find(|(spec, _)| spec.ty == FieldType::Operands);
    in_place.and_then(|(spec, _)| node.node(spec.field)).map_or(&[], Node::words)
}
