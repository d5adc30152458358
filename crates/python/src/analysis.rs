//! `pointee.Analysis` and `pointee.types_json`.

use std::path::PathBuf;
use std::sync::Arc;
use std::{io, slice};

use pointee::types::{self, Analysis as Borrowing, Filter, Hints};
use pointee::{Error, Log};
use pyo3::prelude::*;
use pyo3::types::PyString;
use pythonize::pythonize;

use crate::module::warn;
use crate::source::Source;
use crate::threads::run;

fn unwritten(source: io::Error) -> Error {
    Error::Write { path: None, source }
}

/// Analyses some modules or archives as one program, and returns what `pointee types --json` writes.
#[pyfunction]
#[pyo3(signature = (*sources, hints=""))]
pub fn types_json<'py>(py: Python<'py>, sources: Vec<Source>, hints: &str) -> PyResult<Bound<'py, PyString>> {
    let (json, logs) = run(py, || {
        let (modules, mut json) = (crate::program::read(&sources)?.merge_by_target()?, Vec::new());
        let analyses = Borrowing::of_each(&modules, &Hints::parse(hints)?)?;
        types::write_json(&analyses, &Filter::default(), &mut json).map_err(unwritten)?;
        drop(analyses);
        let logs: Vec<_> = modules.iter().map(|module| module.log().clone()).collect();
        // Freed while Python copies the output.
        rayon::spawn(|| drop(modules));
        Ok((json, logs))
    })?;
    logs.iter().try_for_each(|log| warn(py, log, &Log::default()))?;
    PyString::from_bytes(py, &json)
}

self_cell::self_cell! {
    struct Owning {
        owner: Arc<pointee::Module>,
        #[covariant]
        dependent: Borrowing,
    }
}

/// A module with its pointee types recovered. Answers are dictionaries with the keys of `pointee types --json`.
///
/// A path is a global's name, `FUNCTION:%5`, `FUNCTION:variable`, `FUNCTION:0`, `FUNCTION:return` or `STRUCT:field`.
#[pyclass(frozen, module = "pointee")]
pub struct Analysis(Owning);

impl Analysis {
    pub fn new(module: Arc<pointee::Module>, hints: &str) -> pointee::Result<Self> {
        Owning::try_new(module, |module| module.analyse_with(&Hints::parse(hints)?)).map(Self)
    }

    fn get(&self) -> &Borrowing<'_> {
        self.0.borrow_dependent()
    }
}

#[pymethods]
impl Analysis {
    /// A pointer's type, with its chain of evidence and the candidates that lost.
    fn explain<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || self.get().explain(path))?)?)
    }

    /// The objects that a pointer may point into.
    fn points_to<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || self.get().points_to(path))?)?)
    }

    /// Whether two values may hold the same address.
    fn may_alias(&self, py: Python<'_>, first: &str, second: &str) -> PyResult<bool> {
        run(py, || Ok(self.get().value(first)?.may_alias(self.get().value(second)?)))
    }

    /// The code that may read or write a field or a global.
    fn accesses<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || self.get().accesses(path))?)?)
    }

    /// All that is known about the function with a symbol or source name.
    fn function<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || Ok(self.get().function(name)?.facts()))?)?)
    }

    /// The same for every defined function.
    fn functions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let defined = || self.get().functions().filter(|function| function.is_defined());
        Ok(pythonize(py, &run(py, || Ok(defined().map(|function| function.facts()).collect::<Vec<_>>()))?)?)
    }

    /// The global variables that hold pointers.
    fn globals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || Ok(self.get().global_facts()))?)?)
    }

    /// Every struct that an answer can mention.
    fn structs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || Ok(self.get().structs().collect::<Vec<_>>()))?)?)
    }

    /// How much was recovered.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &run(py, || Ok(self.get().summary()))?)?)
    }

    /// Writes a page to browse the types.
    fn save_report(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || pointee::replace_file(path, |file| self.get().write_report(file).map_err(unwritten)))
    }

    /// The listing of `pointee types`.
    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        let mut text = Vec::new();
        run(py, || {
            types::write_listing(slice::from_ref(self.get()), &Filter::default(), false, &mut text).map_err(unwritten)
        })?;
        Ok(String::from_utf8(text)?)
    }
}
