//! What a transformation has to say: what it changed, or why it refuses.

use std::collections::BTreeMap;

use pointee_ir::BString;
use pointee_ir::debug::SourceLine;

/// What a transformation did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How often each construct was lowered or dropped, by a description such as "dropped `nneg`".
    pub changes: BTreeMap<String, usize>,
    /// What the user must know or do, such as an option to pass to the consumer.
    pub notes: Vec<String>,
}

/// A construct that the target cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// The construct by name, and why it cannot be expressed.
    pub construct: String,
    /// The function or other global that has it.
    pub global: Option<BString>,
    /// Where it is in the source, if the module has debug info.
    pub line: Option<SourceLine>,
}

/// Every obstacle in a module, in a fixed order.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the target cannot express {} constructs", obstacles.len())]
pub struct Refusal {
    /// At least one.
    pub obstacles: Vec<Obstacle>,
}
