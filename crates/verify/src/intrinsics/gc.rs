//! Intrinsics for garbage collection and deoptimisation.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{AttrKind, Call, Op, Signature, Type, Value};

use super::IntrinsicCall;
use crate::body::bundle;
use crate::fault::Check;
use crate::rule::Rule;

/// The arguments of a statepoint before those that it passes on.
const HEADER: usize = 5;

impl<'a> IntrinsicCall<'a> {
    pub(super) fn collector(&self, intrinsic: Intrinsic) -> Check {
        let needs_collector =
            matches!(intrinsic, Gcroot | Gcread | Gcwrite | ExperimentalGcStatepoint | ExperimentalGcResult);
        forbid!(needs_collector && self.function.gc.is_empty(), "`{}` needs a function with a `gc`", intrinsic.name());
        match (intrinsic, self.call.arguments) {
            (Gcroot, &[_, description]) => {
                let Some(Op::Alloca { allocated, .. }) = self.op_of(self.stripped(0)) else {
                    fail!("a root must be an `alloca`")
                };
                ensure!(description.is_constant(), "the description of a root must be a constant");
                ensure!(
                    self.types.is_pointer(allocated) || !self.module.is_zero(description),
                    "a root that is no pointer needs a description"
                );
            }
            (ExperimentalGcStatepoint, _) => self.statepoint()?,
            (ExperimentalGcResult, &[token]) if !self.module.is_undefined(token) => {
                let wrapped =
                    self.wrapped_signature(need!(self.statepoint_of(token), "the token must come from a statepoint"));
                self.expect_type("the result", self.result, wrapped.map_or(self.result, |wrapped| wrapped.result))?;
            }
            (ExperimentalGcRelocate, &[token, ..]) => self.relocation(token)?,
            (ExperimentalGcGetPointerBase, _) => self.expect_type("the base", self.result, self.given(0))?,
            (ExperimentalGuard | ExperimentalDeoptimize, _) => {
                ensure!(bundle(self.call, "deopt").is_some(), "`{}` needs a \"deopt\" bundle", intrinsic.name());
                if intrinsic == ExperimentalDeoptimize {
                    self.expect_type("the result", self.result, self.signature.result)?;
                    let exit = self.following(self.inst).next().filter(|&next| self.body[next].op == Op::Ret);
                    let returns_it = exit
                        .is_some_and(|exit| self.body.operands(exit).iter().all(|&value| value == self.inst.into()));
                    ensure!(returns_it, "the next instruction must return the result");
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn statepoint_of(&self, token: Value) -> Option<Call<'a>> {
        self.checker.body.call(token.as_inst()?).filter(|_| self.maker(token) == Some(ExperimentalGcStatepoint))
    }

    fn wrapped_signature(&self, statepoint: Call<'_>) -> Option<&Signature> {
        let attrs = &self.module.attrs;
        let stated = attrs.pointee(attrs[statepoint.site.attrs].param(2));
        self.types.signature(stated.or(self.types.pointee(self.type_of(*statepoint.arguments.get(2)?)))?)
    }

    fn statepoint(&self) -> Check {
        let (attrs, call) = (&self.module.attrs, self.call);
        let narrowing = [AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::ArgMemOnly];
        let is_narrowed = narrowing.into_iter().any(|kind| attrs.has(attrs[call.site.attrs].function, kind));
        forbid!(is_narrowed, "a statepoint may read and write all memory");
        forbid!(self.signed_literal(1) < Some(0), "the number of bytes to patch cannot be negative");
        self.at_most(4, 0b11)?;

        let wrapped = need!(self.wrapped_signature(call), "a statepoint must call a function");
        let (count, fixed) = (self.literal(3).unwrap_or(0) as usize, wrapped.params.len());
        ensure!(
            count == fixed || count > fixed && wrapped.variadic,
            "the statepoint passes {count} arguments for {fixed} parameters"
        );
        forbid!(wrapped.variadic && wrapped.result != Type::VOID, "a variadic callee of a statepoint must return void");
        for (index, &expected) in wrapped.params.iter().enumerate() {
            self.expect_type(format_args!("argument {}", HEADER + index + 1), self.given(HEADER + index), expected)?;
        }
        let end = HEADER + count;
        let ends_with_zeros =
            call.arguments.len() == end + 2 && [end, end + 1].map(|index| self.literal(index)) == [Some(0); 2];
        ensure!(
            ends_with_zeros || self.rules.lacks(Rule::StatepointBundles),
            "a statepoint ends with two zeros, and has all else in bundles"
        );
        let is_projection =
            |user: Value| matches!(self.maker(user), Some(ExperimentalGcResult | ExperimentalGcRelocate));
        ensure!(
            self.uses_of(self.inst).iter().all(|used| is_projection(used.user.into())),
            "the token is only for results and relocations"
        );
        Ok(())
    }

    fn relocation(&self, token: Value) -> Check {
        let types = self.types;
        let space = need!(types.address_space(self.result), "only pointers can be relocated");
        if self.module.is_undefined(token) {
            return Ok(());
        }
        let source = match token.as_inst().filter(|&pad| self.body[pad].op == Op::LandingPad) {
            Some(pad) => self
                .block_of(pad)
                .and_then(|block| self.body.terminator(self.only_predecessor(block)?))
                .map(Value::from),
            None => Some(token),
        };
        let statepoint =
            need!(source.and_then(|source| self.statepoint_of(source)), "the token must come from one statepoint");
        let live = bundle(statepoint, "gc-live").unwrap_or(statepoint.arguments);
        let [base, derived] =
            [1, 2].map(|index| live.get(self.literal(index)? as usize).map(|&value| self.type_of(value)));
        let (Some(base), Some(derived)) = (base, derived) else {
            fail!("the statepoint has only {} live values", live.len())
        };
        let is_alike = types.address_space(derived) == Some(space)
            && types.lanes(derived).is_some() == types.lanes(self.result).is_some();
        ensure!(is_alike, "{} cannot be relocated as {}", self.spell(derived), self.spell(self.result));
        if self.rules.has(Rule::ManagedPointers) {
            let manages_one_space = matches!(self.function.gc.as_slice(), b"statepoint-example" | b"coreclr");
            let is_managed = |ty| types.address_space(ty).is_some_and(|space| space == 1 || !manages_one_space);
            ensure!(is_managed(base) && is_managed(derived), "the collector does not manage this pointer");
        }
        Ok(())
    }
}
