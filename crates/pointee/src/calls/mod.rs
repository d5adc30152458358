//! The call graph, with the targets of calls through pointers.
//!
//! ```
//! let module = pointee::Module::read(
//!     "@hook = internal global ptr @tick
//!      define internal void @tick() { ret void }
//!      define void @main() { %f = load ptr, ptr @hook  call void %f()  ret void }",
//! )?;
//! let graph = module.call_graph();
//! let [main, tick] = [graph.find(&module, "main")?, graph.find(&module, "tick")?];
//! assert_eq!(graph.path(main, tick), Some(vec![main, tick]));
//! assert!(graph.functions[main].calls[0].complete);
//! # Ok::<(), pointee::Error>(())
//! ```

mod write;

use std::collections::VecDeque;

use foldhash::HashMap;
use pointee_analysis::library::named_function;
use pointee_analysis::mangling::demangled;
use pointee_analysis::points_to;
use pointee_ir::{Global, Op, SecondaryMap};
use pointee_text::Speller;
use rayon::prelude::*;
use serde::Serialize;

use crate::types::path::global_named;
use crate::{Error, Module, Result, SourceLine};

/// Who may call whom. A function is known by its position in [`functions`](Self::functions).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CallGraph {
    /// The version of the JSON format.
    pub version: u32,
    /// Every function but LLVM's intrinsics, in the module's order.
    pub functions: Vec<Node>,
    /// The lists of targets, each once. The list at a function's own position has only that function.
    pub lists: Vec<Vec<usize>>,
}

/// A function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Its name in IR, such as `@_ZN3geo4areaEv`.
    pub id: String,
    /// Its name in the source, such as `geo::area`.
    pub name: String,
    /// Whether it has a body.
    pub defined: bool,
    /// Where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
    /// In order.
    pub calls: Vec<Call>,
}

/// One call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// Its position among its function's instructions.
    pub index: usize,
    /// How it finds its callee.
    pub kind: CallKind,
    /// The position of its targets in [`CallGraph::lists`].
    pub targets: usize,
    /// Otherwise it may also reach a function out of sight, or one of another type whose address has escaped.
    pub complete: bool,
    /// Where it is in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
}

/// How a call finds its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CallKind {
    /// It names it.
    Direct,
    /// It goes through a pointer.
    Indirect,
    /// A library function such as `qsort` makes it, for the call with the same index.
    Callback,
}

impl Module {
    /// Finds the targets of every call.
    pub fn call_graph(&self) -> CallGraph {
        let (ir, speller) = (&*self.ir, Speller::new(&self.ir));
        let functions = ir.globals().filter(|(_, data)| data.function().is_some() && !data.is_reserved());
        let functions: Vec<_> = functions.map(|(global, _)| global).collect();
        let positions: SecondaryMap<Global, Option<usize>> =
            functions.iter().enumerate().map(|(at, &it)| (it, Some(at))).collect();
        let describe = |&function: &Global| {
            let mut calls = Vec::new();
            if let Some(body) = ir.body(function) {
                for (index, inst) in body.insts().filter(|&inst| !matches!(body[inst].op, Op::Debug(_))).enumerate() {
                    let callee = body.call(inst).and_then(|call| positions[named_function(ir, call.callee)?]);
                    let line = || ir.source_line(body, inst).map(SourceLine::new);
                    calls.extend(callee.map(|targets| Call {
                        index,
                        kind: CallKind::Direct,
                        targets,
                        complete: true,
                        line: line(),
                    }));
                }
            }
            Node {
                id: speller.value(None, function.into()),
                name: demangled(ir[function].name()),
                defined: ir.body(function).is_some(),
                line: ir.declaration_line(function).map(SourceLine::new),
                calls,
            }
        };
        let (mut indirect, mut nodes) = rayon::join(
            || points_to::indirect_calls(ir),
            || functions.par_iter().with_min_len(64).map(describe).collect::<Vec<_>>(),
        );

        let mut lists: Vec<_> = (0..functions.len()).map(|position| vec![position]).collect();
        let mut known = HashMap::default();
        indirect.sort_by_key(|call| positions[call.function]);
        for calls in indirect.chunk_by(|a, b| a.function == b.function) {
            let (body, caller) =
                ir.body(calls[0].function).zip(positions[calls[0].function]).expect("the call is in a function");
            let real = body.insts().filter(|&inst| !matches!(body[inst].op, Op::Debug(_)));
            let indices: SecondaryMap<_, _> = real.enumerate().map(|(index, inst)| (inst, index)).collect();
            for call in calls {
                // The analysis shares equal lists, so their addresses tell them apart.
                let targets = *known.entry(call.targets.as_ptr().addr()).or_insert_with(|| {
                    lists.push(call.targets.iter().filter_map(|&target| positions[target]).collect());
                    lists.len() - 1
                });
                let kind = if call.is_callback { CallKind::Callback } else { CallKind::Indirect };
                let line = ir.source_line(body, call.inst).map(SourceLine::new);
                nodes[caller].calls.push(Call {
                    index: indices[call.inst],
                    kind,
                    targets,
                    complete: call.is_complete,
                    line,
                });
            }
            nodes[caller].calls.sort_by_key(|call| call.index);
        }
        CallGraph { version: 1, functions: nodes, lists }
    }
}

impl CallGraph {
    /// The function of the graph's module with a symbol, or with a name in the source.
    pub fn find(&self, module: &Module, name: &str) -> Result<usize> {
        let speller = Speller::new(&module.ir);
        let function = named_function(&module.ir, global_named(&module.ir, &speller, name)?.into());
        let id = function.map(|function| speller.value(None, function.into()));
        let position = self.functions.iter().position(|node| Some(&node.id) == id.as_ref());
        position.ok_or_else(|| Error::NotFound(format!("`{name}` is not a function of the call graph")))
    }

    /// The functions that one may call, each once.
    pub fn callees(&self, function: usize) -> Vec<usize> {
        let mut lists: Vec<_> = self.functions[function].calls.iter().map(|call| call.targets).collect();
        lists.sort_unstable();
        lists.dedup();
        let mut callees: Vec<_> = lists.into_iter().flat_map(|list| &self.lists[list]).copied().collect();
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// A function and all that it may call, directly or not, in order.
    pub fn reached_from(&self, function: usize) -> Vec<usize> {
        self.search(function).iter().enumerate().filter_map(|(position, caller)| caller.map(|_| position)).collect()
    }

    /// A function and all that may call it, directly or not, in order.
    pub fn reaching(&self, function: usize) -> Vec<usize> {
        // Lists stand between callers and callees, so that a long one that many share is walked once.
        let (mut holders, mut users) = (vec![Vec::new(); self.functions.len()], vec![Vec::new(); self.lists.len()]);
        for (position, list) in self.lists.iter().enumerate() {
            list.iter().for_each(|&target| holders[target].push(position));
        }
        for (position, node) in self.functions.iter().enumerate() {
            node.calls.iter().for_each(|call| users[call.targets].push(position));
        }
        let (mut reaches, mut pending) = (vec![false; self.functions.len()], vec![function]);
        while let Some(callee) = pending.pop() {
            if !std::mem::replace(&mut reaches[callee], true) {
                holders[callee].iter().for_each(|&list| pending.append(&mut users[list]));
            }
        }
        (0..reaches.len()).filter(|&position| reaches[position]).collect()
    }

    /// A shortest chain of calls from one function to another, with both.
    pub fn path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let (callers, mut path) = (self.search(from), vec![to]);
        while let Some(&callee) = path.last().filter(|&&callee| callee != from) {
            path.push(callers[callee]?);
        }
        path.reverse();
        Some(path)
    }

    /// For each function that is reached, the one before it on a shortest chain.
    fn search(&self, start: usize) -> Vec<Option<usize>> {
        let (mut callers, mut is_walked) = (vec![None; self.functions.len()], vec![false; self.lists.len()]);
        let mut queue = VecDeque::from([start]);
        callers[start] = Some(start);
        while let Some(caller) = queue.pop_front() {
            for call in self.functions[caller]
                .calls
                .iter()
                .filter(|call| !std::mem::replace(&mut is_walked[call.targets], true))
            {
                for &callee in &self.lists[call.targets] {
                    if callers[callee].is_none() {
                        callers[callee] = Some(caller);
                        queue.push_back(callee);
                    }
                }
            }
        }
        callers
    }

    /// The graph of some functions, in that order, with the calls that may go between them or out of sight.
    pub fn among(&self, functions: &[usize]) -> Self {
        let positions: HashMap<_, _> = functions.iter().enumerate().map(|(new, &old)| (old, new)).collect();
        let (mut lists, mut moved): (Vec<_>, _) =
            ((0..functions.len()).map(|it| vec![it]).collect(), positions.clone());
        let mut nodes: Vec<_> = functions.iter().map(|&function| self.functions[function].clone()).collect();
        for node in &mut nodes {
            node.calls.retain_mut(|call| {
                if call.kind == CallKind::Direct && !positions.contains_key(&call.targets) {
                    return false;
                }
                call.targets = *moved.entry(call.targets).or_insert_with(|| {
                    lists.push(
                        self.lists[call.targets].iter().filter_map(|target| positions.get(target)).copied().collect(),
                    );
                    lists.len() - 1
                });
                !lists[call.targets].is_empty() || !call.complete
            });
        }
        Self { version: self.version, functions: nodes, lists }
    }
}
