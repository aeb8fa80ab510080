//! A hold on a stream's Python object that ends once nothing else has one.
//!
//! A stream costs half a MiB of device memory, so an array must not keep its stream alive. A weak
//! reference will not do: it still resolves while the object's `__del__` is destroying the stream.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pyo3::prelude::*;

/// By the object's address. No Python code runs while this is locked.
static HELD: Mutex<BTreeMap<usize, Arc<Py<PyAny>>>> = Mutex::new(BTreeMap::new());

pub(crate) struct Lease(Weak<Py<PyAny>>);

impl Lease {
    /// A new object is the occasion to let go of those that only we have.
    pub(crate) fn of(owner: &Bound<'_, PyAny>) -> Self {
        let mut held = HELD.lock();
        if let Some(known) = held.get(&owner.as_ptr().addr()) {
            return Self(Arc::downgrade(known));
        }
        // SAFETY: the table keeps each object alive, and this thread is attached.
        let is_unused = |it: &Py<PyAny>| unsafe { pyo3::ffi::Py_REFCNT(it.as_ptr()) } == 1;
        let unused: Vec<_> = held.values().filter(|it| is_unused(it)).cloned().collect();
        unused.iter().for_each(|it| drop(held.remove(&it.as_ptr().addr())));
        let new = Arc::new(owner.clone().unbind());
        let lease = Self(Arc::downgrade(&new));
        held.insert(owner.as_ptr().addr(), new);
        drop(held);
        drop(unused);
        lease
    }

    /// The object, unless the lease has ended.
    pub(crate) fn owner(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.0.upgrade().map(|owner| owner.clone_ref(py))
    }
}
