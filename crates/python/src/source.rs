//! The forms in which Python hands over IR.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use pointee::{Module, Program, Reader, Result};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use rayon::iter::Either;

pub enum Source {
    Bytes(PyBackedBytes),
    Text(PyBackedStr),
    Path(PathBuf),
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        (object.extract().map(Self::Bytes).ok())
            .or_else(|| object.extract().map(Self::Text).ok())
            .or_else(|| object.extract().map(Self::Path).ok())
            .ok_or_else(|| {
                PyTypeError::new_err("expected bytes, text or a path; for an llvmlite module pass `str(module)`")
            })
    }
}

impl Source {
    /// Every module of the source. A path may stand for several files.
    pub fn modules(&self) -> Result<Vec<Module>> {
        match self {
            Self::Text(path) if !could_be_ir(path) => Ok(Program::open([&**path])?.into_units()),
            Self::Path(path) => Ok(Program::open([path])?.into_units()),
            _ => Reader::default().read_all(&self.bytes()?),
        }
    }

    pub fn bytes(&self) -> Result<impl Deref<Target = [u8]>> {
        Ok(match self {
            Self::Bytes(bytes) => Either::Left(&**bytes),
            Self::Text(text) if could_be_ir(text) => Either::Left(text.as_bytes()),
            Self::Text(path) => Either::Right(Reader::load(Path::new(&**path))?),
            Self::Path(path) => Either::Right(Reader::load(path.as_path())?),
        })
    }
}

/// Even one line of IR has a comment, or a space beside a symbol or an assignment.
fn could_be_ir(text: &str) -> bool {
    text.is_empty() || text.contains('\n') || text.starts_with(';') || text.contains(" @") || text.contains(" = ")
}
