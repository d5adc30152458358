//! `wmma` on `f16` and `f32`. libnvvm knows these intrinsics, but leaves out the `.aligned` that its assembler demands.

use std::ops::Range;

/// The registers of each thread that hold a matrix of halves to multiply.
const FACTOR: usize = 8;

/// The template for what follows `wmma.` in a name, given the numbers of results and arguments.
pub(super) fn template(name: &str, results: usize, arguments: usize) -> Option<String> {
    let end = results + arguments;
    Some(match name.split('.').collect::<Vec<_>>()[..] {
        [shape, "load", matrix, layout, ref stride @ .., ty @ ("f16" | "f32")] => {
            let (fragment, stride) = (fragment(0..results), last_if_any(stride, end));
            format!("wmma.load.{matrix}.sync.aligned.{layout}.{shape}~.{ty} {fragment}, [${results}]{stride};")
        }
        [shape, "store", "d", layout, ref stride @ .., ty @ ("f16" | "f32")] => {
            let (fragment, stride) = (fragment(1..end.checked_sub(stride.len())?), last_if_any(stride, end));
            format!("wmma.store.d.sync.aligned.{layout}.{shape}~.{ty} [$0], {fragment}{stride};")
        }
        [shape, "mma", left, right, product @ ("f16" | "f32"), addend @ ("f16" | "f32")] => {
            let bounds = [0, results, results + FACTOR, results + 2 * FACTOR, end];
            let fragments: Vec<_> = bounds.windows(2).map(|ends| fragment(ends[0]..ends[1])).collect();
            format!("wmma.mma.sync.aligned.{left}.{right}.{shape}.{product}.{addend} {};", fragments.join(", "))
        }
        _ => return None,
    })
}

fn fragment(registers: Range<usize>) -> String {
    format!("{{{}}}", registers.map(|number| format!("${number}")).collect::<Vec<_>>().join(", "))
}

/// The last operand, if the name mentions a stride.
fn last_if_any(stride: &[&str], end: usize) -> String {
    if stride.is_empty() { String::new() } else { format!(", ${}", end.saturating_sub(1)) }
}
