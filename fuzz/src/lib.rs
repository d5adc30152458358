//! What the fuzz targets do with an input. The oracle is the verifier, which sees every module that is made.

mod generate;

use std::sync::Once;

pub use generate::generate;
use pointee::opt::{Options, Pass};
use pointee::types::{Filter, Hints};
use pointee::{Error, Module, Reader, Result, Target};

/// Puts an input through every job, and panics at a fault. Returns whether it was a valid module.
pub fn exercise(input: &[u8]) -> bool {
    static ONE_THREAD: Once = Once::new();
    ONE_THREAD
        .call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());

    let Some(module) = judged("reading", Module::read(input)) else { return false };
    comes_back("the input", &module);
    analyse(&module);

    // The length picks the versions, so that each input costs little and all are reached.
    let (typed, opaque) = (7 + (input.len() % 8) as u8, 15 + (input.len() % 9) as u8);
    let consumers: Vec<_> = Target::consumers().collect();
    let consumer = consumers[input.len() % consumers.len()];
    let passes: Vec<_> = Pass::all().collect();
    for (job, result) in [
        (format!("retype --llvm {typed}"), module.clone().retype(Target::llvm(typed).unwrap())),
        (format!("retype --for {consumer}"), module.clone().retype(Target::consumer(consumer).unwrap())),
        (format!("convert --llvm {opaque}"), module.clone().convert(opaque)),
        ("opt".into(), module.clone().opt(&passes, Options::default())),
        ("annotate".into(), module.clone().annotate(&Hints::default())),
    ] {
        if let Some(output) = judged(&job, result) {
            comes_back(&job, &output);
        }
    }
    true
}

/// A job may reject or refuse its input, but not fail by its own fault.
fn judged(job: &str, result: Result<Module>) -> Option<Module> {
    result.inspect_err(|error| assert!(!error.is_bug(), "{job}: {error}")).ok()
}

fn analyse(module: &Module) {
    let analyses = [module.analyse()];
    pointee::types::write_json(&analyses, &Filter::default(), &mut std::io::sink()).unwrap();
    module.provenance().write_json(&mut std::io::sink()).unwrap();
}

/// Whatever is written must be read again, by the rules of its version.
fn comes_back(job: &str, module: &Module) {
    let reader = Reader::default().with_rules_of(module.llvm()).unwrap();
    if let Err(error) = reader.read(module.to_text().as_bytes()) {
        panic!("{job}: the text does not come back: {error}");
    }
    match module.to_bitcode().map(Module::read) {
        // Text can hold a few things that bitcode has no room for, and the writer says so.
        Ok(Ok(_)) | Err(Error::Refused(_) | Error::Bitcode(_)) => {}
        Ok(Err(error)) | Err(error) => panic!("{job}: the bitcode does not come back: {error}"),
    }
}

#[test]
fn generated_modules_pass_every_job() {
    const MODULES: usize = 300;
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..MODULES {
        let choices: Vec<_> = (0..1000).map(|_| random.u8(..)).collect();
        valid += usize::from(exercise(generate(&choices).as_bytes()));
    }
    assert!(valid > MODULES / 2, "only {valid} of {MODULES} modules are valid");
}
