//! Numbers, strings and names survive printing and parsing.

use pointee_ir::{ConstKind, Dialect, FloatKind, GlobalData, GlobalKind, Module, NamedMetadata, Type, TypeKind};
use pointee_ir::{Value, Variable, Version, Vocabulary};
use pointee_text::spell_value;
use proptest::prelude::*;

use crate::{parse, print, seeded};

fn initializer(module: &Module) -> Value {
    module[module.order[0]].variable().unwrap().initializer.unwrap()
}

fn with_variable(name: &[u8], make: impl FnOnce(&Module) -> Value) -> Module {
    let mut module = Module::new(Dialect::of(Version::CURRENT));
    let value = make(&module);
    let kind = GlobalKind::Variable(Variable { initializer: Some(value), ..Variable::default() });
    module.add_global(GlobalData::new(name, Type::PTR, module.constant_type(value), kind));
    module
}

fn survives(make: impl FnOnce(&Module) -> Value) -> Result<(), TestCaseError> {
    let before = with_variable(b"g", make);
    let after = parse(print(&before));
    let [before, after] = [&before, &after].map(|module| &module.constants.get(initializer(module)).unwrap().kind);
    prop_assert_eq!(before, after);
    Ok(())
}

#[test]
fn each_literal_has_its_value() {
    for (literal, printed) in [
        ("i8 255", "-1"),
        ("i8 256", "0"),
        ("i1 -1", "true"),
        ("i64 18446744073709551615", "-1"),
        ("i128 18446744073709551615", "18446744073709551615"),
        ("i128 -18446744073709551616", "-18446744073709551616"),
        ("i16 u0x00FF", "255"),
        ("i16 s0x00FF", "-1"),
        ("half 1.5", "0xH3E00"),
        ("half 0x3FF8000000000000", "0xH3E00"),
        ("bfloat -2.0", "0xRC000"),
        ("float 0x7FF0000020000000", "0x7FF0000020000000"),
        ("double +1.e2", "1.000000e+02"),
        ("double 0.1", "1.000000e-01"),
        ("double 1234567.0", "0x4132D68700000000"),
        ("double 0x8", "3.952530e-323"),
        ("float 0.1", "0x3FB99999A0000000"),
        ("float f0x3F800000", "1.000000e+00"),
        ("float +snan(0x1)", "0x7FF0000020000000"),
        ("double -inf", "0xFFF0000000000000"),
        ("double -0x1.8p-1", "-7.500000e-01"),
        ("fp128 f0x3FFF0000000000000000000000000001", "0xL00000000000000013FFF000000000000"),
        ("[2 x i8] [i8 65, i8 -1]", r#"c"A\FF""#),
        (r#"[4 x i8] c"\\\q\41""#, r#"c"\5C\5CqA""#),
        ("[3 x i16] [i16 1, i16 undef, i16 3]", "[i16 1, i16 undef, i16 3]"),
    ] {
        let module = parse(format!("@g = global {literal}"));
        assert_eq!(spell_value(&module, None, initializer(&module)), printed, "{literal}");
    }
}

/// Bits with long runs of ones and zeros, which reach the NaNs, the subnormals and the short decimals.
fn bits() -> impl Strategy<Value = u128> {
    let run = (0..128u32, 0..128u32).prop_map(|(left, right)| u128::MAX << left >> right);
    prop_oneof![any::<u128>(), prop::collection::vec(run, 1..4).prop_map(|runs| runs.iter().fold(0, |a, b| a ^ b))]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, ..seeded() })]

    #[test]
    fn floats_of_every_format(kind in prop::sample::select(FloatKind::ALL), bits in bits()) {
        survives(|module| module.float_from_bits(module.types.intern(TypeKind::Float(kind)), bits >> (128 - kind.bits())))?;
    }

    #[test]
    fn short_decimals(digits in -999_999..999_999, exponent in -320..300) {
        let value: f64 = format!("{digits}e{exponent}").parse().unwrap();
        survives(|module| module.float_from_bits(Type::DOUBLE, value.to_bits().into()))?;
    }

    #[test]
    fn integers_of_any_width(width in prop_oneof![1..200u32, 6000..9000u32], bits in bits(), negative: bool) {
        survives(|module| module.int_from_words(module.types.int(width), &[bits as u64, (bits >> 64) as u64], negative))?;
    }

    #[test]
    fn packed_data(
        element in prop::sample::select(&[Type::I8, Type::I16, Type::I64, Type::HALF, Type::FLOAT, Type::DOUBLE][..]),
        words in prop::collection::vec(bits(), 1..4),
    ) {
        let bytes: Box<[u8]> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        survives(|module| {
            let ty = module.types.array(element, bytes.len() as u64 / module.size_of(element).unwrap());
            module.constants.intern(ty, ConstKind::Data(bytes))
        })?;
    }

    #[test]
    fn odd_names(name in prop::collection::vec(prop_oneof![1..=255u8, prop::sample::select(&b"0a-$.\\\": "[..])], 1..6)) {
        let mut module = with_variable(&name, |module| module.undef(module.types.declare_struct(&name[..])));
        module.structs.push(module[module.order[0]].content);
        module.named_metadata.push(NamedMetadata { name: name.clone().into(), nodes: Vec::new() });
        let mut body = pointee_ir::Body::new(&[]);
        let block = body.append_block();
        body.set_name(block, &name);
        pointee_ir::Builder::new(&module, &mut body, block).jump(block);
        let function = module.add_function("", module.types.function(Type::VOID, []));
        module.set_body(function, body);

        let module = parse(print(&module));
        prop_assert_eq!(module[module.order[0]].name(), &name[..]);
        prop_assert_eq!(&module.types.named(module.structs[0]).unwrap().name, &name);
        prop_assert_eq!(&module.named_metadata[0].name, &name);
        prop_assert_eq!(module.body(function).unwrap().name(block), &name[..]);
    }
}

#[test]
fn numbers_of_every_length_are_printed_right() {
    let module = Module::new(Dialect::of(Version::CURRENT));
    let near_powers = (0..12).flat_map(|power| (-2..2).map(move |step| 10i64.pow(power) + step));
    for number in (0..10_000).flat_map(|half| [half, half * 10_000 + 9_999 - half]).chain(near_powers) {
        assert_eq!(spell_value(&module, None, module.int(Type::I64, number)), number.to_string());
    }
}
