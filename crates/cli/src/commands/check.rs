use std::path::PathBuf;

use pointee::{Log, Reader, Result};

use crate::console::{Console, Status};
use crate::input::{Pick, abandon};

/// Parse and verify modules, and say nothing if they are valid
///
/// Every module of an archive is checked. Invalid debug info is a warning, as in LLVM.
#[derive(clap::Args)]
pub struct Check {
    /// Text, bitcode, or object files and archives that hold bitcode; `-` is standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

    /// Accept only what this LLVM version accepts [default: each input's own]
    #[arg(long, value_name = "N")]
    llvm: Option<u8>,

    #[command(flatten)]
    pick: Pick,
}

impl Check {
    pub fn run(self, console: &Console) -> Result<Status> {
        let reader = self.llvm.into_iter().try_fold(self.pick.reader(), Reader::with_rules_of)?;
        Ok(console.for_each(&self.inputs, |input| {
            let modules = reader.read_all(&Reader::load(input)?)?;
            let mut log = Log::default();
            log.warnings.extend(modules.iter().flat_map(|module| module.log().warnings.iter().cloned()));
            if self.inputs.len() == 1 {
                abandon(modules);
            }
            Ok(log)
        }))
    }
}
