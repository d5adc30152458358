//! Operands: one `u32` that says which arena a value is in, and where.

use std::fmt;
use std::num::NonZeroU32;

use crate::{Block, Const, Global, Inst, Md, Param, WrappedId};

/// Anything that an instruction or a constant can refer to. Match on [`kind`](Self::kind).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

id! {
    /// A reader's number for a value that it has not met yet. None is left in a finished module.
    pub struct Pending;
}

const TAG_BITS: u32 = 3;

macro_rules! value_kinds {
    ($($(#[$meta:meta])* $tag:pat = $number:literal $variant:ident($id:ty) $getter:ident,)*) => {
        /// A [`Value`], unpacked.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ValueKind {
            $($(#[$meta])* $variant($id),)*
        }

        impl Value {
            #[inline]
            pub fn kind(self) -> ValueKind {
                let index = (self.0.get() >> TAG_BITS).wrapping_sub(1) as usize;
                match self.0.get() & ((1 << TAG_BITS) - 1) {
                    $($tag => ValueKind::$variant(<$id>::at(index)),)*
                }
            }

            $(
                #[inline]
                pub fn $getter(self) -> Option<$id> {
                    match self.kind() {
                        ValueKind::$variant(id) => Some(id),
                        _ => None,
                    }
                }
            )*
        }

        $(impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Self {
                let bits = (id.index() as u32).wrapping_add(1) << TAG_BITS | $number;
                Self(NonZeroU32::new(bits).unwrap_or(NonZeroU32::MAX))
            }
        })*
    };
}

value_kinds! {
    0 = 0 Inst(Inst) as_inst,
    1 = 1 Param(Param) as_param,
    2 = 2 Block(Block) as_block,
    /// Values of this function passed as `metadata`.
    3 = 3 Wrapped(WrappedId) as_wrapped,
    4 = 4 Global(Global) as_global,
    5 = 5 Const(Const) as_const,
    /// A node or string passed as `metadata`.
    6 = 6 Metadata(Md) as_metadata,
    _ = 7 Pending(Pending) as_pending,
}

impl Value {
    /// A stand-in for a value that a reader has not met yet.
    pub fn pending(number: usize) -> Self {
        Pending::at(number).into()
    }

    /// Whether the value is a global or a constant, and so means the same in every function.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.kind(), ValueKind::Global(_) | ValueKind::Const(_))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
