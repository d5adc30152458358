use std::path::PathBuf;

use pointee::Result;

use crate::console::{Console, Status};
use crate::input::{Pick, abandon};
use crate::output;

/// List the pointers that are captured or exposed, and the integers that become pointers
///
/// Findings come first, one to a line, then each function's captures, the known address bits and the pointer
/// differences. Compile with -g for source lines.
#[derive(clap::Args)]
pub struct Provenance {
    /// Text, bitcode, or an object file or archive that holds bitcode; `-` is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// Write JSON
    #[arg(long)]
    json: bool,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    pick: Pick,
}

impl Provenance {
    pub fn run(self, console: &Console) -> Result<Status> {
        Ok(console.for_each(std::slice::from_ref(&self.input), |input| {
            let module = self.pick.open(input)?;
            let (report, log) = (module.provenance(), module.log().clone());
            output::write(console, self.output.as_deref(), |out| {
                if self.json { report.write_json(out) } else { write!(out, "{report}") }.map_err(output::failed)
            })?;
            abandon((module, report));
            Ok(log)
        }))
    }
}
