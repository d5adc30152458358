//! The options that say how inputs are read.

use std::path::PathBuf;

use pointee::types::Hints;
use pointee::{Module, Reader, Result};

use crate::console::{Console, Status};

#[derive(clap::Args)]
pub struct Pick {
    /// Of an archive or a file with several modules, take the one with this name or number
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
}

impl Pick {
    pub fn reader(&self) -> Reader {
        self.module.iter().fold(Reader::default(), Reader::picking)
    }
}

/// The input of a command that looks at one module.
#[derive(clap::Args)]
pub struct Input {
    /// Text, bitcode, or an object file or archive that holds bitcode; `-` is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    #[command(flatten)]
    pick: Pick,
}

impl Input {
    pub fn run(&self, console: &Console, job: impl Fn(&Module) -> Result<()> + Sync) -> Status {
        console.for_each(std::slice::from_ref(&self.input), |input| {
            let module = self.pick.reader().open(input)?;
            job(&module)?;
            let log = module.log().clone();
            abandon(module);
            Ok(log)
        })
    }
}

#[derive(clap::Args)]
pub struct HintsFile {
    /// A file that fixes types, with lines such as `on_event:context = struct session *`
    #[arg(long, value_name = "FILE")]
    hints: Option<PathBuf>,
}

impl HintsFile {
    pub fn open(&self) -> Result<Hints> {
        self.hints.as_ref().map_or(Ok(Hints::default()), Hints::open)
    }
}

/// Drops a module without freeing it piece by piece, for a process that is about to end.
pub fn abandon<T>(module: T) {
    std::mem::forget(module);
}
