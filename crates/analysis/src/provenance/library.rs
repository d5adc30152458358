//! The intrinsics and standard functions whose behaviour is known without attributes.

use pointee_ir::{GlobalData, Intrinsic, Module, Type};

pub(super) use crate::library::Allocator;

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
        Some(match name {
            b"strlen" | b"strnlen" | b"strcmp" | b"strncmp" | b"strspn" | b"strcspn" | b"memcmp" | b"bcmp"
            | b"atoi" | b"atol" | b"atof" | b"puts" | b"putchar" | b"printf" | b"sprintf" | b"snprintf" => {
                Self::Borrows { returns_first: false }
            }
            b"memcpy" | b"memmove" | b"memset" | b"memchr" | b"strcpy" | b"stpcpy" | b"strncpy" | b"strcat"
            | b"strncat" | b"strchr" | b"strrchr" | b"strstr" => Self::Borrows { returns_first: true },
            b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"getcontext" | b"swapcontext" | b"vfork" => {
                Self::Setjmp
            }
            // Exceptions and Rust's blocks are freed in ways that are not modelled.
            _ if name.starts_with(b"__cxa") || name.starts_with(b"__rust") || name.starts_with(b"_R") => return None,
            _ => Self::Allocator(Allocator::named(name).filter(|allocator| allocator.old.is_none())?),
        })
    }
}
