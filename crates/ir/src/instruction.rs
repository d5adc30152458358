//! Instructions. Operands lie in one list per instruction, in the order given on each [`Op`].

use bstr::BString;

use crate::vocabulary::Vocabulary;
use crate::{
    Align, AttrList, BinaryOp, BundleTag, CastOp, Convention, DebugRecord, FlagRule, Flags, FloatPredicate,
    IntPredicate, Opcode, Ordering, RmwOp, Tail, Type, Value, Version, Versions,
};

/// What an instruction or a constant expression does, with everything about it that is not an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]` or `[condition, then, else]`
    Br,
    /// `[value, default, (case, target)…]`
    Switch,
    /// `[address, target…]`
    IndirectBr,
    /// `[]`
    Unreachable,
    /// `[callee, argument…, bundle input…]`
    Call(CallId),
    /// `[callee, argument…, bundle input…, normal, unwind]`
    Invoke(CallId),
    /// `[callee, argument…, bundle input…, fallthrough, target…]`
    CallBr(CallId),
    /// `[clause…]`, where a clause of array type is a filter and any other a catch.
    LandingPad,
    /// `[exception]`
    Resume,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    /// `[pad, target]`
    CatchRet,
    /// `[parent, handler…]`, then the unwind target unless it unwinds to the caller.
    CatchSwitch { unwinds_to_caller: bool },
    /// `[catchswitch, argument…]`
    CatchPad,
    /// `[parent, argument…]`
    CleanupPad,
    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[condition, then, else]`
    Select,
    /// `[(value, predecessor)…]`
    Phi,
    /// `[value]`
    Freeze,
    /// `[list]`
    VaArg,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`
    ShuffleVector,
    /// `[aggregate, index…]`, each index an `i32` constant.
    ExtractValue,
    /// `[aggregate, member, index…]`, each index an `i32` constant.
    InsertValue,
    /// `[count]`
    Alloca { allocated: Type, align: Option<Align> },
    /// `[base, index…]`. `inbounds` implies `nusw`, which is then not set.
    Gep { source: Type },
    /// `[address]`
    Load(Access),
    /// `[value, address]`
    Store(Access),
    /// `[]`
    Fence(Access),
    /// `[address, expected, new]`
    CmpXchg { access: Access, failure: Ordering },
    /// `[address, value]`
    AtomicRmw(RmwOp, Access),
    /// `[value, variable, expression]`, for an assignment also `[id, address, address expression]`; or
    /// `[label]`. All are `metadata`. A record stands in its block like an instruction, but LLVM does not
    /// count it as one.
    Debug(DebugRecord),
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// `None` stands for the type's own alignment.
    pub align: Option<Align>,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    pub scope: SyncScope,
}

impl Access {
    /// An access that is not atomic.
    pub fn aligned(align: Align) -> Self {
        Self { align: Some(align), ..Self::default() }
    }
}

/// The threads that an atomic operation synchronises with. `Module::sync_scope` names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope(pub(crate) u16);

impl SyncScope {
    /// All threads: the default, whose name is empty.
    pub const SYSTEM: Self = Self(0);
    /// `syncscope("singlethread")`
    pub const SINGLE_THREAD: Self = Self(1);
}

id! {
    /// A [`CallSite`] of one function. Each belongs to one instruction.
    pub struct CallId;
}

/// What a call has besides its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// The function type of the call, which need not be the callee's.
    pub signature: Type,
    pub attrs: AttrList,
    pub convention: Convention,
    pub tail: Option<Tail>,
    pub argument_count: u32,
    pub bundles: Box<[Bundle]>,
}

impl CallSite {
    /// A C call with no attributes.
    pub fn new(signature: Type, argument_count: usize) -> Self {
        Self {
            signature,
            attrs: AttrList::EMPTY,
            convention: Convention::C,
            tail: None,
            argument_count: argument_count as u32,
            bundles: Box::default(),
        }
    }
}

/// An operand bundle, whose inputs follow the arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub tag: BString,
    pub input_count: u32,
}

/// A `call`, `invoke` or `callbr`, with its operands told apart.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub site: &'a CallSite,
    pub callee: Value,
    pub arguments: &'a [Value],
    /// The inputs of all bundles, in order.
    pub bundle_inputs: &'a [Value],
    pub successors: &'a [Value],
}

impl<'a> Call<'a> {
    pub(crate) fn new(site: &'a CallSite, operands: &'a [Value]) -> Option<Self> {
        let (&callee, rest) = operands.split_first()?;
        let (arguments, rest) = rest.split_at_checked(site.argument_count as usize)?;
        let input_count = site.bundles.iter().map(|bundle| bundle.input_count as usize).sum();
        let (bundle_inputs, successors) = rest.split_at_checked(input_count)?;
        Some(Self { site, callee, arguments, bundle_inputs, successors })
    }

    /// Each bundle with its inputs.
    pub fn bundles(self) -> impl Iterator<Item = (&'a Bundle, &'a [Value])> {
        let mut rest = self.bundle_inputs;
        self.site
            .bundles
            .iter()
            .filter_map(move |bundle| Some((bundle, rest.split_off(..bundle.input_count as usize)?)))
    }
}

/// A run of entries in one of a body's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    pub fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Self {
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Self { start, len: items.len() as u32 }
    }

    /// Overwrites the run in place if the items fit.
    pub fn replace<T: Copy>(&mut self, pool: &mut Vec<T>, items: &[T]) {
        if items.len() <= self.len as usize {
            self.len = items.len() as u32;
            pool[self.range()].copy_from_slice(items);
        } else {
            *self = Self::append(pool, items);
        }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// An instruction. Its operands, name, location and attachments are kept by the body.
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    pub flags: Flags,
    pub(crate) operands: Span,
}

const _: () = assert!(size_of::<InstData>() == 24);

impl Bundle {
    /// The tag, if it means something to LLVM.
    pub fn known_tag(&self) -> Option<BundleTag> {
        BundleTag::from_keyword(&self.tag)
    }
}

impl Op {
    /// The opcode, unless the operation's own vocabulary names it.
    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        macro_rules! same_names {
            ($($name:ident)*) => {
                match self {
                    $(Self::$name { .. } => Some(Opcode::$name),)*
                    Self::Binary(_) | Self::Cast(_) | Self::Debug(_) => None,
                }
            };
        }
        same_names! {
            Ret Br Switch IndirectBr Unreachable Call Invoke CallBr LandingPad Resume CleanupRet CatchRet CatchSwitch
            CatchPad CleanupPad FNeg ICmp FCmp Select Phi Freeze VaArg ExtractElement InsertElement ShuffleVector
            ExtractValue InsertValue Alloca Gep Load Store Fence CmpXchg AtomicRmw
        }
    }

    /// The spelling of the operation.
    #[inline]
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::Debug(record) => record.keyword(),
            _ => self.opcode().map_or("", Opcode::keyword),
        }
    }

    /// The versions that have the operation as an instruction.
    #[inline]
    pub fn versions(self) -> Versions {
        match self {
            Self::Cast(op) => op.versions(),
            Self::AtomicRmw(op, _) => op.versions(),
            Self::Debug(record) => record.versions(),
            _ => self.opcode().map_or(Versions::ALL, Opcode::versions),
        }
    }

    /// Whether a version has the operation as a constant expression.
    pub fn is_constant_expression_in(self, version: Version) -> bool {
        self.constant_versions().is_some_and(|versions| versions.contains(version))
    }

    /// The versions that have the operation as a constant expression, if any does.
    pub fn constant_versions(self) -> Option<Versions> {
        use {BinaryOp::*, CastOp::*};
        let last = match self {
            Self::Gep { .. } | Self::ExtractElement | Self::InsertElement | Self::ShuffleVector => u8::MAX,
            Self::Binary(Add | Sub | Xor) => u8::MAX,
            Self::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast) => u8::MAX,
            Self::Binary(Mul) => 20,
            Self::Binary(Shl) | Self::ICmp(_) | Self::FCmp(_) => 18,
            Self::Binary(LShr | AShr | And | Or) | Self::Cast(_) => 17,
            Self::Select => 16,
            Self::FNeg => 15,
            Self::Binary(_) | Self::ExtractValue | Self::InsertValue => 14,
            _ => return None,
        };
        Some(self.versions().until(last))
    }

    /// The flags that the operation can have, and since when.
    #[inline]
    pub fn flag_versions(self) -> &'static [FlagRule] {
        use {BinaryOp::*, CastOp::*};
        macro_rules! rules {
            ($($($flag:ident)|+ since $since:literal),*) => {
                const { &[$((Flags::empty()$(.union(Flags::$flag))+, Versions::ALL.since($since))),*] }
            };
        }
        match self {
            Self::Binary(Add | Sub | Mul | Shl) => rules![NUW | NSW since 3],
            Self::Binary(UDiv | SDiv | LShr | AShr) => rules![EXACT since 3],
            Self::Binary(Or) => rules![DISJOINT since 18],
            Self::Binary(FAdd | FSub | FMul | FDiv | FRem) | Self::FNeg | Self::FCmp(_) | Self::Call(_) => {
                rules![FAST since 3]
            }
            Self::Select => rules![FAST since 9],
            Self::Phi => rules![FAST since 10],
            Self::Cast(Trunc) => rules![NUW | NSW since 19],
            Self::Cast(ZExt) => rules![NNEG since 18],
            Self::Cast(UiToFp) => rules![NNEG since 19, FAST since 23],
            Self::Cast(SiToFp) => rules![FAST since 23],
            Self::Cast(FpTrunc | FpExt) => rules![FAST since 20],
            Self::ICmp(_) => rules![SAMESIGN since 20],
            Self::Gep { .. } => rules![INBOUNDS since 3, NUSW | NUW since 19],
            Self::Alloca { .. } => rules![INALLOCA | SWIFTERROR since 3],
            Self::Load(_) | Self::Store(_) => rules![VOLATILE since 3],
            Self::AtomicRmw(..) => rules![VOLATILE since 3, ELEMENTWISE since 23],
            Self::CmpXchg { .. } => rules![WEAK | VOLATILE since 3],
            Self::LandingPad => rules![CLEANUP since 3],
            _ => &[],
        }
    }

    /// The flags that the operation can have in a version.
    #[inline]
    pub fn flags_in(self, version: Version) -> Flags {
        self.flag_versions()
            .iter()
            .filter(|(_, versions)| versions.contains(version))
            .map(|&(flags, _)| flags)
            .collect()
    }

    /// Whether the instruction ends its block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | Switch | IndirectBr | Unreachable | Invoke(_) | CallBr(_) | Resume)
            || matches!(self, CleanupRet | CatchRet | CatchSwitch { .. })
    }

    /// Whether the instruction receives an exception, and so comes first after the phis.
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchSwitch { .. } | Self::CatchPad | Self::CleanupPad)
    }

    /// The site of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call_id(self) -> Option<CallId> {
        match self {
            Self::Call(id) | Self::Invoke(id) | Self::CallBr(id) => Some(id),
            _ => None,
        }
    }

    /// The alignment, ordering and scope of an instruction that has them.
    #[inline]
    pub fn access(mut self) -> Option<Access> {
        self.access_mut().copied()
    }

    #[inline]
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::Fence(access)
            | Self::CmpXchg { access, .. }
            | Self::AtomicRmw(_, access) => Some(access),
            _ => None,
        }
    }

    /// The type that an `alloca` allocates or a GEP indexes.
    #[inline]
    pub fn stated_type_mut(&mut self) -> Option<&mut Type> {
        match self {
            Self::Alloca { allocated: ty, .. } | Self::Gep { source: ty } => Some(ty),
            _ => None,
        }
    }
}
