use pointee::Result;

use crate::console::{Console, Status};
use crate::rewrite::Rewrite;

/// Convert between text and bitcode, and between LLVM versions
///
/// Nothing is inferred: typed pointers become opaque from LLVM 15 on, and the other way takes `retype`.
#[derive(clap::Args)]
pub struct Convert {
    /// The LLVM version to write for, from 7 up [default: the input's own]
    #[arg(long, value_name = "N")]
    llvm: Option<u8>,

    #[command(flatten)]
    files: Rewrite,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.files.each(self.llvm, console, |module| match self.llvm {
            Some(llvm) => module.convert(llvm),
            None => Ok(module),
        })
    }
}
