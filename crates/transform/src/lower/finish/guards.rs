//! Keeping old optimisers away from what they get wrong. Each guard costs an optimisation at most.

use pointee_ir::{AttrKind, AttrSet, Convention, Feature, Module, Op, Tail, TypeKind, Vocabulary, convention};
use rayon::prelude::*;

use crate::attribute_lists::edit_lists;
use crate::containing::Containing;
use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::{Action, Outcome};

pub(super) fn add(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if lowering.regresses(Defect::SplitsHeapStructs) {
        outcome.count(Action::Repaired.phrase("a global whose struct could be split"), keep_heap_structs_whole(module));
    }
    if lowering.regresses(Defect::MisusesInlinedScopes) {
        outcome.count(Action::Dropped.phrase("`noalias` where a function may be inlined"), drop_no_alias(module));
    }
    if lowering.loses(Feature::FloatClassesOfStructs) && lowering.target.has(AttrKind::NoFpClass.versions()) {
        outcome.count(Action::Dropped.phrase(Feature::FloatClassesOfStructs.to_string()), drop_struct_classes(module));
    }
    if lowering.loses(Feature::HintsAcrossTailCalls) {
        outcome.count(Action::Dropped.phrase("the hints of a `musttail` call"), level_tail_calls(module));
    }
}

/// With `static struct s *p = 0; … p = malloc(n);`, GlobalOpt gives each field a block of its own if `p` is only used
/// by field GEPs. Code that steps from one field to the next, as a vector access does, then breaks. It leaves a global
/// alone whose first value it cannot trust.
fn keep_heap_structs_whole(module: &mut Module) -> usize {
    let allocates =
        |name: &[u8]| [&b"malloc"[..], b"valloc", b"_Zn", b"??2@", b"??_U@"].iter().any(|it| name.starts_with(it));
    if !module.globals().any(|(_, data)| allocates(data.name())) {
        return 0;
    }
    let types = &module.types;
    let points_to_fields =
        |ty| matches!(types[ty], TypeKind::Pointer { pointee: Some(to), .. } if types.is_aggregate(to));
    let holders = Containing::new(module, points_to_fields);
    let mut marked = 0;
    for (_, data) in module.globals_mut() {
        let is_candidate = data.linkage.is_local() && holders.has(data.content);
        if let Some(variable) = data.variable_mut().filter(|variable| is_candidate && !variable.constant) {
            variable.externally_initialized = true;
            marked += 1;
        }
    }
    marked
}

/// Inlining turns `noalias` parameters into scopes. Unrolling then copies those, and so promises that one iteration's
/// `to` is not another iteration's `from`.
fn drop_no_alias(module: &mut Module) -> usize {
    let is_kernel = |own: Convention| {
        [convention::ptx_kernel, convention::spir_kernel, convention::amdgpu_kernel].contains(&own.0.into())
    };
    let mut changed = 0;
    for function in module.bodies().map(|(function, _)| function).collect::<Vec<_>>() {
        let own = module[function].function().expect("it has a body");
        let mut list = module.attrs[own.attrs].clone();
        let has_no_alias = list.params.iter().any(|&set| module.attrs.has(set, AttrKind::NoAlias));
        if has_no_alias && !is_kernel(own.convention) && !module.attrs.has(list.function, AttrKind::NoInline) {
            for set in &mut list.params {
                *set = module.attrs.without(*set, AttrKind::NoAlias);
            }
            module.set_function_list(function, module.attrs.list(list));
            changed += 1;
        }
    }
    changed
}

fn drop_struct_classes(module: &mut Module) -> usize {
    if !module.attrs.all().any(|attribute| attribute.kind() == Some(AttrKind::NoFpClass)) {
        return 0;
    }
    edit_lists(module, |module, bearer| {
        let mut list = module.attrs[bearer.list].clone();
        for (set, &ty) in list.params.iter_mut().zip(bearer.arguments).chain([(&mut list.result, &bearer.result)]) {
            if module.types.struct_body(ty).is_some() {
                *set = module.attrs.without(*set, AttrKind::NoFpClass);
            }
        }
        module.attrs.list(list)
    })
}

/// A `musttail` call and its caller used to have to agree on `align` and `returned` too.
fn level_tail_calls(module: &mut Module) -> usize {
    let callers = module.par_bodies().filter(|(_, body)| {
        body.insts().any(|inst| matches!(body[inst].op, Op::Call(id) if body.calls[id].tail == Some(Tail::MustTail)))
    });
    let mut callers: Vec<_> = callers.map(|(function, _)| function).collect();
    if callers.is_empty() {
        return 0;
    }
    callers.sort();
    edit_lists(module, |module, bearer| {
        let attrs = &module.attrs;
        let is_concerned = match bearer.call {
            Some(call) => call.site.tail == Some(Tail::MustTail),
            None => callers.binary_search(&bearer.function).is_ok(),
        };
        if !is_concerned {
            return bearer.list;
        }
        let level = |set: AttrSet| {
            let set = attrs.without(set, AttrKind::Returned);
            if attrs.has(set, AttrKind::ByVal) { set } else { attrs.without(set, AttrKind::Align) }
        };
        let mut list = attrs[bearer.list].clone();
        list.params = list.params.into_iter().map(level).collect();
        attrs.list(list)
    })
}
