//! The globals of the result: their names, properties and operands.

use foldhash::{HashMap, HashSet};
use pointee_ir::{
    BStr, BString, CastOp, Comdat, ConstKind, Edit, Flags, Function, Global, GlobalData, GlobalKind, Intrinsic,
    Linkage, Module, Op, Type, UnnamedAddr, Value, Variable, Visibility, typing,
};

use super::reach::Kept;
use super::symbols::{Symbol, Symbols, base_object};
use super::{Clash, Importer, Member, Origin, Purpose, Unit};

/// An upgrade leaves the size of a lifetime marker for LLVM to drop, but one module cannot have both forms.
pub(super) fn drop_sized_lifetimes(units: &mut [Unit]) {
    let arity = |module: &Module, global: Global| {
        let is_marker = matches!(module[global].intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
        module.types.signature(module[global].content).filter(|_| is_marker).map(|signature| signature.params.len())
    };
    let has = |unit: &Unit, count| unit.module.order.iter().any(|&global| arity(&unit.module, global) == Some(count));
    if !units.iter().any(|unit| has(unit, 1)) {
        return;
    }
    for module in units.iter_mut().filter(|unit| has(unit, 2)).map(|unit| &mut unit.module) {
        let (markers, others) = module.order.iter().partition::<Vec<_>, _>(|&&global| arity(module, global) == Some(2));
        module.order = others;
        module.edit_bodies(|module, _, body| {
            body.rewrite(module, |builder, inst| {
                let callee = builder.body.call(inst).and_then(|call| call.callee.as_global());
                if callee.is_some_and(|callee| markers.contains(&callee)) { Edit::Remove } else { Edit::Keep }
            });
        });
    }
}

struct Declarer<'a, 'u> {
    module: &'a mut Module,
    units: &'u [Unit],
    symbols: &'u Symbols,
    taken: HashSet<BString>,
    intrinsics: HashMap<(BString, Type), Global>,
    comdats: HashMap<&'u BStr, Comdat>,
}

/// Adds each global that is kept, without its operands, and tells the importers.
pub(super) fn declare(
    module: &mut Module,
    units: &[Unit],
    symbols: &Symbols,
    kept: &[Kept],
    importers: &mut [Importer<'_>],
    purpose: Purpose,
) -> Result<Vec<Origin>, Clash> {
    let taken = symbols.all.iter().map(|symbol| symbol.winner.data(units).name().into()).collect();
    let mut declarer =
        Declarer { module, units, symbols, taken, intrinsics: HashMap::default(), comdats: HashMap::default() };
    let mut origins: Vec<_> = units.iter().map(|_| Origin::default()).collect();
    for (unit, importer) in importers.iter_mut().enumerate() {
        for (global, data) in units[unit].module.globals() {
            let member = Member { unit, global };
            let (is_winner, is_defined) = (symbols.winner(member) == member, kept[unit].defined[global]);
            if !(is_winner && kept[unit].mentioned[global] || is_defined && data.linkage != Linkage::Appending) {
                continue;
            }
            let new = match symbols.id(member) {
                _ if data.intrinsic().is_some() => declarer.intrinsic(member, importer, purpose)?,
                Some(id) if is_winner => declarer.symbol(&symbols.all[id], is_defined, importer, purpose)?,
                _ => declarer.private(member, importer, purpose),
            };
            origins[unit].symbols[global] = is_winner.then_some(new);
            origins[unit].definitions[global] = is_defined.then_some(new);
        }
    }
    for (unit, importer) in importers.iter_mut().enumerate() {
        // Instructions that a pass has dropped may still name the globals that it has dropped.
        for global in (0..units[unit].module.global_bound()).map(Global::at) {
            importer.globals[global] = kept[unit].mentioned[global].then(|| (module.undef(Type::I1), global));
        }
        for (global, data) in units[unit].module.globals() {
            let winner = symbols.winner(Member { unit, global });
            let new = origins[winner.unit].symbols[winner.global];
            origins[unit].symbols[global] = new;
            if let Some(new) = new {
                let ty = importer.ty(module, data.ty);
                importer.globals[global] = Some((cast(module, new, ty), new));
            }
        }
    }
    Ok(origins)
}

/// A global's address with the type under which some unit knows it.
fn cast(module: &Module, global: Global, ty: Type) -> Value {
    if module.types.address_space(ty) == module.types.address_space(module[global].ty) {
        module.constant_bitcast(global.into(), ty)
    } else {
        module.expr(Op::Cast(CastOp::AddrSpaceCast), ty, Flags::empty(), &[global.into()])
    }
}

impl<'u> Declarer<'_, 'u> {
    /// A copy whose types, attributes and comdat are the result's.
    fn copy(&mut self, member: Member, importer: &mut Importer<'_>) -> GlobalData {
        let (from, mut data) = (&self.units[member.unit].module, member.data(self.units).clone());
        (data.ty, data.content) = (importer.ty(self.module, data.ty), importer.ty(self.module, data.content));
        match &mut data.kind {
            GlobalKind::Function(function) => function.attrs = importer.list(self.module, function.attrs),
            GlobalKind::Variable(variable) => variable.attrs = importer.set(self.module, variable.attrs),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
        }
        let comdat = data.comdat.filter(|_| !self.symbols.is_discarded(self.units, member)).map(|it| &from.comdats[it]);
        data.comdat = comdat.map(|comdat| {
            *self.comdats.entry(comdat.name.as_ref()).or_insert_with(|| self.module.comdats.push(comdat.clone()))
        });
        data.attachments.clear();
        data
    }

    fn intrinsic(&mut self, member: Member, importer: &mut Importer<'_>, purpose: Purpose) -> Result<Global, Clash> {
        let (mut data, types) = (self.copy(member, importer), &self.module.types);
        let from = &self.units[member.unit].module;
        let form = data.intrinsic().and_then(|intrinsic| intrinsic.form_of(types, data.content));
        // Only a name that spells its types follows them.
        if let Some((form, overloads)) = form
            && form.name_for(&from.types, member.data(self.units).content).is_some_and(|old| old == data.name())
        {
            data.set_name(form.mangled(types, &overloads));
        }
        let key = (BString::from(data.name()), data.content);
        if let Some(&known) = self.intrinsics.get(&key) {
            return Ok(known);
        }
        if !self.taken.insert(key.0.clone()) && purpose == Purpose::Program {
            let other = self.units.iter().find(|unit| unit.module.find(&key.0).is_some()).map_or("", |unit| &unit.name);
            let (name, own) = (&key.0, &self.units[member.unit].name);
            return Err(Clash(format!("{name:?} has different types in {other} and in {own}")));
        }
        Ok(*self.intrinsics.entry(key).or_insert(self.module.add_global(data)))
    }

    /// A global that no other unit can name. If its name is taken, it gets its unit's number: `helper.3`.
    fn private(&mut self, member: Member, importer: &mut Importer<'_>, purpose: Purpose) -> Global {
        let mut data = self.copy(member, importer);
        // A counterpart is never written, and its name is evidence of its types.
        let is_counterpart = purpose == Purpose::Counterparts && self.symbols.id(member).is_some();
        if !data.linkage.is_local() && !data.name().is_empty() && !is_counterpart {
            (data.linkage, data.visibility, data.dll_storage) = (Linkage::Internal, Visibility::Default, None);
        }
        let mut name = BString::from(data.name());
        while !name.is_empty() && !is_counterpart && !self.taken.insert(name.clone()) {
            name.extend_from_slice(format!(".{}", member.unit).as_bytes());
        }
        data.set_name(name);
        self.module.add_global(data)
    }

    /// The winner of a name, which promises no more than any unit was promised.
    fn symbol(
        &mut self,
        symbol: &Symbol,
        is_defined: bool,
        importer: &mut Importer<'_>,
        purpose: Purpose,
    ) -> Result<Global, Clash> {
        let mut data = self.copy(symbol.winner, importer);
        if !is_defined && !data.is_declaration() {
            (data.linkage, data.comdat) = (Linkage::External, None);
            data.kind = match (data.kind, self.module.types.signature(data.content)) {
                (GlobalKind::Variable(variable), _) => GlobalKind::Variable(Variable { initializer: None, ..variable }),
                (GlobalKind::Function(Function { convention, attrs, .. }), _) => {
                    GlobalKind::Function(Function { convention, attrs, ..Function::default() })
                }
                (_, Some(_)) => GlobalKind::Function(Function::default()),
                (_, None) => GlobalKind::Variable(Variable::default()),
            };
        }
        if data.linkage == Linkage::Appending {
            if purpose == Purpose::Program {
                self.check_appending(symbol)?;
            }
            let count =
                symbol.members.iter().map(|&member| appended(self.units, self.symbols, member).len()).sum::<usize>();
            let types = &self.module.types;
            data.content = types.array(types.member(data.content, 0).expect("it is an array"), count as u64);
            data.ty = self.module.pointer_to(data.content, types.address_space(data.ty).expect("it is a pointer"));
        }
        for other in symbol.members.iter().map(|member| member.data(self.units)) {
            data.visibility = match (data.visibility, other.visibility) {
                (Visibility::Default, narrower) | (_, narrower @ Visibility::Hidden) => narrower,
                (own, _) => own,
            };
            if data.unnamed_addr.is_some() && other.unnamed_addr != Some(UnnamedAddr::Global) {
                data.unnamed_addr = other.unnamed_addr;
            }
            if data.linkage == Linkage::Common && other.linkage == Linkage::Common {
                data.align = data.align.max(other.align);
            }
            if let Some(variable) = data.variable_mut().filter(|variable| variable.initializer.is_none()) {
                variable.constant &= other.variable().is_none_or(|other| other.constant);
            }
        }
        // A symbol that stays in its image crosses no DLL's boundary.
        if data.visibility == Visibility::Hidden {
            data.dll_storage = None;
        }
        Ok(self.module.add_global(data))
    }

    fn check_appending(&self, symbol: &Symbol) -> Result<(), Clash> {
        let properties = |member: Member| {
            let (module, data) = (&self.units[member.unit].module, member.data(self.units));
            let element = module.types.member(data.content, 0).and_then(|element| module.layout(element));
            let is_constant = data.variable().is_some_and(|variable| variable.constant);
            (
                element,
                is_constant,
                data.align,
                data.visibility,
                data.unnamed_addr,
                &data.section,
                module.types.address_space(data.ty),
            )
        };
        let mut definitions = symbol.members.iter().filter(|member| !member.data(self.units).is_declaration());
        let Some(other) = definitions.find(|&&member| properties(member) != properties(symbol.winner)) else {
            return Ok(());
        };
        let (name, a, b) =
            (other.data(self.units).name(), &self.units[symbol.winner.unit].name, &self.units[other.unit].name);
        Err(Clash(format!("the `appending` variable {name:?} has different elements or properties in {a} and in {b}")))
    }
}

/// What one unit adds to an `appending` variable. A constructor goes if the data that it is for comes from elsewhere.
pub(super) fn appended(units: &[Unit], symbols: &Symbols, member: Member) -> Vec<Value> {
    let (module, data) = (&units[member.unit].module, member.data(units));
    let Some(list) = data.variable().and_then(|variable| variable.initializer) else { return Vec::new() };
    let is_structors = data.name() == "llvm.global_ctors" || data.name() == "llvm.global_dtors";
    let stays = |&element: &Value| {
        let key = module.member(element, 2).and_then(|key| typing::strip_pointer_casts(module, None, key).as_global());
        key.filter(|_| is_structors).map(|global| Member { unit: member.unit, global }).is_none_or(|key| {
            key.data(units).is_declaration() || symbols.winner(key) == key && !symbols.is_discarded(units, key)
        })
    };
    let count = module.types.member_count(data.content).unwrap_or(0);
    (0..count).filter_map(|index| module.member(list, index)).filter(stays).collect()
}

/// Gives each definition its operands.
pub(super) fn define(
    module: &mut Module,
    units: &[Unit],
    symbols: &Symbols,
    origins: &[Origin],
    importers: &mut [Importer<'_>],
) {
    for (unit, origin) in origins.iter().enumerate() {
        let from = &units[unit].module;
        for (global, data) in from.globals() {
            let member = Member { unit, global };
            let is_declared = data.is_declaration() && symbols.winner(member) == member;
            let Some(new) = (if is_declared { origin.symbols[global] } else { origin.definitions[global] }) else {
                continue;
            };
            let operands: Vec<_> = match (symbols.id(member), base_object(from, global)) {
                (Some(id), _) if data.linkage == Linkage::Appending => {
                    let mut elements = Vec::new();
                    for &member in &symbols.all[id].members {
                        let own = appended(units, symbols, member).into_iter();
                        elements.extend(own.map(|element| importers[member.unit].value(module, element)));
                    }
                    let kind =
                        if elements.is_empty() { ConstKind::Null } else { ConstKind::Aggregate(elements.into()) };
                    vec![module.constants.intern(module[new].content, kind)]
                }
                (_, Some(base)) if base != global && origin.definitions[base] != origin.symbols[base] => {
                    let own = origin.definitions[base].expect("an alias keeps its bytes");
                    data.operands().map(|it| importers[unit].value_with(module, it, base, (own.into(), own))).collect()
                }
                _ => data.operands().map(|operand| importers[unit].value(module, operand)).collect(),
            };
            for (operand, imported) in module[new].operands_mut().zip(operands) {
                *operand = imported;
            }
        }
    }
}
