//! Locals, loads and stores.

use pointee_ir::{Inst, Op, Type, TypeKind, Value};

use super::{Fact, Place, Reader, Seen};
use crate::pointee::evidence::{Link, Sign};
use crate::pointee::sources::vtable;
use crate::pointee::table::{Term, Var};

impl Reader<'_> {
    /// The locals that unoptimised code copies its parameters into, last first. Each is its parameter.
    pub(super) fn find_spills(&mut self) -> Vec<(Inst, Var)> {
        let body = self.body;
        let mut spills = Vec::new();
        let mut next = 0;
        for &inst in body.order.first().map_or(&[][..], |&entry| &body.blocks[entry]) {
            match (body[inst].op, body.operands(inst)) {
                (Op::Store(_), &[value, address]) => {
                    if let (Some(param), Some(alloca)) = (value.as_param(), address.as_inst())
                        && matches!(body[alloca].op, Op::Alloca { allocated, .. } if self.is_pointer(allocated))
                        && let Some(place) = self.sheet.spots[param.index()].place.filter(|_| param.index() >= next)
                    {
                        spills.push((alloca, place.var));
                        next = param.index() + 1;
                    }
                }
                (Op::Load(_), _) => break,
                _ => {}
            }
        }
        spills.sort_unstable_by(|a, b| b.cmp(a));
        spills.dedup_by_key(|&mut (alloca, _)| alloca);
        spills
    }

    pub(super) fn alloca(&mut self, inst: Inst, ty: Type, param: Option<Var>) {
        if let Some(address) = self.table.address_of(ty) {
            return self.define(inst, address.into());
        }
        let var = self.result(inst);
        let innermost = self.innermost(ty);
        // rustc gives every local as bytes, so only its uses tell what it is.
        if innermost == Type::I8 && self.sources.languages.rust {
            return;
        }
        let is_open =
            self.is_pointer(innermost) && self.module.types.pointee(innermost).is_none_or(|it| it == Type::I8);
        let cell = is_open.then(|| param.unwrap_or_else(|| self.fresh()));
        self.scratch.cells[var.index() - self.sheet.shift.first] = cell;
        self.note(Fact::Object { var, ty, cell });
    }

    pub(super) fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array { element, .. } = self.module.types[ty] {
            ty = element;
        }
        ty
    }

    /// The variable of the pointer at a place, if the place is in a local, a global or a named struct.
    #[inline]
    pub fn cell(&self, place: Place) -> Option<Var> {
        match place.var.index().checked_sub(self.sheet.shift.first) {
            Some(own) => self.scratch.cells[own],
            None => self.table.cell(self.module, self.table.definition(place.var)?, place.offset.into()),
        }
    }

    /// The place that an instruction reads, writes or indexes through.
    pub fn used_place(&mut self, user: Inst, address: Value) -> Place {
        if let Some(spot) = self.spot_mut(address) {
            spot.user.get_or_insert(user);
        }
        self.place(address)
    }

    /// A load, or a store of a value.
    pub(super) fn access(&mut self, inst: Inst, address: Value, ty: Type, stored: Option<Value>) {
        let place = self.used_place(inst, address);
        if stored.is_some_and(|value| vtable::store(self, place, value)) {
            return;
        }
        let tag = self.sources.tbaa.tag(self.body, inst);
        let sign = tag.sign(ty);
        if let Some((record, offset)) = tag.within
            && let Some(start) = place.plus(-offset)
        {
            // A struct that starts before the pointer is around it, unless the pointer is one of an array.
            let before = -i64::from(start.offset);
            let is_around = before > 0 && self.table[record].size.is_none_or(|size| (before as u64) < size);
            match Place::from(self.table[record].address).plus(before).filter(|_| is_around) {
                Some(base) => {
                    self.note(Fact::Offset { base, derived: place.var, is_tagged: true });
                    self.holds(place, Seen::Ir(ty), Sign::Blind);
                }
                None => self.holds(start, Seen::Term(Term::Record(record)), Sign::StructTag),
            }
        }
        // With a struct's tag the access is a fact about that struct, wherever the pointer to it came from.
        let tagged = tag.within.and_then(|(record, offset)| Place::from(self.table[record].address).plus(offset));
        if !self.is_pointer(ty) {
            let seen = Seen::Ir(if tag.is_scalar { tag.number.unwrap_or(self.module.types.scalar(ty)) } else { ty });
            match tagged {
                Some(field) if !tag.is_scalar => self.note(Fact::Holds { place: field, seen, sign }),
                Some(_) => {}
                None => self.holds(place, seen, sign),
            }
            return;
        }
        let cell = self.cell(place).filter(|_| tagged.is_none());
        if let (Some(cell), Some(stated)) = (cell, tag.pointee) {
            self.flow(stated, cell, Link::Same);
        }
        let known = cell.or_else(|| self.cell(tagged?));
        let var = match (stored, cell) {
            (Some(value), _) => self.var(value),
            (None, Some(cell)) if !self.sources.tbaa.is_present() => return self.define(inst, cell.into()),
            (None, _) if let Some(source) = known.or(tag.pointee).filter(|&it| self.is_sure(it)) => {
                self.reread(inst, source)
            }
            (None, _) => self.result(inst),
        };
        match (known.or(tag.pointee), stored) {
            (Some(cell), Some(value)) if self.is_from_local(value) && self.is_local(address) => {
                self.flow(var, cell, Link::Recast)
            }
            (Some(cell), Some(_)) => self.flow(var, cell, Link::Store),
            (Some(cell), None) => self.flow(cell, var, Link::Load),
            (None, _) => {}
        }
        if known.is_none() {
            let var = tag.pointee.unwrap_or(var);
            let seen = if stored.is_some() { Seen::Stored(var, ty) } else { Seen::Loaded(var, ty) };
            self.holds(tagged.unwrap_or(place), seen, sign);
        }
    }

    /// Whether a variable is stated to point to a scalar or a struct that is unlikely to be a header or a base.
    fn is_sure(&self, var: Var) -> bool {
        const LARGEST_HEADER: u64 = 24;
        match self.table.term(var) {
            Some(Term::Record(record)) => self.table[record].size.is_none_or(|size| size > LARGEST_HEADER),
            term => matches!(term, Some(Term::Scalar(ty)) if ty != Type::I8),
        }
    }

    /// The one variable for all that the function loads from such a source.
    fn reread(&mut self, load: Inst, source: Var) -> Var {
        let var = self.scratch.loaded.get(&source).copied().unwrap_or_else(|| self.fresh());
        self.scratch.loaded.insert(source, var);
        self.define(load, var.into());
        var
    }

    /// Whether a value is read from a local.
    pub(super) fn is_from_local(&self, value: Value) -> bool {
        let address = value
            .as_inst()
            .filter(|&inst| matches!(self.body[inst].op, Op::Load(_)))
            .and_then(|load| self.body.operands(load).first());
        address.is_some_and(|&address| self.is_local(address))
    }

    fn is_local(&self, address: Value) -> bool {
        address.as_inst().is_some_and(|inst| matches!(self.body[inst].op, Op::Alloca { .. }))
    }
}
