//! The options that say how inputs are read.

use std::path::Path;

use pointee::{Module, Reader, Result};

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

    pub fn open(&self, path: &Path) -> Result<Module> {
        self.reader().read(&Reader::load(path)?)
    }
}

/// Drops a module without freeing it piece by piece, for a process that is about to end.
pub fn abandon<T>(module: T) {
    std::mem::forget(module);
}
