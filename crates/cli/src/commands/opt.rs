use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pointee::Result;
use pointee::opt::{Options, Pass};

use crate::console::{Console, Status};
use crate::rewrite::Rewrite;

/// Simplify how a module uses pointers
///
/// The output behaves as the input does and is in its dialect. With -v, see what changed and why a candidate was left.
#[derive(clap::Args)]
pub struct Opt {
    /// The passes to run, in order, separated by commas
    #[arg(long = "pass", required = true, value_name = "PASS", value_delimiter = ',', value_parser = pass_parser())]
    passes: Vec<Pass>,

    /// The largest block that heap-to-global makes static
    #[arg(long, value_name = "BYTES", default_value_t = Options::default().max_static_bytes())]
    max_size: u64,

    #[command(flatten)]
    files: Rewrite,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let names = Pass::all().map(|pass| PossibleValue::new(pass.name()).help(pass.description()));
    PossibleValuesParser::new(names).try_map(|name| Pass::named(&name))
}

impl Opt {
    pub fn run(self, console: &Console) -> Result<Status> {
        let options = Options::default().with_max_static_bytes(self.max_size);
        self.files.each(None, console, |module| module.opt(&self.passes, options))
    }
}
