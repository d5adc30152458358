//! Writing an archive again, with other modules in it.

use std::io::{self, Cursor};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, ObjectReader};
use pointee_ir::{Linkage, Os};

use crate::{Error, Module, Result};

/// Linkers look a member up by its symbols, which the library cannot read from bitcode.
static BITCODE_READER: ObjectReader = ObjectReader { get_symbols: list_symbols, ..DEFAULT_OBJECT_READER };

/// Whether some bytes are an archive, such as a static library or an rlib.
pub fn is_archive(bytes: &[u8]) -> bool {
    pointee_bitcode::is_archive(bytes)
}

/// An archive in which each member that holds bitcode has given way to one of `modules`, in the order in which
/// [`Reader::read_all`](crate::Reader::read_all) gives them. Other members stay as they are.
pub fn rebuild_archive(archive: &[u8], modules: &[Module]) -> Result<Vec<u8>> {
    let members = pointee_bitcode::members(archive).map_err(|error| Error::Bitcode(error.to_string()))?;
    if members.iter().map(|member| member.units.len()).sum::<usize>() != modules.len() {
        return Err(Error::Argument("the archive holds another number of modules".into()));
    }
    let (mut rest, mut new) = (modules.iter(), Vec::new());
    for member in &members {
        if member.units.is_empty() {
            new.push(NewArchiveMember::new(member.content, &DEFAULT_OBJECT_READER, member.name.clone()));
        }
        for module in rest.by_ref().take(member.units.len()) {
            new.push(NewArchiveMember::new(module.to_bitcode()?, &BITCODE_READER, member.name.clone()));
        }
    }
    let is_apple = modules.first().is_some_and(|module| module.ir.triple.os == Os::Darwin);
    let (kind, mut bytes) = (if is_apple { ArchiveKind::Darwin } else { ArchiveKind::Gnu }, Cursor::new(Vec::new()));
    ar_archive_writer::write_archive_to_stream(&mut bytes, &new, kind, false, None)
        .map_err(|source| Error::Write { path: None, source })?;
    Ok(bytes.into_inner())
}

fn list_symbols(bitcode: &[u8], add: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<bool> {
    let module = pointee_bitcode::units(bitcode).and_then(|units| units[0].read()).map_err(io::Error::other)?;
    let has_underscore = module.data_layout().states("m:o") || module.data_layout().states("m:x");
    for (_, data) in module.globals().filter(|(_, data)| !data.is_declaration() && !data.is_reserved()) {
        match data.name().strip_prefix(b"\x01") {
            _ if data.linkage.is_local() || data.linkage == Linkage::AvailableExternally => {}
            Some(literal) => add(literal)?,
            None if has_underscore && !data.name().starts_with(b"?") => add(&[&b"_"[..], data.name()].concat())?,
            None => add(data.name())?,
        }
    }
    Ok(true)
}
