//! One file per command: its arguments, and the library call that they make.

mod annotate;
mod calls;
mod check;
mod convert;
mod explain;
mod link;
mod manual;
mod memory;
mod opt;
mod provenance;
mod report;
mod retype;
mod types;

use crate::console::{Console, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Retype(retype::Retype),
    Convert(convert::Convert),
    Link(link::Link),
    Check(check::Check),
    Types(types::Types),
    Explain(explain::Explain),
    Calls(calls::Calls),
    PointsTo(memory::PointsTo),
    Accesses(memory::Accesses),
    Annotate(annotate::Annotate),
    Report(report::Report),
    Provenance(provenance::Provenance),
    Opt(opt::Opt),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    pub fn run(self, console: &Console) -> Status {
        let result = pointee::catching_bugs(|| match self {
            Self::Retype(command) => command.run(console),
            Self::Convert(command) => command.run(console),
            Self::Link(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Types(command) => command.run(console),
            Self::Explain(command) => command.run(console),
            Self::Calls(command) => command.run(console),
            Self::PointsTo(command) => command.run(console),
            Self::Accesses(command) => command.run(console),
            Self::Annotate(command) => command.run(console),
            Self::Report(command) => command.run(console),
            Self::Provenance(command) => command.run(console),
            Self::Opt(command) => command.run(console),
            Self::Completions(command) => command.run(console),
            Self::Man(command) => command.run(console),
        });
        result.unwrap_or_else(|error| console.error(None, &error))
    }
}
