//! Finding a cycle without recursion, since chains of types, aliases and pads have no limit.

use pointee_ir::{EntityRef, SecondaryMap};

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Unseen,
    OnPath,
    Finished,
}

/// A node on the first cycle that the roots reach.
pub(crate) fn find_cycle<Id: EntityRef, Next: IntoIterator<Item = Id>>(
    roots: impl IntoIterator<Item = Id>,
    successors: impl Fn(Id) -> Next,
) -> Option<Id> {
    let mut states = SecondaryMap::<Id, State>::new();
    let (mut roots, mut path) = (roots.into_iter(), Vec::<(Id, Next::IntoIter)>::new());
    loop {
        let next = match path.last_mut() {
            Some((_, rest)) => rest.next(),
            None => Some(roots.next()?),
        };
        match next.map(|node| (node, states[node])) {
            Some((node, State::OnPath)) => return Some(node),
            Some((node, State::Unseen)) => {
                states[node] = State::OnPath;
                path.push((node, successors(node).into_iter()));
            }
            Some((_, State::Finished)) => {}
            None => states[path.pop()?.0] = State::Finished,
        }
    }
}
