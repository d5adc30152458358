//! How a broken rule is reported.

use pointee_ir::{Global, Inst};

/// A rule that a module breaks.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// The rule, and how it is broken.
    pub message: String,
    /// The global that breaks it.
    pub global: Option<Global>,
    /// The instruction of that function that breaks it.
    pub inst: Option<Inst>,
}

/// The result of a check. The fault is boxed so that success fits a register.
pub(crate) type Check<T = ()> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(message: std::fmt::Arguments<'_>) -> Box<Self> {
        Box::new(Self { message: message.to_string(), global: None, inst: None })
    }
}

/// A rule as a value, for a caller that knows better where it is broken.
#[inline]
pub(crate) fn rule(holds: bool, message: &'static str) -> Check {
    if holds { Ok(()) } else { Err(Fault::new(format_args!("{message}"))) }
}

/// Says where a fault is, unless that is known.
pub(crate) trait Locate {
    fn in_global(self, global: Global) -> Self;
    fn at(self, inst: Inst) -> Self;
}

impl<T> Locate for Check<T> {
    #[inline]
    fn in_global(mut self, global: Global) -> Self {
        if let Err(fault) = &mut self {
            fault.global.get_or_insert(global);
        }
        self
    }

    #[inline]
    fn at(mut self, inst: Inst) -> Self {
        if let Err(fault) = &mut self {
            fault.inst.get_or_insert(inst);
        }
        self
    }
}

/// Returns a fault with a formatted message.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::Fault::new(format_args!($($message)+)))
    };
}

/// Returns a fault unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        match $holds {
            true => {}
            false => fail!($($message)+),
        }
    };
}

/// Returns a fault if a condition holds.
macro_rules! forbid {
    ($broken:expr, $($message:tt)+) => {
        match $broken {
            true => fail!($($message)+),
            false => {}
        }
    };
}

/// The content of an option, or else returns a fault.
macro_rules! need {
    ($option:expr, $($message:tt)+) => {
        match $option {
            Some(content) => content,
            None => fail!($($message)+),
        }
    };
}
