//! What each function says about its pointers. Functions are read in parallel, each onto a [`Sheet`] of its own.
//!
//! A pointer is a [`Place`]: an object's variable and an offset. Loads from locals and known fields need no
//! variable of their own and equal facts are counted once, so that the solver's graph stays small.

mod body;
mod call;
pub(super) mod constant;
mod memory;

use foldhash::HashMap;
use pointee_ir::{Body, Global, Inst, Module, Op, Type, Value, ValueKind};

use super::evidence::{Link, Sign};
use super::sources::Sources;
use super::table::{Table, Term, Var};

/// A pointer into the object that a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub var: Var,
    pub offset: i32,
}

impl Place {
    /// The place this many bytes on, unless no object is that large.
    pub fn plus(self, bytes: i64) -> Option<Self> {
        Some(Self { offset: self.offset.checked_add(bytes.try_into().ok()?)?, ..self })
    }
}

impl From<Var> for Place {
    fn from(var: Var) -> Self {
        Self { var, offset: 0 }
    }
}

/// What a use finds at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seen {
    Ir(Type),
    /// A term of the table, with none of the sheet's variables in it.
    Term(Term),
    /// A pointer of this type, which is read into a variable.
    Loaded(Var, Type),
    /// A pointer of this type, which is written from a variable.
    Stored(Var, Type),
    /// A function of this type. [`Sheet::operands`] has a variable for its result and each parameter from here on.
    Called(Type, u32),
}

/// One thing that a function shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// The variable is the address of an object of this type, whose innermost pointer is `cell`.
    Object {
        var: Var,
        ty: Type,
        cell: Option<Var>,
    },
    /// The variable is the address of a member with this term.
    Member {
        var: Var,
        term: Term,
    },
    /// Debug info gives the type of the memory at a place.
    Described {
        place: Place,
        term: Term,
    },
    Holds {
        place: Place,
        seen: Seen,
        sign: Sign,
    },
    Flow {
        from: Var,
        to: Var,
        link: Link,
    },
    /// `derived` is the place `base`, which is not the start of its object. A TBAA tag may be what says so.
    Offset {
        base: Place,
        derived: Var,
        is_tagged: bool,
    },
    /// The pointee is likely to be of this size.
    Size {
        var: Var,
        bytes: u32,
    },
}

/// A fact with the first instruction that shows it, and how many do.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub fact: Fact,
    pub inst: Option<Inst>,
    pub count: u8,
}

/// What is known about one pointer value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub place: Option<Place>,
    /// The variable that stands for the value, if it is not its place's.
    pub own: Option<Var>,
    /// The first instruction that reads, writes or indexes through it.
    pub user: Option<Inst>,
}

/// The facts of one function. Its own variables are numbered on from the table's until it is [moved](Self::shift).
#[derive(Default)]
pub struct Sheet {
    pub var_count: usize,
    pub entries: Vec<Entry>,
    pub operands: Vec<Var>,
    /// Each parameter, then each instruction.
    pub spots: Vec<Spot>,
    /// The first of its own variables, and how far they have moved.
    pub shift: Shift,
}

/// Where the variables of a sheet went when it joined the table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    pub first: usize,
    pub by: usize,
}

impl Shift {
    #[inline]
    pub fn var(self, var: Var) -> Var {
        if var.index() < self.first { var } else { Var::at(var.index() + self.by) }
    }

    #[inline]
    pub fn place(self, place: Place) -> Place {
        Place { var: self.var(place.var), ..place }
    }
}

/// The position of a parameter or instruction in tables that list the parameters first.
#[inline]
pub fn position(param_count: usize, value: Value) -> Option<usize> {
    match value.kind() {
        ValueKind::Param(param) => Some(param.index()),
        ValueKind::Inst(inst) => Some(param_count + inst.index()),
        _ => None,
    }
}

impl Sheet {
    /// Its own variables, as the table numbers them.
    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (self.shift.first + self.shift.by..).take(self.var_count).map(Var::at)
    }

    /// The variable of the pointer that an `alloca` holds, while the sheet still has its facts.
    pub fn cell_of(&self, alloca: Inst) -> Option<Var> {
        self.entries.iter().filter(|entry| entry.inst == Some(alloca)).find_map(|entry| match entry.fact {
            Fact::Object { cell, .. } => Some(self.shift.var(cell?)),
            _ => None,
        })
    }

    /// What is known about a value, in the table's variables.
    pub fn spot(&self, body: &Body, value: Value) -> Spot {
        let spot = position(body.params.len(), value).and_then(|at| self.spots.get(at).copied()).unwrap_or_default();
        Spot { place: spot.place.map(|it| self.shift.place(it)), own: spot.own.map(|it| self.shift.var(it)), ..spot }
    }
}

/// Space that one thread uses for function after function.
#[derive(Default)]
pub struct Scratch {
    known: HashMap<Fact, u32>,
    /// For each of the sheet's variables that is the address of a local pointer, that pointer's variable.
    cells: Vec<Option<Var>>,
    /// The variable for what is loaded from each cell whose type is sure.
    loaded: HashMap<Var, Var>,
}

/// Reads one function.
pub struct Reader<'a> {
    pub module: &'a Module,
    pub table: &'a Table,
    pub sources: &'a Sources,
    pub function: Global,
    pub body: &'a Body,
    /// The instruction being read.
    inst: Option<Inst>,
    sheet: Sheet,
    scratch: &'a mut Scratch,
}

impl<'a> Reader<'a> {
    pub fn read(
        module: &'a Module,
        table: &'a Table,
        sources: &'a Sources,
        function: Global,
        body: &'a Body,
        scratch: &'a mut Scratch,
    ) -> Sheet {
        // Clearing costs as much as the capacity, which one huge function would leave to all after it.
        scratch.known.clear();
        scratch.known.shrink_to(body.inst_bound().max(1 << 10));
        scratch.loaded.clear();
        scratch.loaded.shrink_to(1 << 8);
        scratch.cells.clear();
        let sheet = Sheet {
            spots: vec![Spot::default(); body.params.len() + body.inst_bound()],
            shift: Shift { first: table.var_bound(), by: 0 },
            ..Sheet::default()
        };
        let mut reader = Self { module, table, sources, function, body, inst: None, sheet, scratch };
        reader.read_body();
        reader.sheet
    }

    pub fn fresh(&mut self) -> Var {
        self.scratch.cells.push(None);
        self.sheet.var_count += 1;
        Var::at(self.sheet.shift.first + self.sheet.var_count - 1)
    }

    pub fn note(&mut self, fact: Fact) {
        let entries = &mut self.sheet.entries;
        let index = *self.scratch.known.entry(fact).or_insert_with(|| {
            entries.push(Entry { fact, inst: self.inst, count: 0 });
            entries.len() as u32 - 1
        });
        let count = &mut entries[index as usize].count;
        *count = count.saturating_add(1);
    }

    pub fn holds(&mut self, place: Place, seen: Seen, sign: Sign) {
        // The type of a defined object is not in doubt, but its pointers are, and other sources' names for it.
        let table = self.table;
        let is_literal = |term| table.element(term).record().is_some_and(|record| table[record].is_literal());
        let is_complete = |term: Term| term.record().is_none_or(|record| table[record].complete);
        let is_idle = match (seen, table.answer(place.var)) {
            (Seen::Ir(_), _) if let Some(object) = table.definition(place.var) => !is_literal(object),
            (Seen::Ir(ty), Some(stated)) => ty.index() < Type::PTR.index() && is_complete(stated.term),
            _ => false,
        };
        if place.var != Table::NOWHERE && !is_idle {
            self.note(Fact::Holds { place, seen, sign });
        }
    }

    pub fn flow(&mut self, from: Var, to: Var, link: Link) {
        if from != to && from != Table::NOWHERE && to != Table::NOWHERE {
            self.note(Fact::Flow { from, to, link });
        }
    }

    #[inline]
    fn spot_mut(&mut self, value: Value) -> Option<&mut Spot> {
        self.sheet.spots.get_mut(position(self.body.params.len(), value)?)
    }

    /// Where a pointer points. One that is used before it is defined gets a variable to stand in.
    #[inline]
    pub fn place(&mut self, value: Value) -> Place {
        let Some(spot) = self.spot_mut(value) else { return constant::place(self.module, self.table, value) };
        spot.place.unwrap_or_else(|| {
            let place = self.fresh().into();
            self.spot_mut(value).into_iter().for_each(|spot| spot.place = Some(place));
            place
        })
    }

    /// Says where the current instruction's result points.
    fn define(&mut self, inst: Inst, place: Place) {
        let Some(spot) = self.spot_mut(inst.into()) else { return };
        if let Some(stand_in) = spot.place.replace(place) {
            let var = self.var(inst.into());
            self.flow(var, stand_in.var, Link::Copy);
        }
    }

    /// Gives the current instruction's result a variable of its own.
    pub fn result(&mut self, inst: Inst) -> Var {
        let (var, data) = (self.place(inst.into()).var, &self.body[inst]);
        // A module that has typed pointers already lacks only the types behind `i8*`.
        if data.ty != Type::PTR
            && !matches!(data.op, Op::Alloca { .. })
            && let Some(ty) = self.module.types.pointee(data.ty).filter(|&ty| ty != Type::I8)
        {
            self.note(Fact::Object { var, ty, cell: None });
        }
        var
    }
}
