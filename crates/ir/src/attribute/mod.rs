//! Attributes, interned as sets and as the lists of sets that functions and calls have.

mod effects;
mod table;

use std::ops::Index;

use bstr::{BStr, BString};

pub use effects::{Captured, Captures, DenormalEnv, Denormals, MemoryEffects, MemoryPlace, ModRef};
pub use table::{AttrKind, Places, Shape};

use crate::interner::Interner;
use crate::{Type, Value};

/// One attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Known(AttrKind, AttrValue),
    /// `"key"="value"`, or `"key"` if the value is empty.
    String {
        key: BString,
        value: BString,
    },
}

/// What an attribute says besides its keyword.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    /// Nothing: a flag, or an old `byval`, `sret` or `inalloca` that means the pointee.
    None,
    /// A number as LLVM 22's bitcode has it: alignments in bytes, a bare `uwtable` as 2, and see
    /// [`MemoryEffects`] and [`Captures`].
    Int(u64),
    Type(Type),
    /// The start and end of a half-open range, as integer constants.
    Range(Value, Value),
    RangeList(Box<[(i64, i64)]>),
}

impl Attribute {
    pub fn flag(kind: AttrKind) -> Self {
        Self::Known(kind, AttrValue::None)
    }

    pub fn string(key: impl Into<BString>, value: impl Into<BString>) -> Self {
        Self::String { key: key.into(), value: value.into() }
    }

    #[inline]
    pub fn kind(&self) -> Option<AttrKind> {
        match self {
            Self::Known(kind, _) => Some(*kind),
            Self::String { .. } => None,
        }
    }

    pub fn string_key(&self) -> Option<&BStr> {
        self.key().err().map(AsRef::as_ref)
    }

    /// A set holds one attribute per key, in this order.
    fn key(&self) -> Result<AttrKind, &BString> {
        match self {
            Self::Known(kind, _) => Ok(*kind),
            Self::String { key, .. } => Err(key),
        }
    }
}

id! {
    /// The attributes of one function, result, parameter or variable.
    pub struct AttrSet;
}

id! {
    /// The attribute sets of a function or a call.
    pub struct AttrList;
}

impl AttrSet {
    pub const EMPTY: Self = Self::at(0);
}

impl AttrList {
    pub const EMPTY: Self = Self::at(0);
}

impl Default for AttrSet {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Default for AttrList {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// What an [`AttrList`] holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrListData {
    pub function: AttrSet,
    pub result: AttrSet,
    /// Without empty sets at the end.
    pub params: Vec<AttrSet>,
}

impl AttrListData {
    #[inline]
    pub fn param(&self, index: usize) -> AttrSet {
        self.params.get(index).copied().unwrap_or_default()
    }

    pub fn param_mut(&mut self, index: usize) -> &mut AttrSet {
        self.params.resize(self.params.len().max(index + 1), AttrSet::EMPTY);
        &mut self.params[index]
    }

    /// Each set with the place that it is in.
    pub fn sets(&self) -> impl Iterator<Item = (Places, AttrSet)> + '_ {
        let params = self.params.iter().map(|&set| (Places::PARAM, set));
        [(Places::FUNCTION, self.function), (Places::RESULT, self.result)].into_iter().chain(params)
    }
}

/// The pool of attribute sets and lists. Index it by either.
#[derive(Clone)]
pub struct Attributes {
    sets: Interner<Box<[Attribute]>>,
    lists: Interner<AttrListData>,
}

impl Default for Attributes {
    fn default() -> Self {
        let attrs = Self { sets: Interner::default(), lists: Interner::default() };
        attrs.set([]);
        attrs.list(AttrListData::default());
        attrs
    }
}

impl Index<AttrSet> for Attributes {
    type Output = [Attribute];

    #[inline]
    fn index(&self, set: AttrSet) -> &[Attribute] {
        self.sets.key(set.index())
    }
}

impl Index<AttrList> for Attributes {
    type Output = AttrListData;

    #[inline]
    fn index(&self, list: AttrList) -> &AttrListData {
        self.lists.key(list.index())
    }
}

impl Attributes {
    /// The set of these attributes. Of two with one key, the later counts.
    pub fn set(&self, attributes: impl IntoIterator<Item = Attribute>) -> AttrSet {
        let mut attributes: Vec<_> = attributes.into_iter().collect();
        attributes.reverse();
        attributes.sort_by(|a, b| a.key().cmp(&b.key()));
        attributes.dedup_by(|a, b| a.key() == b.key());
        AttrSet::at(self.sets.intern(attributes.into(), |_| ()))
    }

    pub fn list(&self, mut data: AttrListData) -> AttrList {
        while data.params.pop_if(|set| *set == AttrSet::EMPTY).is_some() {}
        AttrList::at(self.lists.intern(data, |_| ()))
    }

    /// Bounds on every set's and every list's id so far, for sizing side tables.
    pub fn id_bounds(&self) -> (usize, usize) {
        (self.sets.len(), self.lists.len())
    }

    /// Every list so far, garbage too.
    pub fn all_lists(&self) -> impl ExactSizeIterator<Item = AttrList> + use<> {
        (0..self.lists.len()).map(AttrList::at)
    }

    /// The attributes of every set so far, garbage too.
    pub fn all(&self) -> impl Iterator<Item = &Attribute> {
        (0..self.sets.len()).flat_map(|index| &self[AttrSet::at(index)])
    }

    pub fn with(&self, set: AttrSet, attribute: Attribute) -> AttrSet {
        self.set(self[set].iter().cloned().chain([attribute]))
    }

    pub fn without(&self, set: AttrSet, kind: AttrKind) -> AttrSet {
        self.set(self[set].iter().filter(|attribute| attribute.kind() != Some(kind)).cloned())
    }

    pub fn without_string(&self, set: AttrSet, key: &str) -> AttrSet {
        self.set(self[set].iter().filter(|attribute| attribute.string_key().is_none_or(|own| own != key)).cloned())
    }

    /// A list with each of its sets replaced.
    pub fn map_sets(&self, list: AttrList, mut map: impl FnMut(Places, AttrSet) -> AttrSet) -> AttrList {
        let data = &self[list];
        self.list(AttrListData {
            function: map(Places::FUNCTION, data.function),
            result: map(Places::RESULT, data.result),
            params: data.params.iter().map(|&set| map(Places::PARAM, set)).collect(),
        })
    }

    #[inline]
    pub fn get(&self, set: AttrSet, kind: AttrKind) -> Option<&AttrValue> {
        self[set].iter().find_map(|attribute| match attribute {
            Attribute::Known(found, value) if *found == kind => Some(value),
            _ => None,
        })
    }

    #[inline]
    pub fn has(&self, set: AttrSet, kind: AttrKind) -> bool {
        self.get(set, kind).is_some()
    }

    pub fn int(&self, set: AttrSet, kind: AttrKind) -> Option<u64> {
        match self.get(set, kind)? {
            AttrValue::Int(number) => Some(*number),
            _ => None,
        }
    }

    /// The type in `byval(T)`, `sret(T)`, `elementtype(T)` or their kin: what the pointee must be.
    #[inline]
    pub fn pointee(&self, set: AttrSet) -> Option<Type> {
        self[set].iter().find_map(|attribute| match attribute {
            Attribute::Known(_, AttrValue::Type(ty)) => Some(*ty),
            _ => None,
        })
    }

    pub fn string(&self, set: AttrSet, wanted: &str) -> Option<&BStr> {
        self[set].iter().find_map(|attribute| match attribute {
            Attribute::String { key, value } if key == wanted => Some(value.as_ref()),
            _ => None,
        })
    }
}
