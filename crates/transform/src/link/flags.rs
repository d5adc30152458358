//! Merges module flags, each as its behavior says.

use foldhash::{HashMap, HashSet};
use pointee_ir::FlagBehavior::{self, *};
use pointee_ir::{BString, Md, Module, ModuleFlag, Vocabulary};

use super::{Clash, Purpose, Unit};

struct Merged {
    key: BString,
    behavior: FlagBehavior,
    value: Md,
    /// The unit that the value is from.
    unit: usize,
    /// How many units have the flag.
    count: usize,
}

/// `flags` has each unit's, already in the result's metadata, where equal values have equal ids. Returns warnings.
pub(super) fn merge(
    module: &mut Module,
    units: &[Unit],
    flags: &[Vec<Md>],
    purpose: Purpose,
) -> Result<Vec<String>, Clash> {
    let (mut merged, mut places) = (Vec::<Merged>::new(), HashMap::default());
    let (mut requirements, mut warnings) = (Vec::new(), Vec::new());
    for (unit, &node) in flags.iter().enumerate().flat_map(|(unit, own)| own.iter().map(move |node| (unit, node))) {
        let ModuleFlag { behavior, key, value, .. } = module.flag_at(node).expect("the unit is valid");
        let new = Merged { key: key.into(), behavior, value, unit, count: 1 };
        if behavior == Require {
            requirements.push((node, new));
            continue;
        }
        let place = *places.entry(new.key.clone()).or_insert(merged.len());
        let Some(old) = merged.get_mut(place) else {
            merged.push(new);
            continue;
        };
        old.count += 1;
        let files = format!("in {} and in {}", units[old.unit].name, units[unit].name);
        match combine(module, old, &new) {
            Ok(Agreement::Full) => {}
            Ok(Agreement::Tolerated) => warnings.push(format!("the module flag {:?} differs {files}", new.key)),
            Err(fault) if purpose == Purpose::Program => {
                return Err(Clash(format!("the module flag {:?} {fault} {files}", new.key)));
            }
            Err(_) => {}
        }
    }
    // A unit that lacks such a flag lacks what it stands for, as with protected branches.
    let with_flags = flags.iter().filter(|own| !own.is_empty()).count();
    for flag in merged.iter_mut().filter(|flag| flag.behavior == Min && flag.count < with_flags) {
        let ty = module.constant_type(module.metadata.value(flag.value).expect("it is a number"));
        flag.value = module.metadata.add_value(module.int(ty, 0));
    }
    let mut nodes: Vec<_> = merged.iter().map(|flag| module.make_flag(flag.behavior, &flag.key, flag.value)).collect();
    let mut seen = HashSet::default();
    for (node, requirement) in requirements.into_iter().filter(|(_, requirement)| seen.insert(requirement.value)) {
        let pair = module.metadata.node(requirement.value).expect("the unit is valid");
        let key = pair.element(0).and_then(|key| module.metadata.string(key)).expect("the unit is valid");
        let flag = &merged[places[key]];
        if pair.element(1) == Some(flag.value) {
            nodes.push(node);
        } else if purpose == Purpose::Program {
            let (a, b) = (&units[requirement.unit].name, &units[flag.unit].name);
            return Err(Clash(format!("{a} requires another value of the module flag {key:?} than {b} gives it")));
        }
    }
    if !nodes.is_empty() {
        *module.named_nodes_mut(ModuleFlag::LIST) = nodes;
    }
    Ok(if purpose == Purpose::Program { warnings } else { Vec::new() })
}

enum Agreement {
    Full,
    Tolerated,
}

fn combine(module: &mut Module, old: &mut Merged, new: &Merged) -> Result<Agreement, String> {
    let differs = old.value != new.value;
    let [old_number, new_number] = [old.value, new.value].map(|value| module.metadata_int(value));
    let (behavior, is_replaced) = match (old.behavior, new.behavior) {
        (Override, Override) | (Error, Error) if differs => return Err("has different values".into()),
        (Override, _) | (Error, Error) | (Warning, Warning) => (old.behavior, false),
        (_, Override) => (Override, true),
        (Max, Max | Warning) | (Warning, Max) => (Max, new_number > old_number),
        (Min, Min | Warning) | (Warning, Min) => (Min, new_number < old_number),
        (Append, Append) | (AppendUnique, AppendUnique) => {
            let words = |list| module.metadata.node(list).expect("the unit is valid").words();
            let (mut all, mut seen) = ([words(old.value), words(new.value)].concat(), HashSet::default());
            all.retain(|&word| seen.insert(word) || old.behavior == Append);
            old.value = module.metadata.add_tuple(all);
            return Ok(Agreement::Full);
        }
        (a, b) => return Err(format!("is merged by `{}` and by `{}`", a.keyword(), b.keyword())),
    };
    let warns = differs && behavior != Override && [old.behavior, new.behavior].contains(&Warning);
    old.behavior = behavior;
    if is_replaced {
        (old.value, old.unit) = (new.value, new.unit);
    }
    Ok(if warns { Agreement::Tolerated } else { Agreement::Full })
}
