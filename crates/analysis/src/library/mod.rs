//! The functions of the C, C++ and Rust libraries, as every analysis knows them.

mod effects;

use pointee_ir::{AttrKind, ConstKind, Global, GlobalKind, Module, Op, Value};

pub(crate) use self::effects::{Base, Effect, Term, effects};

/// A function that returns a new block. Each number is the position of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allocator {
    pub size: usize,
    /// What the size is multiplied by.
    pub count: Option<usize>,
    pub align: Option<usize>,
    /// A block that it may return again, or whose content it moves.
    pub old: Option<usize>,
    pub zeroes: bool,
    /// Whether a failure runs a handler or throws.
    pub runs_handler: bool,
}

const MALLOC: Allocator =
    Allocator { size: 0, count: None, align: None, old: None, zeroes: false, runs_handler: false };

impl Allocator {
    /// The standard allocator with a symbol.
    pub fn named(symbol: &[u8]) -> Option<Self> {
        Some(match plain_name(symbol) {
            b"malloc" | b"valloc" | b"__cxa_allocate_exception" => MALLOC,
            b"calloc" => Self { count: Some(1), zeroes: true, ..MALLOC },
            b"aligned_alloc" | b"memalign" => Self { size: 1, align: Some(0), ..MALLOC },
            b"realloc" => Self { size: 1, old: Some(0), ..MALLOC },
            b"reallocarray" => Self { size: 1, count: Some(2), old: Some(0), ..MALLOC },
            b"__rust_alloc" => Self { align: Some(1), ..MALLOC },
            b"__rust_alloc_zeroed" => Self { align: Some(1), zeroes: true, ..MALLOC },
            b"__rust_realloc" => Self { size: 3, align: Some(2), old: Some(0), ..MALLOC },
            b"??2@YAPEAX_K@Z" | b"??_U@YAPEAX_K@Z" | b"??2@YAPAXI@Z" | b"??_U@YAPAXI@Z" => {
                Self { runs_handler: true, ..MALLOC }
            }
            // Any other `operator new` places its object, and allocates nothing.
            [b'_', b'Z', b'n', b'w' | b'a', b'm' | b'j' | b'y', rest @ ..] => {
                let align = match rest.strip_suffix(b"RKSt9nothrow_t").unwrap_or(rest) {
                    b"" => None,
                    b"St11align_val_t" => Some(1),
                    _ => return None,
                };
                Self { align, runs_handler: true, ..MALLOC }
            }
            _ => return None,
        })
    }

    /// A function that is a standard allocator, or whose `allocsize` says that it is one.
    pub fn of(module: &Module, function: Global) -> Option<Self> {
        let stated = || {
            let packed = module.attrs.int(module.function_attrs(function), AttrKind::AllocSize)?;
            let count = (packed as u32 != u32::MAX).then_some(packed as u32 as usize);
            Some(Self { size: (packed >> 32) as usize, count, ..MALLOC })
        };
        module[function].function().and(Self::named(module[function].name())).or_else(stated)
    }
}

/// `__rust_alloc` for the symbol that rustc mangles it to.
fn plain_name(symbol: &[u8]) -> &[u8] {
    const RUST: [&[u8]; 4] = [b"__rust_alloc", b"__rust_alloc_zeroed", b"__rust_realloc", b"__rust_dealloc"];
    if symbol.starts_with(b"_R") {
        RUST.into_iter().find(|name| symbol.ends_with(name)).unwrap_or(symbol)
    } else {
        symbol
    }
}

/// The function behind a constant, through aliases and casts.
pub fn named_function(module: &Module, mut callee: Value) -> Option<Global> {
    loop {
        callee = match callee.as_global() {
            Some(global) => match module[global].kind {
                GlobalKind::Alias { aliasee } => aliasee,
                _ => return module[global].function().map(|_| global),
            },
            None => match &module.constants.get(callee)?.kind {
                ConstKind::Expr(expr) if matches!(expr.op, Op::Cast(_)) => expr.operands[0],
                &ConstKind::DsoLocalEquivalent(global) | &ConstKind::NoCfi(global) => global.into(),
                _ => return None,
            },
        };
    }
}
