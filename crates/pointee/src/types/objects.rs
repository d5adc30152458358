//! The objects that a pointer may point into.

use std::fmt::{self, Display, Formatter};

use pointee_analysis::points_to::{self, Offsets, Targets};
use pointee_ir::{self as ir, Op};
use serde::Serialize;

use super::path::Target;
use super::{Analysis, Function, Value, plain};
use crate::{Error, Result, SourceLine};

/// What a pointer may point into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PointsTo {
    /// Globals first, then variables, then the heap.
    pub places: Vec<Place>,
    /// Otherwise it may also point out of sight, or into any object that has [escaped](Object::escaped).
    pub complete: bool,
}

/// Some offsets in an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// What is pointed into.
    pub object: Object,
    /// In bytes.
    pub offset: i32,
    /// Unless this is 0, the offset may differ by multiples of it.
    pub stride: u32,
}

/// A global, or all that one instruction allocates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// Where it lives.
    pub kind: ObjectKind,
    /// The path of the global, or of the instruction: `@head`, `@push:%3`.
    pub id: String,
    /// Its name in the source.
    pub name: Option<String>,
    /// Its recovered type, as the source would spell it.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// Where it is declared or allocated.
    pub line: Option<SourceLine>,
    /// Whether pointers that are not followed may reach it.
    pub escaped: bool,
}

/// Where an object lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ObjectKind {
    /// A function.
    Function,
    /// A global variable.
    Global,
    /// A local variable.
    Stack,
    /// The blocks that a call allocates.
    Heap,
}

impl Analysis<'_> {
    /// What the pointer at a [path](Self::explain) may point into. For a variable or a field, that is what it holds.
    pub fn points_to(&self, path: &str) -> Result<PointsTo> {
        let targets = match self.find(path)? {
            Target::Value(value) if value.is_variable() => self.contents(&value.targets()),
            Target::Value(value) => value.targets(),
            Target::Result(function) if function.is_defined() => {
                let returns = function.instructions().filter(|inst| inst.opcode() == Some("ret"));
                union(returns.flat_map(Value::operands).map(Value::targets))
            }
            Target::Result(function) => return Err(Error::NotFound(format!("{} has no body", function.id()))),
            Target::Field(layout, place) => {
                union(self.field_accesses(&layout, place).iter().map(|access| self.contents(&access.targets)))
            }
        };
        Ok(self.describe_targets(&targets))
    }

    /// What the pointers that lie in some places may point into.
    fn contents(&self, holders: &Targets) -> Targets {
        let held = holders.places.iter().map(|&(object, offsets)| self.sets().content(object, offsets));
        union(held.chain([Targets { places: Vec::new(), is_open: holders.is_open }]))
    }

    fn describe_targets(&self, targets: &Targets) -> PointsTo {
        let place = |&(object, offsets): &(points_to::Object, Offsets)| Place {
            object: self.describe_object(object),
            offset: offsets.start,
            stride: offsets.stride,
        };
        PointsTo { places: targets.places.iter().map(place).collect(), complete: !targets.is_open }
    }

    fn describe_object(&self, object: points_to::Object) -> Object {
        let local = |global, inst| Function { analysis: self, global }.local(inst);
        let (kind, value) = match object {
            points_to::Object::Global(global) if self.ir[global].function().is_some() => {
                (ObjectKind::Function, Value::global(self, global))
            }
            points_to::Object::Global(global) => (ObjectKind::Global, Value::global(self, global)),
            points_to::Object::Stack(function, inst) => (ObjectKind::Stack, local(function, inst)),
            points_to::Object::Heap(function, inst) => (ObjectKind::Heap, local(function, inst)),
        };
        let pointee = || self.ir.types.pointee(self.typed(value.function, value.value)?);
        Object {
            kind,
            id: value.function().map_or_else(|| value.id(), |function| format!("{}:{}", function.id(), value.id())),
            name: value.name(),
            ty: value
                .allocation()
                .map(|it| it.to_string())
                .or_else(|| Some(self.pointees.spell_type(self.ir, pointee()?))),
            line: value.line(),
            escaped: self.sets().has_escaped(object),
        }
    }
}

fn union(parts: impl Iterator<Item = Targets>) -> Targets {
    let mut all = Targets::default();
    for part in parts {
        all.places.extend(part.places);
        all.is_open |= part.is_open;
    }
    all.places.sort_unstable();
    all.places.dedup();
    all
}

/// Points-to sets.
impl Value<'_> {
    /// What the value may point into. An integer may hold an address too.
    pub fn points_to(self) -> PointsTo {
        self.analysis.describe_targets(&self.targets())
    }

    /// Whether the two may hold the same address.
    pub fn may_alias(self, other: Self) -> bool {
        self.analysis.sets().may_overlap(self.analysis.ir, &self.targets(), 1, &other.targets(), 1)
    }

    pub(super) fn targets(self) -> Targets {
        self.analysis.sets().targets(self.analysis.ir, self.function, self.value)
    }

    /// Whether it is the address of a variable that holds a pointer.
    fn is_variable(self) -> bool {
        let ir = self.analysis.ir;
        let content = match (self.value.kind(), self.function.and_then(|function| ir.body(function))) {
            (ir::ValueKind::Global(global), _) => ir[global].content,
            (ir::ValueKind::Inst(inst), Some(body)) if let Op::Alloca { allocated, .. } = body[inst].op => allocated,
            _ => return false,
        };
        ir.types.is_pointer(content)
    }
}

/// A line for each place.
impl Display for PointsTo {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for Place { object, offset, stride } in &self.places {
            let mut line = format!("{:8}  {}", format!("{:?}", object.kind).to_lowercase(), object.id);
            match (offset, stride) {
                (0, 0) => {}
                (_, 0) => line += &format!(" + {offset}"),
                (_, 1) => line += " + any",
                _ => line += &format!(" + {offset} + {stride}n"),
            }
            let name = object.name.clone().filter(|name| !object.id.ends_with(name));
            for part in [name, object.ty.clone(), object.line.as_ref().map(SourceLine::to_string)].iter().flatten() {
                line += &format!("  {part}");
            }
            writeln!(f, "{}", plain(&line))?;
        }
        match (self.complete, self.places.is_empty()) {
            (true, true) => writeln!(f, "no object"),
            (true, false) => Ok(()),
            (false, _) => writeln!(f, "maybe also memory out of sight, or any object that has escaped"),
        }
    }
}
