//! Kernels go through the real consumers, as text and as bitcode.

use std::path::Path;

use pointee_oracle::{Checked, Llvm, Program, Scratch, check_all, pointee, require, run};

const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools");

fn check_kernels(profile: &str, consume: fn(&Program, &Path, &Scratch) -> Checked<String>) {
    check_all(&Program::all(profile), Program::name, |program, scratch| {
        let input = program.build(scratch)?;
        ["output.ll", "output.bc"].into_iter().try_for_each(|name| {
            let output = scratch.path(name);
            run!(pointee!(), "retype", &input, "--for", profile, "-o", &output)?;
            program.judge(&consume(program, &output, scratch)?)
        })
    });
}

fn ptx(program: &Program, module: &Path, _: &Scratch) -> Checked<String> {
    let arch = Some(program.directive("arch")).filter(|arch| !arch.is_empty()).unwrap_or("sm_75");
    run!("python3", Path::new(TOOLS).join("nvvm.py"), module, "--arch", arch)
}

fn spirv(_: &Program, module: &Path, scratch: &Scratch) -> Checked<String> {
    let [assembled, binary] = ["assembled.bc", "output.spv"].map(|name| scratch.path(name));
    let is_text = module.extension().is_some_and(|ending| ending == "ll");
    if is_text {
        run!(Llvm::get(14).tool("llvm-as"), module, "-o", &assembled)?;
    }
    run!("llvm-spirv-14", "--spirv-max-version=1.2", if is_text { &assembled } else { module }, "-o", &binary)?;
    run!("spirv-val", &binary)?;
    run!("spirv-dis", &binary)
}

#[test]
fn libnvvm_compiles_kernels() {
    check_kernels("nvvm", ptx);
}

#[test]
fn spirv_of_kernels_is_valid() {
    check_kernels("spir", spirv);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn kernels_compute_on_a_gpu_what_the_host_does() -> Checked {
    let program = Program::all("nvvm").into_iter().find(|program| program.name() == "launched.cu");
    let (program, scratch) = (program.ok_or("launched.cu is missing")?, Scratch::default());
    let output = scratch.path("output.bc");
    run!(pointee!(), "retype", program.build(&scratch)?, "--for", "nvvm", "-o", &output)?;
    let ptx = scratch.write("output.ptx", ptx(&program, &output, &scratch)?);
    run!("python3", Path::new(TOOLS).join("launch.py"), ptx).map(drop)
}

/// The body of each case of `operations.txt`, with its width.
fn operations() -> Vec<(&'static str, String)> {
    let paragraphs = include_str!("../programs/spir/operations.txt").split("\n\n").skip(1);
    let cases = paragraphs.flat_map(|paragraph| {
        let (heading, body) = paragraph.split_once('\n').expect("a heading");
        let (widths, operators) = heading.split_once(": ").expect("widths and operators");
        let case = move |bits| operators.split(' ').map(move |operator| (bits, body.replace("OP", operator)));
        widths.split(' ').flat_map(case)
    });
    cases.collect()
}

/// A program that prints what each operation gives for each pair of some awkward numbers.
fn foreign_arithmetic() -> String {
    const PAIR: &str = "(<2 x i64> %left, <2 x i64> %right)";
    let (mut functions, mut calls) = (String::new(), String::new());
    for (number, (bits, body)) in operations().into_iter().enumerate() {
        let [narrow, widen] = if bits == "128" { ["bitcast"; 2] } else { ["trunc", "sext"] };
        let function = format!(
            "define void @f{number}{PAIR} noinline {{
               %slot = alloca <2 x i64>, align 16
               %x = bitcast <2 x i64> %left to i128
               %y = bitcast <2 x i64> %right to i128
               %a = {narrow} i128 %x to iN
               %b = {narrow} i128 %y to iN
               {body}
               %z = {widen} iN %r to i128
               %top = lshr i128 %z, 64
               %high = trunc i128 %top to i64
               %low = trunc i128 %z to i64
               call i32 (ptr, ...) @printf(ptr @format, i32 {number}, i64 %high, i64 %low)
               ret void
             }}\n"
        );
        functions += &function.replace("iN", &format!("i{bits}"));
        calls += &format!("call void @f{number}{PAIR}\n");
    }
    let numbers = [(0, 0), (1, 0), (-1, -1), (-1, 0), (0x1234_5678_9abc_def5, -0x0fed_cba9_8765), (i64::MIN + 6, 7)];
    let numbers = numbers.map(|(low, high): (i64, i64)| format!("<2 x i64> <i64 {low}, i64 {high}>"));
    let rounds = |left| numbers.iter().map(move |right| format!("call void @all({left}, {right})\n"));
    let rounds: String = numbers.iter().flat_map(rounds).collect();
    format!(
        r#"target triple = "spir64"
           @format = constant [12 x i8] c"%d %lx %lx\0A\00"
           declare i32 @printf(ptr, ...)
           {functions}
           define void @all{PAIR} noinline {{ {calls} ret void }}
           define i32 @main() {{ {rounds} ret i32 0 }}"#
    )
}

/// Nothing here runs SPIR-V, so the module that the translator would get runs on this machine instead.
#[test]
fn types_that_spirv_lacks_compute_the_same() -> Checked {
    let (scratch, source) = (Scratch::default(), foreign_arithmetic());
    let retyped = run!(pointee!(), "retype", scratch.write("input.ll", &source), "--for", "spir")?;
    let [before, after] = [(22, source), (14, retyped)].map(|(version, text)| {
        Llvm::get(version).execute(&scratch.write("host.ll", text.replace("target triple", "; ")), false)
    });
    let (before, after) = (before?, after?);
    require!(before.lines().count() > 1000 && before.lines().count() == after.lines().count(), "lines are missing");
    let differing = before.lines().zip(after.lines()).find(|(before, after)| before != after);
    require!(differing.is_none(), "results differ: {differing:?}");
    Ok(())
}
