//! From the analysis's ids to the plain data of [`facts`](super::facts).

use std::sync::Arc;

use foldhash::HashMap;
use pointee_analysis::mangling::demangled;
use pointee_analysis::memory::{self, Access};
use pointee_analysis::pointee::{self as recovery, Allocator, Pointees, Recovered, Slot};
use pointee_analysis::points_to;
use pointee_ir::{self as ir, Global, Inst, Op, Type, TypeKind, Value, ValueKind};
use rayon::prelude::*;

use super::facts::*;
use super::locals::Variables;
use super::{Analysis, Confidence, Evidence, Function};
use crate::SourceLine;

/// The allocations and indirect calls of a module, by function and instruction.
pub struct Calls {
    pub allocations: HashMap<(Global, Inst), recovery::Allocation>,
    pub indirect: HashMap<(Global, Inst), recovery::IndirectCall>,
}

impl Calls {
    pub fn new(module: &ir::Module, pointees: &Pointees, calls: Vec<points_to::Call>) -> Self {
        let (allocations, indirect) =
            rayon::join(|| pointees.allocations(module), || pointees.indirect_calls(module, calls));
        Self {
            allocations: allocations.into_iter().map(|it| ((it.function, it.inst), it)).collect(),
            indirect: indirect.into_iter().map(|it| ((it.function, it.inst), it)).collect(),
        }
    }
}

impl Analysis<'_> {
    /// The typed type of a parameter, instruction or global that is a pointer.
    pub(super) fn typed(&self, function: Option<Global>, value: Value) -> Option<Type> {
        let (ir, pointees) = (self.ir, &self.pointees);
        let ty = match value.kind() {
            ValueKind::Global(global) => {
                ir.types.typed_pointer(pointees.content(ir, global), ir.types.address_space(ir[global].ty)?)
            }
            ValueKind::Param(param) => pointees.slot(ir, Slot::Param(function?, param.index() as u32))?.ty,
            ValueKind::Inst(_) => pointees.value(ir, function?, value),
            _ => return None,
        };
        ir.types.is_pointer(ty).then_some(ty)
    }

    /// The slot of an `alloca` that holds pointers.
    pub(super) fn local_slot(&self, function: Global, inst: Inst) -> Option<Slot> {
        let slot = Slot::Inst(function, inst);
        let is_alloca = matches!(self.ir.body(function)?[inst].op, Op::Alloca { .. });
        (is_alloca && Some(self.pointees.slot(self.ir, slot)?.ty) != self.typed(Some(function), inst.into()))
            .then_some(slot)
    }

    /// The slot of a field, if the struct is one of [`Pointees::structs`].
    pub(super) fn field_slot(&self, layout: &recovery::StructLayout, index: u32) -> Slot {
        Slot::Field(layout.original.unwrap_or(layout.ty), index)
    }

    /// How much was recovered.
    pub fn summary(&self) -> Summary {
        let (ir, pointees) = (self.ir, &self.pointees);
        let evidence = |slot| pointees.slot(ir, slot).map(|answer| answer.evidence);
        let declared = |slot: &Slot| match *slot {
            Slot::Inst(function, inst) => self.local_slot(function, inst).is_some(),
            _ => true,
        };
        let mut found: Vec<_> = ir
            .par_bodies()
            .flat_map_iter(|(function, _)| pointees.slots(ir, function).filter(declared).filter_map(evidence))
            .collect();
        let variables = ir.globals().filter(|(_, data)| data.variable().is_some() && !data.is_declaration());
        found.extend(variables.filter_map(|(global, _)| evidence(Slot::Global(global))));
        let fields =
            |&ty: &Type| (0..ir.types.member_count(ty).unwrap_or(0) as u32).map(move |index| Slot::Field(ty, index));
        found.extend(pointees.structs().iter().flat_map(fields).filter_map(evidence));

        let count = |kind: Evidence| found.iter().filter(|&&found| found == kind).count();
        let counts = Evidence::ALL.iter().map(|&kind| (kind.keyword(), count(kind))).filter(|&(_, count)| count > 0);
        Summary {
            pointers: found.len(),
            unknown: count(Evidence::None) + count(Evidence::Conflict),
            evidence: counts.collect(),
        }
    }
}

/// One thread's means of describing things, which remembers how types are spelled.
pub struct Describer<'a> {
    analysis: &'a Analysis<'a>,
    types: HashMap<Type, Arc<str>>,
    sources: HashMap<(Type, Option<ir::Md>, bool), Arc<str>>,
}

impl<'a> Describer<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        Self { analysis, types: HashMap::default(), sources: HashMap::default() }
    }

    fn ty(&mut self, ty: Type) -> Arc<str> {
        self.types.entry(ty).or_insert_with(|| self.analysis.speller.ty(ty).into()).clone()
    }

    fn id(&self, function: Option<Global>, value: impl Into<Value>) -> String {
        self.analysis.speller.value(function, value.into())
    }

    fn plain_answer(&mut self, ty: Type, evidence: Evidence, confidence: Confidence) -> Answer {
        Answer {
            ty: self.ty(ty),
            source: self.analysis.pointees.spell_type(self.analysis.ir, ty).into(),
            evidence,
            confidence,
        }
    }

    pub fn slot(&mut self, slot: Slot) -> Option<Answer> {
        let Analysis { ir, pointees, .. } = self.analysis;
        let Recovered { ty, evidence, confidence, spelling_key } = pointees.slot(ir, slot)?;
        let source =
            self.sources.entry(spelling_key).or_insert_with(|| pointees.spell(ir, slot).unwrap_or_default().into());
        Some(Answer { source: source.clone(), ty: self.ty(ty), evidence, confidence })
    }

    /// The answer for a value itself, even if it is the address of a variable that has a slot.
    pub fn value(&mut self, function: Option<Global>, value: Value) -> Option<Answer> {
        let ty = self.analysis.typed(function, value)?;
        match value.kind() {
            ValueKind::Param(param) => self.slot(Slot::Param(function?, param.index() as u32)),
            ValueKind::Inst(inst) if self.analysis.local_slot(function?, inst).is_none() => {
                self.slot(Slot::Inst(function?, inst))
            }
            _ => Some(self.plain_answer(ty, Evidence::Definition, Confidence::Stated)),
        }
    }

    pub fn layout(&mut self, ty: Type) -> Option<Struct> {
        let Analysis { ir, pointees, .. } = self.analysis;
        let layout = pointees.layout(ir, ty)?;
        let field = |field: &recovery::FieldLayout| {
            let answer = pointees.slot(ir, self.analysis.field_slot(&layout, field.index));
            Field {
                index: field.index,
                name: field.name.clone(),
                offset: field.offset,
                size: ir.size_of(field.ty).unwrap_or(0),
                ty: self.ty(field.ty).to_string(),
                source: field.spelling.clone(),
                evidence: answer.map(|answer| answer.evidence),
                confidence: answer.map(|answer| answer.confidence),
                target: struct_behind(&ir.types, field.ty).map(|target| self.ty(target).to_string()),
            }
        };
        let fields = layout.fields.iter().map(field).collect();
        Some(Struct {
            id: self.ty(ty).to_string(),
            name: layout.spelling,
            size: layout.size,
            evidence: layout.evidence,
            fields,
        })
    }

    /// The field that a GEP selects or that an access reaches. `through` is what is done through the GEP.
    pub fn field_path(&mut self, function: Global, inst: Inst, through: Option<Access>) -> Option<FieldPath> {
        let Analysis { ir, pointees, .. } = self.analysis;
        let body = ir.body(function)?;
        let access = memory::accesses(ir, body, inst).next().or(through);
        let found = match body[inst].op {
            Op::Gep { .. } => pointees.gep_field(ir, function, inst, through)?,
            _ => pointees.accessed_field(ir, function, access?)?,
        };
        Some(FieldPath {
            object: self.ty(found.object),
            offset: found.offset,
            indices: found.indices,
            path: found.path,
            reads: access.is_some_and(|access| access.reads),
            writes: access.is_some_and(|access| access.writes),
            size: access.and_then(|access| access.size),
        })
    }

    pub fn allocation(&mut self, function: Global, inst: Inst) -> Option<Allocation> {
        let found = self.analysis.calls().allocations.get(&(function, inst))?;
        Some(Allocation {
            allocator: self.id(None, found.callee),
            wrapper: found.allocator == Allocator::Wrapper,
            element: self.plain_answer(found.element, found.evidence, found.confidence),
            count: match found.count {
                recovery::Count::Fixed(count) => Count::Fixed(count),
                recovery::Count::Variable(value) => Count::Variable(value.map(|value| self.id(Some(function), value))),
                recovery::Count::Flexible => Count::Flexible,
            },
            bytes: found.bytes,
            conflicts: found.conflicts.clone(),
        })
    }

    pub fn indirect_call(&mut self, function: Global, inst: Inst) -> Option<IndirectCall> {
        let Analysis { ir, pointees, .. } = self.analysis;
        let found = self.analysis.calls().indirect.get(&(function, inst))?;
        Some(IndirectCall {
            signature: self.ty(found.signature).to_string(),
            targets: found.targets.iter().map(|&target| self.id(None, target)).collect(),
            traced: found.is_complete,
            receiver: found.receiver.map(|class| pointees.spell_type(ir, class)),
            vtable_slot: found.vtable_slot,
        })
    }

    /// The global variables that hold pointers.
    pub fn globals(&mut self) -> Vec<Entry<Answer>> {
        let analysis = self.analysis;
        let entry = |global: super::Value| {
            let fact = self.slot(Slot::Global(global.value.as_global()?))?;
            Some(Entry { id: Some(global.id()), index: None, name: global.name(), line: global.line(), fact })
        };
        analysis.globals().filter_map(entry).collect()
    }

    pub fn function(&mut self, function: Function<'_>) -> FunctionFacts {
        let (ir, global) = (self.analysis.ir, function.global);
        let variables = ir.body(global).map(|body| Variables::new(ir, body)).unwrap_or_default();
        let entries = Entries { function, variables };
        let parameter = |(param, index): (super::Value, u32)| {
            Some(entries.of(param.value, index, self.slot(Slot::Param(global, index))?))
        };
        let parameters = function.parameters().zip(0..).filter_map(parameter).collect();
        let mut facts = FunctionFacts {
            id: function.id(),
            name: demangled(ir[global].name()),
            defined: function.is_defined(),
            line: function.line(),
            result: self.slot(Slot::Result(global)),
            parameters,
            locals: Vec::new(),
            values: Vec::new(),
            fields: Vec::new(),
            allocations: Vec::new(),
            indirect_calls: Vec::new(),
        };
        let Some(body) = ir.body(global) else { return facts };
        let is_gep = |value: Value| value.as_inst().is_some_and(|inst| matches!(body[inst].op, Op::Gep { .. }));
        let through = accesses_by_address(ir, body, body.insts());
        for (inst, index) in body.insts().filter(|&inst| !matches!(body[inst].op, Op::Debug(_))).zip(0..) {
            let value = inst.into();
            if ir.types.is_pointer(body[inst].ty) {
                let list = if self.analysis.local_slot(global, inst).is_some() {
                    &mut facts.locals
                } else {
                    &mut facts.values
                };
                list.extend(self.slot(Slot::Inst(global, inst)).map(|answer| entries.of(value, index, answer)));
            }
            let line = || ir.source_line(body, inst).map(SourceLine::new);
            match (body[inst].op, memory::accesses(ir, body, inst).next()) {
                (_, Some(access)) if is_gep(access.address) => {}
                (_, Some(_)) | (Op::Gep { .. }, _) => {
                    let path = self.field_path(global, inst, through.get(&value).copied());
                    facts.fields.extend(path.map(|path| Entry { line: line(), ..entries.of(value, index, path) }));
                }
                (Op::Call(_) | Op::Invoke(_), _) => {
                    let (allocation, call) = (self.allocation(global, inst), self.indirect_call(global, inst));
                    facts
                        .allocations
                        .extend(allocation.map(|it| Entry { line: line(), ..entries.of(value, index, it) }));
                    facts.indirect_calls.extend(call.map(|it| Entry { line: line(), ..entries.of(value, index, it) }));
                }
                _ => {}
            }
        }
        facts
    }
}

/// For each address, the first access through it among some instructions, which reads and writes if any does.
pub(super) fn accesses_by_address(
    ir: &ir::Module,
    body: &ir::Body,
    insts: impl Iterator<Item = Inst>,
) -> HashMap<Value, Access> {
    let mut merged = HashMap::<Value, Access>::default();
    for access in insts.flat_map(|inst| memory::accesses(ir, body, inst)) {
        let known = merged.entry(access.address).or_insert(access);
        (known.reads, known.writes) = (known.reads || access.reads, known.writes || access.writes);
    }
    merged
}

/// Names the values of one function.
struct Entries<'a> {
    function: Function<'a>,
    variables: Variables,
}

impl Entries<'_> {
    fn of<T>(&self, value: Value, index: u32, fact: T) -> Entry<T> {
        let id = Some(self.function.local(value).id()).filter(|id| !id.is_empty());
        Entry { id, index: Some(index), name: self.variables.name(self.function.analysis.ir, value), line: None, fact }
    }
}

/// The named struct that a type is, through any arrays and pointers.
fn struct_behind(types: &ir::Types, ty: Type) -> Option<Type> {
    match types[ty] {
        TypeKind::Named(_) => Some(ty),
        TypeKind::Array { element: inner, .. } | TypeKind::Pointer { pointee: Some(inner), .. } => {
            struct_behind(types, inner)
        }
        _ => None,
    }
}
