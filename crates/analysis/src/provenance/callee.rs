//! What a call runs, and what the attributes of the call and of its callee promise.

use pointee_ir::attribute::{AttrListData, Captured, Captures, MemoryEffects, ModRef};
use pointee_ir::{
    AttrKind, AttrList, AttrSet, AttrValue, Attribute, Call, CastOp, Global, GlobalData, Linkage, Module, Op, Type,
    Value, Visibility, typing,
};

use super::library::Routine;
use super::scan::expression;

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// A body in this module, which the linker cannot replace.
    Body(Global),
    Library(Routine),
    Unknown,
}

bitflags::bitflags! {
    /// The attributes that matter here, whichever way a version spells them.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Traits: u16 {
        const NO_WRITE = 1 << 0;
        const NO_READ = 1 << 1;
        const NO_FREE = 1 << 2;
        const NO_UNWIND = 1 << 3;
        const NO_SYNC = 1 << 4;
        const NO_CALLBACK = 1 << 5;
        const NO_RETURN = 1 << 6;
        const WILL_RETURN = 1 << 7;
        const RETURNS_TWICE = 1 << 8;
        const BUILTIN = 1 << 9;
        const NO_BUILTIN = 1 << 10;
        /// The function's own calls are not to be taken for library functions.
        const FREESTANDING = 1 << 11;
        const NAKED = 1 << 12;
        const BY_VALUE = 1 << 13;
        const NO_ALIAS = 1 << 14;
    }
}

/// All that code out of sight may do with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Licence {
    pub captures: Captures,
    pub may_free: bool,
}

impl Licence {
    pub const ANYTHING: Self =
        Self { captures: Captures { returned: Captured::all(), other: Captured::all() }, may_free: true };
    pub const BORROW: Self =
        Self { captures: Captures { returned: Captured::empty(), other: Captured::empty() }, may_free: false };
}

/// One attribute set, digested.
#[derive(Clone, Copy)]
struct Summary {
    traits: Traits,
    captures: Captures,
}

impl Summary {
    fn new(attributes: &[Attribute]) -> Self {
        let mut summary = Self { traits: Traits::empty(), captures: Licence::ANYTHING.captures };
        for attribute in attributes {
            match attribute {
                Attribute::Known(AttrKind::Captures, AttrValue::Int(n)) => summary.captures = Captures::from_int(*n),
                Attribute::Known(AttrKind::NoCapture, _) => summary.captures = Captures::default(),
                Attribute::Known(kind, value) => summary.traits |= Traits::of(*kind, value),
                Attribute::String { key, .. } if key.starts_with(b"no-builtin") => {
                    summary.traits |= Traits::FREESTANDING;
                }
                Attribute::String { .. } => {}
            }
        }
        summary
    }
}

impl Traits {
    fn of(kind: AttrKind, value: &AttrValue) -> Self {
        match (kind, value) {
            (AttrKind::Memory, AttrValue::Int(effects)) => match MemoryEffects(*effects).overall() {
                ModRef::None => Self::NO_WRITE | Self::NO_READ,
                ModRef::Read => Self::NO_WRITE,
                ModRef::Write | ModRef::ReadWrite => Self::empty(),
            },
            (AttrKind::ReadNone, _) => Self::NO_WRITE | Self::NO_READ,
            (AttrKind::ReadOnly, _) => Self::NO_WRITE,
            (AttrKind::NoFree, _) => Self::NO_FREE,
            (AttrKind::NoUnwind, _) => Self::NO_UNWIND,
            (AttrKind::NoSync, _) => Self::NO_SYNC,
            (AttrKind::NoCallback, _) => Self::NO_CALLBACK,
            (AttrKind::NoReturn, _) => Self::NO_RETURN,
            (AttrKind::WillReturn, _) => Self::WILL_RETURN,
            (AttrKind::ReturnsTwice, _) => Self::RETURNS_TWICE,
            (AttrKind::Builtin, _) => Self::BUILTIN,
            (AttrKind::NoBuiltin, _) => Self::NO_BUILTIN,
            (AttrKind::Naked, _) => Self::NAKED,
            (AttrKind::ByVal, _) => Self::BY_VALUE,
            (AttrKind::NoAlias, _) => Self::NO_ALIAS,
            _ => Self::empty(),
        }
    }
}

/// The attributes that hold for a call: its own and its callee's.
#[derive(Clone, Copy)]
pub(super) struct Promises<'a> {
    summaries: &'a [Summary],
    lists: [&'a AttrListData; 2],
    returns_nothing: bool,
}

impl Promises<'_> {
    #[inline]
    fn traits(self, set: impl Fn(&AttrListData) -> AttrSet) -> Traits {
        self.lists.iter().map(|list| self.summaries[set(list).index()].traits).collect()
    }

    pub fn function(self) -> Traits {
        self.traits(|list| list.function)
    }

    pub fn result(self) -> Traits {
        self.traits(|list| list.result)
    }

    pub fn param(self, position: usize) -> Traits {
        self.traits(|list| list.param(position))
    }

    /// What the callee may do with an argument.
    pub fn licence(self, position: usize) -> Licence {
        let [ours, theirs] = self.lists.map(|list| self.summaries[list.param(position).index()].captures);
        let function = self.function();
        // A function that neither writes nor returns anything can only reveal something by how it ends.
        let outlets = match self.returns_nothing && function.contains(Traits::NO_WRITE) {
            true if function.contains(Traits::NO_UNWIND | Traits::WILL_RETURN) => Captured::empty(),
            true => Captured::ADDRESS,
            false => Captured::all(),
        };
        let returned = if self.returns_nothing { Captured::empty() } else { ours.returned & theirs.returned };
        Licence {
            captures: Captures { returned, other: ours.other & theirs.other & outlets },
            may_free: !(function | self.param(position)).intersects(Traits::NO_FREE | Traits::NO_WRITE),
        }
    }
}

/// What calling each global means.
pub(super) struct Callees {
    targets: Vec<Target>,
    /// By attribute set.
    summaries: Vec<Summary>,
}

impl Callees {
    pub fn new(module: &Module) -> Self {
        let sets = (0..module.attrs.id_bounds().0).map(|set| Summary::new(&module.attrs[AttrSet::at(set)]));
        let mut callees = Self { targets: vec![Target::Unknown; module.global_bound()], summaries: sets.collect() };
        let interposition = module.flag("SemanticInterposition").and_then(|flag| module.metadata_int(flag));
        for (global, data) in module.globals().filter(|(_, data)| data.function().is_some()) {
            let naked = callees.declared(module, global).function().contains(Traits::NAKED);
            callees.targets[global.index()] = if data.is_declaration() {
                Routine::of(module, data).map_or(Target::Unknown, Target::Library)
            } else if is_final(data, interposition.is_some_and(|flag| flag != 0)) && !naked {
                Target::Body(global)
            } else {
                Target::Unknown
            };
        }
        callees
    }

    /// What a plain call of a global runs.
    #[inline]
    pub fn of(&self, callee: Global) -> Target {
        self.targets[callee.index()]
    }

    /// What a call in `caller` runs.
    #[inline]
    pub fn target(&self, module: &Module, caller: Global, call: Call<'_>) -> Target {
        let Some(callee) = direct_callee(module, call) else { return Target::Unknown };
        let target = self.of(callee);
        if matches!(target, Target::Library(routine) if routine != Routine::Setjmp) && !module[callee].is_reserved() {
            let traits = self.promises(module, call).function();
            let freestanding = self.declared(module, caller).function().contains(Traits::FREESTANDING);
            if !traits.contains(Traits::BUILTIN) && (traits.contains(Traits::NO_BUILTIN) || freestanding) {
                return Target::Unknown;
            }
        }
        target
    }

    #[inline]
    pub fn promises<'a>(&'a self, module: &'a Module, call: Call<'_>) -> Promises<'a> {
        let declared = direct_callee(module, call).map_or(AttrList::EMPTY, |callee| attributes(module, callee));
        self.combine(module, [call.site.attrs, declared], call.site.signature)
    }

    /// What a function's own attributes promise.
    pub fn declared<'a>(&'a self, module: &'a Module, function: Global) -> Promises<'a> {
        self.combine(module, [AttrList::EMPTY, attributes(module, function)], module[function].content)
    }

    #[inline]
    fn combine<'a>(&'a self, module: &'a Module, lists: [AttrList; 2], signature: Type) -> Promises<'a> {
        let returns_nothing = module.types.signature(signature).is_some_and(|signature| signature.result == Type::VOID);
        Promises { summaries: &self.summaries, lists: lists.map(|list| &module.attrs[list]), returns_nothing }
    }
}

pub(super) fn attributes(module: &Module, function: Global) -> AttrList {
    module[function].function().map_or(AttrList::EMPTY, |function| function.attrs)
}

/// Whether a definition is the one that will run. An `_odr` one may give way to a copy that was optimised otherwise.
fn is_final(function: &GlobalData, semantic_interposition: bool) -> bool {
    let preemptible = semantic_interposition && !function.dso_local && function.visibility == Visibility::Default;
    function.linkage.is_local() || function.linkage == Linkage::External && !preemptible
}

/// The function that a call names, if it calls it with its own signature.
#[inline]
pub(super) fn direct_callee(module: &Module, call: Call<'_>) -> Option<Global> {
    let through_cast = |callee: Value| match expression(module, callee)? {
        (Op::Cast(CastOp::BitCast), &[function]) => function.as_global(),
        _ => None,
    };
    let callee = call.callee.as_global().or_else(|| through_cast(call.callee))?;
    let (ours, theirs) = (call.site.signature, module[callee].content);
    let fits = ours == theirs || typing::equal_ignoring_pointees(&module.types, ours, theirs);
    (fits && module[callee].function().is_some()).then_some(callee)
}
