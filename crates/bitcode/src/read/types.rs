//! The type table.

use foldhash::HashSet;
use pointee_bitstream::{Block, BlockInfo};
use pointee_ir::limits::{MAX_INTEGER_BITS, MAX_NESTING, MAX_TYPE_PARTS};
use pointee_ir::{
    BString, Dating, Feature, FloatKind, Module, Pointers, Signature, StructBody, TargetType, Type, TypeKind,
    Vocabulary,
};

use super::record::{Operands, address_space, check_name, each_record, entry, text, undefined, word};
use crate::codes::ty as code;
use crate::error::Result;

/// Reads the table, lists its structs in the module, and settles whether pointers are typed.
pub fn read(block: Block<'_>, info: &BlockInfo, module: &mut Module, dating: &mut Dating) -> Result<Vec<Type>> {
    let mut table = TypeTable { types: declare_structs(block, info, module)?, module, dating };
    let (mut next, mut name) = (0, BString::default());
    each_record(block, info, |record| {
        match record.code {
            code::COUNT => {}
            code::NAME => name = text(record.operands),
            _ => {
                table.types[next] = Some(table.define(next, record.code, Operands(record.operands), &name)?);
                next += 1;
            }
        }
        Ok(())
    })?;
    Ok(table.types.into_iter().flatten().collect())
}

/// A slot for each type, filled for the named structs, since only they may be used before their record.
fn declare_structs(block: Block<'_>, info: &BlockInfo, module: &mut Module) -> Result<Vec<Option<Type>>> {
    let (mut types, mut names, mut name) = (Vec::new(), HashSet::default(), BString::default());
    let (mut typed, mut opaque) = (false, false);
    each_record(block, info, |record| {
        match record.code {
            code::COUNT => {}
            code::NAME => name = text(record.operands),
            code::NAMED_STRUCT | code::OPAQUE_STRUCT => {
                let mut name = std::mem::take(&mut name);
                check_name(&name)?;
                while !name.is_empty() && !names.insert(name.clone()) {
                    name.extend(format!(".{}", types.len()).bytes());
                }
                let ty = module.types.declare_struct(name);
                module.structs.push(ty);
                types.push(Some(ty));
            }
            other => {
                typed |= other == code::TYPED_POINTER;
                opaque |= other == code::OPAQUE_POINTER;
                if other == code::TARGET {
                    name.clear();
                }
                types.push(None);
            }
        }
        Ok(())
    })?;
    if typed || opaque {
        module.dialect.pointers = if opaque { Pointers::Opaque } else { Pointers::Typed };
    }
    Ok(types)
}

struct TypeTable<'a> {
    types: Vec<Option<Type>>,
    module: &'a Module,
    dating: &'a mut Dating,
}

impl TypeTable<'_> {
    fn get(&self, id: u64) -> Result<Type> {
        entry(&self.types, id, "type")?.ok_or_else(|| undefined("type", id))
    }

    fn list(&self, ids: &[u64]) -> Result<Box<[Type]>> {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    fn struct_body(&self, mut operands: Operands<'_>) -> Result<StructBody> {
        Ok(StructBody { packed: operands.flag()?, fields: self.list(operands.0)? })
    }

    fn define(&mut self, id: usize, code: u32, operands: Operands<'_>, name: &BString) -> Result<Type> {
        let types = &self.module.types;
        if let Some(named) = self.types[id] {
            if code == code::NAMED_STRUCT {
                types.define_struct(named, self.struct_body(operands)?);
            }
            return Ok(named);
        }
        let ty = types.intern(self.kind(code, operands, name)?);
        ensure!(types.extent(ty).depth <= MAX_NESTING, "a type nests deeper than {MAX_NESTING}");
        ensure!(types.extent(ty).parts <= MAX_TYPE_PARTS, "a type has more than {MAX_TYPE_PARTS} parts");
        Ok(ty)
    }

    fn kind(&mut self, code: u32, mut operands: Operands<'_>, name: &BString) -> Result<TypeKind> {
        Ok(match code {
            code::VOID => TypeKind::Void,
            code::LABEL => TypeKind::Label,
            code::METADATA => TypeKind::Metadata,
            code::TOKEN => TypeKind::Token,
            code::X86_MMX => {
                self.dating.note(Feature::X86Mmx);
                TypeKind::X86Mmx
            }
            code::X86_AMX => {
                self.dating.note(Feature::X86Amx);
                TypeKind::X86Amx
            }
            code::INT => TypeKind::Int(integer_width(operands.next()?)?),
            code::BYTE => {
                self.dating.note(Feature::ByteTypes);
                TypeKind::Byte(integer_width(operands.next()?)?)
            }
            code::TYPED_POINTER => {
                let pointee = self.get(operands.next()?)?;
                let can_be_pointee = ![Type::VOID, Type::LABEL, Type::METADATA, Type::TOKEN].contains(&pointee);
                ensure!(can_be_pointee, "a pointer points to a type that has no values in memory");
                let pointee = self.module.dialect.is_typed().then_some(pointee);
                TypeKind::Pointer { pointee, space: address_space(operands.or_zero())? }
            }
            code::OPAQUE_POINTER => {
                self.dating.note(Feature::OpaquePointers);
                TypeKind::Pointer { pointee: None, space: address_space(operands.next()?)? }
            }
            code::ARRAY => TypeKind::Array { length: operands.next()?, element: self.get(operands.next()?)? },
            code::VECTOR => {
                let (lanes, element, scalable) =
                    (operands.next()?, self.get(operands.next()?)?, operands.or_zero() != 0);
                let Ok(lanes @ 1..) = u32::try_from(lanes) else { bail!("a vector cannot have {lanes} lanes") };
                if scalable {
                    self.dating.note(Feature::ScalableVectors);
                }
                TypeKind::Vector { element, lanes, scalable }
            }
            code::LITERAL_STRUCT => TypeKind::Struct(self.struct_body(operands)?),
            code::FUNCTION | code::FUNCTION_OLD => {
                let variadic = operands.flag()?;
                operands.take((code == code::FUNCTION_OLD).into())?;
                let result = self.get(operands.next()?)?;
                TypeKind::Function(Signature { result, params: self.list(operands.0)?, variadic })
            }
            code::TARGET => {
                self.dating.note(Feature::TargetTypes);
                let types = self.list(operands.counted()?)?;
                let Ok(integers) = operands.0.iter().map(|&integer| u32::try_from(integer)).collect() else {
                    bail!("a parameter of a target type has more than 32 bits")
                };
                TypeKind::Target(Box::new(TargetType { name: name.clone(), types, integers }))
            }
            _ => {
                let kind: FloatKind = word(code.into(), "type record")?;
                self.dating.note(kind.versions());
                TypeKind::Float(kind)
            }
        })
    }
}

pub fn integer_width(bits: u64) -> Result<u32> {
    ensure!((1..=MAX_INTEGER_BITS.into()).contains(&bits), "an integer cannot have {bits} bits");
    Ok(bits as u32)
}
