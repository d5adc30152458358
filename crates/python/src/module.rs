//! `pointee.Module` and `pointee.retype`.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::PathBuf;
use std::sync::Arc;

use pointee::opt::{Options, Pass};
use pointee::types::Hints;
use pointee::{Format, Log, Reader, Target};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::analysis::Analysis;
use crate::source::Source;
use crate::text::TextWriter;
use crate::threads::run;

/// Recovers the pointee types and returns typed-pointer IR, as text or with `bitcode` as bytes.
///
/// `llvm` is a version from 7 to 14, by default 14 or the consumer's own. `consumer` is "nvvm" or "spir".
#[pyfunction]
#[pyo3(signature = (source, *, llvm=None, consumer=None, hints="", bitcode=false))]
pub fn retype<'py>(
    py: Python<'py>,
    source: Source,
    llvm: Option<u8>,
    consumer: Option<&str>,
    hints: &str,
    bitcode: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (mut bytes, mut text) = (Vec::new(), TextWriter::default());
    let log = run(py, || {
        let target = Target::new(llvm, consumer)?;
        let module = pointee::Module::read(&*source.bytes()?)?.retype_with(target, &Hints::parse(hints)?)?;
        if bitcode { module.write(Format::Bitcode, &mut bytes) } else { module.write(Format::Text, &mut text) }?;
        let log = module.log().clone();
        // Freed while Python copies the output.
        rayon::spawn(|| drop(module));
        Ok(log)
    })?;
    warn(py, &log, &Log::default())?;
    Ok(if bitcode { PyBytes::new(py, &bytes).into_any() } else { text.take(py)?.into_any() })
}

/// Issues the warnings and notes that are new since an earlier log.
pub fn warn(py: Python<'_>, log: &Log, earlier: &Log) -> PyResult<()> {
    let mut messages = log.warnings[earlier.warnings.len()..].iter().chain(&log.notes[earlier.notes.len()..]);
    messages.try_for_each(|message| {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(message.replace('\0', "\\00"))?, 1)
    })
}

/// A verified module of LLVM IR, read from bytes, text or a path. It never changes: each job returns a new one.
///
/// With `llvm`, only what that version accepts is read. `pick` names one module of an archive.
#[pyclass(frozen, module = "pointee")]
pub struct Module(pub Arc<pointee::Module>);

impl Module {
    fn derive(
        &self,
        py: Python<'_>,
        job: impl FnOnce(pointee::Module) -> pointee::Result<pointee::Module> + Send,
    ) -> PyResult<Self> {
        let module = run(py, || job(pointee::Module::clone(&self.0)))?;
        warn(py, module.log(), self.0.log())?;
        Ok(Self(module.into()))
    }
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (source, *, llvm=None, pick=None))]
    fn new(py: Python<'_>, source: Source, llvm: Option<u8>, pick: Option<String>) -> PyResult<Self> {
        let reader = pick.into_iter().fold(Reader::default(), Reader::picking);
        let module = run(py, || llvm.into_iter().try_fold(reader, Reader::with_rules_of)?.read(&source.bytes()?))?;
        warn(py, module.log(), &Log::default())?;
        Ok(Self(module.into()))
    }

    /// The major version of LLVM whose dialect the module is in.
    #[getter]
    fn llvm(&self) -> u8 {
        self.0.llvm()
    }

    /// Whether pointers are spelled `i32*` rather than `ptr`.
    #[getter]
    fn is_typed(&self) -> bool {
        self.0.is_typed()
    }

    /// How often each construct was lowered, upgraded or dropped since the module was read.
    #[getter]
    fn changes(&self) -> BTreeMap<String, usize> {
        self.0.log().changes.iter().map(|(change, &count)| (change.to_string(), count)).collect()
    }

    /// The module with typed pointers, for an LLVM from 7 to 14 or for a consumer.
    #[pyo3(signature = (*, llvm=None, consumer=None, hints=""))]
    fn retype(&self, py: Python<'_>, llvm: Option<u8>, consumer: Option<&str>, hints: &str) -> PyResult<Self> {
        self.derive(py, |module| module.retype_with(Target::new(llvm, consumer)?, &Hints::parse(hints)?))
    }

    /// The module for another version of LLVM, with nothing inferred.
    fn convert(&self, py: Python<'_>, llvm: u8) -> PyResult<Self> {
        self.derive(py, |module| module.convert(llvm))
    }

    /// The module with its recovered types as `!pointee` metadata.
    #[pyo3(signature = (*, hints=""))]
    fn annotate(&self, py: Python<'_>, hints: &str) -> PyResult<Self> {
        self.derive(py, |module| module.annotate(&Hints::parse(hints)?))
    }

    /// The module after some of "heap-to-global", "fold-addresses" and "ptrtoaddr", in the order given.
    #[pyo3(signature = (*passes, max_size=None))]
    fn opt(&self, py: Python<'_>, passes: Vec<String>, max_size: Option<u64>) -> PyResult<Self> {
        let options = max_size.into_iter().fold(Options::default(), Options::with_max_static_bytes);
        self.derive(py, |module| {
            module.opt(&passes.iter().map(|name| Pass::named(name)).collect::<Result<Vec<_>, _>>()?, options)
        })
    }

    /// Recovers what each pointer points to.
    #[pyo3(signature = (*, hints=""))]
    fn analyse(&self, py: Python<'_>, hints: &str) -> PyResult<Analysis> {
        run(py, || Analysis::new(self.0.clone(), hints))
    }

    /// The captures, casts, known address bits and pointer differences, as `pointee provenance --json` has them.
    fn provenance<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &run(py, || Ok(self.0.provenance()))?)?)
    }

    /// Who may call whom, as `pointee calls --json` has it.
    fn call_graph<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &run(py, || Ok(self.0.call_graph()))?)?)
    }

    /// The module as text.
    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || Ok(self.0.to_text()))
    }

    /// The module as bitcode.
    fn to_bitcode(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, || self.0.to_bitcode())
    }

    /// Writes the module, as bitcode if the path ends in `.bc`. An existing file stays whole unless this succeeds.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.to_text(py)
    }

    fn __repr__(&self) -> String {
        format!(
            "<pointee.Module for LLVM {} with {} pointers>",
            self.llvm(),
            if self.is_typed() { "typed" } else { "opaque" }
        )
    }
}
