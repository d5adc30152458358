//! The one look at each body and initializer from which a `Program` is built.

use pointee_ir::{
    Body, CastOp, ConstKind, Flags, Global, GlobalData, Inst, Module, Op, Type, Value, ValueKind, typing,
};

use super::callee::{Callees, Target};
use super::cells::{Cells, Touch};
use super::library::Routine;
use super::program::{Cast, Site};

/// What one function, or all the globals' own operands, add to the index.
#[derive(Default)]
pub(super) struct Scan {
    /// The globals that are named other than to be called, loaded or stored.
    pub mentioned: Vec<Global>,
    pub calls: Vec<(Global, Site)>,
    pub returns: Vec<Inst>,
    pub casts: Vec<Cast>,
    /// The private stack memory.
    pub cells: Cells,
    /// The accesses to globals that are private unless something mentions them.
    pub global_touches: Vec<Touch>,
}

/// An address inside an `alloca` or a global variable.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub object: Value,
    pub offset: Option<u32>,
}

impl Place {
    /// The place that a constant names.
    pub fn of_constant(module: &Module, value: Value) -> Option<Self> {
        if let Some(global) = value.as_global() {
            return module[global].variable().map(|_| Self { object: value, offset: Some(0) });
        }
        let (op, operands) = expression(module, value)?;
        let place = Self::of_constant(module, *operands.first()?)?;
        place.after(module, op, module.constant_type(value), operands).filter(|place| place.offset.is_some())
    }

    /// The place that a `bitcast` or GEP of this one names.
    fn after(self, module: &Module, op: Op, ty: Type, operands: &[Value]) -> Option<Self> {
        let step = match op {
            Op::Cast(CastOp::BitCast) => Some(0),
            Op::Gep { source } => typing::constant_gep_offset(module, source, &operands[1..]),
            _ => return None,
        };
        let space = module.types.address_space(ty).filter(|_| module.types.is_pointer(ty))?;
        // Offsets that wrap at the index width could name one byte in two ways.
        let unwrapped = |offset: &u32| offset.unbounded_shr(module.data_layout().pointer(space).index_bits - 1) == 0;
        let offset = || u32::try_from(step?.checked_add(self.offset?.into())?).ok().filter(unwrapped);
        Some(Self { offset: offset(), ..self })
    }
}

/// The parts of a constant expression.
pub(super) fn expression(module: &Module, value: Value) -> Option<(Op, &[Value])> {
    match &module.constants.get(value)?.kind {
        ConstKind::Expr(expr) => Some((expr.op, &expr.operands)),
        _ => None,
    }
}

/// Visits a constant and all that it is made of.
pub(super) fn each_part(module: &Module, value: Value, visit: &mut impl FnMut(Value)) {
    visit(value);
    if let Some(constant) = module.constants.get(value) {
        constant.kind.global().into_iter().for_each(|global| visit(global.into()));
        constant.kind.operands().iter().for_each(|&part| each_part(module, part, visit));
    }
}

/// Whether only this module's instructions can read and write a variable.
pub(super) fn is_private(global: &GlobalData) -> bool {
    global.linkage.is_local()
        && global.section.is_empty()
        && global.variable().is_some_and(|variable| !variable.externally_initialized)
}

impl Scan {
    pub fn of_globals(module: &Module) -> Self {
        let mut scan = Self::default();
        for (global, data) in module.globals() {
            data.operands().for_each(|operand| scan.constant(module, global, None, operand));
        }
        scan
    }

    pub fn of_body(module: &Module, callees: &Callees, function: Global, body: &Body) -> Self {
        let places = places(module, body);
        let (mut scan, mut touches, mut leaked) = (Self::default(), Vec::new(), vec![false; body.inst_bound()]);
        for inst in body.insts() {
            let (data, operands, site) = (&body[inst], body.operands(inst), Site { function, inst });
            // The operands that need no further look: a callee, or the base of another place.
            let mut settled = usize::from(places[inst.index()].is_some() && !matches!(data.op, Op::Alloca { .. }));
            let mut accessed = None;
            match data.op {
                Op::Debug(_) => continue,
                Op::Ret if !operands.is_empty() => scan.returns.push(inst),
                Op::Cast(op) => {
                    let from = (operands[0], module.type_of(body, operands[0]));
                    let found = cast(module, op, function, from, (inst.into(), data.ty));
                    scan.casts.extend(found.map(|cast| Cast { inst: Some(inst), ..cast }));
                }
                Op::Load(_) if !data.flags.contains(Flags::VOLATILE) => accessed = Some((0, data.ty)),
                Op::Store(_) if !data.flags.contains(Flags::VOLATILE) => {
                    accessed = Some((1, module.type_of(body, operands[0])));
                }
                _ => match body.call(inst).map(|call| callees.target(module, function, call)) {
                    Some(Target::Body(callee)) => {
                        scan.calls.push((callee, site));
                        settled = 1;
                    }
                    Some(Target::Library(Routine::Hint)) => continue,
                    _ => {}
                },
            }
            for (position, &operand) in operands.iter().enumerate().skip(settled) {
                let access = accessed.filter(|&(address, _)| address == position);
                let touch = access.and_then(|(_, ty)| {
                    let Place { object, offset } = place(module, &places, operand)?;
                    Some(Touch { object, offset, is_load: position == 0, site, ty })
                });
                match (touch, operand.kind()) {
                    (Some(touch), _) => match touch.object.as_global() {
                        None => touches.push(touch),
                        Some(global) if is_private(&module[global]) => scan.global_touches.push(touch),
                        Some(_) => {}
                    },
                    (None, ValueKind::Inst(source)) => match places[source.index()].map(|place| place.object.kind()) {
                        Some(ValueKind::Inst(alloca)) => leaked[alloca.index()] = true,
                        Some(ValueKind::Global(global)) => scan.mentioned.push(global),
                        _ => {}
                    },
                    (None, ValueKind::Global(_) | ValueKind::Const(_)) => {
                        scan.constant(module, function, Some((inst, position)), operand);
                    }
                    _ => {}
                }
            }
        }
        touches.retain(|touch| touch.object.as_inst().is_some_and(|alloca| !leaked[alloca.index()]));
        Self { cells: Cells::new(module, touches), ..scan }
    }

    /// Looks through a constant in a global: in its initializer, or in an instruction's operand at some position.
    fn constant(&mut self, module: &Module, global: Global, user: Option<(Inst, usize)>, constant: Value) {
        each_part(module, constant, &mut |part| {
            self.mentioned.extend(part.as_global());
            if let Some((Op::Cast(op), &[operand])) = expression(module, part) {
                let typed = |value| (value, module.constant_type(value));
                let position = user.filter(|_| part == constant).map(|(_, position)| position as u32);
                let found = cast(module, op, global, typed(operand), typed(part));
                self.casts.extend(found.map(|cast| Cast { inst: user.map(|(inst, _)| inst), position, ..cast }));
            }
        });
    }
}

/// A conversion between two typed values, if it is between a pointer and an integer.
fn cast(module: &Module, op: CastOp, global: Global, from: (Value, Type), to: (Value, Type)) -> Option<Cast> {
    let ((operand, from), (result, to)) = (from, to);
    let (pointer, integer) = match op {
        CastOp::PtrToInt | CastOp::PtrToAddr => (from, to),
        CastOp::IntToPtr => (to, from),
        _ => return None,
    };
    let (space, bits) = (module.types.address_space(pointer)?, module.types.int_bits(module.types.scalar(integer))?);
    Some(Cast { op, global, inst: None, position: None, result, operand, space, bits })
}

/// The place that each instruction names. One that is written before its base names none, and so leaks the base.
fn places(module: &Module, body: &Body) -> Vec<Option<Place>> {
    let mut places = vec![None; body.inst_bound()];
    for inst in body.insts() {
        let data = &body[inst];
        places[inst.index()] = match data.op {
            Op::Alloca { .. } => Some(Place { object: inst.into(), offset: Some(0) }),
            Op::Cast(CastOp::BitCast) | Op::Gep { .. } => {
                let operands = body.operands(inst);
                place(module, &places, operands[0]).and_then(|base| base.after(module, data.op, data.ty, operands))
            }
            _ => continue,
        };
    }
    places
}

#[inline]
fn place(module: &Module, places: &[Option<Place>], value: Value) -> Option<Place> {
    match value.as_inst() {
        Some(inst) => places[inst.index()],
        None => Place::of_constant(module, value),
    }
}
