//! The types as text for people.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use super::facts::{Allocation, Answer, Count, Entry, FunctionFacts, IndirectCall, Struct, Summary};
use super::{Analysis, Confidence, Evidence, Filter, plain};

/// How many targets of a call are named.
const NAMED_TARGETS: usize = 4;
/// A column is padded to its widest cell that is no wider than this.
const WIDEST_COLUMN: usize = 48;

/// Lists the types of some modules in source terms: of structs, globals, signatures, variables and allocations,
/// and with `every_value` of all other pointers and of declared functions too.
pub fn write_listing(
    analyses: &[Analysis<'_>],
    filter: &Filter,
    every_value: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut total = Summary::default();
    for analysis in analyses {
        if analyses.len() > 1 {
            writeln!(out, "== {}\n", plain(&analysis.source()))?;
        }
        for layout in filter.structs(analysis).iter().filter(|layout| layout.size.is_some()) {
            write!(out, "{}", struct_section(layout))?;
        }
        let rows = filter.globals(analysis).iter().map(|global| answer_row(label(global), &global.fact)).collect();
        write!(out, "{}", Section { title: "globals".into(), rows })?;
        let render = |_: super::Function, facts: FunctionFacts| {
            let is_wanted = facts.defined || every_value || filter.function.is_some();
            if is_wanted { function_section(facts, every_value).to_string() } else { String::new() }
        };
        filter.stream_functions(analysis, render, |text| out.write_all(text.as_bytes()))?;
        let Summary { pointers, unknown, evidence } = analysis.summary();
        total.pointers += pointers;
        total.unknown += unknown;
        evidence.into_iter().for_each(|(kind, count)| *total.evidence.entry(kind).or_default() += count);
    }
    writeln!(out, "{total}")
}

/// A title and a table of what, its type, and why. It is left out if it has no rows.
struct Section {
    title: String,
    rows: Vec<[String; 3]>,
}

impl Display for Section {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let [first, second] = [0, 1].map(|column| {
            self.rows
                .iter()
                .map(|row| row[column].chars().count())
                .filter(|&width| width <= WIDEST_COLUMN)
                .max()
                .unwrap_or(0)
        });
        writeln!(f, "{}", plain(&self.title))?;
        for [what, ty, why] in &self.rows {
            writeln!(f, "{}", plain(format!("  {what:first$}  {ty:second$}  {why}").trim_end()))?;
        }
        writeln!(f)
    }
}

fn struct_section(layout: &Struct) -> Section {
    let origin = if layout.evidence == Evidence::Definition {
        String::new()
    } else {
        format!(", rebuilt from {}", layout.evidence)
    };
    let row = |field: &super::Field| {
        let name = field.name.clone().unwrap_or_else(|| format!("#{}", field.index));
        let why = field.evidence.zip(field.confidence).map(|(evidence, confidence)| grounds(evidence, confidence));
        [format!("{:>4}  {name}", field.offset), field.source.clone(), why.unwrap_or_default()]
    };
    let title = format!("{} ({} bytes{origin})", layout.name, layout.size.unwrap_or(0));
    Section { title, rows: layout.fields.iter().map(row).collect() }
}

fn function_section(facts: FunctionFacts, every_value: bool) -> Section {
    let mut rows: Vec<_> = facts.result.iter().map(|result| answer_row("return".into(), result)).collect();
    // Unoptimised code copies each parameter to a local, and optimised code has many values for one variable.
    let mut listed = foldhash::HashSet::default();
    let variables = facts.values.iter().filter(|value| every_value || value.name.is_some());
    for entry in facts.parameters.iter().chain(&facts.locals).chain(variables) {
        let name = entry.name.as_deref().or(entry.id.as_deref().map(|id| id.trim_end_matches(".addr")));
        if every_value || name.is_none_or(|name| listed.insert((name, &entry.fact.source))) {
            rows.push(answer_row(label(entry), &entry.fact));
        }
    }
    if every_value {
        let selects =
            |it: &Entry<super::FieldPath>| [label(it), format!("{}:{}", it.fact.object, it.fact.path), "field".into()];
        rows.extend(facts.fields.iter().map(selects));
    }
    rows.extend(facts.allocations.iter().map(allocation_row));
    rows.extend(facts.indirect_calls.iter().map(call_row));
    let place = facts.line.map(|line| line.to_string()).or((!facts.defined).then(|| "declared".into()));
    Section { title: format!("{}(){}", facts.name, place.map_or(String::new(), |place| format!("  {place}"))), rows }
}

/// `%5 name`, or the position of what has no id.
fn label<T>(entry: &Entry<T>) -> String {
    let id = entry.id.clone().unwrap_or_else(|| format!("#{}", entry.index.unwrap_or(0)));
    match &entry.name {
        Some(name) if id[1..] != *name => format!("{id} {name}"),
        _ => id,
    }
}

pub(super) fn grounds(evidence: Evidence, confidence: Confidence) -> String {
    match (evidence, confidence) {
        (Evidence::None, _) => "no evidence".into(),
        (Evidence::Conflict, _) | (_, Confidence::Stated) => evidence.to_string(),
        _ => format!("{evidence}, {confidence} confidence"),
    }
}

fn answer_row(label: String, answer: &Answer) -> [String; 3] {
    [label, answer.source.to_string(), grounds(answer.evidence, answer.confidence)]
}

fn allocation_row(entry: &Entry<Allocation>) -> [String; 3] {
    let Allocation { allocator, element, conflicts, .. } = &entry.fact;
    let why = match conflicts.as_slice() {
        [] => grounds(element.evidence, element.confidence),
        conflicts => format!("conflict: {}", conflicts.join(", ")),
    };
    [format!("{} = {allocator}", entry.id.as_deref().unwrap_or("_")), entry.fact.to_string(), why]
}

fn call_row(entry: &Entry<IndirectCall>) -> [String; 3] {
    let IndirectCall { signature, receiver, .. } = &entry.fact;
    let ty = receiver.as_ref().map_or(signature.clone(), |class| format!("virtual, on {class}"));
    [entry.id.as_ref().map_or("call".into(), |id| format!("{id} = call")), ty, entry.fact.reach()]
}

impl IndirectCall {
    /// The targets in a few words.
    pub(super) fn reach(&self) -> String {
        let mut named: Vec<_> = self.targets.iter().take(NAMED_TARGETS).cloned().collect();
        named.extend(
            (self.targets.len() > NAMED_TARGETS).then(|| format!("{} more", self.targets.len() - NAMED_TARGETS)),
        );
        match (named.is_empty(), self.traced) {
            (true, true) => "reaches nothing".into(),
            (true, false) => "no target in this module".into(),
            (false, true) => format!("reaches {}", named.join(", ")),
            (false, false) => format!("reaches {}, and maybe others", named.join(", ")),
        }
    }
}

/// What is allocated, such as `[4 x struct node]`.
impl Display for Allocation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_unknown = matches!(self.element.evidence, Evidence::None | Evidence::Conflict);
        let element = if is_unknown { &self.element.ty } else { &self.element.source };
        match &self.count {
            Count::Fixed(1) => f.write_str(element),
            Count::Fixed(count) => write!(f, "[{count} x {element}]"),
            Count::Variable(count) => write!(f, "[{} x {element}]", count.as_deref().unwrap_or("?")),
            Count::Flexible => write!(f, "{element} with a flexible array"),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let known = self.pointers - self.unknown;
        write!(f, "{known} of {} declared pointers have a type", self.pointers)?;
        if let Some(percent) = (100 * known).checked_div(self.pointers) {
            let counts =
                Evidence::ALL.iter().filter_map(|kind| Some(format!("{kind} {}", self.evidence.get(kind.keyword())?)));
            write!(f, " ({percent}%)\nby evidence: {}", counts.collect::<Vec<_>>().join(", "))?;
        }
        Ok(())
    }
}
