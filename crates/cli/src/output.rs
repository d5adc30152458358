//! Where results go.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use pointee::{Error, Format, Result};

use crate::console::Console;

#[derive(clap::Args)]
pub struct Emit {
    /// Write this format, whatever the output is called
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Extension>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Extension {
    /// Text
    Ll,
    /// Bitcode
    Bc,
}

impl Emit {
    pub fn format(&self, file: Option<&Path>) -> Format {
        match self.emit {
            Some(Extension::Ll) => Format::Text,
            Some(Extension::Bc) => Format::Bitcode,
            None => file.map_or(Format::Text, Format::of),
        }
    }

    pub fn demands_text(&self) -> bool {
        self.emit == Some(Extension::Ll)
    }

    pub fn check_terminal(&self, file: Option<&Path>) -> Result<()> {
        if file.is_none() && self.format(None) == Format::Bitcode && io::stdout().is_terminal() {
            return Err(Error::Argument("bitcode would garble the terminal: name a file with `-o`, or pipe it".into()));
        }
        Ok(())
    }
}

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
