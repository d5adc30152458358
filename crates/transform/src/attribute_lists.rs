//! Editing the attributes of every function and call, given the types that they describe.

use pointee_ir::{AttrList, Call, Global, Module, Type};
use smallvec::SmallVec;

/// A function or a call, with its attributes.
pub(crate) struct Bearer<'a> {
    pub list: AttrList,
    pub result: Type,
    pub arguments: &'a [Type],
    /// The function itself, or the one that makes the call.
    pub function: Global,
    /// `None` for a function.
    pub call: Option<Call<'a>>,
}

/// Replaces the list of every function and call, and returns how many changed.
pub(crate) fn edit_lists(module: &mut Module, edit: impl Fn(&Module, Bearer<'_>) -> AttrList + Sync) -> usize {
    let mut changes = 0;
    for function in module.order.clone() {
        let data = &module[function];
        let Some((own, signature)) = data.function().zip(module.types.signature(data.content)) else { continue };
        let (list, result, arguments) = (own.attrs, signature.result, &signature.params[..]);
        let new = edit(module, Bearer { list, result, arguments, function, call: None });
        module.set_function_list(function, new);
        changes += usize::from(new != list);
    }
    let in_bodies = module.edit_bodies(|module, function, body| {
        let mut changed = Vec::new();
        for inst in body.insts() {
            let Some((id, call)) = body[inst].op.call_id().zip(body.call(inst)) else { continue };
            let types: SmallVec<Type, 8> = call.arguments.iter().map(|&value| module.type_of(body, value)).collect();
            let (list, result) = (call.site.attrs, body[inst].ty);
            let new = edit(module, Bearer { list, result, arguments: &types, function, call: Some(call) });
            if new != list {
                changed.push((id, new));
            }
        }
        for &(id, list) in &changed {
            body.calls[id].attrs = list;
        }
        changed.len()
    });
    changes + in_bodies.into_iter().sum::<usize>()
}
