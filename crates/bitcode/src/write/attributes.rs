//! Attribute lists, and the groups that they are made of: a set at a position.

use pointee_bitstream::Writer;
use pointee_ir::attribute::{MemoryEffects, MemoryPlace};
use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Feature, Version, Vocabulary};

use super::constants::encode_range;
use super::numbering::Numbering;
use super::tables::Sparse;
use crate::Error;
use crate::codes::attribute::{self as code, form};
use crate::codes::block;
use crate::encoding::{Encoding, MEMORY_VERSION_SHIFT, encode_signed};
use crate::error::Result;

pub fn write(numbering: &Numbering<'_>, writer: &mut Writer<'_>) -> Result {
    let attrs = &numbering.module.attrs;
    let mut groups = Sparse::default();
    let list_record = |&list: &AttrList| -> Vec<u64> {
        let positions = [code::FUNCTION_POSITION].into_iter().chain(0..);
        let sets = positions.zip(attrs[list].sets().map(|(_, set)| set)).filter(|&(_, set)| set != AttrSet::EMPTY);
        sets.map(|group| u64::from(groups.add(group)) + 1).collect()
    };
    let lists: Vec<_> = numbering.attributes.order()[1..].iter().map(list_record).collect();
    let holds_zero = |attribute: &&Attribute| matches!(attribute, Attribute::String { key, value } if key.contains(&0) || value.contains(&0));
    if let Some(Attribute::String { key, .. }) =
        groups.order().iter().flat_map(|&(_, set)| &attrs[set]).find(holds_zero)
    {
        return Err(Error::unwritable(format_args!("the attribute {key:?} holds a zero byte, which would end it")));
    }
    writer.block(block::ATTRIBUTE_GROUPS, |writer| {
        for (id, &(position, set)) in (1..).zip(groups.order()) {
            let mut record = vec![id, position.into()];
            attrs[set].iter().for_each(|attribute| encode(numbering, attribute, &mut record));
            writer.record(code::GROUP, &record);
        }
    });
    writer.block(block::ATTRIBUTE_LISTS, |writer| lists.iter().for_each(|list| writer.record(code::LIST, list)));
    Ok(())
}

fn encode(numbering: &Numbering<'_>, attribute: &Attribute, record: &mut Vec<u64>) {
    let (kind, value) = match attribute {
        Attribute::Known(kind, value) => (*kind, value),
        Attribute::String { key, value } => {
            let strings = &[key, value][..if value.is_empty() { 1 } else { 2 }];
            record.push(if value.is_empty() { form::KEY } else { form::KEY_VALUE });
            return record.extend(strings.iter().flat_map(|string| string.iter().chain(&[0])).map(|&c| u64::from(c)));
        }
    };
    let (version, code) = (numbering.module.dialect.version, kind.code().into());
    match *value {
        AttrValue::Int(_) if kind == AttrKind::UwTable && version.lacks(Feature::UnwindTableKinds) => {
            record.extend([form::FLAG, code])
        }
        AttrValue::Int(number) if kind == AttrKind::Memory => {
            record.extend([form::INT, code, memory(MemoryEffects(number), version)]);
        }
        AttrValue::Int(number) => record.extend([form::INT, code, number]),
        AttrValue::Type(ty) if Feature::of_stated_type(kind).is_none_or(|spellings| version.has(spellings.stated)) => {
            record.extend([form::TYPE, code, numbering.types.number(ty)]);
        }
        AttrValue::None if kind == AttrKind::DeadOnReturn && version.has(Feature::SizedDeadOnReturn) => {
            record.extend([form::INT, code, code::ALL_BYTES]);
        }
        AttrValue::None | AttrValue::Type(_) => record.extend([form::FLAG, code]),
        AttrValue::Range(start, end) => {
            record.extend([form::RANGE, code]);
            encode_range(numbering.module, [start, end], record);
        }
        AttrValue::RangeList(ref ranges) => {
            record.extend([form::RANGE_LIST, code, ranges.len() as u64, 64]);
            record.extend(ranges.iter().flat_map(|&(start, end)| [start, end]).map(encode_signed));
        }
    }
}

/// The places that the version has, side by side.
fn memory(effects: MemoryEffects, version: Version) -> u64 {
    let places = MemoryPlace::ALL.iter().filter(|place| place.versions().contains(version));
    let bits: u64 = (0..).zip(places).map(|(index, &place)| u64::from(effects.at(place).code()) << (2 * index)).sum();
    let layout = u64::from(version.has(Encoding::ErrnoInMemory)) + u64::from(version.has(Encoding::TargetInMemory));
    bits | layout << MEMORY_VERSION_SHIFT
}
