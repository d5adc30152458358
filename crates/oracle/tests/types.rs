//! What `annotate` and `types --json` say joins up with what LLVM reads.

use std::collections::HashMap;

use pointee_oracle::{Llvm, Program, check_all, pointee, require, run};

/// The programs that exercise the most of the language.
fn programs() -> Vec<Program> {
    Program::all("traps").into_iter().filter(|program| !program.name().ends_with(".rs")).collect()
}

#[test]
fn llvm_verifies_what_is_annotated_and_no_instruction_changes() {
    let llvm = Llvm::get(22);
    check_all(&programs(), Program::name, |program, scratch| {
        let (module, annotated) = (program.build(scratch)?, scratch.path("annotated.bc"));
        run!(pointee!(), "annotate", &module, "-o", &annotated)?;
        llvm.verify(&annotated)?;
        let (before, after) = (llvm.text(&module)?, llvm.text(&annotated)?);
        require!(after.contains("!pointee.version"), "nothing is annotated");
        require!(bare_code(&before) == bare_code(&after), "the code has changed");
        Ok(())
    });
}

#[test]
fn ids_and_positions_are_llvms_own() {
    let llvm = Llvm::get(22);
    check_all(&programs(), Program::name, |program, scratch| {
        let module = program.build(scratch)?;
        let (text, json) = (llvm.text(&module)?, run!(pointee!(), "types", "--json", &module)?);
        let bodies = instructions(&text);
        let json: serde_json::Value = serde_json::from_str(&json).map_err(|error| error.to_string())?;
        let mut checked = 0;
        for function in json["modules"][0]["functions"].as_array().into_iter().flatten() {
            for value in ["locals", "values"].iter().filter_map(|list| function[list].as_array()).flatten() {
                let line = bodies[function["id"].as_str().unwrap()][value["index"].as_u64().unwrap() as usize];
                require!(line.starts_with(&format!("  {} = ", value["id"].as_str().unwrap())), "{value} is `{line}`");
                checked += 1;
            }
        }
        require!(checked > 0 || !text.contains(" = alloca "), "no value is listed");
        Ok(())
    });
}

/// The first line of each instruction, by function.
fn instructions(text: &str) -> HashMap<&str, Vec<&str>> {
    let functions = text.split("\ndefine ").skip(1).filter_map(|function| {
        let name = &function[function.find('@')?..];
        let lines = function.lines().take_while(|&line| line != "}");
        let starts = lines.filter(|line| line.starts_with("  ") && !line[2..].starts_with([' ', ']']));
        Some((&name[..name.find('(')?], starts.collect()))
    });
    functions.collect()
}

/// Each function's instructions, up to the first mention of anything numbered.
fn bare_code(text: &str) -> HashMap<&str, Vec<&str>> {
    let mut functions = instructions(text);
    for line in functions.values_mut().flatten() {
        *line = line.split(['!', '#']).next().unwrap_or_default().trim_end_matches([',', ' ']);
    }
    functions
}
