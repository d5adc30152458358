//! The control-flow graph of a body, and dominance in it.

use crate::uses::group;
use crate::{Block, Body};

/// For each block, a list of blocks.
#[derive(Clone, Debug)]
struct Edges {
    starts: Vec<u32>,
    ends: Vec<Block>,
}

impl Edges {
    fn new<I: Iterator<Item = (Block, Block)>>(blocks: usize, edges: impl Fn() -> I) -> Self {
        let (starts, ends) = group(blocks, || edges().map(|(from, to)| (from.index(), to)));
        Self { starts, ends }
    }

    #[inline]
    fn from(&self, block: Block) -> &[Block] {
        &self.ends[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

/// The edges between a body's blocks at one time. A block is listed once per edge.
#[derive(Clone, Debug)]
pub struct Cfg {
    entry: Option<Block>,
    successors: Edges,
    predecessors: Edges,
}

/// A step of a depth-first walk.
enum Step {
    Enter { block: Block, parent: Block },
    Leave(Block),
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let edges: Vec<_> =
            body.order.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to))).collect();
        Self {
            entry: body.order.first().copied(),
            successors: Edges::new(body.blocks.len(), || edges.iter().copied()),
            predecessors: Edges::new(body.blocks.len(), || edges.iter().map(|&(from, to)| (to, from))),
        }
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.from(block)
    }

    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.from(block)
    }

    /// The reachable blocks, each before those that it dominates.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.block_bound());
        self.walk(|step| {
            if let Step::Leave(block) = step {
                order.push(block);
            }
        });
        order.reverse();
        order
    }

    fn block_bound(&self) -> usize {
        self.successors.starts.len() - 1
    }

    fn walk(&self, mut visit: impl FnMut(Step)) {
        let Some(entry) = self.entry else { return };
        let mut seen = vec![false; self.block_bound()];
        let mut stack = vec![(entry, self.successors(entry).iter())];
        seen[entry.index()] = true;
        visit(Step::Enter { block: entry, parent: entry });
        while let Some((parent, rest)) = stack.last_mut() {
            let parent = *parent;
            if let Some(&block) = rest.find(|block| !seen[block.index()]) {
                seen[block.index()] = true;
                visit(Step::Enter { block, parent });
                stack.push((block, self.successors(block).iter()));
            } else {
                visit(Step::Leave(parent));
                stack.pop();
            }
        }
    }
}

/// Which blocks dominate which.
#[derive(Clone, Debug)]
pub struct Dominators(Vec<Option<TreeNode>>);

/// A reachable block. Its subtree is `start..start + size` in a preorder of the dominator tree.
#[derive(Clone, Copy, Debug)]
struct TreeNode {
    parent: Block,
    start: u32,
    size: u32,
}

/// A reachable block in the semi-NCA algorithm. Blocks are named by their depth-first number.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    dominator: u32,
    semi: u32,
    /// A compressed link towards the root, and the least `semi` on the way there.
    ancestor: u32,
    least_semi: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let vertices = immediate_dominators(cfg);
        let mut sizes = vec![1; vertices.len()];
        for (number, vertex) in vertices.iter().enumerate().skip(1).rev() {
            sizes[vertex.dominator as usize] += sizes[number];
        }
        let mut nodes = vec![None; cfg.block_bound()];
        let mut next_child = vec![0; vertices.len()];
        for (number, vertex) in vertices.iter().enumerate() {
            let (dominator, size) = (vertex.dominator as usize, sizes[number]);
            let start = next_child[dominator];
            next_child[dominator] += size;
            next_child[number] = start + 1;
            nodes[vertex.block.index()] = Some(TreeNode { parent: vertices[dominator].block, start, size });
        }
        Self(nodes)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.0[block.index()].is_some()
    }

    /// The closest strict dominator of a reachable block other than the entry.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.0[block.index()].map(|node| node.parent).filter(|&parent| parent != block)
    }

    /// Whether every path to `block` passes `dominator`, as it does if they are one or there is no path.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        match (self.0[dominator.index()], self.0[block.index()]) {
            (Some(above), Some(below)) => below.start.wrapping_sub(above.start) < above.size,
            (_, below) => below.is_none(),
        }
    }
}

fn immediate_dominators(cfg: &Cfg) -> Vec<Vertex> {
    let mut numbers = vec![None; cfg.block_bound()];
    let mut vertices = Vec::with_capacity(cfg.block_bound());
    cfg.walk(|step| {
        if let Step::Enter { block, parent } = step {
            let (number, parent) = (vertices.len() as u32, numbers[parent.index()].unwrap_or(0));
            numbers[block.index()] = Some(number);
            vertices.push(Vertex { block, dominator: parent, semi: number, ancestor: parent, least_semi: number });
        }
    });
    let mut path = Vec::new();
    for number in (1..vertices.len()).rev() {
        let mut semi = vertices[number].dominator;
        for predecessor in cfg.predecessors(vertices[number].block).iter().filter_map(|block| numbers[block.index()]) {
            let mut top = predecessor as usize;
            while vertices[top].ancestor as usize > number {
                path.push(top);
                top = vertices[top].ancestor as usize;
            }
            while let Some(below) = path.pop() {
                vertices[below].ancestor = vertices[top].ancestor;
                vertices[below].least_semi = vertices[below].least_semi.min(vertices[top].least_semi);
                top = below;
            }
            semi = semi.min(vertices[top].least_semi);
        }
        (vertices[number].semi, vertices[number].least_semi) = (semi, semi);
    }
    for number in 1..vertices.len() {
        while vertices[number].dominator > vertices[number].semi {
            vertices[number].dominator = vertices[vertices[number].dominator as usize].dominator;
        }
    }
    vertices
}
