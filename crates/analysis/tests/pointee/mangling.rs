//! Itanium and MSVC symbols, and the ABI between their parameters and the IR's.

use pointee_analysis::pointee::Evidence::{self, MangledName};
use pointee_analysis::pointee::recover;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{expect, parse, slot};

const THIS: &str = "ptr noundef nonnull dereferenceable(8)";

/// The spellings of the pointers in a declaration's signature, the result first.
fn pointers(target: &str, result: &str, symbol: &str, params: &str) -> String {
    let module = parse(&format!("{target} declare {result} @\"{symbol}\"({})", params.replace("THIS", THIS)));
    let pointees = recover(&module);
    let slots = pointees.slots(&module, module.find(symbol).unwrap());
    slots.map(|slot| pointees.spell(&module, slot).unwrap()).collect::<Vec<_>>().join("; ")
}

#[test]
fn itanium_symbols() {
    for (result, symbol, params, expected) in [
        ("void", "_Z1fPiPPKcRd", "ptr, ptr, ptr", "i32 *; char **; double *"),
        // A method, and a function of a namespace or a static one, are mangled alike.
        ("void", "_ZN2ns3Box3putEPS0_", "THIS, ptr noundef", "ns::Box *; ns::Box *"),
        ("void", "_ZN2ns3Box3putEPS0_", "ptr noundef", "ns::Box *"),
        ("void", "_ZN2ns4takeE3Big", "ptr noundef", "Big *"),
        ("void", "_ZN2ns4takeE3Tag", "THIS", "ns *"),
        ("void", "_ZNKSt6vectorIiSaIiEE4sizeEv", "THIS", "std::vector<int, std::allocator<int>> *"),
        ("ptr", "_Z3maxIdERKT_S2_S2_", "THIS, THIS", "double *; double *; double *"),
        ("void", "_Z4packIJRiPdEEvDpOT_", "THIS, THIS", "i32 *; double **"),
        ("void", "_Z1fPFbPiS_EPA4_f", "ptr, ptr", "bool (*)(i32 *, i32 *); float (*)[4]"),
        // An empty class, and one that is split in two, keep the rest in step.
        ("void", "_Z1f3Tag5SlicePs", "ptr, i64, ptr noundef", "void *; i16 *"),
        ("void", "_Z1fP4ModeS_", "ptr noundef, i8 noundef", "char *"),
        ("ptr", "_ZN3BoxcvPfEv", "THIS", "float *; Box *"),
        ("void", "_ZThn8_N3Box3runEPi", "ptr, ptr", "Box *; i32 *"),
        ("void", "_ZZ4mainEN5Local3runEPS_", "THIS, ptr", "Local *; Local *"),
        ("void", "_ZN12_GLOBAL__N_16HiddenD2Ev", "THIS", "(anonymous namespace)::Hidden *"),
        // A name that depends on a parameter may be any type, and an expression has substitutions in it.
        ("ptr", "_Z1fIiEPNT_4typeEPS0_", "ptr", "void *; i32 *"),
        ("void", "_Z1fIiENSt9enable_ifIXsr6traitsIPT_EE5valueEvE4typeES2_", "ptr", "i32 *"),
        // A constructor of a class with virtual bases takes a table as well.
        ("void", "_ZN4LeftC2EPi", "THIS, ptr, ptr", "Left *; void *; void *"),
        ("void", "_Z1fPi.cold", "ptr", "void *"),
        ("void", "_ZN4core3fmt5write17h0123456789abcdefE.7", "ptr", "void *"),
    ] {
        assert_eq!(pointers("", result, symbol, params), expected, "{symbol}({params})");
    }
}

#[test]
fn msvc_symbols() {
    let windows = "target triple = \"x86_64-pc-windows-msvc\"";
    for (result, symbol, params, expected) in [
        ("ptr", "?find@Tree@ns@@QEAAPEAUNode@2@PEBJ@Z", "THIS, ptr", "ns::Node *; ns::Tree *; i32 *"),
        ("void", "?make@Tree@@SAXAEAV?$List@H@@@Z", "THIS", "List<int> *"),
        ("void", "?each@@YAXP6A_NPEAN@Z@Z", "ptr", "bool (*)(double *)"),
    ] {
        assert_eq!(pointers(windows, result, symbol, params), expected, "{symbol}");
    }
    let text = format!("{windows} @\"?root@@3PEAUNode@@EA\" = global ptr null");
    expect(&text, &[("?root@@3PEAUNode@@EA", "Node *", MangledName)]);
}

#[test]
fn each_instance_of_a_template_finds_its_own_struct() {
    let module = parse(
        "%class.Box = type { i32 }
        %class.Box.0 = type { double }
        define void @_ZN3BoxIdE3getEv(ptr nonnull %this) {
          %field = getelementptr %class.Box.0, ptr %this, i32 0, i32 0
          ret void
        }
        declare void @_Z3useP3BoxIdE(ptr)",
    );
    let pointees = recover(&module);
    let found = pointees.slot(&module, slot(&module, "_Z3useP3BoxIdE 0")).unwrap();
    assert_eq!(pointee_text::spell_type(&module, found.ty), "%class.Box.0*");
    assert_eq!(found.evidence, Evidence::MangledName);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(300) })]

    #[test]
    fn any_symbol_leaves_a_pointer(symbol in "_Z(N|I|E|P|R|K|S_|S0_|St|T_|Dp|J|F|A2_|X|L|Z|sr|cl|Ul|1a|3foo|i|v|_|C2){0,40}") {
        let spelling = pointers("", "void", &symbol, "ptr");
        prop_assert!(spelling.contains('*'), "{}", spelling);
    }
}

#[test]
fn a_symbol_that_nests_without_end_is_ignored() {
    assert_eq!(pointers("", "void", &format!("_Z1f{}i", "P".repeat(100_000)), "ptr"), "void *");
}
