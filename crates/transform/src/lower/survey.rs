//! Types, constants, attributes and globals that the target has no equivalent for.
//!
//! The pools are searched first, so bodies are walked only if there is something to find.

use bstr::ByteSlice;
use pointee_ir::{
    Align, AttrKind, AttrList, Body, Const, ConstData, ConstKind, Convention, DllStorage, GlobalData, GlobalKind, Inst,
    Linkage, Module, Op, Type, TypeKind, Value, Version, Vocabulary, convention,
};
use pointee_text::spell_type;
use rayon::prelude::*;

use super::Lowering;
use super::containing::Containing;
use super::report::Report;
use crate::Obstacle;

/// The attributes whose loss would change the calling convention, the meaning or the hardening of the code.
const ESSENTIAL: &[AttrKind] = &[
    AttrKind::ByRef,
    AttrKind::FnRetThunkExtern,
    AttrKind::HybridPatchable,
    AttrKind::Preallocated,
    AttrKind::PresplitCoroutine,
    AttrKind::SpeculativeLoadHardening,
    AttrKind::SwiftAsync,
];

/// The version that introduced each operand bundle that the back end must understand.
const BUNDLES: &[(&str, u8)] = &[
    ("cfguardtarget", 10),
    ("gc-live", 11),
    ("preallocated", 11),
    ("clang.arc.attachedcall", 13),
    ("ptrauth", 14),
    ("kcfi", 16),
    ("convergencectrl", 17),
    ("deactivation-symbol", 22),
];

pub(super) fn survey(module: &mut Module, lowering: &Lowering, report: &mut Report) {
    let survey = Survey::new(module, lowering);
    for (global, data) in module.globals().filter(|(_, data)| !is_intrinsic(data)) {
        report.obstacles.extend(survey.global_faults(data).map(|fault| Obstacle::at(module, global, None, fault)));
    }
    if survey.suspects_bodies() {
        let in_body = |(function, body): (_, &Body)| -> Vec<_> {
            let faults = body.insts().filter_map(|inst| Some((inst, survey.inst_fault(body, inst)?)));
            faults.map(|(inst, fault)| Obstacle::at(module, function, Some((body, inst)), fault)).collect()
        };
        report.obstacles.extend(module.par_bodies().flat_map_iter(in_body).collect::<Vec<_>>());
    }
    // What only metadata, unused structs and unused intrinsics hold can go.
    let Survey { types, constants, .. } = survey;
    module.structs.retain(|&ty| !types.has(ty));
    let mut order = std::mem::take(&mut module.order);
    order.retain(|&global| !(types.has(module[global].content) && is_intrinsic(&module[global])));
    module.order = order;
    if constants.contains(&true) {
        let undef = module.undef(Type::I1);
        let is_faulty = |value: Value| value.as_const().is_some_and(|id| constants.get(id.index()) == Some(&true));
        module.metadata.values_mut().filter(|value| is_faulty(**value)).for_each(|value| *value = undef);
    }
}

pub(super) fn is_intrinsic(data: &GlobalData) -> bool {
    data.is_reserved() && data.function().is_some()
}

impl Lowering {
    /// The greatest alignment that the target can state.
    pub(super) fn max_align(&self) -> Align {
        Align::covering(if self.target < 14 { 1 << 29 } else { u64::MAX })
    }

    pub(super) fn align_fault(&self, align: Option<Align>) -> Option<String> {
        let align = align.filter(|&align| align > self.max_align())?;
        Some(self.needs(format_args!("an object aligned to {} bytes", align.bytes()), Version(14)))
    }

    pub(super) fn convention_fault(&self, convention: Convention) -> Option<String> {
        let row = convention::KEYWORDS.by_value(convention.0.into()).filter(|row| self.predates(row.versions))?;
        Some(self.needs(format_args!("the calling convention `{}`", row.keyword), row.versions.first))
    }

    pub(super) fn bundle_fault(&self, tag: &[u8], inputs: &[Value]) -> Option<String> {
        if self.target < 20 && inputs.iter().any(|input| input.as_metadata().is_some() || input.as_wrapped().is_some())
        {
            return Some(self.needs("metadata in an operand bundle", Version(20)));
        }
        let &(tag, since) = BUNDLES.iter().find(|&&(known, since)| known.as_bytes() == tag && self.target < since)?;
        Some(self.needs(format_args!("the operand bundle \"{tag}\""), Version(since)))
    }

    /// What is wrong with a type itself, whatever its parts.
    fn type_fault(&self, module: &Module, ty: Type) -> Option<String> {
        let is_scalable = |&ty: &Type| matches!(module.types.lanes(ty), Some((_, true)));
        let since = match &module.types[ty] {
            TypeKind::Float(kind) if self.repairs.refuses(*kind) => {
                return Some(format!(
                    "`{}` is not known to be passed and computed by {} as it is now on `{}`",
                    kind.keyword(),
                    self.target,
                    module.triple.to_str_lossy()
                ));
            }
            TypeKind::Vector { element, .. } if matches!(module.types[*element], TypeKind::Target(_)) => 21,
            TypeKind::Vector { scalable: true, .. } => 9,
            TypeKind::Pointer { space: 270..=272, .. } if self.platform.is_x86() => 10,
            TypeKind::X86Amx => 12,
            TypeKind::Target(_) if !self.quirks.keeps_target_types => 16,
            TypeKind::Array { element, .. } if is_scalable(element) => 18,
            _ if module.types.struct_body(ty)?.fields.iter().any(is_scalable) => 12,
            _ => return None,
        };
        (self.target < since).then(|| self.needs(format_args!("the type `{}`", spell_type(module, ty)), Version(since)))
    }

    fn constant_fault(&self, module: &Module, constant: &ConstData) -> Option<String> {
        let (construct, since) = match &constant.kind {
            ConstKind::BlockAddress { .. } if module.types.address_space(constant.ty) != Some(0) => {
                ("a `blockaddress` in another address space", 13)
            }
            ConstKind::PtrAuth(operands) if operands.len() > 4 => ("`ptrauth` with a deactivation symbol", 22),
            ConstKind::PtrAuth(_) => ("a `ptrauth` constant", 19),
            ConstKind::InlineAsm(asm) if asm.unwinds => ("`asm unwind`", 13),
            _ => return None,
        };
        (self.target < since).then(|| self.needs(construct, Version(since)))
    }

    fn attribute_fault(&self, module: &Module, list: AttrList) -> Option<String> {
        use pointee_ir::attribute::Places;
        module.attrs[list].sets().find_map(|(place, set)| {
            module.attrs[set].iter().find_map(|attribute| {
                let since = match attribute.kind()? {
                    AttrKind::AlignStack if place == Places::PARAM => Version(13),
                    AttrKind::AlignStack if place == Places::RESULT => Version(21),
                    kind if self.predates(kind.versions()) && ESSENTIAL.contains(&kind) => kind.versions().first,
                    _ => return None,
                };
                let keyword = attribute.kind()?.keyword();
                (self.target < since).then(|| self.needs(format_args!("the attribute `{keyword}`"), since))
            })
        })
    }
}

struct Survey<'a> {
    module: &'a Module,
    lowering: &'a Lowering,
    types: Containing,
    /// The types with a scalable vector, if the target cannot keep a struct of those in memory.
    scalable: Containing,
    /// Whether each constant has a fault in it, by id.
    constants: Vec<bool>,
    /// The same for attribute lists.
    lists: Vec<bool>,
}

impl<'a> Survey<'a> {
    fn new(module: &'a Module, lowering: &'a Lowering) -> Self {
        let types = Containing::new(module, |ty| lowering.type_fault(module, ty).is_some());
        let mut constants = Vec::<bool>::with_capacity(module.constants.id_bound());
        for constant in (0..module.constants.id_bound()).map(|index| &module.constants[Const::at(index)]) {
            let mut operands = constant.kind.operands().iter().filter_map(|operand| operand.as_const());
            let inherits = operands.any(|operand| constants[operand.index()]);
            let own =
                stated_types(constant).any(|ty| types.has(ty)) || lowering.constant_fault(module, constant).is_some();
            constants.push(inherits || own);
        }
        let lists = (0..module.attrs.id_bounds().1).map(AttrList::at).map(|list| {
            lowering.attribute_fault(module, list).is_some() || attribute_types(module, list).any(|ty| types.has(ty))
        });
        let is_scalable = |ty| lowering.target < 17 && matches!(module.types.lanes(ty), Some((_, true)));
        let (lists, scalable) = (lists.collect(), Containing::new(module, is_scalable));
        Self { module, lowering, types, scalable, constants, lists }
    }

    fn suspects_bodies(&self) -> bool {
        self.types.types().chain(self.scalable.types()).next().is_some()
            || self.constants.contains(&true)
            || self.lists.contains(&true)
    }

    fn type_fault(&self, ty: Type) -> Option<String> {
        let parts = self.types.has(ty).then(|| self.types.postorder(self.module, [ty]))?;
        parts.into_iter().find_map(|part| self.lowering.type_fault(self.module, part))
    }

    fn value_fault(&self, value: Value) -> Option<String> {
        let constant = &self.module.constants[value.as_const().filter(|id| self.constants[id.index()])?];
        (self.lowering.constant_fault(self.module, constant))
            .or_else(|| stated_types(constant).find_map(|ty| self.type_fault(ty)))
            .or_else(|| constant.kind.operands().iter().find_map(|&operand| self.value_fault(operand)))
    }

    fn list_fault(&self, list: AttrList) -> Option<String> {
        self.lists[list.index()].then_some(())?;
        (self.lowering.attribute_fault(self.module, list))
            .or_else(|| attribute_types(self.module, list).find_map(|ty| self.type_fault(ty)))
    }

    fn is_in_first_space(&self, pointer: Value) -> bool {
        let operands = self.module.constants.get(pointer).map_or(&[][..], |constant| constant.kind.operands());
        self.module.types.address_space(self.module.constant_type(pointer)).is_none_or(|space| space == 0)
            && operands.iter().all(|&operand| self.is_in_first_space(operand))
    }

    fn global_faults(&self, data: &GlobalData) -> impl Iterator<Item = String> {
        let lowering = self.lowering;
        let newer = |construct, since| (lowering.target < since).then(|| lowering.needs(construct, Version(since)));
        let own = match &data.kind {
            GlobalKind::Function(_) if lowering.target < 8 && self.module.types.address_space(data.ty) != Some(0) => {
                newer("a function in another address space", 8)
            }
            GlobalKind::Function(function) => {
                lowering.convention_fault(function.convention).or_else(|| self.list_fault(function.attrs))
            }
            GlobalKind::Variable(_) if self.scalable.has(data.content) => {
                newer("a variable with a scalable vector", 17)
            }
            &GlobalKind::IFunc { resolver }
                if !self.is_in_first_space(resolver) || self.module.types.address_space(data.ty) != Some(0) =>
            {
                newer("an `ifunc` or resolver in another address space", 17)
            }
            GlobalKind::Alias { .. } if data.linkage == Linkage::AvailableExternally => {
                newer("an `available_externally` alias", 16)
            }
            _ => None,
        };
        let content = [data.content, data.ty].into_iter().find_map(|ty| self.type_fault(ty));
        let operands = content.or_else(|| data.operands().find_map(|operand| self.value_fault(operand)));
        let is_weak_import = data.linkage == Linkage::ExternWeak && data.dll_storage == Some(DllStorage::Import);
        let import = is_weak_import.then(|| newer("`extern_weak dllimport`", 12)).flatten();
        [own, import, operands, lowering.align_fault(data.align)].into_iter().flatten()
    }

    fn inst_fault(&self, body: &Body, inst: Inst) -> Option<String> {
        let (mut op, ty, operands) = (body[inst].op, body[inst].ty, body.operands(inst));
        let stated = op.stated_type_mut().copied();
        let in_memory = match op {
            Op::Load(_) => Some(ty),
            Op::Store(_) => Some(self.module.type_of(body, operands[0])),
            _ => stated,
        };
        let wrapped =
            operands.iter().filter_map(|operand| operand.as_wrapped()).flat_map(|id| body.wrapped[id].values());
        (std::iter::once(ty).chain(stated).find_map(|ty| self.type_fault(ty)))
            .or_else(|| operands.iter().chain(wrapped).find_map(|&operand| self.value_fault(operand)))
            .or_else(|| self.list_fault(body.call(inst)?.site.attrs))
            .or_else(|| {
                let ty = in_memory.filter(|&ty| self.scalable.has(ty) && self.module.types.is_aggregate(ty))?;
                let construct = format_args!("`{}` in memory", spell_type(self.module, ty));
                Some(self.lowering.needs(construct, Version(17)))
            })
    }
}

fn stated_types(constant: &ConstData) -> impl Iterator<Item = Type> {
    let inner = match &constant.kind {
        ConstKind::Expr(expr) => { expr.op }.stated_type_mut().copied(),
        ConstKind::InlineAsm(asm) => Some(asm.signature),
        _ => None,
    };
    std::iter::once(constant.ty).chain(inner)
}

fn attribute_types(module: &Module, list: AttrList) -> impl Iterator<Item = Type> {
    module.attrs[list].sets().filter_map(|(_, set)| module.attrs.pointee(set))
}
