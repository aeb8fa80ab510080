//! Makes threads take turns in the OpenCL runtime, once NVIDIA's is in use.
//!
//! Driver 580 crashes in an enqueue when several threads use parts of one buffer object at once,
//! and that is what a pool has them do. So enqueues, releases and event queries take one lock
//! there, and a wait polls so that it never holds it for long.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// Relaxed: it is set before the context that needs it exists, and whatever hands that context to
/// another thread orders the store before that thread's loads.
static NEEDED: AtomicBool = AtomicBool::new(false);
static LOCK: ReentrantMutex<()> = ReentrantMutex::new(());

pub(crate) fn enable() {
    NEEDED.store(true, Relaxed);
}

/// Keeps other threads out of the runtime until the result is dropped.
pub(crate) fn acquire() -> Option<ReentrantMutexGuard<'static, ()>> {
    NEEDED.load(Relaxed).then(|| LOCK.lock())
}
