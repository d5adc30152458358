use pointee::Result;

use crate::console::{Console, Status};
use crate::input::{HintsFile, Inputs};
use crate::output;

/// Say why one pointer has its type: the chain of evidence, and the candidates that lost
#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    inputs: Inputs,

    /// A global, FUNCTION:%5, FUNCTION:variable, FUNCTION:0 (a parameter), FUNCTION:return or STRUCT:field
    #[arg(required = true)]
    value: String,

    #[command(flatten)]
    hints: HintsFile,
}

impl Explain {
    pub fn run(self, console: &Console) -> Result<Status> {
        let hints = self.hints.open()?;
        self.inputs.with_module(console, |module| {
            let explanation = module.analyse_with(&hints)?.explain(&self.value)?;
            output::write(console, None, |out| write!(out, "{explanation}").map_err(output::failed))
        })
    }
}
