//! The target-independent intrinsics.

/// An intrinsic, whatever types its name is overloaded on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `llvm.memcpy`
    Memcpy,
}

impl Intrinsic {
    /// The intrinsic that a function's name stands for.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        name.starts_with(b"llvm.memcpy.p").then_some(Self::Memcpy)
    }
}
