//! The typed type of each value of a function.

use pointee_ir::{Body, Inst, Module, Op, Type, Value, typing};

use super::facts::{Place, Sheet, Spot};
use super::materialize::Typed;
use super::table::{Table, Term};

/// Reads a function's answers off its sheet.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub module: &'a Module,
    pub table: &'a Table,
    pub typed: &'a Typed,
    pub body: &'a Body,
    pub sheet: &'a Sheet,
}

impl Values<'_> {
    /// The type of each parameter, then of each instruction.
    pub fn all(self) -> Box<[Type]> {
        let params = self.body.params.keys().map(Value::from);
        params
            .chain((0..self.body.inst_bound()).map(|index| Inst::at(index).into()))
            .map(|value| self.ty(value))
            .collect()
    }

    fn ty(self, value: Value) -> Type {
        let (module, ty) = (self.module, self.module.type_of(self.body, value));
        if ty.index() < Type::PTR.index() {
            return ty;
        }
        if module.dialect.is_typed() && module.types.pointee(ty) != Some(Type::I8) {
            return self.typed.twin(module, ty);
        }
        match (self.sheet.spot(self.body, value), module.types.address_space(ty)) {
            (spot @ Spot { place: Some(place), .. }, Some(space)) => {
                module.types.with_scalar(ty, module.types.typed_pointer(self.pointee(value, spot, place), space))
            }
            _ => self.typed.twin(module, ty),
        }
    }

    fn pointee(self, value: Value, spot: Spot, place: Place) -> Type {
        let gep = value.as_inst().and_then(|inst| match self.body[inst].op {
            Op::Gep { source } => Some((source, self.body.operands(inst))),
            _ => None,
        });
        let indexed = gep.filter(|&(source, _)| source != Type::I8).and_then(|(source, operands)| {
            let step = |ty, &index| typing::gep_step(self.module, ty, index).ok();
            operands.iter().skip(2).try_fold(self.typed.twin(self.module, source), step).map(|ty| (source, ty))
        });
        match indexed {
            // The twin of an array of pointers does not know what they point to.
            Some((source, ty)) if !self.module.types.is_pointer(ty) || self.table.record_of(source).is_some() => ty,
            _ if gep.is_none() && place.offset == 0 => self.typed.pointee(place.var),
            _ => (spot.user.and_then(|user| self.accessed(user)))
                .or(spot.own.filter(|&own| self.table.answer(own).is_some()).map(|own| self.typed.pointee(own)))
                .or(indexed.map(|(_, ty)| ty))
                .or_else(|| self.member(place))
                .unwrap_or(Type::I8),
        }
    }

    /// The type that an instruction reads, writes or indexes.
    fn accessed(self, user: Inst) -> Option<Type> {
        let plain = |value: Value| {
            let ty = self.module.type_of(self.body, value);
            match (self.sheet.spot(self.body, value).place, self.module.types.address_space(ty)) {
                (Some(Place { var, offset: 0 }), Some(space)) if self.module.types.is_pointer(ty) => {
                    self.module.types.typed_pointer(self.typed.pointee(var), space)
                }
                _ => self.typed.twin(self.module, ty),
            }
        };
        match (self.body[user].op, self.body.operands(user)) {
            (Op::Load(_), _) => Some(plain(user.into())),
            (Op::Gep { source }, _) => Some(self.typed.twin(self.module, source)),
            (Op::Store(_), &[value, _]) | (_, &[.., value]) => Some(plain(value)),
            _ => None,
        }
    }

    /// The outermost member that starts at a place.
    fn member(self, place: Place) -> Option<Type> {
        let found = self.table.outermost(self.module, self.table.term(place.var)?, place.offset.into())?;
        match self.table.element(found.term) {
            Term::Record(record) => self.typed.record(self.table, record),
            Term::Scalar(ty) => Some(self.typed.twin(self.module, ty)),
            Term::Pointer { to, space } => Some(self.module.types.typed_pointer(self.typed.pointee(to), space)),
            _ => None,
        }
    }
}
