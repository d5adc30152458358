//! Small programs that old LLVM gets wrong without a word. Each must print what its `.expected` file holds.

use std::fs;

use pointee_oracle::{Llvm, Program, check_all, compare};

use crate::lower;

#[test]
fn traps_print_what_they_should() {
    check_all(&Program::all("traps"), Program::name, |program, scratch| {
        let module = program.build(scratch)?;
        let expected =
            fs::read_to_string(program.path.with_extension("expected")).map_err(|error| error.to_string())?;
        for version in crate::versions("7 11 14 16") {
            for (format, optimise) in [("ll", false), ("bc", true)] {
                let lowered = lower(&module, version, format)?;
                let compared =
                    Llvm::get(version).execute(&lowered, optimise).and_then(|found| compare(&expected, &found));
                compared
                    .map_err(|cause| format!("LLVM {version}{}: {cause}", if optimise { " with -O2" } else { "" }))?;
            }
        }
        Ok(())
    });
}
