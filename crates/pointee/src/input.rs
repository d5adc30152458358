//! From a file to bytes.
//!
//! A file is copied rather than mapped, since a mapping kills the process if the file shrinks.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use pointee_ir::limits::MAX_INPUT_BYTES;
use rayon::prelude::*;

/// A larger file is read by several threads, this many bytes at a time.
const PIECE: usize = 4 << 20;

pub(crate) fn load(path: &Path) -> io::Result<Vec<u8>> {
    if path == "-" {
        return read_stream(io::stdin(), 0);
    }
    let file = File::open(path)?;
    match usize::try_from(file.metadata()?.len()) {
        Ok(size @ ..=PIECE) => read_stream(file, size),
        Ok(size @ ..=MAX_INPUT_BYTES) => read_pieces(path, size),
        _ => Err(too_large()),
    }
}

/// Reads to the end, which must not come before the size that the stream was known to have.
fn read_stream(stream: impl Read, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size);
    match stream.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? {
        read if read > MAX_INPUT_BYTES => Err(too_large()),
        read if read < size => Err(shrank()),
        _ => Ok(bytes),
    }
}

fn read_pieces(path: &Path, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(number, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((number * PIECE) as u64))?;
        file.read_exact(piece).map_err(|error| if error.kind() == ErrorKind::UnexpectedEof { shrank() } else { error })
    })?;
    Ok(bytes)
}

fn too_large() -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, "an input must be smaller than 4 GiB")
}

fn shrank() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the file shrank while it was read")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_shorter_than_it_was_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let bytes: Vec<u8> = (0..2 * PIECE + 5).map(|index| (index % 251) as u8).collect();
        std::fs::write(&file, &bytes).unwrap();
        assert!(load(file.path()).unwrap() == bytes);
        for result in [read_pieces(file.path(), 3 * PIECE), read_stream(&b"short"[..], 6)] {
            assert_eq!(result.unwrap_err().to_string(), "the file shrank while it was read");
        }
    }
}
