//! Decodes every record of a bitcode file on one thread, and counts them. The benchmark holds each job against this.

use pointee_bitstream::{Block, BlockInfo, Entry, Error};

const MAGIC_BYTES: usize = 4;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = std::fs::read(std::env::args_os().nth(1).ok_or("usage: walk FILE.bc")?)?;
    let (mut offset, mut records) = (MAGIC_BYTES, 0);
    while offset < stream.len() {
        let block = Block::top_level(&stream, offset)?;
        records += walk(block, &BlockInfo::new())?;
        offset = block.range().end;
    }
    println!("{records} records");
    Ok(())
}

fn walk(block: Block<'_>, info: &BlockInfo) -> Result<u64, Error> {
    let (mut reader, mut inner_info, mut records) = (block.enter(info), None, 0);
    while let Some(entry) = reader.next_entry()? {
        match entry {
            Entry::Record(record) => {
                std::hint::black_box(record);
                records += 1;
            }
            Entry::Block(inner) if inner.id == BlockInfo::ID => inner_info = Some(BlockInfo::read(inner)?),
            Entry::Block(inner) => records += walk(inner, inner_info.as_ref().unwrap_or(info))?,
        }
    }
    Ok(records)
}
