//! Who uses each instruction and parameter of a body.

use crate::{Body, Inst, Value, ValueKind};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Inst,
    pub operand: u32,
}

/// The uses in a body at one time. Values wrapped as `metadata` are not uses.
#[derive(Clone, Debug)]
pub struct Uses {
    param_count: usize,
    /// Where the uses of each parameter, then of each instruction, start.
    starts: Vec<u32>,
    uses: Vec<Use>,
}

impl Uses {
    pub fn new(body: &Body) -> Self {
        let param_count = body.params.len();
        let edges = || {
            body.insts().flat_map(|user| {
                let operands = body.operands(user).iter().zip(0..);
                operands.filter_map(move |(&value, operand)| Some((slot(param_count, value)?, Use { user, operand })))
            })
        };
        let (starts, uses) = group(param_count + body.inst_bound(), edges);
        Self { param_count, starts, uses }
    }

    /// The uses of an instruction or parameter, in order.
    #[inline]
    pub fn of(&self, value: impl Into<Value>) -> &[Use] {
        match slot(self.param_count, value.into()).and_then(|slot| self.starts.get(slot..slot + 2)) {
            Some(&[start, end]) => &self.uses[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[inline]
fn slot(param_count: usize, value: Value) -> Option<usize> {
    match value.kind() {
        ValueKind::Param(param) => Some(param.index()),
        ValueKind::Inst(inst) => Some(param_count + inst.index()),
        _ => None,
    }
}

/// Sorts items by key in linear time. Those of key `k` end up at `starts[k]..starts[k + 1]`, in their own order.
pub(crate) fn group<T: Copy, Items: Iterator<Item = (usize, T)>>(
    keys: usize,
    items: impl Fn() -> Items,
) -> (Vec<u32>, Vec<T>) {
    let mut starts = vec![0; keys + 2];
    items().for_each(|(key, _)| starts[key + 2] += 1);
    for key in 2..starts.len() {
        starts[key] += starts[key - 1];
    }
    let mut sorted = items().next().map_or(Vec::new(), |(_, filler)| vec![filler; starts[keys + 1] as usize]);
    items().for_each(|(key, item)| {
        sorted[starts[key + 1] as usize] = item;
        starts[key + 1] += 1;
    });
    starts.pop();
    (starts, sorted)
}
