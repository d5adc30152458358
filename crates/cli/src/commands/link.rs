use std::path::PathBuf;

use pointee::Result;

use crate::console::{Console, Status};
use crate::input::{Inputs, abandon};
use crate::output::{self, Emit};

/// Join units, archives and rlibs into one module
///
/// Symbols, comdats and module flags follow LLVM's rules. Structs keep their names. Inputs of older LLVM versions are
/// upgraded to the newest among them.
#[derive(clap::Args)]
pub struct Link {
    #[command(flatten)]
    inputs: Inputs,

    /// The file to write, as bitcode if it ends in .bc [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    emit: Emit,

    /// Take every member of an archive, and not only those that define a symbol that is needed
    #[arg(long)]
    whole_archive: bool,
}

impl Link {
    pub fn run(self, console: &Console) -> Result<Status> {
        let file = output::file(self.output.as_deref());
        self.emit.check_terminal(file)?;
        self.inputs.with_program(console, |program| {
            let module = if self.whole_archive { program.link_all() } else { program.link() }?;
            console.log_of(&module);
            output::write(console, file, |out| module.write(self.emit.format(file), out))?;
            abandon(module);
            Ok(())
        })
    }
}
