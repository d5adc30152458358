//! Functions such as `xmalloc`, each of whose calls can stand for the block that it returns.

use foldhash::{HashMap, HashSet};
use pointee_ir::{Body, Global, Inst, Intrinsic, Module, Op, Type, Value};
use rayon::prelude::*;

use super::values::{base_of, private_variables};
use crate::library::{Allocator, named_function};

/// Larger functions do more than allocate.
const MOST_INSTRUCTIONS: usize = 200;

/// Each wrapper, with the calls in it whose blocks it returns.
pub(super) fn find(module: &Module) -> HashMap<Global, Vec<Inst>> {
    let returns_pointer = |function: Global| {
        module.types.signature(module[function].content).is_some_and(|it| module.types.is_pointer(it.result))
    };
    let candidates = module
        .par_bodies()
        .filter(|&(function, body)| returns_pointer(function) && body.inst_bound() <= MOST_INSTRUCTIONS);
    let mut candidates: Vec<_> =
        candidates.filter_map(|(function, body)| Some((function, body, returned_calls(module, body)?))).collect();
    let mut wrappers = HashMap::default();
    loop {
        let before = wrappers.len();
        candidates.retain(|(function, body, calls)| {
            let allocates = |&call: &Inst| {
                named_function(module, body.operands(call)[0]).is_some_and(|callee| {
                    wrappers.contains_key(&callee)
                        || Allocator::named(module[callee].name()).is_some_and(|it| it.old.is_none())
                })
            };
            let is_wrapper = calls.iter().all(allocates);
            if is_wrapper {
                wrappers.insert(*function, calls.clone());
            }
            !is_wrapper
        });
        if wrappers.len() == before {
            return wrappers;
        }
    }
}

/// The calls whose results are all that a function returns, if it neither keeps them nor puts an address into them.
fn returned_calls(module: &Module, body: &Body) -> Option<Vec<Inst>> {
    let private = private_variables(module, body);
    let is_private = |address: Value| address.as_inst().is_some_and(|inst| private.contains(inst.index()));
    let returns = body.insts().filter(|&inst| body[inst].op == Op::Ret);
    let mut pending: Vec<_> = returns.map(|inst| body.operands(inst)[0]).collect();
    let (mut calls, mut carriers) = (Vec::new(), HashSet::<Value>::default());
    while let Some(value) = pending.pop() {
        if module.is_zero(value) || module.is_undefined(value) || !carriers.insert(value) {
            continue;
        }
        let inst = value.as_inst()?;
        match (body[inst].op, body.operands(inst)) {
            (Op::Call(_) | Op::Invoke(_), _) => calls.push(inst),
            (Op::Phi, _) => pending.extend(body.incoming(inst).map(|(value, _)| value)),
            (Op::Select, [_, choices @ ..]) => pending.extend(choices),
            (Op::Load(_), &[variable]) if is_private(variable) => pending.push(variable),
            (Op::Alloca { .. }, _) if is_private(value) => {
                let stores = body
                    .insts()
                    .filter(|&store| matches!(body[store].op, Op::Store(_)) && body.operands(store)[1] == value);
                pending.extend(stores.map(|store| body.operands(store)[0]));
            }
            (Op::Gep { .. } | Op::Cast(_), &[base, ..]) if base_of(module, body, value).0 != value => {
                pending.push(base)
            }
            _ => return None,
        }
    }
    let carries = |value: Value| {
        let (base, _) = base_of(module, body, value);
        let variable =
            base.as_inst().filter(|&load| matches!(body[load].op, Op::Load(_))).map(|load| body.operands(load)[0]);
        carriers.contains(&base)
            || variable.is_some_and(|variable| is_private(variable) && carriers.contains(&variable))
    };
    let is_harmless = |inst: Inst| match (body[inst].op, body.operands(inst)) {
        (Op::Ret | Op::ICmp(_) | Op::Gep { .. }, _) => true,
        (Op::Phi | Op::Select | Op::Cast(_), _) => carries(inst.into()),
        (Op::Load(_), &[address]) => is_private(address),
        (Op::Store(_), &[_, address]) if is_private(address) => carriers.contains(&address),
        (Op::Store(_), &[value, _]) => {
            module.as_unsigned(value).is_some()
                || module.size_of(module.type_of(body, value)) < module.size_of(Type::PTR)
        }
        _ => matches!(
            module.called_intrinsic(body, inst),
            Some(Intrinsic::Memset | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
        ),
    };
    let mut users = body.insts().filter(|&inst| body.operands(inst).iter().any(|&operand| carries(operand)));
    (!calls.is_empty() && users.all(is_harmless)).then_some(calls)
}
