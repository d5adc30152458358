//! Debug info: the schema of each node, DWARF's names, and source locations.

pub mod admitted;
pub mod dwarf;
mod field;
pub mod flags;
mod location;
mod schema;

pub use field::{Field, FieldSpec, FieldType};
pub use location::{Location, SourceLine};
pub use schema::NodeKind;
