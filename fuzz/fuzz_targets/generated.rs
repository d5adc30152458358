//! Modules that are made from the fuzzer's bytes, and are mostly valid.

#![no_main]

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let text = pointee_fuzz::generate(choices);
    if std::env::var_os("POINTEE_SHOW").is_some() {
        println!("{text}");
    }
    pointee_fuzz::exercise(text.as_bytes());
});
