//! Counts the places where a module allocates each type on the heap.
//!
//!     cargo run --example heap_census app.bc

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;

use pointee::Module;

fn main() -> Result<(), Box<dyn Error>> {
    let module = Module::open(std::env::args_os().nth(1).ok_or("usage: heap_census FILE")?)?;
    let analysis = module.analyse();
    let mut allocators = BTreeMap::<_, Vec<_>>::new();
    for function in analysis.functions() {
        for allocation in function.instructions().filter_map(|call| call.allocation()) {
            allocators.entry(allocation.element.source).or_default().push(function);
        }
    }
    let mut census = Vec::from_iter(allocators);
    census.sort_by_key(|(_, functions)| Reverse(functions.len()));
    for (ty, functions) in census {
        println!("{:5}  {ty}, first in {}", functions.len(), functions[0].name());
    }
    Ok(())
}
