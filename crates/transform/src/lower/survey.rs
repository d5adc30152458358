//! Types, constants, attributes and globals that the target has no equivalent for.
//!
//! The pools are searched first, so bodies are walked only if there is something to find.

use pointee_ir::attribute::Places;
use pointee_ir::{
    AttrKind, AttrList, Attribute, Body, Bundle, ConstData, ConstKind, Feature, GlobalData, GlobalKind, Inst, Module,
    Op, Sanitizer, Type, TypeKind, Value, Vocabulary, feature,
};
use pointee_text::spell_type;
use rayon::prelude::*;

use super::Lowering;
use super::fate::{Fate, Ruling};
use crate::Obstacle;
use crate::Outcome;
use crate::containing::Containing;
use crate::lower::defect::Defect;

pub(super) fn survey(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if lowering.regresses(Defect::EarlyWasm) || lowering.regresses(Defect::EarlyRiscV) {
        let fault = format!("the back end of {} for `{}` fails on ordinary programs", lowering.target, lowering.triple);
        outcome.refuse(Obstacle::in_module(fault));
    }
    let survey = Survey::new(module, lowering);
    for (global, data) in module.globals().filter(|(_, data)| !is_intrinsic(data)) {
        outcome.refuse_all(survey.global_faults(data).map(|fault| Obstacle::at(module, global, None, fault)));
    }
    if survey.suspects_bodies() {
        let in_body = |(function, body): (_, &Body)| -> Vec<_> {
            let faults = body.insts().filter_map(|inst| Some((inst, survey.inst_fault(body, inst)?)));
            faults.map(|(inst, fault)| Obstacle::at(module, function, Some((body, inst)), fault)).collect()
        };
        outcome.refuse_all(module.par_bodies().flat_map_iter(in_body).collect::<Vec<_>>());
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

/// The features of types, constants, attributes and globals that other passes replace or drop. Any other is refused.
fn has_remedy(feature: Feature) -> bool {
    use Feature::*;
    matches!(feature, Poison | DsoLocalEquivalent | NoCfi | InRangeOffsets | ByteTypes)
        || matches!(feature, NoFreeParams | SizedDeadOnReturn | PreferredAlignments | SanitizerMarks | Partitions)
}

impl Lowering {
    pub(super) fn bundle_fault(&self, bundle: &Bundle) -> Option<String> {
        let tag = bundle.known_tag().filter(|tag| self.loses(tag.versions()))?;
        Some(self.needs(format_args!("the operand bundle \"{}\"", tag.keyword()), tag.versions()))
    }

    fn lasting_fault(&self, feature: Option<Feature>) -> Option<String> {
        self.feature_fault(feature.filter(|&feature| !has_remedy(feature)))
    }

    /// What is wrong with a type itself, whatever its parts.
    fn type_fault(&self, module: &Module, ty: Type) -> Option<String> {
        let (target, triple) = (self.target, &self.triple);
        match &module.types[ty] {
            TypeKind::Float(kind) if self.repairs.refuses(*kind) => {
                let keyword = kind.keyword();
                Some(format!(
                    "`{keyword}` is not known to be passed and computed by {target} as it is now on `{triple}`"
                ))
            }
            TypeKind::Pointer { space: 270..=272, .. } if self.suffers(Defect::NoMixedPointers) => {
                Some(format!("{target} takes `{}` for a pointer of the usual width", spell_type(module, ty)))
            }
            TypeKind::Target(_) if self.quirks.keeps_target_types => None,
            _ => {
                let feature = feature::of_type(&module.types, ty).filter(|&feature| self.predates(feature))?;
                Some(self.needs(format_args!("the type `{}`", spell_type(module, ty)), feature))
            }
        }
    }

    fn constant_fault(&self, module: &Module, constant: &ConstData) -> Option<String> {
        self.lasting_fault(feature::of_constant(module, constant))
    }

    /// `is_definition` for the list of a function that has a body.
    fn attribute_fault(&self, place: Places, attribute: &Attribute, is_definition: bool) -> Option<String> {
        let Ruling { fate, versions } = self.ruling(attribute)?;
        let is_refused = fate == Fate::Contract || fate == Fate::Definition && is_definition;
        match attribute {
            Attribute::Known(kind, _) if is_refused => {
                Some(self.needs(format_args!("the attribute `{}`", kind.keyword()), versions))
            }
            Attribute::String { key, .. } if is_refused => {
                Some(self.needs(format_args!("the attribute {key:?}"), versions))
            }
            // A smaller alignment promises less.
            Attribute::Known(AttrKind::Align, _) => None,
            Attribute::Known(AttrKind::ShadowCallStack, _)
                if is_definition && self.regresses(Defect::ShadowStackInX18) =>
            {
                Some(format!("{} keeps the shadow call stack in another register", self.target))
            }
            _ => self.lasting_fault(feature::of_attribute(place, attribute)),
        }
    }

    fn list_fault(&self, module: &Module, list: AttrList, is_definition: bool) -> Option<String> {
        module.attrs[list].sets().find_map(|(place, set)| {
            module.attrs[set].iter().find_map(|attribute| self.attribute_fault(place, attribute, is_definition))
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
        for constant in module.constants.all() {
            let mut operands = constant.kind.operands().iter().filter_map(|operand| operand.as_const());
            let inherits = operands.any(|operand| constants[operand.index()]);
            let own =
                stated_types(constant).any(|ty| types.has(ty)) || lowering.constant_fault(module, constant).is_some();
            constants.push(inherits || own);
        }
        let lists = module.attrs.all_lists().map(|list| {
            lowering.list_fault(module, list, true).is_some() || attribute_types(module, list).any(|ty| types.has(ty))
        });
        let is_scalable = |ty| {
            lowering.predates(Feature::ScalableStructsInMemory) && matches!(module.types.lanes(ty), Some((_, true)))
        };
        let (lists, scalable) = (lists.collect(), Containing::new(module, is_scalable));
        Self { module, lowering, types, scalable, constants, lists }
    }

    fn suspects_bodies(&self) -> bool {
        self.types.types().chain(self.scalable.types()).next().is_some()
            || self.constants.contains(&true)
            || self.lists.contains(&true)
    }

    fn type_fault(&self, ty: Type) -> Option<String> {
        let fault = |part| self.lowering.type_fault(self.module, part);
        fault(self.types.culprit(self.module, ty, |part| fault(part).is_some())?)
    }

    fn value_fault(&self, value: Value) -> Option<String> {
        let constant = &self.module.constants[value.as_const().filter(|id| self.constants[id.index()])?];
        (self.lowering.constant_fault(self.module, constant))
            .or_else(|| stated_types(constant).find_map(|ty| self.type_fault(ty)))
            .or_else(|| constant.kind.operands().iter().find_map(|&operand| self.value_fault(operand)))
    }

    fn list_fault(&self, list: AttrList, is_definition: bool) -> Option<String> {
        self.lists[list.index()].then_some(())?;
        (self.lowering.list_fault(self.module, list, is_definition))
            .or_else(|| attribute_types(self.module, list).find_map(|ty| self.type_fault(ty)))
    }

    fn is_in_first_space(&self, pointer: Value) -> bool {
        let operands = self.module.constants.get(pointer).map_or(&[][..], |constant| constant.kind.operands());
        self.module.types.address_space(self.module.constant_type(pointer)).is_none_or(|space| space == 0)
            && operands.iter().all(|&operand| self.is_in_first_space(operand))
    }

    fn global_faults(&self, data: &GlobalData) -> impl Iterator<Item = String> {
        let lowering = self.lowering;
        let own = match &data.kind {
            GlobalKind::Function(function) => self.list_fault(function.attrs, function.defined),
            GlobalKind::Variable(variable)
                if variable.sanitizers & Sanitizer::MemTag.code() as u8 != 0
                    && lowering.regresses(Defect::NoTaggedGlobals) =>
            {
                Some(format!("{} does not tag the memory of a variable with `sanitize_memtag`", lowering.target))
            }
            GlobalKind::Variable(variable) => {
                let mut attributes = self.module.attrs[variable.attrs].iter();
                attributes.find_map(|attribute| lowering.attribute_fault(Places::FUNCTION, attribute, true))
            }
            &GlobalKind::IFunc { resolver }
                if !self.is_in_first_space(resolver) || self.module.types.address_space(data.ty) != Some(0) =>
            {
                lowering.feature_fault(Some(Feature::IFuncSpaces))
            }
            _ => None,
        };
        let content = [data.content, data.ty].into_iter().find_map(|ty| self.type_fault(ty));
        let operands = content.or_else(|| data.operands().find_map(|operand| self.value_fault(operand)));
        let properties =
            feature::of_global(self.module, data).filter_map(|feature| lowering.lasting_fault(Some(feature)));
        own.into_iter().chain(operands).chain(properties)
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
            .or_else(|| self.list_fault(body.call(inst)?.site.attrs, false))
            .or_else(|| {
                let ty = in_memory.filter(|&ty| self.scalable.has(ty) && self.module.types.is_aggregate(ty))?;
                let construct = format_args!("`{}` in memory", spell_type(self.module, ty));
                Some(self.lowering.needs(construct, Feature::ScalableStructsInMemory))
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
