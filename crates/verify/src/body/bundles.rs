//! Operand bundles.

use pointee_ir::BundleTag::*;
use pointee_ir::{AttrKind, Call, Feature, Intrinsic, Op, Signature, Type, Value, Vocabulary};

use super::BodyChecker;
use crate::fault::Check;

impl BodyChecker<'_> {
    pub(super) fn bundles(&self, call: Call<'_>, signature: &Signature) -> Check {
        let mut seen = Vec::new();
        for (bundle, inputs) in call.bundles() {
            let tag = bundle.known_tag();
            if tag != Some(AttachedCall) {
                inputs.iter().filter(|input| input.is_constant()).try_for_each(|&input| self.constant(input))?;
            }
            let Some(tag) = tag.filter(|tag| self.rules.has(tag.versions())) else { continue };
            let only = if let &[only] = inputs { Some(only) } else { None };
            let maker = only.and_then(|token| self.maker(token));
            let is_key = |key| self.is_literal(key, Type::I32);
            let (fits, expected) = match tag {
                Deopt | GcTransition | GcLive | DeactivationSymbol => (true, ""),
                Funclet => {
                    (matches!(only.and_then(|pad| self.op_of(pad)), Some(Op::CatchPad | Op::CleanupPad)), "one pad")
                }
                CfGuardTarget => (only.is_some(), "one input"),
                Preallocated => (maker == Some(Intrinsic::CallPreallocatedSetup), "the token of a setup"),
                AttachedCall => {
                    (self.is_attached_call(call, signature, inputs), "a function that takes over the pointer result")
                }
                PtrAuth => {
                    let has_both = matches!(*inputs, [key, extra] if is_key(key) && self.type_of(extra) == Type::I64);
                    (
                        has_both && self.direct_callee(call).is_none(),
                        "an `i32` literal and an `i64`, on an indirect call",
                    )
                }
                Kcfi => (only.is_some_and(is_key), "one `i32` literal"),
                ConvergenceControl => (maker.is_some_and(super::convergence::makes_token), "one convergence token"),
            };
            ensure!(fits, "a {:?} bundle needs {expected}", tag.keyword());
            forbid!(seen.contains(&tag), "a call can have only one {:?} bundle", tag.keyword());
            seen.push(tag);
        }
        Ok(())
    }

    /// The intrinsic whose call gives a value.
    pub fn maker(&self, value: Value) -> Option<Intrinsic> {
        self.module.called_intrinsic(self.body, value.as_inst()?)
    }

    fn is_attached_call(&self, call: Call<'_>, signature: &Signature, inputs: &[Value]) -> bool {
        let never_returns = signature.result == Type::VOID && self.module.call_has(call, AttrKind::NoReturn);
        let name = match inputs {
            [] => return self.origin.has(Feature::EmptyAttachedCalls),
            [function] => function.as_global().map_or(&[][..], |global| self.module[global].name()),
            _ => return false,
        };
        let action = name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_"));
        let action = action.and_then(|action| action.strip_suffix(b"AutoreleasedReturnValue"));
        (self.types.is_pointer(signature.result) || never_returns)
            && matches!(action, Some(b"retain" | b"claim" | b"unsafeClaim"))
    }
}
