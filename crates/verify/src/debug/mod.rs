//! Debug info. A flaw in it only has it dropped, unless something that outlives the dropping leads to the flaw.
//!
//! Nodes are checked in the arena's order and in parallel, garbage too. Only if one is flawed does a walk find out
//! whether anything refers to it.

mod expression;
mod function;
mod node;
mod reach;
mod references;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::HashSet;
use pointee_ir::{Attachment, AttachmentKind, Feature, Field, GlobalKind, Md, MdData, Module, Node, NodeKind};
use rayon::prelude::*;

pub(crate) use function::FunctionDebugInfo;
use reach::Roots;

use crate::checker::Checker;
use crate::fault::{Check, Fault, Locate};
use crate::rule::Rule;

pub(crate) struct DebugInfo {
    /// Whether the module's flag says that its debug info is of the one version that LLVM reads.
    pub is_current: bool,
    units: HashSet<Md>,
    /// For a local scope or a location, the subprogram that it is in: 0 if not known yet, else 1 more than its id.
    owners: Vec<AtomicU32>,
}

impl DebugInfo {
    pub fn of(module: &Module) -> Self {
        Self {
            is_current: module.flag("Debug Info Version").and_then(|version| module.metadata_int(version)) == Some(3),
            units: module.named_nodes("llvm.dbg.cu").iter().copied().collect(),
            owners: std::iter::repeat_with(AtomicU32::default).take(module.metadata.id_bound()).collect(),
        }
    }

    fn require_current(&self) -> Check {
        ensure!(self.is_current, "the module flag \"Debug Info Version\" is missing or is not 3");
        Ok(())
    }
}

impl<'a> Checker<'a> {
    /// Checks all nodes. Returns the first flaw in the debug info, of which the bodies may have found one.
    pub fn metadata_nodes(&self, body_flaw: Option<Box<Fault>>) -> Check<Option<Box<Fault>>> {
        let is_suspect = |&md: &Md| self.readable(md).and_then(|()| self.debug_node(md)).is_err();
        let suspects: Vec<_> = self.module.metadata.par_ids().filter(is_suspect).collect();
        let first_among = |roots, check: &dyn Fn(Md) -> Check| {
            let reached = std::cell::LazyCell::new(|| reach::reachable(self.module, roots));
            suspects
                .iter()
                .try_for_each(|&md| check(md).or_else(|fault| if reached[md.index()] { Err(fault) } else { Ok(()) }))
        };
        first_among(Roots::All, &|md| self.readable(md))?;
        let flaw = (self.debug_roots().err().or(body_flaw))
            .or_else(|| first_among(Roots::Checked, &|md| self.debug_node(md)).err());
        if flaw.is_some() {
            first_among(Roots::Lasting, &|md| self.debug_node(md))?;
            let reached = std::cell::LazyCell::new(|| reach::reachable(self.module, Roots::Lasting));
            let is_orphaned = self.debug.units.iter().any(|unit| reached[unit.index()]);
            forbid!(is_orphaned, "the debug info must be dropped, but other metadata refers to its compile unit");
        }
        Ok(flaw)
    }

    /// What must hold for LLVM to read a piece of metadata at all.
    #[inline]
    fn readable(&self, md: Md) -> Check {
        match self.module.metadata.get(md) {
            MdData::Pending => fail!("metadata refers to a node that is never defined"),
            MdData::Value(value) if value.as_global().is_none() => self.constant(value),
            MdData::Node(node) if node.kind == NodeKind::Tuple => match *node.words() {
                [label, ref rest @ ..]
                    if self.rules.has(Rule::TripCounts)
                        && self.text(label).is_some_and(|label| label == "llvm.loop.estimated_trip_count") =>
                {
                    let bits = |count| self.types.int_bits(self.module.constant_type(self.value(count)?));
                    ensure!(
                        matches!(*rest, [count] if matches!(bits(count), Some(..=32))),
                        "a trip count is one integer of at most 32 bits"
                    );
                    Ok(())
                }
                _ => Ok(()),
            },
            MdData::Node(node) => self.node_versions(node),
            _ => Ok(()),
        }
    }

    /// The debug info that hangs on the module and its globals.
    fn debug_roots(&self) -> Check {
        let module = self.module;
        for named in module.named_metadata.iter().filter(|named| named.name.starts_with(b"llvm.dbg.")) {
            self.debug.require_current()?;
            ensure!(
                named.name == "llvm.dbg.cu" || self.has_legacy_debug_info(),
                "{:?} is no known list of debug info",
                named.name
            );
            let is_unit = |&md: &Md| self.has_kind(md, NodeKind::CompileUnit) || named.name != "llvm.dbg.cu";
            ensure!(named.nodes.iter().all(is_unit), "`!llvm.dbg.cu` can only list compile units");
        }
        let mut described = HashSet::default();
        for (global, data) in module.globals() {
            let attached = data.attachments.iter().filter(|attachment| attachment.kind == AttachmentKind::DBG);
            for (index, node) in attached.filter_map(|attachment| module.metadata.node(attachment.node)).enumerate() {
                let mut check = || {
                    self.debug.require_current()?;
                    match &data.kind {
                        _ if self.has_legacy_debug_info() => {}
                        GlobalKind::Function(function) => {
                            ensure!(
                                node.kind == NodeKind::Subprogram && index == 0,
                                "a function's `!dbg` must be one subprogram"
                            );
                            let may_differ = self.rules.lacks(if function.defined {
                                Rule::DistinctDefinitions
                            } else {
                                Rule::UniquedDeclarations
                            });
                            ensure!(
                                node.distinct == function.defined || may_differ,
                                "a subprogram is distinct exactly if its function is defined"
                            );
                            ensure!(
                                !function.defined || described.insert(node.id),
                                "another function has the same subprogram"
                            );
                        }
                        GlobalKind::Variable(_) => {
                            ensure!(
                                node.kind == NodeKind::GlobalVariableExpression,
                                "a variable's `!dbg` must be a variable with an expression"
                            );
                            let parts = [Field::Var, Field::Expr].into_iter().filter_map(|field| node.reference(field));
                            parts.chain([node.id]).try_for_each(|part| self.debug_node(part))?;
                        }
                        _ => ensure!(self.rules.lacks(Rule::NoDebugInfoOnIFuncs), "an ifunc cannot have `!dbg`"),
                    }
                    Ok(())
                };
                check().in_global(global)?;
            }
        }
        Ok(())
    }

    /// Debug info from before LLVM 5 is judged once it has been upgraded.
    fn has_legacy_debug_info(&self) -> bool {
        self.origin.has(Feature::LegacyDebugInfo)
    }

    fn has_kind(&self, md: Md, kind: NodeKind) -> bool {
        self.module.metadata.node(md).is_some_and(|node| node.kind == kind)
    }

    fn subprogram_of(&self, attachments: &[Attachment]) -> Option<Md> {
        Attachment::find(attachments, AttachmentKind::DBG).filter(|&md| self.has_kind(md, NodeKind::Subprogram))
    }

    /// The subprogram that a local scope is in, or that a location was inlined into in the end.
    #[inline]
    fn owner(&self, md: Md) -> Option<Md> {
        match self.debug.owners.get(md.index())?.load(Relaxed) {
            0 => self.find_owner(md),
            known => (known != u32::MAX).then(|| Md::at(known as usize - 1)),
        }
    }

    fn find_owner(&self, start: Md) -> Option<Md> {
        let (metadata, owners) = (&self.module.metadata, &self.debug.owners);
        let is_known = |md: Md| owners[md.index()].load(Relaxed) != 0;
        let outer = |node: &Node<'a>| match node.kind {
            _ if is_known(node.id) => None,
            NodeKind::Location => node.node(Field::InlinedAt).or_else(|| node.node(Field::Scope)),
            NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => node.node(Field::Scope),
            _ => None,
        };
        // The chain may be a cycle.
        let chain: smallvec::SmallVec<_, 8> =
            std::iter::successors(metadata.node(start), outer).take(owners.len()).collect();
        let end = chain.last()?;
        let owner =
            if is_known(end.id) { self.owner(end.id) } else { (end.kind == NodeKind::Subprogram).then_some(end.id) };
        let stored = owner.map_or(u32::MAX, |owner| owner.index() as u32 + 1);
        chain.iter().for_each(|node| owners[node.id.index()].store(stored, Relaxed));
        owner
    }
}
