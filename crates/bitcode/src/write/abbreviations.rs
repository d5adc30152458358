//! The layouts of the commonest records. The writer falls back to the plain one wherever none fits.

use pointee_bitstream::Encoding::{Char6, Fixed, Literal, Vbr};
use pointee_bitstream::{BlockInfo, Encoding, Rest};
use pointee_ir::{DebugRecord, NodeKind, Opcode, Vocabulary};

use super::numbering::Numbering;
use crate::codes::{block, body, constant, metadata, name, ty};

const NUMBER: Encoding = Vbr(6);
const NUMBERS: Rest = Rest::Array(NUMBER);
const CHARACTERS: [Rest; 3] = [Rest::Array(Char6), Rest::Array(Fixed(7)), Rest::Array(Fixed(8))];

/// A number up to `count`.
fn up_to(count: usize) -> Encoding {
    Fixed(count.max(1).ilog2() + 1)
}

pub fn for_module(numbering: &Numbering<'_>) -> BlockInfo {
    let a_type = up_to(numbering.types.order().len());
    let node = up_to(numbering.metadata.count());
    let mut info = BlockInfo::new();

    let mut instruction = |code, operands: &[Encoding], rest| info.define(block::FUNCTION, code, operands, rest);
    instruction(body::SAME_LOCATION, &[], Rest::None);
    instruction(body::LOCATION, &[NUMBER, NUMBER, node, Literal(0)], Rest::None);
    instruction(body::LOCATION, &[NUMBER, NUMBER, node, node], Rest::None);
    instruction(Opcode::Load.code(), &[NUMBER, a_type, Fixed(3), Literal(0)], Rest::None);
    instruction(Opcode::Store.code(), &[NUMBER, NUMBER, Fixed(3), Literal(0)], Rest::None);
    instruction(Opcode::Gep.code(), &[Fixed(3), a_type], NUMBERS);
    instruction(Opcode::Call.code(), &[NUMBER, Fixed(16), a_type], NUMBERS);
    instruction(body::CAST, &[NUMBER, a_type, Fixed(4)], Rest::None);
    instruction(Opcode::Br.code(), &[NUMBER], Rest::None);
    instruction(Opcode::Br.code(), &[NUMBER; 3], Rest::None);
    instruction(Opcode::ICmp.code(), &[NUMBER, NUMBER, Fixed(6)], Rest::None);
    instruction(body::BINARY, &[NUMBER, NUMBER, Fixed(4)], Rest::None);
    instruction(body::BINARY, &[NUMBER, NUMBER, Fixed(4), Vbr(3)], Rest::None);
    instruction(Opcode::Phi.code(), &[a_type], NUMBERS);
    instruction(Opcode::Alloca.code(), &[a_type, a_type, NUMBER, Fixed(8)], Rest::None);
    for code in [body::DEBUG_VALUE_DIRECT, DebugRecord::Declare.code()] {
        instruction(code, &[NUMBER, node, node, NUMBER], Rest::None);
    }

    info.define(block::METADATA, NodeKind::Location.code(), &[Fixed(1), NUMBER, NUMBER, node, node], Rest::None);
    info.define(block::METADATA, metadata::VALUE, &[a_type, NUMBER], Rest::None);
    info.define(block::METADATA, metadata::TUPLE, &[], Rest::Array(node));
    info.define(block::ATTACHMENTS, metadata::ATTACHMENT, &[NUMBER, Vbr(3), node], Rest::None);

    info.define(block::CONSTANTS, constant::SET_TYPE, &[a_type], Rest::None);
    info.define(block::CONSTANTS, constant::INT, &[Vbr(8)], Rest::None);
    info.define(block::CONSTANTS, constant::AGGREGATE, &[], Rest::Array(up_to(numbering.value_count())));
    info.define(block::CONSTANTS, constant::STRING, &[], Rest::Array(Fixed(8)));

    info.define(block::TYPES, ty::TYPED_POINTER, &[a_type, Literal(0)], Rest::None);
    for code in [ty::FUNCTION, ty::LITERAL_STRUCT, ty::NAMED_STRUCT] {
        info.define(block::TYPES, code, &[Fixed(1)], Rest::Array(a_type));
    }

    for characters in CHARACTERS {
        info.define(block::CONSTANTS, constant::C_STRING, &[], characters);
        info.define(block::TYPES, ty::NAME, &[], characters);
        info.define(block::NAMES, name::VALUE, &[Vbr(8)], characters);
        info.define(block::NAMES, name::BLOCK, &[Vbr(8)], characters);
    }
    info
}
