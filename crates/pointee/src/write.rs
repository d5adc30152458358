//! From a module to bytes and files.

use std::io::Write;
use std::path::Path;

use bstr::ByteVec;
use pointee_ir::Version;

use crate::{Error, Module, Result, replace_file};

/// The two encodings of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.ll`
    Text,
    /// `.bc`
    Bitcode,
}

impl Format {
    /// Bitcode for a path that ends in `.bc`, else text.
    pub fn of(path: impl AsRef<Path>) -> Self {
        let extension = path.as_ref().extension().unwrap_or_default();
        if extension.eq_ignore_ascii_case(Self::Bitcode.extension()) { Self::Bitcode } else { Self::Text }
    }

    /// `ll` or `bc`.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "ll",
            Self::Bitcode => "bc",
        }
    }
}

impl Module {
    /// The module as text.
    pub fn to_text(&self) -> String {
        let mut text = Vec::new();
        pointee_text::print(&self.ir, &mut text).expect("writing to memory cannot fail");
        text.into_string_lossy()
    }

    /// The module as bitcode. One older than LLVM 7 is upgraded to that.
    pub fn to_bitcode(&self) -> Result<Vec<u8>> {
        Ok(self.bitcode_pieces()?.concat())
    }

    fn bitcode_pieces(&self) -> Result<Vec<Vec<u8>>> {
        if self.ir.dialect.version < Version::OLDEST_WRITTEN {
            return self.clone().convert(Version::OLDEST_WRITTEN.0)?.bitcode_pieces();
        }
        pointee_bitcode::write(&self.ir).map_err(|error| Error::Bitcode(error.to_string()))
    }

    /// Writes the module to a stream, which needs no buffer.
    pub fn write(&self, format: Format, out: &mut (dyn Write + Send)) -> Result<()> {
        match format {
            Format::Text => pointee_text::print(&self.ir, out),
            Format::Bitcode => self.bitcode_pieces()?.iter().try_for_each(|piece| out.write_all(piece)),
        }
        .map_err(|source| Error::Write { path: None, source })
    }

    /// Writes the module to a file in the [format that its extension names](Format::of).
    ///
    /// An existing file stays whole unless this succeeds.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace_file(&path, |file| self.write(Format::of(&path), file))
    }
}
