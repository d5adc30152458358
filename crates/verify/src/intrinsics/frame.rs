//! Intrinsics that speak of the function's frame or of its control flow.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{AttrKind, ConstKind, Inst, Op, Value};

use super::IntrinsicCall;
use crate::body::bundle;
use crate::fault::Check;
use crate::rule::Rule;

impl IntrinsicCall<'_> {
    pub(super) fn frame(&self, intrinsic: Intrinsic) -> Check {
        let (module, arguments) = (self.module, self.call.arguments);
        match intrinsic {
            VaStart => {
                ensure!(
                    self.signature.variadic || self.rules.lacks(Rule::VariadicStarts),
                    "only a variadic function can start a `va_list`"
                )
            }
            Stackprotector => ensure!(self.is_alloca(self.stripped(1)), "the guard's slot must be an `alloca`"),
            InitTrampoline => {
                let target = self.stripped(1).as_global();
                ensure!(
                    target.is_some_and(|target| module[target].function().is_some()),
                    "a trampoline must lead to a function"
                );
            }
            GetDynamicAreaOffset if self.rules.has(Rule::DynamicAreaOffsets) => {
                let bits = module.data_layout().pointer(module.data_layout().alloca_space).bits;
                self.expect_type("the offset", self.result, self.types.int(bits))?;
            }
            EhExceptioncode | EhExceptionpointer => {
                ensure!(self.op_of(arguments[0]) == Some(Op::CatchPad), "the token must be a `catchpad`")
            }
            Localescape => self.escape()?,
            Localrecover => self.recover()?,
            CallPreallocatedSetup => self.preallocation()?,
            CallPreallocatedArg | CallPreallocatedTeardown => {
                ensure!(self.maker(arguments[0]) == Some(CallPreallocatedSetup), "the token must come from the setup");
                let has_type = self.module.call_has(self.call, AttrKind::Preallocated);
                ensure!(has_type || intrinsic == CallPreallocatedTeardown, "the call needs `preallocated`");
            }
            CallbrLandingpad => {
                let (source, block) = (arguments[0].as_inst(), self.block_of(self.inst));
                let source = need!(
                    source.filter(|&source| matches!(self.body[source].op, Op::CallBr(_))),
                    "the argument must be a `callbr`"
                );
                let home = self.block_of(source);
                let is_target =
                    home.is_some_and(|home| self.body.successors(home).skip(1).any(|target| Some(target) == block));
                let is_entered = is_target && block.and_then(|block| self.only_predecessor(block)) == home;
                ensure!(is_entered, "the block must be entered only as an indirect target of that `callbr`");
                ensure!(
                    block.is_some_and(|block| self.body.blocks[block][0] == self.inst),
                    "this must come first in its block"
                );
            }
            CoroId if self.rules.has(Rule::CoroutineInfo) && !module.is_zero(self.stripped(3)) => {
                let table = self.stripped(3).as_global().and_then(|global| module[global].variable());
                let table = table.filter(|table| table.constant).and_then(|table| self.kind_of(table.initializer?));
                ensure!(
                    matches!(table, Some(ConstKind::Aggregate(_))),
                    "the coroutine's info must be null or a constant table"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn escape(&self) -> Check {
        let entry = self.body.order[0];
        ensure!(self.block_of(self.inst) == Some(entry), "`llvm.localescape` belongs in the entry block");
        let is_repeated = self.following(self.inst).any(|next| self.maker(next.into()) == Some(Localescape));
        forbid!(is_repeated, "a function can call `llvm.localescape` only once");
        let is_static = |slot: Inst| {
            let has_fixed_size = self.body.operands(slot).iter().all(|&count| self.is_int_literal(count));
            self.is_alloca(slot.into()) && has_fixed_size && self.block_of(slot) == Some(entry)
        };
        for (index, &argument) in self.call.arguments.iter().enumerate() {
            let fits = self.module.is_zero(argument) || self.stripped(index).as_inst().is_some_and(is_static);
            ensure!(fits, "only an `alloca` with a fixed place in the frame can escape");
        }
        Ok(())
    }

    fn recover(&self) -> Check {
        let module = self.module;
        let parent = need!(
            self.stripped(0).as_global().and_then(|global| module.body(global)),
            "the parent must be a defined function"
        );
        let entry = parent.order.first().map_or(&[][..], |&entry| &parent.blocks[entry]);
        let escape = entry.iter().find(|&&inst| module.called_intrinsic(parent, inst) == Some(Localescape));
        let count = escape.and_then(|&inst| parent.call(inst)).map_or(0, |call| call.arguments.len());
        ensure!(self.literal(2) < Some(count as u64), "the parent lets only {count} slots escape");
        Ok(())
    }

    fn preallocation(&self) -> Check {
        let count = need!(self.literal(0), "the number of arguments must be a literal");
        let (token, mut calls) = (Value::from(self.inst), 0);
        for used in self.uses_of(token) {
            let user = need!(self.body.call(used.user), "only calls can use the setup's token");
            match self.maker(used.user.into()) {
                Some(CallPreallocatedTeardown) => {}
                Some(CallPreallocatedArg) => {
                    let index = user.arguments.get(1).and_then(|&index| self.module.as_unsigned(index));
                    ensure!(index.is_some_and(|index| index < count), "the setup has only {count} arguments");
                }
                _ => {
                    calls += 1;
                    let passed = (0..user.arguments.len())
                        .filter(|&index| self.argument_has(user, index, AttrKind::Preallocated));
                    ensure!(
                        calls == 1 && bundle(user, "preallocated") == Some(&[token]),
                        "one call must take the token, in its bundle"
                    );
                    ensure!(
                        count > 0 && passed.count() as u64 == count,
                        "the call must have {count} `preallocated` arguments"
                    );
                }
            }
        }
        Ok(())
    }
}
