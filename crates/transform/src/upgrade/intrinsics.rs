//! Intrinsics whose name or signature has changed. Those of targets pass through, for LLVM to upgrade.

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::Intrinsic::{self, *};
use pointee_ir::attribute::AttrListData;
use pointee_ir::debug::dwarf::{self, DW_OP_LLVM_fragment, DW_OP_deref, DW_OP_plus_uconst, DW_OP_stack_value};
use pointee_ir::intrinsic::Form;
use pointee_ir::{
    AttrKind, AttrValue, Attribute, BString, Body, Builder, CallSite, DebugRecord, Edit, Flags, Global, Inst, Module,
    Op, SecondaryMap, Type, Uses, Value, Version, Vocabulary,
};

use super::Upgrade;
use crate::{Obstacle, rewrite};

/// What becomes of the calls of an old declaration.
#[derive(Clone, Copy)]
enum Plan {
    /// They call this, which has the same signature.
    Redirect(Global),
    /// They call this, with their arguments changed so.
    Reshape(Global, Shape),
    Record(DebugRecord),
    Remove,
    Refuse,
}

/// How the arguments of an intrinsic have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// There are more, and the old form meant zero for each.
    Extended,
    /// The alignment at this index has become an attribute of the pointers before it.
    Aligned(usize),
    /// The offset of `llvm.dbg.value` has gone.
    NoOffset,
}

/// The declarations of intrinsics, by name.
struct Declarations<'a> {
    module: &'a mut Module,
    version: Version,
    by_name: HashMap<BString, Global>,
}

impl Declarations<'_> {
    fn plan(&mut self, global: Global, intrinsic: Intrinsic) -> Option<Plan> {
        let version = self.version;
        let successor = if intrinsic == DbgAddr && intrinsic.form(version).is_none() {
            dereference_addresses(self.module, global);
            DbgValue
        } else {
            intrinsic
        };
        let module = &*self.module;
        let (data, types) = (&module[global], &module.types);
        match successor.debug_record() {
            Some(record) if record.versions().contains(version) => return Some(Plan::Record(record)),
            _ if intrinsic == Stackprotectorcheck => return Some(Plan::Remove),
            _ => {}
        }
        let new = successor.form(version)?;
        if new.overloads(types, data.content).is_some() {
            return self.rename(global, new);
        }
        let (old_form, _) = intrinsic.form_of(types, data.content).filter(|(old, _)| old.versions.last < version)?;
        let old = types.signature(data.content)?;
        let mut params = old.params.to_vec();
        let shape = match (intrinsic, params.len()) {
            (Memcpy | Memmove | Memset, 5) => Shape::Aligned(3),
            (MaskedLoad | MaskedGather, 4) => Shape::Aligned(1),
            (MaskedStore | MaskedScatter, 4) => Shape::Aligned(2),
            // LLVM 22 reads the sized form, and a module that it upgrades itself differs from any that we could write
            // without a stray declaration of its own.
            (LifetimeStart | LifetimeEnd, 2) => return self.rename(global, old_form),
            (DbgValue, 4) => Shape::NoOffset,
            (Ctlz | Cttz | Objectsize | PtrAnnotation | VarAnnotation | CoroEnd | CoroEndAsync, _) => Shape::Extended,
            _ => return Some(Plan::Refuse),
        };
        match shape {
            Shape::Aligned(index) => _ = params.remove(index),
            Shape::NoOffset => _ = params.remove(1),

            Shape::Extended => {
                let added = match intrinsic {
                    CoroEnd => Type::TOKEN,
                    PtrAnnotation | VarAnnotation => params[1],
                    _ => Type::I1,
                };
                params.resize(new.params().len(), added);
            }
        }
        let result = if new.results.is_empty() { Type::VOID } else { old.result };
        let signature = types.intern(pointee_ir::TypeKind::Function(pointee_ir::Signature {
            result,
            params: params.into(),
            variadic: old.variadic,
        }));
        let Some(name) = new.name_for(types, signature) else { return Some(Plan::Refuse) };
        let known = self.by_name.get(&name).copied().filter(|&known| module[known].content == signature);
        let callee = known.unwrap_or_else(|| self.module.add_function(name.clone(), signature));
        self.by_name.insert(name, callee);
        Some(Plan::Reshape(callee, shape))
    }

    fn rename(&mut self, global: Global, form: &Form) -> Option<Plan> {
        let data = &self.module[global];
        // LLVM itself numbers the names that have an unnamed struct in them.
        let name = form
            .name_for(&self.module.types, data.content)
            .filter(|name| name != data.name() && !name.contains_str("s_s"))?;
        match self.by_name.get(&name) {
            Some(&twin) if twin != global && self.module[twin].name() == name => {
                (self.module[twin].content == data.content).then_some(Plan::Redirect(twin))
            }
            _ => {
                self.module[global].set_name(name.clone());
                self.by_name.insert(name, global);
                Some(Plan::Redirect(global))
            }
        }
    }
}

pub(super) fn upgrade(upgrade: &mut Upgrade<'_>) -> usize {
    let module = &mut *upgrade.module;
    let declared = module.globals().filter(|(_, data)| data.function().is_some());
    let old: Vec<_> = declared.filter_map(|(global, data)| Some((global, data.intrinsic()?))).collect();
    let by_name = old.iter().map(|&(global, _)| (module[global].name().into(), global)).collect();
    let mut declarations = Declarations { module, version: upgrade.target.version, by_name };
    let planned: Vec<_> = old
        .into_iter()
        .filter_map(|(global, intrinsic)| Some((global, declarations.plan(global, intrinsic)?)))
        .collect();
    let replaced = planned.iter().filter(|&&(global, plan)| !matches!(plan, Plan::Redirect(new) if new == global));
    let plans: SecondaryMap<Global, Option<Plan>> = replaced.map(|&(global, plan)| (global, Some(plan))).collect();
    if !plans.is_empty() {
        module.order.retain(|&global| plans[global].is_none());
        rewrite::bodies(module, &(), upgrade.outcome, |rewriter, body| {
            rewriter.outcome.refuse_all(obstacles(rewriter.module, rewriter.function, body, &plans));
            rewriter.visit(body, |site| {
                let inst = site.inst;
                plan_for(site.body, inst, &plans).and_then(|plan| follow(site, inst, plan)).unwrap_or(Edit::Keep)
            });
        });
    }
    planned.len()
}

fn plan_for(body: &Body, inst: Inst, plans: &SecondaryMap<Global, Option<Plan>>) -> Option<Plan> {
    plans[body.call(inst)?.callee.as_global()?]
}

fn obstacles(
    module: &Module,
    function: Global,
    body: &Body,
    plans: &SecondaryMap<Global, Option<Plan>>,
) -> Vec<Obstacle> {
    let uses = std::cell::LazyCell::new(|| Uses::new(body));
    let is_stuck = |&inst: &Inst| match plan_for(body, inst, plans) {
        Some(Plan::Reshape(callee, _)) if body[inst].ty != Type::VOID => {
            module.types.signature(module[callee].content).is_some_and(|new| new.result == Type::VOID)
                && !uses.of(inst).is_empty()
        }
        plan => matches!(plan, Some(Plan::Refuse)),
    };
    let describe = |inst| {
        let name = module.called_intrinsic(body, inst).map_or("", Intrinsic::name);
        Obstacle::at(
            module,
            function,
            Some((body, inst)),
            format!("an old form of `{name}`, which has no counterpart in the new one"),
        )
    };
    body.insts().filter(is_stuck).map(describe).collect()
}

fn follow(builder: &mut Builder<'_>, inst: Inst, plan: Plan) -> Option<Edit> {
    let module = builder.module;
    let mut arguments = builder.body.call(inst)?.arguments.to_vec();
    let has_offset = arguments.len() == 4 && matches!(plan, Plan::Record(_) | Plan::Reshape(_, Shape::NoOffset));
    if has_offset && !module.is_zero(arguments.remove(1)) {
        return Some(Edit::Remove);
    }
    match plan {
        Plan::Redirect(callee) => builder.body.operands_mut(inst)[0] = callee.into(),
        Plan::Reshape(callee, shape) => return reshape(builder, inst, callee, shape, arguments),
        Plan::Record(record) => {
            return Some(Edit::Replace(builder.push(Op::Debug(record), Type::VOID, Flags::empty(), &arguments)));
        }
        Plan::Remove => return Some(Edit::Remove),
        Plan::Refuse => {}
    }
    None
}

/// Makes the new call. Like LLVM's, it keeps of the old one only what the change needs.
fn reshape(
    builder: &mut Builder<'_>,
    inst: Inst,
    callee: Global,
    shape: Shape,
    mut arguments: Vec<Value>,
) -> Option<Edit> {
    let module = builder.module;
    let params = &module.types.signature(module[callee].content)?.params;
    let old = builder.body.call(inst)?.site.clone();
    let mut site = CallSite::new(module[callee].content, params.len());
    let mut attachments = Vec::new();
    match shape {
        Shape::Extended => {
            arguments.extend(params[arguments.len().min(params.len())..].iter().map(|&ty| module.zero(ty)));
            site.argument_count = arguments.len() as u32;
        }
        Shape::NoOffset => {}
        Shape::Aligned(index) => {
            let is_masked = index < 3;
            let mut list = if is_masked { AttrListData::default() } else { module.attrs[old.attrs].clone() };
            if index < list.params.len() {
                list.params.remove(index);
            }
            let accessed = if index == 1 { builder.body[inst].ty } else { params[0] };
            let natural =
                module.layout(module.types.scalar(accessed)).filter(|_| is_masked).map(|layout| layout.align.bytes());
            let bytes = module.as_unsigned(arguments.remove(index)).filter(|bytes| bytes.is_power_of_two()).or(natural);
            let pointers = (if is_masked { index - 1 } else { 0 }..index)
                .filter(|&index| module.types.address_space(params[index]).is_some());
            for (pointer, bytes) in pointers.zip(bytes.into_iter().cycle()) {
                *list.param_mut(pointer) =
                    module.attrs.with(list.param(pointer), Attribute::Known(AttrKind::Align, AttrValue::Int(bytes)));
            }
            site.attrs = module.attrs.list(list);
            if is_masked {
                (site.tail, attachments) = (old.tail, builder.body.attachments(inst).to_vec());
            }
        }
    }
    let call = builder.call_with(site, callee.into(), &arguments);
    builder.body.set_attachments(call.as_inst()?, &attachments);
    Some(if builder.type_of(call) == Type::VOID { Edit::Remove } else { Edit::Replace(call) })
}

/// `llvm.dbg.addr` says what `llvm.dbg.value` does with one more load in its expression.
fn dereference_addresses(module: &mut Module, declaration: Global) {
    for function in module.order.clone() {
        let Some(mut body) = module.take_body(function) else { continue };
        let calls: Vec<_> = body
            .insts()
            .filter(|&inst| body.call(inst).is_some_and(|call| call.callee == declaration.into()))
            .collect();
        for call in calls {
            let [_, _, _, expression] = body.operands_mut(call) else { continue };
            let mut numbers: Vec<_> =
                module.metadata.operand_node(*expression).iter().flat_map(|node| node.numbers()).collect();
            let mut end = 0;
            while let Some(&operation) = numbers
                .get(end)
                .filter(|&&operation| operation != DW_OP_stack_value && operation != DW_OP_LLVM_fragment)
            {
                if numbers[end..].starts_with(&[DW_OP_plus_uconst, 0]) {
                    numbers.drain(end..end + 2);
                } else {
                    end += 1 + dwarf::argument_count(operation);
                }
            }
            numbers.insert(end.min(numbers.len()), DW_OP_deref);
            *expression = module.metadata.add_expression(&numbers).into();
        }
        module.set_body(function, body);
    }
}
