//! Exception handling, with landing pads and with funclets.

use pointee_ir::{ConstKind, Flags, Inst, Op, SecondaryMap, Type, TypeKind, Value};

use super::{BodyChecker, Seen, bundle};
use crate::fault::{Check, Locate, rule};
use crate::graph::find_cycle;
use crate::rule::Rule;

/// A funclet's pad, or `None` for the function itself and, as a target, for its caller.
type Pad = Option<Inst>;

impl BodyChecker<'_> {
    /// The pad that a block starts with.
    pub(super) fn pad_at(&self, target: Value) -> Pad {
        self.leader(target.as_block()?).filter(|&leader| self.body[leader].op.is_pad())
    }

    /// `landingpad` and `resume`.
    pub(super) fn landing(&self, inst: Inst, given: &[Type], seen: &mut Seen) -> Check {
        let (data, clauses) = (self.body[inst], self.body.operands(inst));
        let exception = match (data.op, given) {
            (Op::Resume, &[exception]) => self.needs_personality(inst).map(|()| exception)?,
            (Op::Resume, _) => fail!("`resume` needs one operand"),
            _ => self.pad(inst).map(|()| data.ty)?,
        };
        self.expect_type("the exception", exception, *seen.exception_type.get_or_insert(exception))?;
        if data.op == Op::LandingPad {
            forbid!(
                clauses.is_empty() && !data.flags.contains(Flags::CLEANUP),
                "`landingpad` needs a clause or `cleanup`"
            );
            for (&clause, &ty) in clauses.iter().zip(given) {
                let is_listed = matches!(self.kind_of(clause), Some(ConstKind::Aggregate(_) | ConstKind::Null));
                let is_filter = is_listed && matches!(self.types[ty], TypeKind::Array { .. });
                ensure!(
                    clause.is_constant() && (self.types.is_pointer(ty) || is_filter),
                    "a clause is a constant pointer or a list of them"
                );
            }
        }
        Ok(())
    }

    fn needs_personality(&self, inst: Inst) -> Check {
        ensure!(
            self.function.personality.is_some(),
            "`{}` needs a function with a personality",
            self.body[inst].op.keyword()
        );
        Ok(())
    }

    /// A pad leads its block, and only unwinding leads there.
    fn pad(&self, pad: Inst) -> Check {
        let (body, op) = (self.body, self.body[pad].op);
        self.needs_personality(pad)?;
        let block = need!(
            self.block_of(pad).filter(|&block| self.leader(block) == Some(pad)),
            "a pad must come first in its block"
        );
        forbid!(block == body.order[0], "the entry block cannot be a pad");
        let here = Value::from(block);
        for exit in self.cfg().predecessors(block).iter().filter_map(|&from| body.terminator(from)) {
            let unwinds_here = self.unwind_target(exit) == Some(here);
            let fits = match (op, body[exit].op) {
                (Op::CatchPad, _) => self.parent(pad) == Some(exit) && !unwinds_here,
                (_, Op::Invoke(_)) => unwinds_here && body.call(exit).is_some_and(|call| call.successors[0] != here),
                (Op::LandingPad, _) => false,
                _ => unwinds_here,
            };
            ensure!(fits, "`{}` cannot be reached by this edge from `{}`", op.keyword(), body[exit].op.keyword());
        }
        Ok(())
    }

    fn unwind_target(&self, inst: Inst) -> Option<Value> {
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Invoke(_) | Op::CatchSwitch { unwinds_to_caller: false } | Op::CleanupRet, &[_, .., target]) => {
                Some(target)
            }
            _ => None,
        }
    }

    /// The pad that encloses a funclet's pad, or that a return leaves.
    fn parent(&self, pad: Inst) -> Pad {
        let is_funclet =
            |inst: &Inst| matches!(self.body[*inst].op, Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad);
        self.body.operands(pad).first()?.as_inst().filter(is_funclet)
    }

    pub(super) fn funclet_instruction(&self, inst: Inst) -> Check {
        let (body, op) = (self.body, self.body[inst].op);
        let Some((&parent, rest)) = body.operands(inst).split_first() else { fail!("`{}` needs a pad", op.keyword()) };
        let (fits, expected) = match (op, self.op_of(parent)) {
            (Op::CatchPad, found) => (matches!(found, Some(Op::CatchSwitch { .. })), "a `catchswitch`"),
            (Op::CatchRet, found) => (found == Some(Op::CatchPad) && rest.len() == 1, "a `catchpad`"),
            (Op::CleanupRet, found) => (found == Some(Op::CleanupPad) && rest.len() <= 1, "a `cleanuppad`"),
            (_, None) => (self.module.is_zero(parent) && self.type_of(parent) == Type::TOKEN, "a pad or `none`"),
            (_, found) => (matches!(found, Some(Op::CatchPad | Op::CleanupPad)), "a pad or `none`"),
        };
        ensure!(fits, "`{}` must be within {expected}", op.keyword());
        if op.is_terminator() {
            self.targets(rest)?;
        }
        let unwind = self.unwind_target(inst);
        let op_at = |target| self.pad_at(target).map(|pad| body[pad].op);
        forbid!(
            unwind.is_some_and(|target| matches!(op_at(target), None | Some(Op::LandingPad))),
            "the unwind target must be a funclet's pad"
        );
        if let Op::CatchSwitch { .. } = op {
            let handlers = &rest[..rest.len() - usize::from(unwind.is_some())];
            let all_catch = handlers.iter().all(|&handler| op_at(handler) == Some(Op::CatchPad));
            ensure!(all_catch && !handlers.is_empty(), "`catchswitch` needs handlers, each of them a `catchpad`");
        }
        if op.is_pad() { self.pad(inst) } else { Ok(()) }
    }

    /// The rules that span the funclets of a function, whose instructions are each valid.
    pub(super) fn funclets(&self) -> Check {
        let body = self.body;
        let pads = || body.insts().filter(|&inst| body[inst].op.is_pad() && body[inst].op != Op::LandingPad);
        if let Some(pad) = find_cycle(pads(), |pad| self.parent(pad)) {
            return rule(false, "the pad is within itself").at(pad);
        }
        let mut exits = SecondaryMap::<Inst, Option<Pad>>::new();
        for pad in pads() {
            self.pad_uses(pad).at(pad)?;
            if body[pad].op == (Op::CatchSwitch { unwinds_to_caller: true }) {
                exits[pad] = Some(None);
            }
        }
        body.order
            .iter()
            .filter_map(|&block| body.terminator(block))
            .try_for_each(|exit| self.unwind_edge(exit, &mut exits).at(exit))?;
        let sibling = |pad: Inst| exits[pad].flatten().filter(|&next| self.parent(next) == self.parent(pad));
        match find_cycle(pads(), sibling) {
            Some(pad) => rule(false, "pads cannot handle each other's exceptions").at(pad),
            None => self.runtime_calls_in_funclets(),
        }
    }

    fn pad_uses(&self, pad: Inst) -> Check {
        use Op::*;
        let is_fit = |op| matches!(op, CleanupRet | CatchRet | CatchSwitch { .. } | CleanupPad | Invoke(_) | Call(_));
        let is_switch = matches!(self.body[pad].op, CatchSwitch { .. });
        ensure!(
            is_switch || self.uses_of(pad).iter().all(|used| is_fit(self.body[used.user].op)),
            "a pad is used as a value"
        );
        Ok(())
    }

    /// Follows an edge out through the pads that it leaves. All edges that leave a pad must have one target.
    fn unwind_edge(&self, exit: Inst, exits: &mut SecondaryMap<Inst, Option<Pad>>) -> Check {
        let target = self.unwind_target(exit).and_then(|target| self.pad_at(target));
        let mut inside = match (self.body[exit].op, self.body.call(exit)) {
            (Op::CleanupRet, _) => self.parent(exit),
            (Op::CatchSwitch { unwinds_to_caller: false }, _) => Some(exit),
            (Op::Invoke(_), Some(call)) if target.is_some_and(|pad| self.body[pad].op != Op::LandingPad) => {
                let pad = bundle(call, "funclet").and_then(|inputs| inputs.first()?.as_inst());
                let is_intrinsic = call.callee.as_global().is_some_and(|global| self.module[global].is_reserved());
                if pad.is_none() && is_intrinsic {
                    return Ok(());
                }
                pad
            }
            _ => return Ok(()),
        };
        let outside = target.and_then(|pad| self.parent(pad));
        forbid!(self.body[exit].op == Op::CleanupRet && inside == outside, "`cleanupret` must leave its cleanup");
        while inside != outside {
            let pad = need!(inside, "an unwind edge can enter only one pad");
            forbid!(inside == target, "a pad cannot handle an exception from within itself");
            match exits[pad].replace(target) {
                Some(known) if known == target => break,
                Some(_) => fail!("all edges that unwind out of a pad must have one target"),
                None => inside = self.parent(pad),
            }
        }
        Ok(())
    }

    /// The Objective-C intrinsics become real calls, so inside a funclet they must say which.
    fn runtime_calls_in_funclets(&self) -> Check {
        let body = self.body;
        let is_funclet =
            |block| matches!(self.leader(block).map(|leader| body[leader].op), Some(Op::CatchPad | Op::CleanupPad));
        let mut pending: Vec<_> = body
            .order
            .iter()
            .copied()
            .filter(|&block| self.rules.has(Rule::FuncletsOnIntrinsics) && is_funclet(block))
            .collect();
        let mut visited: foldhash::HashSet<_> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            for (inst, call) in body.blocks[block].iter().filter_map(|&inst| Some((inst, body.call(inst)?))) {
                let name = self.maker(inst.into()).map_or("", |intrinsic| intrinsic.name());
                let is_runtime = name.starts_with("llvm.objc.") && !name.contains(".arc.");
                rule(!is_runtime || bundle(call, "funclet").is_some(), "this call needs a \"funclet\" bundle")
                    .at(inst)?;
            }
            if body.terminator(block).is_some_and(|exit| body[exit].op != Op::CatchRet) {
                pending.extend(
                    body.successors(block).filter(|&next| self.pad_at(next.into()).is_none() && visited.insert(next)),
                );
            }
        }
        Ok(())
    }
}
