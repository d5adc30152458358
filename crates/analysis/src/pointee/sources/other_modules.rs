//! What the other modules of a program know about the symbols that they share.

use foldhash::HashMap;
use pointee_ir::{BStr, Global, Module, TypeKind};

use super::deeper;
use crate::pointee::Pointees;
use crate::pointee::evidence::{Confidence, Evidence, Level, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Member, Origin, RecordId, Term, Var};

/// A module with what was recovered from it alone.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub pointees: &'a Pointees,
}

/// For each pointer of each shared symbol, the unit that knows it best.
#[derive(Default)]
pub struct Program<'a> {
    units: Vec<Unit<'a>>,
    /// By symbol and position in its signature.
    best: HashMap<(&'a BStr, usize), (Rank, usize, Var)>,
}

/// The less, the better. A definition wins a tie.
type Rank = (Level, bool, Evidence);

impl Unit<'_> {
    /// The pointers in the signature or the content of a symbol that other modules can name.
    fn pointers(self, global: Global) -> Vec<Option<Var>> {
        let (table, data) = (&self.pointees.table, &self.module[global]);
        match table.content(global) {
            _ if data.linkage.is_local() || data.is_reserved() => Vec::new(),
            content @ Term::Function { .. } => table.signature(content).iter().map(|part| part.pointee()).collect(),
            content => vec![table.innermost_var(content)],
        }
    }

    /// How well a pointer of a symbol is known, if well enough to tell others.
    fn rank(self, global: Global, var: Var) -> Option<Rank> {
        let answer = self.pointees.table.answer(var)?;
        let is_declaration = self.module[global].is_declaration();
        // Only a definition sees enough to say that it takes anything.
        let is_sure = self.pointees.confidence(var) <= Confidence::High
            || answer.evidence == Evidence::Conflict && !is_declaration;
        (is_sure && !matches!(answer.evidence, Evidence::Shape | Evidence::Peers)).then_some((
            answer.level,
            is_declaration,
            answer.evidence,
        ))
    }
}

impl<'a> Program<'a> {
    pub fn new(units: Vec<Unit<'a>>) -> Self {
        let mut best: HashMap<_, (Rank, usize, Var)> = HashMap::default();
        let mut disputed = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            for (global, data) in unit.module.globals() {
                for (position, var) in unit.pointers(global).into_iter().enumerate() {
                    let Some((var, rank)) = var.and_then(|var| Some((var, unit.rank(global, var)?))) else { continue };
                    let known = best.entry((data.name(), position)).or_insert((rank, index, var));
                    let spell = |unit: usize, var| units[unit].pointees.spell_pointer(units[unit].module, var);
                    if rank.1
                        && known.0.1
                        && known.1 != index
                        && rank.0.min(known.0.0) > 0
                        && spell(known.1, known.2) != spell(index, var)
                    {
                        disputed.push((data.name(), position));
                    }
                    *known = (*known).min((rank, index, var));
                }
            }
        }
        // Callers that disagree show a generic parameter.
        for key in disputed {
            if best.get(&key).is_some_and(|&((level, is_declaration, _), ..)| is_declaration && level > 0) {
                best.remove(&key);
            }
        }
        Self { units, best }
    }

    /// States what another unit knows better than this one.
    pub fn tell(&self, solver: &mut Solver, unit: usize) {
        let own = self.units[unit];
        let mut copier = Copier { solver, units: &self.units, records: HashMap::default(), unread: Vec::new() };
        for (global, data) in own.module.globals() {
            for (position, var) in own.pointers(global).into_iter().enumerate() {
                let best = self.best.get(&(data.name(), position)).filter(|&&(_, other, _)| other != unit);
                // The variables of globals are the same in each run.
                if let (Some(var), Some(&(_, other, theirs))) = (var, best) {
                    let pointer = copier.term(other, Term::pointer(theirs), 0);
                    copier.read_members();
                    copier.solver.enter(global);
                    pointer
                        .into_iter()
                        .for_each(|pointer| copier.solver.relate(pointer, Term::pointer(var), Link::Same));
                }
            }
        }
    }
}

/// Copies terms from the tables of other units.
struct Copier<'a, 'm> {
    solver: &'a mut Solver<'m>,
    units: &'a [Unit<'a>],
    /// By name and size, so that all units' descriptions of a struct become one.
    records: HashMap<(&'a [u8], Option<u64>), RecordId>,
    unread: Vec<(usize, RecordId, RecordId)>,
}

impl Copier<'_, '_> {
    fn term(&mut self, unit: usize, term: Term, depth: u32) -> Option<Term> {
        const DEEPEST_POINTER: u32 = 4;
        let (Unit { module, pointees }, depth) = (self.units[unit], deeper(depth)?);
        let (theirs, types) = (&pointees.table, &self.solver.module.types);
        Some(match term {
            Term::Void => term,
            Term::Scalar(ty) => Term::Scalar(match &module.types[ty] {
                kind @ (TypeKind::Int(_) | TypeKind::Float(_)) => types.intern(kind.clone()),
                &TypeKind::Vector { element, lanes, scalable: false } if !module.types.is_pointer(element) => {
                    types.vector(types.intern(module.types[element].clone()), lanes)
                }
                _ => return None,
            }),
            Term::Pointer { to, .. } => {
                let is_sure = pointees.confidence(to) <= Confidence::High || theirs.term(to) == Some(Term::Void);
                let pointee = theirs.term(to).filter(|_| is_sure && depth <= DEEPEST_POINTER);
                let pointee = pointee.and_then(|pointee| self.term(unit, pointee, depth));
                self.solver.table.pointer_to(pointee, Evidence::OtherModule)
            }
            Term::Array { element, length } => {
                let element = self.term(unit, theirs[element], depth)?;
                self.solver.table.array(element, length.into())
            }
            Term::Function { variadic, .. } => {
                let parts: Option<Vec<_>> =
                    theirs.signature(term).iter().map(|&part| self.term(unit, part, depth)).collect();
                let parts = parts?;
                self.solver.table.function(parts[0], &parts[1..], variadic)
            }
            Term::Record(id) if theirs[id].name.is_empty() => return None,
            Term::Record(id) => {
                Term::Record(*self.records.entry((&theirs[id].name, theirs[id].size)).or_insert_with(|| {
                    let record =
                        self.solver.table.add_record(Origin::OtherModule, theirs[id].keyword, theirs[id].name.clone());
                    self.solver.table[record].size = theirs[id].size;
                    self.unread.push((unit, id, record));
                    record
                }))
            }
        })
    }

    fn read_members(&mut self) {
        while let Some((unit, theirs, ours)) = self.unread.pop() {
            let listed = self.units[unit].pointees.table[theirs].members.iter();
            let copy = |member: &Member| {
                let term = self.term(unit, member.term, 0)?;
                Some(Member { term: self.solver.table.unshared(term), source: None, ..*member })
            };
            let members = listed.filter_map(copy).collect();
            self.solver.add_layout(ours, Origin::OtherModule, None, members, Vec::new());
        }
    }
}
