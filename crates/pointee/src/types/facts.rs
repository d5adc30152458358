//! What an analysis answers with: plain data, which is also what the JSON holds.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::{Confidence, Evidence};
use crate::SourceLine;

/// The recovered type of a pointer, or of an array of pointers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    /// As typed-pointer IR spells it, such as `%struct.node*`.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// As the source would spell it, such as `struct node *`.
    pub source: Arc<str>,
    /// What it rests on.
    #[serde(serialize_with = "keyword")]
    #[schemars(schema_with = "evidence_schema")]
    pub evidence: Evidence,
    /// How far to trust it.
    #[serde(serialize_with = "keyword")]
    #[schemars(schema_with = "confidence_schema")]
    pub confidence: Confidence,
}

/// A struct that the module defines, or that was rebuilt from the evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Struct {
    /// Its name in IR, such as `%struct.node`.
    pub id: String,
    /// Its name in the source, such as `struct node`.
    pub name: String,
    /// Its size in bytes, unless it has no body.
    pub size: Option<u64>,
    /// Where the layout comes from. `definition` is the module's own.
    #[serde(serialize_with = "keyword")]
    #[schemars(schema_with = "evidence_schema")]
    pub evidence: Evidence,
    /// The fields, without padding.
    pub fields: Vec<Field>,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Field {
    /// The index that a GEP uses.
    pub index: u32,
    /// Its name, if the module has debug info.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// In bytes.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// As typed-pointer IR spells it.
    #[serde(rename = "type")]
    pub ty: String,
    /// As the source would spell it.
    pub source: String,
    /// For a pointer, what its type rests on.
    #[serde(serialize_with = "optional_keyword", skip_serializing_if = "Option::is_none", default)]
    #[schemars(schema_with = "evidence_schema")]
    pub evidence: Option<Evidence>,
    /// For a pointer, how far to trust its type.
    #[serde(serialize_with = "optional_keyword", skip_serializing_if = "Option::is_none", default)]
    #[schemars(schema_with = "confidence_schema")]
    pub confidence: Option<Confidence>,
    /// The `id` of the struct that the field holds or points to, through any arrays and pointers.
    #[serde(rename = "struct", skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

/// The member of a struct that an address selects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldPath {
    /// The `id` of the struct.
    #[serde(rename = "struct")]
    pub object: Arc<str>,
    /// The bytes from where the base points. It is negative in `container_of`.
    pub offset: i64,
    /// The indices that a GEP over the struct takes after its first.
    pub indices: Vec<u64>,
    /// As the source writes it, such as `inner.items[2].next` or `stats[?]`. A field without a name is its index, and
    /// `a|b` joins bit-fields or members of a union that cannot be told apart. It is empty for the whole struct.
    pub path: String,
    /// Whether the instruction reads it, or for a GEP whether one that uses it does.
    pub reads: bool,
    /// The same for writing.
    pub writes: bool,
    /// The bytes of that access, if there is one and they are constant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

/// What a call allocates on the heap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Allocation {
    /// The `id` of the function that is called.
    pub allocator: String,
    /// Whether that is the program's own wrapper around another allocator.
    pub wrapper: bool,
    /// The type of one object. It is `i8` if nothing is known, or if there are `conflicts`.
    #[serde(flatten)]
    pub element: Answer,
    /// How many objects there are.
    pub count: Count,
    /// The bytes asked for, if that is a constant.
    pub bytes: Option<u64>,
    /// The unrelated types that the memory is used at, as the source would spell them.
    pub conflicts: Vec<String>,
}

/// How many objects an allocation holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", tag = "kind", content = "value")]
#[non_exhaustive]
pub enum Count {
    /// Always this many.
    Fixed(u64),
    /// A number that is computed, with the `id` of the value that holds it if one does.
    Variable(Option<String>),
    /// One, followed by a flexible array.
    Flexible,
}

/// What a call through a pointer may reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct IndirectCall {
    /// The callee's function type, as typed-pointer IR spells it.
    pub signature: String,
    /// The `id` of each function of this module that it may call.
    pub targets: Vec<String>,
    /// Whether the list is complete. Otherwise the call may also reach a function out of sight, or one of another
    /// type whose address has escaped.
    pub traced: bool,
    /// For a virtual call, the class of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receiver: Option<String>,
    /// For a virtual call, the function's position in the vtable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vtable_slot: Option<u64>,
}

/// How much was recovered, over the pointers that a program declares: parameters and results of defined functions,
/// defined globals, fields and local variables in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// How many there are.
    pub pointers: usize,
    /// How many have no evidence, or evidence that conflicts.
    pub unknown: usize,
    /// How many rest on each kind of evidence.
    pub evidence: BTreeMap<&'static str, usize>,
}

/// A fact about one value.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}Entry")]
#[non_exhaustive]
pub struct Entry<T> {
    /// The value as the module's text spells it, such as `%5` or `@head`. Absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The position of a parameter, or of an instruction among those of its function, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// Its name in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where it is in the source. Only fields, allocations, calls and globals have this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
    /// What is known.
    #[serde(flatten)]
    pub fact: T,
}

/// What is known about one function.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FunctionFacts {
    /// Its name in IR, such as `@main`.
    pub id: String,
    /// Its name in the source.
    pub name: String,
    /// Whether it has a body.
    pub defined: bool,
    /// Where it is declared in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
    /// Present if the result is a pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Answer>,
    /// The parameters that are pointers.
    pub parameters: Vec<Entry<Answer>>,
    /// The allocas that hold pointers, with the type of what they hold.
    pub locals: Vec<Entry<Answer>>,
    /// Every other instruction whose result is a pointer.
    pub values: Vec<Entry<Answer>>,
    /// The field that each GEP selects, and that each load or store reaches other than through a GEP.
    pub fields: Vec<Entry<FieldPath>>,
    /// The calls that allocate on the heap.
    pub allocations: Vec<Entry<Allocation>>,
    /// The calls through pointers.
    pub indirect_calls: Vec<Entry<IndirectCall>>,
}

pub(super) fn keyword<S: Serializer>(word: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(word)
}

fn optional_keyword<S: Serializer>(word: &Option<impl Display>, serializer: S) -> Result<S::Ok, S::Error> {
    word.as_ref().map(ToString::to_string).serialize(serializer)
}

pub(super) fn evidence_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "examples": Evidence::ALL.iter().map(|it| it.keyword()).collect::<Vec<_>>() })
}

fn confidence_schema(_: &mut SchemaGenerator) -> Schema {
    let levels = [Confidence::Stated, Confidence::High, Confidence::Medium, Confidence::Low];
    json_schema!({ "enum": levels.map(Confidence::keyword) })
}
