//! What is written is read back, and damage gives an error.

use pointee_bitstream::Encoding::{Char6, Fixed, Literal, Vbr};
use pointee_bitstream::{Bits, Block, BlockInfo, Entry, Error, ErrorKind, Rest, Sink, Writer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const OUTER: u32 = 8;
const INNER: u32 = 9;

type Records = Vec<(u32, Vec<u64>)>;

fn abbreviations() -> BlockInfo {
    let mut info = BlockInfo::new();
    info.define(INNER, 0, &[Fixed(3), Literal(0)], Rest::None);
    info.define(INNER, 1, &[], Rest::Array(Char6));
    info.define(INNER, 1, &[Vbr(4)], Rest::Array(Fixed(32)));
    info.define(INNER, 2, &[Vbr(6)], Rest::Array(Vbr(8)));
    info
}

/// A stream whose inner block holds the records, each run of them written apart, and then a blob.
fn stream(runs: &[Records], blob: &[u8]) -> Vec<u8> {
    let info = abbreviations();
    let mut writer = Writer::new(*b"TEST", &info);
    writer.block(OUTER, |writer| {
        writer.block_info();
        writer.block(INNER, |writer| {
            for run in runs {
                let mut part = Writer::part_of(INNER, &info);
                run.iter().for_each(|(code, operands)| part.record(*code, operands));
                writer.append(&mut part);
            }
            writer.blob_record(9, &[], blob.chunks(3));
        });
    });
    writer.finish().concat()
}

/// The records of the inner block, with a blob's bytes as operands.
fn read(stream: &[u8]) -> Result<Records, Error> {
    let (none, mut info, mut records) = (BlockInfo::new(), BlockInfo::new(), Vec::new());
    let mut outer = Block::top_level(stream, 4)?.enter(&none);
    while let Some(entry) = outer.next_entry()? {
        let Entry::Block(block) = entry else { continue };
        if block.id == BlockInfo::ID {
            info = BlockInfo::read(block)?;
            continue;
        }
        let mut inner = block.enter(&info);
        while let Some(Entry::Record(record)) = inner.next_entry()? {
            let blob = record.blob.iter().map(|&byte| byte.into());
            records.push((record.code, record.operands.iter().copied().chain(blob).collect()));
        }
    }
    Ok(records)
}

fn number() -> impl Strategy<Value = u64> {
    prop_oneof![Just(0), 97u64..123, (any::<u64>(), 0..64).prop_map(|(bits, shift)| bits >> shift)]
}

fn runs() -> impl Strategy<Value = Vec<Records>> {
    vec(vec((0u32..4, vec(number(), 0..5)), 0..8), 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn records_come_back(runs in runs(), blob in vec(any::<u8>(), 0..12)) {
        let mut expected = runs.concat();
        expected.push((9, blob.iter().map(|&byte| byte.into()).collect()));
        prop_assert_eq!(read(&stream(&runs, &blob)), Ok(expected));
    }

    #[test]
    fn the_fast_six_bit_chunks_are_the_plain_ones(numbers in vec(number(), 1..20)) {
        let (mut fast, mut plain) = (Sink::default(), Sink::default());
        for &number in &numbers {
            fast.vbr6(number);
            plain.vbr(number, 6);
        }
        prop_assert_eq!(&*fast.align(), &*plain.align());
        let mut bits = Bits::new(plain.align());
        for number in numbers {
            prop_assert_eq!(bits.vbr6(), Ok(number));
        }
    }

    #[test]
    fn a_stream_that_is_cut_short_says_so(runs in runs(), end in any::<prop::sample::Index>()) {
        let stream = stream(&runs, b"blob");
        let end = 4 + end.index(stream.len() - 4);
        prop_assert_eq!(read(&stream[..end]).map_err(|error| error.kind), Err(ErrorKind::Truncated));
    }

    #[test]
    fn an_error_points_into_the_stream(runs in runs(), at in any::<prop::sample::Index>(), byte: u8) {
        let mut stream = stream(&runs, b"blob");
        *at.get_mut(&mut stream) = byte;
        prop_assert!(read(&stream).err().is_none_or(|error| error.offset <= stream.len()));
    }
}

#[test]
fn a_block_has_the_bits_that_the_format_gives() {
    let info = BlockInfo::new();
    let mut writer = Writer::new(*b"TEST", &info);
    writer.block(OUTER, |writer| writer.record(1, &[33]));
    // Enter (2 bits), id 8 (8), width 3 (4); one word; unabbreviated (3), code (6), count (6), two chunks, end.
    let header: u32 = 1 | 8 << 2 | 3 << 10;
    let content: u32 = 3 | 1 << 3 | 1 << 9 | 0b10_0001 << 15 | 1 << 21;
    assert_eq!(
        writer.finish().concat(),
        [*b"TEST", header.to_le_bytes(), 1u32.to_le_bytes(), content.to_le_bytes()].concat()
    );
}

#[test]
fn literals_cannot_stand_for_any_amount_of_operands() {
    let mut info = BlockInfo::new();
    info.define(INNER, 1, &[Literal(0); 200], Rest::None);
    let mut writer = Writer::new(*b"TEST", &info);
    writer.block(OUTER, |writer| {
        writer.block_info();
        writer.block(INNER, |writer| writer.record(1, &[0; 200]));
    });
    assert_eq!(read(&writer.finish().concat()).map_err(|error| error.kind), Err(ErrorKind::TooManyOperands));
}

#[test]
fn a_number_cannot_go_on_for_ever() {
    assert_eq!(Bits::new(&[0xff; 16]).vbr6(), Err(ErrorKind::NumberTooLong));
}
