//! The `opt` passes against LLVM: its verifier, and what their output computes.

use std::fmt::Write;
use std::process::Command;

use pointee_oracle::{Checked, Llvm, Program, Scratch, check_all, pointee, require, run};

#[test]
fn passes_do_what_each_program_expects() {
    let mut programs = Program::all("pointers");
    programs.retain(|program| program.directive("run").starts_with("opt "));
    check_all(&programs, Program::name, |program, scratch| {
        let llvm = Llvm::get(if program.directive("build").contains("-14 ") { 14 } else { 22 });
        let (input, output) = (program.build(scratch)?, scratch.path("output.ll"));
        run(Command::new(pointee!()).args(program.directive("run").split(' ')).arg(&input).arg("-o").arg(&output))?;
        llvm.verify(&output)?;
        let text = llvm.text(&output)?;
        program.judge(&text)?;
        if text.contains("@main(") {
            let (before, after) = (Llvm::get(22).execute(&input, false)?, llvm.execute(&output, false)?);
            require!(before == after, "it printed\n{before}and now prints\n{after}");
        }
        Ok(())
    });
}

/// Writes loops over pointers, whose result mixes every integer that they compute.
struct Generator {
    state: u64,
    text: String,
    pointers: Vec<String>,
    integers: Vec<String>,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn pick<T: ToString>(&mut self, items: &[T]) -> String {
        items[self.below(items.len())].to_string()
    }

    fn define(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.text.len());
        let _ = writeln!(self.text, "{name} = {instruction}");
        name
    }

    fn address(&mut self) -> String {
        let (cast, pointer) = (self.pick(&["ptrtoint", "ptrtoaddr"]), self.pick(&self.pointers.clone()));
        self.define(format!("{cast} ptr {pointer} to i64"))
    }

    fn add_pointer(&mut self) {
        let [p, q] = [(); 2].map(|()| self.pick(&self.pointers.clone()));
        let (element, number) = (self.pick(&["i8", "i32", "[3 x i64]"]), self.pick(&[1, 4, -16, 40, i64::MAX]));
        let instruction = match self.below(5) {
            0 => format!("call ptr @llvm.ptrmask.p0.i64(ptr {p}, i64 {})", self.pick(&[-2, -8, -64])),
            1 => format!("select i1 %odd, ptr {p}, ptr {q}"),
            2 => format!("getelementptr {element}, ptr {p}, {}", self.pick(&["i64 %n", "i64 %turn", "i8 %small"])),
            _ => format!("getelementptr {element}, ptr {p}, i64 {number}"),
        };
        let pointer = self.define(instruction);
        self.pointers.push(pointer);
    }

    fn add_integer(&mut self) {
        let (a, b, old) = (self.address(), self.address(), self.pick(&self.integers.clone()));
        let instruction = match self.below(6) {
            0 | 1 => format!("sub i64 {a}, {b}"),
            2 => format!("and i64 {a}, {}", self.pick(&[1, 3, 7, 15, 63, -4])),
            3 => format!("{} i64 {old}, {}", self.pick(&["sdiv", "urem", "ashr", "mul"]), self.pick(&[2, 3, 8])),
            4 => format!("{} i64 {old}, {a}", self.pick(&["add", "xor", "or"])),
            _ => {
                let predicate = self.pick(&["eq", "ne", "ult", "sgt"]);
                format!("zext i1 {} to i64", self.define(format!("icmp {predicate} i64 {a}, {b}")))
            }
        };
        let integer = self.define(instruction);
        self.integers.push(integer);
    }

    fn function(&mut self, name: &str) -> String {
        self.text.clear();
        (self.pointers, self.integers) = (["%p", "%q", "%cursor"].map(String::from).into(), vec!["%hash".into()]);
        for _ in 0..16 {
            if self.below(2) == 0 { self.add_pointer() } else { self.add_integer() }
        }
        let mut hash = String::from("0");
        for integer in self.integers.clone() {
            let scaled = self.define(format!("mul i64 {hash}, 31"));
            hash = self.define(format!("add i64 {scaled}, {integer}"));
        }
        let next = self.pick(&self.pointers.clone());
        format!(
            "define i64 @{name}(ptr align 16 %p, ptr %q, i64 %n) {{
            entry:
              %small = trunc i64 %n to i8
              br label %loop
            loop:
              %turn = phi i64 [ 0, %entry ], [ %later, %loop ]
              %cursor = phi ptr [ %p, %entry ], [ {next}, %loop ]
              %hash = phi i64 [ 0, %entry ], [ {hash}, %loop ]
              %odd = trunc i64 %turn to i1
              {}
              %later = add i64 %turn, 1
              %done = icmp eq i64 %later, 5
              br i1 %done, label %exit, label %loop
            exit:
              ret i64 {hash}
            }}\n",
            self.text
        )
    }
}

#[test]
fn folded_addresses_compute_the_same() -> Checked {
    const FUNCTIONS: usize = 200;
    let mut generator = Generator { state: 6, text: String::new(), pointers: Vec::new(), integers: Vec::new() };
    let mut source: String = (0..FUNCTIONS).map(|number| generator.function(&format!("f{number}"))).collect();
    source += "@format = constant [5 x i8] c\"%lx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n\
               declare ptr @llvm.ptrmask.p0.i64(ptr, i64)\ndefine i32 @main() {\n";
    // The pointers are never accessed, so they can be any numbers: some lie just below where addresses wrap.
    for number in 0..FUNCTIONS {
        for (call, p) in [4096 + 16 * generator.below(99) as i64, -32, i64::MAX - 15].into_iter().enumerate() {
            let (q, n) = (generator.below(1 << 30), generator.below(1000) as i64 - 500);
            let _ = writeln!(
                source,
                "%r{number}.{call} = call i64 @f{number}(ptr inttoptr (i64 {p} to ptr), ptr inttoptr (i64 {q} to ptr), i64 {n})
                call i32 (ptr, ...) @printf(ptr @format, i64 %r{number}.{call})"
            );
        }
    }
    let (scratch, llvm) = (Scratch::default(), Llvm::get(22));
    let (input, output) = (scratch.write("input.ll", format!("{source}ret i32 0\n}}")), scratch.path("output.ll"));
    run!(pointee!(), "opt", "--pass", "fold-addresses,ptrtoaddr", &input, "-o", &output)?;
    let (before, after) = (source.matches("= sub ").count(), llvm.text(&output)?.matches("= sub ").count());
    require!(after < before * 9 / 10, "of {before} differences, {after} are left");
    let (before, after) = (llvm.execute(&input, false)?, llvm.execute(&output, false)?);
    let differing = before.lines().zip(after.lines()).position(|(before, after)| before != after);
    require!(before.lines().count() == 3 * FUNCTIONS && before == after, "call {differing:?} gives another result");
    Ok(())
}
