//! Choosing what a listing or the JSON shows.

use rayon::prelude::*;

use super::describe::Describer;
use super::facts::{Answer, Entry, FunctionFacts, Struct};
use super::{Analysis, Function};

/// How many instructions are described before any is written. It bounds memory.
const BATCH: usize = 40_000;

/// What to show of an analysis. The default is everything.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only functions whose symbol or source name contains this, and no structs or globals.
    pub function: Option<String>,
    /// Only what has a type whose spelling, in IR or in the source, contains this.
    pub ty: Option<String>,
}

impl Filter {
    fn takes_type(&self, spellings: [&str; 2]) -> bool {
        self.ty.as_ref().is_none_or(|wanted| spellings.iter().any(|spelling| spelling.contains(wanted)))
    }

    fn takes(&self, answer: &Answer) -> bool {
        self.takes_type([&answer.ty, &answer.source])
    }

    fn takes_function(&self, function: Function<'_>) -> bool {
        let named = |wanted: &String| function.id().contains(wanted) || function.name().contains(wanted);
        !function.analysis.ir[function.global].is_reserved() && self.function.as_ref().is_none_or(named)
    }

    pub(super) fn structs(&self, analysis: &Analysis<'_>) -> Vec<Struct> {
        let structs = if self.function.is_some() { &[] } else { analysis.pointees.structs() };
        let layouts = structs
            .par_iter()
            .with_min_len(64)
            .map_init(|| Describer::new(analysis), |describer, &ty| describer.layout(ty));
        let mentions = |it: &Struct| it.fields.iter().any(|field| self.takes_type([&field.ty, &field.source]));
        layouts.flatten_iter().filter(|it| self.takes_type([&it.id, &it.name]) || mentions(it)).collect()
    }

    pub(super) fn globals(&self, analysis: &Analysis<'_>) -> Vec<Entry<Answer>> {
        let mut globals = if self.function.is_some() { Vec::new() } else { analysis.global_facts() };
        globals.retain(|global| self.takes(&global.fact));
        globals
    }

    /// Describes and renders the functions in parallel, and hands the results over in order.
    pub(super) fn stream_functions<T: Send, E>(
        &self,
        analysis: &Analysis<'_>,
        render: impl Fn(Function<'_>, FunctionFacts) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let functions: Vec<_> = analysis.functions().filter(|&function| self.takes_function(function)).collect();
        let mut size = 0;
        let batches = functions.split_inclusive(|function| {
            size = size % BATCH + analysis.ir.body(function.global).map_or(1, |body| body.inst_bound());
            size >= BATCH
        });
        // Made now, so that threads do not race to make it.
        analysis.calls();
        for batch in batches {
            let describe = |describer: &mut Describer, &function| {
                Some(render(function, self.narrowed(describer.function(function))?))
            };
            let rendered: Vec<_> = batch.par_iter().map_init(|| Describer::new(analysis), describe).collect();
            rendered.into_iter().flatten().try_for_each(&mut consume)?;
        }
        Ok(())
    }

    /// What has the wanted type, unless nothing has.
    fn narrowed(&self, mut facts: FunctionFacts) -> Option<FunctionFacts> {
        if self.ty.is_none() {
            return Some(facts);
        }
        let mut left =
            usize::from(facts.result.take_if(|answer| !self.takes(answer)).is_none() && facts.result.is_some());
        for list in [&mut facts.parameters, &mut facts.locals, &mut facts.values] {
            list.retain(|entry| self.takes(&entry.fact));
            left += list.len();
        }
        facts.fields.retain(|entry| self.takes_type([&entry.fact.object, ""]));
        facts.allocations.retain(|entry| self.takes(&entry.fact.element));
        facts
            .indirect_calls
            .retain(|it| self.takes_type([&it.fact.signature, it.fact.receiver.as_deref().unwrap_or("")]));
        (left + facts.fields.len() + facts.allocations.len() + facts.indirect_calls.len() > 0).then_some(facts)
    }
}
