//! Names for the values that an upgrade adds.

use foldhash::HashSet;
use pointee_ir::{BString, Body, Builder, Value};

/// Names new values as LLVM does: a name that is taken gets the function's next number.
pub(super) struct Names {
    taken: HashSet<BString>,
    number: u32,
}

impl Names {
    pub fn of(body: &Body) -> Self {
        let values = body
            .insts()
            .map(Value::from)
            .chain(body.params.keys().map(Value::from))
            .chain(body.blocks.keys().map(Value::from));
        Self { taken: values.map(|value| body.name(value).into()).collect(), number: 0 }
    }

    pub fn give(&mut self, builder: &mut Builder<'_>, value: Value, stem: &str) -> Value {
        let mut name = BString::from(stem);
        while !self.taken.insert(name.clone()) {
            self.number += 1;
            name = format!("{stem}{}", self.number).into();
        }
        builder.body.set_name(value, &name);
        value
    }
}
