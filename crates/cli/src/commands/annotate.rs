use pointee::Result;

use crate::console::{Console, Status};
use crate::input::HintsFile;
use crate::rewrite::Rewrite;

/// Write the same opaque module with the types as !pointee metadata, for passes that link LLVM
#[derive(clap::Args)]
pub struct Annotate {
    #[command(flatten)]
    files: Rewrite,

    #[command(flatten)]
    hints: HintsFile,
}

impl Annotate {
    pub fn run(self, console: &Console) -> Result<Status> {
        let hints = self.hints.open()?;
        self.files.together(console, |program| program.annotate(&hints))
    }
}
