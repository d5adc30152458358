//! Which members of archives a link takes.

use foldhash::{HashMap, HashSet};
use pointee_ir::{BStr, Linkage, Module};

use super::symbols::is_defined_elsewhere;

/// For each module, with whether it is in an archive: whether it is linked.
///
/// A member comes in if it is the first to define a symbol that is needed and undefined. As with `lld`, the archive may
/// stand before what needs it. If there are only members, all come in.
pub fn needed_members(modules: &[(&Module, bool)]) -> Vec<bool> {
    let mut is_taken: Vec<_> = modules.iter().map(|&(_, is_member)| !is_member).collect();
    if !is_taken.contains(&true) || !is_taken.contains(&false) {
        return vec![true; modules.len()];
    }
    let symbols = |index: usize| modules[index].0.globals().map(|(_, data)| data).filter(|it| !it.linkage.is_local());
    let definitions = |index| symbols(index).filter(|data| !is_defined_elsewhere(data)).map(|data| data.name());
    let mut providers = HashMap::<&BStr, usize>::default();
    for index in (0..modules.len()).filter(|&index| !is_taken[index]) {
        for name in definitions(index) {
            providers.entry(name).or_insert(index);
        }
    }
    let mut queue: Vec<_> = (0..modules.len()).filter(|&index| is_taken[index]).collect();
    let mut defined: HashSet<_> = queue.iter().flat_map(|&index| definitions(index)).collect();
    let mut next = 0;
    while let Some(&index) = queue.get(next) {
        next += 1;
        // A weak reference asks for nothing.
        for data in symbols(index).filter(|data| is_defined_elsewhere(data) && data.linkage != Linkage::ExternWeak) {
            if let Some(&provider) = providers.get(data.name())
                && !defined.contains(data.name())
            {
                is_taken[provider] = true;
                defined.extend(definitions(provider));
                queue.push(provider);
            }
        }
    }
    is_taken
}
