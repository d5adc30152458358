//! Attribute groups, and the lists that functions and calls make of them.

use foldhash::HashMap;
use pointee_bitstream::{Block, BlockInfo};
use pointee_ir::attribute::{AttrListData, MemoryEffects, MemoryPlace, ModRef, Shape};
use pointee_ir::limits::MAX_TYPE_PARTS;
use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Module, Type, Value, Vocabulary};

use super::constants::{offset_range, wide_int};
use super::dialect::Evidence;
use super::record::{Operands, each_record, entry, undefined, unknown, word};
use super::types::integer_width;
use crate::codes::attribute::{self as code, form};
use crate::codes::block;
use crate::encoding::{MEMORY_VERSION_SHIFT, states_type_since};
use crate::error::Result;

/// The `uwtable` of the versions in which it has no number.
const ASYNCHRONOUS_UNWIND_TABLE: u64 = 2;

pub struct AttributeReader<'a> {
    pub module: &'a Module,
    pub types: &'a [Type],
    pub evidence: &'a mut Evidence,
}

impl AttributeReader<'_> {
    /// The lists that some blocks of groups and of lists define.
    pub fn read(&mut self, blocks: &[Block<'_>], info: &BlockInfo) -> Result<Vec<AttrList>> {
        let mut groups = HashMap::default();
        for &block in blocks.iter().filter(|block| block.id == block::ATTRIBUTE_GROUPS) {
            each_record(block, info, |record| {
                if record.code == code::GROUP {
                    let mut operands = Operands(record.operands);
                    groups.insert(operands.next()?, (operands.next()? as u32, self.group(operands)?));
                }
                Ok(())
            })?;
        }

        let mut lists = Vec::new();
        for &block in blocks.iter().filter(|block| block.id == block::ATTRIBUTE_LISTS) {
            // A list names only the parameters that have attributes, but takes room for all before them.
            let mut room = MAX_TYPE_PARTS as usize + block.range().len() * 256;
            each_record(block, info, |record| {
                let mut list = AttrListData::default();
                let mut operands = Operands(record.operands);
                while let Some(first) = operands.optional() {
                    let (position, set) = match record.code {
                        code::LIST => *groups.get(&first).ok_or_else(|| undefined("attribute group", first))?,
                        code::LIST_OLD => (first as u32, self.bit_set(operands.next()?)),
                        other => return Err(unknown("attribute record", other)),
                    };
                    let slot = match position {
                        code::FUNCTION_POSITION => &mut list.function,
                        0 => &mut list.result,
                        _ if position as usize <= room => list.param_mut(position as usize - 1),
                        _ => bail!("there are attributes for parameter {position}, which cannot exist"),
                    };
                    let attrs = &self.module.attrs;
                    let both = || attrs.set(attrs[*slot].iter().chain(&attrs[set]).cloned());
                    *slot = if *slot == AttrSet::EMPTY { set } else { both() };
                }
                room -= list.params.len();
                lists.push(self.module.attrs.list(list));
                Ok(())
            })?;
        }
        Ok(lists)
    }

    fn group(&mut self, mut operands: Operands<'_>) -> Result<AttrSet> {
        let mut attributes = Vec::new();
        while let Some(form) = operands.optional() {
            attributes.push(match form {
                form::KEY => Attribute::string(operands.terminated()?, ""),
                form::KEY_VALUE => Attribute::string(operands.terminated()?, operands.terminated()?),
                _ => {
                    let kind: AttrKind = word(operands.next()?, "attribute")?;
                    self.evidence.note(kind.versions());
                    Attribute::Known(kind, self.value(kind, form, &mut operands)?)
                }
            });
        }
        Ok(self.module.attrs.set(attributes))
    }

    fn value(&mut self, kind: AttrKind, form: u64, operands: &mut Operands<'_>) -> Result<AttrValue> {
        Ok(match (form, kind.shape()) {
            (form::FLAG, Shape::Flag) => AttrValue::None,
            (form::FLAG, _) if kind == AttrKind::UwTable => AttrValue::Int(ASYNCHRONOUS_UNWIND_TABLE),
            (form::FLAG | form::NO_TYPE, Shape::Type) => {
                self.evidence.until(if kind == AttrKind::InAlloca { 12 } else { 11 });
                AttrValue::None
            }
            (form::INT, Shape::Int) if kind == AttrKind::Memory => AttrValue::Int(self.memory(operands.next()?)?.0),
            (form::INT, Shape::Int) => AttrValue::Int(operands.next()?),
            (form::INT, _) if kind == AttrKind::DeadOnReturn => {
                self.evidence.since(23);
                Some(operands.next()?).filter(|&bytes| bytes != code::ALL_BYTES).map_or(AttrValue::None, AttrValue::Int)
            }
            (form::TYPE, Shape::Type) => {
                self.evidence.since(states_type_since(kind));
                AttrValue::Type(*entry(self.types, operands.next()?, "type")?)
            }
            (form::RANGE, Shape::Range) => {
                let (start, end) = self.range(operands)?;
                AttrValue::Range(start, end)
            }
            (form::RANGE_LIST, Shape::RangeList) => {
                let (count, bits) = (operands.next()?, operands.next()?);
                AttrValue::RangeList((0..count).map(|_| offset_range(bits, operands)).collect::<Result<_>>()?)
            }
            _ => bail!("`{}` cannot be stored in form {form}", kind.keyword()),
        })
    }

    fn memory(&mut self, number: u64) -> Result<MemoryEffects> {
        let effects = MemoryEffects(number & ((1 << MEMORY_VERSION_SHIFT) - 1));
        match number >> MEMORY_VERSION_SHIFT {
            // `errno` was part of the other memory, which stood in its place.
            0 => Ok(MemoryEffects(effects.0 & 0x3f).with(MemoryPlace::Other, effects.at(MemoryPlace::Errno))),
            1 | 2 => {
                let accessed = MemoryPlace::ALL.iter().filter(|&&place| effects.at(place) != ModRef::None);
                accessed.for_each(|place| self.evidence.note(place.versions()));
                Ok(effects)
            }
            version => Err(unknown("`memory` layout", version)),
        }
    }

    fn range(&self, operands: &mut Operands<'_>) -> Result<(Value, Value)> {
        let bits = integer_width(operands.next()?)?;
        let ty = self.module.types.int(bits);
        if bits <= 64 {
            return Ok((self.module.int(ty, operands.signed()?), self.module.int(ty, operands.signed()?)));
        }
        let lengths = operands.next()?;
        let (start, end) = (operands.take(lengths & 0xffff_ffff)?, operands.take(lengths >> 32)?);
        Ok((wide_int(self.module, ty, start), wide_int(self.module, ty, end)))
    }

    /// The attributes of LLVM 3.2 and before, which are bits of one number.
    fn bit_set(&mut self, bits: u64) -> AttrSet {
        use AttrKind::*;
        #[rustfmt::skip]
        const FLAGS: [(u32, AttrKind); 32] = [
            (0, ZExt), (1, SExt), (2, NoReturn), (3, InReg), (4, StructRet), (5, NoUnwind), (6, NoAlias), (7, ByVal),
            (8, Nest), (9, ReadNone), (10, ReadOnly), (11, NoInline), (12, AlwaysInline), (13, OptimizeForSize),
            (14, StackProtect), (15, StackProtectReq), (32, NoCapture), (33, NoRedZone), (34, NoImplicitFloat),
            (35, Naked), (36, InlineHint), (40, ReturnsTwice), (42, NonLazyBind), (43, SanitizeAddress), (44, MinSize),
            (45, NoDuplicate), (46, StackProtectStrong), (47, SanitizeThread), (48, SanitizeMemory), (49, NoBuiltin),
            (50, Returned), (51, Cold),
        ];
        self.evidence.until(3);
        let numbers = [
            (Align, bits >> 16 & 0xffff),
            (AlignStack, 1 << (bits >> 37 & 7) >> 1),
            (UwTable, (bits >> 41 & 1) * ASYNCHRONOUS_UNWIND_TABLE),
        ];
        let flags = FLAGS.iter().filter(|&(bit, _)| bits >> bit & 1 == 1).map(|&(_, kind)| Attribute::flag(kind));
        let numbers = numbers.into_iter().filter(|&(_, number)| number != 0);
        self.module.attrs.set(flags.chain(numbers.map(|(kind, number)| Attribute::Known(kind, AttrValue::Int(number)))))
    }
}
