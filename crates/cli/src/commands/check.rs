use pointee::{Log, Reader, Result};

use crate::console::{Console, Status};
use crate::input::{Inputs, abandon};

/// Parse and verify modules, and say nothing if they are valid
///
/// Every module of an archive is checked. Invalid debug info is a warning, as in LLVM.
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,

    /// Accept only what this LLVM version accepts [default: each input's own]
    #[arg(long, value_name = "N")]
    llvm: Option<u8>,
}

impl Check {
    pub fn run(self, console: &Console) -> Result<Status> {
        let reader = self.llvm.into_iter().try_fold(self.inputs.pick.reader(), Reader::with_rules_of)?;
        let paths = self.inputs.paths()?;
        Ok(console.for_each(&paths, |input| {
            let modules = reader.read_all(&Reader::load(input)?)?;
            let mut log = Log::default();
            log.warnings.extend(modules.iter().flat_map(|module| module.log().warnings.iter().cloned()));
            if paths.len() == 1 {
                abandon(modules);
            }
            Ok(log)
        }))
    }
}
