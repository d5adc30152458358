//! Which unit's global each name stands for.

use foldhash::HashMap;
use pointee_ir::{
    BStr, Comdat, ComdatSelection, ConstKind, Global, GlobalData, GlobalKind, Linkage, Module, SecondaryMap, Value,
    Vocabulary,
};

use super::{Clash, Member, Purpose, Unit};

/// A name that units share.
pub(super) struct Symbol {
    /// Every global with the name, in order.
    pub members: Vec<Member>,
    /// The definition that counts, or else a declaration.
    pub winner: Member,
}

pub(super) struct Symbols {
    pub all: Vec<Symbol>,
    /// For each unit, the symbol of each global that is not the unit's own.
    ids: Vec<SecondaryMap<Global, Option<u32>>>,
    /// For each unit, whether each comdat has lost to another unit's.
    lost_comdats: Vec<SecondaryMap<Comdat, bool>>,
}

/// Whether the symbol's real definition is in another module.
pub(super) fn is_defined_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}

/// The variable or function whose bytes a global names.
pub(super) fn base_object(module: &Module, global: Global) -> Option<Global> {
    let mut value = Value::from(global);
    // The verifier has ruled out cycles.
    loop {
        value = match value.as_global() {
            Some(global) => match module[global].kind {
                GlobalKind::Alias { aliasee } => aliasee,
                _ => return Some(global),
            },
            None => *module.constants.get(value)?.kind.operands().first()?,
        };
    }
}

/// An alias is in the comdat of what it names.
pub(super) fn comdat_of(module: &Module, global: Global) -> Option<Comdat> {
    module[base_object(module, global)?].comdat
}

impl Symbols {
    pub fn resolve(units: &[Unit], purpose: Purpose) -> Result<Self, Clash> {
        let ids = units.iter().map(|unit| SecondaryMap::with_capacity(unit.module.global_bound())).collect();
        let mut symbols = Self { all: Vec::new(), ids, lost_comdats: select_comdats(units, purpose)? };
        let mut by_name = HashMap::<&BStr, u32>::default();
        for (index, unit) in units.iter().enumerate() {
            for (global, data) in unit.module.globals() {
                // The name of an intrinsic follows from its types, which may be renamed.
                if data.linkage.is_local() || data.name().is_empty() || data.intrinsic().is_some() {
                    continue;
                }
                let member = Member { unit: index, global };
                let id = *by_name.entry(data.name()).or_insert_with(|| {
                    symbols.all.push(Symbol { members: Vec::new(), winner: member });
                    symbols.all.len() as u32 - 1
                });
                let old = symbols.all[id as usize].winner;
                match symbols.replaces(units, member, old) {
                    Ok(true) => symbols.all[id as usize].winner = member,
                    Ok(false) => {}
                    Err(fault) if purpose == Purpose::Program => {
                        let (name, a, b) = (data.name(), &units[old.unit].name, &unit.name);
                        return Err(Clash(format!("{name:?} {fault} in {a} and in {b}")));
                    }
                    // The global stays its unit's own.
                    Err(_) => continue,
                }
                symbols.all[id as usize].members.push(member);
                symbols.ids[index][global] = Some(id);
            }
        }
        Ok(symbols)
    }

    pub fn id(&self, member: Member) -> Option<usize> {
        self.ids[member.unit][member.global].map(|id| id as usize)
    }

    /// The global that a use of this one means.
    pub fn winner(&self, member: Member) -> Member {
        self.id(member).map_or(member, |id| self.all[id].winner)
    }

    /// Whether a definition goes with its comdat, and leaves only a declaration.
    pub fn is_discarded(&self, units: &[Unit], member: Member) -> bool {
        let comdat = comdat_of(&units[member.unit].module, member.global);
        comdat.is_some_and(|comdat| self.lost_comdats[member.unit][comdat])
    }

    /// Whether a global takes the place of an earlier one with its name, or why the two clash.
    fn replaces(&self, units: &[Unit], new: Member, old: Member) -> Result<bool, &'static str> {
        use Linkage::*;
        let (ours, theirs) = (new.data(units), old.data(units));
        let is_absent = |member: Member| is_defined_elsewhere(member.data(units)) || self.is_discarded(units, member);
        if new == old {
            return Ok(false);
        } else if ours.linkage == Appending || theirs.linkage == Appending {
            return match (ours.linkage == theirs.linkage, is_absent(new), is_absent(old)) {
                (true, ..) | (_, true, _) => Ok(false),
                (_, _, true) => Ok(true),
                _ => Err("is `appending` in one, and is otherwise defined"),
            };
        } else if is_absent(new) {
            let says_more = theirs.linkage == ExternWeak || theirs.is_declaration() && !ours.is_declaration();
            return Ok(is_absent(old) && says_more);
        } else if is_absent(old) {
            return Ok(true);
        }
        let size = |member: Member| units[member.unit].module.size_of(member.data(units).content);
        Ok(match (ours.linkage, theirs.linkage) {
            (Common, Common) => size(new) > size(old),
            (Common, Weak | WeakOdr | LinkOnce | LinkOnceOdr) => true,
            (Weak | WeakOdr, LinkOnce | LinkOnceOdr) => true,
            (Common | Weak | WeakOdr | LinkOnce | LinkOnceOdr, _) => false,
            (_, Common | Weak | WeakOdr | LinkOnce | LinkOnceOdr) => true,
            _ => return Err("is defined both"),
        })
    }
}

/// For each unit, which of its comdats give way to another unit's.
fn select_comdats(units: &[Unit], purpose: Purpose) -> Result<Vec<SecondaryMap<Comdat, bool>>, Clash> {
    let mut lost = vec![SecondaryMap::new(); units.len()];
    let mut chosen = HashMap::<&BStr, (usize, Comdat, ComdatSelection)>::default();
    for (index, unit) in units.iter().enumerate() {
        let mut is_used = SecondaryMap::<Comdat, bool>::new();
        for comdat in unit.module.globals().filter_map(|(_, data)| data.comdat) {
            is_used[comdat] = true;
        }
        for (comdat, data) in unit.module.comdats.iter().filter(|&(comdat, _)| is_used[comdat]) {
            let entry = chosen.entry(data.name.as_ref()).or_insert((index, comdat, data.selection));
            let (earlier, their_comdat, selection) = *entry;
            if earlier == index {
                continue;
            }
            let modules = [&units[earlier].module, &unit.module];
            match select(data.name.as_ref(), modules, [selection, data.selection]) {
                Ok(Choice::Both) => {}
                Ok(Choice::Later) => {
                    lost[earlier][their_comdat] = true;
                    *entry = (index, comdat, ComdatSelection::Largest);
                }
                Err(fault) if purpose == Purpose::Program => {
                    let (name, a, b) = (&data.name, &units[earlier].name, &unit.name);
                    return Err(Clash(format!("the comdat {name:?} {fault} in {a} and in {b}")));
                }
                Ok(Choice::Earlier) | Err(_) => lost[index][comdat] = true,
            }
        }
    }
    Ok(lost)
}

enum Choice {
    Earlier,
    Later,
    Both,
}

fn select(name: &BStr, modules: [&Module; 2], selections: [ComdatSelection; 2]) -> Result<Choice, String> {
    use ComdatSelection::*;
    // These selections look at the variable that has the comdat's name.
    let keys = || {
        let key =
            |module: &Module| base_object(module, module.find(name)?).filter(|&it| module[it].variable().is_some());
        key(modules[0]).zip(key(modules[1])).ok_or("needs a variable of that name")
    };
    let sizes =
        || keys().map(|(a, b)| [modules[0].size_of(modules[0][a].content), modules[1].size_of(modules[1][b].content)]);
    match selections {
        [Any, Any] => Ok(Choice::Earlier),
        [NoDeduplicate, NoDeduplicate] => Ok(Choice::Both),
        [Any | Largest, Any | Largest] => {
            let [earlier, later] = sizes()?;
            Ok(if later > earlier { Choice::Later } else { Choice::Earlier })
        }
        [SameSize, SameSize] => {
            let [earlier, later] = sizes()?;
            if earlier == later { Ok(Choice::Earlier) } else { Err("has different sizes".into()) }
        }
        [ExactMatch, ExactMatch] => {
            let (a, b) = keys()?;
            let [earlier, later] = [(modules[0], a), (modules[1], b)].map(|(module, key)| content(module, key));
            if earlier == later { Ok(Choice::Earlier) } else { Err("has different contents".into()) }
        }
        [a, b] => Err(format!("is `{}` and `{}`", a.keyword(), b.keyword())),
    }
}

/// A variable's initializer in a form that means the same in every module.
fn content(module: &Module, variable: Global) -> Option<String> {
    let initializer = module[variable].variable()?.initializer?;
    let is_zero = module.constants.get(initializer).is_some_and(|constant| constant.kind == ConstKind::Null);
    let size = module.size_of(module[variable].content);
    Some(format!(
        "{size:?} {}",
        if is_zero { String::new() } else { pointee_text::spell_value(module, None, initializer) }
    ))
}
