//! Virtual calls, and the vtables that constructors store.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use pointee_ir::{Body, ConstKind, Global, Inst, Module, Op, Value, typing};

use super::symbols::Symbols;
use crate::pointee::evidence::Sign;
use crate::pointee::facts::{Place, Reader, Seen};
use crate::pointee::solve::Solver;
use crate::pointee::table::{RecordId, Term};

/// A call through the vtable of its own first argument.
#[derive(Clone, Copy, Debug)]
pub struct VirtualCall {
    pub receiver: Value,
    /// The load of the vtable's address from the receiver.
    load: Inst,
    /// The bytes from that address to the function's.
    pub offset: u64,
}

impl VirtualCall {
    pub fn of(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let loaded = |value: Value| {
            let inst = value.as_inst().filter(|&inst| matches!(body[inst].op, Op::Load(_)))?;
            Some((inst, *body.operands(inst).first()?))
        };
        let call = body.call(inst)?;
        let (_, slot) = loaded(call.callee)?;
        let (vtable, offset) = match (body[slot.as_inst()?].op, body.operands(slot.as_inst()?)) {
            (Op::Gep { source }, [base, indices @ ..]) if !module.types.is_aggregate(source) => {
                (*base, typing::constant_gep_offset(module, source, indices)?.try_into().ok()?)
            }
            _ => (slot, 0),
        };
        let (load, receiver) = loaded(vtable)?;
        // The result's address may come before `this`.
        call.arguments.iter().take(2).any(|&argument| argument == receiver).then_some(Self { receiver, load, offset })
    }
}

/// The vtable of a class.
pub struct Vtable {
    pub class: RecordId,
    /// The classes that it derives from directly, with no offset.
    pub bases: Vec<RecordId>,
}

/// The module's vtables, in its order.
#[derive(Default)]
pub struct Vtables {
    pub all: Vec<Vtable>,
    classes: HashMap<Global, RecordId>,
}

impl Vtables {
    pub fn read<'m>(solver: &mut Solver<'m>, names: &mut Symbols<'m>) -> Self {
        let module = solver.module;
        let mut class_of = |global: Global, prefix: &[u8]| {
            names.mangled_type(solver, module[global].name().strip_prefix(prefix)?)?.record()
        };
        let initializer = |global: Global| module[global].variable()?.initializer;
        let mut vtables = Self::default();
        for (global, data) in module.globals().filter(|(_, data)| data.name().starts_with(b"_ZT")) {
            if data.name().starts_with(b"_ZTVN10__cxxabiv1") {
                continue;
            }
            if let Some(class) = class_of(global, b"_ZTV") {
                vtables.classes.insert(global, class);
                vtables.all.push(Vtable { class, bases: Vec::new() });
            } else if let Some(class) = class_of(global, b"_ZTI") {
                let listed = initializer(global).map_or(&[][..], |info| members(module, info));
                let first = listed.iter().find_map(|entry| class_of(entry.as_global()?, b"_ZTI"));
                vtables.all.push(Vtable { class, bases: first.into_iter().collect() });
            }
        }
        vtables
    }
}

fn members(module: &Module, aggregate: Value) -> &[Value] {
    match module.constants.get(aggregate).map(|constant| &constant.kind) {
        Some(ConstKind::Aggregate(members)) => members,
        _ => &[],
    }
}

/// The loads of a vtable's address in a function. They say nothing about the class of the object.
pub fn find_loads(reader: &Reader) -> FixedBitSet {
    let (module, body) = (reader.module, reader.body);
    let mut loads = FixedBitSet::new();
    if reader.sources.languages.cplusplus {
        let calls = body.insts().filter_map(|inst| VirtualCall::of(module, body, inst));
        loads.extend(
            calls
                .filter(|call| reader.sources.tbaa.tag(body, call.load).within.is_none())
                .map(|call| call.load.index()),
        );
    }
    loads
}

/// Reads such a load.
pub fn load(reader: &mut Reader, inst: Inst, address: Value) {
    reader.used_place(inst, address);
    reader.result(inst);
}

/// Reads the store of a vtable's address, which shows the class that is being made. Returns whether it is one.
pub fn store(reader: &mut Reader, place: Place, value: Value) -> bool {
    let Some(ConstKind::Expr(expr)) = reader.module.constants.get(value).map(|constant| &constant.kind) else {
        return false;
    };
    let class = expr.operands.first().and_then(|base| reader.sources.vtables.classes.get(&base.as_global()?));
    class.map(|&class| reader.holds(place, Seen::Term(Term::Record(class)), Sign::Vtable)).is_some()
}
