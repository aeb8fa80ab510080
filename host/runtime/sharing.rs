//! A runtime among the other users of its GPU's memory.

use std::sync::Arc;

use super::Runtime;
use super::device::OnStream;
use crate::driver::{Context, RawModule, Stream};
use crate::error::Result;
use crate::heap::idle::IdlePieces;
use crate::heap::system::System;
use crate::share::{Holder, Holding, Member, Occasion};

/// What other threads need in order to trim a heap. It does not keep the runtime alive, so the
/// runtime is never dropped on one of them.
struct SharedHeap {
    system: Arc<System>,
    pieces: IdlePieces,
    control: RawModule,
    /// Its kernel may wait long for an SM, and the runtime's own work must not queue behind that.
    stream: Stream,
}

/// Lets others ask the heap for its idle memory.
///
/// # Safety
/// `control` must be bound to `system` before the heap grows, and outlive the result.
pub(super) unsafe fn join(
    context: &Context,
    system: &Arc<System>,
    control: &RawModule,
) -> Result<Member> {
    // SAFETY: the view goes with the result.
    let control = unsafe { RawModule::from_raw(context, control.raw()) };
    let (pieces, stream) = (IdlePieces::default(), Stream::new(context)?);
    let holder = SharedHeap { system: system.clone(), pieces, control, stream };
    Ok(system.party.join(Box::new(holder), system.release_after))
}

impl SharedHeap {
    /// A context that has failed or gone has nothing to give, and its user hears why elsewhere.
    fn or_nothing(&self, work: impl FnOnce(&OnStream<'_>) -> Result<u64>) -> u64 {
        let queue = OnStream { control: &self.control, stream: self.stream.clone() };
        work(&queue)
            .inspect_err(|error| log::debug!("the heap keeps its memory: {error}"))
            .unwrap_or(0)
    }
}

impl Holder for SharedHeap {
    fn holding(&self) -> Holding {
        Holding {
            name: "The heap".into(),
            call: "memsys.trim() in Python, Runtime::trim in Rust, or memsys_trim in C".into(),
            held_bytes: self.system.mapped_bytes(),
            idle_bytes: self.system.trimmable_bytes(),
        }
    }

    fn stayed_idle(&self) -> u64 {
        self.or_nothing(|queue| self.pieces.stayed_idle(&self.system, queue))
    }

    fn release(&self, occasion: Occasion) -> u64 {
        self.or_nothing(|queue| self.pieces.release(&self.system, queue, occasion))
    }
}

impl Runtime {
    /// Call this before a launch, so that a nearly full device has room for the heap to grow. If
    /// less than [`Options::headroom`](crate::Options::headroom) is free, or a request has failed
    /// for want of device memory, it has the GPU's pools and other heaps give back their idle
    /// memory, and waits for that. Otherwise it does nothing.
    pub fn before_launch(&self) {
        self.0.system.before_launch(|| self.context().free_memory().ok());
    }

    /// If not, [`before_launch`](Self::before_launch) does nothing. It makes no call to the driver.
    #[doc(hidden)]
    pub fn may_ask(&self) -> bool {
        self.0.system.headroom.may_ask()
    }

    /// Whether [`poll`](Self::poll) would report anything. It makes no call to the driver.
    #[doc(hidden)]
    pub fn has_errors(&self) -> bool {
        self.0.system.has_errors()
    }
}
