//! Where results go.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use pointee::{Error, Result};

use crate::console::Console;

/// The file that `-o` names, unless it stands for standard output.
pub fn file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|&path| path != "-")
}

/// Writes to a file, which is replaced only on success, or else to standard output.
pub fn write(
    console: &Console,
    output: Option<&Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    let buffered = |out: &mut (dyn Write + Send)| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write(&mut out)?;
        out.flush().map_err(failed)
    };
    match file(output) {
        Some(path) => pointee::replace_file(path, |file| buffered(file)),
        None => {
            console.end_progress();
            buffered(&mut io::stdout())
        }
    }
}

/// The error for a stream that could not be written.
pub fn failed(source: io::Error) -> Error {
    Error::Write { path: None, source }
}
