//! Each instruction by itself.

use pointee_ir::Ordering::*;
use pointee_ir::{
    Access, AttrKind, Feature, Flags, Inst, InstData, Op, RmwOp, SyncScope, Type, TypeKind, Value, Vocabulary, feature,
    typing,
};

use super::{BodyChecker, Scratch, Seen};
use crate::fault::{Check, Locate, rule};
use crate::rule::Rule;
use crate::types::Abilities;

impl BodyChecker<'_> {
    #[inline]
    pub(super) fn instruction(&self, inst: Inst, scratch: &mut Scratch, seen: &mut Seen) -> Check {
        let (InstData { op, ty, flags, .. }, operands) = (self.body[inst], self.body.operands(inst));
        self.ty(ty)?;
        self.available(op.versions(), format_args!("this `{}`", op.keyword()))?;
        self.features(feature::of_instruction(self.module, self.body, inst))?;
        if !flags.is_empty() {
            self.flags(op, flags)?;
            let is_general = matches!(op, Op::Phi | Op::Select | Op::Call(_));
            let lacks_floats = is_general && !typing::holds_floats(self.types, ty);
            forbid!(lacks_floats, "fast-math flags need a floating-point result, not {}", self.spell(ty));
        }
        if op.is_terminator() {
            let entry = Value::from(self.body.order[0]);
            let targets = self.body.call(inst).map_or(operands, |call| call.successors);
            forbid!(targets.contains(&entry), "nothing can branch to the entry block");
        }
        let given = &scratch.given[..];
        match (op, given) {
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.call(inst, scratch, seen),
            (Op::Load(access), &[address]) => self.access(op, flags, access, address, ty),
            (Op::Store(access), &[value, address]) => self.access(op, flags, access, address, value),
            (Op::Br, [_]) | (Op::Br, [Type::I1, _, _]) => self.targets(&operands[operands.len() / 2..]),
            (Op::Br, &[condition, _, _]) => self.expect_type("the condition", condition, Type::I1),
            (Op::Ret, []) => self.expect_type("the returned value", Type::VOID, self.signature.result),
            (Op::Ret, &[value]) => self.expect_type("the returned value", value, self.signature.result),
            (Op::Switch, [_, _, ..]) => self.switch(operands, given),
            (Op::IndirectBr, &[address, ..]) => {
                ensure!(self.types.is_pointer(address), "`indirectbr` needs a pointer, not {}", self.spell(address));
                self.targets(&operands[1..])
            }
            (Op::Unreachable, []) => Ok(()),
            (Op::Debug(_), _) => {
                seen.debug_info = true;
                Ok(())
            }
            (Op::Phi, _) => self.phi(ty, given),
            (Op::Alloca { .. }, &[count]) => self.alloca(inst, count),
            (Op::VaArg, [_]) => {
                ensure!(self.is_first_class(ty) && ty != Type::METADATA, "`va_arg` cannot give {}", self.spell(ty));
                Ok(())
            }
            (Op::Fence(access), []) => {
                ensure!(access.ordering >= Some(Acquire), "a fence must at least acquire or release");
                Ok(())
            }
            (Op::CmpXchg { access, failure }, &[address, expected, new]) => {
                self.expect_type("the new value", new, expected)?;
                ensure!(
                    matches!(failure, Monotonic | Acquire | SeqCst),
                    "`cmpxchg` cannot be `{}` on failure",
                    failure.keyword()
                );
                let is_stronger = Some(failure) > access.ordering && access.ordering != Some(AcqRel);
                forbid!(
                    is_stronger && self.rules.lacks(Feature::StrongerFailures),
                    "`cmpxchg` cannot be stronger on failure before LLVM 13"
                );
                self.access(op, flags, access, address, expected)?;
                self.result(op, ty, operands, given)
            }
            (Op::AtomicRmw(_, access), &[address, value]) => {
                self.access(op, flags, access, address, value)?;
                self.result(op, ty, operands, given)
            }
            (Op::LandingPad | Op::Resume, _) => self.landing(inst, given, seen),
            (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchRet | Op::CleanupRet, _) => {
                seen.funclets = true;
                self.funclet_instruction(inst)
            }
            _ => self.operation(op, ty, operands, given),
        }
    }

    #[inline]
    pub(super) fn targets(&self, targets: &[Value]) -> Check {
        ensure!(targets.iter().all(|target| target.as_block().is_some()), "a target must be a block");
        Ok(())
    }

    fn switch(&self, operands: &[Value], given: &[Type]) -> Check {
        let ty = given[0];
        ensure!(
            matches!(self.types[ty], TypeKind::Int(_) | TypeKind::Byte(_)),
            "`switch` cannot work on {}",
            self.spell(ty)
        );
        self.targets(&operands[1..2])?;
        let (arms, []) = operands[2..].as_chunks::<2>() else { fail!("the last case has no target") };
        let mut cases = Vec::with_capacity(arms.len());
        for &[case, target] in arms {
            self.targets(&[target])?;
            self.expect_type("a case", self.type_of(case), ty)?;
            cases
                .push(need!(case.as_const().filter(|_| self.is_int_literal(case)), "a case must be a literal").index());
        }
        cases.sort_unstable();
        ensure!(cases.array_windows().all(|[one, next]| one != next), "two cases have the same value");
        Ok(())
    }

    fn phi(&self, ty: Type, given: &[Type]) -> Check {
        let fits = self.is_first_class(ty) && ty != Type::METADATA && !self.is_token_like(ty);
        ensure!(fits, "a phi cannot have the type {}", self.spell(ty));
        given.chunks(2).try_for_each(|edge| {
            ensure!(edge.get(1) == Some(&Type::LABEL), "a phi's value needs a block");
            self.expect_type("an incoming value", edge[0], ty)
        })
    }

    fn alloca(&self, inst: Inst, count: Type) -> Check {
        let InstData { op: Op::Alloca { allocated, .. }, ty, flags, .. } = self.body[inst] else { return Ok(()) };
        self.ty(allocated)?;
        self.sized(allocated, "`alloca`")?;
        self.points_to("the result", ty, allocated)?;
        ensure!(self.types.int_bits(count).is_some(), "the count must be an integer, not {}", self.spell(count));
        let is_local = self.rules.lacks(Rule::LocalTargetTypes) || self.is_able_to(Abilities::BE_LOCAL, allocated);
        ensure!(is_local, "{} cannot be on the stack", self.spell(allocated));
        let space = self.types.address_space(ty);
        forbid!(
            self.rules.has(Rule::AmdGpuStacks) && space != Some(5) && self.module.triple.arch.is_amd_gpu(),
            "an AMD GPU's stack is address space 5"
        );
        if flags.contains(Flags::SWIFTERROR) {
            let is_single = self.module.as_unsigned(self.body.operands(inst)[0]) == Some(1);
            ensure!(
                self.rules.lacks(Rule::SingleSwiftErrors) || is_single && self.types.is_pointer(allocated),
                "`swifterror` allocates one pointer"
            );
            self.swift_error(inst.into())?;
        }
        Ok(())
    }

    /// The slot of a Swift error lives in a register, so its address cannot escape.
    pub(super) fn swift_error(&self, slot: Value) -> Check {
        self.uses_of(slot).iter().try_for_each(|used| {
            let index = used.operand as usize;
            let fits = match (self.body[used.user].op, self.body.call(used.user)) {
                (Op::Load(_), _) => true,
                (Op::Store(_), _) => self.body.operands(used.user).get(1) == Some(&slot),
                (_, Some(call)) => {
                    !(1..=call.arguments.len()).contains(&index)
                        || self.argument_has(call, index - 1, AttrKind::SwiftError)
                }
                _ => false,
            };
            rule(fits, "a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`")
                .at(used.user)
        })
    }

    #[inline]
    fn access(&self, op: Op, flags: Flags, access: Access, address: Type, value: Type) -> Check {
        self.points_to("the address", address, value)?;
        self.alignment(access.align)?;
        if !matches!(value, Type::PTR | Type::I8 | Type::I32 | Type::I64) {
            self.sized(value, format_args!("`{}`", op.keyword()))?;
        }
        if access.ordering.is_none() && matches!(op, Op::Load(_) | Op::Store(_)) {
            ensure!(access.scope == SyncScope::SYSTEM, "only an atomic access has a `syncscope`");
            return Ok(());
        }
        self.atomic(op, access, value, flags.contains(Flags::ELEMENTWISE))
    }

    fn atomic(&self, op: Op, access: Access, value: Type, is_by_lane: bool) -> Check {
        let (keyword, types) = (op.keyword(), self.types);
        let ordering = need!(access.ordering, "`{keyword}` needs an ordering");
        let is_ordered = match op {
            Op::Load(_) => !matches!(ordering, Release | AcqRel),
            Op::Store(_) => !matches!(ordering, Acquire | AcqRel),
            _ => ordering != Unordered,
        };
        ensure!(is_ordered, "`{keyword}` cannot be `{}`", ordering.keyword());
        let has_lanes = matches!(types.lanes(value), Some((_, false)));
        forbid!(
            is_by_lane && (!has_lanes || ordering == SeqCst),
            "`elementwise` needs a fixed vector, and cannot be `seq_cst`"
        );
        let is_plain = matches!(op, Op::Load(_) | Op::Store(_));
        forbid!(is_plain && access.align.is_none(), "an atomic `{keyword}` must state its alignment");
        use {RmwOp::*, TypeKind::*};
        let fits = match (op, &types[if is_by_lane { types.scalar(value) } else { value }]) {
            (Op::AtomicRmw(FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum, _), kind) => {
                match kind {
                    Float(_) => self.rules.has(Feature::FloatUpdates),
                    Vector { scalable: false, .. } => {
                        self.is_floating(value) && self.rules.has(Feature::FloatVectorUpdates)
                    }
                    _ => false,
                }
            }
            (_, Int(_) | Byte(_)) | (Op::CmpXchg { .. }, Pointer { .. }) => true,
            (Op::AtomicRmw(Xchg, _), Float(_)) => self.rules.has(Feature::FloatUpdates),
            (Op::AtomicRmw(Xchg, _), Pointer { .. }) => self.rules.has(Feature::PointerExchanges),
            (_, Float(_) | Pointer { .. }) => is_plain,
            (_, Vector { scalable: false, .. }) => is_plain && self.rules.has(Feature::AtomicVectors),
            _ => false,
        };
        ensure!(fits, "this atomic `{keyword}` cannot work on {} in {}", self.spell(value), self.rules);
        let bits = self.module.layout(value).map_or(0, |layout| layout.bits);
        ensure!(bits >= 8 && bits.is_power_of_two(), "an atomic access needs a power of two of bytes, not {bits} bits");
        Ok(())
    }
}
