//! Where an answer comes from, and how far to trust it.

use std::fmt;

macro_rules! evidence {
    ($($(#[$meta:meta])* $name:ident = $keyword:literal,)*) => {
        /// What an answer rests on in the end, strongest first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Evidence {
            $($(#[$meta])* $name,)*
        }

        impl Evidence {
            /// Every kind, strongest first.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name in listings and JSON.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$name => $keyword,)* }
            }
        }
    };
}

evidence! {
    /// The user said so.
    Hint = "hint",
    /// A type in the debug info.
    DebugInfo = "debug-info",
    /// The type that an `alloca`, a global or a function is defined with.
    Definition = "definition",
    /// `sret`, `byval` or one of their kin.
    Attribute = "attribute",
    /// An Itanium or MSVC symbol.
    MangledName = "mangled-name",
    /// Kernel argument metadata, `!heapallocsite`, `!alloc_token` or `!callee_type`.
    Metadata = "metadata",
    /// The prototype of a function of libc or the C++ runtime.
    Prototype = "prototype",
    /// A type-based alias analysis tag.
    Tbaa = "tbaa",
    /// A class's table of virtual functions.
    Vtable = "vtable",
    /// The type that a `getelementptr` indexes.
    Gep = "gep",
    /// The type of a load, a store or an indirect call.
    Access = "access",
    /// The offsets and sizes of several accesses.
    Shape = "shape",
    /// The same parameter of functions with the same signature or a like name.
    Peers = "peers",
    /// The pointer is used at unrelated types, as a `void *` is.
    Conflict = "conflict",
    /// Nothing is known.
    None = "none",
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.keyword())
    }
}

/// How likely an answer is to be what the programmer declared, likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Confidence {
    /// The module or the user states it.
    Stated,
    /// The slot or a close neighbour is used at this type, and little speaks against it.
    High,
    /// The type comes from further away, or has a rival.
    Medium,
    /// A guess, or no answer.
    Low,
}

impl Confidence {
    /// The name in listings and JSON.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Stated => "stated",
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.keyword())
    }
}

/// The distance of an answer from anything stated. Nearer variables are decided first.
pub(super) type Level = u8;

/// The level of what is stated.
pub(super) const STATED: Level = 0;
/// The level of a use that names a struct. Nothing that is inferred comes sooner.
pub(super) const NAMED: Level = 4;
/// The level of a guess from accesses alone.
pub(super) const GUESS: Level = 24;
/// Beyond this level a type has passed too many doubtful steps to count.
pub(super) const HEARSAY: Level = 30;
/// The last level.
pub(super) const FARTHEST: Level = 63;

/// How a use shows what lies behind a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    /// Metadata on an allocation names its type.
    Allocation,
    /// The value is that of a source variable.
    Variable,
    /// A class's vtable is stored there.
    Vtable,
    /// A GEP selects a field of a named struct.
    Field,
    /// A GEP steps over named structs.
    Records,
    /// A TBAA tag names the struct.
    StructTag,
    /// A GEP steps over scalars, pointers or arrays.
    Elements,
    /// A TBAA tag names the scalar, and no struct around it.
    ScalarTag,
    /// The pointer is called.
    Call,
    /// A load or store in a module without TBAA.
    Access,
    /// An access or arithmetic in bytes, which any object allows.
    Bytes,
    /// An access that says nothing of the object: through a union, of a vtable pointer, or made by the optimiser.
    Blind,
}

impl Sign {
    /// When a variable with this use is decided, the weight of its vote, and the evidence that it gives.
    const fn row(self) -> (Level, u32, Evidence) {
        match self {
            Self::Allocation => (NAMED, 100, Evidence::Metadata),
            Self::Variable => (NAMED, 14, Evidence::DebugInfo),
            Self::Vtable => (NAMED, 10, Evidence::Vtable),
            Self::Field => (NAMED, 10, Evidence::Gep),
            Self::Records => (NAMED + 1, 12, Evidence::Gep),
            Self::StructTag => (NAMED, 10, Evidence::Tbaa),
            Self::Elements => (8, 7, Evidence::Gep),
            Self::ScalarTag => (14, 6, Evidence::Tbaa),
            Self::Call => (NAMED, 20, Evidence::Access),
            Self::Access => (8, 6, Evidence::Access),
            Self::Bytes => (11, 4, Evidence::Access),
            Self::Blind => (GUESS, 1, Evidence::Access),
        }
    }

    pub fn level(self) -> Level {
        self.row().0
    }

    pub fn weight(self) -> u32 {
        self.row().1
    }

    pub fn names_struct(self) -> bool {
        self.level() <= NAMED + 1
    }

    pub fn evidence(self) -> Evidence {
        self.row().2
    }
}

/// How a pointer gets from one variable to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// Two descriptions of one slot.
    Same,
    /// A phi, a select or a cast.
    Copy,
    Load,
    Store,
    /// One local is copied into another, which is how C spells a downcast.
    Recast,
    Argument,
    Return,
    Compare,
    /// The cells behind two linked pointers, or like parts of two linked signatures.
    Nested,
    /// From a parameter of a function pointer's type to that of a function that it points to.
    Signature,
    /// The two sides of a `memcpy`.
    Memcpy,
    /// Through a union, or arithmetic in bytes.
    Loose,
}

impl Link {
    /// The levels that a type loses going with the flow and against it, and the weight of its vote.
    const fn row(self) -> (Level, Level, u32) {
        match self {
            Self::Same => (0, 0, 24),
            Self::Copy => (1, 1, 6),
            Self::Load => (1, 1, 8),
            Self::Store | Self::Argument | Self::Return | Self::Nested => (2, 2, 6),
            Self::Recast => (2, 10, 3),
            Self::Compare => (3, 3, 5),
            Self::Signature => (1, 10, 30),
            Self::Memcpy => (7, 7, 2),
            Self::Loose => (11, 11, 2),
        }
    }

    pub fn hop(self, forward: bool) -> Level {
        if forward { self.row().0 } else { self.row().1 }
    }

    pub fn weight(self, forward: bool) -> u32 {
        // A function has the type of the pointer to it, whatever it casts its parameters to.
        if self == Self::Signature && !forward { 2 } else { self.row().2 }
    }
}
