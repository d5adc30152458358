//! What each instruction shows.

use pointee_ir::typing::{self, GepOffset};
use pointee_ir::{BinaryOp, CastOp, ConstKind, Inst, Op, Type, Value};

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
                (Op::Cast(CastOp::IntToPtr), &[integer]) => self.reinterpreted(inst, integer),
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
                let sign = match indices {
                    _ if stays => Sign::Field,
                    // An array may lie before an object of another type, in the same allocation.
                    &[index] if self.sources.tbaa.is_present() && self.is_negated(index) => Sign::Blind,
                    _ => Sign::Records,
                };
                self.holds(place, Seen::Ir(source), sign);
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

    fn is_negated(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| {
            matches!(self.body[inst].op, Op::Binary(BinaryOp::Sub))
                && self.body.operands(inst).first().and_then(|&left| self.module.as_unsigned(left)) == Some(0)
        })
    }

    fn byte_gep(&mut self, inst: Inst, base: Value, indices: &[Value]) {
        let place = self.place(base);
        let constant = indices.first().map_or(Some(0), |&index| self.module.as_signed(index));
        if let Some(moved) = constant.and_then(|bytes| place.plus(bytes)) {
            // The optimiser writes every constant offset in bytes. In code that it has not seen, this is a `char *`.
            if self.is_from_local(base) && !self.sources.languages.rust {
                self.holds(place, Seen::Ir(Type::I8), Sign::Bytes);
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

    /// A pointer that was loaded as an integer, as atomic ones are.
    fn reinterpreted(&mut self, inst: Inst, integer: Value) {
        let result = self.result(inst);
        if let Some(load) = integer.as_inst().filter(|&load| matches!(self.body[load].op, Op::Load(_)))
            && let Some(place) = self.body.operands(load).first().map(|&address| self.place(address))
            && let Some(cell) = self.cell(place)
        {
            self.flow(cell, result, Link::Load);
        }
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
