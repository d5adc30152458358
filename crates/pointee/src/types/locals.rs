//! Indexes over the IR that walking needs: who uses a value, and what the source calls it.

use foldhash::{HashMap, HashSet};
use pointee_ir::{self as ir, Body, Field, Global, Inst, Md, Op, Uses, Value, Wrapped};

/// The indexes of one function.
#[derive(Default)]
pub struct Locals {
    pub uses: Option<Uses>,
    pub variables: Variables,
}

impl Locals {
    pub fn new(module: &ir::Module, function: Global) -> Self {
        let index = |body| Self { uses: Some(Uses::new(body)), variables: Variables::new(module, body) };
        module.body(function).map(index).unwrap_or_default()
    }
}

/// The `DILocalVariable` that each value is, or is the home of.
#[derive(Default)]
pub struct Variables(HashMap<Value, Md>);

impl Variables {
    pub fn new(module: &ir::Module, body: &Body) -> Self {
        let mut variables = HashMap::default();
        for inst in body.insts().filter(|&inst| is_debug_info(module, body, inst)) {
            let operands = body.call(inst).map_or(body.operands(inst), |call| call.arguments);
            // An assignment also names the variable's home.
            for (value, expression) in [(0, 2), (4, 5)] {
                if let Some(Wrapped::One(value)) =
                    operands.get(value).and_then(|it| Some(&body.wrapped[it.as_wrapped()?]))
                    && let Some(expression) = operands.get(expression).and_then(|&it| module.metadata.operand_node(it))
                    && let Some(variable) = operands[1].as_metadata()
                    && expression.words().is_empty()
                    && !value.is_constant()
                {
                    variables.entry(*value).or_insert(variable);
                }
            }
        }
        // Unoptimised code describes only the stack slot that a parameter is copied to.
        for (param, home) in spills(body) {
            if let Some(&variable) = variables.get(&home) {
                variables.entry(param).or_insert(variable);
            }
        }
        Self(variables)
    }

    pub fn name(&self, module: &ir::Module, value: Value) -> Option<String> {
        let name = module.metadata.node(*self.0.get(&value)?)?.text(Field::Name);
        (!name.is_empty()).then(|| name.to_string())
    }
}

/// Each parameter that the entry block stores, with the place that it goes to.
fn spills(body: &Body) -> impl Iterator<Item = (Value, Value)> {
    let entry = body.order.first().map_or(&[][..], |&entry| &body.blocks[entry]);
    entry.iter().filter_map(|&inst| match (body[inst].op, body.operands(inst)) {
        (Op::Store(_), &[value, home]) if value.as_param().is_some() => Some((value, home)),
        _ => None,
    })
}

/// Whether an instruction is a debug record, or a call that stands for one.
pub fn is_debug_info(module: &ir::Module, body: &Body, inst: Inst) -> bool {
    matches!(body[inst].op, Op::Debug(_))
        || module.called_intrinsic(body, inst).is_some_and(|it| it.debug_record().is_some())
}

/// The instructions that mention each global, directly or inside a constant.
pub struct GlobalUsers(HashMap<Global, Vec<(Global, Inst)>>);

impl GlobalUsers {
    pub fn new(module: &ir::Module) -> Self {
        let mut users = HashMap::<_, Vec<_>>::default();
        let (mut pending, mut seen) = (Vec::new(), HashSet::default());
        for (function, body) in module.bodies() {
            for inst in body.insts() {
                pending.extend(body.operands(inst).iter().filter(|operand| operand.is_constant()));
                seen.clear();
                while let Some(value) = pending.pop() {
                    match (seen.insert(value), Value::as_global(value)) {
                        (true, Some(global)) => users.entry(global).or_default().push((function, inst)),
                        (true, None) => {
                            pending.extend(module.constants.get(value).iter().flat_map(|it| it.kind.operands()))
                        }
                        (false, _) => {}
                    }
                }
            }
        }
        Self(users)
    }

    pub fn of(&self, global: Global) -> &[(Global, Inst)] {
        self.0.get(&global).map_or(&[], Vec::as_slice)
    }
}
