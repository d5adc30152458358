//! `pointee.link` and `pointee.retype_units`.

use pointee::types::Hints;
use pointee::{Log, Program, Result, Target};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::module::{Module, warn};
use crate::source::Source;
use crate::threads::run;

pub fn read(sources: &[Source]) -> Result<Program> {
    let read: Vec<_> = sources.par_iter().map(Source::modules).collect();
    Ok(Program::new(read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten()))
}

/// Joins units, archives and rlibs into one module, by LLVM's rules. A path may also name a folder, or `@list`.
///
/// A member of an archive comes in if it defines a symbol that is needed, or with `whole_archive` in any case.
#[pyfunction]
#[pyo3(signature = (*sources, whole_archive=false))]
pub fn link(py: Python<'_>, sources: Vec<Source>, whole_archive: bool) -> PyResult<Module> {
    let module = run(py, || if whole_archive { read(&sources)?.link_all() } else { read(&sources)?.link() })?;
    warn(py, module.log(), &Log::default())?;
    Ok(Module(module.into()))
}

/// Retypes each unit with the types of the whole program, so that they agree on every struct and signature.
#[pyfunction]
#[pyo3(signature = (*sources, llvm=None, consumer=None, hints=""))]
pub fn retype_units(
    py: Python<'_>,
    sources: Vec<Source>,
    llvm: Option<u8>,
    consumer: Option<&str>,
    hints: &str,
) -> PyResult<Vec<Module>> {
    let units = run(py, || {
        let typed = read(&sources)?.retype(Target::new(llvm, consumer)?, &Hints::parse(hints)?)?;
        typed.into_iter().collect::<Result<Vec<_>>>()
    })?;
    for unit in &units {
        warn(py, unit.log(), &Log::default())?;
    }
    Ok(units.into_iter().map(|unit| Module(unit.into())).collect())
}
