//! The analyses on modules whose names say what is expected: the part of a name before its first dot.

mod execution;

use pointee_analysis::provenance::{
    Bases, CaptureMap, Cast, Exposure, Fate, Origins, Program, Site, homed_allocations, round_trips,
};
use pointee_ir::attribute::{Captured, Captures};
use pointee_ir::{BStr, CastOp, Module};

fn parse(source: &str) -> Module {
    pointee_text::parse(source.as_bytes(), None)
        .unwrap_or_else(|error| panic!("{error}: {}", &source[error.span.clone()]))
}

fn expectation(name: &BStr) -> String {
    name.to_string().split('.').next().unwrap_or_default().into()
}

fn name<'m>(module: &'m Module, cast: &Cast) -> &'m BStr {
    module.body(cast.global).map(|body| body.name(cast.result)).unwrap_or_default()
}

#[test]
fn captures_have_the_components_that_parameters_are_named_for() {
    let module = parse(include_str!("captures.ll"));
    let program = Program::new(&module);
    let map = CaptureMap::new(&program);
    let everywhere = |other| Captures { other, returned: other };
    let mut checked = 0;
    for (function, body) in module.bodies() {
        for param in body.params.keys() {
            let expected = match &*expectation(body.name(param)) {
                "none" => everywhere(Captured::empty()),
                "null" => everywhere(Captured::ADDRESS_IS_NULL),
                "address" => everywhere(Captured::ADDRESS),
                "read" => everywhere(Captured::ADDRESS | Captured::READ_PROVENANCE),
                "all" => everywhere(Captured::all()),
                "returned" => Captures { other: Captured::empty(), returned: Captured::all() },
                _ => continue,
            };
            assert_eq!(map.of(function, param), expected, "%{} of @{}", body.name(param), module[function].name());
            checked += 1;
        }
    }
    assert!(checked > 30);
}

#[test]
fn integers_have_the_fates_that_casts_are_named_for() {
    for source in [include_str!("exposure.ll"), include_str!("borrowed_exposure.ll")] {
        let module = parse(source);
        let program = Program::new(&module);
        let exposure = Exposure::new(&program);
        let casts: Vec<_> = program.casts().iter().filter(|cast| cast.op == CastOp::PtrToInt).collect();
        assert!(!casts.is_empty());
        for cast in casts {
            let (expected, place) = (expectation(name(&module, cast)), module[cast.global].name());
            assert_eq!(exposure.needs_only_address(cast), expected == "address", "%{expected} in @{place}");
            match Fate::from_name(&expected.to_uppercase()) {
                Some(fate) => assert!(exposure.fate(cast).contains(fate), "@{place}: {:?}", exposure.fate(cast)),
                None => assert_eq!(exposure.fate(cast), Fate::empty(), "%{expected} in @{place}"),
            }
        }
    }
}

#[test]
fn round_trips_name_their_casts() {
    let module = parse(include_str!("round_trips.ll"));
    let program = Program::new(&module);
    let spell = |origins: &Origins| {
        let casts = origins.casts.iter().map(|&cast| name(&module, &program.casts()[cast]).to_string());
        let words: Vec<_> = casts.chain(origins.outside.then(|| "outside".into())).collect();
        if words.is_empty() { "plain".into() } else { words.join("_") }
    };
    let trips = round_trips(&program);
    assert_eq!(trips.len(), 9);
    for (cast, origins) in trips {
        assert_eq!(spell(&origins), expectation(name(&module, cast)), "in @{}", module[cast.global].name());
    }
}

#[test]
fn a_round_trip_says_when_it_lists_only_some_casts() {
    let steps = (1..=40).map(|n| format!("%a{n} = ptrtoint ptr %p to i64\n%x{n} = xor i64 %x{}, %a{n}\n", n - 1));
    let steps: String = steps.collect();
    let module =
        parse(&format!("define ptr @f(ptr %p, i64 %x0) {{\n{steps}%q = inttoptr i64 %x40 to ptr\nret ptr %q\n}}"));
    let program = Program::new(&module);
    let (_, origins) = &round_trips(&program)[0];
    assert_eq!((origins.casts.len(), origins.more, origins.outside), (Origins::MAX_LISTED, true, true));
}

#[test]
fn differences_know_their_bases() {
    let module = parse(include_str!("differences.ll"));
    let program = Program::new(&module);
    let mut found = 0;
    for (function, body) in module.bodies() {
        for inst in body.insts() {
            let expected = match &*expectation(body.name(inst)) {
                "shared" => Some(Bases::Shared),
                "unrelated" => Some(Bases::Unrelated),
                "unknown" => Some(Bases::Unknown),
                _ => None,
            };
            let bases = program.difference(Site { function, inst }).map(|difference| difference.bases);
            assert_eq!(bases, expected, "%{} in @{}", body.name(inst), module[function].name());
            found += usize::from(bases.is_some());
        }
    }
    assert_eq!(found, 10);
}

#[test]
fn allocations_get_the_verdicts_that_their_homes_are_named_for() {
    for source in [include_str!("heap_homes.ll"), include_str!("heap_lifetimes.ll"), include_str!("heap_once.ll")] {
        let module = parse(source);
        let allocations = homed_allocations(&Program::new(&module));
        for (global, data) in module.globals().filter(|(_, data)| data.name().contains(&b'.') && !data.is_reserved()) {
            let verdicts = allocations.iter().filter(|found| found.home == global).map(|found| match &found.verdict {
                Ok(block) if block.needs_clearing => "cleared".into(),
                Ok(_) => "static".into(),
                Err((hindrance, _)) => format!("{hindrance:?}"),
            });
            let mut verdicts: Vec<String> = verdicts.collect();
            verdicts.dedup();
            assert_eq!(verdicts, [expectation(data.name())], "@{}", data.name());
        }
    }
}
