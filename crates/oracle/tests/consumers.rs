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

/// Functions on the types that SPIR-V lacks, and a `main` that prints what each gives for awkward numbers.
fn foreign_arithmetic() -> String {
    let mut bodies = Vec::new();
    for bits in [1, 3, 24, 33, 65, 100, 128] {
        let ty = format!("i{bits}");
        let mut steps: Vec<_> = ["add", "sub", "mul", "and", "xor"].map(|op| format!("%r = {op} {ty} %a, %b")).into();
        for amount in [0, 1, bits / 2, bits - 1].into_iter().filter(|&amount| amount < bits) {
            steps.extend(["shl", "lshr", "ashr"].map(|op| format!("%r = {op} {ty} %a, {amount}")));
        }
        let compare = |predicate| format!("%c = icmp {predicate} {ty} %a, %b\n%r = select i1 %c, {ty} %a, {ty} 1");
        steps.extend(["eq", "ne", "ult", "uge", "slt", "sge"].map(compare));
        if (3..64).contains(&bits) {
            let divide = |op| format!("%m = and {ty} %b, -4\n%d = or {ty} %m, 2\n%r = {op} {ty} %a, %d");
            steps.extend(["udiv", "sdiv", "urem", "srem"].map(divide));
            steps.push(format!(
                "%v = insertelement <5 x {ty}> splat ({ty} 3), {ty} %a, i32 1\n%w = mul <5 x {ty}> %v, %v
                %u = shufflevector <5 x {ty}> %v, <5 x {ty}> %w, <2 x i32> <i32 6, i32 0>\n%r = extractelement <2 x {ty}> %u, i32 0"
            ));
        }
        if bits == 33 {
            let place = "%i = and i33 %b, 3\n%v = insertelement <5 x i33> splat (i33 3), i33 %a, i33 %i";
            steps.push(format!("{place}\n%j = and i33 %a, 1\n%r = extractelement <5 x i33> %v, i33 %j"));
        }
        if bits > 1 {
            steps.push(format!("%r = call {ty} @llvm.bitreverse.{ty}({ty} %a)"));
            steps.push(format!("store {ty} %a, ptr %slot\n%r = load {ty}, ptr %slot"));
        }
        if bits == 128 {
            let vectors = "%v = insertelement <3 x i128> splat (i128 5), i128 %a, i32 1\n%w = bitcast <3 x i128> %v to <12 x i32>";
            steps.push(format!("{vectors}\n%u = shufflevector <12 x i32> %w, <12 x i32> poison, <4 x i32> <i32 7, i32 0, i32 5, i32 4>\n%r = bitcast <4 x i32> %u to i128"));
        }
        if bits == 24 {
            steps.push(
                "%v = bitcast i24 %a to <3 x i8>\n%w = add <3 x i8> %v, %v\n%r = bitcast <3 x i8> %w to i24".into(),
            );
        }
        let [narrow, widen] = if bits < 128 { ["trunc", "sext"] } else { ["bitcast"; 2] };
        bodies.extend(steps.iter().map(|step| {
            format!(
                "%a = {narrow} i128 %x to {ty}\n%b = {narrow} i128 %y to {ty}\n{step}\n%z = {widen} {ty} %r to i128"
            )
        }));
    }
    for (ty, offset) in [("i8", 1), ("i8", 7), ("i16", 2), ("i16", 4)] {
        let exchange = |expected| {
            format!(
                "%p = cmpxchg ptr %at, {ty} {expected}, {ty} %b seq_cst seq_cst\n%r = extractvalue {{{ty}, i1}} %p, 0"
            )
        };
        for step in [exchange("%now"), exchange("1"), format!("%r = atomicrmw nand ptr %at, {ty} %b seq_cst")] {
            bodies.push(format!(
                "store i128 %x, ptr %slot\n%at = getelementptr i8, ptr %slot, i32 {offset}\n%now = load {ty}, ptr %at
                %b = trunc i128 %y to {ty}\n{step}\n%all = load i128, ptr %slot\n%old = zext {ty} %r to i128\n%z = add i128 %all, %old"
            ));
        }
    }

    let mut text = String::from("target triple = \"spir64\"\ndeclare i32 @printf(ptr, ...)\n");
    text += "@format = constant [14 x i8] c\"%d %lx %lx  \\0A\\00\"\n";
    let mut calls = String::new();
    for (number, body) in bodies.iter().enumerate() {
        text += &format!(
            "define void @f{number}(<2 x i64> %left, <2 x i64> %right) noinline {{\n%slot = alloca <2 x i64>, align 16
            %x = bitcast <2 x i64> %left to i128\n%y = bitcast <2 x i64> %right to i128\n{body}
            %low = trunc i128 %z to i64\n%top = lshr i128 %z, 64\n%high = trunc i128 %top to i64
            call i32 (ptr, ...) @printf(ptr @format, i32 {number}, i64 %high, i64 %low)\nret void\n}}\n"
        );
        calls += &format!("call void @f{number}(<2 x i64> %left, <2 x i64> %right)\n");
    }
    text += &format!(
        "define void @all(<2 x i64> %left, <2 x i64> %right) noinline {{\n{calls}ret void\n}}\ndefine i32 @main() {{\n"
    );
    let numbers =
        [(0, 0), (1, 0), (-1, -1), (-1, 0), (0x1234_5678_9abc_def5_i64, -0x0fed_cba9_8765_4321_i64), (i64::MIN + 6, 7)];
    let numbers = numbers.map(|(low, high)| format!("<2 x i64> <i64 {low}, i64 {high}>"));
    text.extend(
        numbers.iter().flat_map(|left| numbers.iter().map(move |right| format!("call void @all({left}, {right})\n"))),
    );
    text + "ret i32 0\n}\n"
}

/// Nothing here runs SPIR-V, so the module that the translator would get runs on this machine instead.
#[test]
fn types_that_spirv_lacks_compute_the_same() -> Checked {
    let (scratch, source) = (Scratch::default(), foreign_arithmetic());
    let retyped = run!(pointee!(), "retype", scratch.write("input.ll", &source), "--for", "spir")?;
    let results = [(22, source), (14, retyped)].map(|(version, text)| {
        Llvm::get(version).execute(&scratch.write("host.ll", text.replace("target triple", "; ")), false)
    });
    let [before, after] = results;
    let (before, after) = (before?, after?);
    require!(before.lines().count() > 1000 && before.lines().count() == after.lines().count(), "lines are missing");
    let differing = before.lines().zip(after.lines()).find(|(before, after)| before != after);
    require!(differing.is_none(), "results differ: {differing:?}");
    Ok(())
}
