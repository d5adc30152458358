//! From the library's errors to the exceptions of `pointee.errors`.

use pointee::Error;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(pointee.errors, InputError);
import_exception!(pointee.errors, ParseError);
import_exception!(pointee.errors, VerifyError);
import_exception!(pointee.errors, RefusedError);
import_exception!(pointee.errors, LinkError);
import_exception!(pointee.errors, HintError);
import_exception!(pointee.errors, NotFoundError);
import_exception!(pointee.errors, InternalError);

pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let text = error.to_string();
    match error {
        Error::Read { path, source } | Error::Write { path: Some(path), source } => match source.raw_os_error() {
            // With a number, Python picks the subclass.
            Some(number) => match py.import("os").and_then(|os| os.call_method1("strerror", (number,))) {
                Ok(cause) => PyOSError::new_err((number, cause.unbind(), path.into_os_string())),
                Err(error) => error,
            },
            None => PyOSError::new_err(text),
        },
        Error::Syntax { excerpt, .. } => ParseError::new_err((text, excerpt.line(), excerpt.column(), excerpt.text)),
        Error::Invalid { global, excerpt, .. } => {
            VerifyError::new_err((text, global, excerpt.map(|it| it.text[it.span].to_owned())))
        }
        Error::Refused(obstacles) => {
            let fields = |it: pointee::Obstacle| {
                (it.construct, it.global, it.line.as_ref().map(|at| at.file.clone()), it.line.map(|at| at.line))
            };
            RefusedError::new_err((text, obstacles.into_iter().map(fields).collect::<Vec<_>>()))
        }
        Error::Clash(_) => LinkError::new_err(text),
        Error::Hint { line, .. } => HintError::new_err((text, line)),
        Error::NotFound(_) => NotFoundError::new_err(text),
        Error::Argument(_) | Error::NeedsRetyping(_) | Error::AlreadyTyped => PyValueError::new_err(text),
        Error::Bug(_) | Error::BrokenInvariant(_) => InternalError::new_err(text),
        Error::NotIr { advice, .. } => InputError::new_err(format!("{text}; {advice}")),
        Error::SeveralModules(names) => InputError::new_err(format!("{text} with `pick`: {names:?}")),
        _ => InputError::new_err(text),
    }
}
