//! Constants. Each is checked once, where it is first used.

use pointee_ir::constraint::Role;
use pointee_ir::{
    Block, Const, ConstKind, Expr, Feature, Global, InRange, InlineAsm, Op, Type, TypeKind, Value, ValueKind, feature,
};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;
use crate::types::Abilities;

impl Checker<'_> {
    /// Checks a value that must be a constant or a global, and is not being called.
    #[inline]
    pub fn constant(&self, value: Value) -> Check {
        match value.kind() {
            ValueKind::Const(constant) => {
                self.valid_constants.once(constant.index(), 0, || self.new_constant(constant))
            }
            ValueKind::Global(global) => self.address_of(global),
            _ => fail!("a constant is needed here"),
        }
    }

    #[inline]
    pub fn address_of(&self, global: Global) -> Check {
        let callee = self.callees[global.index()];
        forbid!(callee.is_intrinsic, "the intrinsic {:?} can only be called", self.module[global].name());
        forbid!(callee.is_unusable, "{:?} cannot be referred to", self.module[global].name());
        Ok(())
    }

    #[inline(never)]
    fn new_constant(&self, constant: Const) -> Check {
        let (module, types) = (self.module, self.types);
        let (ty, kind) = (module.constants[constant].ty, &module.constants[constant].kind);
        self.ty(ty)?;
        self.features(feature::of_constant(module, &module.constants[constant]))?;
        kind.operands().iter().try_for_each(|&operand| self.constant(operand))?;
        let has_values = self.is_first_class(ty) && ty != Type::LABEL && ty != Type::METADATA;
        let is_opaque = self.rules.has(Rule::NoValuesOfOpaqueStructs)
            && types.named(ty).is_some_and(|named| named.body().is_none());
        let fits = match kind {
            ConstKind::Int(_) | ConstKind::WideInt(_) => matches!(types[ty], TypeKind::Int(_) | TypeKind::Byte(_)),
            ConstKind::Float(_) => types.float_kind(ty).is_some(),
            ConstKind::Null => match &types[ty] {
                TypeKind::Target(target) => Abilities::of(target).contains(Abilities::BE_ZERO),
                _ => has_values && !is_opaque,
            },
            ConstKind::Undef | ConstKind::Poison => has_values && !is_opaque,
            ConstKind::Data(bytes) => {
                let bits = types.member(ty, 0).and_then(|element| self.lane_bits(element)).unwrap_or(0);
                types.member_count(ty).and_then(|count| count.checked_mul(u64::from(bits / 8)))
                    == Some(bytes.len() as u64)
            }
            ConstKind::Splat(lane) => types.lanes(ty).is_some() && module.constant_type(*lane) == types.scalar(ty),
            ConstKind::Aggregate(members) => return self.aggregate(ty, members),
            ConstKind::Expr(expr) => return self.expression(ty, expr),
            ConstKind::PtrAuth(operands) => return self.signed_pointer(ty, operands),
            &ConstKind::BlockAddress { function, block } => return self.block_address(ty, function, block),
            &ConstKind::DsoLocalEquivalent(global) => {
                ensure!(types.signature(module[global].content).is_some(), "`dso_local_equivalent` needs a function");
                ty == module[global].ty
            }
            &ConstKind::NoCfi(global) => ty == module[global].ty,
            ConstKind::InlineAsm(_) => fail!("inline assembly can only be called"),
        };
        ensure!(fits, "a constant of this sort cannot have the type {}", self.spell(ty));
        Ok(())
    }

    fn aggregate(&self, ty: Type, members: &[Value]) -> Check {
        let count = members.len() as u64;
        ensure!(self.types.member_count(ty) == Some(count), "{} does not have {count} members", self.spell(ty));
        members.iter().zip(0..).try_for_each(|(&member, index)| {
            let expected = self.types.member(ty, index).unwrap_or(Type::VOID);
            self.expect_type(format_args!("member {index} of a constant"), self.module.constant_type(member), expected)
        })
    }

    fn expression(&self, ty: Type, expr: &Expr) -> Check {
        let Expr { op, flags, ref operands, in_range } = *expr;
        let exists = op.is_constant_expression_in(self.origin) || op.is_constant_expression_in(self.rules);
        ensure!(exists, "`{}` is no constant expression in {}", op.keyword(), self.rules);
        self.flags(op, flags)?;
        if let Op::Gep { source } = op {
            forbid!(
                self.origin.lacks(Feature::ScalableConstantGeps) && self.is_scalable(source),
                "a constant cannot index {}",
                self.spell(source)
            );
        }
        match in_range {
            Some(InRange::Index(_)) => {
                ensure!(self.origin.has(Feature::InRangeIndex), "`inrange` takes byte offsets from LLVM 19 on")
            }
            Some(InRange::Offsets { start, end }) => {
                ensure!(start < end, "`inrange({start}, {end})` must end after it starts");
            }
            None => {}
        }
        let given: SmallVec<Type, 8> = operands.iter().map(|&operand| self.module.constant_type(operand)).collect();
        self.operation(op, ty, operands, &given)
    }

    fn signed_pointer(&self, ty: Type, operands: &[Value]) -> Check {
        let module = self.module;
        let &[pointer, key, discriminator, ref addresses @ ..] = operands else { fail!("`ptrauth` lacks operands") };
        self.expect_type("the signed pointer", module.constant_type(pointer), ty)?;
        ensure!(self.is_literal(key, Type::I32), "the key of `ptrauth` must be an `i32` literal");
        ensure!(self.is_literal(discriminator, Type::I64), "the discriminator of `ptrauth` must be an `i64` literal");
        let is_pointer = |&value: &Value| self.types.is_pointer(module.constant_type(value));
        ensure!(is_pointer(&pointer) && addresses.iter().all(is_pointer), "`ptrauth` needs pointers for its addresses");
        let is_symbol = |&symbol: &Value| symbol.as_global().is_some() || module.is_zero(symbol);
        ensure!(
            addresses.get(1).is_none_or(is_symbol),
            "the deactivation symbol of `ptrauth` must be a global or null"
        );
        Ok(())
    }

    fn block_address(&self, ty: Type, function: Global, block: Block) -> Check {
        let module = self.module;
        let body = need!(module.body(function), "`blockaddress` needs a function with a body");
        ensure!(body.blocks.get(block).is_some_and(|insts| !insts.is_empty()), "`blockaddress` names no block");
        forbid!(body.order.first() == Some(&block), "the entry block has no address");
        // Before LLVM 12, the address was in space 0 wherever the function was.
        let space = self
            .types
            .address_space(if self.origin.lacks(Rule::BlockAddressesFollowFunctions) {
                ty
            } else {
                module[function].ty
            })
            .unwrap_or(0);
        self.expect_type("a `blockaddress`", ty, module.pointer_to(Type::I8, space))
    }

    /// Whether the value is an integer literal of a type.
    pub fn is_literal(&self, value: Value, ty: Type) -> bool {
        self.module.as_unsigned(value).is_some() && self.module.constant_type(value) == ty
    }

    pub fn is_int_literal(&self, value: Value) -> bool {
        self.kind_of(value).is_some_and(|kind| matches!(kind, ConstKind::Int(_) | ConstKind::WideInt(_)))
    }

    pub fn kind_of(&self, value: Value) -> Option<&ConstKind> {
        self.module.constants.get(value).map(|constant| &constant.kind)
    }

    /// Holds the constraints of inline assembly against its signature.
    pub fn inline_asm(&self, asm: &InlineAsm) -> Check {
        let signature = need!(self.types.signature(asm.signature), "inline assembly needs a function type");
        forbid!(signature.variadic, "inline assembly cannot be variadic");
        self.features(asm.unwinds.then_some(Feature::UnwindingAsm))?;
        let constraints = need!(asm.parsed_constraints(), "the constraints {:?} are malformed", asm.constraints);
        let rank = |role| match role {
            Role::Output => 0,
            Role::Input | Role::Label => 1,
            Role::Clobber => 2,
        };
        let in_order = constraints.is_sorted_by_key(|constraint| rank(constraint.role));
        ensure!(in_order, "constraints must list outputs, then inputs and labels, then clobbers");
        if constraints.iter().any(|constraint| constraint.role == Role::Label) {
            self.features([Feature::LabelConstraints])?;
        }
        let outputs = constraints.iter().filter(|found| found.role == Role::Output && !found.indirect).count();
        let fits = match (outputs, self.types.struct_body(signature.result)) {
            (0, _) => signature.result == Type::VOID,
            (1, fields) => fields.is_none(),
            (_, fields) => fields.is_some_and(|body| body.fields.len() == outputs),
        };
        ensure!(fits, "assembly with {outputs} outputs cannot return {}", self.spell(signature.result));
        let (inputs, params) =
            (constraints.iter().filter(|found| found.has_argument()).count(), signature.params.len());
        ensure!(inputs == params, "the constraints take {inputs} arguments, but the signature has {params}");
        Ok(())
    }
}
