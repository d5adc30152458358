//! What becomes of the calls of each `llvm.*` function.
//!
//! Old parsers take any such name and their back ends emit a call to it, so only known names stay.

use bstr::ByteSlice;
use pointee_ir::intrinsic::Form;
use pointee_ir::{
    AttrKind, AttrList, BString, ConstKind, Edit, Feature, Global, GlobalData, Intrinsic, Module, Op, SecondaryMap,
    Signature, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::rows::Request;
use super::{coroutines, sense, x86};
use crate::lower::Site;
use crate::lower::defect::Defect;
use crate::lower::{Lowering, survey, tables};
use crate::rewrite::imports;

#[derive(Clone, Default)]
enum Treatment {
    #[default]
    Keep,
    /// The target has the intrinsic under another name or with other parameters.
    Restate(Intrinsic, &'static Form, Arguments, Global),
    Expand(Intrinsic),
    ExpandX86(&'static x86::Row),
    Refuse(Box<str>),
}

/// How the arguments of an older form follow from those of a newer one.
#[derive(Clone, Copy)]
enum Arguments {
    /// As many of the first ones as the form takes.
    Leading,
    /// A size comes first, which may be unknown.
    AfterSize,
    /// This pointer is followed by its alignment, which was an attribute.
    WithAlignOf(usize),
}

impl Arguments {
    fn between(intrinsic: Intrinsic, count: usize, form: &Form) -> Option<Self> {
        use Intrinsic::*;
        match (intrinsic, form.params().len().cmp(&count)) {
            (_, std::cmp::Ordering::Equal) => Some(Self::Leading),
            (Objectsize | PtrAnnotation | VarAnnotation, std::cmp::Ordering::Less) => Some(Self::Leading),
            (_, std::cmp::Ordering::Less) => None,
            (LifetimeStart | LifetimeEnd, _) => Some(Self::AfterSize),
            (MaskedLoad | MaskedGather, _) => Some(Self::WithAlignOf(0)),
            (MaskedStore | MaskedScatter, _) => Some(Self::WithAlignOf(1)),
            _ => None,
        }
    }

    /// The position and type of the argument that is added.
    fn added(self) -> Option<(usize, Type)> {
        match self {
            Self::Leading => None,
            Self::AfterSize => Some((0, Type::I64)),
            Self::WithAlignOf(pointer) => Some((pointer + 1, Type::I32)),
        }
    }
}

pub(super) struct Callees(SecondaryMap<Global, Treatment>);

impl Callees {
    /// Decides on each declaration. Those that do not stay are removed, and their stand-ins declared.
    pub fn plan(module: &mut Module, lowering: &Lowering) -> Self {
        let mut treatments = SecondaryMap::<Global, Treatment>::new();
        let mut stand_ins = Vec::new();

        for (global, data) in module.globals().filter(|(_, data)| survey::is_intrinsic(data)) {
            if (lowering.quirks.keeps_name)(data.name()) {
                continue;
            }
            let Some(intrinsic) = data.intrinsic() else {
                treatments[global] = back_end_treatment(module, lowering, data);
                continue;
            };
            treatments[global] = match restatement(module, lowering, intrinsic, data.content) {
                // Debug intrinsics are evidence, and wait for the second stage.
                _ if intrinsic.debug_record().is_some() => Treatment::Keep,
                Some((form, .., signature)) if signature == data.content && is_newest(module, data, form) => {
                    Treatment::Keep
                }
                Some((form, arguments, name, signature)) => {
                    stand_ins.push((global, name, signature));
                    Treatment::Restate(intrinsic, form, arguments, global)
                }
                None if module
                    .types
                    .signature(data.content)
                    .is_some_and(|signature| !sense::makes_sense(&module.types, intrinsic, signature)) =>
                {
                    Treatment::Refuse(sense::fault(intrinsic).into())
                }
                None => Treatment::Expand(intrinsic),
            };
        }
        let goes = |global: Global| !matches!(treatments[global], Treatment::Keep);
        module.order.retain(|&global| !goes(global));
        let undef = module.undef(Type::I1);
        module
            .metadata
            .values_mut()
            .filter(|value| value.as_global().is_some_and(goes))
            .for_each(|value| *value = undef);

        let declared =
            imports::find_or_declare(module, stand_ins.iter().map(|(_, name, signature)| (name, *signature)));
        for ((old, ..), new) in stand_ins.into_iter().zip(declared) {
            if let Treatment::Restate(.., stand_in) = &mut treatments[old] {
                *stand_in = new;
            }
        }
        Self(treatments)
    }

    #[inline]
    pub fn lower(&self, site: &mut Site<'_, '_>, callee: Global) -> Edit {
        match self.0[callee] {
            Treatment::Keep => keep(site, callee),
            Treatment::Restate(intrinsic, form, arguments, stand_in) => {
                if restate(site, form, arguments, stand_in).is_none() {
                    return expand(site, intrinsic);
                }
                site.outcome.lowered(intrinsic.name());
                Edit::Keep
            }
            Treatment::Expand(intrinsic) => expand(site, intrinsic),
            Treatment::ExpandX86(row) => {
                let (name, ty) = (site.module[callee].name(), site.body[site.inst].ty);
                site.expand(row.prefix, |e, operands| (row.expand)(e, name, ty, &operands[1..]))
            }
            Treatment::Refuse(ref fault) => {
                site.refuse(fault.to_string());
                Edit::Keep
            }
        }
    }
}

/// The target has the callee, but may not allow this use of it.
#[inline]
fn keep(site: &mut Site<'_, '_>, callee: Global) -> Edit {
    let (module, lowering) = (site.module, site.pass);
    let Some(call) = site.body.call(site.inst).filter(|_| module[callee].is_reserved()) else { return Edit::Keep };
    match module[callee].intrinsic() {
        // What each bundle means, and which are allowed, has changed with most versions.
        Some(Intrinsic::Assume) if !call.site.bundles.is_empty() => {
            site.outcome.dropped("llvm.assume with bundles");
            Edit::Remove
        }
        // The statepoint was deleted as unreachable.
        Some(Intrinsic::ExperimentalGcRelocate | Intrinsic::ExperimentalGcResult)
            if call.arguments.first().is_some_and(|token| token.is_constant()) =>
        {
            site.outcome.dropped("use of a deleted statepoint");
            Edit::Replace(module.undef(site.body[site.inst].ty))
        }
        None if matches!(site.body[site.inst].op, Op::Invoke(_))
            && lowering.loses(Feature::InvokedTargetIntrinsics) =>
        {
            let construct = format_args!("`invoke` of `{}`", module[callee].name());
            site.refuse(lowering.needs(construct, Feature::InvokedTargetIntrinsics));
            Edit::Keep
        }
        _ => Edit::Keep,
    }
}

/// Whether a declaration goes by a form, and fits no newer one that might be mangled otherwise.
fn is_newest(module: &Module, data: &GlobalData, form: &'static Form) -> bool {
    let newest = data.intrinsic().and_then(|intrinsic| intrinsic.form_of(&module.types, data.content));
    form.goes_by(data.name()) && newest.is_some_and(|(newest, _)| std::ptr::eq(newest, form))
}

/// The form, name and signature under which the target can be trusted with an intrinsic.
fn restatement(
    module: &Module,
    lowering: &Lowering,
    intrinsic: Intrinsic,
    signature: Type,
) -> Option<(&'static Form, Arguments, BString, Type)> {
    let old = module.types.signature(signature)?;
    let form = lowering.trusted_form(module, intrinsic, old)?;
    let arguments = Arguments::between(intrinsic, old.params.len(), form)?;
    let mut params = old.params.to_vec();
    if let Some((position, ty)) = arguments.added() {
        params.insert(position.min(params.len()), ty);
    }
    params.truncate(form.params().len());
    let signature = module.types.intern(TypeKind::Function(Signature { params: params.into(), ..*old }));
    Some((form, arguments, form.name_for(&module.types, signature)?, signature))
}

fn back_end_treatment(module: &Module, lowering: &Lowering, data: &GlobalData) -> Treatment {
    let (table, name) = (tables::INTRINSICS, data.name().as_bytes());
    let arity = module.types.signature(data.content).map_or(0, |signature| signature.params.len());
    let spelling = format_args!("`{}`", name.as_bstr());
    let Some(stem) = table.stem(&name["llvm.".len()..]) else {
        return Treatment::Refuse(
            format!("{spelling} is not an intrinsic that {} is known to have", lowering.target).into(),
        );
    };
    // A name that the source's version lacks was written for an older one, and is taken as it last was.
    let meant = table.rows(stem).filter(|versions| versions.first <= lowering.source).last();
    match meant.or_else(|| table.rows(stem).next()) {
        Some(versions) if versions.contains(lowering.target) => Treatment::Keep,
        _ if let Some(row) = x86::row(name, arity, lowering.target) => Treatment::ExpandX86(row),
        Some(versions) if lowering.predates(versions) => Treatment::Refuse(lowering.needs(spelling, versions).into()),
        _ if pointee_ir::intrinsic::becomes_instruction(name) => Treatment::Keep,
        _ => Treatment::Refuse(format!("{spelling} was removed before {}", lowering.target).into()),
    }
}

/// Turns a call into one of an older form, unless that form wants a literal where the call has none.
fn restate(site: &mut Site<'_, '_>, form: &Form, arguments: Arguments, stand_in: Global) -> Option<()> {
    let (module, inst) = (site.module, site.inst);
    let call = site.body.call(inst)?;
    let mut values = SmallVec::<Value, 8>::from(call.arguments);
    if let Some((position, ty)) = arguments.added() {
        let number = match arguments {
            Arguments::WithAlignOf(pointer) => {
                let align = module.attrs.int(module.attrs[call.site.attrs].param(pointer), AttrKind::Align);
                align.map_or(1, |bytes| bytes.min(1 << 29) as i64)
            }
            _ => -1,
        };
        values.insert(position, module.int(ty, number));
    } else if !form.is_variadic() {
        values.truncate(form.params().len());
    }
    // Where the arguments change, their attributes are only hints.
    let attrs = if values.len() == call.arguments.len() { call.site.attrs } else { AttrList::EMPTY };
    let is_literal = |value| {
        module.constants.get(value).is_some_and(|constant| {
            matches!(constant.kind, ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_))
        })
    };
    form.params().iter().zip(&values).all(|(slot, &value)| !slot.is_immediate() || is_literal(value)).then_some(())?;

    let argument_count = values.len() as u32;
    values.insert(0, stand_in.into());
    values.extend(call.bundle_inputs.iter().chain(call.successors).copied());
    site.body.set_operands(inst, &values);
    let id = site.body[inst].op.call_id()?;
    let call = &mut site.body.calls[id];
    (call.signature, call.attrs, call.argument_count) = (module[stand_in].content, attrs, argument_count);
    Some(())
}

fn expand(site: &mut Site<'_, '_>, intrinsic: Intrinsic) -> Edit {
    let (op, ty) = (site.body[site.inst].op, site.body[site.inst].ty);
    let count = site.body.call(site.inst).map_or(0, |call| call.arguments.len());
    if coroutines::has_stand_in(intrinsic) && !site.pass.suffers(Defect::OldCoroutines) {
        return coroutines::lower(site, intrinsic);
    } else if !matches!(op, Op::Call(_)) {
        site.refuse(site.pass.intrinsic_fault(intrinsic));
        return Edit::Keep;
    }
    site.expand(intrinsic.name(), |e, operands| e.expand(Request { intrinsic, ty, arguments: &operands[1..=count] }))
}
