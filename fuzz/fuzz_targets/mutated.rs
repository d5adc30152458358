//! Text or bitcode, as the fuzzer mutates its seeds.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    pointee_fuzz::exercise(input);
});
