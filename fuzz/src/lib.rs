//! What both targets do with an input.

use std::sync::Once;

use pointee::{Error, Module, Reader};

/// Reads and verifies an input. What passes must print, and must come back from bitcode and from text.
pub fn exercise(input: &[u8]) {
    static ONE_THREAD: Once = Once::new();
    ONE_THREAD
        .call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());

    let Ok(module) = Module::read(input) else { return };
    // What only a newer version's repairs make valid is printed as it is, and no parser need take that.
    let is_valid_as_it_is = || Reader::default().with_rules_of(module.llvm()).unwrap().read(input).is_ok();
    if let Err(error) = Module::read(module.to_text())
        && is_valid_as_it_is()
    {
        panic!("the text does not come back: {error}");
    }
    match module.to_bitcode().map(Module::read) {
        // Text can hold a few things that bitcode has no room for.
        Ok(Ok(_)) | Err(Error::Refused(_) | Error::Bitcode(_)) => {}
        Ok(Err(error)) | Err(error) => panic!("the bitcode does not come back: {error}"),
    }
}
