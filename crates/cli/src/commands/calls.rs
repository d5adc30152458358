use std::path::PathBuf;

use pointee::{Error, Result};

use crate::console::{Console, Status};
use crate::input::Inputs;
use crate::output;

/// List what each function may call, directly or through a pointer
///
/// A list that may lack a target says so. With both --from and --to, only a shortest chain between the two is shown.
#[derive(clap::Args)]
pub struct Calls {
    #[command(flatten)]
    inputs: Inputs,

    /// Show only what this function reaches
    #[arg(long, value_name = "FUNCTION")]
    from: Option<String>,

    /// Show only what reaches this function
    #[arg(long, value_name = "FUNCTION")]
    to: Option<String>,

    /// Write JSON
    #[arg(long)]
    json: bool,

    /// Write a graph for Graphviz
    #[arg(long, conflicts_with = "json")]
    dot: bool,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Calls {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.inputs.with_module(console, |module| {
            let whole = module.call_graph();
            let find = |name: &str| whole.find(module, name);
            let graph = match (&self.from, &self.to) {
                (None, None) => whole,
                (Some(from), None) => whole.among(&whole.reached_from(find(from)?)),
                (None, Some(to)) => whole.among(&whole.reaching(find(to)?)),
                (Some(from), Some(to)) => {
                    let missing = || Error::NotFound(format!("no listed call leads from `{from}` to `{to}`"));
                    whole.among(&whole.path(find(from)?, find(to)?).ok_or_else(missing)?)
                }
            };
            output::write(console, self.output.as_deref(), |out| {
                match (self.json, self.dot) {
                    (true, _) => graph.write_json(out),
                    (_, true) => graph.write_dot(out),
                    _ => graph.write_text(out),
                }
                .map_err(output::failed)
            })
        })
    }
}
