//! Bitcode and its containers.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: &[u8]| -> Corpus {
    // The other target has the text.
    if input.is_ascii() {
        return Corpus::Reject;
    }
    pointee_fuzz::exercise(input);
    Corpus::Keep
});
