//! What both targets do with an input.

use std::sync::Once;

use pointee::{Error, Module, Reader};

/// Reads and verifies an input. What passes must print, and must come back from bitcode and from text.
pub fn exercise(input: &[u8]) {
    static ONE_THREAD: Once = Once::new();
    ONE_THREAD
        .call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());

    let Ok(module) = Module::read(input) else { return };
    if let Err(error) = Module::read(module.to_text())
        && has_text(input, &module, &error)
    {
        panic!("the text does not come back: {error}");
    }
    match module.to_bitcode().map(Module::read) {
        // Text can hold a few things that bitcode has no room for.
        Ok(Ok(_)) | Err(Error::Refused(_) | Error::Bitcode(_)) => {}
        Ok(Err(error)) | Err(error) => panic!("the bitcode does not come back: {error}"),
    }
}

/// A module is printed as it is, and as with LLVM, no parser takes some that are valid.
fn has_text(input: &[u8], module: &Module, error: &Error) -> bool {
    let needs_repairs = Reader::default().with_rules_of(module.llvm()).unwrap().read(input).is_err();
    let has_unchecked_debug_info = module.llvm() < 5;
    let has_nameless_variable = error.to_string().contains("the name of a global variable");
    !(needs_repairs || has_unchecked_debug_info || has_nameless_variable)
}
