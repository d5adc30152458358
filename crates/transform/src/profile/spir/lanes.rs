//! Vectors that SPIR-V lacks, which the vectorisers make of scalar code, become scalars again.

use foldhash::HashMap;
use pointee_ir::{Builder, CastOp, Edit, Flags, Inst, IntPredicate, Module, Op, SecondaryMap, Type, TypeKind, Value};

use super::widths::is_odd;
use crate::{Action, Outcome, rewrite};

/// A longer vector is refused as it is.
pub(super) const MAX_LANES: u32 = 128;

/// Whether a type is a vector of a length or an element that SPIR-V has no vectors of.
pub(super) fn is_foreign(module: &Module, ty: Type) -> bool {
    let TypeKind::Vector { element, lanes, scalable } = module.types[ty] else { return false };
    let is_number = !module.types.is_pointer(element) && !is_odd(module, element) && element != Type::I128;
    scalable || !is_number || !matches!(lanes, 2 | 3 | 4 | 8 | 16)
}

pub(super) fn scalarise(module: &mut Module, outcome: &mut Outcome) {
    let foreign: Vec<_> = (0..module.types.id_bound()).map(|index| is_foreign(module, Type::at(index))).collect();
    if !foreign.contains(&true) {
        return;
    }
    rewrite::bodies(module, &(), outcome, |rewriter, body| {
        let mut lanes = Lanes::default();
        rewriter.visit(body, |site| {
            let (module, inst) = (site.module, site.inst);
            let operand_types = site.body.operands(inst).iter().map(|&operand| site.type_of(operand));
            let mut types = operand_types.chain([site.body[inst].ty]);
            let Some(ty) = types.find(|&ty| is_foreign(module, ty)) else { return Edit::Keep };
            let is_short = module.types.member_count(ty).is_some_and(|count| count <= MAX_LANES.into());
            is_short.then(|| lanes.split(site, inst)).flatten().unwrap_or_else(|| {
                let (keyword, ty) = (site.body[inst].op.keyword(), pointee_text::spell_type(module, ty));
                site.refuse(format!("`{keyword}` with `{ty}`: SPIR-V lacks such vectors"))
            })
        });
        let resolved = |&(stand_in, key): &(Inst, _)| (stand_in, lanes.known.get(&key).copied());
        body.replace_uses(&lanes.stand_ins.iter().map(resolved).collect::<SecondaryMap<_, _>>());
        rewriter.outcome.count(Action::Lowered.phrase("a lane of a vector that SPIR-V lacks"), lanes.known.len());
    });
}

/// The scalars that stand for the lanes of foreign vectors.
#[derive(Default)]
struct Lanes {
    known: HashMap<(Value, u32), Value>,
    /// A use may come before its definition, so each lane is first an instruction that is in no block.
    stand_ins: Vec<(Inst, (Value, u32))>,
}

impl Lanes {
    /// One lane of a vector. Any other value is the same in every lane.
    fn lane(&mut self, builder: &mut Builder<'_>, value: Value, lane: u32) -> Option<Value> {
        let (module, ty) = (builder.module, builder.type_of(value));
        if module.types.lanes(ty).is_none() {
            Some(value)
        } else if value.is_constant() {
            module.member(value, lane.into())
        } else if is_foreign(module, ty) {
            let stand_in = builder.body.create(Op::Freeze, module.types.scalar(ty), Flags::empty(), &[]);
            self.stand_ins.push((stand_in, (value, lane)));
            value.as_inst().and(Some(stand_in.into()))
        } else {
            Some(builder.extract_lane(value, lane))
        }
    }

    fn split(&mut self, builder: &mut Builder<'_>, inst: Inst) -> Option<Edit> {
        let (module, data, operands) = (builder.module, builder.body[inst], builder.body.operands(inst).to_vec());
        let count = |ty| module.types.lanes(ty).map(|(count, _)| count);
        if data.op == Op::ExtractElement {
            let mut lanes = 0..count(builder.type_of(operands[0]))?;
            let chosen = lanes.try_fold(module.undef(data.ty), |other, lane| {
                let scalar = self.lane(builder, operands[0], lane)?;
                Some(if_index(builder, operands[1], lane, scalar, other))
            });
            return chosen.map(Edit::Replace);
        }
        let vector = if let Op::Store(_) = data.op { builder.type_of(operands[0]) } else { data.ty };
        let scalars: Vec<_> =
            (0..count(vector)?).map(|lane| self.compute(builder, inst, &operands, lane)).collect::<Option<_>>()?;
        if is_foreign(module, vector) {
            self.known.extend((0..).zip(scalars).map(|(lane, scalar)| ((inst.into(), lane), scalar)));
            return Some(Edit::Remove);
        }
        let insert = |whole, (lane, scalar)| builder.insert_lane(whole, scalar, lane);
        Some(Edit::Replace((0..).zip(scalars).fold(module.undef(vector), insert)))
    }

    fn compute(&mut self, builder: &mut Builder<'_>, inst: Inst, operands: &[Value], lane: u32) -> Option<Value> {
        let (module, mut data) = (builder.module, builder.body[inst]);
        let ty = module.types.scalar(data.ty);
        let count = |value| module.types.lanes(builder.type_of(value)).map(|(count, _)| count);
        let mut scalars = Vec::new();
        match data.op {
            Op::InsertElement => {
                let old = self.lane(builder, operands[0], lane)?;
                return Some(if_index(builder, operands[2], lane, operands[1], old));
            }
            Op::ShuffleVector => {
                let count = count(operands[0])?;
                let Some(from) = module.as_unsigned(module.member(operands[2], lane.into())?) else {
                    return Some(module.undef(ty));
                };
                return self.lane(builder, operands[from as usize / count as usize], from as u32 % count);
            }
            Op::Load(_) | Op::Store(_) => {
                let (&address, stored) = operands.split_last()?;
                let element = stored.first().map_or(ty, |&stored| module.types.scalar(builder.type_of(stored)));
                let size = module.layout(element).filter(|layout| layout.size * 8 == layout.bits)?.size;
                let access = data.op.access_mut().filter(|access| access.ordering.is_none())?;
                access.align = access.align.map(|align| align.at_offset(size * u64::from(lane)));
                for &stored in stored {
                    scalars.push(self.lane(builder, stored, lane)?);
                }
                scalars.push(builder.gep(element, Flags::INBOUNDS, address, &[module.int(Type::I32, lane.into())]));
            }
            Op::Cast(_) if count(operands[0]) != count(inst.into()) => return None,
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Gep { .. }
            | Op::Select
            | Op::Phi
            | Op::Freeze => {
                scalars = operands.iter().map(|&operand| self.lane(builder, operand, lane)).collect::<Option<_>>()?;
            }
            _ => return None,
        }
        Some(builder.push(data.op, ty, data.flags, &scalars))
    }
}

/// `then` if the index is that of a lane, and else `otherwise`.
fn if_index(builder: &mut Builder<'_>, index: Value, lane: u32, then: Value, otherwise: Value) -> Value {
    if let Some(index) = builder.module.as_unsigned(index) {
        return if index == lane.into() { then } else { otherwise };
    }
    let index = builder.resize(index, Type::I32, CastOp::ZExt);
    let matches = builder.icmp(IntPredicate::Eq, index, builder.module.int(Type::I32, lane.into()));
    builder.select(matches, then, otherwise)
}
