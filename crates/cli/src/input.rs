//! The options that say how inputs are read.

use std::path::PathBuf;

use pointee::types::Hints;
use pointee::{Module, Program, Reader, Result};

use crate::console::{Console, Status};

#[derive(clap::Args)]
pub struct Inputs {
    /// Text, bitcode, or objects and archives that hold bitcode; a folder of those; @LIST; or `-` for standard input
    #[arg(required = true, value_name = "IN")]
    pub inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub pick: Pick,
}

#[derive(clap::Args)]
pub struct Pick {
    /// Of an archive or a file with several modules, take the one with this name or number
    #[arg(long, value_name = "NAME")]
    pub module: Option<String>,
}

impl Pick {
    pub fn reader(&self) -> Reader {
        match &self.module {
            Some(module) => Reader::default().picking(module),
            None => Reader::default(),
        }
    }
}

impl Inputs {
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        Ok(pointee::input_paths(&self.inputs)?.into_iter().map(|input| input.path).collect())
    }

    /// Runs a job on the program that the inputs form, unless any is bad. Each that is gets its message.
    pub fn with_program(&self, console: &Console, job: impl FnOnce(Program) -> Result<()>) -> Result<Status> {
        let paths = self.paths()?;
        let (mut units, mut status) = (Vec::new(), Status::Done);
        for (path, read) in paths.iter().zip(console.map(&paths, |path| self.pick.reader().open_all(path))) {
            match read {
                Ok(found) => units.extend(found),
                Err(error) => status = status.max(console.error(Some(path), &error)),
            }
        }
        if status != Status::Done {
            return Ok(status);
        }
        let only = if let [path] = &paths[..] { Some(path.as_path()) } else { None };
        Ok(job(Program::new(units)).map_or_else(|error| console.error(only, &error), |()| Status::Done))
    }

    /// Runs a job on one module with all that the inputs define.
    pub fn with_module(&self, console: &Console, job: impl FnOnce(&Module) -> Result<()>) -> Result<Status> {
        self.with_program(console, |program| {
            let module = program.merge()?;
            console.log_of(&module);
            job(&module)?;
            abandon(module);
            Ok(())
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
