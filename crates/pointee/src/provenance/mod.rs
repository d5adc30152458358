//! What [`Module::provenance`] reports: where pointers are captured or exposed, and where integers become pointers.
//!
//! Values are spelled as in the module's text. A [`Report`] prints as a listing and serialises as JSON.
//!
//! ```
//! use pointee::Module;
//! use pointee::provenance::Kind;
//!
//! let report = Module::read("define ptr @at(i64 %n) {\n %p = inttoptr i64 %n to ptr\n ret ptr %p\n}")?.provenance();
//! assert_eq!((report.findings[0].kind, &*report.findings[0].place.value), (Kind::FromInteger, "%p"));
//! # Ok::<(), pointee::Error>(())
//! ```

mod listing;
mod survey;
mod wording;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::survey::report;
use crate::{Module, SourceLine};

impl Module {
    /// Finds the captures, casts, known address bits and pointer differences in the module.
    pub fn provenance(&self) -> Report {
        report(&self.ir)
    }
}

/// All that is found in one module. Each list is in the order of the module's text.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format. It changes when a field is removed or changes its meaning.
    pub version: u32,
    /// What deserves a look.
    pub findings: Vec<Finding>,
    /// Every pointer parameter of a defined function.
    pub captures: Vec<Capture>,
    /// Every pointer that is cast to an integer and has a known bit.
    pub addresses: Vec<Address>,
    /// Every subtraction of two addresses.
    pub differences: Vec<Difference>,
}

impl Report {
    /// The [`version`](Self::version) that this release writes.
    pub const VERSION: u32 = 1;

    /// The JSON Schema of a serialised report.
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Self).into()
    }

    /// Writes the report as one line of JSON.
    pub fn write_json(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }
}

/// A value, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// The function, or the global whose initializer has the value, with its `@`.
    pub function: String,
    /// The instruction, parameter or constant expression.
    pub value: String,
    /// Where it is in the source, if the module has debug info.
    pub line: Option<SourceLine>,
}

/// A cast or difference that deserves a look.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of finding it is.
    pub kind: Kind,
    /// What it is about.
    #[serde(flatten)]
    pub place: Place,
    /// The finding in words.
    pub message: String,
    /// For a round trip, the casts that the integer may come from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Place>,
    /// For a round trip, the objects that the pointer may point into, as `@head` or `@push:%3`. A last `?` stands for
    /// memory out of sight and the objects that have escaped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<String>,
}

/// The sorts of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A `ptrtoint` that must stay one.
    Exposes,
    /// A `ptrtoint` that could be a `ptrtoaddr`.
    NeedNotExpose,
    /// An `inttoptr` that may undo casts in the module.
    RoundTrip,
    /// An `inttoptr` of a plain integer, or of one from out of sight.
    FromInteger,
    /// An integer that keeps only a part of an address.
    Truncated,
    /// A difference of pointers into different objects.
    UnrelatedDifference,
    /// A cast that cannot carry all of a pointer that is more than its address.
    LosesBits,
    /// A cast of a pointer whose bits may change.
    Unstable,
}

/// What a function may capture of a parameter.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Capture {
    /// The parameter.
    #[serde(flatten)]
    pub place: Place,
    /// The components that are captured other than through the result, named as in `captures(…)`.
    pub captured: Vec<&'static str>,
    /// The components that the caller can get at, through the result or otherwise.
    pub returned: Vec<&'static str>,
}

/// The known bits of a pointer's address.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Address {
    /// The cast.
    #[serde(flatten)]
    pub place: Place,
    /// The pointer that it takes.
    pub pointer: String,
    /// The width of the address. Nothing is said of a pointer's bits above that.
    pub width: u32,
    /// The bits from the highest known one down to bit 0, each `0`, `1` or `?`.
    pub bits: String,
}

/// A subtraction of two addresses.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The subtraction.
    #[serde(flatten)]
    pub place: Place,
    /// The pointer that is subtracted from.
    pub left: String,
    /// The pointer that is subtracted.
    pub right: String,
    /// Whether both point into one object, if that is known.
    pub same_base: Option<bool>,
    /// The difference at index width, if it is a constant that fits 64 bits.
    pub bytes: Option<i64>,
}
