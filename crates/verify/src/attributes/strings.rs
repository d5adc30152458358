//! The string attributes whose values LLVM checks.

use bstr::ByteSlice;
use pointee_ir::{AttrKind, AttrSet, Attribute, BStr, Feature, Signature};

use super::function::allocation;
use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

/// Each key that takes a boolean, with the rule that insists.
const BOOLEANS: &[(&str, Rule)] = &[
    ("less-precise-fpmad", Rule::BooleanOptions),
    ("no-infs-fp-math", Rule::BooleanOptions),
    ("no-nans-fp-math", Rule::BooleanOptions),
    ("no-signed-zeros-fp-math", Rule::BooleanOptions),
    ("no-jump-tables", Rule::BooleanOptions),
    ("no-inline-line-tables", Rule::BooleanOptions),
    ("profile-sample-accurate", Rule::BooleanOptions),
    ("use-sample-profile", Rule::BooleanOptions),
    ("branch-target-enforcement", Rule::BranchProtectionValues),
    ("branch-protection-pauth-lr", Rule::BooleanProtections),
    ("guarded-control-stack", Rule::BooleanProtections),
    ("loader-replaceable", Rule::BooleanPatching),
    ("marked_for_windows_hot_patching", Rule::BooleanPatching),
    ("allow_direct_access_in_hot_patch_function", Rule::BooleanPatching),
];

/// Groups of keys that exclude each other, each after the `aarch64_` that they all start with.
const EXCLUSIVE: &[(Rule, &[&str])] = &[
    (Rule::OneStreamingMode, &["pstate_sm_enabled", "pstate_sm_compatible"]),
    (Rule::OneZaState, &["new_za", "in_za", "out_za", "inout_za", "preserves_za", "za_state_agnostic"]),
    (Rule::OneZt0State, &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0", "za_state_agnostic"]),
];

fn number(text: &[u8]) -> Option<u32> {
    text.to_str().ok().filter(|text| !text.starts_with('+'))?.parse().ok()
}

fn is_denormal_mode(value: &[u8]) -> bool {
    let is_mode = |mode: &[u8]| matches!(mode, b"" | b"ieee" | b"preserve-sign" | b"positive-zero" | b"dynamic");
    value.splitn_str(2, ",").all(is_mode)
}

impl Checker<'_> {
    fn strings(&self, set: AttrSet) -> impl Iterator<Item = (&[u8], &BStr)> {
        self.module.attrs[set].iter().filter_map(|attribute| match attribute {
            Attribute::String { key, value } => Some((key.as_slice(), value.as_bstr())),
            Attribute::Known(..) => None,
        })
    }

    pub(super) fn boolean_strings(&self, set: AttrSet) -> Check {
        for (key, value) in self.strings(set).filter(|(_, value)| !matches!(value.as_bytes(), b"" | b"true" | b"false"))
        {
            let is_boolean = BOOLEANS.iter().any(|&(boolean, rule)| boolean.as_bytes() == key && self.rules.has(rule));
            forbid!(is_boolean, "{:?} must be true or false, not {value:?}", key.as_bstr());
        }
        Ok(())
    }

    pub(super) fn function_strings(&self, set: AttrSet) -> Check {
        for (key, value) in self.strings(set) {
            let text = value.as_bytes();
            let (rule, fits) = match key {
                b"frame-pointer" => (
                    Rule::FramePointerValues,
                    match text {
                        b"reserved" => self.rules.has(Feature::ReservedFramePointers),
                        b"non-leaf-no-reserve" => self.rules.has(Feature::UnreservedFramePointers),
                        _ => matches!(text, b"all" | b"non-leaf" | b"none"),
                    },
                ),
                b"patchable-function-prefix" | b"patchable-function-entry" => {
                    (Rule::PatchableCounts, number(text).is_some())
                }
                b"warn-stack-size" => (Rule::StackSizeLimits, number(text).is_some()),
                b"sign-return-address" => {
                    (Rule::BranchProtectionValues, matches!(text, b"all" | b"non-leaf" | b"none"))
                }
                b"sign-return-address-key" => (Rule::BranchProtectionValues, matches!(text, b"a_key" | b"b_key")),
                b"denormal-fp-math" | b"denormal-fp-math-f32" => (Rule::DenormalModes, is_denormal_mode(text)),
                b"patchable-function-entry-section" | b"alloc-variant-zeroed" => {
                    (Rule::NamesAreNotEmpty, !text.is_empty())
                }
                b"target-features" => (
                    Rule::SignedFeatures,
                    text.is_empty() || text.split_str(",").all(|feature| matches!(feature, [b'+' | b'-', ..])),
                ),
                _ => continue,
            };
            ensure!(fits || self.rules.lacks(rule), "{:?} cannot be {value:?}", key.as_bstr());
        }
        let has = |key| self.module.attrs.string(set, key).is_some();
        let is_unsigned = has("sign-return-address-key") && !has("sign-return-address");
        forbid!(
            is_unsigned && self.rules.has(Rule::SigningKeysNeedScopes),
            "\"sign-return-address-key\" needs \"sign-return-address\""
        );
        for (_, group) in EXCLUSIVE.iter().filter(|&&(rule, _)| self.rules.has(rule)) {
            let is_member =
                |key: &[u8]| group.iter().any(|member| Some(member.as_bytes()) == key.strip_prefix(b"aarch64_"));
            let mut members = self.strings(set).filter(|(key, _)| is_member(key)).map(|(key, _)| key.as_bstr());
            if let (Some(one), Some(other)) = (members.next(), members.next()) {
                fail!("{one:?} and {other:?} exclude each other");
            }
        }
        Ok(())
    }

    /// Checks the strings that speak of the signature, and returns whether there are any.
    pub(super) fn signature_strings(&self, set: AttrSet, signature: &Signature) -> Check<bool> {
        let mut any = false;
        for (key, value) in self.strings(set) {
            match key {
                b"vector-function-abi-variant" if self.rules.has(Rule::VectorVariants) => {
                    ensure!(
                        is_vector_variant(value, signature.params.len()),
                        "{value:?} is no name of a vector variant"
                    );
                }
                b"alloc-variant-zeroed" if self.rules.has(Rule::ZeroingVariants) => {
                    self.zeroing_variant(set, signature, value)?
                }
                b"modular-format" if self.rules.has(Rule::ModularFormats) => {
                    let parts: Vec<_> = value.split_str(",").collect();
                    let &[_, _, first, _, _, ..] = &parts[..] else { fail!("\"modular-format\" needs five parts") };
                    let arguments = 1..=signature.params.len() as u32 + u32::from(signature.variadic);
                    let fits = number(first).is_some_and(|first| arguments.contains(&first));
                    ensure!(fits, "the third part of \"modular-format\" must number an argument");
                }
                _ => continue,
            }
            any = true;
        }
        Ok(any)
    }

    fn zeroing_variant(&self, set: AttrSet, signature: &Signature, name: &BStr) -> Check {
        let (module, attrs) = (self.module, &self.module.attrs);
        let variant = module.find(name).map(|global| &module[global]);
        let Some((variant, function)) = variant.and_then(|data| Some((data, data.function()?))) else { return Ok(()) };
        let its_set = attrs[function.attrs].function;
        let family = attrs.string(set, "alloc-family");
        ensure!(family.is_none() || family == attrs.string(its_set, "alloc-family"), "{name:?} is of another family");
        let zeroes = attrs.int(its_set, AttrKind::AllocKind).is_some_and(|kind| kind & allocation::ZEROED != 0);
        ensure!(zeroes, "the zeroing variant {name:?} lacks `allockind(\"zeroed\")`");
        ensure!(self.types.signature(variant.content) == Some(signature), "{name:?} has another signature");
        Ok(())
    }
}

/// `_ZGV`, the instruction set, the mask, the length, the parameters, `_` and the scalar function's name.
fn is_vector_variant(name: &[u8], params: usize) -> bool {
    let after_isa = name.strip_prefix(b"_ZGV").and_then(|rest| rest.strip_prefix(b"_LLVM_").or(rest.get(1..)));
    let Some([b'M' | b'N', b'x' | b'1'..=b'9', rest @ ..]) = after_isa else { return false };
    let count = |parameters: &[u8]| parameters.iter().filter(|letter| b"vulRLU".contains(letter)).count();
    rest.split_once_str("_").is_some_and(|(parameters, scalar)| count(parameters) == params && !scalar.is_empty())
}
