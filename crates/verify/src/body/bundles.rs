//! Operand bundles.

use bstr::ByteSlice;
use pointee_ir::{AttrKind, Call, Intrinsic, Op, Signature, Type, Value};

use super::BodyChecker;
use crate::fault::Check;

impl BodyChecker<'_> {
    pub(super) fn bundles(&self, call: Call<'_>, signature: &Signature) -> Check {
        let mut seen = Vec::new();
        for (bundle, inputs) in call.bundles() {
            let tag = bundle.tag.as_bstr();
            if tag != "clang.arc.attachedcall" {
                inputs.iter().filter(|input| input.is_constant()).try_for_each(|&input| self.constant(input))?;
            }
            let only = if let &[only] = inputs { Some(only) } else { None };
            let is_key = |key| self.is_literal(key, Type::I32);
            let (since, fits, expected) = match &**tag {
                b"deopt" | b"gc-transition" => (3, true, ""),
                b"gc-live" => (11, true, ""),
                b"funclet" => {
                    (3, matches!(only.and_then(|pad| self.op_of(pad)), Some(Op::CatchPad | Op::CleanupPad)), "one pad")
                }
                b"cfguardtarget" => (10, only.is_some(), "one input"),
                b"preallocated" => (
                    11,
                    only.and_then(|token| self.maker(token)) == Some(Intrinsic::CallPreallocatedSetup),
                    "the token of a setup",
                ),
                b"clang.arc.attachedcall" => (
                    14,
                    self.is_attached_call(call, signature, inputs),
                    "a function that takes over the pointer result",
                ),
                b"ptrauth" => {
                    let has_both = matches!(*inputs, [key, extra] if is_key(key) && self.type_of(extra) == Type::I64);
                    (
                        15,
                        has_both && self.direct_callee(call).is_none(),
                        "an `i32` literal and an `i64`, on an indirect call",
                    )
                }
                b"kcfi" => (16, only.is_some_and(is_key), "one `i32` literal"),
                b"convergencectrl" => (
                    17,
                    only.and_then(|token| self.maker(token)).is_some_and(super::convergence::makes_token),
                    "one convergence token",
                ),
                _ => continue,
            };
            if self.rules >= since {
                ensure!(fits, "a {tag:?} bundle needs {expected}");
                forbid!(seen.contains(&tag), "a call can have only one {tag:?} bundle");
                seen.push(tag);
            }
        }
        Ok(())
    }

    /// The intrinsic whose call gives a value.
    pub fn maker(&self, value: Value) -> Option<Intrinsic> {
        self.module.called_intrinsic(self.body, value.as_inst()?)
    }

    fn is_attached_call(&self, call: Call<'_>, signature: &Signature, inputs: &[Value]) -> bool {
        let never_returns = signature.result == Type::VOID && self.call_has(call, AttrKind::NoReturn);
        let name = match inputs {
            [] => return self.origin < 14,
            [function] => function.as_global().map_or(&[][..], |global| self.module[global].name()),
            _ => return false,
        };
        let action = name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_"));
        let action = action.and_then(|action| action.strip_suffix(b"AutoreleasedReturnValue"));
        (self.types.is_pointer(signature.result) || never_returns)
            && matches!(action, Some(b"retain" | b"claim" | b"unsafeClaim"))
    }
}
