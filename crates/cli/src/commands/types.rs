use std::path::PathBuf;

use pointee::types::{self, Analysis, Filter};
use pointee::{Reader, Result};

use crate::console::{Console, Status};
use crate::input::{HintsFile, Pick, abandon};
use crate::output;

/// List the type of every parameter, result, global, field, local and heap allocation
///
/// Several inputs, and the modules of an archive, are analysed together as one program.
#[derive(clap::Args)]
pub struct Types {
    /// Text, bitcode, or object files and archives that hold bitcode; `-` is standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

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

    #[command(flatten)]
    pick: Pick,
}

impl Types {
    pub fn run(self, console: &Console) -> Result<Status> {
        let hints = self.hints.open()?;
        let (mut modules, mut status) = (Vec::new(), Status::Done);
        let read = console.map(&self.inputs, |input| self.pick.reader().read_all(&Reader::load(input)?));
        for (input, result) in self.inputs.iter().zip(read) {
            match result {
                Ok(found) => modules.extend(found.into_iter().inspect(|module| _ = console.log(input, module.log()))),
                Err(error) => status = status.max(console.error(Some(input), &error)),
            }
        }
        if status == Status::Done {
            let (analyses, mut filter) = (Analysis::of_program(&modules, &hints)?, Filter::default());
            (filter.function, filter.ty) = (self.function, self.ty);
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
        }
        Ok(status)
    }
}
