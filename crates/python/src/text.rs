//! Writing straight into a Python string.

use std::io::{self, Write};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;

/// Enough that taking the GIL for it is rare.
const BATCH_BYTES: usize = 16 << 20;

/// Grows a `str` by batches, so that a huge text is never held twice. Each write must be whole characters.
#[derive(Default)]
pub struct TextWriter {
    text: Option<Py<PyString>>,
    batch: Vec<u8>,
}

impl TextWriter {
    /// All that was written so far.
    pub fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        let batch = PyString::from_bytes(py, &self.batch)?;
        self.batch.clear();
        let Some(text) = self.text.take() else { return Ok(batch) };
        let mut text = text.into_ptr();
        // SAFETY: the GIL is held. The call takes our reference to `text`, and leaves one to a `str`, or null.
        #[allow(unsafe_code, reason = "no safe call appends in place, and a copy adds a third to a huge `retype`")]
        let joined = unsafe {
            ffi::PyUnicode_Append(&mut text, batch.as_ptr());
            Bound::from_owned_ptr_or_err(py, text)?
        };
        Ok(joined.cast_into()?)
    }
}

impl Write for TextWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.batch.extend_from_slice(bytes);
        if self.batch.len() >= BATCH_BYTES {
            self.text = Some(Python::attach(|py| self.take(py).map(Bound::unbind))?);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
