//! The typing rule of each instruction other than a call.

use pointee_ir::{BinaryOp, CastOp, Flags, Inst, Op, Type, Value, typing};

use super::{BodyTyper, Progress};
use crate::retype::address::{Address, Gep, same_size};
use crate::retype::constant::pointer_like;
use crate::retype::member::{Indices, Path};

impl BodyTyper<'_, '_> {
    /// Gives the operands the types that the instruction demands, and returns the type of its result.
    pub(super) fn type_instruction(&mut self, inst: Inst) -> Type {
        let module = self.module;
        let (op, opaque) = (self.body[inst].op, self.body[inst].ty);
        let twin = self.plan.twins.of(opaque);
        match op {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => return self.call(inst, site),
            Op::Gep { source } => return self.gep(inst, source),
            Op::Alloca { allocated, align } => {
                let allocated = self.allocated(inst, allocated, align.is_some());
                self.body[inst].op = Op::Alloca { allocated, align };
                return pointer_like(module, opaque, allocated);
            }
            Op::Load(_) => return self.access(inst, 0, twin, |typer| typer.wish(inst)),
            Op::Store(_) => self.write(inst, 1, &[0]),
            Op::AtomicRmw(..) => self.write(inst, 0, &[1]),
            Op::CmpXchg { .. } => self.write(inst, 0, &[1, 2]),
            Op::Ret if !self.body.operands(inst).is_empty() => self.demand(inst, 0, self.result),
            Op::ICmp(_) => self.unify(inst, [0, 1], None),
            Op::LandingPad => return twin,
            Op::Resume => self.demand(inst, 0, self.erased(self.operand_type(inst, 0))),
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                let pointee = module.types.pointee(self.operand_type(inst, 0));
                return pointee.map_or(twin, |pointee| pointer_like(module, opaque, pointee));
            }
            Op::Phi => return self.phi_type(inst),
            Op::VaArg | Op::Cast(_) => return self.wish(inst),
            Op::Select => self.unify(inst, [1, 2], Some(self.wish(inst))),
            Op::ShuffleVector => self.unify(inst, [0, 1], None),
            Op::InsertElement | Op::InsertValue => self.insert(inst),
            _ => {}
        }
        if twin == opaque { opaque } else { self.derived_type(inst) }
    }

    fn derived_type(&self, inst: Inst) -> Type {
        let (op, operands) = (self.body[inst].op, self.body.operands(inst));
        typing::result_type(self.module, op, operands, |index| self.type_of(operands[index]))
            .unwrap_or_else(|_| self.plan.twins.of(self.body[inst].ty))
    }

    /// A typed type with every pointer that it spells made `i8*`, as the twin of its opaque type has them.
    fn erased(&self, ty: Type) -> Type {
        let types = &self.module.types;
        if types.is_pointer(ty) {
            pointer_like(self.module, ty, Type::I8)
        } else if types[ty].parts().next().is_some() {
            types.intern(types[ty].map_parts(|part| self.erased(part)))
        } else {
            ty
        }
    }

    /// The wish, unless that is only `i8*` and most of the incoming values have another type.
    fn phi_type(&self, phi: Inst) -> Type {
        let wish = self.wish(phi);
        if self.module.types.pointee(wish) != Some(Type::I8) {
            return wish;
        }
        let votes = || {
            self.body.incoming(phi).filter_map(|(value, _)| match value.as_inst() {
                Some(inst) if self.progress[inst.index()] != Progress::Typed => Some(self.wish(inst)),
                _ => value.as_const().is_none().then(|| self.type_of(value)),
            })
        };
        // Pairs of different votes cancel, which leaves the type with a majority if there is one.
        let (leader, _) = votes().fold((wish, 0), |(leader, lead), vote| match lead {
            0 => (vote, 1),
            _ => (leader, if vote == leader { lead + 1 } else { lead - 1 }),
        });
        let margin: isize = votes().map(|vote| if vote == leader { 1 } else { -1 }).sum();
        if margin > 0 { leader } else { wish }
    }

    fn allocated(&self, alloca: Inst, opaque: Type, states_align: bool) -> Type {
        let (module, twins) = (self.module, &self.plan.twins);
        let flags = self.body[alloca].flags;
        let same_room = |wish| same_size(module, wish, twins.of(opaque));
        (module.types.pointee(self.wish(alloca)))
            .filter(|_| !flags.intersects(Flags::SWIFTERROR | Flags::INALLOCA))
            .filter(|&wish| twins.fits(module, wish, opaque) || states_align && wish != Type::I8 && same_room(wish))
            .unwrap_or(twins.of(opaque))
    }

    /// Makes an address point to a type with the shape of `shape`: the one that is there, or else `fallback`.
    fn access(&mut self, inst: Inst, address: usize, shape: Type, fallback: impl Fn(&Self) -> Type) -> Type {
        let (module, pointer) = (self.module, self.body.operands(inst)[address]);
        let pointer_type = self.type_of(pointer);
        if module.types.pointee(pointer_type) == Some(shape) {
            return shape;
        }
        let has_shape = |ty| typing::equal_ignoring_pointees(&module.types, ty, shape);
        let [actual, wish] = self.pointees(pointer);
        let accessed = Path::to_first(module, actual, has_shape)
            .map_or_else(|| if has_shape(wish) { wish } else { fallback(self) }, |path| path.reached);
        self.demand(inst, address, pointer_like(module, pointer_type, accessed));
        accessed
    }

    fn write(&mut self, inst: Inst, address: usize, values: &[usize]) {
        let stored = self.operand_type(inst, values[0]);
        let accessed = self.access(inst, address, stored, |_| stored);
        values.iter().for_each(|&index| self.demand(inst, index, accessed));
    }

    /// Gives two operands one type, with as few casts as can be.
    fn unify(&mut self, inst: Inst, indices: [usize; 2], wish: Option<Type>) {
        let module = self.module;
        let [left, right] = indices.map(|index| self.body.operands(inst)[index]);
        let [left_type, right_type] = [left, right].map(|value| self.type_of(value));
        if left_type == right_type && !(left.is_constant() && right.is_constant()) {
            return;
        }
        let is_free = |value: Value, to: Type| {
            let (Some(root), Some(wanted)) = (module.types.pointee(self.type_of(value)), module.types.pointee(to))
            else {
                return false;
            };
            module.is_zero(value)
                || module.is_undefined(value)
                || Path::to_first(module, root, |ty| ty == wanted).is_some()
        };
        let cost = |ty| [left, right].into_iter().filter(|&value| !is_free(value, ty)).count();
        let ty = wish.into_iter().chain([left_type, right_type]).min_by_key(|&ty| cost(ty)).unwrap_or(left_type);
        indices.into_iter().for_each(|index| self.demand(inst, index, ty));
    }

    /// `insertelement` and `insertvalue`. The first of a chain sets the type for the rest.
    fn insert(&mut self, inst: Inst) {
        if self.body.operands(inst)[0].is_constant() {
            self.demand(inst, 0, self.wish(inst));
        }
        let whole = self.operand_type(inst, 0);
        let member = match self.body[inst].op {
            Op::InsertValue => typing::member_type(self.module, whole, &self.body.operands(inst)[2..]).ok(),
            _ => self.module.types.member(whole, 0),
        };
        member.into_iter().for_each(|member| self.demand(inst, 1, member));
    }

    fn gep(&mut self, inst: Inst, source: Type) -> Type {
        let (module, twins) = (self.module, &self.plan.twins);
        let (base, indices) = (self.body.operands(inst)[0], Indices::from(&self.body.operands(inst)[1..]));
        let (base_type, roots, flags) = (self.type_of(base), self.pointees(base), self.body[inst].flags);
        let Gep { source, indices: mut operands, flags } = if module.types.is_pointer(self.body[inst].ty) {
            let target = module.types.pointee(self.wish(inst)).unwrap_or(Type::I8);
            let address = Address { module, twins, base: base_type, roots, target };
            self.absorb_scale(&address, source, &indices, flags)
                .unwrap_or_else(|| address.plan(source, &indices, flags))
        } else {
            Gep { source: twins.grant(module, roots[0], source), indices, flags }
        };
        operands.insert(0, self.view(base, pointer_like(module, base_type, source)));
        self.body.set_operands(inst, &operands);
        (self.body[inst].op, self.body[inst].flags) = (Op::Gep { source }, flags);
        self.derived_type(inst)
    }

    /// Turns a byte offset of `index * size` into a step over a type of that size.
    fn absorb_scale(&mut self, address: &Address<'_>, source: Type, indices: &[Value], flags: Flags) -> Option<Gep> {
        let (Type::I8, &[offset]) = (source, indices) else { return None };
        let product = offset.as_inst().filter(|product| self.progress[product.index()] == Progress::Typed)?;
        let (data, &[index, factor]) = (self.body[product], self.body.operands(product)) else { return None };
        let factor = self.module.as_signed(factor)?;
        let stride = match data.op {
            Op::Binary(BinaryOp::Mul) if factor > 1 => factor,
            Op::Binary(BinaryOp::Shl) if (1..31).contains(&factor) => 1 << factor,
            _ => return None,
        };
        // A GEP multiplies in the index type, and under `inbounds` it must not overflow.
        let flags = if data.flags.contains(Flags::NSW) { flags & Flags::INBOUNDS } else { Flags::empty() };
        let gep =
            address.by_stride(stride, index, flags).filter(|_| data.ty == self.module.index_type(address.base))?;
        self.absorbed.push(product);
        Some(gep)
    }
}
