//! Attribute groups, and the lists that functions and calls make of them.

use foldhash::HashMap;
use pointee_ir::attribute::{AttrListData, MemoryEffects, MemoryPlace, ModRef, Shape};
use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Dating, Feature, Module, Value, Vocabulary};

use super::constants::offset_range;
use super::record::{Operands, each_record, undefined, unknown, word};
use super::types::integer_width;
use super::{Context, Deferred};
use crate::codes::attribute::{self as code, form};
use crate::codes::block;
use crate::encoding::MEMORY_VERSION_SHIFT;
use crate::error::Result;

/// The `uwtable` of the versions in which it has no number.
const ASYNCHRONOUS_UNWIND_TABLE: u64 = 2;

/// The lists that some blocks of groups and of lists define.
pub(super) fn read(blocks: &[Deferred<'_>], context: Context<'_>, dating: &mut Dating) -> Result<Vec<AttrList>> {
    let mut reader = AttributeReader { context, module: context.module, dating, groups: HashMap::default() };
    let mut lists = Vec::new();
    for id in [block::ATTRIBUTE_GROUPS, block::ATTRIBUTE_LISTS] {
        for Deferred { block, info } in blocks.iter().filter(|deferred| deferred.block.id == id) {
            each_record(*block, info, |record| {
                let mut operands = Operands(record.operands);
                match record.code {
                    code::GROUP => {
                        let (id, group) = (operands.next()?, (operands.next()? as u32, reader.group(operands)?));
                        reader.groups.insert(id, group);
                    }
                    code::LIST | code::LIST_OLD => lists.push(reader.list(record.code == code::LIST, operands)?),
                    other => return Err(unknown("attribute record", other)),
                }
                Ok(())
            })?;
        }
    }
    Ok(lists)
}

struct AttributeReader<'a> {
    context: Context<'a>,
    module: &'a Module,
    dating: &'a mut Dating,
    /// Each set, with the position that it is for.
    groups: HashMap<u64, (u32, AttrSet)>,
}

impl AttributeReader<'_> {
    fn list(&mut self, of_groups: bool, mut operands: Operands<'_>) -> Result<AttrList> {
        let (attrs, mut list) = (&self.module.attrs, AttrListData::default());
        while let Some(first) = operands.optional() {
            let (position, set) = match of_groups {
                true => *self.groups.get(&first).ok_or_else(|| undefined("attribute group", first))?,
                false => (first as u32, self.bit_set(operands.next()?)),
            };
            let slot = match position {
                code::FUNCTION_POSITION => &mut list.function,
                0 => &mut list.result,
                _ => {
                    // A list takes room for the parameters that have no attributes too.
                    self.context.spend((position as usize).saturating_sub(list.params.len()) * size_of::<AttrSet>())?;
                    list.param_mut(position as usize - 1)
                }
            };
            *slot = if *slot == AttrSet::EMPTY { set } else { self.union(*slot, set)? };
        }
        Ok(attrs.list(list))
    }

    fn union(&self, first: AttrSet, second: AttrSet) -> Result<AttrSet> {
        let attrs = &self.module.attrs;
        let both = || attrs[first].iter().chain(&attrs[second]);
        let size = |attribute: &Attribute| match attribute {
            Attribute::String { key, value } => key.len() + value.len(),
            Attribute::Known(_, AttrValue::RangeList(ranges)) => size_of_val(&**ranges),
            Attribute::Known(..) => 0,
        };
        self.context.spend(both().map(|attribute| size_of_val(attribute) + size(attribute)).sum())?;
        Ok(attrs.set(both().cloned()))
    }

    fn group(&mut self, mut operands: Operands<'_>) -> Result<AttrSet> {
        let mut attributes = Vec::new();
        while let Some(form) = operands.optional() {
            attributes.push(match form {
                form::KEY => Attribute::string(operands.terminated()?, ""),
                form::KEY_VALUE => Attribute::string(operands.terminated()?, operands.terminated()?),
                _ => {
                    let kind: AttrKind = word(operands.next()?, "attribute")?;
                    self.dating.note(kind.versions());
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
                self.dating.note(Feature::of_stated_type(kind).map_or(Feature::BareByVal, |spellings| spellings.bare));
                AttrValue::None
            }
            (form::INT, Shape::Int) if kind == AttrKind::Memory => AttrValue::Int(self.memory(operands.next()?)?.0),
            (form::INT, Shape::Int) => AttrValue::Int(operands.next()?),
            (form::INT, _) if kind == AttrKind::DeadOnReturn => {
                self.dating.note(Feature::SizedDeadOnReturn);
                Some(operands.next()?).filter(|&bytes| bytes != code::ALL_BYTES).map_or(AttrValue::None, AttrValue::Int)
            }
            (form::TYPE, Shape::Type) => {
                self.dating
                    .note(Feature::of_stated_type(kind).map_or(Feature::TypedByVal, |spellings| spellings.stated));
                AttrValue::Type(self.context.ty(operands.next()?)?)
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
                accessed.for_each(|place| self.dating.note(place.versions()));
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
        Ok((self.context.integer(ty, start)?, self.context.integer(ty, end)?))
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
        self.dating.note(Feature::PackedAttributes);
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
