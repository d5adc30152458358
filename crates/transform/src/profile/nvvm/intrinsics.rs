//! Gives libnvvm each `llvm.nvvm.*` intrinsic in a form that it knows.

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Body, CastOp, Edit, Global, GlobalData, Inst, Module, Type, Value};

use super::ptx;
use super::table::{self, Rule};
use crate::profile::site::{self, Site};
use crate::{Obstacle, Outcome};

pub(super) const PREFIX: &str = "llvm.nvvm.";

pub(super) fn restate(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    let rule = |(global, data)| {
        let rule = table::rule(&stem(data)?).map(|(rule, wildcard)| (rule, wildcard.to_owned()));
        (!matches!(rule, Some((Rule::Keep, _)))).then_some((global, rule))
    };
    let rules: HashMap<Global, Option<(Rule, String)>> = module.globals().filter_map(rule).collect();
    if rules.is_empty() {
        return Vec::new();
    }
    module.order.retain(|global| !rules.contains_key(global));
    let callee = |body: &Body, inst: Inst| body.call(inst)?.callee.as_global();
    let selects = |module: &Module, body: &Body, inst| {
        callee(body, inst).is_some_and(|callee| module[callee].is_reserved() && rules.contains_key(&callee))
    };
    site::rewrite(module, outcome, selects, |site| {
        let Some(callee) = callee(site.body, site.inst) else { return Edit::Keep };
        match rules[&callee].as_ref().and_then(|(rule, wildcard)| apply(site, *rule, wildcard)) {
            Some(value) => site.replace("restated an NVVM intrinsic for libnvvm", value),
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
    let name = data.function().and(data.name().strip_prefix(PREFIX.as_bytes()))?.to_str_lossy();
    let spells_pointer = |part: &str| matches!(part.as_bytes(), [b'p', b'0'..=b'9', ..]);
    Some(name.split('.').take_while(|part| !spells_pointer(part)).collect::<Vec<_>>().join("."))
}

fn apply(site: &mut Site<'_, '_>, rule: Rule, wildcard: &str) -> Option<Value> {
    let (module, ty) = (site.module, site.body[site.inst].ty);
    let arguments = site.body.call(site.inst)?.arguments.to_vec();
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
            let is_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_');
            let template = template.replace('*', &wildcard.replace("nan", "NaN"));
            wildcard.chars().all(is_word).then_some(())?;
            ptx::inline(site, &template, !matches!(rule, Rule::Pure(_)), ty, &arguments)
        }
        (Rule::MatrixStore, _) => {
            let name = stem(&module[site.operands()[0].as_global()?])?;
            ptx::inline(site, &matrix_store(&name, arguments.len())?, true, ty, &arguments)
        }
        _ => None,
    }
}

/// The template for `wmma.SHAPE.store.d.LAYOUT[.stride].TYPE`: an address, a fragment and maybe a stride.
fn matrix_store(name: &str, argument_count: usize) -> Option<String> {
    let parts: Vec<_> = name.split('.').collect();
    let &[_, shape, _, "d", layout @ ("row" | "col"), ref stride @ .., ty @ ("f16" | "f32")] = &parts[..] else {
        return None;
    };
    let end = argument_count.checked_sub(stride.len())?;
    let fragment = (1..end).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ");
    let stride = if stride.is_empty() { String::new() } else { format!(", ${end}") };
    Some(format!("wmma.store.d.sync.aligned.{layout}.{shape}~.{ty} [$0], {{{fragment}}}{stride};"))
}
