//! One self-contained page to browse a module's types. The page's script draws it all from embedded JSON, and puts
//! text from the module only into text nodes.

use std::hash::Hash;
use std::io::{self, Write};

use foldhash::HashMap;
use pointee_analysis::pointee::{self as recovery, Slot};
use pointee_ir::{Inst, Op};
use serde::Serialize;
use serde_json::json;

use super::facts::{Allocation, Answer, Entry, FunctionFacts};
use super::locals::is_debug_info;
use super::{Analysis, Evidence, Filter, Function, Rival, Step};
use crate::SourceLine;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 5] = [
    include_str!("dom.js"),
    include_str!("code.js"),
    include_str!("structs.js"),
    include_str!("tables.js"),
    include_str!("app.js"),
];

/// What the page knows of a function before it is opened.
#[derive(Serialize)]
struct Heading {
    id: String,
    name: String,
    line: Option<SourceLine>,
    /// The parameters, result and locals that stayed unknown.
    unknown: Vec<String>,
    allocations: Vec<(String, Entry<Allocation>)>,
}

/// A function's text, and what is known about its pointers. Repeated parts are stored once and named by position.
#[derive(Default, Serialize)]
struct Code {
    lines: Vec<String>,
    /// The line, the value's label, its answer and its reasons.
    pointers: Vec<(usize, String, usize, usize)>,
    /// A line, and a remark on its field, allocation or targets.
    remarks: Vec<(usize, String)>,
    answers: Pool<Answer>,
    reasons: Pool<(Vec<usize>, Vec<Rival>)>,
    steps: Pool<Step>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Pool<T> {
    items: Vec<T>,
    #[serde(skip)]
    positions: HashMap<T, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: HashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    fn add(&mut self, item: T) -> usize {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

impl Analysis<'_> {
    /// Writes an HTML page that shows the IR with each pointer's type and evidence, the structs, the heap
    /// allocations and the provenance findings. It needs no other file.
    pub fn write_report(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{PAGE}<style>{STYLE}</style>")?;
        let (filter, explain, mut headings) = (Filter::default(), self.pointees.explainer(self.ir), Vec::new());
        let render = |function: Function<'_>, facts: FunctionFacts| {
            facts.defined.then(|| (embedded("code", &Code::new(function, &facts, &explain)), Heading::new(facts)))
        };
        filter.stream_functions(self, render, |rendered| {
            let Some((code, heading)) = rendered else { return Ok(()) };
            headings.push(heading);
            out.write_all(code?.as_bytes())
        })?;
        let module = json!({
            "source": self.source(),
            "summary": self.summary(),
            "structs": filter.structs(self),
            "globals": filter.globals(self),
            "functions": headings,
            "findings": crate::provenance::report(self.ir).findings,
        });
        writeln!(out, "{}<script type=\"module\">\n{}</script>", embedded("module", &module)?, SCRIPTS.join("\n"))
    }
}

/// A script element that holds JSON. Without `<`, nothing in it can end the element.
fn embedded(class: &str, data: &impl Serialize) -> io::Result<String> {
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    Ok(format!("<script type=\"application/json\" class=\"{class}\">{json}</script>\n"))
}

impl Heading {
    fn new(facts: FunctionFacts) -> Self {
        let is_unknown = |answer: &Answer| matches!(answer.evidence, Evidence::None | Evidence::Conflict);
        let declared = facts.parameters.into_iter().chain(facts.locals).filter(|entry| is_unknown(&entry.fact));
        let result = facts.result.filter(is_unknown).map(|_| "return".into());
        Self {
            id: facts.id,
            name: facts.name,
            line: facts.line,
            unknown: result.into_iter().chain(declared.filter_map(|entry| entry.id)).collect(),
            allocations: facts.allocations.into_iter().map(|entry| (entry.fact.to_string(), entry)).collect(),
        }
    }
}

impl Code {
    fn new(
        function: Function<'_>,
        facts: &FunctionFacts,
        explain: &impl Fn(Slot) -> Option<recovery::Explanation>,
    ) -> Self {
        let (analysis, global, mut code) = (function.analysis, function.global, Self::default());
        let insts = code.list(function);
        let mut add = |line: usize, label: &str, slot: Slot, answer: &Answer| {
            let (chain, rivals) = analysis.worded(explain(slot).unwrap_or_default());
            let chain = chain.into_iter().map(|step| code.steps.add(step)).collect();
            code.pointers.push((
                line,
                label.into(),
                code.answers.add(answer.clone()),
                code.reasons.add((chain, rivals)),
            ));
        };
        let position = |index: Option<u32>| index.unwrap_or(0) as usize;
        facts.result.iter().for_each(|result| add(0, "return", Slot::Result(global), result));
        for Entry { id, index, fact, .. } in &facts.parameters {
            add(0, id.as_deref().unwrap_or(""), Slot::Param(global, position(*index) as u32), fact);
        }
        for Entry { id, index, fact, .. } in facts.locals.iter().chain(&facts.values) {
            let (inst, line) = insts[position(*index)];
            add(line, id.as_deref().unwrap_or(""), Slot::Inst(global, inst), fact);
        }
        let names = facts.locals.iter().chain(&facts.values).filter_map(|it| Some((it.index, it.name.clone()?)));
        let fields = facts.fields.iter().map(|it| (it.index, format!("{}:{}", it.fact.object, it.fact.path)));
        let allocations = facts.allocations.iter().map(|it| (it.index, format!("allocates {}", it.fact)));
        let calls = facts.indirect_calls.iter().map(|it| (it.index, it.fact.reach()));
        let remarks = names.chain(fields).chain(allocations).chain(calls);
        code.remarks = remarks.map(|(index, remark)| (insts[position(index)].1, remark)).collect();
        code
    }

    /// Lists the function without its metadata, which the page lacks. Returns each instruction with its line.
    fn list(&mut self, function: Function<'_>) -> Vec<(Inst, usize)> {
        let (ir, listing) = (function.analysis.ir, function.analysis.speller.listing(function.global));
        let Some(body) = ir.body(function.global) else { return Vec::new() };
        let (mut insts, mut end) = (Vec::new(), 0);
        for (inst, range) in listing.insts {
            let labels =
                listing.text[end..range.start].lines().filter(|line| !line.trim().is_empty() && !line.starts_with(';'));
            self.lines.extend(labels.map(String::from));
            if !matches!(body[inst].op, Op::Debug(_)) {
                insts.push((inst, self.lines.len()));
            }
            end = range.end;
            if !is_debug_info(ir, body, inst) {
                let attached = body.attachments(inst).len() + usize::from(body.location(inst).is_some());
                let text = listing.text[range].trim().rsplitn(attached + 1, ", !").last().unwrap_or_default();
                self.lines.extend(format!("  {text}").lines().map(String::from));
            }
        }
        self.lines.push("}".into());
        insts
    }
}
