//! Writing blocks and records.

use crate::{Abbreviation, BlockInfo, Encoding, Rest, SET_BLOCK_ID, Sink, TOP_LEVEL_WIDTH, builtin};

/// Writes a stream, or a part of one block that is [appended](Self::append) later.
#[derive(Debug)]
pub struct Writer<'a> {
    /// The bytes before those of the sink.
    pieces: Vec<Vec<u8>>,
    sink: Sink,
    info: &'a BlockInfo,
    scope: Scope<'a>,
}

/// How the entries of the current block are written.
#[derive(Clone, Copy, Debug)]
struct Scope<'a> {
    width: u32,
    abbreviations: &'a [Abbreviation],
}

impl<'a> Scope<'a> {
    fn of(block: u32, info: &'a BlockInfo) -> Self {
        let abbreviations = info.of(block);
        Self { width: Self { width: 0, abbreviations }.blob_id().ilog2() + 1, abbreviations }
    }

    /// The id after those of the block's abbreviations, which is kept for a blob.
    fn blob_id(self) -> u64 {
        builtin::COUNT + self.abbreviations.len() as u64
    }
}

impl<'a> Writer<'a> {
    /// A stream that starts with four bytes of magic. Call [`block_info`](Self::block_info) before the first
    /// block for which `info` has abbreviations.
    pub fn new(magic: [u8; 4], info: &'a BlockInfo) -> Self {
        let mut sink = Sink::default();
        sink.align().extend(magic);
        Self { pieces: Vec::new(), sink, info, scope: Scope { width: TOP_LEVEL_WIDTH, abbreviations: &[] } }
    }

    /// A writer of entries for a kind of block.
    pub fn part_of(block: u32, info: &'a BlockInfo) -> Self {
        Self { pieces: Vec::new(), sink: Sink::default(), info, scope: Scope::of(block, info) }
    }

    /// Moves the records of a part here.
    pub fn append(&mut self, part: &mut Writer<'_>) {
        self.sink.append(&mut part.sink);
    }

    /// Takes over a part that is all blocks, without copying it. It must follow a block or another such part.
    pub fn adopt(&mut self, part: Writer<'_>) {
        self.pieces.push(std::mem::take(self.sink.align()));
        self.pieces.extend(part.finish());
    }

    /// The bytes of the stream, in pieces.
    pub fn finish(mut self) -> Vec<Vec<u8>> {
        self.pieces.push(std::mem::take(self.sink.align()));
        self.pieces
    }

    /// Writes a block with whatever `content` writes.
    pub fn block<R>(&mut self, id: u32, content: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.scope, Scope::of(id, self.info));
        self.sink.fixed(builtin::ENTER_BLOCK, outer.width);
        self.sink.vbr(id.into(), 8);
        self.sink.vbr(self.scope.width.into(), 4);
        let bytes = self.sink.align();
        bytes.extend([0; 4]);
        let (start, piece) = (bytes.len(), self.pieces.len());
        let result = content(self);
        self.sink.fixed(builtin::END_BLOCK, self.scope.width);
        let last = self.sink.align();
        let words = ((self.pieces[piece..].iter().map(Vec::len).sum::<usize>() + last.len() - start) / 4) as u32;
        self.pieces.get_mut(piece).unwrap_or(last)[start - 4..start].copy_from_slice(&words.to_le_bytes());
        self.scope = outer;
        result
    }

    /// Writes the block that defines the abbreviations.
    pub fn block_info(&mut self) {
        self.block(BlockInfo::ID, |writer| {
            for (&block, abbreviations) in &writer.info.0 {
                writer.record(SET_BLOCK_ID, &[block.into()]);
                abbreviations.iter().for_each(|abbreviation| writer.define(abbreviation));
            }
        });
    }

    fn define(&mut self, abbreviation: &Abbreviation) {
        self.sink.fixed(builtin::DEFINE_ABBREVIATION, self.scope.width);
        abbreviation.write_definition(&mut self.sink);
    }

    /// Writes a record, with the first abbreviation that fits it if one does.
    pub fn record(&mut self, code: u32, operands: &[u64]) {
        let (sink, Scope { width, abbreviations }) = (&mut self.sink, self.scope);
        let Some(index) = abbreviations.iter().position(|abbreviation| abbreviation.fits(code, operands)) else {
            sink.fixed(builtin::UNABBREVIATED, width);
            sink.vbr6(code.into());
            sink.vbr6(operands.len() as u64);
            return operands.iter().for_each(|&operand| sink.vbr6(operand));
        };
        let abbreviation = &abbreviations[index];
        sink.fixed(builtin::COUNT + index as u64, width);
        abbreviation.operands.iter().zip(operands).for_each(|(encoding, &operand)| encoding.write(operand, sink));
        if let Rest::Array(element) = abbreviation.rest {
            let rest = &operands[abbreviation.operands.len()..];
            sink.vbr6(rest.len() as u64);
            rest.iter().for_each(|&operand| element.write(operand, sink));
        }
    }

    /// Writes a record whose operands end with the bytes of a string.
    pub fn text_record(&mut self, code: u32, operands: &[u64], text: &[u8]) {
        let all: Vec<_> = operands.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect();
        self.record(code, &all);
    }

    /// Writes a record with a blob made of some pieces. A block can have one such record.
    pub fn blob_record<'b>(&mut self, code: u32, operands: &[u64], pieces: impl Iterator<Item = &'b [u8]> + Clone) {
        let encodings = vec![Encoding::Vbr(6); operands.len()];
        self.define(&Abbreviation { code: Encoding::Literal(code.into()), operands: encodings, rest: Rest::Blob });
        self.sink.fixed(self.scope.blob_id(), self.scope.width);
        let length = pieces.clone().map(<[u8]>::len).sum();
        operands.iter().chain(&[length as u64]).for_each(|&operand| self.sink.vbr6(operand));
        let bytes = self.sink.align();
        bytes.reserve(length);
        pieces.for_each(|piece| bytes.extend_from_slice(piece));
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
}
