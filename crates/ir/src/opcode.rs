//! The words that instructions are made of.

use crate::vocabulary::Vocabulary;
use crate::{Type, Types, Versions};

vocabulary! {
    /// The instructions that have a record code to themselves. [`BinaryOp`] and [`CastOp`] hold the rest.
    pub enum Opcode {
        Load = "load" 20,
        Store = "store" 44,
        Call = "call" 34,
        Br = "br" 11,
        Gep = "getelementptr" 43,
        ICmp = "icmp" 28,
        FCmp = "fcmp" 28,
        Phi = "phi" 16,
        Alloca = "alloca" 19,
        Ret = "ret" 10,
        Select = "select" 29,
        Switch = "switch" 12,
        Invoke = "invoke" 13,
        Unreachable = "unreachable" 15,
        ExtractValue = "extractvalue" 26,
        InsertValue = "insertvalue" 27,
        ExtractElement = "extractelement" 6,
        InsertElement = "insertelement" 7,
        ShuffleVector = "shufflevector" 8,
        FNeg = "fneg" 56 since 8,
        Freeze = "freeze" 58 since 10,
        Fence = "fence" 36,
        CmpXchg = "cmpxchg" 46,
        AtomicRmw = "atomicrmw" 59,
        VaArg = "va_arg" 23,
        IndirectBr = "indirectbr" 31,
        CallBr = "callbr" 57 since 9,
        LandingPad = "landingpad" 47,
        Resume = "resume" 39,
        CleanupRet = "cleanupret" 48,
        CatchRet = "catchret" 49,
        CatchPad = "catchpad" 50,
        CleanupPad = "cleanuppad" 51,
        CatchSwitch = "catchswitch" 52,
    }
}

vocabulary! {
    /// An operation on two values of one type. A float operation shares its code with an integer one.
    pub enum BinaryOp {
        Add = "add" 0,
        Sub = "sub" 1,
        Mul = "mul" 2,
        UDiv = "udiv" 3,
        SDiv = "sdiv" 4,
        URem = "urem" 5,
        SRem = "srem" 6,
        Shl = "shl" 7,
        LShr = "lshr" 8,
        AShr = "ashr" 9,
        And = "and" 10,
        Or = "or" 11,
        Xor = "xor" 12,
        FAdd = "fadd" 0,
        FSub = "fsub" 1,
        FMul = "fmul" 2,
        FDiv = "fdiv" 4,
        FRem = "frem" 6,
    }
}

impl BinaryOp {
    /// Whether the operands are floating point.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    /// The floating-point operation with the same code.
    pub fn on_floats(self) -> Option<Self> {
        Self::ALL[Self::FAdd as usize..].iter().copied().find(|op| op.code() == self.code())
    }
}

vocabulary! {
    /// A conversion.
    pub enum CastOp {
        Trunc = "trunc" 0,
        ZExt = "zext" 1,
        SExt = "sext" 2,
        FpToUi = "fptoui" 3,
        FpToSi = "fptosi" 4,
        UiToFp = "uitofp" 5,
        SiToFp = "sitofp" 6,
        FpTrunc = "fptrunc" 7,
        FpExt = "fpext" 8,
        PtrToInt = "ptrtoint" 9,
        IntToPtr = "inttoptr" 10,
        BitCast = "bitcast" 11,
        AddrSpaceCast = "addrspacecast" 12,
        PtrToAddr = "ptrtoaddr" 13 since 22,
    }
}

impl CastOp {
    /// The cast that keeps the bits of a value.
    pub fn reinterpreting(types: &Types, from: Type, to: Type) -> Self {
        match [from, to].map(|ty| types.address_space(ty).is_some()) {
            [true, false] => Self::PtrToInt,
            [false, true] => Self::IntToPtr,
            _ => Self::BitCast,
        }
    }
}

vocabulary! {
    /// The condition of an `icmp`.
    pub enum IntPredicate {
        Eq = "eq" 32,
        Ne = "ne" 33,
        Ugt = "ugt" 34,
        Uge = "uge" 35,
        Ult = "ult" 36,
        Ule = "ule" 37,
        Sgt = "sgt" 38,
        Sge = "sge" 39,
        Slt = "slt" 40,
        Sle = "sle" 41,
    }
}

vocabulary! {
    /// The condition of an `fcmp`.
    pub enum FloatPredicate {
        False = "false" 0,
        Oeq = "oeq" 1,
        Ogt = "ogt" 2,
        Oge = "oge" 3,
        Olt = "olt" 4,
        Ole = "ole" 5,
        One = "one" 6,
        Ord = "ord" 7,
        Uno = "uno" 8,
        Ueq = "ueq" 9,
        Ugt = "ugt" 10,
        Uge = "uge" 11,
        Ult = "ult" 12,
        Ule = "ule" 13,
        Une = "une" 14,
        True = "true" 15,
    }
}

vocabulary! {
    /// The operation of an `atomicrmw`.
    pub enum RmwOp {
        Xchg = "xchg" 0,
        Add = "add" 1,
        Sub = "sub" 2,
        And = "and" 3,
        Nand = "nand" 4,
        Or = "or" 5,
        Xor = "xor" 6,
        Max = "max" 7,
        Min = "min" 8,
        UMax = "umax" 9,
        UMin = "umin" 10,
        FAdd = "fadd" 11 since 9,
        FSub = "fsub" 12 since 9,
        FMax = "fmax" 13 since 15,
        FMin = "fmin" 14 since 15,
        UIncWrap = "uinc_wrap" 15 since 16,
        UDecWrap = "udec_wrap" 16 since 16,
        USubCond = "usub_cond" 17 since 20,
        USubSat = "usub_sat" 18 since 20,
        FMaximum = "fmaximum" 19 since 21,
        FMinimum = "fminimum" 20 since 21,
        FMaximumNum = "fmaximumnum" 21 since 23,
        FMinimumNum = "fminimumnum" 22 since 23,
    }
}

vocabulary! {
    /// How an atomic access is ordered against others.
    pub enum Ordering {
        Unordered = "unordered" 1,
        Monotonic = "monotonic" 2,
        Acquire = "acquire" 3,
        Release = "release" 4,
        AcqRel = "acq_rel" 5,
        SeqCst = "seq_cst" 6,
    }
}

vocabulary! {
    /// The marker before `call`. The code is the bits that it sets beside the calling convention.
    pub enum Tail {
        Tail = "tail" 0x1,
        MustTail = "musttail" 0x4001,
        NoTail = "notail" 0x10000,
    }
}

vocabulary! {
    /// A debug record, spelled after `#`. The call of `llvm.dbg.*` that it stands for has the same operands.
    pub enum DebugRecord {
        Value = "dbg_value" 61 since 19,
        Declare = "dbg_declare" 62 since 19,
        Assign = "dbg_assign" 63 since 19,
        Label = "dbg_label" 65 since 19,
        DeclareValue = "dbg_declare_value" 66 since 22,
    }
}

macro_rules! flags {
    ($($name:ident = $keyword:literal $bit:literal,)*) => {
        bitflags::bitflags! {
            /// The one-word modifiers of an instruction. `Op::flag_versions` says which it may have.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 {
                $(#[doc = concat!("`", $keyword, "`")] const $name = 1 << $bit;)*
            }
        }

        impl Flags {
            /// Each flag with its spelling, in the order that they are printed.
            pub const KEYWORDS: &[(Self, &str)] = &[$((Self::$name, $keyword)),*];
        }
    };
}

flags! {
    INALLOCA = "inalloca" 0,
    SWIFTERROR = "swifterror" 1,
    CLEANUP = "cleanup" 2,
    WEAK = "weak" 3,
    VOLATILE = "volatile" 4,
    INBOUNDS = "inbounds" 5,
    NUSW = "nusw" 6,
    NUW = "nuw" 7,
    NSW = "nsw" 8,
    EXACT = "exact" 9,
    DISJOINT = "disjoint" 10,
    SAMESIGN = "samesign" 11,
    REASSOC = "reassoc" 12,
    NNAN = "nnan" 13,
    NINF = "ninf" 14,
    NSZ = "nsz" 15,
    ARCP = "arcp" 16,
    CONTRACT = "contract" 17,
    AFN = "afn" 18,
    NNEG = "nneg" 19,
    ELEMENTWISE = "elementwise" 20,
}

impl Flags {
    /// All the fast-math flags, spelled `fast`.
    pub const FAST: Self = Self::from_bits_retain(0x7f * Self::REASSOC.bits());
}

/// A group of flags, and the versions in which an instruction may have them.
pub type FlagRule = (Flags, Versions);
