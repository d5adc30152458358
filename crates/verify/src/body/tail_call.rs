//! `musttail`: the callee takes over the caller's frame, so the two must agree on it.

use pointee_ir::AttrKind::{self, *};
use pointee_ir::{AttrSet, Call, CastOp, Inst, Op, Signature, Type, Value, Vocabulary, convention};

use super::BodyChecker;
use crate::attributes::Bearer;
use crate::fault::Check;
use crate::rule::Rule;

/// Attributes that a convention which pops its own arguments cannot hand on.
const FRAME_BOUND: [AttrKind; 5] = [InAlloca, InReg, SwiftError, Preallocated, ByRef];
const OTHER_ABI: [AttrKind; 5] = [StructRet, ByVal, AlignStack, SwiftSelf, SwiftAsync];

impl BodyChecker<'_> {
    pub(super) fn tail_call(&self, inst: Inst, call: Call<'_>, callee: &Signature, bearer: Bearer) -> Check {
        let (caller, attrs) = (self.signature, &self.module.attrs);
        let agree = |&one: &Type, &other: &Type| {
            let space = |ty| self.types.address_space(ty).filter(|_| self.types.is_pointer(ty));
            one == other || space(one).is_some() && space(one) == space(other)
        };
        forbid!(bearer == Bearer::Assembly, "inline assembly cannot be `musttail`");
        ensure!(call.site.convention == self.function.convention, "`musttail` needs the caller's convention");
        ensure!(
            callee.variadic == caller.variadic,
            "`musttail` needs a callee that is variadic exactly if the caller is"
        );
        ensure!(agree(&callee.result, &caller.result), "`musttail` needs the caller's result type");
        self.returns_at_once(inst)?;

        let (own, passed) = (&attrs[self.function.attrs], &attrs[call.site.attrs]);
        if self.rules.has(Rule::TailConventions)
            && matches!(call.site.convention.0.into(), convention::tailcc | convention::swifttailcc)
        {
            forbid!(caller.variadic, "`musttail` cannot be variadic in this convention");
            let is_present =
                |kind: &AttrKind| own.params.iter().chain(&passed.params).any(|&set| attrs.has(set, *kind));
            let bound = FRAME_BOUND.into_iter().find(is_present);
            return bound
                .map_or(Ok(()), |kind| fail!("`musttail` cannot go with `{}` in this convention", kind.keyword()));
        }
        let same_params = caller.params.len() == callee.params.len()
            && caller.params.iter().zip(&callee.params).all(|(a, b)| agree(a, b));
        ensure!(same_params || bearer == Bearer::Intrinsic, "`musttail` needs the caller's parameter types");
        let abi = |set: AttrSet| {
            let align = attrs.get(set, Align).filter(|_| attrs.has(set, ByVal) || attrs.has(set, ByRef));
            FRAME_BOUND.into_iter().chain(OTHER_ABI).map(move |kind| attrs.get(set, kind)).chain([align])
        };
        match (0..caller.params.len()).find(|&index| !abi(own.param(index)).eq(abi(passed.param(index)))) {
            Some(index) => fail!("`musttail` must pass argument {} the way that the caller takes it", index + 1),
            None => Ok(()),
        }
    }

    fn returns_at_once(&self, call: Inst) -> Check {
        let body = self.body;
        let (mut rest, mut result) = (self.following(call).peekable(), Value::from(call));
        if let Some(cast) = rest.next_if(|&next| body[next].op == Op::Cast(CastOp::BitCast)) {
            ensure!(body.operands(cast) == [result], "a `bitcast` after `musttail` must cast its result");
            result = cast.into();
        }
        let exit = need!(rest.next().filter(|&next| body[next].op == Op::Ret), "`musttail` must be followed by `ret`");
        let returns_it = body.operands(exit).iter().all(|&value| value == result || self.module.is_undefined(value));
        ensure!(returns_it, "the `ret` after `musttail` must return its result");
        Ok(())
    }
}
