//! Running a job without the GIL.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raise;

/// Runs a job on the package's threads while other Python threads go on.
pub fn run<T: Send>(py: Python<'_>, job: impl FnOnce() -> pointee::Result<T> + Send) -> PyResult<T> {
    let pool = pool()?;
    py.detach(|| pool.install(|| pointee::catching_bugs(job))).map_err(|error| raise(py, error))
}

/// A pool per process, since a child of `multiprocessing` inherits its parent's pool but not its threads.
fn pool() -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<Vec<(u32, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    match pools.last() {
        Some((process, pool)) if *process == std::process::id() => Ok(pool.clone()),
        _ => {
            let pool =
                Arc::new(ThreadPoolBuilder::new().build().map_err(|error| PyOSError::new_err(error.to_string()))?);
            pools.push((std::process::id(), pool.clone()));
            Ok(pool)
        }
    }
}
