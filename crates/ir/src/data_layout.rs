//! The `target datalayout` string.

use bstr::{BStr, BString, ByteSlice};

use crate::Align;
use crate::limits::MAX_ADDRESS_SPACE;

/// The pointers of one address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerSpec {
    pub bits: u32,
    /// The width of the address, and of offsets: the low bits of the pointer.
    pub index_bits: u32,
    pub align: Align,
    /// The integer for one pointer may change with time: `ni:` or `pu`.
    pub unstable: bool,
    /// The pointer has state outside its bits, as a capability's tag: `pe`.
    pub external_state: bool,
}

/// A part of a data layout that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} in {spec:?} of the data layout")]
pub struct DataLayoutError {
    pub spec: BString,
    pub cause: &'static str,
}

/// A parsed data layout. It takes what any LLVM version takes; the verifier knows which takes what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: BString,
    pub big_endian: bool,
    pub program_space: u32,
    pub alloca_space: u32,
    pub global_space: u32,
    pub(crate) aggregate_align: Align,
    /// Each of these is sorted by width.
    pub(crate) ints: Vec<(u32, Align)>,
    pub(crate) floats: Vec<(u32, Align)>,
    pub(crate) vectors: Vec<(u32, Align)>,
    /// Sorted by address space, so that space 0 is first.
    pointers: Vec<(u32, PointerSpec)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Align::covering(bits.div_ceil(8).into()));
        let align = Align::covering(8);
        let pointer = PointerSpec { bits: 64, index_bits: 64, align, unstable: false, external_state: false };
        Self {
            text: BString::default(),
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            global_space: 0,
            aggregate_align: Align::ONE,
            ints: vec![natural(1), natural(8), natural(16), natural(32), (64, Align::covering(4))],
            floats: [16, 32, 64, 128].map(natural).into(),
            vectors: [64, 128].map(natural).into(),
            pointers: vec![(0, pointer)],
        }
    }
}

impl DataLayout {
    pub fn parse(text: &[u8]) -> Result<Self, DataLayoutError> {
        let mut layout = Self { text: text.into(), ..Self::default() };
        // `ni:` changes pointers that may be specified after it.
        let specs = text.split_str("-").filter(|_| !text.is_empty());
        let (late, early): (Vec<_>, Vec<_>) = specs.partition(|spec| spec.starts_with(b"ni"));
        for spec in early.into_iter().chain(late) {
            layout.apply(spec).map_err(|cause| DataLayoutError { spec: spec.into(), cause })?;
        }
        Ok(layout)
    }

    /// The string that it was parsed from.
    pub fn text(&self) -> &BStr {
        self.text.as_ref()
    }

    /// Whether two layouts put the same types in the same places, however they are spelled.
    pub fn lays_out_as(&self, other: &Self) -> bool {
        Self { text: other.text.clone(), ..self.clone() } == *other
    }

    /// Whether the string has a specification, such as `i128:128`, with or without more parts after those given.
    pub fn states(&self, wanted: &str) -> bool {
        self.text.split_str("-").any(|spec| matches!(spec.strip_prefix(wanted.as_bytes()), Some([] | [b':', ..])))
    }

    /// The pointers of an address space. One that is not specified has those of space 0.
    #[inline]
    pub fn pointer(&self, space: u32) -> PointerSpec {
        self.pointers[self.pointers.binary_search_by_key(&space, |&(space, _)| space).unwrap_or(0)].1
    }

    fn apply(&mut self, spec: &[u8]) -> Result<(), &'static str> {
        let parts: Vec<_> = spec.split_str(":").collect();
        match (parts[0], &parts[1..]) {
            (b"e", []) => self.big_endian = false,
            (b"E", []) => self.big_endian = true,
            (b"m", [[b'e' | b'l' | b'o' | b'm' | b'x' | b'w' | b'a']]) => {}
            (b"m", _) => return Err("an unknown mangling"),
            (b"ni", spaces @ [_, ..]) => {
                for space in spaces {
                    let space = nonzero(address_space(space)?, "address space 0 as non-integral")?;
                    let pointer = PointerSpec { unstable: true, ..self.pointer(space) };
                    set(&mut self.pointers, space, pointer);
                }
            }
            ([b'n', first @ ..], rest) => [first].iter().chain(rest).try_for_each(|bits| width(bits).map(drop))?,
            ([b'S', bits @ ..] | [b'F', b'i' | b'n', bits @ ..], []) => _ = alignment_or_zero(bits)?,
            ([b'P', space @ ..], []) => self.program_space = address_space(space)?,
            ([b'A', space @ ..], []) => self.alloca_space = address_space(space)?,
            ([b'G', space @ ..], []) => self.global_space = address_space(space)?,
            ([b'p', head @ ..], [bits, abi, rest @ ..]) if rest.len() <= 2 => {
                self.apply_pointer(head, bits, abi, rest)?
            }
            (b"a" | b"a0", [abi, preferred @ ..]) if preferred.len() <= 1 => {
                self.aggregate_align = alignment_or_zero(abi)?.unwrap_or(Align::ONE);
                if let [bits] = preferred
                    && alignment_or_zero(bits)?.unwrap_or(Align::ONE) < self.aggregate_align
                {
                    return Err(PREFERRED_TOO_LOW);
                }
            }
            ([sort @ (b'i' | b'f' | b'v'), bits @ ..], [abi, preferred @ ..]) if !bits.is_empty() => {
                let (bits, align) = (width(bits)?, alignments(abi, preferred.first().copied())?);
                match sort {
                    b'i' => set(&mut self.ints, bits, align),
                    b'f' => set(&mut self.floats, bits, align),
                    _ => set(&mut self.vectors, bits, align),
                }
            }
            // Stack objects, before LLVM 3.5, and a width of zero, which old versions take and no type has.
            ([b's', ..] | [b'i' | b'f' | b'v'], _) => {}
            (b"", []) => return Err("an empty specification"),
            _ => return Err("an unknown or malformed specification"),
        }
        Ok(())
    }

    fn apply_pointer(&mut self, head: &[u8], bits: &[u8], abi: &[u8], rest: &[&[u8]]) -> Result<(), &'static str> {
        // LLVM 22 lets a name follow the number, as in `p1(global)`.
        let head = head.split_once_str("(").filter(|(_, name)| name.ends_with(b")")).map_or(head, |(head, _)| head);
        let (marks, space) = head.split_at(head.iter().take_while(|mark| matches!(mark, b'u' | b'e')).count());
        let space = if space.is_empty() { 0 } else { address_space(space)? };
        if space == 0 && !marks.is_empty() {
            return Err("address space 0 as non-integral");
        }
        let bits = width(bits)?;
        let index_bits = rest.get(1).map_or(Ok(bits), |bits| width(bits))?;
        if index_bits > bits {
            return Err("an index wider than its pointer");
        }
        let align = alignments(abi, rest.first().copied())?;
        let (unstable, external_state) = (marks.contains(&b'u'), marks.contains(&b'e'));
        set(&mut self.pointers, space, PointerSpec { bits, index_bits, align, unstable, external_state });
        Ok(())
    }
}

const PREFERRED_TOO_LOW: &str = "a preferred alignment below the required one";

fn set<T>(table: &mut Vec<(u32, T)>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |&(key, _)| key) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}

fn number(digits: &[u8], max: u32) -> Result<u32, &'static str> {
    let digits = digits.to_str().ok().filter(|digits| !digits.starts_with('+'));
    digits.and_then(|digits| digits.parse().ok()).filter(|&number| number <= max).ok_or("a missing or oversized number")
}

fn nonzero(number: u32, cause: &'static str) -> Result<u32, &'static str> {
    if number == 0 { Err(cause) } else { Ok(number) }
}

fn address_space(digits: &[u8]) -> Result<u32, &'static str> {
    number(digits, MAX_ADDRESS_SPACE)
}

fn width(digits: &[u8]) -> Result<u32, &'static str> {
    nonzero(number(digits, (1 << 24) - 1)?, "a width of zero")
}

fn alignment_or_zero(digits: &[u8]) -> Result<Option<Align>, &'static str> {
    match number(digits, u16::MAX.into())? {
        0 => Ok(None),
        bits if bits % 8 == 0 && bits.is_power_of_two() => Ok(Align::from_bytes((bits / 8).into())),
        _ => Err("an alignment that is not a power of two in bytes"),
    }
}

fn alignments(abi: &[u8], preferred: Option<&[u8]>) -> Result<Align, &'static str> {
    let alignment = |digits| alignment_or_zero(digits)?.ok_or("an alignment of zero");
    let abi = alignment(abi)?;
    if preferred.map_or(Ok(abi), alignment)? < abi { Err(PREFERRED_TOO_LOW) } else { Ok(abi) }
}
