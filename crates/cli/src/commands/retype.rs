use clap::builder::PossibleValuesParser;
use pointee::{Result, Target};

use crate::console::{Console, Status};
use crate::input::HintsFile;
use crate::rewrite::Rewrite;

/// Recover pointee types and write typed-pointer IR for LLVM 7 to 14
///
/// The output behaves as the input does. Constructs that the target lacks are lowered, and if some cannot be, all
/// of those are listed and nothing is written. Compile with -g for the best types. Several inputs are typed as one
/// program, and each gets its own output.
#[derive(clap::Args)]
pub struct Retype {
    /// The LLVM version to write for, 7 to 14 [default: 14, or the consumer's own]
    #[arg(long, value_name = "N")]
    llvm: Option<u8>,

    /// Also follow the rules of this consumer
    #[arg(long = "for", value_name = "CONSUMER", value_parser = PossibleValuesParser::new(Target::consumers()))]
    consumer: Option<String>,

    #[command(flatten)]
    files: Rewrite,

    #[command(flatten)]
    hints: HintsFile,
}

impl Retype {
    pub fn run(self, console: &Console) -> Result<Status> {
        let target = Target::new(self.llvm, self.consumer.as_deref())?;
        let hints = self.hints.open()?;
        self.files.together(console, |program| program.retype(target, &hints))
    }
}
