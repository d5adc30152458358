//! Bitcode against each LLVM's own tools, and from other producers and containers.

#[path = "../../bitcode/tests/modules/mod.rs"]
mod modules;

use std::fs;
use std::path::Path;
use std::process::Command;

use modules::{MODULES, text_for};
use pointee_oracle::{Checked, Llvm, Program, Scratch, check_all, pointee, require, run, run_quietly};

/// Whether LLVM prints two modules alike, but for comments, which follow the order of uses.
fn same(llvm: &Llvm, ours: &Path, theirs: &Path) -> Checked {
    let lines = |module: &Path| -> Checked<Vec<String>> {
        let text = run_quietly(Command::new(llvm.tool("llvm-dis")).arg(module).args(["-o", "-"]))?;
        Ok(text.lines().skip(1).map(|line| line.split("; preds").next().unwrap_or_default().into()).collect())
    };
    let (ours, theirs) = (lines(ours)?, lines(theirs)?);
    let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
    require!(ours == theirs, "the modules differ: {difference:#?}");
    Ok(())
}

fn round_trip(llvm: &Llvm, text: &str, scratch: &Scratch) -> Checked {
    let [theirs, ours, printed] = ["theirs.bc", "ours.bc", "ours.ll"].map(|name| scratch.path(name));
    let assemble = |text: &Path, output: &Path| {
        let opaque = matches!(llvm.version, 15 | 16).then_some("-opaque-pointers");
        run_quietly(Command::new(llvm.tool("llvm-as")).args(opaque).arg(text).arg("-o").arg(output))
    };
    assemble(&scratch.write("input.ll", text), &theirs)?;
    run!(pointee!(), "convert", &theirs, "-o", &ours)?;
    same(llvm, &ours, &theirs)?;
    // Going through text shows a field that the reader and the writer misplace alike.
    run!(pointee!(), "convert", &theirs, "-o", &printed)?;
    assemble(&printed, &ours)?;
    same(llvm, &ours, &theirs).map_err(|cause| format!("through text, {cause}"))
}

#[test]
fn every_llvm_reads_back_what_it_wrote() {
    let cases: Vec<_> = (7..=22).flat_map(|version| MODULES.map(|module| (version, module))).collect();
    check_all(
        &cases,
        |(version, (name, _))| format!("{name} of LLVM {version}"),
        |&(version, (_, module)), scratch| round_trip(&Llvm::get(version), &text_for(module, version), scratch),
    );
}

#[test]
fn compilers_and_their_containers_are_read() {
    check_all(&Program::all("bitcode"), Program::name, |program, scratch| {
        let (input, output) = (program.build(scratch)?, scratch.path("output.bc"));
        run!(pointee!(), "convert", &input, "--llvm", "22", "-o", &output)?;
        program.judge(&run!(Llvm::get(22).tool("llvm-dis"), &output, "-o", "-")?)
    });
}

#[test]
fn linkers_take_the_output_and_it_is_no_larger_than_llvms() -> Checked {
    let (llvm, scratch) = (Llvm::get(22), Scratch::default());
    let sources = [
        ("count", "#include <map>\nint count(int n) { std::map<int, int> m; while (n--) m[n % 7]++; return m[3]; }"),
        ("main", "#include <cstdio>\nint count(int);\nint main() { std::printf(\"%d\", count(70)); }"),
    ];
    let [count, main] = sources.map(|(name, _)| scratch.path(format!("{name}.bc")));
    for ((_, source), ours) in sources.into_iter().zip([&count, &main]) {
        let theirs = scratch.path("theirs.bc");
        run!(llvm.tool("clang++"), "-g", "-O1", "-c", "-emit-llvm", scratch.write("a.cpp", source), "-o", &theirs)?;
        run!(pointee!(), "convert", &theirs, "-o", ours)?;
        same(&llvm, ours, &theirs)?;
        let [ours, theirs] = [ours, &theirs].map(|path| fs::metadata(path).map_or(0, |file| file.len()));
        require!(ours <= theirs, "{ours} bytes, where LLVM needs {theirs}");
    }
    let (linked, program) = (scratch.path("linked.bc"), scratch.path("program"));
    run!(llvm.tool("llvm-link"), &count, &main, "-o", &linked)?;
    require!(llvm.execute(&linked, false)? == "10", "the module from llvm-link counts wrongly");
    run!(llvm.tool("clang++"), "-flto", "-fuse-ld=lld", &count, &main, "-o", &program)?;
    require!(run(&mut Command::new(program))? == "10", "the program from lld counts wrongly");
    Ok(())
}
