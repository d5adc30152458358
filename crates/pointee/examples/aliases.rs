//! Answers the questions of an alias test: for each call of `MAYALIAS(p, q)`, `NOALIAS(p, q)` and their kin, whether
//! the two pointers may alias.

fn main() -> pointee::Result<()> {
    let module = pointee::Program::open(std::env::args_os().skip(1))?.merge()?;
    let analysis = module.analyse();
    for instruction in analysis.functions().flat_map(|function| function.instructions()) {
        if let ([callee], [_, first, second, ..]) = (&instruction.callees()[..], &instruction.operands()[..])
            && callee.name().ends_with("ALIAS")
        {
            println!("{} {}", callee.name(), first.may_alias(*second));
        }
    }
    Ok(())
}
