//! Calls of intrinsics: the signature that the table gives, then what each asks beyond it.

mod arithmetic;
mod frame;
mod gc;
mod memory;
mod target;
mod vector;

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::intrinsic::{becomes_instruction, element_type_argument};
use pointee_ir::{AttrKind, BStr, Call, Feature, Global, Inst, Op, Type, Value, Version, typing};

pub(crate) use target::is_for_target;

use crate::body::BodyChecker;
use crate::fault::Check;
use crate::rule::Rule;

/// A call whose arguments fit the callee's signature.
#[derive(Clone, Copy)]
struct IntrinsicCall<'a> {
    checker: &'a BodyChecker<'a>,
    inst: Inst,
    call: Call<'a>,
    result: Type,
}

impl<'a> std::ops::Deref for IntrinsicCall<'a> {
    type Target = BodyChecker<'a>;

    fn deref(&self) -> &BodyChecker<'a> {
        self.checker
    }
}

impl BodyChecker<'_> {
    pub fn intrinsic_call(&self, inst: Inst, call: Call<'_>, callee: Global) -> Check {
        let (data, op) = (&self.module[callee], self.body[inst].op);
        let this = IntrinsicCall { checker: self, inst, call, result: self.body[inst].ty };
        let is_debug = data.intrinsic().is_some_and(Intrinsic::is_debug);
        // These calls go before LLVM looks at them: they are dropped, or become records.
        if is_debug && (!self.debug.is_current || self.rules.has(Feature::DebugRecords)) {
            return Ok(());
        }
        if !becomes_instruction(data.name()) {
            self.expect_type("the call's signature", call.site.signature, data.content)?;
        }
        if let Some((index, feature)) =
            element_type_argument(data.name()).filter(|_| self.rules.has(Feature::IntrinsicElementTypes))
        {
            let is_implied = self.origin.lacks(feature) && self.module.dialect.is_typed();
            let is_stated = self.argument_has(call, index, AttrKind::ElementType);
            ensure!(is_implied || is_stated, "argument {} needs `elementtype`", index + 1);
        }
        let is_amx = |&argument: &Value| argument.is_constant() && self.is_amx(self.type_of(argument));
        forbid!(
            self.rules.has(Rule::AmxOnlyInIntrinsics) && call.arguments.iter().any(is_amx),
            "an `x86_amx` argument cannot be a constant"
        );
        let may_branch = match op {
            Op::Invoke(_) => data.intrinsic().map_or(data.name().starts_with(b"llvm.wasm."), may_unwind),
            Op::CallBr(_) => self.rules.has(Feature::CallBrOfIntrinsics) && data.name() == "llvm.amdgcn.kill",
            _ => true,
        };
        ensure!(may_branch, "`{}` cannot call {:?}", op.keyword(), data.name());
        let Some(intrinsic) = data.intrinsic() else { return this.target(data.name()) };
        let Some(form) = self.callees[callee.index()].form else { return self.misfit(intrinsic, callee) };
        for (index, _) in form.params().iter().enumerate().filter(|(_, slot)| slot.is_immediate()) {
            self.immediate(call, index)?;
        }
        if is_debug || form.versions.last < Version::OLDEST_WRITTEN {
            return Ok(());
        }
        // Each family passes over the intrinsics of the others.
        this.memory(intrinsic)?;
        this.arithmetic(intrinsic)?;
        this.vector(intrinsic)?;
        this.frame(intrinsic)?;
        this.collector(intrinsic)
    }

    /// Says why a declaration fits no form of its intrinsic.
    fn misfit(&self, intrinsic: Intrinsic, callee: Global) -> Check {
        let data = &self.module[callee];
        let mut named = intrinsic.forms().iter().filter(|form| form.goes_by(data.name()));
        let fitting = named.rfind(|form| form.overloads(self.types, data.content).is_some());
        fitting.map_or(Ok(()), |form| self.available(form.versions, format_args!("this form of `{}`", form.name)))?;
        // A name that the version does not know yet is just a function's, and the table starts with LLVM 7.
        let is_known = self.rules >= intrinsic.versions().first && self.rules >= Version::OLDEST_WRITTEN;
        forbid!(is_known, "{} is no signature of `{}`", self.spell(data.content), intrinsic.name());
        Ok(())
    }
}

fn may_unwind(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Donothing | FakeUse | SehTryBegin | SehTryEnd | SehScopeBegin | SehScopeEnd)
        || matches!(
            intrinsic,
            CoroResume | CoroDestroy | CoroAwaitSuspendVoid | CoroAwaitSuspendBool | CoroAwaitSuspendHandle
        )
        || matches!(
            intrinsic,
            ExperimentalPatchpoint | ExperimentalPatchpointVoid | ExperimentalPatchpointI64 | ExperimentalGcStatepoint
        )
}

impl<'a> IntrinsicCall<'a> {
    /// The type of an argument, or `void` if there is none.
    fn given(&self, index: usize) -> Type {
        self.call.arguments.get(index).map_or(Type::VOID, |&argument| self.type_of(argument))
    }

    fn literal(&self, index: usize) -> Option<u64> {
        self.module.as_unsigned(*self.call.arguments.get(index)?)
    }

    fn signed_literal(&self, index: usize) -> Option<i64> {
        self.module.as_signed(*self.call.arguments.get(index)?)
    }

    /// Fails if an argument is a literal above a limit.
    fn at_most(&self, index: usize, limit: u64) -> Check {
        forbid!(
            self.literal(index).is_some_and(|value| value > limit),
            "argument {} can be at most {limit}",
            index + 1
        );
        Ok(())
    }

    fn string(&self, index: usize) -> Option<&'a BStr> {
        self.checker.module.metadata.string(self.call.arguments.get(index)?.as_metadata()?)
    }

    /// A fixed argument without its pointer casts.
    fn stripped(&self, index: usize) -> Value {
        typing::strip_pointer_casts(self.module, Some(self.body), self.call.arguments[index])
    }

    fn is_alloca(&self, value: Value) -> bool {
        matches!(self.op_of(value), Some(Op::Alloca { .. }))
    }
}
