//! Choosing the typed form of a GEP, for instructions and constants alike.
//!
//! Every form adds the same bytes to the same base. It keeps its flags only if no partial sum lies outside the
//! span from the base to the result.

use pointee_ir::{Flags, Module, Type, TypeKind, Value};

use super::member::{Indices, Path};
use super::twins::Twins;

/// A GEP without its base, which must point to `source`.
pub(super) struct Gep {
    pub source: Type,
    pub indices: Indices,
    pub flags: Flags,
}

/// What is known about the two ends of a scalar GEP.
pub(super) struct Address<'a> {
    pub module: &'a Module,
    pub twins: &'a Twins,
    /// The typed type of the base.
    pub base: Type,
    /// What the base points to as it stands, which needs no cast, and what the analysis wishes it pointed to.
    pub roots: [Type; 2],
    /// What the result should point to.
    pub target: Type,
}

impl Address<'_> {
    /// The typed form of a GEP over an opaque `source`.
    pub fn plan(&self, source: Type, indices: &[Value], flags: Flags) -> Gep {
        let module = self.module;
        if self.twins.fits(module, self.roots[0], source) && source != Type::I8 {
            return Gep { source: self.roots[0], indices: indices.into(), flags };
        }
        let counted = match (byte_count(module, source).filter(|_| knows_sizes(module)), indices) {
            (Some(stride), &[index]) => match module.as_signed(index) {
                Some(count) => count.checked_mul(stride).and_then(|offset| self.at_offset(offset, flags)),
                None => self.by_stride(stride, index, flags).filter(|_| stride > 1),
            },
            _ => None,
        };
        counted.unwrap_or_else(|| self.over(source, indices, flags))
    }

    /// A GEP that steps `index` times over something of `stride` bytes, if either end has such a type.
    pub fn by_stride(&self, stride: i64, index: Value, flags: Flags) -> Option<Gep> {
        let has_stride = |ty| knows_sizes(self.module) && self.module.size_of(ty) == Some(stride as u64);
        self.along_first_members(has_stride, &[index], flags).or_else(|| {
            has_stride(self.target).then(|| Gep { source: self.target, indices: [index][..].into(), flags })
        })
    }

    /// Keeps the indices, over the typed form of `source` that is nearest at hand.
    fn over(&self, source: Type, indices: &[Value], flags: Flags) -> Gep {
        let (module, twins) = (self.module, self.twins);
        let steps_over_target = indices.len() == 1 && same_size(module, twins.of(source), self.target);
        let suits = |ty| twins.fits(module, ty, source) || steps_over_target && ty == self.target;
        self.along_first_members(suits, indices, flags).unwrap_or_else(|| {
            let source = if indices.len() == 1 { twins.grant(module, self.target, source) } else { twins.of(source) };
            Gep { source, indices: indices.into(), flags }
        })
    }

    /// Applies indices to the first member of a root that suits them, in one GEP where that is possible.
    fn along_first_members(&self, suits: impl Fn(Type) -> bool, indices: &[Value], flags: Flags) -> Option<Gep> {
        let module = self.module;
        let (root, path) =
            self.distinct_roots().find_map(|root| Some((root, Path::to_first(module, root, &suits)?)))?;
        let joins = |first| !path.is_empty() && (path.ends_in_array() || module.is_zero(first));
        let Some((&first, rest)) = indices.split_first().filter(|&(&first, _)| joins(first)) else {
            return Some(Gep { source: path.reached, indices: indices.into(), flags });
        };
        let mut joined = path.indices(module, module.index_type(self.base), 0);
        if path.ends_in_array() {
            joined.pop();
            joined.push(first);
        }
        joined.extend_from_slice_copy(rest);
        Some(Gep { source: root, indices: joined, flags })
    }

    /// A GEP to the member at a byte offset, or else over a whole number of targets.
    fn at_offset(&self, offset: i64, flags: Flags) -> Option<Gep> {
        let module = self.module;
        let index_type = module.index_type(self.base);
        // A narrower index would wrap.
        module.as_signed(module.int(index_type, offset)).filter(|&kept| kept == offset)?;
        let is_target = |ty| ty == self.target;
        let within = |root| {
            module.size_of(root)?;
            Some((root, 0, Path::to_offset(module, root, offset.try_into().ok()?, is_target)?))
        };
        let beyond = |root| {
            let size = i64::try_from(module.size_of(root)?).ok().filter(|&size| size > 0)?;
            let path = Path::to_offset(module, root, offset.rem_euclid(size) as u64, is_target)?;
            Some((root, offset.div_euclid(size), path))
        };
        let exact = |(.., path): &(Type, i64, Path)| path.exact;
        let roots = || self.distinct_roots().filter(|&root| root != Type::I8);
        let any_member = || roots().find_map(within).or_else(|| roots().find_map(beyond));
        // A member of the target's type needs no cast. Each other choice needs one, and bytes need two.
        let (source, whole, path) = (roots().filter_map(within).chain(roots().filter_map(beyond)).find(exact))
            .or_else(|| roots().take(1).find_map(within))
            .or_else(|| Some(self.target).filter(|&target| target != Type::I8).and_then(beyond).filter(exact))
            .or_else(any_member)?;
        // Stepping back over whole roots and then forward again passes an address that may be out of bounds.
        let overshoots = whole < 0 && module.size_of(source).is_some_and(|size| offset % size as i64 != 0);
        let flags = if overshoots { Flags::empty() } else { flags };
        Some(Gep { source, indices: path.indices(module, index_type, whole), flags })
    }

    fn distinct_roots(&self) -> impl Iterator<Item = Type> {
        self.roots.into_iter().take(if self.roots[0] == self.roots[1] { 1 } else { 2 })
    }
}

/// A module without a data layout gets that of whichever machine compiles it.
fn knows_sizes(module: &Module) -> bool {
    !module.data_layout().text().is_empty()
}

pub(super) fn same_size(module: &Module, a: Type, b: Type) -> bool {
    knows_sizes(module) && module.size_of(a).is_some_and(|size| module.size_of(b) == Some(size))
}

/// The size of `i8` or `[N x i8]`, which say how far a GEP goes and not over what.
fn byte_count(module: &Module, source: Type) -> Option<i64> {
    match module.types[source] {
        TypeKind::Int(8) => Some(1),
        TypeKind::Array { element: Type::I8, length } => length.try_into().ok(),
        _ => None,
    }
}
