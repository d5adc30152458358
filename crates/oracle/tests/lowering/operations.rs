//! Each row of `operations.txt` on edge values.

use pointee_oracle::{AARCH64, Llvm, Machine, Scratch, X86_64, check_all, compare, run};

use crate::lower;

const ROWS: &str = include_str!("../../programs/lowering/operations.txt");

/// A scalar or a vector of a type that the driver has values for.
struct Shape<'a> {
    lane: &'a str,
    lanes: Option<usize>,
}

impl<'a> Shape<'a> {
    /// From `i8`, `4xi8` or `<4 x i8>`.
    fn parse(text: &'a str) -> Self {
        let vector = text.trim_matches(['<', '>']).split_once('x');
        match vector.and_then(|(lanes, lane)| Some((lanes.trim().parse().ok()?, lane.trim()))) {
            Some((lanes, lane)) => Self { lane, lanes: Some(lanes) },
            None => Self { lane: text, lanes: None },
        }
    }

    fn with(&self, lane: &str) -> String {
        self.lanes.map_or(lane.into(), |lanes| format!("<{lanes} x {lane}>"))
    }

    /// The width of a lane and of its exponent.
    fn format(&self) -> (usize, usize) {
        match self.lane {
            "half" => (16, 5),
            "bfloat" => (16, 8),
            "float" => (32, 8),
            "double" => (64, 11),
            "x86_fp80" => (80, 15),
            "fp128" => (128, 15),
            integer => (integer[1..].parse().expect("an integer type"), 0),
        }
    }

    /// Fills in the placeholders of a row.
    fn instantiate(&self, text: &str) -> String {
        let mut text = text.replace("BITS", &self.format().0.to_string());
        while let Some((before, rest)) = text.split_once("SPLAT(") {
            let (number, after) = rest.split_once(')').expect("a closed SPLAT");
            let constant = self.lanes.map_or(number.into(), |_| format!("splat (LANE {number})"));
            text = format!("{before}{constant}{after}");
        }
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '~';
        let pieces = text.split_inclusive(|letter| !is_word(letter)).map(|piece| {
            let (word, end) = piece.split_at(piece.find(|letter| !is_word(letter)).unwrap_or(piece.len()));
            match word.strip_prefix('~') {
                Some(lane) if !lane.is_empty() => self.with(lane) + end,
                _ if word == "T" => self.with(self.lane) + end,
                _ if word == "LANE" => format!("{}{end}", self.lane),
                _ => piece.into(),
            }
        });
        pieces.collect()
    }

    /// Loads `%name` from the driver's table.
    fn load(&self, name: &str, stride: usize) -> String {
        let (lane, ty) = (self.lane, self.with(self.lane));
        let (bits, lanes) = (self.format().0, self.lanes.unwrap_or(1));
        let step = |index| {
            let whole = if index == 0 { "poison".into() } else { format!("%{name}.{index}") };
            let next = if index + 1 == lanes { name.into() } else { format!("{name}.{}", index + 1) };
            let narrowing = if bits < 256 { "trunc" } else { "bitcast" };
            let value = match self.lanes {
                Some(_) => format!("insertelement {ty} {whole}, {lane} %{name}.lane{index}, i32 {index}"),
                None => format!("bitcast {ty} %{name}.lane{index} to {ty}"),
            };
            format!(
                "%{name}.at{index} = getelementptr i8, ptr %{name}.at, i64 {}\n\
                 %{name}.words{index} = load i256, ptr %{name}.at{index}, align 8\n\
                 %{name}.bits{index} = {narrowing} i256 %{name}.words{index} to i{bits}\n\
                 %{name}.lane{index} = bitcast i{bits} %{name}.bits{index} to {lane}\n%{next} = {value}\n",
                32 * stride * index
            )
        };
        (0..lanes).map(step).collect()
    }

    /// Stores each lane of `%r` in whole words, with one pattern for every NaN.
    fn store(&self) -> String {
        let (lane, ty, (bits, exponent_bits)) = (self.lane, self.with(self.lane), self.format());
        let step = |index| {
            let value = match self.lanes {
                Some(_) => format!("extractelement {ty} %r, i32 {index}"),
                None => format!("bitcast {ty} %r to {ty}"),
            };
            let is_nan =
                if exponent_bits > 0 { format!("fcmp uno {lane} %r{index}, %r{index}") } else { "and i1 0, 0".into() };
            let wide = (bits + 1).next_multiple_of(64).min(256);
            let extension = if wide > bits { "zext" } else { "bitcast" };
            format!(
                "%r{index} = {value}\n%nan{index} = {is_nan}\n%bits{index} = bitcast {lane} %r{index} to i{bits}\n\
                 %plain{index} = select i1 %nan{index}, i{bits} -1, i{bits} %bits{index}\n\
                 %wide{index} = {extension} i{bits} %plain{index} to i{wide}\n\
                 %to{index} = getelementptr i8, ptr %results, i64 {}\nstore i{wide} %wide{index}, ptr %to{index}, align 8\n",
                32 * index
            )
        };
        (0..self.lanes.unwrap_or(1)).map(step).collect()
    }
}

/// A row with one word for each `[[x,y]]`, in every combination.
fn alternatives(row: &str) -> Vec<String> {
    let Some((before, (words, after))) =
        row.split_once("[[").and_then(|(before, rest)| Some((before, rest.split_once("]]")?)))
    else {
        return vec![row.into()];
    };
    words.split(',').flat_map(|word| alternatives(&format!("{before}{word}{after}"))).collect()
}

/// The functions for the rows, and the table of them that the driver walks.
fn module(machine: &Machine) -> String {
    let (mut text, mut table) = (String::new(), Vec::new());
    for row in ROWS.lines().filter(|row| !row.is_empty() && !row.starts_with('#')).flat_map(alternatives) {
        let [types, result, instructions] = row.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("malformed: {row}")
        };
        let mut types = types.split(' ').peekable();
        if types.next_if(|word| [X86_64.name, AARCH64.name].contains(word)).is_some_and(|arch| arch != machine.name) {
            continue;
        }
        for shape in types.filter(|&ty| ty != "x86_fp80" || machine.name == X86_64.name).map(Shape::parse) {
            let (number, code) = (table.len(), shape.instantiate(instructions));
            let name = code.replace(['"', '\\'], "'");
            let loads = [shape.load("a", 1), shape.load("b", 2), shape.load("c", 3)].concat();
            text += &format!(
                "@name{number} = private constant [{} x i8] c\"{name}\\00\"\n\
                 define void @run{number}(ptr %results, ptr %a.at, ptr %b.at, ptr %c.at, i32 %n) {{\nentry:\n{loads}{}\n{}ret void\n}}\n",
                name.len() + 1,
                code.replace("; ", "\n"),
                Shape::parse(&shape.instantiate(result)).store(),
            );
            let (bits, exponent_bits) = shape.format();
            table.push(format!("%row {{ ptr @name{number}, ptr @run{number}, i32 {bits}, i32 {exponent_bits} }}"));
        }
    }
    let (count, rows) = (table.len(), table.join(",\n"));
    format!(
        "%row = type {{ ptr, ptr, i32, i32 }}\n{text}@operations = constant [{count} x %row] [{rows}]\n\
         @operation_count = constant i32 {count}\n"
    )
}

fn check(machine: &Machine, optimise: bool) {
    let shared = Scratch::default();
    let [driver, runtime] = ["driver.c", "runtime.c"].map(|name| machine.compile_c(name, &shared).unwrap());
    let module = machine.assemble(&shared.write("operations.ll", module(machine))).unwrap();
    let expected =
        machine.execute(&[&machine.compile(&module, 22, "-O1").unwrap(), &driver, &runtime], &[], &shared).unwrap();
    check_all(
        &crate::versions("7 14"),
        |version| format!("LLVM {version}"),
        |&version, scratch| {
            let mut modules = vec![lower(&module, version, "ll")?];
            if optimise {
                modules.push(scratch.path("optimised.bc"));
                run!(Llvm::get(version).tool("opt"), "-O2", &modules[0], "-o", &modules[1])?;
            }
            modules.iter().try_for_each(|module| {
                compare(
                    &expected,
                    &machine.execute(&[&machine.compile(module, version, "-O1")?, &driver, &runtime], &[], scratch)?,
                )
            })
        },
    );
}

#[test]
fn on_x86_64() {
    check(&X86_64, true);
}

#[test]
fn on_aarch64() {
    check(&AARCH64, false);
}
