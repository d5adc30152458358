use pointee_ir::{Block, Body, Builder, Cfg, Dominators, Flags, Op, Type, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn body(edges: &[Vec<usize>]) -> Body {
    let (module, mut body) = (crate::module(22, ""), Body::new(&[]));
    let blocks: Vec<_> = edges.iter().map(|_| body.append_block()).collect();
    for (&block, targets) in blocks.iter().zip(edges) {
        let targets = targets.iter().map(|&target| Value::from(blocks[target % blocks.len()]));
        let operands: Vec<_> = [module.zero(Type::PTR)].into_iter().chain(targets).collect();
        Builder::new(&module, &mut body, block).emit(Op::IndirectBr, Flags::empty(), &operands);
    }
    body
}

fn reaches_avoiding(body: &Body, target: Block, avoided: Block) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![body.order[0]]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(body.successors(block));
        }
    }
    seen[1..].contains(&target)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_dominator_cuts_every_path(edges in prop::collection::vec(prop::collection::vec(0..60usize, 0..4), 1..14)) {
        let body = body(&edges);
        let dominators = Dominators::new(&Cfg::new(&body));
        for &above in &body.order {
            for &below in &body.order {
                prop_assert_eq!(dominators.dominates(above, below), !reaches_avoiding(&body, below, above));
            }
        }
    }
}

#[test]
fn a_long_chain_needs_no_deep_recursion() {
    let edges: Vec<_> = (0..100_000).map(|block| vec![block + 1, 1]).collect();
    let dominators = Dominators::new(&Cfg::new(&body(&edges)));
    assert_eq!(dominators.immediate(Block::at(99_999)), Some(Block::at(99_998)));
}
