//! The types as JSON. `docs/formats.md` describes it.

use std::io::{self, Write};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::value::to_raw_value;

use super::facts::{Answer, Entry, FunctionFacts, Struct, Summary};
use super::{Analysis, Filter};

/// The version of the JSON format. It changes when a field is removed or changes its meaning.
pub const JSON_VERSION: u32 = 1;

/// The pointee types of one or more modules.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "pointee types")]
struct Document<'a> {
    /// The version of this format.
    version: u32,
    modules: Vec<Unit<'a>>,
}

/// One module.
#[derive(Serialize, JsonSchema)]
struct Unit<'a> {
    /// Its `source_filename`.
    source: String,
    /// This covers the whole module, whatever is filtered out.
    summary: Summary,
    structs: Vec<Struct>,
    /// The global variables that hold pointers, with the type of what they hold.
    globals: Vec<Entry<Answer>>,
    /// Every function but LLVM's intrinsics.
    #[schemars(with = "Vec<FunctionFacts>")]
    functions: Functions<'a>,
}

/// A list that is made while it is written.
struct Functions<'a>(&'a Analysis<'a>, &'a Filter);

impl Serialize for Functions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        self.1.stream_functions(
            self.0,
            |_, facts| to_raw_value(&facts),
            |json| list.serialize_element(&json.map_err(S::Error::custom)?),
        )?;
        list.end()
    }
}

/// Writes the types of some modules as one line of JSON.
pub fn write_json(analyses: &[Analysis<'_>], filter: &Filter, out: &mut dyn Write) -> io::Result<()> {
    let unit = |analysis| Unit {
        source: Analysis::source(analysis),
        summary: analysis.summary(),
        structs: filter.structs(analysis),
        globals: filter.globals(analysis),
        functions: Functions(analysis, filter),
    };
    serde_json::to_writer(
        &mut *out,
        &Document { version: JSON_VERSION, modules: analyses.iter().map(unit).collect() },
    )?;
    writeln!(out)
}

/// The JSON Schema of what [`write_json`] writes.
pub fn json_schema() -> String {
    let schema = SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Document<'_>>();
    format!("{:#}\n", schema.as_value())
}

impl Analysis<'_> {
    pub(super) fn source(&self) -> String {
        self.ir.source_filename.to_string()
    }
}
