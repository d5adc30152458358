//! Which globals the result has. Private, `linkonce` and undefined ones are there only if something needs them.

use fixedbitset::FixedBitSet;
use pointee_ir::{Body, Comdat, Global, GlobalKind, Linkage, MdData, SecondaryMap, Value, ValueKind};

use super::symbols::{Symbols, base_object, comdat_of};
use super::{Member, Purpose, Unit};

/// What is kept of one unit.
#[derive(Clone, Default)]
pub(super) struct Kept {
    /// The globals that are mentioned.
    pub mentioned: SecondaryMap<Global, bool>,
    /// Those whose own definition is kept, be it under another name.
    pub defined: SecondaryMap<Global, bool>,
}

impl Kept {
    pub fn take_bodies(&self, unit: &mut Unit) -> Vec<(Global, Box<Body>)> {
        let functions = unit.module.order.clone().into_iter().filter(|&global| self.defined[global]);
        functions.filter_map(|function| Some((function, unit.module.take_body(function)?))).collect()
    }
}

struct Walk<'a> {
    units: &'a [Unit],
    symbols: &'a Symbols,
    kept: Vec<Kept>,
    seen_constants: Vec<FixedBitSet>,
    /// For each unit, the members of each comdat that is not kept yet.
    comdats: Vec<SecondaryMap<Comdat, Vec<Global>>>,
    pending: Vec<Member>,
}

pub(super) fn kept(units: &[Unit], symbols: &Symbols, purpose: Purpose) -> Vec<Kept> {
    let mut walk = Walk {
        units,
        symbols,
        kept: vec![Kept::default(); units.len()],
        seen_constants: units.iter().map(|unit| FixedBitSet::with_capacity(unit.module.constants.id_bound())).collect(),
        comdats: vec![SecondaryMap::new(); units.len()],
        pending: Vec::new(),
    };
    for (index, unit) in units.iter().enumerate() {
        for (global, _) in unit.module.globals() {
            if let Some(comdat) = comdat_of(&unit.module, global) {
                walk.comdats[index][comdat].push(global);
            }
        }
    }
    for (index, unit) in units.iter().enumerate() {
        for (global, data) in unit.module.globals() {
            use Linkage::*;
            let member = Member { unit: index, global };
            let is_optional = data.linkage.is_local()
                || data.is_declaration()
                || matches!(data.linkage, LinkOnce | LinkOnceOdr | AvailableExternally);
            let is_discarded = symbols.is_discarded(units, member);
            if purpose == Purpose::Counterparts || !is_discarded && (purpose == Purpose::Analysis || !is_optional) {
                walk.mention(member);
            }
            // Such a comdat keeps the bytes of a weak variable that has lost its name.
            let keeps_all = data.comdat.is_some_and(|comdat| {
                unit.module.comdats[comdat].selection == pointee_ir::ComdatSelection::NoDeduplicate
            });
            if purpose == Purpose::Counterparts || data.linkage == Appending || keeps_all && data.variable().is_some() {
                walk.define(member);
            }
        }
        for md in unit.module.metadata.ids() {
            if let MdData::Value(value) = unit.module.metadata.get(md) {
                walk.value(index, value);
            }
        }
    }
    while let Some(member) = walk.pending.pop() {
        walk.definition(member);
    }
    walk.kept
}

impl Walk<'_> {
    fn mention(&mut self, member: Member) {
        if std::mem::replace(&mut self.kept[member.unit].mentioned[member.global], true) {
            return;
        }
        let winner = self.symbols.winner(member);
        self.kept[winner.unit].mentioned[winner.global] = true;
        // A private member of a discarded comdat has no other definition.
        if self.symbols.id(winner).is_none() || !self.symbols.is_discarded(self.units, winner) {
            self.define(winner);
        }
    }

    fn define(&mut self, member: Member) {
        let is_defined = !member.data(self.units).is_declaration();
        if is_defined && !std::mem::replace(&mut self.kept[member.unit].defined[member.global], true) {
            self.pending.push(member);
        }
    }

    #[inline]
    fn value(&mut self, unit: usize, value: Value) {
        match value.kind() {
            ValueKind::Global(global) => self.mention(Member { unit, global }),
            // Reading the elements of a list may add constants.
            ValueKind::Const(constant) if !self.seen_constants[unit].contains(constant.index()) => {
                self.seen_constants[unit].grow_and_insert(constant.index());
                let kind = &self.units[unit].module.constants[constant].kind;
                for operand in kind.operands().iter().copied().chain(kind.global().map(Value::from)) {
                    self.value(unit, operand);
                }
            }
            _ => {}
        }
    }

    fn definition(&mut self, member: Member) {
        let Member { unit, global } = member;
        let (units, symbols) = (self.units, self.symbols);
        let (module, data) = (&units[unit].module, member.data(units));
        match data.kind {
            GlobalKind::Variable(_) if data.linkage == Linkage::Appending => {
                for element in super::globals::appended(units, symbols, member) {
                    self.value(unit, element);
                }
            }
            // An alias names bytes, which stay even if their symbol goes to another unit's definition.
            GlobalKind::Alias { aliasee: operand } | GlobalKind::IFunc { resolver: operand } => {
                self.value(unit, operand);
                if let Some(base) = base_object(module, global).filter(|&base| base != global) {
                    self.define(Member { unit, global: base });
                }
            }
            _ => data.operands().for_each(|operand| self.value(unit, operand)),
        }
        for &value in module.body(global).into_iter().flat_map(Body::values) {
            self.value(unit, value);
        }
        if let Some(comdat) = comdat_of(module, global).filter(|_| !symbols.is_discarded(units, member)) {
            for global in std::mem::take(&mut self.comdats[unit][comdat]) {
                self.mention(Member { unit, global });
            }
        }
    }
}
