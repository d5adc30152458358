//! Which types are built from which.

use pointee_ir::{Module, Type, TypeKind};

/// For each type that exists so far, whether it is or is built from one of some types.
pub(crate) struct Containing(Vec<bool>);

impl Containing {
    pub fn new(module: &Module, is_sought: impl Fn(Type) -> bool) -> Self {
        let types = &module.types;
        let all = types.all();
        let mut marks = vec![false; all.len()];
        let mut pending: Vec<_> = all.clone().filter(|&ty| is_sought(ty)).collect();
        if !pending.is_empty() {
            // A named struct can be older than its fields, so the order of ids does not help.
            let mut edges: Vec<_> = all.flat_map(|user| parts(module, user).map(move |part| (part, user))).collect();
            edges.sort_unstable_by_key(|(part, _)| part.index());
            while let Some(ty) = pending.pop() {
                if !std::mem::replace(&mut marks[ty.index()], true) {
                    let users = &edges[edges.partition_point(|(part, _)| part.index() < ty.index())..];
                    pending.extend(users.iter().take_while(|&&(part, _)| part == ty).map(|&(_, user)| user));
                }
            }
        }
        Self(marks)
    }

    #[inline]
    pub fn has(&self, ty: Type) -> bool {
        self.0.get(ty.index()) == Some(&true)
    }

    /// The types found, in no fixed order.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        (0..self.0.len()).map(Type::at).filter(|&ty| self.has(ty))
    }

    /// The first sought type that a type is or is built from.
    pub fn culprit(&self, module: &Module, ty: Type, is_sought: impl Fn(Type) -> bool) -> Option<Type> {
        if !self.has(ty) {
            return None;
        }
        self.postorder(module, [ty]).into_iter().find(|&part| is_sought(part))
    }

    /// The types found among `root` and what it is built from, each after its parts.
    pub fn postorder(&self, module: &Module, roots: impl IntoIterator<Item = Type>) -> Vec<Type> {
        let mut entered = foldhash::HashSet::default();
        let mut order = Vec::new();
        let mut stack = Vec::new();
        for root in roots {
            stack.push((root, false));
            while let Some((ty, parts_done)) = stack.pop() {
                if parts_done {
                    order.push(ty);
                } else if self.has(ty) && entered.insert(ty) {
                    stack.push((ty, true));
                    stack.extend(parts(module, ty).map(|part| (part, false)));
                }
            }
        }
        order
    }
}

/// What a type is built from, a named struct's fields too.
fn parts(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    let kind = &module.types[ty];
    let fields = match kind {
        TypeKind::Named(named) => named.body().map(|body| &body.fields[..]),
        _ => None,
    };
    kind.parts().chain(fields.unwrap_or_default().iter().copied())
}
