//! Queues that are reused and never released.
//!
//! In Intel's CPU runtime (2025.3), a worker thread still refers to a command's out-of-order queue
//! for a moment after the command is complete. If the queue is released in that moment, the worker
//! destroys it, and then waits for itself for ever. No event says when that moment is over.

use std::ffi::c_void;
use std::panic::RefUnwindSafe;

use parking_lot::Mutex;

use super::Result;
use super::context::Owned;

/// A queue that lives as long as the process, with its properties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spare(&'static Owned, u64);

impl Spare {
    pub fn raw(self) -> *mut c_void {
        self.0.raw
    }
}

/// The queues of one context that no [`Queue`](super::Queue) is using.
#[derive(Debug, Default)]
pub(crate) struct Spares(Mutex<Vec<Spare>>);

// A panic cannot leave the list half changed, and public types that hold one are unwind safe.
impl RefUnwindSafe for Spares {}

impl Spares {
    /// A queue that has exactly `properties`: the one that has been spare longest, or a new one.
    pub fn take(&self, properties: u64, create: impl FnOnce() -> Result<Owned>) -> Result<Spare> {
        let mut spares = self.0.lock();
        match spares.iter().position(|spare| spare.1 == properties) {
            Some(index) => Ok(spares.remove(index)),
            None => Ok(Spare(Box::leak(Box::new(create()?)), properties)),
        }
    }

    pub fn put(&self, spare: Spare) {
        // A release would have started the queued commands. A failure shows in their events.
        let _ = cl3::command_queue::flush(spare.raw());
        self.0.lock().push(spare);
    }
}
