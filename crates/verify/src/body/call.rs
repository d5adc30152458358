//! `call`, `invoke` and `callbr`.

use pointee_ir::constraint::Role;
use pointee_ir::intrinsic::{Form, becomes_instruction};
use pointee_ir::{
    AttrKind, AttrList, AttrSet, AttrValue, Attribute, Call, ConstKind, Feature, Flags, Global, GlobalData, InlineAsm,
    Inst, Op, Signature, Tail, Type, Value, typing,
};

use super::{BodyChecker, Scratch, Seen};
use crate::attributes::Bearer;
use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

/// What every use of a global would otherwise have to look up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Callee {
    /// A function whose name starts with `llvm.`.
    pub is_intrinsic: bool,
    /// An intrinsic that LLVM knows, as far as the name tells.
    pub is_known: bool,
    /// The form that an intrinsic's name and signature fit.
    pub form: Option<&'static Form>,
    /// Removed from the module, or one of LLVM's lists.
    pub is_unusable: bool,
    /// Whether its attributes put demands on a call's arguments.
    pub has_demands: bool,
}

impl Checker<'_> {
    pub fn survey_globals(&mut self) {
        self.callees = vec![Callee { is_unusable: true, ..Callee::default() }; self.module.global_bound()];
        for (global, data) in self.module.globals() {
            self.callees[global.index()] = self.callee(data);
        }
    }

    fn callee(&self, data: &GlobalData) -> Callee {
        let has_demands = data.function().is_some_and(|function| self.has_demands(function.attrs));
        if !data.is_reserved() {
            return Callee { has_demands, ..Callee::default() };
        }
        let name = &**data.name();
        let is_list =
            matches!(name, b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors");
        let forms = data.intrinsic().map_or(&[][..], |intrinsic| intrinsic.forms());
        let fits = |form: &&Form| form.goes_by(name) && form.overloads(self.types, data.content).is_some();
        let form = forms.iter().filter(|form| form.versions.first <= self.rules).find(fits);
        let is_known = form.is_some() || crate::intrinsics::is_for_target(name);
        Callee {
            is_intrinsic: data.function().is_some(),
            is_known,
            form,
            is_unusable: is_list && self.rules.has(Rule::NoUsesOfReservedLists),
            has_demands: has_demands && form.is_none() && !becomes_instruction(name),
        }
    }

    fn has_demands(&self, list: AttrList) -> bool {
        use AttrKind::*;
        let attrs = &self.module.attrs;
        let kinds = |set: AttrSet| attrs[set].iter().map_while(Attribute::kind);
        let list = &attrs[list];
        list.params
            .iter()
            .flat_map(|&set| kinds(set))
            .any(|kind| matches!(kind, InAlloca | SwiftError | ImmArg | Preallocated))
            || kinds(list.function).any(|kind| matches!(kind, Speculatable | Preallocated))
    }
}

impl<'a> BodyChecker<'a> {
    pub(super) fn call(&self, inst: Inst, scratch: &mut Scratch, seen: &mut Seen) -> Check {
        let (op, module) = (self.body[inst].op, self.module);
        let call = need!(self.body.call(inst), "the call lacks operands");
        let site = call.site;
        self.ty(site.signature)?;
        let signature =
            need!(self.types.signature(site.signature), "{} is no function type", self.spell(site.signature));
        let arguments = &scratch.given[1..=call.arguments.len()];
        self.points_to("the callee", scratch.given[0], site.signature)?;
        self.expect_type("the result", self.body[inst].ty, signature.result)?;
        self.arguments(signature, arguments)?;
        call.arguments
            .iter()
            .filter(|argument| argument.is_constant())
            .try_for_each(|&argument| self.constant(argument))?;
        self.callable(site.convention)?;

        let callee = call.callee.as_global().map_or(Callee::default(), |global| self.callees[global.index()]);
        let bearer = match self.kind_of(call.callee) {
            Some(ConstKind::InlineAsm(asm)) => self.assembly(op, call, asm).map(|()| Bearer::Assembly)?,
            _ if callee.is_intrinsic => Bearer::Intrinsic,
            _ => self.ordinary_call(op, call, signature).map(|()| Bearer::Ordinary)?,
        };
        let mut has_demands = callee.has_demands;
        if site.attrs != AttrList::EMPTY {
            let key = (site.attrs, site.signature, bearer);
            has_demands |= match scratch.valid_lists.get(&key) {
                Some(&has_demands) if !signature.variadic => has_demands,
                _ => {
                    self.attributes(site.attrs, signature, arguments, bearer)?;
                    *scratch.valid_lists.entry(key).or_insert_with(|| self.has_demands(site.attrs))
                }
            };
        }
        if has_demands {
            self.demands(call, signature)?;
        }
        if !site.bundles.is_empty() {
            seen.convergence_tokens |= bundle(call, "convergencectrl").is_some();
            seen.funclets |= bundle(call, "funclet").is_some();
            self.bundles(call, signature)?;
        }
        self.successors(op, call)?;
        if let Some(global) = call.callee.as_global().filter(|_| callee.is_intrinsic) {
            seen.convergence_tokens |= module[global].intrinsic().is_some_and(super::convergence::makes_token);
            seen.debug_info |= module[global].intrinsic().is_some_and(|callee| callee.is_debug());
            self.intrinsic_call(inst, call, global)?;
        }
        if site.tail == Some(Tail::MustTail) { self.tail_call(inst, call, signature, bearer) } else { Ok(()) }
    }

    fn arguments(&self, signature: &Signature, arguments: &[Type]) -> Check {
        let (count, fixed) = (arguments.len(), signature.params.len());
        ensure!(
            count == fixed || count > fixed && signature.variadic,
            "the call passes {count} arguments for {fixed} parameters"
        );
        arguments.iter().zip(&signature.params).enumerate().try_for_each(|(index, (&found, &expected))| {
            self.expect_type(format_args!("argument {}", index + 1), found, expected)
        })
    }

    fn ordinary_call(&self, op: Op, call: Call<'_>, signature: &Signature) -> Check {
        forbid!(matches!(op, Op::CallBr(_)), "`callbr` needs inline assembly");
        if call.callee.is_constant() {
            self.constant(call.callee)?;
        }
        for &ty in signature.params.iter().chain([&signature.result]) {
            // The common types have the lowest ids.
            if ty == Type::PTR || ty.index() <= Type::VOID.index() {
                continue;
            }
            forbid!(
                ty == Type::METADATA || self.is_token_like(ty),
                "only intrinsics can take or return {}",
                self.spell(ty)
            );
            let is_vast = self.types.lanes(ty).is_some() && self.width(ty).is_some_and(|(bits, _)| bits > 8 << 32);
            forbid!(
                is_vast && self.rules.has(Rule::PassableAlignments),
                "{} needs too great an alignment to be passed",
                self.spell(ty)
            );
        }
        forbid!(
            self.rules.has(Rule::AmxOnlyInIntrinsics) && self.is_amx(signature.result),
            "only intrinsics can return `x86_amx`"
        );
        Ok(())
    }

    fn successors(&self, op: Op, call: Call<'_>) -> Check {
        self.targets(call.successors)?;
        match (op, call.successors) {
            (Op::Call(_), []) => {}
            (Op::Invoke(_), &[_, unwind]) => {
                ensure!(self.pad_at(unwind).is_some(), "the unwind target must start with a pad")
            }
            (Op::CallBr(_), [_, indirect @ ..]) if self.rules.lacks(Feature::LabelConstraints) => {
                let address = |argument| match self.kind_of(argument) {
                    Some(&ConstKind::BlockAddress { block, .. }) => Some(Value::from(block)),
                    _ => None,
                };
                let passed: foldhash::HashSet<_> = call.arguments.iter().copied().filter_map(address).collect();
                ensure!(
                    indirect.iter().all(|target| passed.contains(target)),
                    "each indirect target must also be an argument"
                );
                let targets: foldhash::HashSet<_> = call.successors.iter().collect();
                ensure!(targets.len() == call.successors.len(), "`callbr` cannot list a target twice before LLVM 15");
                ensure!(
                    call.arguments.iter().all(|argument| argument.as_block().is_none()),
                    "pass a block by its address"
                );
            }
            (Op::CallBr(_), [_, ..]) => {}
            _ => fail!("`{}` cannot have {} targets", op.keyword(), call.successors.len()),
        }
        Ok(())
    }

    fn assembly(&self, op: Op, call: Call<'_>, asm: &InlineAsm) -> Check {
        self.expect_type("the assembly's signature", asm.signature, call.site.signature)?;
        self.inline_asm(asm)?;
        let is_goto = matches!(op, Op::CallBr(_));
        forbid!(is_goto && asm.unwinds, "the assembly of `callbr` cannot unwind");
        let constraints = asm.parsed_constraints().unwrap_or_default();
        let passed = constraints.iter().filter(|constraint| constraint.has_argument()).zip(call.arguments);
        for (index, (constraint, &argument)) in passed.enumerate().filter(|_| self.rules.has(Feature::AsmElementTypes))
        {
            let has_type = self.argument_has(call, index, AttrKind::ElementType);
            if constraint.indirect {
                ensure!(self.types.is_pointer(self.type_of(argument)), "an indirect constraint needs a pointer");
                ensure!(
                    has_type || self.origin.lacks(Feature::AsmElementTypes),
                    "the argument for an indirect constraint needs `elementtype`"
                );
            } else {
                forbid!(has_type, "`elementtype` is only for the argument of an indirect constraint");
            }
        }
        let labels = constraints.iter().filter(|constraint| constraint.role == Role::Label).count();
        let targets = if is_goto { call.successors.len().saturating_sub(1) } else { 0 };
        ensure!(
            labels == targets || self.origin.lacks(Feature::LabelConstraints),
            "there are {labels} label constraints for {targets} indirect targets"
        );
        Ok(())
    }

    /// What attributes of the call or the callee ask of the arguments.
    fn demands(&self, call: Call<'_>, signature: &Signature) -> Check {
        use AttrKind::*;
        let (attrs, module) = (&self.module.attrs, self.module);
        let (own, declared) = (&attrs[call.site.attrs], &attrs[self.declared_attributes(call)]);
        let intrinsic = call.callee.as_global().and_then(|global| module[global].intrinsic());
        let is_known = call.callee.as_global().is_some_and(|global| self.callees[global.index()].is_known);
        let is_declared = |set, kind| is_known || attrs.has(set, kind);
        forbid!(
            attrs.has(own.function, Speculatable) && !is_declared(declared.function, Speculatable),
            "only a `speculatable` function makes its calls so"
        );
        let is_slot = intrinsic == Some(pointee_ir::Intrinsic::CallPreallocatedArg);
        forbid!(
            attrs.has(own.function, Preallocated) && !is_slot,
            "only `llvm.call.preallocated.arg` is `preallocated` as a whole"
        );
        for (index, &argument) in call.arguments.iter().enumerate().take(signature.params.len()) {
            let has = |kind| self.argument_has(call, index, kind);
            let alloca = self.alloca_behind(argument).map(|alloca| self.body[alloca].flags);
            forbid!(
                has(InAlloca) && alloca.is_some_and(|flags| !flags.contains(Flags::INALLOCA)),
                "an `inalloca` argument needs such an `alloca`"
            );
            if has(SwiftError) {
                let own_params = &attrs[self.function.attrs];
                let is_handed_on =
                    argument.as_param().is_some_and(|param| attrs.has(own_params.param(param.index()), SwiftError));
                let is_slot = alloca.is_some_and(|flags| flags.contains(Flags::SWIFTERROR));
                ensure!(is_slot || is_handed_on, "a `swifterror` argument needs such an `alloca` or parameter");
            }
            if has(ImmArg) {
                ensure!(is_declared(declared.param(index), ImmArg), "`immarg` must also be on the declaration");
                self.immediate(call, index)?;
            }
            if has(Preallocated) {
                let (has_bundle, is_tail) =
                    (bundle(call, "preallocated").is_some(), call.site.tail == Some(Tail::MustTail));
                ensure!(has_bundle != is_tail, "a `preallocated` argument needs either its bundle or `musttail`");
            }
        }
        Ok(())
    }

    pub fn immediate(&self, call: Call<'_>, index: usize) -> Check {
        let (module, argument) = (self.module, call.arguments[index]);
        let is_literal = self.is_int_literal(argument) || matches!(self.kind_of(argument), Some(ConstKind::Float(_)));
        // LLVM folds an expression of literals as it reads it.
        let is_number = |&part: &Value| self.is_int_literal(part) || module.is_zero(part);
        let may_fold =
            matches!(self.kind_of(argument), Some(ConstKind::Expr(expr)) if expr.operands.iter().all(is_number));
        ensure!(is_literal || may_fold, "argument {} must be a literal", index + 1);
        if let Some(&AttrValue::Range(start, end)) = self.argument_attribute(call, index, AttrKind::Range)
            && let [Some(value), Some(start), Some(end)] =
                [argument, start, end].map(|number| module.as_unsigned(number))
        {
            ensure!(
                value.wrapping_sub(start) < end.wrapping_sub(start),
                "argument {} is outside its `range`",
                index + 1
            );
        }
        Ok(())
    }

    /// The `alloca` that a pointer is in bounds of.
    fn alloca_behind(&self, pointer: Value) -> Option<Inst> {
        let base = |&value: &Value| {
            let inst = typing::strip_pointer_casts(self.module, Some(self.body), value).as_inst()?;
            let is_inside =
                matches!(self.body[inst].op, Op::Gep { .. }) && self.body[inst].flags.contains(Flags::INBOUNDS);
            if is_inside {
                self.body.operands(inst).first().copied()
            } else {
                Some(inst.into()).filter(|&stripped| stripped != value)
            }
        };
        let end = std::iter::successors(Some(pointer), base).take(self.body.inst_bound()).last()?;
        end.as_inst().filter(|&inst| matches!(self.body[inst].op, Op::Alloca { .. }))
    }

    /// The function that a call names, if it has the call's signature.
    pub fn direct_callee(&self, call: Call<'_>) -> Option<Global> {
        let is_direct = |&global: &Global| {
            self.module[global].function().is_some() && self.module[global].content == call.site.signature
        };
        call.callee.as_global().filter(is_direct)
    }

    fn declared_attributes(&self, call: Call<'_>) -> AttrList {
        let function = self.global_behind(call.callee).and_then(GlobalData::function);
        function.map_or(AttrList::EMPTY, |function| function.attrs)
    }

    /// An attribute that the call or its callee gives an argument.
    pub fn argument_attribute(&self, call: Call<'_>, index: usize, kind: AttrKind) -> Option<&'a AttrValue> {
        let attrs = &self.checker.module.attrs;
        let declared = self.direct_callee(call).map(|_| self.declared_attributes(call));
        std::iter::once(call.site.attrs).chain(declared).find_map(|list| attrs.get(attrs[list].param(index), kind))
    }

    pub fn argument_has(&self, call: Call<'_>, index: usize, kind: AttrKind) -> bool {
        self.argument_attribute(call, index, kind).is_some()
    }
}

/// The inputs of the first bundle with a tag.
pub(crate) fn bundle<'a>(call: Call<'a>, tag: &str) -> Option<&'a [Value]> {
    call.bundles().find(|(bundle, _)| bundle.tag == tag).map(|(_, inputs)| inputs)
}
