use std::path::PathBuf;

use pointee::Result;

use crate::console::{Console, Status};
use crate::input::{HintsFile, Inputs};
use crate::output;

/// Write a page to browse types, layouts and evidence
///
/// The page is one file that works offline. It holds the module's code.
#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    inputs: Inputs,

    /// The page to write
    #[arg(short, long, value_name = "PAGE.html")]
    output: PathBuf,

    #[command(flatten)]
    hints: HintsFile,
}

impl Report {
    pub fn run(self, console: &Console) -> Result<Status> {
        let hints = self.hints.open()?;
        self.inputs.with_module(console, |module| {
            let analysis = module.analyse_with(&hints)?;
            output::write(console, Some(&self.output), |out| analysis.write_report(out).map_err(output::failed))
        })
    }
}
