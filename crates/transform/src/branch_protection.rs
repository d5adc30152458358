//! Arm's landing pads and signed return addresses, which LLVM has been asked for in three ways.
//!
//! At first a function asked by having an attribute. Then the module's flags gave a default, which an attribute's
//! value overrode. Now it is the attribute's presence again, and the flags only mark the object. A marked object whose
//! functions lack their landing pads traps, so each function is told in the way that its version listens to.

use pointee_ir::attribute::AttrListData;
use pointee_ir::{Arch, AttrSet, Attribute, Feature, Module, Version};

use crate::attribute_lists::edit_lists;

const LANDING_PADS: &str = "branch-target-enforcement";
const SIGNING: &str = "sign-return-address";
const SIGNING_KEY: &str = "sign-return-address-key";
/// The attributes that are on or off, each with a module flag of its name.
const SWITCHES: [&str; 3] = [LANDING_PADS, "branch-protection-pauth-lr", "guarded-control-stack"];

/// Says for version `to` what the module says for its own version `from`. Returns how many functions changed.
pub(crate) fn restate(module: &mut Module, from: Version, to: Version) -> usize {
    let has_defaults = [from, to].map(|version| version.has(Feature::ProtectionDefaults));
    if !matches!(module.triple.arch, Arch::AArch64 | Arch::Arm) || has_defaults[0] == has_defaults[1] {
        return 0;
    }
    let defaults = flagged_attributes(module);
    let is_switch =
        |attribute: &Attribute| attribute.string_key().is_some_and(|key| SWITCHES.iter().any(|own| key == own));
    if defaults.is_empty() && !module.attrs.all().any(is_switch) {
        return 0;
    }
    edit_lists(module, |module, bearer| {
        // Declarations and calls carry the attributes too, and the verifier reads them.
        let defaults =
            if bearer.call.is_none() && !module[bearer.function].is_declaration() { &defaults[..] } else { &[] };
        let list = &module.attrs[bearer.list];
        let function = if has_defaults[0] {
            spell_out(module, list.function, defaults)
        } else {
            overriding(module, list.function, defaults)
        };
        if function == list.function {
            bearer.list
        } else {
            module.attrs.list(AttrListData { function, ..list.clone() })
        }
    })
}

/// The attributes that the module's flags stand for.
fn flagged_attributes(module: &Module) -> Vec<Attribute> {
    let is_set = |key| module.flag_int(key).is_some_and(|value| value != 0);
    let mut defaults: Vec<_> =
        SWITCHES.into_iter().filter(|&key| is_set(key)).map(|key| Attribute::string(key, "")).collect();
    if is_set(SIGNING) {
        defaults.push(Attribute::string(SIGNING, if is_set("sign-return-address-all") { "all" } else { "non-leaf" }));
        defaults.push(Attribute::string(
            SIGNING_KEY,
            if is_set("sign-return-address-with-bkey") { "b_key" } else { "a_key" },
        ));
    }
    defaults
}

/// Adds the defaults, and then keeps a switch only if it is on.
fn spell_out(module: &Module, set: AttrSet, defaults: &[Attribute]) -> AttrSet {
    let attrs = &module.attrs;
    let mut set = attrs.set(defaults.iter().chain(&attrs[set]).cloned());
    for key in SWITCHES {
        match attrs.string(set, key) {
            Some(value) if value == "false" => set = attrs.without_string(set, key),
            Some(_) => set = attrs.with(set, Attribute::string(key, "")),
            None => {}
        }
    }
    set
}

/// Gives each switch a value, and turns off what the flags would turn on.
fn overriding(module: &Module, mut set: AttrSet, defaults: &[Attribute]) -> AttrSet {
    let attrs = &module.attrs;
    let is_default = |key: &str| defaults.iter().any(|default| default.string_key().is_some_and(|own| own == key));
    for key in SWITCHES {
        match attrs.string(set, key) {
            Some(value) if value.is_empty() => set = attrs.with(set, Attribute::string(key, "true")),
            None if is_default(key) => set = attrs.with(set, Attribute::string(key, "false")),
            _ => {}
        }
    }
    if is_default(SIGNING) && attrs.string(set, SIGNING).is_none() {
        set = attrs.with(set, Attribute::string(SIGNING, "none"));
    }
    set
}
