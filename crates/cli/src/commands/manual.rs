use std::path::PathBuf;

use clap::CommandFactory;
use pointee::{Error, Result};

use crate::console::{Console, Status};
use crate::{Arguments, output};

/// Print the script that completes commands in a shell
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "pointee", &mut script);
        output::write(console, None, |out| out.write_all(&script).map_err(output::failed))?;
        Ok(Status::Done)
    }
}

/// Write the man pages, one per command
#[derive(clap::Args)]
pub struct Man {
    /// The folder to write them to, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Man {
    pub fn run(self, _: &Console) -> Result<Status> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &self.folder))
            .map_err(|source| Error::Write { path: Some(self.folder), source })?;
        Ok(Status::Done)
    }
}
