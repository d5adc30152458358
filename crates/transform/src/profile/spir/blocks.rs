//! SPIR-V's rules on the shape of a function, which the translator breaks without a word.

use foldhash::HashSet;
use pointee_ir::{AttachmentKind, Block, Body, Cfg, Dominators, Global, Module, Op};

use crate::detour::Detours;
use crate::{Action, Obstacle, Outcome};

pub(super) fn arrange(module: &mut Module, outcome: &mut Outcome) {
    let changes = module.edit_bodies(|module, _, body| {
        [hoist_allocas(module, body), drop_loop_hints(body), join_repeated_edges(module, body), order_blocks(body)]
    });
    let changed = [
        Action::Restated.phrase("an `alloca` at the start of its function"),
        Action::Dropped.keyword("!llvm.loop"),
        Action::Restated.phrase("repeated edges as one"),
        Action::Restated.phrase("the order of blocks"),
    ];
    for (index, change) in changed.into_iter().enumerate() {
        outcome.count(change, changes.iter().map(|counts| counts[index]).sum());
    }
    outcome.refuse_all(module.bodies().flat_map(|(function, body)| late_allocas(module, function, body)));
}

/// One outside the entry block is made anew each time that it is reached, so it cannot be moved.
fn late_allocas<'a>(module: &'a Module, function: Global, body: &'a Body) -> impl Iterator<Item = Obstacle> + 'a {
    let insts = body.order.iter().skip(1).flat_map(|&block| &body.blocks[block]);
    insts.filter(|&&inst| matches!(body[inst].op, Op::Alloca { .. })).map(move |&inst| {
        Obstacle::at(module, function, Some((body, inst)), "an `alloca` outside the entry block: SPIR-V lacks it")
    })
}

/// Variables come first.
fn hoist_allocas(module: &Module, body: &mut Body) -> usize {
    let Some(&entry) = body.order.first() else { return 0 };
    let mut insts = std::mem::take(&mut body.blocks[entry]);
    let is_variable =
        |&inst: &_| matches!(body[inst].op, Op::Alloca { .. }) && module.as_unsigned(body.operands(inst)[0]).is_some();
    let late = insts.iter().skip_while(|inst| is_variable(inst)).filter(|inst| is_variable(inst)).count();
    if late > 0 {
        insts.sort_by_key(|inst| !is_variable(inst));
    }
    body.blocks[entry] = insts;
    late
}

fn drop_loop_hints(body: &mut Body) -> usize {
    let terminators = body.order.iter().filter_map(|&block| body.terminator(block));
    let hinted: Vec<_> = terminators.filter(|&inst| body.attachment(inst, AttachmentKind::LOOP).is_some()).collect();
    for &inst in &hinted {
        let mut attachments = body.attachments(inst).to_vec();
        attachments.retain(|attachment| attachment.kind != AttachmentKind::LOOP);
        body.set_attachments(inst, &attachments);
    }
    hinted.len()
}

/// A phi changed each predecessor once, where LLVM's changed it once for each edge.
fn join_repeated_edges(module: &Module, body: &mut Body) -> usize {
    let (mut detours, mut count) = (Detours::default(), 0);
    let mut last_from = vec![None; body.blocks.len()];
    for from in std::mem::take(&mut body.order) {
        body.order.push(from);
        let mut listed = HashSet::default();
        let is_repeated = |to: &Block| last_from[to.index()].replace(from) == Some(from) && listed.insert(*to);
        let repeated: Vec<_> =
            body.successors(from).filter(is_repeated).filter(|&to| !body.phis(to).is_empty()).collect();
        count += repeated.len();
        repeated.into_iter().for_each(|to| detours.add(module, body, from, to, &[]));
    }
    detours.finish(body);
    count
}

/// A block comes after those that dominate it.
fn order_blocks(body: &mut Body) -> usize {
    if body.order.len() < 3 {
        return 0;
    }
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let mut written = vec![false; body.blocks.len()];
    let in_order = body.order.iter().all(|&block| {
        written[block.index()] = true;
        dominators.immediate(block).is_none_or(|dominator| written[dominator.index()])
    });
    if !in_order {
        let unreachable = body.order.iter().copied().filter(|&block| !dominators.is_reachable(block));
        body.order = cfg.reverse_postorder().into_iter().chain(unreachable).collect();
    }
    usize::from(!in_order)
}
