//! The string attributes whose values LLVM checks.

use bstr::ByteSlice;
use pointee_ir::{AttrKind, AttrSet, Attribute, BStr, Signature};

use super::function::allocation;
use crate::checker::Checker;
use crate::fault::Check;

/// Each key that takes a boolean, with the first version that insists.
const BOOLEANS: &[(&str, u8)] = &[
    ("less-precise-fpmad", 13),
    ("no-infs-fp-math", 13),
    ("no-nans-fp-math", 13),
    ("no-signed-zeros-fp-math", 13),
    ("no-jump-tables", 13),
    ("no-inline-line-tables", 13),
    ("profile-sample-accurate", 13),
    ("use-sample-profile", 13),
    ("branch-target-enforcement", 18),
    ("branch-protection-pauth-lr", 19),
    ("guarded-control-stack", 19),
    ("loader-replaceable", 21),
    ("marked_for_windows_hot_patching", 21),
    ("allow_direct_access_in_hot_patch_function", 21),
];

/// Groups of keys that exclude each other, each after the `aarch64_` that they all start with.
const EXCLUSIVE: &[(u8, &[&str])] = &[
    (16, &["pstate_sm_enabled", "pstate_sm_compatible"]),
    (19, &["new_za", "in_za", "out_za", "inout_za", "preserves_za", "za_state_agnostic"]),
    (18, &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0", "za_state_agnostic"]),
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
            let is_boolean = BOOLEANS.iter().any(|&(boolean, since)| boolean.as_bytes() == key && self.rules >= since);
            forbid!(is_boolean, "{:?} must be true or false, not {value:?}", key.as_bstr());
        }
        Ok(())
    }

    pub(super) fn function_strings(&self, set: AttrSet) -> Check {
        for (key, value) in self.strings(set) {
            let text = value.as_bytes();
            let (since, fits) = match key {
                b"frame-pointer" => (
                    10,
                    match text {
                        b"reserved" => self.rules >= 19,
                        b"non-leaf-no-reserve" => self.rules >= 22,
                        _ => matches!(text, b"all" | b"non-leaf" | b"none"),
                    },
                ),
                b"patchable-function-prefix" | b"patchable-function-entry" => (10, number(text).is_some()),
                b"warn-stack-size" => (13, number(text).is_some()),
                b"sign-return-address" => (18, matches!(text, b"all" | b"non-leaf" | b"none")),
                b"sign-return-address-key" => (18, matches!(text, b"a_key" | b"b_key")),
                b"denormal-fp-math" | b"denormal-fp-math-f32" => (20, is_denormal_mode(text)),
                b"patchable-function-entry-section" | b"alloc-variant-zeroed" => (21, !text.is_empty()),
                b"target-features" => {
                    (22, text.is_empty() || text.split_str(",").all(|feature| matches!(feature, [b'+' | b'-', ..])))
                }
                _ => continue,
            };
            ensure!(fits || self.rules < since, "{:?} cannot be {value:?}", key.as_bstr());
        }
        let has = |key| self.module.attrs.string(set, key).is_some();
        let is_unsigned = has("sign-return-address-key") && !has("sign-return-address");
        forbid!(is_unsigned && self.rules >= 19, "\"sign-return-address-key\" needs \"sign-return-address\"");
        for (_, group) in EXCLUSIVE.iter().filter(|&&(since, _)| self.rules >= since) {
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
                b"vector-function-abi-variant" if self.rules >= 18 => {
                    ensure!(
                        is_vector_variant(value, signature.params.len()),
                        "{value:?} is no name of a vector variant"
                    );
                }
                b"alloc-variant-zeroed" if self.rules >= 21 => self.zeroing_variant(set, signature, value)?,
                b"modular-format" if self.rules >= 22 => {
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
