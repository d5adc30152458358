//! Calls whose operands have changed: `callbr`, and bundles.

use pointee_ir::constraint::Role;
use pointee_ir::{Body, BundleTag, ConstKind, Feature, InlineAsm, Inst, Module, Op, Type, Value};

use super::Upgrade;
use crate::Obstacle;

/// Before LLVM 15, the addresses of the indirect targets were the last arguments.
pub(super) fn label_constraints(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.gains(Feature::LabelConstraints) {
        return 0;
    }
    let results = upgrade.module.edit_bodies(|module, function, body| {
        let exits = body.order.iter().filter_map(|&block| body.terminator(block));
        let gotos: Vec<_> = exits.filter(|&exit| matches!(body[exit].op, Op::CallBr(_))).collect();
        let upgrade_one = |goto| {
            let construct = "a `callbr` whose last arguments are not the addresses of its targets";
            pass_labels(module, body, goto)
                .is_none()
                .then(|| Obstacle::at(module, function, Some((body, goto)), construct))
        };
        gotos.into_iter().map(upgrade_one).collect::<Vec<_>>()
    });
    let count = results.iter().map(Vec::len).sum();
    upgrade.outcome.refuse_all(results.into_iter().flatten().flatten());
    count
}

fn pass_labels(module: &Module, body: &mut Body, goto: Inst) -> Option<()> {
    let call = body.call(goto)?;
    let Some(ConstKind::InlineAsm(asm)) = module.constants.get(call.callee).map(|callee| &callee.kind) else {
        return Some(());
    };
    let (constraints, targets) = (asm.parsed_constraints()?, &call.successors[1..]);
    if constraints.iter().any(|constraint| constraint.role == Role::Label) {
        return Some(());
    }
    let (arguments, addresses) = call.arguments.split_at(call.arguments.len().checked_sub(targets.len())?);
    let block = |&address: &Value| match module.constants.get(address)?.kind {
        ConstKind::BlockAddress { block, .. } => Some(Value::from(block)),
        _ => None,
    };
    addresses.iter().map(block).eq(targets.iter().copied().map(Some)).then_some(())?;

    let mut passed = 0;
    let texts = constraints.iter().map(|constraint| {
        passed += usize::from(constraint.has_argument());
        let is_label = constraint.has_argument() && passed > arguments.len();
        [if is_label { &b"!"[..] } else { b"" }, constraint.text].concat()
    });
    let constraints = bstr::join(",", texts).into();
    let params: Box<[Type]> = arguments.iter().map(|&argument| module.type_of(body, argument)).collect();
    let signature = module.types.function(body[goto].ty, params);
    let asm = ConstKind::InlineAsm(Box::new(InlineAsm { signature, constraints, ..(**asm).clone() }));
    let callee = module.constants.intern(module.pointer_to(signature, 0), asm);
    let (count, operands) = (arguments.len(), [&[callee], arguments, call.bundle_inputs, call.successors].concat());
    let mut attrs = module.attrs[call.site.attrs].clone();
    attrs.params.truncate(count);

    body.set_operands(goto, &operands);
    let id = body[goto].op.call_id()?;
    let site = &mut body.calls[id];
    (site.signature, site.argument_count, site.attrs) = (signature, count as u32, module.attrs.list(attrs));
    Some(())
}

/// Before LLVM 14 this bundle could lack its function, and was then only a hint.
pub(super) fn empty_bundles(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.outgrows(Feature::EmptyAttachedCalls) {
        return 0;
    }
    let dropped = upgrade.module.edit_bodies(|_, _, body| {
        let sites = body.calls.values_mut().filter(|site| !site.bundles.is_empty());
        let drop_empty = |site: &mut pointee_ir::CallSite| {
            let before = site.bundles.len();
            site.bundles = site
                .bundles
                .iter()
                .filter(|bundle| bundle.input_count > 0 || bundle.known_tag() != Some(BundleTag::AttachedCall))
                .cloned()
                .collect();
            before - site.bundles.len()
        };
        sites.map(drop_empty).sum::<usize>()
    });
    dropped.into_iter().sum()
}
