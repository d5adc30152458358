//! Prints a module's call graph for Graphviz, with calls through pointers as dashed edges.
//!
//!     cargo run --example call_graph app.bc | dot -Tsvg > calls.svg

use std::collections::BTreeSet;
use std::error::Error;

use pointee::Module;

fn main() -> Result<(), Box<dyn Error>> {
    let module = Module::open(std::env::args_os().nth(1).ok_or("usage: call_graph FILE")?)?;
    let analysis = module.analyse();
    let mut edges = BTreeSet::new();
    for caller in analysis.functions() {
        for call in caller.instructions() {
            let style = if call.indirect_call().is_some() { "dashed" } else { "solid" };
            let callees = call.callees().into_iter().filter(|callee| callee.is_defined());
            edges.extend(callees.map(|callee| (caller.name(), callee.name(), style)));
        }
    }
    println!("digraph calls {{");
    for (caller, callee, style) in edges {
        println!("  {caller:?} -> {callee:?} [style={style}];");
    }
    println!("}}");
    Ok(())
}
