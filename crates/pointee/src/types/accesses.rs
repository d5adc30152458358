//! The code that may read or write a field or a global.

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;
use pointee_analysis::memory;
use pointee_analysis::pointee::StructLayout;
use pointee_analysis::points_to::{Object, Offsets, Targets};
use pointee_ir::{Body, Global, Inst, Op};
use rayon::prelude::*;
use serde::Serialize;

use super::path::Target;
use super::{Analysis, Function, plain};
use crate::{Error, Result, SourceLine};

/// The instructions that may touch a field or a global. What library functions do through its address is not among them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Accesses {
    /// In the module's order.
    pub accesses: Vec<Access>,
    /// Otherwise it has escaped, and code out of sight or an access through a pointer that is not followed may touch it.
    pub complete: bool,
}

/// A load, a store, an atomic operation, or one side of a `memcpy` or `memset`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Access {
    /// The `id` of its function.
    pub function: String,
    /// That function's name in the source.
    pub name: String,
    /// Its position among the function's instructions.
    pub index: usize,
    /// Whether it reads.
    pub reads: bool,
    /// Whether it writes.
    pub writes: bool,
    /// How many bytes, if that is constant.
    pub size: Option<u64>,
    /// Where it is in the source.
    pub line: Option<SourceLine>,
}

/// An access, with where it may go.
pub(super) struct Touch {
    function: Global,
    inst: Inst,
    reads: bool,
    writes: bool,
    size: Option<u64>,
    pub targets: Targets,
}

impl Analysis<'_> {
    /// The code that may read or write a global, or a field such as `struct node:next`.
    ///
    /// A field is where the recovered types say that it is accessed. Every access that may overlap one of those counts.
    pub fn accesses(&self, path: &str) -> Result<Accesses> {
        let (named, extents): (Vec<Touch>, Vec<(Targets, u64)>) = match self.find(path)? {
            Target::Field(layout, place) => {
                let named = self.field_accesses(&layout, place);
                let extents =
                    named.iter().map(|touch| (touch.targets.clone(), touch.size.unwrap_or(u64::MAX))).collect();
                (named, extents)
            }
            Target::Value(value) if let Some(global) = value.value.as_global() => {
                let whole = Targets { places: vec![(Object::Global(global), Offsets::ANY)], is_open: false };
                (Vec::new(), vec![(whole, 1)])
            }
            _ => return Err(Error::NotFound(format!("`{path}` is neither a field nor a global"))),
        };
        let sets = self.sets();
        let is_open = |(targets, _): &(Targets, u64)| {
            targets.is_open || targets.places.iter().any(|&(it, _)| sets.has_escaped(it))
        };
        let complete = !extents.iter().any(is_open);
        // Nearly every access through an unknown pointer would count, so those are left to `complete`.
        let mut places: Vec<_> = extents
            .iter()
            .flat_map(|(targets, size)| targets.places.iter().map(move |&place| (place, *size)))
            .collect();
        places.sort_unstable();
        places.dedup();
        let known: Vec<_> =
            places.into_iter().map(|(place, size)| (Targets { places: vec![place], is_open: false }, size)).collect();
        let mut found = self.touches(|_, _| true);
        let named: HashSet<_> = named.iter().map(|touch| (touch.function, touch.inst)).collect();
        found.retain_mut(|touch| {
            touch.targets.is_open = false;
            let size = touch.size.unwrap_or(u64::MAX);
            named.contains(&(touch.function, touch.inst))
                || known.iter().any(|(place, own)| sets.may_overlap(self.ir, place, *own, &touch.targets, size))
        });
        Ok(Accesses { accesses: found.iter().map(|touch| self.describe_touch(touch)).collect(), complete })
    }

    /// The loads and stores that go to a field by the recovered types, be it inside another struct.
    pub(super) fn field_accesses(&self, layout: &StructLayout, place: usize) -> Vec<Touch> {
        let (ir, wanted) = (self.ir, (layout.ty, u64::from(layout.fields[place].index)));
        self.touches(|function, access| {
            self.pointees.accessed_field(ir, function, access).is_some_and(|path| {
                let mut parent = Some(path.object);
                path.indices.iter().any(|&index| {
                    let step = parent.map(|parent| (parent, index));
                    parent = parent.and_then(|parent| ir.types.member(parent, index));
                    step == Some(wanted)
                })
            })
        })
    }

    fn touches(&self, is_wanted: impl Fn(Global, memory::Access) -> bool + Sync) -> Vec<Touch> {
        let (ir, sets, is_wanted) = (self.ir, self.sets(), &is_wanted);
        let in_body = |(function, body): (Global, &Body)| {
            let mut found = Vec::new();
            for inst in body.insts() {
                for access in memory::accesses(ir, body, inst) {
                    if is_wanted(function, access) {
                        let memory::Access { address, reads, writes, size, .. } = access;
                        found.push(Touch {
                            function,
                            inst,
                            reads,
                            writes,
                            size,
                            targets: sets.targets(ir, Some(function), address),
                        });
                    }
                }
            }
            found
        };
        ir.par_bodies().flat_map_iter(in_body).collect()
    }

    fn describe_touch(&self, touch: &Touch) -> Access {
        let Touch { reads, writes, size, inst, .. } = *touch;
        let function = Function { analysis: self, global: touch.function };
        let body = self.ir.body(touch.function).expect("the access is in a body");
        let before = body.insts().take_while(|&other| other != inst);
        let index = before.filter(|&other| !matches!(body[other].op, Op::Debug(_))).count();
        Access {
            function: function.id(),
            name: function.name(),
            index,
            reads,
            writes,
            size,
            line: function.local(inst).line(),
        }
    }
}

/// A line for each access.
impl Display for Accesses {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for access in &self.accesses {
            let verb = match (access.reads, access.writes) {
                (true, true) => "update",
                (true, false) => "read",
                (false, _) => "write",
            };
            let size = access.size.map_or("?".into(), |size| size.to_string());
            let place = access.line.as_ref().map_or(format!("#{}", access.index), SourceLine::to_string);
            writeln!(f, "{}", plain(&format!("{verb:6} {size:>3}  {}()  {place}", access.name)))?;
        }
        match (self.complete, self.accesses.is_empty()) {
            (true, true) => writeln!(f, "no access"),
            (true, false) => Ok(()),
            (false, _) => writeln!(f, "maybe also code out of sight, or through pointers that are not followed"),
        }
    }
}
