//! The exceptions, and which error becomes which.

use pyo3::exceptions::{PyAssertionError, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::{PyErr, create_exception};

create_exception!(memsys, Error, PyRuntimeError, "A call to memsys failed.");
create_exception!(memsys, LeakError, PyAssertionError, "Blocks outlived a leak check.");
create_exception!(memsys, OutOfMemoryError, PyMemoryError, "The heap could not meet a request.");

/// It may ask caches what they hold, so after a full device the caller may hold no lock.
pub(crate) fn exception(error: impl Into<memsys::Error>) -> PyErr {
    use memsys::Error::*;
    use memsys::pool::Error as PoolError;
    let error = error.into();
    let message = error.to_string() + &crate::share::describe_caches(&error);
    match error {
        OutOfMemory(_) | NoHeap { .. } => OutOfMemoryError::new_err(message),
        Driver(error) if error.is_out_of_memory() => OutOfMemoryError::new_err(message),
        Leak(_) => LeakError::new_err(message),
        Setting(_) | BadOptions(_) | NotAMemInfo(_) => PyValueError::new_err(message),
        Pool(PoolError::OutOfMemory { .. } | PoolError::TooLarge { .. }) => {
            OutOfMemoryError::new_err(message)
        }
        Pool(PoolError::BadSizes { .. }) => PyValueError::new_err(message),
        Pool(PoolError::StatsDisabled) => Error::new_err(
            "pool stats are disabled; call memsys.pool.configure(stats=True) or set MEMSYS_STATS=1",
        ),
        _ => Error::new_err(message),
    }
}

/// Runs `work`, which may wait for the device, without the GIL.
pub(crate) fn waiting<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> memsys::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(exception)
}

/// A value whose drop may wait for the device, and so lets go of the GIL.
pub(crate) struct WaitsOnDrop<T: Send>(Option<T>);

impl<T: Send> WaitsOnDrop<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Send> std::ops::Deref for WaitsOnDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only the drop takes the value")
    }
}

impl<T: Send> Drop for WaitsOnDrop<T> {
    fn drop(&mut self) {
        // If the interpreter has gone, the field's own drop does it.
        Python::try_attach(|py| py.detach(|| self.0 = None));
    }
}
