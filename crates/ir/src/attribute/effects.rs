//! The numbers inside `memory(…)`, `captures(…)` and `denormal_fpenv(…)`.

use crate::vocabulary::Vocabulary;

vocabulary! {
    /// How memory may be accessed. The code has a bit for reading and one for writing.
    pub enum ModRef {
        None = "none" 0,
        Read = "read" 1,
        Write = "write" 2,
        ReadWrite = "readwrite" 3,
    }
}

impl std::ops::BitOr for ModRef {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::ALL[(self.code() | other.code()) as usize]
    }
}

vocabulary! {
    /// A part of memory. The code is its place in [`MemoryEffects`]. `Other` is spelled as the default.
    pub enum MemoryPlace {
        Argument = "argmem" 0 since 16,
        Inaccessible = "inaccessiblemem" 1 since 16,
        Errno = "errnomem" 2 since 21,
        Other = "" 3 since 16,
        Target0 = "target_mem0" 4 since 22,
        Target1 = "target_mem1" 5 since 22,
    }
}

/// The number of a `memory` attribute: two bits for each [`MemoryPlace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects(pub u64);

impl MemoryEffects {
    /// The same access to every place.
    pub fn everywhere(access: ModRef) -> Self {
        MemoryPlace::ALL.iter().fold(Self(0), |effects, &place| effects.with(place, access))
    }

    pub fn at(self, place: MemoryPlace) -> ModRef {
        ModRef::ALL[(self.0 >> (2 * place.code()) & 3) as usize]
    }

    pub fn with(self, place: MemoryPlace, access: ModRef) -> Self {
        let shift = 2 * place.code();
        Self(self.0 & !(3 << shift) | u64::from(access.code()) << shift)
    }

    /// The union of the accesses to all places.
    pub fn overall(self) -> ModRef {
        MemoryPlace::ALL.iter().fold(ModRef::None, |access, &place| access | self.at(place))
    }
}

bitflags::bitflags! {
    /// What may be learnt or kept of a pointer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Captured: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }
}

impl Captured {
    /// Each word before those that it implies.
    const KEYWORDS: [(&str, Self); 4] = [
        ("address", Self::ADDRESS),
        ("address_is_null", Self::ADDRESS_IS_NULL),
        ("provenance", Self::PROVENANCE),
        ("read_provenance", Self::READ_PROVENANCE),
    ];

    /// The component with a spelling.
    pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
        Self::KEYWORDS.iter().find(|(name, _)| name.as_bytes() == keyword).map(|&(_, component)| component)
    }

    /// The fewest words that spell the set.
    pub fn keywords(mut self) -> impl Iterator<Item = &'static str> {
        Self::KEYWORDS.into_iter().filter_map(move |(name, component)| {
            self.contains(component).then(|| self.remove(component)).map(|()| name)
        })
    }
}

/// The number of a `captures` attribute, unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Captures {
    /// What is captured through the result.
    pub returned: Captured,
    /// What is captured in any other way.
    pub other: Captured,
}

impl Captures {
    pub fn from_int(number: u64) -> Self {
        let nibble = |bits: u64| Captured::from_bits_truncate(bits as u8);
        Self { returned: nibble(number), other: nibble(number >> 4) }
    }

    pub fn to_int(self) -> u64 {
        (self.other.bits() << 4 | self.returned.bits()).into()
    }
}

vocabulary! {
    /// What becomes of subnormal floats.
    pub enum Denormals {
        Ieee = "ieee" 0 since 23,
        PreserveSign = "preservesign" 1 since 23,
        PositiveZero = "positivezero" 2 since 23,
        Dynamic = "dynamic" 3 since 23,
    }
}

/// The number of a `denormal_fpenv` attribute, unpacked. Each pair is for results and then for operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DenormalEnv {
    pub default: [Denormals; 2],
    /// For the type `float`.
    pub float: [Denormals; 2],
}

impl DenormalEnv {
    pub fn from_int(number: u64) -> Self {
        let pair = |shift: u32| [shift, shift + 2].map(|shift| Denormals::ALL[(number >> shift & 3) as usize]);
        Self { default: pair(0), float: pair(4) }
    }

    pub fn to_int(self) -> u64 {
        self.default.iter().chain(&self.float).rfold(0, |number, mode| number << 2 | u64::from(mode.code()))
    }
}
