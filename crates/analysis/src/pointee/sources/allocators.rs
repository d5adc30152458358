//! Which functions allocate, and how many bytes a call asks for.

use foldhash::{HashMap, HashSet};
use pointee_ir::{BinaryOp, Body, CastOp, Global, Inst, Intrinsic, Module, Op, Type, Value};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::Term;

/// How a function is known to allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// By its name or its attributes.
    Library,
    /// It returns untyped memory from another allocator, of a size that its caller gives.
    Wrapper,
}

/// The parameters whose product is the size.
pub type SizeParams = (usize, Option<usize>);

fn library_allocator(module: &Module, function: Global) -> Option<SizeParams> {
    crate::library::Allocator::of(module, function).map(|allocator| (allocator.size, allocator.count))
}

/// A function that allocates.
pub struct Found {
    pub function: Global,
    pub size: SizeParams,
    /// The allocator whose memory it returns, if it is a wrapper.
    pub wrapped: Option<Global>,
}

/// The library's allocators, and then the functions that wrap those found so far.
///
/// `callees` gives the targets of an indirect call. `is_untyped` has the last word on whether a function that passes
/// a parameter on as the size is a wrapper, rather than a constructor.
pub fn find(
    module: &Module,
    mut callees: impl FnMut(Global, Inst) -> Vec<Global>,
    is_untyped: impl Fn(Global, &Size) -> bool,
) -> Vec<Found> {
    let returns_pointer = |function: Global| {
        module.types.signature(module[function].content).is_some_and(|it| module.types.is_pointer(it.result))
    };
    let library = |(function, _)| Some(Found { function, size: library_allocator(module, function)?, wrapped: None });
    let mut found: Vec<_> =
        module.globals().filter(|&(global, _)| returns_pointer(global)).filter_map(library).collect();
    if found.is_empty() {
        return found;
    }
    let takes_size = |body: &Body| body.params.values().any(|&ty| module.types.int_bits(ty).is_some());
    let read = |(function, body)| {
        let locals = Locals::of(body);
        (function, body, locals.returned_calls(body), locals)
    };
    let candidates: Vec<_> = module
        .par_bodies()
        .filter(|&(function, body)| returns_pointer(function) && takes_size(body))
        .map(read)
        .collect();
    let mut callers = HashMap::<Global, Vec<_>>::default();
    for (function, body, calls, locals) in &candidates {
        for (inst, call) in calls.iter().filter_map(|&inst| Some((inst, body.call(inst)?))) {
            for callee in call.callee.as_global().map_or_else(|| callees(*function, inst), |callee| vec![callee]) {
                callers.entry(callee).or_default().push((*function, *body, call.arguments, locals));
            }
        }
    }
    let mut known: HashSet<_> = found.iter().map(|found| found.function).collect();
    let mut next = 0;
    while let Some(&Found { function: allocator, size, .. }) = found.get(next) {
        next += 1;
        for &(function, body, arguments, locals) in callers.get(&allocator).into_iter().flatten() {
            let size = locals.size(module, body, arguments, size);
            let params: Option<Vec<_>> = size.factors.iter().map(|factor| Some(factor.as_param()?.index())).collect();
            // A function that scales its count knows the type.
            if let (Some(&[first, ref second @ ..]), 1) = (params.as_deref(), size.scale)
                && second.len() <= 1
                && is_untyped(function, &size)
                && known.insert(function)
            {
                found.push(Found { function, size: (first, second.first().copied()), wrapped: Some(allocator) });
            }
        }
    }
    found
}

/// States that allocators and their plainest wrappers return `void *`, so that no caller's type reaches another.
pub fn state_wrappers(solver: &mut Solver) {
    for Found { function, wrapped, .. } in find(solver.module, |_, _| Vec::new(), |_, size| size.offset == 0) {
        let result = |function| solver.table.signature(solver.table.content(function)).first()?.pointee();
        let (Some(own), inner) = (result(function), wrapped.and_then(result)) else { continue };
        solver.enter(function);
        match inner {
            _ if solver.table.is_stated(own) => {}
            Some(inner) if solver.table.term(inner) == Some(Term::Void) => solver.link(inner, own, Link::Same),
            Some(_) => {}
            None => solver.state(own, Term::Void, Evidence::Prototype),
        }
    }
}

/// `scale * factors + offset`
pub struct Size {
    pub scale: u64,
    pub factors: SmallVec<Value, 2>,
    pub offset: u64,
}

/// The values that are stored in each local, through which unoptimised code passes everything.
#[derive(Default)]
pub struct Locals(HashMap<Value, SmallVec<Value, 1>>);

impl Locals {
    pub fn of(body: &Body) -> Self {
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

    pub fn size(&self, module: &Module, body: &Body, arguments: &[Value], (size, count): SizeParams) -> Size {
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
