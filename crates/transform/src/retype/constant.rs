//! Typing constants.

use foldhash::HashMap;
use pointee_ir::{
    CastOp, Const, ConstData, ConstKind, Expr, Flags, InRange, Module, Op, Type, Value, ValueKind, typing,
};

use super::Plan;
use super::address::{Address, Gep};
use super::member::Path;

/// Turns opaque constants into typed ones, and remembers the results. Globals have their typed types by then.
pub(super) struct ConstantTyper<'a> {
    plan: &'a Plan,
    natural: HashMap<Const, Value>,
    coerced: HashMap<(Value, Type), Value>,
}

impl<'a> ConstantTyper<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, natural: HashMap::default(), coerced: HashMap::default() }
    }

    /// An opaque constant with the type that needs no cast. Any other value stays as it is.
    #[inline]
    pub fn natural(&mut self, module: &Module, value: Value) -> Value {
        match value.kind() {
            ValueKind::Global(global) => self.plan.survivors[global.index()].into(),
            ValueKind::Const(constant) => match module.constants[constant].kind {
                ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_) | ConstKind::Data(_) => value,
                _ => self.compound(module, constant),
            },
            _ => value,
        }
    }

    fn compound(&mut self, module: &Module, constant: Const) -> Value {
        if let Some(&typed) = self.natural.get(&constant) {
            return typed;
        }
        let ConstData { ty, kind } = &module.constants[constant];
        let twin = self.plan.twins.of(*ty);
        let typed = match kind {
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => self.convert(module, constant.into(), twin),
            ConstKind::Expr(expr) => self.expression(module, expr, twin),
            ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                module.constants.intern(module[*global].ty, kind.clone())
            }
            _ => module.constants.intern(twin, self.with_twin_operands(module, kind.clone())),
        };
        self.natural.insert(constant, typed);
        typed
    }

    /// An opaque constant with a typed type that fits it.
    pub fn convert(&mut self, module: &Module, value: Value, ty: Type) -> Value {
        match module.constants.get(value).map(|constant| &constant.kind) {
            Some(kind @ (ConstKind::Aggregate(_) | ConstKind::Splat(_))) => {
                map_members(module, kind, ty, |member, ty| self.convert(module, member, ty))
            }
            _ => {
                let natural = self.natural(module, value);
                coerce(module, natural, ty)
            }
        }
    }

    /// A typed constant with another type of the same shape.
    pub fn coerce(&mut self, module: &Module, value: Value, ty: Type) -> Value {
        *self.coerced.entry((value, ty)).or_insert_with(|| coerce(module, value, ty))
    }

    fn with_twin_operands(&mut self, module: &Module, mut kind: ConstKind) -> ConstKind {
        for operand in kind.operands_mut() {
            let twin = self.twin_type(module, *operand);
            *operand = self.convert(module, *operand, twin);
        }
        kind
    }

    fn twin_type(&self, module: &Module, opaque: Value) -> Type {
        match opaque.as_global() {
            Some(global) => pointer_like(module, module[global].ty, Type::I8),
            None => self.plan.twins.of(module.constant_type(opaque)),
        }
    }

    fn expression(&mut self, module: &Module, expr: &Expr, twin: Type) -> Value {
        match expr.op {
            Op::Gep { source } => self.gep(module, expr, source, twin),
            Op::Cast(op) => {
                let operand = self.natural(module, expr.operands[0]);
                let from = module.constant_type(operand);
                match (op, module.types.pointee(from)) {
                    (CastOp::BitCast, Some(_)) if module.types.lanes(from) == module.types.lanes(twin) => operand,
                    (CastOp::AddrSpaceCast, Some(pointee)) => {
                        // SPIR-V has no pointers to functions, and takes such a cast only of `i8*`.
                        let pointee = if module.types.signature(pointee).is_some() { Type::I8 } else { pointee };
                        change_space(module, operand, pointer_like(module, twin, pointee))
                    }
                    _ => module.expr(expr.op, twin, expr.flags, &[operand]),
                }
            }
            _ => {
                module.constants.intern(twin, self.with_twin_operands(module, ConstKind::Expr(Box::new(expr.clone()))))
            }
        }
    }

    fn gep(&mut self, module: &Module, expr: &Expr, source: Type, twin: Type) -> Value {
        let twins = &self.plan.twins;
        let mut operands: Vec<_> = expr.operands.iter().map(|&operand| self.natural(module, operand)).collect();
        let base = module.constant_type(operands[0]);
        let pointee = module.types.pointee(base).unwrap_or(Type::I8);
        let gep = if module.types.is_pointer(twin) && !matches!(expr.in_range, Some(InRange::Index(_))) {
            let address = Address { module, twins, base, roots: [pointee; 2], target: Type::I8 };
            address.plan(source, &operands[1..], expr.flags)
        } else {
            Gep { source: twins.grant(module, pointee, source), indices: operands[1..].into(), flags: expr.flags }
        };
        operands.truncate(1);
        operands[0] = coerce(module, operands[0], pointer_like(module, base, gep.source));
        operands.extend(gep.indices);
        let op = Op::Gep { source: gep.source };
        let ty = typing::result_type(module, op, &operands, |index| module.constant_type(operands[index]));
        let expr = Expr { op, flags: gep.flags, operands: operands.into(), in_range: expr.in_range };
        module.constants.intern(ty.unwrap_or(twin), ConstKind::Expr(Box::new(expr)))
    }
}

/// A pointer to `pointee` with the address space and the lanes of `shape`, or `shape` if that is no pointer.
#[inline]
pub(super) fn pointer_like(module: &Module, shape: Type, pointee: Type) -> Type {
    let types = &module.types;
    types.address_space(shape).map_or(shape, |space| types.with_scalar(shape, types.typed_pointer(pointee, space)))
}

fn map_members(module: &Module, kind: &ConstKind, ty: Type, mut map: impl FnMut(Value, Type) -> Value) -> Value {
    let mut kind = kind.clone();
    for (member, index) in kind.operands_mut().iter_mut().zip(0..) {
        *member = module.types.member(ty, index).map_or(*member, |ty| map(*member, ty));
    }
    module.constants.intern(ty, kind)
}

fn coerce(module: &Module, value: Value, ty: Type) -> Value {
    if module.constant_type(value) == ty {
        return value;
    }
    match module.constants.get(value).map(|constant| &constant.kind) {
        Some(kind @ (ConstKind::Aggregate(_) | ConstKind::Splat(_))) => {
            map_members(module, kind, ty, |member, ty| coerce(module, member, ty))
        }
        Some(ConstKind::Null | ConstKind::Undef | ConstKind::Poison) => module.constant_bitcast(value, ty),
        Some(ConstKind::Expr(expr)) if expr.op == Op::Cast(CastOp::IntToPtr) => {
            module.expr(expr.op, ty, expr.flags, &expr.operands)
        }
        Some(ConstKind::Expr(expr)) if expr.op == Op::Cast(CastOp::AddrSpaceCast) => {
            change_space(module, expr.operands[0], ty)
        }
        _ => first_member(module, value, ty).unwrap_or_else(|| module.constant_bitcast(value, ty)),
    }
}

/// An `addrspacecast` that keeps the pointee, as SPIR-V demands, after any cast that changes that.
fn change_space(module: &Module, pointer: Value, ty: Type) -> Value {
    let pointee = module.types.pointee(ty).unwrap_or(Type::I8);
    let pointer = coerce(module, pointer, pointer_like(module, module.constant_type(pointer), pointee));
    module.expr(Op::Cast(CastOp::AddrSpaceCast), ty, Flags::empty(), &[pointer])
}

/// A GEP of zeros in place of a cast. It joins a GEP that the pointer is already.
fn first_member(module: &Module, pointer: Value, ty: Type) -> Option<Value> {
    let types = &module.types;
    let from = Some(module.constant_type(pointer)).filter(|&from| types.is_pointer(from))?;
    let (source, wanted) = (types.pointee(from)?, types.pointee(ty)?);
    let zeros = Path::to_first(module, source, |member| member == wanted)?.indices(module, module.index_type(from), 0);
    let expr = match module.constants.get(pointer).map(|constant| &constant.kind) {
        Some(ConstKind::Expr(gep)) if matches!(gep.op, Op::Gep { .. }) && gep.operands.len() > 1 => {
            Expr { operands: [&gep.operands, &zeros[1..]].concat().into(), ..**gep }
        }
        _ => {
            let flags = if pointer.as_global().is_some() { Flags::INBOUNDS } else { Flags::empty() };
            Expr { op: Op::Gep { source }, flags, operands: [&[pointer], &zeros[..]].concat().into(), in_range: None }
        }
    };
    Some(module.constants.intern(ty, ConstKind::Expr(Box::new(expr))))
}
