//! Finding the modules in a file: a bare stream, a wrapper, an object file, an archive or a DXIL container.

use bstr::ByteSlice;
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};
use pointee_bitstream::{Block, BlockInfo};
use pointee_ir::Module;
use pointee_ir::limits::MAX_INPUT_BYTES;

use crate::codes::{self, MAGIC, block};
use crate::error::Result;
use crate::read::{self, each_record};
use crate::{Error, ErrorKind};

const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const DXIL_MAGIC: &[u8] = b"DXBC";
const ARCHIVE_MAGICS: [&[u8]; 2] = [b"!<arch>\n", b"!<thin>\n"];
/// Where ELF and COFF, a fat LTO object and Mach-O keep bitcode.
const SECTIONS: [&[u8]; 3] = [b".llvmbc", b".llvm.lto", b"__bitcode"];

/// One module among those that an input holds.
#[derive(Clone, Debug)]
pub struct Unit<'a> {
    /// The archive member that holds it, or empty.
    pub name: String,
    pub(crate) identification: Option<Block<'a>>,
    pub(crate) module: Block<'a>,
    pub(crate) strings: Option<Block<'a>>,
}

impl Unit<'_> {
    /// Reads the module.
    pub fn read(&self) -> std::result::Result<Module, Error> {
        read::read(self)
    }

    pub(crate) fn size(&self) -> usize {
        [Some(self.module), self.strings].into_iter().flatten().map(|block| block.range().len()).sum()
    }

    /// The names of its globals.
    pub(crate) fn string_table(&self) -> Result<Vec<u8>> {
        let mut table = Vec::new();
        if let Some(block) = self.strings {
            each_record(block, &BlockInfo::default(), |record| {
                if record.code == codes::STRING_ENTRY {
                    table = record.blob.to_vec();
                }
                Ok(())
            })?;
        }
        Ok(table)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Stream,
    Wrapper,
    Dxil,
    Archive,
    Object,
}

impl Format {
    fn of(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            _ if bytes.starts_with(MAGIC) => Self::Stream,
            _ if bytes.starts_with(WRAPPER_MAGIC) => Self::Wrapper,
            _ if bytes.starts_with(DXIL_MAGIC) => Self::Dxil,
            _ if ARCHIVE_MAGICS.iter().any(|magic| bytes.starts_with(magic)) => Self::Archive,
            _ => FileKind::parse(bytes).ok().map(|_| Self::Object)?,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Stream | Self::Wrapper => "file",
            Self::Dxil => "DirectX container",
            Self::Archive => "archive",
            Self::Object => "object file",
        }
    }
}

/// Whether the bytes start like bitcode or like a container that may hold some.
pub fn is_binary(bytes: &[u8]) -> bool {
    Format::of(bytes).is_some()
}

/// The modules in an input: at least one.
pub fn units(bytes: &[u8]) -> std::result::Result<Vec<Unit<'_>>, Error> {
    ensure!(bytes.len() <= MAX_INPUT_BYTES, "the input is larger than {MAX_INPUT_BYTES} bytes");
    let format = Format::of(bytes).ok_or(ErrorKind::NotBitcode)?;
    let units = units_of(format, bytes)?;
    match format {
        _ if !units.is_empty() => Ok(units),
        Format::Stream | Format::Wrapper => bail!("the data ends before any module"),
        _ => Err(ErrorKind::NoBitcode { container: format.name() }.into()),
    }
}

fn units_of(format: Format, bytes: &[u8]) -> Result<Vec<Unit<'_>>> {
    match format {
        Format::Stream => stream_units(bytes),
        Format::Wrapper => stream_units(extent(bytes, 0, 8).ok_or_else(|| invalid!("the wrapper is cut short"))?),
        Format::Dxil => dxil_stream(bytes)?.map_or(Ok(Vec::new()), stream_units),
        Format::Archive => Ok(members(bytes)?.into_iter().flat_map(|member| member.units).collect()),
        Format::Object => object_units(bytes),
    }
}

fn word_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// The bytes named by an offset from `base` and a size, which are the two words at `base + header`.
fn extent(bytes: &[u8], base: usize, header: usize) -> Option<&[u8]> {
    let (offset, size) = (word_at(bytes, base + header)?, word_at(bytes, base + header + 4)?);
    bytes.get(base + offset..)?.get(..size)
}

/// The modules of a stream, or of several that a linker has joined with padding between them.
fn stream_units(mut stream: &[u8]) -> Result<Vec<Unit<'_>>> {
    ensure!(stream.starts_with(MAGIC), "the container's content does not start like bitcode");
    let mut units: Vec<Unit<'_>> = Vec::new();
    let (mut offset, mut identification, mut without_strings) = (MAGIC.len(), None, 0);
    loop {
        // Archivers pad, and some leave a few stray bytes.
        let rest = stream[offset..].trim_start_with(|c| c == '\0');
        if rest.starts_with(MAGIC) {
            (stream, offset, without_strings) = (rest, MAGIC.len(), units.len());
        } else if rest.len() <= 8 && !units.is_empty() || rest.is_empty() {
            return Ok(units);
        }
        let found = Block::top_level(stream, offset)?;
        match found.id {
            block::IDENTIFICATION => identification = Some(found),
            block::MODULE => {
                let identification = identification.take();
                units.push(Unit { name: String::new(), identification, module: found, strings: None });
            }
            block::STRING_TABLE => {
                units[without_strings..].iter_mut().for_each(|unit| unit.strings = Some(found));
                without_strings = units.len();
            }
            _ => {}
        }
        offset = found.range().end;
    }
}

/// The program of a DirectX container: the part with debug info if there is one.
fn dxil_stream(bytes: &[u8]) -> Result<Option<&[u8]>> {
    const PART_COUNT: usize = 28;
    const PART_HEADERS: usize = 16;
    let cut_short = || invalid!("the DirectX container is cut short");
    let mut stream = None;
    for index in 1..=word_at(bytes, PART_COUNT).ok_or_else(cut_short)? {
        let part = word_at(bytes, PART_COUNT + 4 * index).ok_or_else(cut_short)?;
        let name = bytes.get(part..part + 4).ok_or_else(cut_short)?;
        if name == b"ILDB" || name == b"DXIL" && stream.is_none() {
            stream = Some(extent(bytes, part + PART_HEADERS, 8).ok_or_else(cut_short)?);
        }
    }
    Ok(stream)
}

fn object_units(bytes: &[u8]) -> Result<Vec<Unit<'_>>> {
    let damaged = |error| invalid!("the object file cannot be read: {error}");
    let mut units = Vec::new();
    for section in object::File::parse(bytes).map_err(damaged)?.sections() {
        if section.name_bytes().is_ok_and(|name| SECTIONS.contains(&name)) {
            let content = section.data().map_err(damaged)?;
            // `-fembed-bitcode=marker` leaves a section with no stream.
            if let Some(format @ (Format::Stream | Format::Wrapper)) = Format::of(content) {
                units.append(&mut units_of(format, content)?);
            }
        }
    }
    Ok(units)
}

/// A file in an archive.
pub struct Member<'a> {
    pub name: String,
    pub content: &'a [u8],
    /// The modules that it holds, if any.
    pub units: Vec<Unit<'a>>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    Format::of(bytes) == Some(Format::Archive)
}

/// The members of an archive, without its index.
pub fn members(bytes: &[u8]) -> std::result::Result<Vec<Member<'_>>, Error> {
    let damaged = |error| invalid!("the archive cannot be read: {error}");
    let archive = ArchiveFile::parse(bytes).map_err(damaged)?;
    if archive.is_thin() {
        return Err(ErrorKind::NoBitcode { container: "thin archive" }.into());
    }
    let mut members = Vec::new();
    for member in archive.members() {
        let member = member.map_err(damaged)?;
        let (name, content) = (member.name().as_bstr(), member.data(bytes).map_err(damaged)?);
        let found = match Format::of(content) {
            None | Some(Format::Archive) => Vec::new(),
            Some(format) => units_of(format, content).map_err(|error| error.within(format_args!("member {name:?}")))?,
        };
        let units = found.into_iter().map(|unit| Unit { name: name.to_string(), ..unit }).collect();
        members.push(Member { name: name.to_string(), content, units });
    }
    Ok(members)
}
