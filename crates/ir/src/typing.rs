//! The type of each instruction's result, for instructions and constant expressions alike.
//!
//! No rule here needs a pointee. Only what the result depends on is checked; the verifier does the rest.

use crate::{AttrKind, AttrValue, Attribute, Body, CastOp, ConstKind, Module, Op, Type, TypeKind, Types, Value};

/// Why an operation has no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    #[error("this instruction states its own type")]
    Stated,
    #[error("an operand is missing")]
    MissingOperand,
    #[error("the base of a getelementptr must be a pointer or a vector of pointers")]
    BaseNotPointer,
    #[error("an index must be an integer or a vector of integers")]
    IndexNotInteger,
    #[error("the vectors of a getelementptr must have the same length")]
    LanesDiffer,
    #[error("a struct index must be an i32 constant, the same in every lane")]
    StructIndexNotConstant,
    #[error("the index is past the last member")]
    IndexOutOfRange,
    #[error("an index cannot step through a pointer")]
    ThroughPointer,
    #[error("an index steps into a type that has no members")]
    NoMembers,
    #[error("the operand must be a vector")]
    NotVector,
}

/// The result of an operation on `operands`, whose types `type_at` gives by position.
///
/// Casts, loads, allocas, phis, calls, `va_arg` and `landingpad` state their type instead.
#[inline]
pub fn result_type(
    module: &Module,
    op: Op,
    operands: &[Value],
    type_at: impl Fn(usize) -> Type,
) -> Result<Type, TypeError> {
    let types = &module.types;
    let operand =
        |index: usize| if index < operands.len() { Ok(type_at(index)) } else { Err(TypeError::MissingOperand) };
    match op {
        Op::FNeg | Op::Binary(_) | Op::Freeze | Op::InsertElement | Op::InsertValue => operand(0),
        Op::Select | Op::AtomicRmw(..) => operand(1),
        Op::ICmp(_) | Op::FCmp(_) => Ok(types.with_scalar(operand(0)?, Type::I1)),
        Op::CmpXchg { .. } => Ok(types.tuple([operand(1)?, Type::I1])),
        Op::ExtractElement => lane_type(types, operand(0)?),
        Op::ShuffleVector => {
            lane_type(types, operand(2)?)?;
            Ok(types.with_scalar(operand(2)?, lane_type(types, operand(0)?)?))
        }
        Op::ExtractValue => member_type(module, operand(0)?, &operands[1..]),
        Op::Gep { source } => {
            gep_type(module, source, operand(0)?, (1..operands.len()).map(|i| (type_at(i), operands[i])))
        }
        Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => Ok(Type::TOKEN),
        Op::Ret | Op::Br | Op::Switch | Op::IndirectBr | Op::Unreachable | Op::Resume => Ok(Type::VOID),
        Op::CleanupRet | Op::CatchRet | Op::Store(_) | Op::Fence(_) | Op::Debug(_) => Ok(Type::VOID),
        Op::Cast(_) | Op::Load(_) | Op::Alloca { .. } | Op::Phi | Op::VaArg | Op::LandingPad => Err(TypeError::Stated),
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => Err(TypeError::Stated),
    }
}

fn lane_type(types: &Types, vector: Type) -> Result<Type, TypeError> {
    types.lanes(vector).map(|_| types.scalar(vector)).ok_or(TypeError::NotVector)
}

/// The member that the indices of an `extractvalue` or `insertvalue` select.
pub fn member_type(module: &Module, aggregate: Type, indices: &[Value]) -> Result<Type, TypeError> {
    let types = &module.types;
    if indices.is_empty() {
        return Err(TypeError::MissingOperand);
    }
    indices.iter().try_fold(aggregate, |ty, &index| {
        let count = types.member_count(ty).filter(|_| types.is_aggregate(ty)).ok_or(TypeError::NoMembers)?;
        let index = module.as_unsigned(index).ok_or(TypeError::StructIndexNotConstant)?;
        types.member(ty, index).filter(|_| index < count).ok_or(TypeError::IndexOutOfRange)
    })
}

/// The result of a GEP: typed if its base is, and a vector if the base or any index is.
#[inline]
pub fn gep_type(
    module: &Module,
    source: Type,
    base: Type,
    indices: impl Iterator<Item = (Type, Value)>,
) -> Result<Type, TypeError> {
    let types = &module.types;
    let pointer = types.scalar(base);
    let TypeKind::Pointer { pointee, space } = types[pointer] else { return Err(TypeError::BaseNotPointer) };
    let (mut shape, mut reached) = (base, source);
    for (position, (ty, index)) in indices.enumerate() {
        if ty != Type::I32 && ty != Type::I64 {
            types.int_bits(types.scalar(ty)).ok_or(TypeError::IndexNotInteger)?;
            match (types.lanes(shape), types.lanes(ty)) {
                (Some(ours), Some(theirs)) if ours != theirs => return Err(TypeError::LanesDiffer),
                (None, Some(_)) => shape = ty,
                _ => {}
            }
        }
        if position > 0 {
            reached = gep_step(module, reached, index)?;
        }
    }
    let pointer = if pointee.is_some() { types.typed_pointer(reached, space) } else { pointer };
    Ok(types.with_scalar(shape, pointer))
}

/// The member of `ty` that a GEP's index other than the first selects.
#[inline]
pub fn gep_step(module: &Module, ty: Type, index: Value) -> Result<Type, TypeError> {
    match module.types[ty] {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Ok(element),
        TypeKind::Struct(_) | TypeKind::Named(_) => {
            let field = field_index(module, index).ok_or(TypeError::StructIndexNotConstant)?;
            module.types.member(ty, field.into()).ok_or(TypeError::IndexOutOfRange)
        }
        TypeKind::Pointer { .. } => Err(TypeError::ThroughPointer),
        _ => Err(TypeError::NoMembers),
    }
}

/// The field that an index into a struct names.
#[inline]
pub fn field_index(module: &Module, index: Value) -> Option<u32> {
    let lane = if module.constants.get(index)?.ty == Type::I32 {
        index
    } else {
        let fixed = matches!(module.types.lanes(module.constant_type(index)), Some((_, false)));
        module.uniform_lane(index).filter(|&lane| fixed && module.constant_type(lane) == Type::I32)?
    };
    module.as_unsigned(lane).map(|field| field as u32)
}

/// What one index of a GEP adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepOffset {
    /// A field of `parent`, this many bytes in.
    Field { parent: Type, field: u32, offset: u64 },
    /// `index` times the size of `element`.
    Scaled { element: Type, index: Value, stride: u64 },
}

/// What each index of a valid GEP adds, or `None` for one over a type without a fixed size.
pub fn gep_offsets<'a>(
    module: &'a Module,
    source: Type,
    indices: &'a [Value],
) -> impl Iterator<Item = Option<GepOffset>> + 'a {
    let mut reached = source;
    indices.iter().enumerate().map(move |(position, &index)| {
        let parent = reached;
        if position > 0 {
            reached = gep_step(module, parent, index).ok()?;
            if module.types.struct_body(parent).is_some() {
                let field = field_index(module, index)?;
                let offset = module.layout(parent).filter(|layout| !layout.scalable)?.offsets[field as usize];
                return Some(GepOffset::Field { parent, field, offset });
            }
        }
        Some(GepOffset::Scaled { element: reached, index, stride: module.size_of(reached)? })
    })
}

/// The bytes that a GEP with constant indices adds, wrapped to 64 bits rather than to the index width.
pub fn constant_gep_offset(module: &Module, source: Type, indices: &[Value]) -> Option<i64> {
    gep_offsets(module, source, indices).try_fold(0i64, |total, step| {
        Some(total.wrapping_add(match step? {
            GepOffset::Field { offset, .. } => offset as i64,
            GepOffset::Scaled { index, stride, .. } => module.as_signed(index)?.wrapping_mul(stride as i64),
        }))
    })
}

/// Whether two types are the same once every pointer is made opaque. Named structs compare by identity.
pub fn equal_ignoring_pointees(types: &Types, a: Type, b: Type) -> bool {
    let (left, right) = (&types[a], &types[b]);
    match (left, right) {
        _ if a == b => true,
        (TypeKind::Pointer { space: ours, .. }, TypeKind::Pointer { space: theirs, .. }) => ours == theirs,
        (TypeKind::Named(_), _) | (_, TypeKind::Named(_)) => false,
        _ => {
            left.map_parts(|_| Type::VOID) == right.map_parts(|_| Type::VOID)
                && left.parts().zip(right.parts()).all(|(a, b)| equal_ignoring_pointees(types, a, b))
        }
    }
}

/// Whether a call, phi or select of this type counts as floating-point arithmetic.
pub fn holds_floats(types: &Types, mut ty: Type) -> bool {
    if let TypeKind::Struct(body) = &types[ty] {
        return body.fields.first().is_some_and(|&first| {
            types.float_kind(types.scalar(first)).is_some() && body.fields.iter().all(|&field| field == first)
        });
    }
    while let TypeKind::Array { element, .. } = types[ty] {
        ty = element;
    }
    types.float_kind(types.scalar(ty)).is_some()
}

/// Whether a parameter or result of a type can have an attribute.
pub fn attribute_fits(module: &Module, attribute: &Attribute, ty: Type) -> bool {
    use AttrKind::*;
    let (types, Attribute::Known(kind, value)) = (&module.types, attribute) else { return true };
    match kind {
        SExt | ZExt | AllocAlign => types.int_bits(ty).is_some(),
        Range => matches!(value, AttrValue::Range(start, _) if module.constant_type(*start) == types.scalar(ty)),
        NoAlias
        | NoCapture
        | Captures
        | NonNull
        | ReadNone
        | ReadOnly
        | Dereferenceable
        | DereferenceableOrNull
        | Writable
        | DeadOnUnwind
        | DeadOnReturn
        | Initializes
        | Nest
        | SwiftError
        | Preallocated
        | InAlloca
        | ByVal
        | StructRet
        | ByRef
        | ElementType
        | AllocatedPointer => types.is_pointer(ty),
        Align => types.address_space(ty).is_some(),
        NoFpClass => holds_floats(types, ty),
        NoUndef => ty != Type::VOID,
        _ => true,
    }
}

/// The operation that computes a value, be it an instruction of `body` or a constant expression.
pub fn operation<'a>(module: &'a Module, body: Option<&'a Body>, value: Value) -> Option<(Op, &'a [Value])> {
    match (value.as_inst().zip(body), module.constants.get(value).map(|constant| &constant.kind)) {
        (Some((inst, body)), _) => Some((body[inst].op, body.operands(inst))),
        (_, Some(ConstKind::Expr(expr))) => Some((expr.op, &expr.operands)),
        _ => None,
    }
}

/// The pointer behind any casts between pointers and any GEPs whose indices are all zero.
pub fn strip_pointer_casts(module: &Module, body: Option<&Body>, pointer: Value) -> Value {
    let source = |&value: &Value| match operation(module, body, value)? {
        (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), &[source]) => Some(source),
        (Op::Gep { .. }, [base, indices @ ..]) if indices.iter().all(|&index| module.is_zero(index)) => Some(*base),
        _ => None,
    };
    // Unreachable code can cast a value to itself.
    let longest = body.map_or(0, Body::inst_bound) + crate::limits::MAX_NESTING as usize;
    std::iter::successors(Some(pointer), source).take(longest + 1).last().unwrap_or(pointer)
}
