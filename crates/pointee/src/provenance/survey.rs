//! From the analyses' ids to a report of plain data.

use std::cell::LazyCell;
use std::ops::Deref;

use pointee_analysis::points_to::{Object, PointsTo};
use pointee_analysis::provenance::{self as analysis, Addresses, Bases, CaptureMap, Problem, Program, Site};
use pointee_ir::{self as ir, Body, Global, Inst, Value};
use pointee_text::Speller;
use rayon::prelude::*;

use super::{Address, Capture, Difference, Finding, Place, Report, wording};
use crate::SourceLine;

struct Survey<'a> {
    program: &'a Program<'a>,
    speller: Speller<'a>,
}

pub(crate) fn report(module: &ir::Module) -> Report {
    let program = Program::new(module);
    let survey = Survey { program: &program, speller: Speller::new(module) };
    let findings = || {
        let sets = LazyCell::new(|| PointsTo::new(module));
        analysis::lint(&program).iter().map(|finding| survey.finding(finding, &sets)).collect()
    };
    let facts = || {
        let map = CaptureMap::new(&program);
        let facts = |(function, body)| (survey.captures(&map, function, body), survey.arithmetic(function, body));
        module.par_bodies().map(facts).collect::<Vec<_>>()
    };
    let (findings, facts) = rayon::join(findings, facts);
    let mut report =
        Report { version: Report::VERSION, findings, captures: vec![], addresses: vec![], differences: vec![] };
    for (captures, (addresses, differences)) in facts {
        report.captures.extend(captures);
        report.addresses.extend(addresses);
        report.differences.extend(differences);
    }
    report
}

impl Survey<'_> {
    fn place(&self, global: Global, inst: Option<Inst>, value: Value) -> Place {
        let module = self.program.module;
        let line = module.body(global).zip(inst).and_then(|(body, inst)| module.source_line(body, inst));
        Place {
            function: self.speller.value(None, global.into()),
            value: self.speller.value(Some(global), value),
            line: line.or_else(|| module.declaration_line(global)).map(SourceLine::new),
        }
    }

    fn finding(&self, finding: &analysis::Finding, sets: &impl Deref<Target = PointsTo>) -> Finding {
        let casts = match &finding.problem {
            Problem::RoundTrip(origins) => &origins.casts[..],
            _ => &[],
        };
        let casts = casts.iter().map(|&cast| &self.program.casts()[cast]);
        let (kind, message) =
            wording::describe(&finding.problem, |value| self.speller.value(Some(finding.global), value));
        Finding {
            kind,
            place: self.place(finding.global, finding.inst, finding.value),
            message,
            origins: casts.map(|cast| self.place(cast.global, cast.inst, cast.result)).collect(),
            objects: if let Problem::RoundTrip(_) = finding.problem { self.objects(finding, sets) } else { Vec::new() },
        }
    }

    fn objects(&self, finding: &analysis::Finding, sets: &PointsTo) -> Vec<String> {
        let targets = sets.targets(self.program.module, Some(finding.global), finding.value);
        let id = |global: Global| self.speller.value(None, global.into());
        let spell = |&(object, _): &(Object, _)| match object {
            Object::Global(global) => id(global),
            Object::Stack(function, inst) | Object::Heap(function, inst) => {
                format!("{}:{}", id(function), self.speller.value(Some(function), inst.into()))
            }
        };
        let mut objects: Vec<_> = targets.places.iter().map(spell).collect();
        objects.dedup();
        objects.extend(targets.is_open.then(|| "?".into()));
        objects
    }

    fn captures(&self, map: &CaptureMap<'_>, function: Global, body: &Body) -> Vec<Capture> {
        let pointers = body.params.iter().filter(|&(_, &ty)| self.program.module.types.is_pointer(ty));
        let capture = |(param, _): (ir::Param, _)| {
            let captures = map.of(function, param);
            let place = self.place(function, None, param.into());
            Capture {
                place,
                captured: captures.other.keywords().collect(),
                returned: captures.returned.keywords().collect(),
            }
        };
        pointers.map(capture).collect()
    }

    fn arithmetic(&self, function: Global, body: &Body) -> (Vec<Address>, Vec<Difference>) {
        let mut casts = self.program.casts_in(function).iter().filter(|cast| cast.is_to_integer()).peekable();
        if casts.peek().is_none() {
            return Default::default();
        }
        let (addresses, spell) =
            (Addresses::new(self.program, function), |value| self.speller.value(Some(function), value));
        let address = |cast: &analysis::Cast| {
            let bits = Some(addresses.known(cast.operand)).filter(|bits| bits.known() != 0)?;
            let place = self.place(function, cast.inst, cast.result);
            Some(Address { place, pointer: spell(cast.operand), width: bits.width, bits: bits.to_string() })
        };
        let difference = |inst: Inst| {
            let analysis::Difference { left, right, bases, .. } = self.program.difference(Site { function, inst })?;
            let distance = addresses.distance(left, right).filter(|distance| distance.terms.is_empty());
            let bytes =
                distance.map(|distance| analysis::KnownBits::constant(addresses.known(left).width, distance.constant));
            Some(Difference {
                place: self.place(function, Some(inst), inst.into()),
                left: spell(left),
                right: spell(right),
                same_base: (bases != Bases::Unknown).then_some(bases == Bases::Shared),
                bytes: bytes.and_then(|bytes| bytes.signed_value()?.try_into().ok()),
            })
        };
        (casts.filter_map(address).collect(), body.insts().filter_map(difference).collect())
    }
}
