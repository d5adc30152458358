//! LLVM gives each case of the verifier's tests the verdict that they expect.

#[path = "../../verify/tests/cases/mod.rs"]
mod cases;

use cases::{Case, Verdict};
use pointee_oracle::{Llvm, check_all, require, run, run_quietly};

#[test]
fn llvm_agrees_with_each_rule() {
    let name = |case: &Case| format!("LLVM {}: {}", case.version, case.text);
    check_all(&cases::all(), name, |case, scratch| {
        let (assembler, input) = (Llvm::get(case.version).tool("llvm-as"), scratch.write("input.ll", &case.text));
        let verdict = run!(&assembler, &input);
        let is_quiet = || run_quietly(std::process::Command::new(&assembler).arg(&input)).is_ok();
        let agrees = match case.verdict {
            Verdict::Valid => is_quiet(),
            Verdict::Invalid(_) => verdict.is_err(),
            Verdict::DropsDebugInfo(_) => verdict.is_ok() && !is_quiet(),
        };
        require!(agrees, "expected {:?}, but LLVM says {verdict:?}", case.verdict);
        Ok(())
    });
}
