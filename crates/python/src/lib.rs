//! `pointee._native`. The stubs in `pointee/_native.pyi` describe it, and the docstrings are here.

mod analysis;
mod errors;
mod module;
mod program;
mod source;
mod text;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::analysis::{Analysis, types_json};
    #[pymodule_export]
    use crate::module::{Module, retype};
    #[pymodule_export]
    use crate::program::{link, retype_units};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `pointee` command and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| pointee_cli::run(arguments))
    }
}
