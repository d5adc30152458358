//! How people name a function, value or field: `OWNER` or `OWNER:PART`.

use pointee_analysis::mangling::demangled;
use pointee_analysis::pointee::{Slot, StructLayout};
use pointee_ir::{self as ir, Global, ValueKind};
use pointee_text::Speller;

use super::{Analysis, Function, Value};
use crate::{Error, Result};

/// How many alternatives an error names.
const SUGGESTIONS: usize = 12;

/// What a path names.
pub(super) enum Target<'a> {
    Value(Value<'a>),
    Result(Function<'a>),
    /// A struct, and the place of a field in its list.
    Field(StructLayout, usize),
}

impl Analysis<'_> {
    /// The function with this symbol, with or without its `@`, or with this name in the source.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        self.global(name)?.as_function().ok_or_else(|| Error::NotFound(format!("`{name}` is not a function")))
    }

    /// A global by its name, or a value of a function as `FUNCTION:%5`, `FUNCTION:variable` or `FUNCTION:0`, where a
    /// number is a parameter's position.
    pub fn value(&self, path: &str) -> Result<Value<'_>> {
        match self.find(path)? {
            Target::Value(value) => Ok(value),
            _ => Err(Error::NotFound(format!("`{path}` is not a value"))),
        }
    }

    /// As [`value`](Self::value), and also `FUNCTION:return` and `STRUCT:field`.
    pub(super) fn find(&self, path: &str) -> Result<Target<'_>> {
        let is_separator = |&(at, _): &(usize, &str)| !path[..at].ends_with(':') && !path[at + 1..].starts_with(':');
        let whole = self.global(path).map(Target::Value);
        let Some((at, _)) = path.rmatch_indices(':').find(is_separator).filter(|_| whole.is_err()) else {
            return whole;
        };
        let (owner, part) = (path[..at].trim(), path[at + 1..].trim());
        match (self.function(owner), self.struct_named(owner)?) {
            (Ok(function), _) if part == "return" => Ok(Target::Result(function)),
            (Ok(function), None) => value_in(function, part),
            // C lets a function and a struct share a name.
            (Ok(function), Some(layout)) => value_in(function, part).or_else(|_| field_in(layout, part)),
            (Err(_), Some(layout)) => field_in(layout, part),
            (Err(error), None) => Err(error),
        }
    }

    pub(super) fn slot_of(&self, target: &Target<'_>) -> Option<Slot> {
        let slot = match target {
            Target::Result(function) => Slot::Result(function.global),
            Target::Field(layout, place) => self.field_slot(layout, layout.fields[*place].index),
            Target::Value(value) => match value.value.kind() {
                ValueKind::Global(global) => Slot::Global(global),
                ValueKind::Param(param) => Slot::Param(value.function?, param.index() as u32),
                _ => Slot::Inst(value.function?, value.value.as_inst()?),
            },
        };
        self.pointees.slot(self.ir, slot).map(|_| slot)
    }

    fn global(&self, name: &str) -> Result<Value<'_>> {
        Ok(Value::global(self, global_named(self.ir, &self.speller, name)?))
    }

    /// A struct by `%struct.node`, `struct node` or `node`.
    fn struct_named(&self, name: &str) -> Result<Option<StructLayout>> {
        let id = |layout: &StructLayout| self.speller.ty(layout.ty);
        let is_named = |layout: &StructLayout| {
            let bare = ["struct ", "union ", "class "].iter().find_map(|keyword| layout.spelling.strip_prefix(keyword));
            layout.spelling == name || bare == Some(name) || id(layout) == name
        };
        let mut found: Vec<_> = self
            .pointees
            .structs()
            .iter()
            .filter_map(|&ty| self.pointees.layout(self.ir, ty))
            .filter(is_named)
            .collect();
        if found.len() > 1 {
            Err(not_found(format!("`{name}` is ambiguous"), "it may be", found.iter().map(id)))
        } else {
            Ok(found.pop())
        }
    }
}

/// The global with a symbol, with or without its `@`, or with a name in the source.
pub(crate) fn global_named(ir: &ir::Module, speller: &Speller<'_>, name: &str) -> Result<Global> {
    let symbol = name.strip_prefix('@').unwrap_or(name);
    if let Some(global) = ir.find(symbol).filter(|_| !symbol.is_empty()) {
        return Ok(global);
    }
    let (id, source_name) =
        (|global: Global| speller.value(None, global.into()), |global: Global| demangled(ir[global].name()));
    let is_named = |&global: &Global| id(global) == name || !name.is_empty() && source_name(global) == name;
    let found: Vec<_> = ir.order.iter().copied().filter(is_named).collect();
    match found[..] {
        [global] => Ok(global),
        [] => {
            let names = ir.order.iter().map(|&global| source_name(global));
            let similar = names.filter(|it| it.to_lowercase().contains(&symbol.to_lowercase()));
            Err(not_found(format!("the module has no function, global or struct `{name}`"), "it has", similar))
        }
        _ => Err(not_found(format!("`{name}` is ambiguous"), "it may be", found.into_iter().map(id))),
    }
}

fn value_in<'a>(function: Function<'a>, part: &str) -> Result<Target<'a>> {
    let values = || function.parameters().chain(function.instructions());
    let found = match part.parse() {
        Ok(position) => function.parameters().nth(position),
        Err(_) => values().find(|value| value.name().is_some_and(|name| name == part)).or_else(|| {
            values().find(|value| value.id().strip_prefix('%') == Some(part.strip_prefix('%').unwrap_or(part)))
        }),
    };
    let pointers =
        values().filter(|value| value.answer().is_some()).map(|value| value.name().unwrap_or_else(|| value.id()));
    found
        .map(Target::Value)
        .ok_or_else(|| not_found(format!("{} has no `{part}`", function.id()), "its pointers are", pointers))
}

fn field_in<'a>(layout: StructLayout, part: &str) -> Result<Target<'a>> {
    match layout.fields.iter().position(|field| field.name.as_deref() == Some(part) || part.parse() == Ok(field.index))
    {
        Some(place) => Ok(Target::Field(layout, place)),
        None => {
            let fields =
                layout.fields.iter().map(|field| field.name.clone().unwrap_or_else(|| field.index.to_string()));
            Err(not_found(format!("`{}` has no field `{part}`", layout.spelling), "it has", fields))
        }
    }
}

fn not_found(problem: String, introduction: &str, alternatives: impl Iterator<Item = String>) -> Error {
    let mut seen = foldhash::HashSet::default();
    let fresh = alternatives.filter(|alternative| !alternative.is_empty() && seen.insert(alternative.clone()));
    let mut named: Vec<_> = fresh.take(SUGGESTIONS + 1).collect();
    if let Some(last) = named.get_mut(SUGGESTIONS) {
        *last = "…".into();
    }
    Error::NotFound(if named.is_empty() { problem } else { format!("{problem}; {introduction} {}", named.join(", ")) })
}
