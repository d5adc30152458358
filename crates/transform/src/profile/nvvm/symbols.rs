//! The names and properties of globals that libnvvm's verifier rejects, and that mean nothing on a device.

use foldhash::HashSet;
use pointee_ir::AttrKind::{self, *};
use pointee_ir::{BString, GlobalData, GlobalKind, Linkage, Module, attribute::Places};

use super::limits::SHARED;
use crate::{Action, Outcome};

/// The verifier rejects most of these. The hints about memory clash with those that the optimiser infers.
#[rustfmt::skip]
const REJECTED_ATTRIBUTES: &[AttrKind] = &[
    AlignStack, Builtin, JumpTable, NoBuiltin, NoImplicitFloat, NonLazyBind, NoRedZone, SafeStack, SanitizeAddress,
    SanitizeMemory, SanitizeThread, StackProtect, StackProtectReq, StackProtectStrong, UwTable,
    InaccessibleMemOnly, InaccessibleMemOrArgMemOnly, WriteOnly,
];

pub(super) fn adapt(module: &mut Module, outcome: &mut Outcome) {
    for global in module.order.clone() {
        let mut data = module[global].clone();
        outcome.count(
            Action::Dropped.phrase("a property that libnvvm rejects"),
            usize::from(drop_properties(module, &mut data)),
        );
        module[global] = data;
    }
    rename(module, outcome);
}

/// Returns whether there was any.
fn drop_properties(module: &Module, data: &mut GlobalData) -> bool {
    let has_section = data.section != "llvm.metadata" && !std::mem::take(&mut data.section).is_empty();
    has_section
        | match &mut data.kind {
            GlobalKind::Function(function) => {
                let (attrs, old) = (&module.attrs, function.attrs);
                let is_rejected = |attribute: &pointee_ir::Attribute| {
                    attribute.kind().is_some_and(|kind| REJECTED_ATTRIBUTES.contains(&kind))
                };
                if attrs[attrs[old].function].iter().any(is_rejected) {
                    function.attrs = attrs.map_sets(old, |place, set| match place {
                        Places::FUNCTION => {
                            attrs.set(attrs[set].iter().filter(|attribute| !is_rejected(attribute)).cloned())
                        }
                        _ => set,
                    });
                }
                (function.attrs != old) | function.personality.take().is_some() | data.align.take().is_some()
            }
            // No device clears shared memory, and `llc` too leaves a zero out.
            GlobalKind::Variable(variable) if module.types.address_space(data.ty) == Some(SHARED) => {
                let zero = variable.initializer.as_mut().filter(|value| module.is_zero(**value));
                let is_cleared = zero.map(|zero| *zero = module.undef(data.content)).is_some();
                // A `common` variable must start as zero.
                if data.linkage == Linkage::Common {
                    data.linkage = Linkage::Weak;
                }
                is_cleared
            }
            _ => false,
        }
}

/// Spells each character that PTX has no place for as `_$_`, as `llc` does for local names.
fn rename(module: &mut Module, outcome: &mut Outcome) {
    let renamed: Vec<_> = module.globals().filter_map(|(global, data)| Some((global, valid_name(data)?))).collect();
    if renamed.is_empty() {
        return;
    }
    outcome.count(Action::Restated.phrase("the name of a symbol"), renamed.len());
    let mut taken: HashSet<BString> = module.globals().map(|(_, data)| data.name().into()).collect();
    for (global, stem) in renamed {
        let (mut name, data) = (stem.clone(), &mut module[global]);
        if !taken.insert(name.clone()) {
            let mut numbered =
                (global.index()..).map(|number| [&stem[..], format!("${number}").as_bytes()].concat().into());
            name = numbered.find(|name: &BString| taken.insert(name.clone())).unwrap_or_default();
        }
        if !data.linkage.is_local() {
            outcome.notes.push(format!("PTX cannot spell the symbol {:?}, which is now {name:?}", data.name()));
        }
        data.set_name(name);
    }
}

/// Another name for a global, if it needs one.
fn valid_name(data: &GlobalData) -> Option<BString> {
    let is_valid = |(position, &byte): (usize, &u8)| {
        byte.is_ascii_alphabetic() || matches!(byte, b'$' | b'_') || byte.is_ascii_digit() && position > 0
    };
    let bytes = || data.name().iter().enumerate();
    let spell = |(position, byte)| if is_valid((position, byte)) { std::slice::from_ref(byte) } else { b"_$_" };
    (!data.is_reserved() && !bytes().all(is_valid)).then(|| bytes().flat_map(spell).copied().collect::<Vec<_>>().into())
}
