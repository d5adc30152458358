//! When LLVM's verifier came to admit each DWARF operation and tag. Its parser knew most of the names long before.

#![allow(non_upper_case_globals, reason = "spelled as in the text format")]

use super::NodeKind::{self, *};
use super::dwarf::*;
use crate::Version;

/// The first version that admits an operation in a `DIExpression`, if any does.
pub fn operation_since(operation: u64) -> Option<Version> {
    Some(Version(match operation {
        DW_OP_constu | DW_OP_plus_uconst | DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod | DW_OP_or
        | DW_OP_and | DW_OP_xor | DW_OP_shl | DW_OP_shr | DW_OP_shra | DW_OP_deref | DW_OP_xderef | DW_OP_lit0
        | DW_OP_not | DW_OP_dup | DW_OP_swap | DW_OP_stack_value => 3,
        DW_OP_deref_size => 9,
        DW_OP_reg0..=DW_OP_regx | DW_OP_bregx => 10,
        DW_OP_push_object_address => 11,
        DW_OP_consts | DW_OP_over => 12,
        DW_OP_eq..=DW_OP_ne => 17,
        DW_OP_abs | DW_OP_neg | DW_OP_rot => 22,
        DW_OP_LLVM_fragment.. => OPERATIONS.by_value(operation)?.versions.first.0,
        _ => return None,
    }))
}

/// The first version that admits a tag on a kind of node, if any does.
pub fn tag_since(kind: NodeKind, tag: u64) -> Option<Version> {
    Some(Version(match (kind, tag) {
        (DerivedType, DW_TAG_typedef | DW_TAG_pointer_type | DW_TAG_ptr_to_member_type | DW_TAG_reference_type)
        | (DerivedType, DW_TAG_rvalue_reference_type | DW_TAG_const_type | DW_TAG_volatile_type)
        | (DerivedType, DW_TAG_restrict_type | DW_TAG_atomic_type | DW_TAG_member | DW_TAG_inheritance)
        | (DerivedType, DW_TAG_friend)
        | (CompositeType, DW_TAG_array_type | DW_TAG_structure_type | DW_TAG_union_type)
        | (CompositeType, DW_TAG_enumeration_type | DW_TAG_class_type | DW_TAG_variant_part)
        | (BasicType | FixedPointType, DW_TAG_base_type)
        | (BasicType, DW_TAG_unspecified_type)
        | (TemplateValueParameter, DW_TAG_template_value_parameter | DW_TAG_GNU_template_template_param)
        | (TemplateValueParameter, DW_TAG_GNU_template_parameter_pack)
        | (ImportedEntity, DW_TAG_imported_module | DW_TAG_imported_declaration)
        | (Generic, 1..) => 3,
        (BasicType | StringType, DW_TAG_string_type) => 12,
        (DerivedType, DW_TAG_set_type) => 13,
        (DerivedType, DW_TAG_immutable_type) | (CompositeType, DW_TAG_namelist) => 14,
        (DerivedType, DW_TAG_variable) => 18,
        (DerivedType, DW_TAG_LLVM_ptrauth_type | DW_TAG_template_alias) => 19,
        (CompositeType, DW_TAG_variant) => 21,
        _ => return None,
    }))
}
