//! What the commands that turn modules into modules share: one input to a file, or many to a folder.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use pointee::{Error, Format, Module, Reader, Result};

use crate::console::{Console, Status};
use crate::input::{Pick, abandon};
use crate::output;

#[derive(clap::Args)]
pub struct Rewrite {
    /// Text, bitcode, or an object file or archive that holds bitcode; `-` is standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,

    /// The file to write, as bitcode if it ends in .bc; for several inputs, a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write this format, whatever the output is called
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,

    #[command(flatten)]
    pick: Pick,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// Text
    Ll,
    /// Bitcode
    Bc,
}

impl Rewrite {
    pub fn run(&self, console: &Console, job: impl Fn(Module) -> Result<Module> + Sync) -> Status {
        self.run_for(None, console, job)
    }

    /// As [`run`](Self::run), for a job whose result this version of LLVM will read.
    pub fn run_for(
        &self,
        llvm: Option<u8>,
        console: &Console,
        job: impl Fn(Module) -> Result<Module> + Sync,
    ) -> Status {
        let reader = llvm.into_iter().fold(self.pick.reader(), Reader::converting_to);
        let destinations = match self.destinations() {
            Ok(destinations) => destinations,
            Err(error) => return console.error(None, &error),
        };
        console.for_each(&self.inputs, |input| {
            let module = job(reader.open(input)?)?;
            let (destination, log) = (destinations.get(input).map(PathBuf::as_path), module.log().clone());
            output::write(console, destination, |out| module.write(self.format(destination), out))?;
            if self.inputs.len() == 1 {
                abandon(module);
            }
            Ok(log)
        })
    }

    fn format(&self, path: Option<&Path>) -> Format {
        match self.emit {
            Some(Emit::Ll) => Format::Text,
            Some(Emit::Bc) => Format::Bitcode,
            None => path.map_or(Format::Text, Format::of),
        }
    }

    /// The file for each input. One that has none goes to standard output.
    fn destinations(&self) -> Result<HashMap<&Path, PathBuf>> {
        let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let usage = |message: &str| Err(Error::Argument(message.into()));
        match (self.inputs.as_slice(), output::file(self.output.as_deref())) {
            ([_], None) if self.format(None) == Format::Bitcode && io::stdout().is_terminal() => {
                usage("bitcode would garble the terminal: name a file with `-o`, or pipe it")
            }
            ([_], None) => Ok(HashMap::new()),
            ([input], Some(file)) if !is_folder(file) => Ok([(input.as_path(), file.into())].into()),
            (_, Some(folder)) if is_folder(folder) || folder.extension().is_none() => self.destinations_in(folder),
            _ => usage("several inputs need a folder to go to, as in `-o out/`"),
        }
    }

    /// Each output is named after its input, and has its format unless `--emit` says otherwise.
    fn destinations_in(&self, folder: &Path) -> Result<HashMap<&Path, PathBuf>> {
        let mut sources = HashMap::new();
        for input in &self.inputs {
            let name =
                Path::new(input.file_name().unwrap_or_default()).with_extension(self.format(Some(input)).extension());
            let destination = folder.join(name);
            if destination
                .canonicalize()
                .is_ok_and(|existing| input.canonicalize().is_ok_and(|input| input == existing))
            {
                return Err(Error::Argument(format!("{} would be overwritten by its own output", input.display())));
            }
            if let Some(other) = sources.insert(destination.clone(), input.as_path()) {
                let [other, input, destination] = [other, input, &destination].map(Path::display);
                return Err(Error::Argument(format!("{other} and {input} would both be written to {destination}")));
            }
        }
        std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: Some(folder.into()), source })?;
        Ok(sources.into_iter().map(|(destination, input)| (input, destination)).collect())
    }
}
