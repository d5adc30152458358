use std::path::PathBuf;

use pointee::Result;

use crate::console::{Console, Status};
use crate::input::Inputs;
use crate::output;

/// List the pointers that are captured or exposed, and the integers that become pointers
///
/// Findings come first, one to a line, then each function's captures, the known address bits and the pointer
/// differences. Compile with -g for source lines.
#[derive(clap::Args)]
pub struct Provenance {
    #[command(flatten)]
    inputs: Inputs,

    /// Write JSON
    #[arg(long)]
    json: bool,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Provenance {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.inputs.with_module(console, |module| {
            let report = module.provenance();
            output::write(console, self.output.as_deref(), |out| {
                if self.json { report.write_json(out) } else { write!(out, "{report}") }.map_err(output::failed)
            })
        })
    }
}
