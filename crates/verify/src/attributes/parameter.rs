//! The attributes of one parameter or result.

use pointee_ir::AttrKind::{self, *};
use pointee_ir::attribute::{Places, Shape};
use pointee_ir::{AttrSet, AttrValue, Attribute, Feature, Type, Vocabulary, feature, typing};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;
use crate::types::Abilities;

const EXCLUSIVE: &[(AttrKind, AttrKind)] = &[
    (InAlloca, ReadOnly),
    (StructRet, Returned),
    (ZExt, SExt),
    (ReadNone, ReadOnly),
    (ReadNone, WriteOnly),
    (ReadOnly, WriteOnly),
    (Writable, ReadNone),
    (Writable, ReadOnly),
];

/// The bits that stand for a class of floats.
pub(crate) const FLOAT_CLASSES: u64 = 0x3ff;

impl Checker<'_> {
    pub(super) fn value_attributes(&self, place: Places, set: AttrSet, ty: Type) -> Check {
        let attrs = &self.module.attrs;
        if set == AttrSet::EMPTY {
            return Ok(());
        }
        self.placement(place, set)?;
        if attrs[set].len() > 1 {
            self.exclusive(set, EXCLUSIVE)?;
            let has = |kind| attrs.has(set, kind);
            let passings =
                [has(ByVal), has(InAlloca), has(Preallocated), has(Nest), has(ByRef), has(StructRet) || has(InReg)];
            ensure!(
                passings.into_iter().filter(|&way| way).count() <= 1,
                "the attributes pass a parameter in two ways"
            );
            let companions = attrs[set].len() - 1 - usize::from(self.rules.has(Rule::RangesOnImmediates) && has(Range));
            forbid!(has(ImmArg) && companions > 0, "`immarg` goes with no attribute but `range`");
        }
        for attribute in &attrs[set] {
            let Attribute::Known(kind, value) = attribute else { continue };
            let is_too_new = *kind == NoFpClass
                && self.module.types.struct_body(ty).is_some()
                && self.rules.lacks(Feature::FloatClassesOfStructs);
            if typing::attribute_fits(self.module, attribute, ty) && !is_too_new {
                self.attribute_value(*kind, value, ty)?;
            } else {
                // Reading older bitcode drops these, and `align` was free to stand anywhere until LLVM 12.
                let is_dropped = self.origin < self.rules || *kind == Align && self.rules.lacks(Rule::AlignOnPointers);
                ensure!(is_dropped, "a value of type {} cannot have this `{}`", self.spell(ty), kind.keyword());
            }
        }
        Ok(())
    }

    fn attribute_value(&self, kind: AttrKind, value: &AttrValue, ty: Type) -> Check {
        let module = self.module;
        match (kind, value) {
            (Align | AlignStack, &AttrValue::Int(bytes)) => {
                let align = need!(pointee_ir::Align::from_bytes(bytes), "{bytes} is no valid alignment");
                self.alignment(Some(align))?;
            }
            (NoFpClass, &AttrValue::Int(classes)) => {
                ensure!(
                    (1..=FLOAT_CLASSES).contains(&classes),
                    "`nofpclass` needs a set of float classes, not {classes}"
                );
            }
            (Range, &AttrValue::Range(start, end)) => {
                ensure!(start != end || module.is_zero(start), "a `range` that is empty must be spelled with zeros");
            }
            (Initializes, AttrValue::RangeList(ranges)) => {
                let bounds = ranges.iter().flat_map(|&(start, end)| [start, end]);
                ensure!(
                    !ranges.is_empty() && bounds.is_sorted_by(|a, b| a < b),
                    "`initializes` needs ascending, separate ranges"
                );
            }
            (SwiftError, _) => {
                let pointee = self.types.pointee(ty);
                ensure!(
                    pointee.is_none_or(|ty| self.types.is_pointer(ty)),
                    "`swifterror` needs a pointer to a pointer"
                );
            }
            (_, &AttrValue::Type(stated)) => {
                self.ty(stated)?;
                self.points_to(format_args!("the `{}` parameter", kind.keyword()), ty, stated)?;
                self.passed_in_memory(kind, stated)?;
            }
            (_, AttrValue::None) if kind.shape() == Shape::Type => {
                let may_omit = Feature::of_stated_type(kind).is_some_and(|spellings| self.origin.has(spellings.bare));
                let pointee = need!(self.types.pointee(ty).filter(|_| may_omit), "`{}` needs a type", kind.keyword());
                self.passed_in_memory(kind, pointee)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn passed_in_memory(&self, kind: AttrKind, ty: Type) -> Check {
        if matches!(kind, ByVal | ByRef | InAlloca | Preallocated) {
            let keyword = kind.keyword();
            self.sized(ty, format_args!("`{keyword}`"))?;
            let is_huge = self.module.layout(ty).is_some_and(|layout| layout.size >= 1 << 32);
            forbid!(self.rules.has(Rule::PassableSizes) && is_huge, "`{keyword}` cannot pass 4 GiB or more");
            let on_stack = kind == ByVal && self.rules.has(Rule::LocalTargetTypes);
            forbid!(on_stack && !self.is_able_to(Abilities::BE_LOCAL, ty), "{} cannot be on the stack", self.spell(ty));
        }
        Ok(())
    }

    #[inline]
    pub fn alignment(&self, align: Option<pointee_ir::Align>) -> Check {
        self.features(feature::of_alignment(align))
    }
}
