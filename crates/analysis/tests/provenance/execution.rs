//! Known bits and distances against the values that random straight-line code really computes.

use std::fmt::Write;

use pointee_analysis::provenance::{Addresses, Program};
use pointee_ir::Value;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The widths of a pointer and of its address.
const LAYOUTS: [(u32, u32); 6] = [(64, 64), (32, 32), (16, 16), (128, 64), (160, 32), (64, 8)];
/// Values are computed in 128 bits, so a wider integer is only checked that far.
const WIDTHS: [u32; 7] = [8, 16, 32, 64, 96, 128, 160];
const STRIDES: [(&str, u128); 4] = [("i8", 1), ("i32", 4), ("[3 x i16]", 6), ("[65537 x i64]", 524_296)];

fn cut(value: u128, width: u32) -> u128 {
    value & !u128::MAX.unbounded_shl(width)
}

fn signed(value: u128, width: u32) -> i128 {
    let unused = 128 - width.min(128);
    (value << unused) as i128 >> unused
}

#[derive(Clone, Copy)]
struct Computed {
    /// The position among the parameters and instructions.
    number: usize,
    width: u32,
    value: u128,
}

/// Writes a function and runs it at the same time.
struct Run {
    choices: std::iter::Skip<std::vec::IntoIter<u64>>,
    text: String,
    count: usize,
    address_bits: u32,
    /// The bits of every pointer above its address.
    metadata: u128,
    pointers: Vec<Computed>,
    integers: Vec<Computed>,
}

impl Run {
    fn random(&mut self) -> u64 {
        self.choices.next().unwrap_or(0)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random() as usize % items.len()]
    }

    fn define(&mut self, width: u32, value: u128, instruction: String) -> Computed {
        let _ = writeln!(self.text, "%v{} = {instruction}", self.count);
        self.count += 1;
        Computed { number: self.count - 1, width, value: cut(value, width) }
    }

    /// An earlier integer of a width, or a constant that is often a mask or a small number.
    fn operand(&mut self, width: u32) -> (String, u128) {
        let fitting: Vec<_> = self.integers.iter().copied().filter(|integer| integer.width == width).collect();
        if !fitting.is_empty() && self.random().is_multiple_of(2) {
            let integer = self.pick(&fitting);
            return (format!("%v{}", integer.number), integer.value);
        }
        let (any, power) = (self.random() as i64, 1i64 << (self.random() % 7));
        let value = cut(i128::from(self.pick(&[any, any % 50, power, power - 1, -power])) as u128, width);
        (signed(value, width).to_string(), value)
    }

    fn add_pointer(&mut self) {
        let (base, width) = (self.pick(&self.pointers.clone()), self.address_bits);
        let pointer = if self.random().is_multiple_of(4) {
            let (mask, bits) = self.operand(width);
            let call = format!("call ptr @llvm.ptrmask.p0.i{width}(ptr %v{}, i{width} {mask})", base.number);
            self.define(width, base.value & bits, call)
        } else {
            let ((element, stride), index_width) = (self.pick(&STRIDES), self.pick(&WIDTHS));
            let (index, steps) = self.operand(index_width);
            let address = base.value.wrapping_add((signed(steps, index_width) as u128).wrapping_mul(stride));
            self.define(
                width,
                address,
                format!("getelementptr {element}, ptr %v{}, i{index_width} {index}", base.number),
            )
        };
        self.pointers.push(pointer);
    }

    fn add_integer(&mut self) {
        let (pointer, old, to) =
            (self.pick(&self.pointers.clone()), self.pick(&self.integers.clone()), self.pick(&WIDTHS));
        let Computed { number, width, value } = old;
        let (other, right) = self.operand(width);
        let shift = self.random() as u32 % width.min(128);
        let binary = |op, result| (width, result, format!("{op} i{width} %v{number}, {other}"));
        let by = |op, amount: u128, result| (width, result, format!("{op} i{width} %v{number}, {amount}"));
        let cast = |op, result| (to, result, format!("{op} i{width} %v{number} to i{to}"));
        let compare =
            |predicate, holds: bool| (1, holds.into(), format!("icmp {predicate} i{width} %v{number}, {other}"));
        let (width, value, instruction) = match self.random() % 20 {
            0..3 => (to, self.metadata | pointer.value, format!("ptrtoint ptr %v{} to i{to}", pointer.number)),
            3 | 4 => {
                (pointer.width, pointer.value, format!("ptrtoaddr ptr %v{} to i{}", pointer.number, pointer.width))
            }
            5 => binary("add", value.wrapping_add(right)),
            6 => binary("mul", value.wrapping_mul(right)),
            7 => binary("and", value & right),
            8 => binary("or", value | right),
            9 => binary("xor", value ^ right),
            10 => by("shl", shift.into(), value << shift),
            11 if to < width => cast("trunc", value),
            11 if to > width => cast("zext", value),
            12 if to > width => cast("sext", signed(value, width) as u128),
            13 if width <= 128 => by("lshr", shift.into(), value >> shift),
            14 if width <= 128 => by("ashr", shift.into(), (signed(value, width) >> shift) as u128),
            15 if width <= 128 => by("urem", 1 << (shift % 7), value % (1 << (shift % 7))),
            16 if width <= 128 => compare("ult", value < right),
            17 if width <= 128 => compare("sge", signed(value, width) >= signed(right, width)),
            18 if width <= 128 => compare("ne", value != right),
            _ => binary("sub", value.wrapping_sub(right)),
        };
        let integer = self.define(width, value, instruction);
        self.integers.push(integer);
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn known_bits_and_distances_agree_with_execution(choices in prop::collection::vec(any::<u64>(), 600)) {
        let (pointer_bits, address_bits) = LAYOUTS[choices[0] as usize % LAYOUTS.len()];
        let align = 1 << (choices[1] % 7);
        let wide = |at: usize| u128::from(choices[at]) << 64 | u128::from(choices[at + 1]);
        let mut run = Run {
            text: format!(
                "target datalayout = \"p:{pointer_bits}:256:256:{address_bits}\"\n\
                 declare ptr @llvm.ptrmask.p0.i{address_bits}(ptr, i{address_bits})\n\
                 define void @f(ptr align {align} %v0, ptr %v1, i32 %v2) {{\n"
            ),
            count: 3,
            address_bits,
            metadata: cut(wide(2) >> address_bits << address_bits, pointer_bits),
            pointers: vec![
                Computed { number: 0, width: address_bits, value: cut(wide(4), address_bits) & !(align - 1) },
                Computed { number: 1, width: address_bits, value: cut(wide(6), address_bits) },
            ],
            integers: vec![Computed { number: 2, width: 32, value: cut(wide(8), 32) }],
            choices: choices.into_iter().skip(10),
        };
        for _ in 0..50 {
            if run.random().is_multiple_of(4) { run.add_pointer() } else { run.add_integer() }
        }
        let module = super::parse(&format!("{}ret void\n}}", run.text));
        let (function, body) = module.bodies().next().expect("one function");
        let values: Vec<Value> = body.params.keys().map(Value::from).chain(body.insts().map(Value::from)).collect();
        let program = Program::new(&module);
        let addresses = Addresses::new(&program, function);

        prop_assert_eq!(addresses.known(values[0]).zero, align - 1);
        for computed in run.pointers.iter().chain(&run.integers) {
            let known = addresses.known(values[computed.number]);
            let wrong = known.zero & computed.value | known.one & !computed.value;
            prop_assert!(known.width == computed.width && wrong == 0, "%v{} in\n{}", computed.number, run.text);
        }
        for (left, right) in run.pointers.iter().flat_map(|left| run.pointers.iter().map(move |right| (left, right))) {
            let Some(distance) = addresses.distance(values[left.number], values[right.number]) else {
                prop_assert_ne!(left.number, right.number);
                continue;
            };
            let bytes = distance.terms.iter().fold(distance.constant, |sum, &(index, factor)| {
                let index = run.integers.iter().find(|integer| values[integer.number] == index);
                let steps = index.map_or(0, |index| signed(index.value, index.width));
                sum.wrapping_add((steps as u128).wrapping_mul(factor))
            });
            let real = left.value.wrapping_sub(right.value);
            prop_assert_eq!(cut(bytes, address_bits), cut(real, address_bits), "%v{} - %v{} in\n{}", left.number, right.number, run.text);
        }
    }
}
