//! Gives libnvvm each `llvm.nvvm.*` intrinsic in a form that it knows.

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Body, CastOp, Edit, Global, GlobalData, Inst, Intrinsic, Module, Type, Value};

use super::table::{self, Rule};
use super::{matrix, ptx};
use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

pub(super) const PREFIX: &str = "llvm.nvvm.";

pub(super) fn restate(module: &mut Module, outcome: &mut Outcome) {
    let rule = |(global, data)| {
        let rule = table::rule(&stem(data)?).map(|(rule, wildcard)| (rule, wildcard.to_owned()));
        (!matches!(rule, Some((Rule::Keep, _)))).then_some((global, rule))
    };
    let rules: HashMap<Global, Option<(Rule, String)>> = module.globals().filter_map(rule).collect();
    if rules.is_empty() {
        return;
    }
    module.order.retain(|global| !rules.contains_key(global));
    let callee = |body: &Body, inst: Inst| body.call(inst)?.callee.as_global();
    let selects = |module: &Module, body: &Body, inst| {
        callee(body, inst).is_some_and(|callee| module[callee].is_reserved() && rules.contains_key(&callee))
    };
    rewrite::selected(module, outcome, selects, |site| {
        let Some(callee) = callee(site.body, site.inst) else { return Edit::Keep };
        match rules[&callee].as_ref().and_then(|(rule, wildcard)| apply(site, *rule, wildcard)) {
            Some(value) => site.replace(Action::Restated.phrase("an NVVM intrinsic for libnvvm"), value),
            None => {
                // The module must stay whole for the passes that look for further obstacles.
                site.refuse(format!("`{}`: libnvvm has no such intrinsic", site.module[callee].name()));
                Edit::Replace(site.module.undef(site.body[site.inst].ty))
            }
        }
    })
}

/// The name of an NVVM intrinsic without the prefix and without the pointer types that end it.
fn stem(data: &GlobalData) -> Option<String> {
    if data.intrinsic() == Some(Intrinsic::Readcyclecounter) {
        return Some("readcyclecounter".into());
    }
    let name = data.function().and(data.name().strip_prefix(PREFIX.as_bytes()))?.to_str_lossy();
    let spells_pointer = |part: &str| matches!(part.as_bytes(), [b'p', b'0'..=b'9', ..]);
    Some(name.split('.').take_while(|part| !spells_pointer(part)).collect::<Vec<_>>().join("."))
}

fn apply(site: &mut Site<'_, '_>, rule: Rule, wildcard: &str) -> Option<Value> {
    let (module, ty) = (site.module, site.body[site.inst].ty);
    let arguments = site.body.call(site.inst)?.arguments.to_vec();
    wildcard.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_')).then_some(())?;
    match (rule, &arguments[..]) {
        (Rule::Rename(name), _) => Some(site.import(name, ty, &arguments)),
        (Rule::Cast, &[pointer]) => Some(site.cast(CastOp::AddrSpaceCast, pointer, ty)),
        (Rule::Barrier, &[barrier]) if module.is_zero(barrier) => Some(site.import("llvm.nvvm.barrier0", ty, &[])),
        (Rule::Barrier, _) => Some(site.import("llvm.nvvm.barrier.n", ty, &arguments)),
        (Rule::Reduction(_), &[barrier, condition])
            if module.is_zero(barrier)
                && let Some(operation) = wildcard.strip_suffix(".aligned") =>
        {
            let operation = if operation.is_empty() { "popc" } else { operation };
            let condition = site.cast(CastOp::ZExt, condition, Type::I32);
            let result = site.import(format!("llvm.nvvm.barrier0.{operation}"), Type::I32, &[condition]);
            Some(site.resize(result, ty, CastOp::ZExt))
        }
        (Rule::Reduction(template) | Rule::Effect(template) | Rule::Pure(template), _) => {
            let template = template.replace('*', &wildcard.replace("nan", "NaN"));
            ptx::inline(site, &template, !matches!(rule, Rule::Pure(_)), ty, &arguments)
        }
        (Rule::Matrix, _) => {
            let results = module.types.member_count(ty).unwrap_or(0) as usize;
            ptx::inline(site, &matrix::template(wildcard, results, arguments.len())?, true, ty, &arguments)
        }
        _ => None,
    }
}
