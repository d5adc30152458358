//! Views: a value as another type of the same shape.
//!
//! A view stands right after the definition of its value. It then dominates every use that the value does, so one
//! serves them all and no dominator tree is needed.

use pointee_ir::{Access, CastOp, Flags, Inst, Op, Type, Value};

use super::BodyTyper;
use crate::retype::constant::pointer_like;
use crate::retype::member::Path;
use crate::retype::placement::Place;

/// An aggregate of more bytes than this is converted through memory and not member by member.
const MAX_REBUILT_BYTES: u64 = 256;

impl BodyTyper<'_, '_> {
    pub(super) fn view(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        if value.is_constant() {
            return self.constants.coerce(self.module, value, ty);
        }
        let place = value.as_inst().map_or(Place::Entry, |definition| self.after(definition));
        if let Some(&view) = self.views.get(&(value, ty, place)) {
            return view;
        }
        let view = if let Some((block, opaque)) = value.as_inst().and_then(|phi| self.stranded_phis.get(&phi)) {
            let block = *block;
            let incoming: Vec<_> = opaque.iter().map(|&operand| self.constants.natural(self.module, operand)).collect();
            let copy = self.add(place, Op::Phi, ty, Flags::empty(), &incoming);
            self.open_phis.extend(copy.as_inst().map(|copy| (copy, block)));
            copy
        } else {
            self.convert(place, value, ty)
        };
        self.views.insert((value, ty, place), view);
        view
    }

    /// The first place where the result of an instruction can be used.
    fn after(&self, definition: Inst) -> Place {
        match self.body[definition].op {
            Op::Invoke(_) => {
                let normal = self.body.call(definition).and_then(|call| call.successors.first()?.as_block());
                normal.map_or(self.here, |normal| Place::Edge(definition, normal))
            }
            // Its result reaches every successor, so no one place serves all uses.
            Op::CallBr(_) => self.here,
            _ => Place::After(definition),
        }
    }

    fn convert(&mut self, place: Place, value: Value, ty: Type) -> Value {
        let (module, from) = (self.module, self.type_of(value));
        if from == ty {
            value
        } else if !module.types.is_aggregate(ty) {
            self.first_member(place, value, ty)
                .unwrap_or_else(|| self.add(place, Op::Cast(CastOp::BitCast), ty, Flags::empty(), &[value]))
        } else {
            match module.size_of(ty) {
                Some(0) => module.zero(ty),
                Some(size) if size > MAX_REBUILT_BYTES => self.through_memory(place, value, ty),
                _ => self.member_by_member(place, value, ty),
            }
        }
    }

    /// A GEP of zeros in place of a cast.
    fn first_member(&mut self, place: Place, pointer: Value, ty: Type) -> Option<Value> {
        let (module, types) = (self.module, &self.module.types);
        let from = Some(self.type_of(pointer)).filter(|&from| types.is_pointer(from))?;
        let (source, wanted) = (types.pointee(from)?, types.pointee(ty)?);
        let path = Path::to_first(module, source, |member| member == wanted)?;
        let mut operands = path.indices(module, module.index_type(from), 0);
        operands.insert(0, pointer);
        // Before LLVM 17, `inbounds` is poison on a pointer to no object even if it adds nothing.
        let flags = pointer.as_inst().map_or(Flags::empty(), |inst| match self.body[inst].op {
            Op::Alloca { .. } => Flags::INBOUNDS,
            _ => self.body[inst].flags & Flags::INBOUNDS,
        });
        Some(self.add(place, Op::Gep { source }, ty, flags, &operands))
    }

    fn member_by_member(&mut self, place: Place, aggregate: Value, ty: Type) -> Value {
        let (module, from) = (self.module, self.type_of(aggregate));
        let members = (0..module.types.member_count(ty).unwrap_or(0))
            .filter_map(|index| Some((index, module.types.member(from, index)?, module.types.member(ty, index)?)));
        members.fold(module.undef(ty), |rebuilt, (index, old, new)| {
            let index = module.int(Type::I32, index as i64);
            let member = self.add(place, Op::ExtractValue, old, Flags::empty(), &[aggregate, index]);
            let member = self.convert(place, member, new);
            self.add(place, Op::InsertValue, ty, Flags::empty(), &[rebuilt, member, index])
        })
    }

    fn through_memory(&mut self, place: Place, aggregate: Value, ty: Type) -> Value {
        let (module, from, flags) = (self.module, self.type_of(aggregate), Flags::empty());
        let align = module.layout(ty).map(|layout| layout.align);
        let access = Access { align, ..Access::default() };
        let slot_type = module.types.typed_pointer(from, module.data_layout().alloca_space);
        let slot = self.add(
            Place::Entry,
            Op::Alloca { allocated: from, align },
            slot_type,
            flags,
            &[module.int(Type::I32, 1)],
        );
        self.add(place, Op::Store(access), Type::VOID, flags, &[aggregate, slot]);
        let address = self.convert(place, slot, pointer_like(module, slot_type, ty));
        self.add(place, Op::Load(access), ty, flags, &[address])
    }

    fn add(&mut self, place: Place, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = self.body.create(op, ty, flags, operands);
        if let Place::Before(anchor) | Place::After(anchor) | Place::Edge(anchor, _) = place
            && let location @ Some(_) = self.body.location_ids[anchor]
        {
            self.body.location_ids[inst] = location;
        }
        self.additions.add(place, inst);
        inst.into()
    }
}
