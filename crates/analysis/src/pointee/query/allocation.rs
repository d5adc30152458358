//! Heap allocations: the type and the number of the objects that each call makes.

use foldhash::{HashMap, HashSet};
use pointee_ir::{AttrKind, BinaryOp, Body, CastOp, Global, Inst, Intrinsic, Module, Op, Type, Value};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::call::Finder;
use crate::pointee::evidence::{Confidence, Evidence};
use crate::pointee::table::{Term, Var};
use crate::pointee::{Pointees, Slot};

/// A call that allocates on the heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub function: Global,
    pub inst: Inst,
    pub callee: Global,
    pub allocator: Allocator,
    /// The typed type of one object. It is `i8` if nothing is known, or if there are `conflicts`.
    pub element: Type,
    pub count: Count,
    /// The bytes asked for, if that is a constant.
    pub bytes: Option<u64>,
    pub evidence: Evidence,
    pub confidence: Confidence,
    /// The unrelated types that the memory is used at, in source terms.
    pub conflicts: Vec<String>,
}

/// How a function is known to allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// By its name or its attributes.
    Library,
    /// It returns untyped memory from another allocator, of a size that its caller gives.
    Wrapper,
}

/// How many objects an allocation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Fixed(u64),
    /// A number that is computed, and the value that holds it if one does.
    Variable(Option<Value>),
    /// One object, and more bytes after it: a flexible array.
    Flexible,
}

/// The parameters whose product is the size.
type SizeParams = (usize, Option<usize>);

/// The allocators that have no `allocsize` where the front end or the optimiser has not added it.
fn library_allocator(module: &Module, function: Global) -> Option<SizeParams> {
    let data = &module[function];
    if let Some(packed) = module.attrs.int(module.attrs[data.function()?.attrs].function, AttrKind::AllocSize) {
        return Some((
            (packed >> 32) as usize,
            Some(packed as u32).filter(|&count| count != u32::MAX).map(|it| it as usize),
        ));
    }
    let name: &[u8] = data.name();
    let is_rusts = |suffix: &[u8]| name.ends_with(suffix) && (name.starts_with(b"_R") || name == suffix);
    match name {
        b"malloc" | b"valloc" | b"__cxa_allocate_exception" => Some((0, None)),
        b"realloc" | b"aligned_alloc" | b"memalign" => Some((1, None)),
        b"calloc" => Some((0, Some(1))),
        b"reallocarray" => Some((1, Some(2))),
        // Placement `new` allocates nothing.
        [b'_', b'Z', b'n', b'w' | b'a', _, rest @ ..] if rest != b"Pv" => Some((0, None)),
        b"??2@YAPEAX_K@Z" | b"??_U@YAPEAX_K@Z" | b"??2@YAPAXI@Z" | b"??_U@YAPAXI@Z" => Some((0, None)),
        _ if is_rusts(b"__rust_alloc") || is_rusts(b"__rust_alloc_zeroed") => Some((0, None)),
        _ if is_rusts(b"__rust_realloc") => Some((3, None)),
        _ => None,
    }
}

impl Pointees {
    /// Every heap allocation, in the module's order. A wrapper's own call to its allocator is one too.
    pub fn allocations(&self, module: &Module) -> Vec<Allocation> {
        let allocators = self.allocators(module);
        let in_function = |(function, body): (Global, &Body)| {
            let site = |inst| {
                let callee = body.call(inst)?.callee.as_global()?;
                let &(allocator, size) = allocators.get(&callee)?;
                Some((inst, callee, allocator, size))
            };
            let sites: Vec<_> = body.insts().filter_map(site).collect();
            let locals = if sites.is_empty() { Locals::default() } else { Locals::of(body) };
            let describe = |(inst, callee, allocator, size)| {
                self.allocation(module, (function, inst), (callee, allocator, size), &locals)
            };
            sites.into_iter().filter_map(describe).collect::<Vec<_>>()
        };
        module.par_bodies().flat_map_iter(in_function).collect()
    }

    /// The type that a call allocates one or more of, as an opaque type of the module, if it has that type.
    pub fn allocated_type(&self, module: &Module, function: Global, call: Inst) -> Option<Type> {
        let var = self.spot(module, function, call.into()).place?.var;
        self.table.term(var).filter(|&term| term != Term::Void && self.conflicts(module, var).is_empty())?;
        self.opaque(module, self.typed.pointee(var)).filter(|&ty| module.size_of(ty).is_some())
    }

    /// The library's allocators, and then the functions that wrap those found so far.
    fn allocators(&self, module: &Module) -> HashMap<Global, (Allocator, SizeParams)> {
        let returns_pointer = |function: Global| {
            module.types.signature(module[function].content).is_some_and(|it| module.types.is_pointer(it.result))
        };
        let library = module.globals().filter(|&(global, _)| returns_pointer(global));
        let mut found: Vec<_> =
            library.filter_map(|(global, _)| Some((global, library_allocator(module, global)?))).collect();
        let mut allocators: HashMap<_, _> =
            found.iter().map(|&(global, size)| (global, (Allocator::Library, size))).collect();
        let mut targets = None;
        let mut wrappers_of = HashMap::<Global, Vec<(Global, Inst)>>::default();
        for (function, body) in module.bodies().filter(|&(function, _)| returns_pointer(function)) {
            for inst in Locals::of(body).returned_calls(body) {
                match body.call(inst).and_then(|call| call.callee.as_global()) {
                    Some(callee) => wrappers_of.entry(callee).or_default().push((function, inst)),
                    None => self
                        .callees(module, function, inst, &mut targets)
                        .into_iter()
                        .for_each(|it| wrappers_of.entry(it).or_default().push((function, inst))),
                }
            }
        }
        let mut next = 0;
        while let Some(&(allocator, (size, count))) = found.get(next) {
            next += 1;
            for &(function, inst) in wrappers_of.get(&allocator).map_or(&[][..], Vec::as_slice) {
                let Some(body) = module.body(function).filter(|_| !allocators.contains_key(&function)) else {
                    continue;
                };
                let arguments = body.call(inst).map_or(&[][..], |call| call.arguments);
                let locals = Locals::of(body);
                let size = locals.size(module, body, arguments, (size, count));
                let mut params = size.factors.iter().map(|factor| factor.as_param().map(|param| param.index()));
                // A function that scales its count knows the type, and so is a constructor.
                if let (Some(Some(first)), second @ (None | Some(Some(_))), None, 1) =
                    (params.next(), params.next(), params.next(), size.scale)
                    && !self.is_typed_result(module, function)
                {
                    found.push((function, (first, second.flatten())));
                    allocators.insert(function, (Allocator::Wrapper, (first, second.flatten())));
                }
            }
        }
        allocators
    }

    /// The functions that reach an indirect call, as in a table of allocation hooks.
    fn callees<'a>(
        &'a self,
        module: &'a Module,
        function: Global,
        inst: Inst,
        finder: &mut Option<Finder<'a>>,
    ) -> Vec<Global> {
        let callee = module.body(function).and_then(|body| self.spot(module, function, body.call(inst)?.callee).place);
        callee.map_or(Vec::new(), |callee| finder.get_or_insert_with(|| Finder::new(self, module)).reaching(callee.var))
    }

    /// The types that a pointer is used at or stored as, if some have nothing to do with the one that won.
    fn conflicts(&self, module: &Module, var: Var) -> Vec<Term> {
        let voter = self.voter(module);
        let ballots = self.graph.clues(var).filter_map(|(id, clue)| voter.ballot(id, clue));
        let mut types: Vec<Term> = Vec::new();
        for term in ballots.filter(|ballot| ballot.is_firm()).map(|ballot| ballot.answer.term) {
            if types.len() < 8 && !types.iter().any(|&known| self.table.alike(known, term)) {
                types.push(term);
            }
        }
        let won = self.table.term(var).unwrap_or(Term::Void);
        types.reverse();
        if types.len() > 1 && types.iter().any(|&term| !self.table.are_related(module, won, term)) {
            types
        } else {
            Vec::new()
        }
    }

    fn is_typed_result(&self, module: &Module, function: Global) -> bool {
        let var = self.target(module, Slot::Result(function)).map(|target| target.var);
        var.is_some_and(|var| {
            self.confidence(var) <= Confidence::High
                && self.table.term(var).and_then(Term::record).is_some()
                && self.graph.spreads(var)
        })
    }

    fn allocation(
        &self,
        module: &Module,
        (function, inst): (Global, Inst),
        (callee, allocator, size): (Global, Allocator, SizeParams),
        locals: &Locals,
    ) -> Option<Allocation> {
        let body = module.body(function)?;
        let var = self.spot(module, function, inst.into()).place?.var;
        let size = locals.size(module, body, body.call(inst)?.arguments, size);
        let bytes = size.factors.is_empty().then_some(size.offset);
        let conflicts = self.conflicts(module, var);
        let is_object = |ty: &Type| conflicts.is_empty() && module.types.signature(*ty).is_none();
        let element = Some(self.typed.pointee(var)).filter(is_object).unwrap_or(Type::I8);
        let term = self.table.term(var).filter(|_| element != Type::I8).unwrap_or(Term::BYTE);
        let count = match (self.table.size(module, term).filter(|&each| each > 0), bytes) {
            (None, Some(_)) => Count::Fixed(1),
            (Some(each), Some(bytes)) if bytes == each => Count::Fixed(1),
            _ if self.table.is_open_ended(term) => Count::Flexible,
            (Some(each), Some(bytes)) if bytes % each == 0 => Count::Fixed(bytes / each),
            (Some(each), None) if size.scale.is_multiple_of(each) && size.offset.is_multiple_of(each) => {
                Count::Variable(
                    size.factors
                        .first()
                        .copied()
                        .filter(|_| (size.factors.len(), size.scale, size.offset) == (1, each, 0)),
                )
            }
            (_, None) if size.offset == 0 => Count::Variable(None),
            _ => Count::Flexible,
        };
        let (evidence, confidence) = match self.table.answer(var) {
            _ if !conflicts.is_empty() => (Evidence::Conflict, Confidence::Low),
            answer => (answer.map_or(Evidence::None, |answer| answer.evidence), self.confidence(var)),
        };
        let conflicts = conflicts.into_iter().map(|term| self.spell_term(module, term)).collect();
        Some(Allocation { function, inst, callee, allocator, element, count, bytes, evidence, confidence, conflicts })
    }
}

/// `scale * factors + offset`
struct Size {
    scale: u64,
    factors: SmallVec<[Value; 2]>,
    offset: u64,
}

/// The values that are stored in each local, through which unoptimised code passes everything.
#[derive(Default)]
struct Locals(HashMap<Value, SmallVec<[Value; 1]>>);

impl Locals {
    fn of(body: &Body) -> Self {
        let mut locals = Self::default();
        for inst in body.insts() {
            if let (Op::Store(_), &[value, address]) = (body[inst].op, body.operands(inst))
                && address.as_inst().is_some_and(|address| matches!(body[address].op, Op::Alloca { .. }))
            {
                locals.0.entry(address).or_default().push(value);
            }
        }
        locals
    }

    /// The calls whose results the function may return, perhaps past a header.
    fn returned_calls(&self, body: &Body) -> Vec<Inst> {
        let returns =
            body.order.iter().filter_map(|&block| body.terminator(block)).filter(|&inst| body[inst].op == Op::Ret);
        let mut values: Vec<Value> = returns.flat_map(|inst| body.operands(inst)).copied().collect();
        let (mut calls, mut seen) = (Vec::new(), HashSet::default());
        while let Some(value) = values.pop() {
            let Some(inst) = value.as_inst().filter(|&inst| seen.insert(inst)) else { continue };
            match (body[inst].op, body.operands(inst)) {
                (Op::Call(_) | Op::Invoke(_), _) => calls.push(inst),
                (Op::Phi, operands) | (Op::Select, [_, operands @ ..]) => values.extend(operands),
                (Op::Load(_), [address]) if body[inst].ty == Type::PTR => values.push(*address),
                (Op::Alloca { .. }, _) => values.extend(self.0.get(&value).into_iter().flatten()),
                (Op::Gep { .. }, [base, index]) if index.is_constant() => values.push(*base),
                _ => {}
            }
        }
        calls
    }

    fn size(&self, module: &Module, body: &Body, arguments: &[Value], (size, count): SizeParams) -> Size {
        let mut factors = [Some(size), count]
            .into_iter()
            .filter_map(|index| Some(self.linear(module, body, *arguments.get(index?)?, 0)));
        let first = factors.next().unwrap_or(Size { scale: 1, factors: SmallVec::new(), offset: 0 });
        factors.fold(first, Size::times)
    }

    fn linear(&self, module: &Module, body: &Body, value: Value, depth: u32) -> Size {
        const DEEPEST: u32 = 8;
        let opaque = Size { scale: 1, factors: [value].into_iter().collect(), offset: 0 };
        if let Some(offset) = module.as_unsigned(value) {
            return Size { scale: 1, factors: SmallVec::new(), offset };
        }
        let Some(inst) = value.as_inst().filter(|_| depth < DEEPEST) else { return opaque };
        let linear = |value| self.linear(module, body, value, depth + 1);
        match (body[inst].op, body.operands(inst)) {
            (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[value]) => linear(value),
            (Op::Load(_), [address]) => match self.0.get(address).map(SmallVec::as_slice) {
                // A parameter that is rounded up is still the size.
                Some(&[first, ref later @ ..]) if later.is_empty() || first.as_param().is_some() => linear(first),
                _ => opaque,
            },
            (Op::Binary(BinaryOp::Mul), &[left, right]) => linear(left).times(linear(right)),
            (Op::Binary(BinaryOp::Shl), &[left, right]) if let Some(shift @ ..32) = module.as_unsigned(right) => {
                linear(left).times(Size { scale: 1, factors: SmallVec::new(), offset: 1 << shift })
            }
            (Op::Binary(BinaryOp::Add | BinaryOp::Or), &[left, right]) => {
                linear(left).plus(linear(right)).unwrap_or(opaque)
            }
            // Rounding, and the check of `new T[n]` for overflow.
            (Op::Binary(BinaryOp::And), &[value, mask]) if module.as_signed(mask).is_some_and(|mask| mask < 0) => {
                linear(value)
            }
            (Op::Select, &[_, failed, value]) if module.as_signed(failed) == Some(-1) => linear(value),
            (Op::ExtractValue, &[pair, _]) => {
                match pair.as_inst().map(|call| (module.called_intrinsic(body, call), body.operands(call))) {
                    Some((Some(Intrinsic::UmulWithOverflow), &[_, left, right])) => linear(left).times(linear(right)),
                    _ => opaque,
                }
            }
            _ => opaque,
        }
    }
}

impl Size {
    fn times(self, other: Self) -> Self {
        let offset = self.offset.wrapping_mul(other.offset);
        let scale = |size: &Self| if size.factors.is_empty() { size.offset } else { size.scale };
        Self {
            scale: scale(&self).wrapping_mul(scale(&other)),
            factors: self.factors.into_iter().chain(other.factors).collect(),
            offset,
        }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let offset = self.offset.wrapping_add(other.offset);
        let (constant, size) = if self.factors.is_empty() { (self, other) } else { (other, self) };
        constant.factors.is_empty().then_some(Self { offset, ..size })
    }
}
