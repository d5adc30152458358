//! Constants. They are interned, so equal spellings have equal ids, and nothing here folds them.

use std::ops::Index;
use std::sync::OnceLock;

use bstr::BString;

use crate::interner::Interner;
use crate::limits::Extent;
use crate::{Block, Flags, Global, Module, Op, Type, TypeKind, Value};

id! {
    /// A constant other than a global's address.
    pub struct Const;
}

/// A constant with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstData {
    pub ty: Type,
    pub kind: ConstKind,
}

/// What a constant is. Operands are globals or constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer or byte of at most 64 bits, extended with zeros.
    Int(u64),
    /// A wider one: exactly as many words as its type needs, least significant first.
    WideInt(Box<[u64]>),
    /// The bits of a float, low word first. A `ppc_fp128` has its larger double in the low word.
    Float([u64; 2]),
    /// `null`, `none` or `zeroinitializer`. The zero of an integer or float is never spelled so.
    Null,
    Undef,
    Poison,
    /// The members of a struct, array or vector.
    Aggregate(Box<[Value]>),
    /// An array or vector of 8-, 16-, 32- or 64-bit integers or floats, packed little-endian.
    Data(Box<[u8]>),
    /// A vector with this in every lane.
    Splat(Value),
    Expr(Box<Expr>),
    BlockAddress {
        function: Global,
        block: Block,
    },
    DsoLocalEquivalent(Global),
    NoCfi(Global),
    /// `[pointer, key, discriminator, address discriminator]`, and from LLVM 22 maybe a deactivation symbol.
    PtrAuth(Box<[Value]>),
    /// Not a constant to LLVM, since it can only be called, but stored as one in bitcode too.
    InlineAsm(Box<InlineAsm>),
}

/// An instruction over constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[Value]>,
    pub in_range: Option<InRange>,
}

/// The part of an object that a constant GEP may be used to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InRange {
    /// Up to LLVM 18: the member that this index, counted from 0, selects.
    Index(u32),
    /// From LLVM 19: byte offsets from the result.
    Offsets { start: i64, end: i64 },
}

/// The callee of a call to assembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub signature: Type,
    pub text: BString,
    pub constraints: BString,
    pub side_effects: bool,
    pub align_stack: bool,
    pub dialect: AsmDialect,
    pub unwinds: bool,
}

/// The syntax of inline assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmDialect {
    Att,
    Intel,
}

impl ConstKind {
    /// The constants that this one is made of.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Aggregate(operands) | Self::PtrAuth(operands) => operands,
            Self::Splat(lane) => std::slice::from_ref(lane),
            Self::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Aggregate(operands) | Self::PtrAuth(operands) => operands,
            Self::Splat(lane) => std::slice::from_mut(lane),
            Self::Expr(expr) => &mut expr.operands,
            _ => &mut [],
        }
    }

    /// The global that the constant names without having it as an operand.
    pub fn global(&self) -> Option<Global> {
        match *self {
            Self::BlockAddress { function: global, .. } | Self::DsoLocalEquivalent(global) | Self::NoCfi(global) => {
                Some(global)
            }
            _ => None,
        }
    }
}

/// Integers below this, of the types up to `i64`, are found without a lock.
const SMALL: usize = 128;

/// The pool of constants. Index it to see what one is.
#[derive(Clone)]
pub struct Constants {
    pool: Interner<ConstData, Extent>,
    small: Box<[OnceLock<Const>]>,
}

impl Default for Constants {
    fn default() -> Self {
        Self { pool: Interner::default(), small: vec![OnceLock::new(); (Type::I64.index() + 1) * SMALL].into() }
    }
}

impl Index<Const> for Constants {
    type Output = ConstData;

    #[inline]
    fn index(&self, constant: Const) -> &ConstData {
        self.pool.key(constant.index())
    }
}

impl Constants {
    /// The value of a constant, which must be in the form that [`ConstKind`] describes.
    pub fn intern(&self, ty: Type, kind: ConstKind) -> Value {
        let cached = match kind {
            ConstKind::Int(value) if value < SMALL as u64 => self.small.get(ty.index() * SMALL + value as usize),
            _ => None,
        };
        let extent = |data: &ConstData| {
            data.kind.operands().iter().fold(Extent::LEAF, |extent, &operand| extent.including(self.extent(operand)))
        };
        let intern = || Const::at(self.pool.intern(ConstData { ty, kind }, extent));
        match cached {
            Some(slot) => *slot.get_or_init(intern),
            None => intern(),
        }
        .into()
    }

    /// What a value is, if it is a constant other than a global.
    #[inline]
    pub fn get(&self, value: Value) -> Option<&ConstData> {
        value.as_const().map(|constant| &self[constant])
    }

    /// The size of the constant's spelling, which readers hold against the limits.
    pub fn extent(&self, value: Value) -> Extent {
        value.as_const().map_or(Extent::LEAF, |constant| *self.pool.facts(constant.index()))
    }

    /// Every constant so far, garbage too. Each comes after its operands.
    pub fn all(&self) -> impl ExactSizeIterator<Item = &ConstData> {
        (0..self.id_bound()).map(|index| &self[Const::at(index)])
    }

    /// A bound on every id so far, for sizing side tables.
    pub fn id_bound(&self) -> usize {
        self.pool.len()
    }
}

/// Making constants.
impl Module {
    /// An integer, cut or extended by its sign to the type's width; in every lane if the type is a vector.
    pub fn int(&self, ty: Type, value: i64) -> Value {
        self.int_from_words(ty, &[value as u64], value < 0)
    }

    /// As [`int`](Self::int), from words with the least significant first. Ones fill the rest if `negative`.
    pub fn int_from_words(&self, ty: Type, words: &[u64], negative: bool) -> Value {
        let bits = match self.types[ty] {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => bits,
            TypeKind::Vector { element, .. } => return self.splat(ty, self.int_from_words(element, words, negative)),
            _ => return self.undef(ty),
        };
        let word = |index: u32| {
            let word = words.get(index as usize).copied().unwrap_or(if negative { u64::MAX } else { 0 });
            word & u64::MAX.unbounded_shr(64u32.saturating_sub(bits - index * 64))
        };
        let kind = match bits {
            ..=64 => ConstKind::Int(word(0)),
            _ => ConstKind::WideInt((0..bits.div_ceil(64)).map(word).collect()),
        };
        self.constants.intern(ty, kind)
    }

    /// A float from its encoding; in every lane if the type is a vector.
    pub fn float_from_bits(&self, ty: Type, bits: u128) -> Value {
        let lane = self.constants.intern(self.types.scalar(ty), ConstKind::Float([bits as u64, (bits >> 64) as u64]));
        self.splat(ty, lane)
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Value {
        match self.types[ty] {
            TypeKind::Int(_) | TypeKind::Byte(_) => self.int(ty, 0),
            TypeKind::Float(_) => self.float_from_bits(ty, 0),
            _ => self.constants.intern(ty, ConstKind::Null),
        }
    }

    pub fn undef(&self, ty: Type) -> Value {
        self.constants.intern(ty, ConstKind::Undef)
    }

    /// `lane` in every lane of a vector type, or `lane` itself for another type.
    pub fn splat(&self, ty: Type, lane: Value) -> Value {
        match self.types[ty] {
            TypeKind::Vector { .. } => self.constants.intern(ty, ConstKind::Splat(lane)),
            _ => lane,
        }
    }

    pub fn expr(&self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let expr = Expr { op, flags, operands: operands.into(), in_range: None };
        self.constants.intern(ty, ConstKind::Expr(Box::new(expr)))
    }
}

/// Reading constants.
impl Module {
    /// An integer constant that fits 64 bits without a sign.
    #[inline]
    pub fn as_unsigned(&self, value: Value) -> Option<u64> {
        match &self.constants.get(value)?.kind {
            ConstKind::Int(bits) => Some(*bits),
            ConstKind::WideInt(words) => words[1..].iter().all(|&word| word == 0).then_some(words[0]),
            _ => None,
        }
    }

    /// An integer constant of at most 64 bits, extended by its sign.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let constant = self.constants.get(value)?;
        let ConstKind::Int(bits) = constant.kind else { return None };
        let unused = 64 - self.types.int_bits(constant.ty)?;
        Some((bits << unused) as i64 >> unused)
    }

    /// A member of a constant struct, array or vector, however that is stored.
    pub fn member(&self, aggregate: Value, index: u64) -> Option<Value> {
        let constant = self.constants.get(aggregate)?;
        let ty = self.types.member(constant.ty, index)?;
        match &constant.kind {
            ConstKind::Aggregate(members) => members.get(usize::try_from(index).ok()?).copied(),
            ConstKind::Splat(lane) => Some(*lane),
            ConstKind::Null => Some(self.zero(ty)),
            kind @ (ConstKind::Undef | ConstKind::Poison) => Some(self.constants.intern(ty, kind.clone())),
            ConstKind::Data(bytes) => {
                let size = bytes.len().checked_div(usize::try_from(self.types.member_count(constant.ty)?).ok()?)?;
                let element = bytes.chunks_exact(size.max(1)).nth(usize::try_from(index).ok()?)?;
                let bits = element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Some(match self.types[ty] {
                    TypeKind::Float(_) => self.float_from_bits(ty, bits.into()),
                    _ => self.int(ty, bits as i64),
                })
            }
            _ => None,
        }
    }

    /// The constant in every lane of a vector, or a scalar constant itself.
    pub fn uniform_lane(&self, value: Value) -> Option<Value> {
        let constant = self.constants.get(value)?;
        let Some((lanes, _)) = self.types.lanes(constant.ty) else { return Some(value) };
        let first = self.member(value, 0)?;
        let listed = matches!(constant.kind, ConstKind::Aggregate(_) | ConstKind::Data(_));
        (!listed || (1..lanes).all(|lane| self.member(value, lane.into()) == Some(first))).then_some(first)
    }

    /// Whether the value is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        self.constants.get(value).is_some_and(|constant| matches!(constant.kind, ConstKind::Undef | ConstKind::Poison))
    }

    /// Whether the value is a constant whose bits are all zero.
    pub fn is_zero(&self, value: Value) -> bool {
        self.constants.get(value).is_some_and(|constant| match &constant.kind {
            ConstKind::Null | ConstKind::Int(0) | ConstKind::Float([0, 0]) => true,
            ConstKind::WideInt(words) => words.iter().all(|&word| word == 0),
            ConstKind::Data(bytes) => bytes.iter().all(|&byte| byte == 0),
            kind @ (ConstKind::Aggregate(_) | ConstKind::Splat(_)) => {
                kind.operands().iter().all(|&member| self.is_zero(member))
            }
            _ => false,
        })
    }
}
