//! Joins the sheets of the functions into the one graph.

use pointee_ir::{Global, Type};

use super::{Clue, Site, Solver};
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::facts::{Entry, Fact, Place, Seen, Sheet};
use crate::pointee::table::{Term, Var};

impl Solver<'_> {
    /// Adds the variables of all functions to the table.
    pub fn adopt(&mut self, sheets: &mut [(Global, Sheet)]) {
        for (_, sheet) in sheets {
            sheet.shift.by = self.table.var_bound() - sheet.shift.first;
            self.table.add_vars(sheet.var_count);
        }
    }

    /// Takes over their facts, and leaves the sheets their spots.
    pub fn load(&mut self, sheets: &mut [(Global, Sheet)]) {
        self.graph.clues.reserve(sheets.iter().map(|(_, sheet)| sheet.entries.len() * 2).sum());
        for (function, sheet) in sheets {
            for entry in std::mem::take(&mut sheet.entries) {
                self.site = Site { global: Some(*function), inst: entry.inst };
                self.load_entry(sheet, entry);
            }
            sheet.operands = Vec::new();
        }
    }

    fn load_entry(&mut self, sheet: &Sheet, entry: Entry) {
        let shift = sheet.shift;
        match entry.fact {
            Fact::Object { var, ty, cell } => {
                let term = self.object(ty, cell.map(|cell| shift.var(cell)));
                self.state(shift.var(var), term, Evidence::Definition);
            }
            Fact::Member { var, term } => self.state(shift.var(var), term, Evidence::Definition),
            Fact::Described { place, term } => {
                let Place { var, offset } = shift.place(place);
                match self.table.term(var) {
                    Some(object) => self.describe(term, object, offset.into(), Link::Same),
                    None if offset == 0 => self.state(var, term, Evidence::DebugInfo),
                    None => {}
                }
            }
            Fact::Holds { place, seen, sign } => {
                let (term, written) = (self.seen(sheet, seen), matches!(seen, Seen::Stored(..)));
                self.note(
                    shift.var(place.var),
                    Clue::Holds { offset: place.offset, term, sign, count: entry.count, written },
                );
            }
            Fact::Flow { from, to, link } => self.link(shift.var(from), shift.var(to), link),
            Fact::Offset { base: Place { var, offset }, derived, is_tagged } => {
                let (base, derived) = (shift.var(var), shift.var(derived));
                self.add_clue(derived, Clue::Inside { base, offset, is_tagged });
                self.note(base, Clue::Around { derived, offset });
            }
            Fact::Size { var, bytes } => self.note(shift.var(var), Clue::Size(bytes)),
        }
    }

    /// The term of a local, with `cell` as the variable of its innermost pointer.
    fn object(&mut self, ty: Type, cell: Option<Var>) -> Term {
        let types = &self.module.types;
        match (cell, types.member(ty, 0).zip(types.member_count(ty))) {
            (Some(_), Some((element, length))) => {
                let element = self.object(element, cell);
                self.table.array(element, length)
            }
            (Some(to), None) => self.pointer(to, ty),
            (None, _) => self.table.instantiate(self.module, ty),
        }
    }

    fn pointer(&self, to: Var, ty: Type) -> Term {
        Term::Pointer { to, space: self.module.types.address_space(ty).unwrap_or(0) }
    }

    fn seen(&mut self, sheet: &Sheet, seen: Seen) -> Term {
        let module = self.module;
        match seen {
            Seen::Ir(ty) => self.table.instantiate(module, ty),
            Seen::Term(term) => self.table.normal(term),
            Seen::Loaded(var, ty) | Seen::Stored(var, ty) => self.pointer(sheet.shift.var(var), ty),
            Seen::Called(ty, first) => {
                let parts = module.types[ty].parts().zip(&sheet.operands[first as usize..]);
                let parts: Vec<_> = parts
                    .map(|(part, &var)| match module.types.is_pointer(part) {
                        true => self.pointer(sheet.shift.var(var), part),
                        false => self.table.instantiate(module, part),
                    })
                    .collect();
                let variadic = module.types.signature(ty).is_some_and(|signature| signature.variadic);
                parts
                    .split_first()
                    .map_or(Term::Void, |(&result, params)| self.table.function(result, params, variadic))
            }
        }
    }
}
