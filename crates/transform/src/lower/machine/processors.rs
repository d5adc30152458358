//! The processor and the features that a function is compiled for, in the words of the target's back end.
//!
//! An old back end ignores a name that it does not know, and with it all that the name implies. So both versions'
//! tables are followed, and whatever the old one would leave off is asked for by name.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Arch, AttrSet, Attribute, FloatKind, Module, Version};

use crate::lower::defect::Defect;
use crate::lower::{Lowering, fate, tables};
use crate::{Action, Obstacle, Outcome};

const PROCESSOR: &str = "target-cpu";
const TUNING: &str = "tune-cpu";
const FEATURES: &str = "target-features";

/// Features with their older names.
const RENAMED: &[(&str, &str)] = &[
    ("aarch64.flagm", "fmi"),
    ("aarch64.pauth", "pa"),
    ("aarch64.reserve-lr-for-ra", "reserve-x30"),
    ("aarch64.sme-f64f64", "sme-f64"),
    ("aarch64.sme-i16i64", "sme-i64"),
    ("aarch64.sve-b16b16", "b16b16"),
    ("arm.read-tp-tpidruro", "read-tp-hard"),
    ("wasm.fp16", "half-precision"),
    ("x86.avx10.1", "avx10.1-512"),
    ("x86.avx10.2", "avx10.2-512"),
    ("x86.retpoline-indirect-branches", "retpoline"),
    ("x86.retpoline-indirect-calls", "retpoline"),
];

/// The features that harden code, reserve registers or change the ABI. Any other only allows or prefers instructions.
const ESSENTIAL: &[&str] = &[
    "harden-sls-*",
    "lvi-*",
    "seses",
    "rop-protect",
    "privileged",
    "experimental-zicfilp",
    "execute-only",
    "fix-cmse-*",
    "tagged-globals",
    "reserve-*",
    "call-saved-*",
    "tpidr*",
    "read-tp-*",
    "aapcs-frame-chain*",
    "soft-float",
    "strict-align",
    "forced-atomics",
    "efpu2",
    "xgot",
    "unaligned-symbols",
    "exact-asm",
];

/// Processors that are numbered so that each can do all that the lower ones can, as `sm_90` and `sm_80` are.
const SERIES: &[&str] = &["nvvm.sm_", "nvvm.+ptx", "ppc.pwr", "s390.z", "s390.arch", "hexagon.hexagonv", "bpf.v"];

pub(super) fn translate(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let Some(back_end) = tables::back_end(lowering.triple.arch) else { return };
    let (new, old) =
        (BackEnd { name: back_end, version: lowering.source }, BackEnd { name: back_end, version: lowering.target });
    if lowering.source == lowering.target || !old.exists() {
        return;
    }
    let is_quad = |ty| module.types.float_kind(ty) == Some(FloatKind::Fp128);
    let needs_mmx = lowering.regresses(Defect::QuadNeedsMmx) && module.types.all().any(is_quad);
    let translator = Translator { lowering, new, old, needs_mmx };
    let mut known = HashMap::<[Option<bstr::BString>; 3], Translation>::default();
    let mut sets = HashMap::<AttrSet, (AttrSet, Vec<String>)>::default();
    for function in module.order.clone() {
        if module[function].function().is_none() || module[function].is_reserved() {
            continue;
        }
        let (attrs, set) = (&module.attrs, module.function_attrs(function));
        let (new, faults) = sets.entry(set).or_insert_with(|| {
            let asked = [PROCESSOR, TUNING, FEATURES].map(|key| attrs.string(set, key).map(Into::into));
            let translation = known.entry(asked).or_insert_with_key(|asked| {
                let [processor, tuning, features] =
                    asked.each_ref().map(|text| text.as_ref().map(|text| text.to_str_lossy()));
                translator.translate(
                    processor.as_deref(),
                    tuning.as_deref(),
                    features.as_deref().unwrap_or(""),
                    outcome,
                )
            });
            let rest = [PROCESSOR, TUNING, FEATURES].into_iter().fold(set, |set, key| attrs.without_string(set, key));
            (attrs.set(attrs[rest].iter().chain(&translation.attributes).cloned()), translation.faults.clone())
        });
        if !module[function].is_declaration() {
            outcome.refuse_all(faults.iter().map(|fault| Obstacle::at(module, function, None, fault)));
        }
        module.set_function_attrs(function, *new);
    }
}

/// What one version's back end knows.
#[derive(Clone, Copy)]
struct BackEnd {
    name: &'static str,
    version: Version,
}

type Features = BTreeSet<&'static str>;

impl BackEnd {
    fn exists(self) -> bool {
        tables::PROCESSORS.has_any(format!("{}.", self.name).as_bytes(), self.version)
    }

    /// The features that a processor, or a feature with its `+`, implies directly. `None` if it is not known.
    fn implied(self, name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        let content = tables::PROCESSORS.content(format!("{}.{name}", self.name).as_bytes(), self.version)?;
        Some(content.split(',').filter(|feature| !feature.is_empty()))
    }

    fn knows(self, name: &str) -> bool {
        self.implied(name).is_some()
    }

    fn has_feature(self, feature: &str) -> bool {
        self.knows(&format!("+{feature}"))
    }

    /// Adds all that a processor, or a feature with its `+`, implies.
    fn add_implied(self, name: &str, on: &mut Features) {
        for feature in self.implied(name).into_iter().flatten() {
            if on.insert(feature) {
                self.add_implied(&format!("+{feature}"), on);
            }
        }
    }

    /// A feature with all that it implies, or nothing if it is not known.
    fn closure(self, feature: &str) -> Features {
        let mut on = Features::new();
        let name = format!("{}.+{feature}", self.name);
        if let Some(row) = tables::PROCESSORS.name(name.as_bytes(), self.version) {
            on.insert(&row[row.len() - feature.len()..]);
            self.add_implied(&format!("+{feature}"), &mut on);
        }
        on
    }

    /// What is on after a list such as `+avx,-sse4.2`. Turning a feature off also turns off all that imply it.
    fn apply(self, list: &[&str], mut on: Features) -> Features {
        for entry in list {
            match entry.split_at_checked(1) {
                Some(("+", feature)) => on.extend(self.closure(feature)),
                Some((_, feature)) if on.contains(feature) => on.retain(|other| !self.closure(other).contains(feature)),
                _ => {}
            }
        }
        on
    }

    /// The highest name below this one in its series that is known.
    fn predecessor(self, name: &str) -> Option<String> {
        let starts = SERIES.iter().filter_map(|series| series.strip_prefix(self.name)?.strip_prefix('.'));
        let (start, rest) = starts.filter_map(|start| Some((start, name.strip_prefix(start)?))).next()?;
        let number: u16 = rest.trim_end_matches(char::is_alphabetic).parse().ok()?;
        (0..=number).rev().map(|lower| format!("{start}{lower}")).find(|lower| self.knows(lower))
    }
}

#[derive(Default)]
struct Translation {
    attributes: Vec<Attribute>,
    faults: Vec<String>,
}

struct Translator<'a> {
    lowering: &'a Lowering,
    new: BackEnd,
    old: BackEnd,
    needs_mmx: bool,
}

impl Translator<'_> {
    fn translate(
        &self,
        processor: Option<&str>,
        tuning: Option<&str>,
        list: &str,
        outcome: &mut Outcome,
    ) -> Translation {
        let (new, old) = (self.new, self.old);
        let mut translation = Translation::default();
        let list: Vec<_> = list.split(',').filter(|entry| entry.starts_with(['+', '-'])).collect();
        let stand_in = processor.and_then(|processor| self.processor(processor, &mut translation, outcome));
        translation.attributes.extend(stand_in.iter().map(|name| Attribute::string(PROCESSOR, name.as_str())));
        match tuning {
            Some(name) if name.is_empty() || old.knows(name) => {
                translation.attributes.push(Attribute::string(TUNING, name))
            }
            Some(name) => outcome.dropped(name.to_owned()),
            None => {}
        }

        let [mut of_processor, mut of_stand_in] = [Features::new(), Features::new()];
        new.add_implied(processor.unwrap_or(""), &mut of_processor);
        old.add_implied(stand_in.as_deref().unwrap_or(""), &mut of_stand_in);
        let wanted = new.apply(&list, of_processor);
        // A processor that both know is the same machine, whatever each version believes about it.
        let asked = if stand_in.as_deref() == processor { new.apply(&list, Features::new()) } else { wanted.clone() };

        let mut entries = Vec::new();
        for &entry in &list {
            entries.extend(self.entry(entry, &wanted, &mut translation, outcome));
        }
        let mut on = old.apply(&entries.iter().map(String::as_str).collect::<Vec<_>>(), of_stand_in);
        let is_off = |feature: &&str| {
            list.iter().any(|entry| entry.strip_prefix('-') == Some(feature)) && !wanted.contains(feature)
        };
        let mut missing: Vec<_> = asked.iter().map(|&feature| (feature, old.closure(feature))).collect();
        missing.sort_by_key(|(_, closure)| std::cmp::Reverse(closure.len()));
        for (feature, closure) in missing {
            if !closure.is_empty() && !on.contains(feature) && !closure.iter().any(is_off) && !self.is_harmful(feature)
            {
                entries.push(format!("+{feature}"));
                on.extend(closure);
            }
        }
        entries.extend(self.additions(&wanted).into_iter().map(String::from));
        if !entries.is_empty() {
            translation.attributes.push(Attribute::string(FEATURES, entries.join(",")));
        }
        translation
    }

    /// The processor itself if the target knows it, or else one whose instructions it has.
    fn processor(&self, name: &str, translation: &mut Translation, outcome: &mut Outcome) -> Option<String> {
        if name.is_empty() || self.old.knows(name) {
            return Some(name.into());
        }
        let triple = &self.lowering.triple;
        let baseline = match triple.arch {
            // Each of these has an encoding of its own.
            Arch::AmdGcn | Arch::R600 => {
                translation.faults.push(format!("{} does not know the processor {name:?}", self.lowering.target));
                return None;
            }
            Arch::X86_64 => "x86-64",
            Arch::X86 => "i686",
            Arch::RiscV32 => "generic-rv32",
            Arch::RiscV64 => "generic-rv64",
            Arch::LoongArch32 => "generic-la32",
            Arch::LoongArch64 => "generic-la64",
            Arch::PowerPc64 if triple.arch_name().ends_with(b"le") => "ppc64le",
            Arch::PowerPc64 => "ppc64",
            Arch::Mips => "mips32",
            Arch::Mips64 => "mips64",
            Arch::Avr => "avr1",
            _ => "generic",
        };
        outcome.lowered(name.to_owned());
        self.old.predecessor(name).or_else(|| self.old.knows(baseline).then(|| baseline.into()))
    }

    /// What stands for `+feature` or `-feature` in the target's list.
    fn entry(
        &self,
        entry: &str,
        wanted: &Features,
        translation: &mut Translation,
        outcome: &mut Outcome,
    ) -> Option<String> {
        let (sign, feature) = entry.split_at(1);
        let is_on = sign == "+" && (wanted.contains(feature) || !self.new.has_feature(feature));
        if is_on && feature == "simd128" && self.lowering.regresses(Defect::DraftSimd) {
            translation
                .faults
                .push(format!("{} encodes the instructions of `+simd128` by a draft", self.lowering.target));
        }
        if self.old.has_feature(feature) && !self.is_harmful(feature) {
            return Some(entry.into());
        } else if !is_on {
            return None;
        }
        let full_name = format!("{}.{feature}", self.old.name);
        let renamed = RENAMED.iter().find(|&&(new, old)| new == full_name && self.old.has_feature(old));
        if let Some(older) = renamed.map(|(_, old)| format!("+{old}")).or_else(|| self.old.predecessor(entry)) {
            outcome.count(Action::Restated.keyword(entry.to_owned()), 1);
            return Some(older);
        }
        if full_name == "s390.backchain" {
            translation.attributes.push(Attribute::string("backchain", ""));
        } else if ESSENTIAL.iter().any(|pattern| fate::fits(pattern, feature.as_bytes())) {
            translation.faults.push(format!("{} does not know the target feature {entry:?}", self.lowering.target));
        } else {
            outcome.dropped(entry.to_owned());
        }
        None
    }

    /// Whether the target knows a feature, but does harm with it.
    fn is_harmful(&self, feature: &str) -> bool {
        feature == "multivalue" && self.lowering.regresses(Defect::MultivalueChangesAbi)
    }

    /// What the target must be told, and the module's own version takes for granted.
    fn additions(&self, wanted: &Features) -> Vec<&'static str> {
        let mut added = Vec::new();
        if self.needs_mmx {
            added.push("+mmx");
        }
        if wanted.contains("avx512f") && self.lowering.regresses(Defect::NeedsEvex512) {
            added.push("+evex512");
        }
        // An FPU used to be a revision with limits, and is now a name for each combination.
        if self.lowering.regresses(Defect::FpuHasLimits) && (wanted.contains("vfp2sp") || wanted.contains("vfp2d16sp"))
        {
            let revisions = [("fp-armv8d16sp", "+fp-armv8"), ("vfp4d16sp", "+vfp4"), ("vfp3d16sp", "+vfp3")];
            added.push(revisions.into_iter().find(|(least, _)| wanted.contains(least)).map_or("+vfp2", |(_, old)| old));
            added.push(if wanted.contains("d32") { "-d16" } else { "+d16" });
            added.push(if wanted.contains("fp64") { "-fp-only-sp" } else { "+fp-only-sp" });
        }
        added
    }
}
