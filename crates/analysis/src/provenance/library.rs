//! The intrinsics and standard functions whose behaviour is known without attributes.

use pointee_ir::{GlobalData, Intrinsic, Module, Type};

/// What a known function does. None frees an argument, and only a `Setjmp` or a throwing allocator runs other code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    /// It only informs the compiler.
    Hint,
    /// It computes its result from its arguments.
    Pure,
    /// `llvm.memcpy` and its kin, whose last argument may make them volatile.
    Copy,
    /// `llvm.memset` and its kin, which also store their second argument.
    Fill,
    /// It accesses memory through its pointer arguments and keeps none, but may return the first.
    Borrows {
        returns_first: bool,
    },
    Allocator(Allocator),
    /// It can return again, after a jump from a later call.
    Setjmp,
}

/// The signature of a function that returns a new block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Allocator {
    /// The arguments whose product is the size.
    pub factors: &'static [usize],
    /// The argument that asks for an alignment.
    pub align: Option<usize>,
    pub zeroes: bool,
    /// Whether a failure runs a handler or throws.
    pub runs_handler: bool,
}

impl Routine {
    /// What a declared function is known to do.
    pub fn of(module: &Module, function: &GlobalData) -> Option<Self> {
        match function.intrinsic() {
            Some(intrinsic) => Self::of_intrinsic(module, intrinsic, function.content),
            None => Self::named(function.name()),
        }
    }

    fn of_intrinsic(module: &Module, intrinsic: Intrinsic, signature: Type) -> Option<Self> {
        use Intrinsic::*;
        Some(match intrinsic {
            LifetimeStart
            | LifetimeEnd
            | Assume
            | Objectsize
            | IsConstant
            | Prefetch
            | Sideeffect
            | Donothing
            | FakeUse
            | ExperimentalNoaliasScopeDecl => Self::Hint,
            _ if intrinsic.debug_record().is_some() => Self::Hint,
            Memcpy | MemcpyInline | Memmove => Self::Copy,
            Memset | MemsetInline => Self::Fill,
            Ptrmask | LaunderInvariantGroup | StripInvariantGroup | ThreadlocalAddress => Self::Pure,
            VaStart | VaEnd | VaCopy => Self::Borrows { returns_first: false },
            EhSjljSetjmp => Self::Setjmp,
            // Those that map numbers of any width to numbers are arithmetic.
            _ => {
                let types = &module.types;
                let (form, overloads) = intrinsic.form_of(types, signature)?;
                let is_number = |ty| types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
                let takes_numbers = types.signature(signature)?.params.iter().all(|&ty| is_number(types.scalar(ty)));
                let computes = !form.results.is_empty() && !form.params().is_empty() && !form.is_variadic();
                (takes_numbers && computes && !overloads.is_empty()).then_some(Self::Pure)?
            }
        })
    }

    fn named(name: &[u8]) -> Option<Self> {
        const MALLOC: Allocator = Allocator { factors: &[0], align: None, zeroes: false, runs_handler: false };
        Some(match name {
            b"malloc" => Self::Allocator(MALLOC),
            b"calloc" => Self::Allocator(Allocator { factors: &[0, 1], zeroes: true, ..MALLOC }),
            b"aligned_alloc" | b"memalign" => Self::Allocator(Allocator { factors: &[1], align: Some(0), ..MALLOC }),
            b"strlen" | b"strnlen" | b"strcmp" | b"strncmp" | b"strspn" | b"strcspn" | b"memcmp" | b"bcmp"
            | b"atoi" | b"atol" | b"atof" | b"puts" | b"putchar" | b"printf" | b"sprintf" | b"snprintf" => {
                Self::Borrows { returns_first: false }
            }
            b"memcpy" | b"memmove" | b"memset" | b"memchr" | b"strcpy" | b"stpcpy" | b"strncpy" | b"strcat"
            | b"strncat" | b"strchr" | b"strrchr" | b"strstr" => Self::Borrows { returns_first: true },
            b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"getcontext" | b"swapcontext" | b"vfork" => {
                Self::Setjmp
            }
            _ => {
                let align = operator_new_is_aligned(name)?.then_some(1);
                Self::Allocator(Allocator { align, runs_handler: true, ..MALLOC })
            }
        })
    }
}

/// For a replaceable `operator new` or `operator new[]`, whether it takes an alignment.
fn operator_new_is_aligned(name: &[u8]) -> Option<bool> {
    match name {
        [b'_', b'Z', b'n', b'w' | b'a', b'm' | b'j' | b'y', rest @ ..] => {
            match rest.strip_suffix(b"RKSt9nothrow_t").unwrap_or(rest) {
                b"" => Some(false),
                b"St11align_val_t" => Some(true),
                _ => None,
            }
        }
        b"??2@YAPEAX_K@Z" | b"??_U@YAPEAX_K@Z" | b"??2@YAPAXI@Z" | b"??_U@YAPAXI@Z" => Some(false),
        _ => None,
    }
}
