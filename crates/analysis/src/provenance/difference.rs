//! Subtractions of two addresses, and whether both are in one object.

use pointee_ir::{BinaryOp, CastOp, Global, Intrinsic, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::callee::{Target, Traits};
use super::known_bits::{KnownBits, low_mask};
use super::library::Routine;
use super::program::{Program, Site};

/// How many values the search for a pointer's bases visits.
const MAX_VISITS: usize = 64;

/// `left - right` for two pointers of one address space, spelled with `ptrtoint` or with `ptrtoaddr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub left: Value,
    pub right: Value,
    /// How many low bits of the result are those of the difference at index width.
    pub bits: u32,
    pub bases: Bases,
}

/// How the objects that two pointers point into are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bases {
    /// Both pointers derive from one.
    Shared,
    /// They point into different objects.
    Unrelated,
    Unknown,
}

/// The pointers that one derives from.
type Roots = SmallVec<Value, 4>;

impl Program<'_> {
    /// The pointer difference that an instruction computes.
    pub fn difference(&self, site: Site) -> Option<Difference> {
        let (Op::Binary(BinaryOp::Sub), &[left, right]) = (self.op(site), self.operands(site)) else { return None };
        let function = site.function;
        let ((left, left_bits), (right, right_bits)) =
            (self.address_in(function, left)?, self.address_in(function, right)?);
        let [ours, theirs] = [left, right].map(|side| self.module.types.address_space(self.type_of(function, side)));
        let space = ours.filter(|_| ours == theirs && left_bits == right_bits)?;
        let bits = self.module.data_layout().pointer(space).index_bits.min(left_bits);
        Some(Difference { left, right, bits, bases: self.bases(function, left, right) })
    }

    /// The pointer that an integer is cast from, and the narrowest width that it has had since.
    fn address_in(&self, function: Global, integer: Value) -> Option<(Value, u32)> {
        let types = &self.module.types;
        let width = |value| types.int_bits(types.scalar(self.type_of(function, value)));
        let mut cast = self.original(function, integer);
        if let Some((Op::Cast(CastOp::Trunc | CastOp::ZExt), &[resized])) = self.operation(function, cast) {
            cast = self.original(function, resized);
        }
        match self.operation(function, cast)? {
            (Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), &[pointer]) => {
                Some((pointer, width(integer)?.min(width(cast)?)))
            }
            _ => None,
        }
    }

    fn bases(&self, function: Global, left: Value, right: Value) -> Bases {
        let [left, right] = [left, right].map(|side| self.nearest_base(function, side));
        let derives_from =
            |pointer, base| self.roots(function, pointer, Some(base)).is_some_and(|roots| *roots == [base]);
        if derives_from(left, right) || derives_from(right, left) {
            return Bases::Shared;
        }
        let Some((ours, theirs)) = self.roots(function, left, None).zip(self.roots(function, right, None)) else {
            return Bases::Unknown;
        };
        if ours.len() == 1 && ours == theirs {
            Bases::Shared
        } else if ours.iter().all(|&a| theirs.iter().all(|&b| self.are_unrelated(function, a, b))) {
            Bases::Unrelated
        } else {
            Bases::Unknown
        }
    }

    /// A pointer without the steps that keep it in its object.
    fn nearest_base(&self, function: Global, mut pointer: Value) -> Value {
        for _ in 0..MAX_VISITS {
            pointer = self.original(function, pointer);
            pointer = match self.operation(function, pointer) {
                Some((Op::Gep { .. } | Op::Cast(CastOp::BitCast), &[base, ..])) => base,
                Some((Op::Call(_), &[callee, base, mask])) if self.aligns_down(callee, mask) => base,
                _ => break,
            };
        }
        pointer
    }

    /// Whether a call is a `ptrmask` that clears low bits only. Any other could move a pointer by its whole address.
    fn aligns_down(&self, callee: Value, mask: Value) -> bool {
        let keeps_upper_half = |mask: KnownBits| mask.one | low_mask(mask.width / 2) == low_mask(mask.width);
        callee.as_global().is_some_and(|callee| self.module[callee].intrinsic() == Some(Intrinsic::Ptrmask))
            && KnownBits::of_constant(self.module, mask).is_some_and(keeps_upper_half)
    }

    /// All that a pointer may derive from through phis, selects and local variables, looking no further than `stop`.
    fn roots(&self, function: Global, pointer: Value, stop: Option<Value>) -> Option<Roots> {
        let (mut seen, mut roots): (SmallVec<Value, 16>, _) = (SmallVec::from([pointer]), Roots::new());
        let (mut next, mut through_variable) = (0, false);
        while let Some(&value) = seen.get(next) {
            next += 1;
            let variable = value.as_inst().and_then(|inst| self.cell(Site { function, inst }));
            let variable = variable.filter(|&cell| self.cells[cell].is_local_variable());
            let sources: Roots = match (self.operation(function, value).filter(|_| Some(value) != stop), variable) {
                (Some((Op::Phi, incoming)), _) => incoming.iter().step_by(2).take(MAX_VISITS + 1).copied().collect(),
                (Some((Op::Select, &[_, then, otherwise])), _) => SmallVec::from([then, otherwise]),
                (Some(_), Some(cell)) => {
                    through_variable = true;
                    self.cells.stores(cell).iter().take(MAX_VISITS + 1).map(|&store| self.operands(store)[0]).collect()
                }
                _ => {
                    roots.push(value);
                    continue;
                }
            };
            for base in sources.iter().map(|&source| self.nearest_base(function, source)) {
                if !seen.contains(&base) {
                    seen.push(base);
                }
            }
            if seen.len().max(sources.len()) > MAX_VISITS {
                return None;
            }
        }
        // A variable may hold what an instruction gave in an earlier turn of its loop.
        let repeats = |root: &Value| root.as_inst().is_some_and(|inst| self.shape(function).repeats(inst));
        let may_be_stale = through_variable && roots.iter().any(repeats);
        (!roots.is_empty() && !may_be_stale).then_some(roots)
    }

    /// Whether two roots are different objects. No argument can point to an object that the function makes itself.
    fn are_unrelated(&self, function: Global, a: Value, b: Value) -> bool {
        let is_made_here = |value: Value| {
            value.as_inst().map(|inst| Site { function, inst }).is_some_and(|site| {
                let call = self.body(function).call(site.inst);
                matches!(self.op(site), Op::Alloca { .. })
                    || matches!(self.target(site), Some(Target::Library(Routine::Allocator(_))))
                    || call.is_some_and(|call| {
                        self.callees.promises(self.module, call).result().contains(Traits::NO_ALIAS)
                    })
            })
        };
        let is_variable =
            |value: Value| value.as_global().is_some_and(|global| self.module[global].variable().is_some());
        let is_named = |value: Value| is_variable(value) || matches!(value.kind(), ValueKind::Param(_));
        a != b
            && match (is_made_here(a), is_made_here(b)) {
                (true, true) => true,
                (true, false) => is_named(b),
                (false, true) => is_named(a),
                (false, false) => is_variable(a) && is_variable(b),
            }
    }
}
