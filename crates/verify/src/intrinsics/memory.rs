//! Intrinsics that take pointers, and hints.

use bstr::ByteSlice;
use pointee_ir::Intrinsic::{self, *};
use pointee_ir::attribute::{Places, Shape};
use pointee_ir::{AttrKind, AttrValue, ConstKind, Value, Vocabulary};

use super::IntrinsicCall;
use crate::fault::Check;
use crate::rule::Rule;

impl IntrinsicCall<'_> {
    pub(super) fn memory(&self, intrinsic: Intrinsic) -> Check {
        let (module, types, arguments) = (self.module, self.types, self.call.arguments);
        match (intrinsic, arguments) {
            (LifetimeStart | LifetimeEnd, &[object]) => {
                let is_poison = self.kind_of(object) == Some(&ConstKind::Poison);
                ensure!(
                    self.is_alloca(object) || is_poison || self.maker(object) == Some(StructuredAlloca),
                    "a lifetime belongs to an `alloca`"
                );
            }
            (MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic, _) => self.atomic_elements(2)?,
            (MemsetElementUnorderedAtomic, _) => self.atomic_elements(1)?,
            (ExperimentalMemsetPattern, _) => self.sized(self.given(1), "a pattern")?,
            (MaskedLoad | MaskedGather, [_, _, _, _]) => self.mask_alignment(1, intrinsic == MaskedGather)?,
            (MaskedStore | MaskedScatter, [_, _, _, _]) => self.mask_alignment(2, intrinsic == MaskedScatter)?,
            (Prefetch, _) => {
                self.at_most(1, 1)?;
                self.at_most(2, 3)?;
                self.at_most(3, if self.rules.has(Rule::PrefetchCaches) { 1 } else { u64::MAX })?;
            }
            (InvariantStart, _) => {
                forbid!(
                    self.rules.has(Rule::InvariantSizes) && self.signed_literal(0) < Some(-1),
                    "the size must be -1 or more"
                )
            }

            (Ptrmask, _) if self.rules.has(Rule::PointerMaskWidths) => {
                ensure!(types.address_space(self.result).is_some(), "only pointers can be masked");
                self.expect_type("the mask", self.given(1), module.index_type(self.result))?;
            }
            (ThreadPointer, _) if self.origin.has(Rule::ThreadPointerSpaces) => {
                let space = module.data_layout().global_space;
                ensure!(
                    types.address_space(self.result) == Some(space),
                    "the thread pointer is in address space {space}"
                );
            }
            (ThreadlocalAddress, &[variable]) if self.rules.has(Rule::ThreadLocalOperands) => {
                let is_local = variable.as_global().is_some_and(|global| module[global].thread_local.is_some());
                ensure!(is_local, "the argument must be a thread-local global");
            }
            (ExperimentalNoaliasScopeDecl, &[list]) => {
                let list = module.metadata.operand_node(list).filter(|&list| self.elements(list).len() == 1);
                self.scope_list(need!(list, "the argument must be a list of one scope"))?;
            }
            (RelocNone, _) => ensure!(self.string(0).is_some(), "the argument must be a string"),
            (Assume, &[condition]) if !self.call.site.bundles.is_empty() && self.rules.has(Rule::AssumeBundles) => {
                forbid!(
                    self.rules.has(Rule::AssumeBundlesAlone) && module.as_unsigned(condition) != Some(1),
                    "an assumption with bundles must assume `true`"
                );
                self.call.bundles().try_for_each(|(bundle, inputs)| self.assumption(&bundle.tag, inputs))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The first `pointers` arguments are accessed in atomic elements.
    fn atomic_elements(&self, pointers: usize) -> Check {
        let size =
            need!(self.literal(3).filter(|size| size.is_power_of_two()), "the element size must be a power of two");
        for index in 0..pointers {
            let align = self.argument_attribute(self.call, index, AttrKind::Align);
            let is_aligned = matches!(align, Some(&AttrValue::Int(bytes)) if bytes >= size);
            ensure!(is_aligned, "argument {} needs an `align` of at least {size}", index + 1);
        }
        Ok(())
    }

    fn mask_alignment(&self, index: usize, may_be_zero: bool) -> Check {
        let fits = self.literal(index).is_none_or(|align| align.is_power_of_two() || align == 0 && may_be_zero);
        ensure!(fits || self.rules.lacks(Rule::MaskedAlignments), "the alignment must be a power of two");
        Ok(())
    }

    fn assumption(&self, tag: &[u8], inputs: &[Value]) -> Check {
        let is_pointer = |&input: &Value| self.types.is_pointer(self.type_of(input));
        let is_integer = |&input: &Value| self.types.int_bits(self.type_of(input)).is_some();
        let kind = AttrKind::from_keyword(tag);
        let fits = match (kind, inputs) {
            (None, _) if tag == b"ignore" => true,
            (None, [one, other]) if tag == b"separate_storage" && self.rules.has(Rule::SeparateStorage) => {
                is_pointer(one) && is_pointer(other)
            }
            (None, _) => false,
            (Some(AttrKind::Align), [pointer, numbers @ ..]) => {
                is_pointer(pointer) && (1..=2).contains(&numbers.len()) && numbers.iter().all(is_integer)
            }
            (Some(AttrKind::Dereferenceable), [pointer, size]) if self.rules.has(Rule::DereferenceableBundles) => {
                is_pointer(pointer) && is_integer(size)
            }
            (Some(kind), _) if kind.shape() == Shape::Int => {
                matches!(*inputs, [_, number] if self.is_int_literal(number))
            }
            (Some(kind), _) => inputs.len() == usize::from(kind.places().contains(Places::PARAM)),
        };
        ensure!(fits, "{:?} with these inputs is nothing that can be assumed", tag.as_bstr());
        Ok(())
    }
}
