use std::path::PathBuf;

use pointee::Result;
use pointee::types::{self, Analysis, Filter};

use crate::console::{Console, Status};
use crate::input::{HintsFile, Inputs, abandon};
use crate::output;

/// List the type of every parameter, result, global, field, local and heap allocation
///
/// Several inputs, and the modules of an archive, are analysed together as one program.
#[derive(clap::Args)]
pub struct Types {
    #[command(flatten)]
    inputs: Inputs,

    /// Write JSON, which has every value
    #[arg(long)]
    json: bool,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Show only the functions whose name contains this
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,

    /// Show only what has a type that contains this
    #[arg(long = "type", value_name = "TEXT")]
    ty: Option<String>,

    /// List every pointer and the field behind each address, not only the variables
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    hints: HintsFile,
}

impl Types {
    pub fn run(self, console: &Console) -> Result<Status> {
        let hints = self.hints.open()?;
        let mut filter = Filter::default();
        (filter.function, filter.ty) = (self.function, self.ty);
        self.inputs.with_program(console, |program| {
            let modules = program.merge_by_target()?;
            modules.iter().for_each(|module| console.log_of(module));
            let analyses = Analysis::of_each(&modules, &hints)?;
            output::write(console, self.output.as_deref(), |out| {
                if self.json {
                    types::write_json(&analyses, &filter, out)
                } else {
                    types::write_listing(&analyses, &filter, self.all, out)
                }
                .map_err(output::failed)
            })?;
            abandon(analyses);
            abandon(modules);
            Ok(())
        })
    }
}
