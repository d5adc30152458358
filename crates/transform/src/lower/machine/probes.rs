//! `"probe-stack"="inline-asm"`: a large frame touches each of its pages, so that it cannot step over the stack's guard.
//!
//! rustc asks for it by default, and clang with `-fstack-clash-protection`.

use pointee_ir::IntPredicate::{Ne, Ult};
use pointee_ir::{
    Align, AttrKind, Body, Edit, Flags, Global, Inst, Intrinsic, Module, Op, Os, SecondaryMap, Type, Value,
};

use crate::lower::defect::Defect;
use crate::lower::{Emitter, Lowering, Rewriter};
use crate::{Action, Outcome, rewrite};

const KEY: &str = "probe-stack";
const PAGE: u64 = 4096;
/// What an instruction may add to the frame when its result is spilled.
const SPILL: u64 = 16;

pub(super) fn lower(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let lacks_probes = [Defect::NoProbes, Defect::NoProbesOnAArch64, Defect::NoProbesOnRiscV];
    let lacks_probes = lacks_probes.into_iter().any(|defect| lowering.regresses(defect));
    if !lacks_probes && !lowering.regresses(Defect::ProbesClobberFlags) {
        return;
    }
    let probed: Vec<_> =
        module.globals().map(|(global, _)| global).filter(|&it| page_of(module, it).is_some()).collect();
    // Windows probes every large frame by itself.
    if !probed.is_empty() && lowering.triple.os != Os::Windows {
        let frames = if lacks_probes { SecondaryMap::new() } else { frames_after_inlining(module) };
        rewrite::bodies(module, lowering, outcome, |rewriter, body| {
            let Some(page) = page_of(rewriter.module, rewriter.function) else { return };
            // A naked function has no frame, and a coroutine's moves to the heap.
            let own = rewriter.module.function_attrs(rewriter.function);
            if [AttrKind::Naked, AttrKind::PresplitCoroutine]
                .into_iter()
                .any(|kind| rewriter.module.attrs.has(own, kind))
            {
                return;
            }
            if lacks_probes {
                probe_by_hand(rewriter, body, page);
            } else if frames[rewriter.function] >= page {
                pin_prologue(rewriter, body);
            }
        });
    }
    if lacks_probes {
        // It would be taken for the name of a function.
        for function in probed {
            module.set_function_attrs(function, module.attrs.without_string(module.function_attrs(function), KEY));
        }
    }
}

/// How far apart the probes of a function may be, if it asks for any.
fn page_of(module: &Module, function: Global) -> Option<u64> {
    let string = |key| module.attrs.string(module.function_attrs(function), key);
    string(KEY).filter(|&kind| kind == "inline-asm")?;
    let stated = string("stack-probe-size").and_then(|size| str::from_utf8(size).ok()?.parse().ok());
    Some(stated.filter(|&size| size > 0).unwrap_or(PAGE))
}

/// The bytes of an `alloca` with its padding, if its count is a constant.
fn fixed_size(module: &Module, body: &Body, inst: Inst) -> Option<u64> {
    let Op::Alloca { allocated, align } = body[inst].op else { return None };
    let size = module.size_of(allocated)?.saturating_mul(module.as_unsigned(body.operands(inst)[0])?);
    Some(size.saturating_add(align.map_or(0, |align| align.bytes() - 1)))
}

/// For each function, a bound on its frame if the optimiser inlines all that it can.
fn frames_after_inlining(module: &Module) -> SecondaryMap<Global, u64> {
    let is_inlinable = |function| !module.attrs.has(module.function_attrs(function), AttrKind::NoInline);
    let mut frames = SecondaryMap::<Global, u64>::new();
    let mut callers = SecondaryMap::<Global, Vec<Global>>::new();
    for (function, body) in module.bodies() {
        for inst in body.insts() {
            frames[function] = frames[function].saturating_add(fixed_size(module, body, inst).unwrap_or(0));
            if let Some(callee) = body.call(inst).and_then(|call| call.callee.as_global())
                && is_inlinable(callee)
            {
                callers[callee].push(function);
            }
        }
    }
    // Each gain goes on to the callers. Past the largest page it makes no difference, which ends a recursion too.
    let enough = module.bodies().filter_map(|(function, _)| page_of(module, function)).max().unwrap_or(PAGE);
    let mut passed_on = SecondaryMap::<Global, u64>::new();
    let mut pending: Vec<_> = module.bodies().map(|(function, _)| function).collect();
    while let Some(callee) = pending.pop() {
        let gain = frames[callee].min(enough) - passed_on[callee];
        if gain > 0 {
            passed_on[callee] += gain;
            for &caller in &callers[callee] {
                frames[caller] = frames[caller].saturating_add(gain);
                pending.push(caller);
            }
        }
    }
    for (function, body) in module.bodies() {
        let results = body.insts().filter(|&inst| body[inst].ty != Type::VOID).count() as u64;
        frames[function] = frames[function].saturating_add(results * SPILL);
    }
    frames
}

/// The probes overwrite the flags of a comparison if the prologue moves down to the block that first needs a frame.
/// A store to the stack in the first block keeps it there.
fn pin_prologue(rewriter: &mut Rewriter<'_>, body: &mut Body) {
    let mut is_pinned = false;
    rewriter.visit(body, |site| {
        if !is_pinned && !matches!(site.body[site.inst].op, Op::Alloca { .. }) {
            is_pinned = true;
            let slot = site.stack_slot(Type::I8, Align::ONE);
            site.compose(|e| e.store_volatile(e.module.zero(Type::I8), slot));
        }
        Edit::Keep
    });
    rewriter.outcome.count(Action::Repaired.phrase("a stack probe that would overwrite flags"), 1);
}

/// Takes the large objects out of the fixed frame, and walks over the pages of each before it is allocated.
fn probe_by_hand(rewriter: &mut Rewriter<'_>, body: &mut Body, page: u64) {
    let (module, entry) = (rewriter.module, body.order[0]);
    let size = |inst| fixed_size(module, body, inst);
    let (mut fixed, rest): (Vec<_>, Vec<_>) = body.blocks[entry].iter().partition(|&&inst| size(inst).is_some());
    let is_dynamic = |inst| matches!(body[inst].op, Op::Alloca { .. }) && body[inst].flags.is_empty();
    // The other half of the page is for spills, and for the small frames that are inlined.
    let total = |allocas: &[Inst]| allocas.iter().filter_map(|&inst| size(inst)).fold(0, u64::saturating_add);
    let mut moved = Vec::new();
    if total(&fixed) > page / 2 {
        fixed.sort_by_key(|&inst| (body[inst].flags.is_empty(), size(inst)));
        let mut room = page / 2;
        let fits =
            |&&inst: &&Inst| size(inst).and_then(|size| room.checked_sub(size)).map(|left| room = left).is_some();
        moved = fixed.split_off(fixed.iter().take_while(fits).count());
    }
    let moved_size = total(&moved);
    let mut unprobed = body.insts().filter(|&inst| is_dynamic(inst)).count();
    unprobed -= fixed.iter().filter(|&&inst| is_dynamic(inst)).count();
    if unprobed == 0 {
        return;
    }
    let settled: foldhash::HashSet<Inst> = fixed.iter().chain(&moved).copied().collect();
    body.blocks[entry] = [&fixed[..], &moved, &rest].concat();
    rewriter.visit(body, |site| {
        let (inst, word) =
            (site.inst, module.index_type(module.pointer_to(Type::I8, module.data_layout().alloca_space)));
        match site.body[inst].op {
            _ if moved.first() == Some(&inst) => site.compose(|e| e.probe(module.int(word, moved_size as i64), page)),
            Op::Alloca { allocated, align } if !settled.contains(&inst) && site.body[inst].flags.is_empty() => {
                let (count, Some(size)) = (site.body.operands(inst)[0], module.size_of(allocated)) else {
                    return Edit::Keep;
                };
                site.compose(|e| {
                    let bytes = e.mul(e.resize(count, e.width(word), false), size as i64);
                    e.probe(e.add(bytes, align.map_or(1, Align::bytes) as i64), page);
                });
            }
            _ => {}
        }
        Edit::Keep
    });
    rewriter.outcome.count(Action::Lowered.phrase("the stack probes of a function to a loop"), 1);
}

impl Emitter<'_, '_> {
    /// Lets the stack grow by some bytes, at least one, and touches it after each page. Then it gives them back.
    fn probe(&self, bytes: Value, page: u64) {
        let pointer = self.module.pointer_to(Type::I8, self.module.data_layout().alloca_space);
        // A loop with a known count could be unrolled, and its steps would become parts of the fixed frame.
        let bytes = self.through_memory(bytes);
        let top = self.intrinsic(Intrinsic::Stacksave, pointer, &[]);
        self.repeat([bytes], |[left]| {
            let step = self.pick(Ult, left, page as i64);
            let op = Op::Alloca { allocated: Type::I8, align: Some(Align::ONE) };
            let lowest = self.build(|builder| builder.push(op, pointer, Flags::empty(), &[step]));
            self.store_volatile(self.module.zero(Type::I8), lowest);
            let left = self.sub(left, step);
            (self.icmp(Ne, left, 0), [left])
        });
        self.intrinsic(Intrinsic::Stackrestore, Type::VOID, &[top]);
    }
}
