//! Writing a module: everything is numbered first, and then bodies and metadata are encoded in parallel.
//!
//! All constants and nodes belong to the module, so that each is numbered and written once. A function's block
//! defines only the metadata that holds its own values and the locations of its debug records.

mod abbreviations;
mod attributes;
mod body;
mod constants;
mod debug;
mod globals;
mod instruction;
mod metadata;
mod numbering;
mod stand_in;
mod survey;
mod tables;
mod types;

use pointee_bitstream::{BlockInfo, Writer};
use pointee_ir::{Module, Version};
use rayon::prelude::*;

use self::body::BodyWriter;
use self::numbering::Numbering;
use crate::Error;
use crate::codes::{self, MAGIC, block, identification, module as code};
use crate::error::Result;

/// The module as bitcode of its own dialect, which must be that of LLVM 7 or later. It comes in pieces.
///
/// The module must be well formed. Nothing is checked but what the encoding has no room for.
pub fn write(module: &Module) -> std::result::Result<Vec<Vec<u8>>, Error> {
    let version = module.dialect.version;
    if version < Version::OLDEST_WRITTEN {
        return Err(Error::unwritable(format_args!("{version} is older than {}", Version::OLDEST_WRITTEN)));
    }
    let numbering = Numbering::of(module);
    let info = abbreviations::for_module(&numbering);
    let mut writer = Writer::new(*MAGIC, &info);
    writer.block(block::IDENTIFICATION, |writer| {
        let producer = format!("LLVM{}.0.0-pointee", version.0);
        writer.text_record(identification::PRODUCER, &[], producer.as_bytes());
        writer.record(identification::EPOCH, &[0]);
    });
    let strings = writer.block(block::MODULE, |writer| module_block(&numbering, &info, writer))?;
    writer.block(block::STRING_TABLE, |writer| writer.blob_record(codes::STRING_ENTRY, &[], [&*strings].into_iter()));
    Ok(writer.finish())
}

/// Writes the content of the module's block, and returns the string table.
fn module_block(numbering: &Numbering<'_>, info: &BlockInfo, writer: &mut Writer<'_>) -> Result<Vec<u8>> {
    let (strings, bodies) = rayon::join(|| declarations(numbering, info, writer), || bodies(numbering, info));
    for part in bodies {
        writer.adopt(part?);
    }
    strings
}

/// Writes all that comes before the bodies, and returns the string table.
fn declarations(numbering: &Numbering<'_>, info: &BlockInfo, writer: &mut Writer<'_>) -> Result<Vec<u8>> {
    let module = numbering.module;
    writer.record(code::VERSION, &[code::STRING_TABLE]);
    writer.block_info();
    types::write(numbering, writer);
    attributes::write(numbering, writer)?;
    let strings = globals::write(numbering, writer);
    writer.block(block::CONSTANTS, |writer| constants::write(numbering, writer))?;
    writer.block(block::ATTACHMENT_KINDS, |writer| {
        for (id, &kind) in (0..).zip(numbering.attachment_kinds.order()) {
            writer.text_record(codes::metadata::KIND, &[id], module.attachment_name(kind));
        }
    });
    writer.block(block::METADATA, |writer| metadata::write(numbering, info, writer))?;
    writer.block(block::BUNDLE_TAGS, |writer| {
        numbering.bundle_tags.order().iter().for_each(|tag| writer.text_record(codes::STRING_ENTRY, &[], tag));
    });
    writer.block(block::SYNC_SCOPES, |writer| {
        let names = numbering.scopes.order().iter().map(|&scope| module.sync_scope_name(scope));
        names.for_each(|name| writer.text_record(codes::STRING_ENTRY, &[], name));
    });
    Ok(strings)
}

/// The blocks of all bodies, in parts.
fn bodies<'a>(numbering: &'a Numbering<'a>, info: &'a BlockInfo) -> Vec<Result<Writer<'a>>> {
    let module = numbering.module;
    let start = || (BodyWriter::new(numbering, info), Writer::part_of(block::MODULE, info));
    let parts = module.par_bodies().try_fold(start, |(mut bodies, mut part), (function, body)| -> Result<_> {
        let locate = |error: Error| error.within(format_args!("function {:?}", module[function].name()));
        part.block(block::FUNCTION, |part| bodies.write(function, body, part)).map_err(locate)?;
        Ok((bodies, part))
    });
    parts.map(|result| result.map(|(_, part)| part)).collect()
}
