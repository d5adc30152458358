//! The forms in which Python hands over IR.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use pointee::{Reader, Result};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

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
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Bytes(bytes) => Cow::Borrowed(bytes),
            Self::Text(text) if could_be_ir(text) => Cow::Borrowed(text.as_bytes()),
            Self::Text(path) => Reader::load(Path::new(&**path))?.into(),
            Self::Path(path) => Reader::load(path)?.into(),
        })
    }
}

/// Even one line of IR has a comment, or a space beside a symbol or an assignment.
fn could_be_ir(text: &str) -> bool {
    text.is_empty() || text.contains('\n') || text.starts_with(';') || text.contains(" @") || text.contains(" = ")
}
