//! What the commands that turn modules into modules share: one input to a file, or many to a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pointee::{Error, InputPath, Log, Module, Program, Reader, Result, catching_bugs};
use rayon::prelude::*;

use crate::console::{Console, Status};
use crate::input::{Inputs, abandon};
use crate::output::{self, Emit};

#[derive(clap::Args)]
pub struct Rewrite {
    #[command(flatten)]
    inputs: Inputs,

    /// The file to write, as bitcode if it ends in .bc; for several inputs, a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    emit: Emit,
}

/// One input, and where its result goes.
struct Route {
    input: PathBuf,
    /// None for standard output.
    output: Option<PathBuf>,
    /// Where an archive goes, if it is to stay one.
    archive: Option<PathBuf>,
}

/// What an input holds: one module, or those of an archive with its bytes.
struct Contents {
    modules: Vec<Module>,
    archive: Option<Vec<u8>>,
}

impl Rewrite {
    /// Runs a job on each module by itself. `llvm` is the version that will read the result, if one is named.
    pub fn each(
        &self,
        llvm: Option<u8>,
        console: &Console,
        job: impl Fn(Module) -> Result<Module> + Sync,
    ) -> Result<Status> {
        let (routes, reader) = (self.routes(console)?, self.inputs.pick.reader());
        let reader = if let Some(llvm) = llvm { reader.converting_to(llvm) } else { reader };
        let logs = routes.par_iter().map(|route| {
            console.counting(|| {
                let Contents { modules, archive } = route.read(&reader)?;
                self.write(console, route, modules.into_par_iter().map(&job).collect(), archive, routes.len() == 1)
            })
        });
        Ok(report(console, &routes, logs.collect()))
    }

    /// Runs a job on the program that the inputs form. It gives a result for each unit.
    pub fn together(
        &self,
        console: &Console,
        job: impl FnOnce(Program) -> Result<Vec<Result<Module>>>,
    ) -> Result<Status> {
        let (routes, reader) = (self.routes(console)?, self.inputs.pick.reader());
        let read: Vec<_> = routes.par_iter().map(|route| console.counting(|| route.read(&reader))).collect();
        let (mut units, mut outlines) = (Vec::new(), Vec::new());
        for contents in read {
            outlines.push(contents.map(|Contents { mut modules, archive }| {
                let count = modules.len();
                units.append(&mut modules);
                (count, archive)
            }));
        }
        let mut results = if units.is_empty() { Vec::new() } else { job(Program::new(units))? }.into_iter();
        let mut take = |(count, archive)| (results.by_ref().take(count).collect::<Vec<_>>(), archive);
        let outputs: Vec<_> = outlines.into_iter().map(|outline| outline.map(&mut take)).collect();
        let logs = routes.par_iter().zip(outputs).map(|(route, output)| {
            let (modules, archive) = output?;
            catching_bugs(|| self.write(console, route, modules, archive, routes.len() == 1))
        });
        Ok(report(console, &routes, logs.collect()))
    }

    fn write(
        &self,
        console: &Console,
        route: &Route,
        modules: Vec<Result<Module>>,
        archive: Option<Vec<u8>>,
        is_last: bool,
    ) -> Result<Vec<Log>> {
        let modules = modules.into_iter().collect::<Result<Vec<_>>>()?;
        if let Some(archive) = archive {
            let bytes = pointee::rebuild_archive(&archive, &modules)?;
            output::write(console, route.archive.as_deref(), |out| out.write_all(&bytes).map_err(output::failed))?;
        } else {
            let file = route.output.as_deref();
            output::write(console, file, |out| modules[0].write(self.emit.format(file), out))?;
        }
        let logs = modules.iter().map(|module| module.log().clone()).collect();
        if is_last {
            abandon(modules);
        }
        Ok(logs)
    }

    fn routes(&self, console: &Console) -> Result<Vec<Route>> {
        let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let inputs = pointee::input_paths(&self.inputs.inputs)?;
        console.prepare_for(&inputs.iter().map(|input| input.path.clone()).collect::<Vec<_>>());
        let is_one_file = matches!((&self.inputs.inputs[..], &inputs[..]), ([named], [found]) if *named == found.path);
        match (&inputs[..], output::file(self.output.as_deref())) {
            (_, Some(folder)) if is_folder(folder) || !is_one_file && folder.extension().is_none() => {
                self.routes_into(folder, inputs)
            }
            ([input], file) => {
                self.emit.check_terminal(file)?;
                let archive =
                    file.filter(|file| file.extension().is_some_and(|own| own == "a" || own == "lib" || own == "rlib"));
                Ok(vec![Route {
                    input: input.path.clone(),
                    output: file.map(Into::into),
                    archive: self.if_archives_stay(archive),
                }])
            }
            _ => Err(Error::Argument("several inputs need a folder to go to, as in `-o out/`".into())),
        }
    }

    fn if_archives_stay(&self, file: Option<&Path>) -> Option<PathBuf> {
        if self.emit.demands_text() || self.inputs.pick.module.is_some() { None } else { file.map(Into::into) }
    }

    /// Each output is named after its input, and has its format unless `--emit` says otherwise.
    fn routes_into(&self, folder: &Path, inputs: Vec<InputPath>) -> Result<Vec<Route>> {
        let (mut sources, mut routes) = (HashMap::new(), Vec::new());
        for InputPath { path: input, name, .. } in inputs {
            let same_name = folder.join(name);
            let output = same_name.with_extension(self.emit.format(Some(&input)).extension());
            let is_input =
                |file: &Path| file.canonicalize().is_ok_and(|file| input.canonicalize().is_ok_and(|it| it == file));
            let archive = self.if_archives_stay(Some(&same_name));
            if is_input(&output) || is_input(&same_name) && starts_as_archive(&input) && archive.is_some() {
                return Err(Error::Argument(format!("{} would be overwritten by its own output", input.display())));
            }
            if let Some(other) = sources.insert(output.clone(), input.clone()) {
                let [other, input, output] = [&other, &input, &output].map(|path| path.display());
                return Err(Error::Argument(format!("{other} and {input} would both be written to {output}")));
            }
            routes.push(Route { input, output: Some(output), archive });
        }
        for folder in sources.keys().filter_map(|output| output.parent()) {
            std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: Some(folder.into()), source })?;
        }
        Ok(routes)
    }
}

fn starts_as_archive(file: &Path) -> bool {
    Reader::load(file).is_ok_and(|bytes| pointee::is_archive(&bytes))
}

impl Route {
    fn read(&self, reader: &Reader) -> Result<Contents> {
        let bytes = Reader::load(&self.input)?;
        Ok(if self.archive.is_some() && pointee::is_archive(&bytes) {
            Contents { modules: reader.read_all(&bytes)?, archive: Some(bytes) }
        } else {
            Contents { modules: vec![reader.read(&bytes)?], archive: None }
        })
    }
}

/// Reports on each input, in order.
fn report(console: &Console, routes: &[Route], results: Vec<Result<Vec<Log>>>) -> Status {
    let mut status = Status::Done;
    for (route, result) in routes.iter().zip(results) {
        match result {
            Ok(logs) => logs.iter().for_each(|log| _ = console.log(Some(&route.input), log)),
            Err(error) => status = status.max(console.error(Some(&route.input), &error)),
        }
    }
    status
}
