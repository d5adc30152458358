//! The newest feature that a part of a module needs, whatever its own parts need.
//!
//! The verifier rejects a part whose feature its version lacks, and the lowering replaces or refuses it.

use bstr::ByteSlice;

use super::Feature::{self, *};
use crate::attribute::Places;
use crate::{
    Align, AttrKind, AttrValue, Attribute, Body, CastOp, ConstData, ConstKind, DllStorage, GlobalData, GlobalKind,
    InRange, Inst, Linkage, Module, Op, Type, TypeKind, Types, Value,
};

pub fn of_type(types: &Types, ty: Type) -> Option<Feature> {
    let is_scalable = |&ty: &Type| matches!(types.lanes(ty), Some((_, true)));
    match &types[ty] {
        TypeKind::Byte(_) => Some(ByteTypes),
        TypeKind::X86Amx => Some(X86Amx),
        TypeKind::Target(_) => Some(TargetTypes),
        TypeKind::Vector { element, .. } if matches!(types[*element], TypeKind::Target(_)) => Some(TargetTypeLanes),
        TypeKind::Vector { scalable: true, .. } => Some(ScalableVectors),
        TypeKind::Array { element, .. } if is_scalable(element) => Some(ScalableElements),
        _ if types.struct_body(ty)?.fields.iter().any(is_scalable) => Some(ScalableFields),
        _ => None,
    }
}

pub fn of_constant(module: &Module, constant: &ConstData) -> Option<Feature> {
    match &constant.kind {
        ConstKind::Poison => Some(Poison),
        ConstKind::DsoLocalEquivalent(_) => Some(DsoLocalEquivalent),
        ConstKind::NoCfi(_) => Some(NoCfi),
        ConstKind::PtrAuth(operands) if operands.len() > 4 => Some(DeactivationSymbols),
        ConstKind::PtrAuth(_) => Some(SignedPointers),
        ConstKind::BlockAddress { .. } if module.types.address_space(constant.ty) != Some(0) => {
            Some(BlockAddressSpaces)
        }
        ConstKind::InlineAsm(asm) if asm.unwinds => Some(UnwindingAsm),
        ConstKind::Expr(expr) if matches!(expr.in_range, Some(InRange::Offsets { .. })) => Some(InRangeOffsets),
        _ => None,
    }
}

/// What an attribute needs beyond its keyword.
pub fn of_attribute(place: Places, attribute: &Attribute) -> Option<Feature> {
    match attribute {
        Attribute::Known(AttrKind::AlignStack, _) if place == Places::PARAM => Some(StackAlignedParams),
        Attribute::Known(AttrKind::AlignStack, _) if place == Places::RESULT => Some(StackAlignedResults),
        Attribute::Known(AttrKind::NoFree, _) if place == Places::PARAM => Some(NoFreeParams),
        Attribute::Known(AttrKind::DeadOnReturn, AttrValue::Int(_)) => Some(SizedDeadOnReturn),
        &Attribute::Known(AttrKind::Align, AttrValue::Int(bytes)) => of_alignment(Align::from_bytes(bytes)),
        _ => None,
    }
}

/// A global has many properties, and each may need its own.
pub fn of_global(module: &Module, data: &GlobalData) -> impl Iterator<Item = Feature> + use<> {
    let is_elsewhere = module.types.address_space(data.ty) != Some(0);
    let own = match &data.kind {
        GlobalKind::Function(function) if function.preferred_align.is_some() => Some(PreferredAlignments),
        GlobalKind::Variable(variable) if variable.sanitizers != 0 => Some(SanitizerMarks),
        GlobalKind::Alias { .. } if data.linkage == Linkage::AvailableExternally => Some(AvailableAliases),
        _ => None,
    };
    let space = match data.kind {
        GlobalKind::Function(_) if is_elsewhere => Some(CodeSpaces),
        _ => None,
    };
    let is_weak_import = data.linkage == Linkage::ExternWeak && data.dll_storage == Some(DllStorage::Import);
    let import = is_weak_import.then_some(WeakImports);
    let partition = (!data.partition.is_empty()).then_some(Partitions);
    [own, space, import, partition, of_alignment(data.align)].into_iter().flatten()
}

/// What an instruction needs beyond its opcode, flags, types and constants.
#[inline]
pub fn of_instruction(module: &Module, body: &Body, inst: Inst) -> Option<Feature> {
    let (types, ty) = (&module.types, body[inst].ty);
    let operand_type = || Some(module.type_of(body, *body.operands(inst).first()?));
    let is_non_integral =
        |ty| types.address_space(ty).is_some_and(|space| module.data_layout().pointer(space).unstable);
    match body[inst].op {
        Op::Alloca { align, .. } => {
            let is_elsewhere = types.address_space(ty) != Some(module.data_layout().alloca_space);
            of_alignment(align).or(is_elsewhere.then_some(AllocaSpaces))
        }
        Op::Cast(CastOp::IntToPtr) if is_non_integral(ty) => Some(NonIntegralCasts),
        Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) if is_non_integral(operand_type()?) => Some(NonIntegralCasts),
        Op::Cast(CastOp::BitCast) if types.is_pointer(ty) && types.lanes(operand_type()?).is_some() => {
            Some(LaneBitCasts)
        }
        Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) if !body.calls[id].bundles.is_empty() => {
            let is_metadata = |input: &Value| input.as_metadata().is_some() || input.as_wrapped().is_some();
            body.call(inst)?.bundle_inputs.iter().any(is_metadata).then_some(MetadataInBundles)
        }
        _ => None,
    }
}

/// What one specification of a data layout needs, such as `p1:32:32`.
pub fn of_layout_spec(spec: &[u8]) -> Option<Feature> {
    let is_odd = |bits: &[u8]| bits.to_str().is_ok_and(|bits| bits.parse::<u32>().is_ok_and(|bits| bits % 8 != 0));
    match spec {
        [b'F', ..] => Some(FunctionPointerAlignments),
        [b'G', ..] => Some(GlobalSpaces),
        b"m:a" => Some(XcoffMangling),
        b"m:l" => Some(GoffMangling),
        [b'p', b'e', ..] | [b'p', b'u', b'e', ..] => Some(ExternalPointerState),
        [b'p', b'u', ..] => Some(UnstablePointers),
        [b'p', ..] if spec.contains(&b'(') => Some(NamedPointerSpecs),
        [b'p', ..] if spec.split_str(":").skip(1).any(is_odd) => Some(OddPointerWidths),
        _ => None,
    }
}

#[inline]
pub fn of_alignment(align: Option<Align>) -> Option<Feature> {
    (align? > Align::MAX_BEFORE_LLVM_14).then_some(LargeAlignments)
}
