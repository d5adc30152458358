//! Bitcode against each LLVM's own tools, and from other producers and containers.

#[path = "../../bitcode/tests/modules/mod.rs"]
mod modules;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use modules::{MODULES, text_for};
use pointee_oracle::{Checked, Llvm, Program, Scratch, cache, check_all, pointee, require, run, run_quietly};

/// A tool that no other test needs. It is installed on first use, by a command that ends with the folder.
fn installed(folder: &str, tool: &str, installer: &str) -> Checked<PathBuf> {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let (_one_at_a_time, folder) = (INSTALLING.lock(), cache().join(folder));
    if !folder.join(tool).exists() {
        run!("sh", "-c", format!("{installer} \"$0\""), &folder)?;
    }
    Ok(folder.join(tool))
}

/// Has an LLVM write a module as text or as bitcode, by the output's extension.
fn translate(version: u8, input: &Path, output: &Path) -> Checked {
    let to_text = output.extension().is_some_and(|extension| extension == "ll");
    let mut command;
    if version == 23 {
        // Only its clang is packaged so far.
        let installer = "micromamba create -qy -c conda-forge clang-23 -p";
        command = Command::new(installed("pointee-clang-23", "bin/clang-23", installer)?);
        command.args(["-w", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"]);
        command.args([if to_text { "-S" } else { "-c" }, "-x", "ir"]);
    } else {
        command = Command::new(Llvm::get(version).tool(if to_text { "llvm-dis" } else { "llvm-as" }));
        command.args(matches!(version, 15 | 16).then_some("-opaque-pointers"));
    }
    run_quietly(command.arg(input).arg("-o").arg(output)).map(drop)
}

/// Whether an LLVM prints two modules alike, but for comments, which follow the order of uses.
fn same(version: u8, ours: &Path, theirs: &Path) -> Checked {
    let lines = |module: &Path| -> Checked<Vec<String>> {
        let printed = module.with_extension("printed.ll");
        translate(version, module, &printed)?;
        let text = fs::read_to_string(printed).map_err(|error| error.to_string())?;
        let lines = text.lines().filter(|line| !line.starts_with("source_filename")).skip(1);
        Ok(lines.map(|line| line.split("; preds").next().unwrap_or_default().into()).collect())
    };
    let (ours, theirs) = (lines(ours)?, lines(theirs)?);
    let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
    require!(ours == theirs, "the modules differ: {difference:#?}");
    Ok(())
}

/// Converts bitcode to bitcode, and to text, which shows a field that the reader and the writer misplace alike.
fn round_trip(version: u8, theirs: &Path, scratch: &Scratch) -> Checked {
    let [ours, printed] = ["ours.bc", "ours.ll"].map(|name| scratch.path(name));
    run!(pointee!(), "convert", theirs, "-o", &ours)?;
    same(version, &ours, theirs)?;
    run!(pointee!(), "convert", theirs, "-o", &printed)?;
    translate(version, &printed, &ours)?;
    same(version, &ours, theirs).map_err(|cause| format!("through text, {cause}"))
}

#[test]
fn every_llvm_reads_back_what_it_wrote() {
    let cases: Vec<_> = (7..=23).flat_map(|version| MODULES.map(|module| (version, module))).collect();
    check_all(
        &cases,
        |(version, (name, _))| format!("{name} of LLVM {version}"),
        |&(version, (_, module)), scratch| {
            let theirs = scratch.path("theirs.bc");
            translate(version, &scratch.write("input.ll", text_for(module, version)), &theirs)?;
            round_trip(version, &theirs, scratch)
        },
    );
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/bitcode").join(name)
}

#[test]
fn the_writer_that_zig_has_of_its_own_is_understood() -> Checked {
    let zig = installed("pointee-zig", "ziglang/zig", "python3 -m pip install -q ziglang==0.17.1 --target")?;
    let scratch = Scratch::default();
    let mut build = Command::new(zig);
    build.args(["build-obj", "-fllvm", "-OReleaseFast", "-fno-strip", "--global-cache-dir", "cache"]);
    run(build.arg("--verbose-llvm-bc=theirs.bc").arg(source("list.zig")).current_dir(scratch.path("")))?;
    round_trip(22, &scratch.path("theirs.bc"), &scratch)
}

#[test]
fn the_debug_info_of_fortran_is_kept() -> Checked {
    let flang = installed("pointee-flang-22", "bin/flang", "micromamba create -qy -c conda-forge flang=22 -p")?;
    let scratch = Scratch::default();
    let mut build = Command::new(flang);
    build.args(["-g", "-O1", "-c", "-emit-llvm", "-o", "theirs.bc"]);
    run(build.arg(source("arrays.f90")).current_dir(scratch.path("")))?;
    round_trip(22, &scratch.path("theirs.bc"), &scratch)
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
        same(22, ours, &theirs)?;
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

#[test]
fn modules_that_tools_have_joined_are_told_apart() -> Checked {
    let (llvm, scratch) = (Llvm::get(22), Scratch::default());
    let [catenated, relocated] = ["both.bc", "both.o"].map(|name| scratch.path(name));
    let compile = |name: &str, flag: &str| {
        let (source, object) = (scratch.write("a.c", format!("int {name};")), scratch.path(format!("{name}{flag}")));
        run!(llvm.tool("clang"), "-c", flag, source, "-o", &object).map(|_| object)
    };
    run!(llvm.tool("llvm-cat"), compile("first", "-emit-llvm")?, compile("second", "-emit-llvm")?, "-o", &catenated)?;
    let [first, second] = ["first", "second"].map(|name| compile(name, "-fembed-bitcode"));
    run!(llvm.tool("ld.lld"), "-r", first?, second?, "-o", &relocated)?;
    for joined in [catenated, relocated] {
        let text = run!(pointee!(), "convert", &joined, "--module", "1")?;
        require!(text.contains("@second") && !text.contains("@first"), "{joined:?} gave\n{text}");
    }
    Ok(())
}
