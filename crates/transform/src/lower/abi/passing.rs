//! Signatures under which an old back end passes soft floats and `i128` where a new one does.

use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    Access, Align, Arch, AttrKind, AttrList, AttrSet, AttrValue, Attribute, Body, Builder, ConstKind, Convention, Edit,
    Global, InlineAsm, Module, Op, Param, SecondaryMap, Signature, Tail, Type, TypeKind, Value, convention, limits,
};
use pointee_text::spell_type;

use super::{Found, Repair, Watch};
use crate::Obstacle;
use crate::Outcome;
use crate::lower::{Emitter, Site};
use crate::lower::{Lowering, Rewriter};
use crate::rewrite;

/// How one argument travels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Same,
    /// In the low bits of this type, which goes in floating-point registers.
    Carried(Type),
    /// As `byval`, which takes an aligned place on the stack and leaves a last register to later arguments.
    OnStack,
}

#[derive(Clone)]
struct Plan {
    old: Signature,
    result: Type,
    arguments: Vec<Pass>,
    signature: Type,
    attrs: AttrList,
}

struct Planner<'a> {
    lowering: &'a Lowering,
    watch: Watch,
}

fn wide_align() -> Align {
    Align::covering(16)
}

pub(super) fn repair(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let planner = Planner { lowering, watch: Watch::new(module, lowering) };
    let mut plans = SecondaryMap::<Global, Option<Box<Plan>>>::new();
    let mut gone = SecondaryMap::<Global, bool>::new();
    for (global, data) in module.globals().filter(|(_, data)| !planner.watch.get(data.content).is_empty()) {
        let (Some(function), Some(old)) = (data.function(), module.types.signature(data.content)) else { continue };
        if data.is_reserved() {
            gone[global] = planner.watch.get(data.content).contains(Found::SOFT);
            continue;
        }
        match planner.plan(module, old, &old.params, function.attrs, function.convention, data.linkage.is_local()) {
            Ok(plan) => plans[global] = plan.map(Box::new),
            Err(fault) => outcome.refuse(Obstacle::at(module, global, None, fault)),
        }
    }
    rewrite::bodies(module, lowering, outcome, |rewriter, body| {
        let own = plans[rewriter.function].as_deref();
        rewriter.visit(body, |site| {
            let inst = site.inst;
            match (site.body[inst].op, own) {
                (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => planner.call(site),
                (Op::VaArg, _) if !planner.watch.get(site.body[inst].ty).is_empty() => {
                    let ty = spell_type(site.module, site.body[inst].ty);
                    site.refuse(format!("{} would look for a `va_arg` of `{ty}` in another place", lowering.target))
                }
                (Op::Ret, Some(plan)) if plan.result != plan.old.result => {
                    let value = site.body.operands(inst)[0];
                    site.body.operands_mut(inst)[0] = site.compose(|e| e.carry(value, plan.result));
                    Edit::Keep
                }
                _ => Edit::Keep,
            }
        });
        if let Some(plan) = own {
            receive(rewriter, body, plan);
        }
    });
    for (global, plan) in plans.iter().filter_map(|(global, plan)| Some((global, plan.as_ref()?))) {
        outcome.lowered("signature with i128, half or bfloat");
        module[global].content = plan.signature;
        if let Some(function) = module[global].function_mut() {
            function.attrs = plan.attrs;
        }
    }
    module.order.retain(|&global| !gone[global]);
}

impl Planner<'_> {
    /// The type that carries a soft float, a vector of them or an aggregate with them.
    fn carrier(&self, module: &Module, ty: Type, depth: u32) -> Result<Type, String> {
        if !self.watch.get(ty).contains(Found::SOFT) || !self.lowering.repairs.carried {
            return Ok(ty);
        }
        let inner = |member| self.carrier(module, member, depth + 1);
        Ok(match (&module.types[ty], module.types.struct_body(ty)) {
            _ if depth >= limits::MAX_NESTING => {
                return Err("an argument with 16-bit floats is nested too deeply".into());
            }
            (_, Some(body)) => {
                module.types.tuple(body.fields.iter().map(|&field| inner(field)).collect::<Result<Vec<_>, _>>()?)
            }
            (&TypeKind::Array { element, length }, _) => module.types.array(inner(element)?, length),
            (TypeKind::Float(_), _) => Type::FLOAT,
            // A short vector is widened to the least that registers hold, and takes as much on the stack.
            _ => match module.layout(ty).map(|layout| layout.bits) {
                Some(..=64) if !self.lowering.triple.arch.is_x86() => Type::DOUBLE,
                Some(..128) => module.types.vector(Type::I64, 2),
                _ => ty,
            },
        })
    }

    /// How the arguments travel, if any does otherwise than it would. `is_private` if both ends are in the module.
    fn plan(
        &self,
        module: &Module,
        old: &Signature,
        arguments: &[Type],
        attrs: AttrList,
        convention: Convention,
        is_private: bool,
    ) -> Result<Option<Plan>, String> {
        let carried =
            |&ty| self.carrier(module, ty, 0).map(|new| if new == ty { Pass::Same } else { Pass::Carried(new) });
        let mut passes = arguments.iter().map(carried).collect::<Result<Vec<_>, _>>()?;
        let result = self.carrier(module, old.result, 0)?;
        let mut list = module.attrs[attrs].clone();
        let misplaced =
            arguments.iter().chain([&old.result]).find(|&&ty| self.watch.get(ty).contains(Found::MISPLACED));
        if let Some(&misplaced) = misplaced
            && self.place_wide(module, arguments, old.result, &list, convention, &mut passes).is_none()
            && !is_private
        {
            let (ty, target) = (spell_type(module, misplaced), self.lowering.target);
            return Err(format!("`{ty}` is not known to be passed by {target} as it is now on this target"));
        }
        if result == old.result && passes.iter().all(|&pass| pass == Pass::Same) {
            return Ok(None);
        }
        let mut params = old.params.clone();
        for (index, &pass) in passes.iter().enumerate() {
            let (ty, set) = match pass {
                Pass::Same => continue,
                Pass::Carried(ty) => (ty, AttrSet::EMPTY),
                Pass::OnStack => {
                    list.function = module.attrs.without(list.function, AttrKind::Memory);
                    let by_value = Attribute::Known(AttrKind::ByVal, AttrValue::Type(Type::I128));
                    let align = Attribute::Known(AttrKind::Align, AttrValue::Int(wide_align().bytes()));
                    (Type::PTR, module.attrs.set([by_value, align]))
                }
            };
            *list.param_mut(index) = set;
            if let Some(param) = params.get_mut(index) {
                *param = ty;
            }
        }
        if result != old.result {
            list.result = AttrSet::EMPTY;
        }
        let signature = module.types.intern(TypeKind::Function(Signature { result, params, variadic: old.variadic }));
        Ok(Some(Plan { old: old.clone(), result, arguments: passes, signature, attrs: module.attrs.list(list) }))
    }

    /// Puts each `i128` on the stack for which the System V convention has no two registers left. On 32 bits it has none.
    fn place_wide(
        &self,
        module: &Module,
        arguments: &[Type],
        result: Type,
        attrs: &AttrListData,
        convention: Convention,
        passes: &mut [Pass],
    ) -> Option<()> {
        use AttrKind::*;
        let is_system_v = [convention::ccc, convention::fastcc, convention::coldcc, convention::x86_64_sysvcc]
            .contains(&convention.0.into());
        (self.lowering.repairs.wide == Repair::Known && is_system_v).then_some(())?;
        let mut left = if self.lowering.triple.arch == Arch::X86_64 {
            6 - u64::from(is_returned_in_memory(module, result)?)
        } else {
            // `fastcc` and `inreg` use registers after all.
            let uses_registers =
                convention == Convention::FAST || attrs.params.iter().any(|&set| module.attrs.has(set, InReg));
            (!uses_registers).then_some(0)?
        };
        for (index, &ty) in arguments.iter().enumerate() {
            if [ByVal, Nest, SwiftSelf, SwiftError, SwiftAsync]
                .iter()
                .any(|&kind| module.attrs.has(attrs.param(index), kind))
            {
                continue;
            }
            match left.checked_sub(Registers::of(module, ty, 0)?.general) {
                Some(rest) => left = rest,
                None if ty == Type::I128 => passes[index] = Pass::OnStack,
                None if self.watch.get(ty).contains(Found::MISPLACED) => return None,
                None => left = 0,
            }
        }
        Some(())
    }

    fn call(&self, site: &mut Site<'_, '_>) -> Edit {
        let module = site.module;
        let Some(call) = site.body.call(site.inst) else { return Edit::Keep };
        let types = call.arguments.iter().map(|&argument| site.type_of(argument));
        let found: Found = types.clone().chain([site.body[site.inst].ty]).map(|ty| self.watch.get(ty)).collect();
        let Some(old) = module.types.signature(call.site.signature).filter(|_| !found.is_empty()) else {
            return Edit::Keep;
        };
        let callee = call.callee.as_global().map(|callee| &module[callee]);
        let is_asm =
            module.constants.get(call.callee).is_some_and(|callee| matches!(callee.kind, ConstKind::InlineAsm(_)));
        if is_asm || callee.is_some_and(|callee| callee.is_reserved()) {
            if !found.contains(Found::SOFT) {
                return Edit::Keep;
            } else if !is_asm {
                self.move_integers(site, old);
                return Edit::Keep;
            }
        }
        let is_private = callee.is_some_and(|callee| callee.linkage.is_local());
        match self.plan(module, old, &types.collect::<Vec<_>>(), call.site.attrs, call.site.convention, is_private) {
            Ok(None) => Edit::Keep,
            Ok(Some(plan)) => send(site, &plan),
            Err(fault) => {
                site.refuse(fault);
                Edit::Keep
            }
        }
    }

    /// An intrinsic that only moves soft floats is called by its name for integers.
    fn move_integers(&self, site: &mut Site<'_, '_>, old: &Signature) {
        let (module, types) = (site.module, &site.module.types);
        let as_integer = |ty| if self.lowering.is_soft(module, ty) { types.with_scalar(ty, Type::I16) } else { ty };
        let signature = types.intern(TypeKind::Function(old.clone()).map_parts(as_integer));
        let form =
            module.called_intrinsic(site.body, site.inst).and_then(|intrinsic| intrinsic.form(self.lowering.target));
        let is_plain = types[signature].parts().all(|ty| !self.watch.get(ty).contains(Found::SOFT));
        match form.and_then(|form| form.name_for(types, signature)).filter(|_| is_plain) {
            Some(name) => site.imports.redirect(site.inst, name, signature),
            None => {
                let callee = pointee_text::spell_value(module, None, site.body.operands(site.inst)[0]);
                site.refuse(format!("`{callee}` takes 16-bit floats, which {} mishandles", self.lowering.target));
            }
        }
    }
}

/// Whether x86-64 gives a function a hidden first parameter for its result, unless that is too intricate to tell.
fn is_returned_in_memory(module: &Module, result: Type) -> Option<bool> {
    // There are `rax`, `rdx` and `rcx`, and for floats at least `xmm0` and `xmm1`.
    let registers = Registers::of(module, result, 0)?;
    if registers.general > 3 { Some(true) } else { (registers.vector <= 2).then_some(false) }
}

/// How many registers of each sort a value takes at most.
#[derive(Clone, Copy, Default)]
struct Registers {
    general: u64,
    vector: u64,
}

impl Registers {
    /// `None` if the type is too intricate to tell.
    fn of(module: &Module, ty: Type, depth: u32) -> Option<Self> {
        let mut all = Self::default();
        let mut add = |member, times: u64| {
            let own = Self::of(module, member, depth + 1)?;
            all.general = all.general.checked_add(own.general.checked_mul(times)?)?;
            all.vector = all.vector.checked_add(own.vector.checked_mul(times)?)?;
            Some(())
        };
        match (&module.types[ty], module.types.struct_body(ty)) {
            _ if depth >= 8 => return None,
            (&TypeKind::Array { element, length }, _) => add(element, length)?,
            (_, Some(body)) => body.fields.iter().try_for_each(|&field| add(field, 1))?,
            (TypeKind::Int(bits), _) => all.general = bits.next_power_of_two().div_ceil(64).into(),
            (TypeKind::Pointer { .. }, _) => all.general = 1,
            _ => all.vector = module.size_of(ty).unwrap_or(0).div_ceil(16),
        }
        Some(all)
    }
}

/// Makes a call follow a plan.
fn send(site: &mut Site<'_, '_>, plan: &Plan) -> Edit {
    let (module, inst) = (site.module, site.inst);
    let (op, flags) = (site.body[inst].op, site.body[inst].flags);
    let Some(id) = op.call_id() else { return Edit::Keep };
    let converts_result = plan.result != plan.old.result;
    if site.body.calls[id].tail == Some(Tail::MustTail) || (converts_result && matches!(op, Op::CallBr(_))) {
        let fault =
            format!("`musttail` and `callbr` leave no room to pass `i128` or `half` as {} needs", site.pass.target);
        site.refuse(fault);
        return Edit::Keep;
    }
    let mut operands = site.body.operands(inst).to_vec();
    if let Some(ConstKind::InlineAsm(asm)) = module.constants.get(operands[0]).map(|callee| &callee.kind) {
        let asm = InlineAsm { signature: plan.signature, ..(**asm).clone() };
        operands[0] = module.constants.intern(Type::PTR, ConstKind::InlineAsm(Box::new(asm)));
    }
    for (argument, &pass) in operands[1..].iter_mut().zip(&plan.arguments) {
        match pass {
            Pass::Same => {}
            Pass::Carried(ty) => *argument = site.compose(|e| e.carry(*argument, ty)),
            Pass::OnStack => {
                let slot = site.stack_slot(Type::I128, wide_align());
                site.store(*argument, slot, Access::aligned(wide_align()));
                site.body.calls[id].tail = None;
                *argument = slot;
            }
        }
    }
    (site.body.calls[id].signature, site.body.calls[id].attrs) = (plan.signature, plan.attrs);
    site.body.set_operands(inst, &operands);
    if !converts_result {
        return Edit::Keep;
    }

    let call = site.push(op, plan.result, flags, &operands);
    let convert = |site: &mut Site<'_, '_>| site.compose(|e| e.carry(call, plan.old.result));
    Edit::Replace(match (op, call.as_inst()) {
        (Op::Invoke(_), Some(invoke)) => site.on_normal_edge(invoke, convert),
        _ => convert(site),
    })
}

/// Makes a function take its parameters as a plan has them.
fn receive(rewriter: &mut Rewriter<'_>, body: &mut Body, plan: &Plan) {
    let (entry, old_insts): (_, Vec<_>) = (body.order[0], body.insts().collect());
    let rest = std::mem::take(&mut body.blocks[entry]);
    let mut builder = Builder::new(rewriter.module, body, entry);
    let mut received = Vec::new();
    for (index, (&pass, &old)) in plan.arguments.iter().zip(&plan.old.params).enumerate() {
        let param = Param::at(index);
        received.push(match pass {
            Pass::Same => param.into(),
            Pass::Carried(ty) => {
                builder.body.params[param] = ty;
                rewriter.at(&mut builder, rest[0]).compose(|e| e.carry(param.into(), old))
            }
            Pass::OnStack => {
                builder.body.params[param] = Type::PTR;
                builder.load(old, param.into(), Access::aligned(wide_align()))
            }
        });
    }
    body.blocks[entry].extend(rest);
    let replace = |value: &mut Value| *value = value.as_param().map_or(*value, |param| received[param.index()]);
    old_insts.into_iter().for_each(|inst| body.operands_mut(inst).iter_mut().for_each(replace));
    body.wrapped.values_mut().flat_map(|wrapped| wrapped.values_mut()).for_each(replace);
}

impl Emitter<'_, '_> {
    /// Moves a value into its carrier, or out of it.
    fn carry(&self, value: Value, ty: Type) -> Value {
        let (types, from) = (&self.module.types, self.ty(value));
        if from == ty {
            value
        } else if types.is_aggregate(ty) {
            let member = |index| self.carry(self.member(value, index), types.member(ty, index.into()).unwrap_or(ty));
            self.assemble(ty, (0..self.member_count(ty)).map(member))
        } else {
            let [from_bits, bits] = [from, ty].map(|ty| self.module.layout(ty).map_or(1, |layout| layout.bits as u32));
            self.reinterpret(self.resize(self.reinterpret(value, types.int(from_bits)), bits, false), ty)
        }
    }
}
