//! Why a pointer has its type.

use std::fmt::{self, Display, Formatter};

use pointee_analysis::pointee::{self as recovery, Slot};
use pointee_ir::{Global, Param};
use serde::Serialize;

use super::describe::Describer;
use super::facts::keyword;
use super::listing::grounds;
use super::{Analysis, Answer, Evidence, Function, Value, plain};
use crate::{Error, Result, SourceLine};

/// An answer with its reasons. It prints as `pointee explain` shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The path of the pointer.
    pub path: String,
    /// Its type.
    #[serde(flatten)]
    pub answer: Answer,
    /// From the pointer to the evidence.
    pub chain: Vec<Step>,
    /// The types that lost, best first.
    pub rivals: Vec<Rival>,
}

/// One link in a chain of evidence.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// What happens to the pointer, such as "is passed as `push:list`".
    pub text: String,
    /// The `id` of the function or initialiser in which it happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub global: Option<String>,
    /// Where it happens in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
}

/// A type that lost.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Rival {
    /// As the source would spell the pointer's type, had it won.
    pub source: String,
    /// What it rests on.
    #[serde(serialize_with = "keyword")]
    pub evidence: Evidence,
    /// The percentage of all the evidence that it fits.
    pub support: u32,
    /// Whether the pointer is also used at this type, as it is at a base class or a header.
    pub is_use: bool,
    /// What proposed it.
    pub reason: Step,
}

impl Analysis<'_> {
    /// Why a pointer has its type. The path is one that [`value`](Self::value) takes, or `FUNCTION:return`, or
    /// `STRUCT:field` with a field's name or index.
    pub fn explain(&self, path: &str) -> Result<Explanation> {
        let slot = self.pointer_at(path)?;
        let explained = Describer::new(self).slot(slot).zip(self.pointees.explain(self.ir, slot));
        let (answer, reasons) = explained.ok_or_else(|| no_pointer(path))?;
        let (chain, rivals) = self.worded(reasons);
        Ok(Explanation { path: self.path_of(slot), answer, chain, rivals })
    }

    pub(super) fn pointer_at(&self, path: &str) -> Result<Slot> {
        self.slot_of(&self.find(path)?).ok_or_else(|| no_pointer(path))
    }

    pub(super) fn worded(&self, reasons: recovery::Explanation) -> (Vec<Step>, Vec<Rival>) {
        let rival = |it: recovery::Rival| Rival {
            source: it.spelling,
            evidence: it.evidence,
            support: it.support,
            is_use: it.is_use,
            reason: self.step(it.reason),
        };
        (
            reasons.chain.into_iter().map(|step| self.step(step)).collect(),
            reasons.rivals.into_iter().map(rival).collect(),
        )
    }

    fn step(&self, step: recovery::Step) -> Step {
        let place = step.global.zip(step.inst).map(|(global, inst)| Function { analysis: self, global }.local(inst));
        Step {
            text: step.slot.map_or(step.text.clone(), |slot| format!("{} `{}`", step.text, self.path_of(slot))),
            global: step.global.map(|global| Value::global(self, global).id()),
            line: place.and_then(Value::line),
        }
    }

    /// A path that names a slot.
    fn path_of(&self, slot: Slot) -> String {
        let name = |value: Value<'_>| value.name().unwrap_or_else(|| value.id());
        let owner = |global: Global| name(Value::global(self, global));
        let function = |global| Function { analysis: self, global };
        match slot {
            Slot::Global(global) => owner(global),
            Slot::Result(global) => format!("{}:return", owner(global)),
            Slot::Inst(global, inst) => format!("{}:{}", owner(global), name(function(global).local(inst))),
            Slot::Param(global, index) => {
                let param = name(function(global).local(Param::at(index as usize)));
                format!("{}:{}", owner(global), if param.is_empty() { index.to_string() } else { param })
            }
            Slot::Field(ty, index) => {
                let ty = self.pointees.twin(self.ir, ty);
                let fields = self.pointees.layout(self.ir, ty).into_iter().flat_map(|layout| layout.fields);
                let name = fields.filter(|field| field.index == index).find_map(|field| field.name);
                format!("{}:{}", self.pointees.spell_type(self.ir, ty), name.unwrap_or_else(|| index.to_string()))
            }
        }
    }
}

fn no_pointer(path: &str) -> Error {
    Error::NotFound(format!("`{path}` holds no pointer; a part of a function is named as in `main:argv`"))
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Answer { ty, source, evidence, confidence } = &self.answer;
        writeln!(f, "{} is {} ({ty}): {}", plain(&self.path), plain(source), grounds(*evidence, *confidence))?;
        for (position, step) in self.chain.iter().enumerate() {
            writeln!(f, "  {} {step}", if position == 0 { "it" } else { "which" })?;
        }
        for rival in &self.rivals {
            let verdict = if rival.is_use { "also used as" } else { "not" };
            writeln!(
                f,
                "{verdict} {}: {}, fits {}% of the evidence",
                plain(&rival.source),
                rival.evidence,
                rival.support
            )?;
            writeln!(f, "  it {}", rival.reason)?;
        }
        Ok(())
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let place =
            self.line.as_ref().map(|line| format!(" at {line}")).or(self.global.as_ref().map(|id| format!(" in {id}")));
        f.write_str(&plain(&format!("{}{}", self.text, place.unwrap_or_default())))
    }
}
