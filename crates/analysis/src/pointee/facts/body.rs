//! What each instruction shows.

use pointee_ir::typing::{self, GepOffset};
use pointee_ir::{BinaryOp, CastOp, ConstKind, Inst, Op, Type, TypeKind, Value};

use super::{Fact, Place, Reader, Seen, constant};
use crate::pointee::evidence::{Link, Sign};
use crate::pointee::sources::{debug, vtable};
use crate::pointee::table::{Table, Term, Var};

/// A literal struct with more fields than this is an initialiser's type rather than a declared one.
const LARGEST_LITERAL: u32 = 32;

impl Reader<'_> {
    pub(super) fn read_body(&mut self) {
        let (body, table) = (self.body, self.table);
        let signature = table.signature(table.content(self.function));
        for (spot, param) in self.sheet.spots.iter_mut().zip(signature.iter().skip(1)) {
            spot.place = table.innermost_var(*param).map(Place::from);
        }
        let result = signature.first().and_then(|&result| table.innermost_var(result));
        let mut spills = self.find_spills();
        let vtable_loads = vtable::find_loads(self);
        for inst in body.insts() {
            self.inst = Some(inst);
            let (data, operands) = (&body[inst], body.operands(inst));
            match (data.op, operands) {
                (Op::Load(_), &[address]) if vtable_loads.contains(inst.index()) => vtable::load(self, inst, address),
                (Op::Load(_), &[address]) => self.access(inst, address, data.ty, None),
                (Op::Store(_), &[value, address]) => self.access(inst, address, self.type_of(value), Some(value)),
                (Op::Gep { source }, [base, indices @ ..]) => self.gep(inst, source, *base, indices),
                (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.call(inst),
                (Op::Debug(record), _) => debug::record(self, inst, record, operands),
                (Op::Alloca { allocated, .. }, _) => {
                    let spilled = spills.pop_if(|&mut (alloca, _)| alloca == inst);
                    self.alloca(inst, allocated, spilled.map(|(_, param)| param));
                }
                (Op::AtomicRmw(..), &[address, value]) | (Op::CmpXchg { .. }, &[address, _, value]) => {
                    self.access(inst, address, self.type_of(value), Some(value));
                }
                (Op::Ret, &[value]) if let Some(result) = result => {
                    let var = self.var(value);
                    self.flow(var, result, Link::Return);
                }
                (Op::ICmp(_), &[left, right]) if !right.is_constant() => self.compare(left, right),
                (Op::Binary(BinaryOp::Sub), &[left, right]) => {
                    if let (Some(left), Some(right)) = (self.address_taken(left), self.address_taken(right)) {
                        self.compare(left, right);
                    }
                }
                _ if !self.is_pointer(data.ty) => {}
                (Op::Phi, _) => self.merge(inst, operands.iter().step_by(2)),
                (Op::Select, [_, arms @ ..]) => self.merge(inst, arms.iter()),
                (Op::Cast(CastOp::BitCast), [value]) if self.module.dialect.is_typed() => {
                    self.merge(inst, [value].into_iter())
                }
                (Op::Freeze | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), &[value]) => self.alias(inst, value),
                (Op::ExtractValue, &[aggregate, index]) => self.extract(inst, aggregate, index),
                _ => _ = self.result(inst),
            }
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        ty == Type::PTR || ty.index() > Type::PTR.index() && self.module.types.is_pointer(ty)
    }

    /// The variable that stands for a pointer when it is stored, passed or merged.
    pub fn var(&mut self, value: Value) -> Var {
        let place = self.place(value);
        if let Some(own) = self.spot_mut(value).and_then(|spot| spot.own) {
            return own;
        }
        let own = match self.selected_member(value) {
            Some(own) => own,
            None if place.offset == 0 => return constant::shared_address(self.table, place.var),
            None => {
                let derived = self.fresh();
                self.note(Fact::Offset { base: place, derived, is_tagged: false });
                derived
            }
        };
        self.spot_mut(value).into_iter().for_each(|spot| spot.own = Some(own));
        own
    }

    /// The variable for the address of a field, if the value is a GEP that names one.
    fn selected_member(&mut self, value: Value) -> Option<Var> {
        let (module, table) = (self.module, self.table);
        let (op, operands) = match value.as_inst() {
            Some(inst) => (self.body[inst].op, self.body.operands(inst)),
            None => match &module.constants.get(value)?.kind {
                ConstKind::Expr(expr) => (expr.op, &*expr.operands),
                _ => return None,
            },
        };
        let (Op::Gep { source }, [_, _, indices @ ..]) = (op, operands) else { return None };
        let (mut ty, mut term) = (source, Term::Record(table.record_of(source).filter(|_| !indices.is_empty())?));
        for &index in indices {
            ty = typing::gep_step(module, ty, index).ok()?;
            term = match term {
                Term::Array { element, .. } => table[element],
                _ => table[term.record()?].members.get(typing::field_index(module, index)? as usize)?.term,
            };
        }
        Some(table.address_of(ty).unwrap_or_else(|| {
            let var = self.fresh();
            self.note(Fact::Member { var, term });
            var
        }))
    }

    /// The locals that unoptimised code copies its parameters into, last first. Each is its parameter.
    fn find_spills(&mut self) -> Vec<(Inst, Var)> {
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

    fn alloca(&mut self, inst: Inst, ty: Type, param: Option<Var>) {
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

    fn innermost(&self, mut ty: Type) -> Type {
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
    fn access(&mut self, inst: Inst, address: Value, ty: Type, stored: Option<Value>) {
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
            let seen = Seen::Ir(if tag.is_scalar { self.module.types.scalar(ty) } else { ty });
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
    fn is_from_local(&self, value: Value) -> bool {
        let address = value
            .as_inst()
            .filter(|&inst| matches!(self.body[inst].op, Op::Load(_)))
            .and_then(|load| self.body.operands(load).first());
        address.is_some_and(|&address| self.is_local(address))
    }

    fn is_local(&self, address: Value) -> bool {
        address.as_inst().is_some_and(|inst| matches!(self.body[inst].op, Op::Alloca { .. }))
    }

    fn gep(&mut self, inst: Inst, source: Type, base: Value, indices: &[Value]) {
        let module = self.module;
        if source == Type::I8 {
            return self.byte_gep(inst, base, indices);
        }
        let mut place = self.used_place(inst, base);
        let stays = indices.first().is_none_or(|&index| module.as_unsigned(index) == Some(0));
        let innermost = self.innermost(source);
        match self.table.record_of(innermost) {
            Some(record) => {
                self.holds(place, Seen::Ir(source), if stays { Sign::Field } else { Sign::Records });
                place = self.table[record].address.into();
            }
            // From LLVM 23 this is all that is left of an index into an array.
            None if innermost == Type::I8 && matches!(indices, [index] if !index.is_constant()) => {
                let bytes = module.size_of(source).and_then(|size| size.try_into().ok());
                if let (Some(bytes), 0) = (bytes, place.offset) {
                    self.note(Fact::Size { var: place.var, bytes });
                }
            }
            None if module.types.extent(source).parts > LARGEST_LITERAL => {}
            None if module.types.is_aggregate(innermost) => self.holds(place, Seen::Ir(source), Sign::Blind),
            None => self.holds(place, Seen::Ir(source), Sign::Elements),
        }
        // Every element of an array is at the place of the first.
        let fields = typing::gep_offsets(module, source, indices).try_fold(place, |place, step| match step? {
            GepOffset::Field { offset, .. } => place.plus(offset.try_into().ok()?),
            GepOffset::Scaled { .. } => Some(place),
        });
        match fields {
            Some(place) => self.define(inst, place),
            None => _ = self.result(inst),
        }
    }

    fn byte_gep(&mut self, inst: Inst, base: Value, indices: &[Value]) {
        let place = self.place(base);
        let constant = indices.first().map_or(Some(0), |&index| self.module.as_signed(index));
        if let Some(moved) = constant.and_then(|bytes| place.plus(bytes)) {
            // The optimiser writes every constant offset in bytes. In code that it has not seen, this is a `char *`.
            if self.is_from_local(base) && !self.sources.languages.rust {
                self.holds(place, Seen::Ir(Type::I8), Sign::Blind);
            }
            return self.define(inst, moved);
        }
        self.used_place(inst, base);
        self.holds(place, Seen::Ir(Type::I8), Sign::Bytes);
        let result = self.result(inst);
        self.holds(result.into(), Seen::Ir(Type::I8), Sign::Blind);
        if place.offset == 0 {
            self.flow(constant::shared_address(self.table, place.var), result, Link::Loose);
        }
    }

    /// The result is the same pointer as the operand.
    pub(super) fn alias(&mut self, inst: Inst, value: Value) {
        let place = if self.is_pointer(self.type_of(value)) { self.place(value) } else { self.fresh().into() };
        self.define(inst, place);
    }

    fn merge<'v>(&mut self, inst: Inst, values: impl Iterator<Item = &'v Value>) {
        let result = self.result(inst);
        for &value in values {
            let var = self.var(value);
            self.flow(var, result, Link::Copy);
        }
    }

    fn compare(&mut self, left: Value, right: Value) {
        if self.is_pointer(self.type_of(left)) {
            let (left, right) = (self.var(left), self.var(right));
            self.flow(left, right, Link::Compare);
        }
    }

    /// The pointer that an integer is the address of.
    fn address_taken(&self, value: Value) -> Option<Value> {
        let inst = value.as_inst()?;
        let is_address = matches!(self.body[inst].op, Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr));
        self.body
            .operands(inst)
            .first()
            .copied()
            .filter(|&operand| is_address && self.is_pointer(self.type_of(operand)))
    }

    /// A pointer out of a named struct, or out of the pair that a function returns.
    fn extract(&mut self, inst: Inst, aggregate: Value, index: Value) {
        let (table, result) = (self.table, self.result(inst));
        let returned = || {
            let callee = self.body.call(aggregate.as_inst()?)?.callee.as_global()?;
            table.signature(table.content(callee)).first()?.record()
        };
        let member = table.record_of(self.type_of(aggregate)).or_else(returned).and_then(|record| {
            table[record].members.get(usize::try_from(self.module.as_unsigned(index)?).ok()?)?.term.pointee()
        });
        self.flow(member.unwrap_or(Table::NOWHERE), result, Link::Load);
    }
}
