//! The call graph as text, JSON and DOT.

use std::io::{self, Write};

use foldhash::HashSet;

use super::{CallGraph, CallKind};
use crate::types::plain;

impl CallGraph {
    /// Lists each defined function with its callees. A long list that several calls share is spelled once.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        const LONGEST_REPEATED: usize = 8;
        let mut spelled = HashSet::default();
        for node in self.functions.iter().filter(|node| node.defined) {
            let place = node.line.as_ref().map_or(String::new(), |line| format!("  {line}"));
            writeln!(out, "{}", plain(&format!("{}(){place}", node.name)))?;
            let mut named = HashSet::default();
            for call in node.calls.iter().filter(|call| call.kind != CallKind::Direct || named.insert(call.targets)) {
                let list = &self.lists[call.targets];
                let names = || list.iter().map(|&target| &*self.functions[target].name).collect::<Vec<_>>().join(", ");
                let targets = match list.len() {
                    0 => "nothing in sight".into(),
                    1..=LONGEST_REPEATED => names(),
                    _ if spelled.insert(call.targets) => format!("list {}: {}", call.targets, names()),
                    count => format!("list {}, of {count} functions", call.targets),
                };
                let kind = match call.kind {
                    CallKind::Direct => "calls",
                    CallKind::Indirect => "through a pointer",
                    CallKind::Callback => "through a library",
                };
                let place = call.line.as_ref().map_or(String::new(), |line| format!("  {line}"));
                let doubt = if call.complete { "" } else { ", and maybe others" };
                writeln!(out, "{}", plain(&format!("  {kind:17}  {targets}{doubt}{place}")))?;
            }
        }
        Ok(())
    }

    /// Writes the graph as one line of JSON.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&serde_json::to_vec(self)?)?;
        writeln!(out)
    }

    /// Writes the graph for Graphviz. Calls through pointers are dashed, and go by way of a point for their list.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph calls {{\n  node [shape=box];")?;
        let mut drawn = HashSet::default();
        for (caller, node) in self.functions.iter().enumerate() {
            let label = plain(&node.name).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            writeln!(out, "  n{caller} [label=\"{label}\"{}];", if node.defined { "" } else { ", color=gray" })?;
            let mut edges = HashSet::default();
            for call in node.calls.iter().filter(|call| edges.insert((call.targets, call.complete))) {
                let list = call.targets;
                if call.kind == CallKind::Direct {
                    writeln!(out, "  n{caller} -> n{list};")?;
                    continue;
                }
                writeln!(out, "  n{caller} -> n{list} [style=dashed];")?;
                if !call.complete {
                    writeln!(out, "  n{caller} -> \"out of sight\" [style=dotted];")?;
                }
                if drawn.insert(list) {
                    writeln!(out, "  n{list} [shape=point];")?;
                    for target in &self.lists[list] {
                        writeln!(out, "  n{list} -> n{target} [style=dashed];")?;
                    }
                }
            }
        }
        writeln!(out, "}}")
    }
}
