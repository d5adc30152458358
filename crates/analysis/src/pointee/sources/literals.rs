//! clang gives a global a literal struct for its type when the initialiser spells out padding or a union's member.

use foldhash::{HashMap, HashSet};

use super::deeper;
use crate::pointee::solve::Solver;
use crate::pointee::table::{Member, RecordId, Term};

/// Layouts with more parts than this are not compared.
const MOST_PARTS: u32 = 512;
/// Fewer fields than this do not tell one struct from another.
const FEWEST_FIELDS: usize = 4;
/// No more structs than this are compared with one literal.
const MOST_RIVALS: usize = 64;

/// Finds the named struct behind each such literal: the only one with its size and its pointers.
pub fn find_guises(solver: &mut Solver) {
    let table = &solver.table;
    let content = |(global, _)| {
        Some((global, table.element(table.content(global)).record().filter(|&it| table[it].is_literal())?))
    };
    let literals = solver.module.globals().filter_map(content);
    let literals: Vec<_> =
        literals.filter_map(|(global, literal)| Some((global, literal, outline(solver, literal)?))).collect();
    let mut named: HashMap<_, Vec<RecordId>> =
        literals.iter().map(|(.., outline)| (outline.clone(), Vec::new())).collect();
    let sizes: HashSet<_> = literals.iter().map(|&(_, literal, _)| table[literal].size).collect();
    for (id, record) in table.records().filter(|(_, record)| !record.name.is_empty() && sizes.contains(&record.size)) {
        if let Some(fitting) =
            outline(solver, id).and_then(|outline| named.get_mut(&outline)).filter(|_| !record.is_union)
        {
            fitting.push(id);
        }
    }
    let mut by_last_start = HashMap::<u64, Vec<RecordId>>::default();
    for (id, record) in table.records().filter(|(_, record)| !literals.is_empty() && !record.complete) {
        record.last_start.into_iter().for_each(|start| by_last_start.entry(start).or_default().push(id));
    }
    for (global, literal, outline) in literals {
        solver.enter(global);
        if let [guise] = named[&outline][..] {
            solver.table[literal].guise = Some(guise);
            solver.spell_out(literal, guise);
        } else if let Some(tagged) = tagged_twin(solver, literal, &by_last_start) {
            solver.spell_out(literal, tagged);
        }
    }
}

/// The only struct of TBAA's that has a literal's fields. It lacks the arrays, and with them some of the pointers.
fn tagged_twin(solver: &Solver, literal: RecordId, by_last_start: &HashMap<u64, Vec<RecordId>>) -> Option<RecordId> {
    let table = &solver.table;
    let fields = &table[literal].members;
    let is_field = |member: &Member| {
        table[literal].member_at(member.offset).is_some_and(|field| {
            field.offset == member.offset
                && (table.alike(field.term, member.term) || field.term.record().and(member.term.record()).is_some())
        })
    };
    let is_twin = |&&record: &&RecordId| {
        let members = &table[record].members;
        members.len() >= FEWEST_FIELDS.max(fields.len() / 2) && members.iter().all(is_field)
    };
    // The last field may be padding.
    let ends = fields.iter().rev().take(1 + usize::from(table.element(fields.last()?.term) == Term::BYTE));
    let rivals = ends.filter_map(|field| by_last_start.get(&field.offset));
    let mut twins = rivals.filter(|rivals| rivals.len() <= MOST_RIVALS).flatten().filter(is_twin);
    twins.next().copied().filter(|_| twins.next().is_none())
}

/// The offsets of a record's pointers and then its size, unless it has too few to be told by them.
fn outline(solver: &Solver, record: RecordId) -> Option<Vec<u64>> {
    let mut offsets = Vec::new();
    add_pointers(solver, Term::Record(record), 0, 0, &mut { MOST_PARTS }, &mut offsets)?;
    offsets.push(solver.table[record].size?);
    (offsets.len() > 2).then_some(offsets)
}

fn add_pointers(
    solver: &Solver,
    term: Term,
    offset: u64,
    depth: u32,
    budget: &mut u32,
    offsets: &mut Vec<u64>,
) -> Option<()> {
    let (table, depth) = (&solver.table, deeper(depth)?);
    *budget = budget.checked_sub(1)?;
    let mut add = |term, within: u64| add_pointers(solver, term, offset.checked_add(within)?, depth, budget, offsets);
    match term {
        Term::Record(record) => table[record].members.iter().try_for_each(|member| add(member.term, member.offset)),
        Term::Array { element, length } if !matches!(table.element(term), Term::Scalar(_)) => {
            let stride = table.size(solver.module, table[element])?;
            (0..u64::from(length)).try_for_each(|index| add(table[element], index.checked_mul(stride)?))
        }
        _ => {
            offsets.extend(term.pointee().map(|_| offset));
            Some(())
        }
    }
}
