//! One stream's share of a pool, and the rule that makes reuse safe.
//!
//! A lane's free blocks may still be in use by work queued on its stream, and by nothing else. So
//! the lane can reuse them at once, and they leave it only behind its [`Guard`].

use std::sync::Arc;

use memsys_settings::Bytes;
use parking_lot::Mutex;

use crate::backend::StreamKey;
use crate::fit::{Fit, Id, Span};
use crate::nvtx::{Heaps, RED_ZONE};
use crate::upstream::Upstream;
use crate::{Backend, Result};

/// What must finish before a lane's free blocks are idle.
enum Guard<E> {
    /// Nothing.
    Clear,
    /// This event.
    Marked(E),
    /// The work now on the stream. Recording an event costs several times a free, so it is put
    /// off until another stream wants the blocks.
    Unmarked,
    /// An eager stream's last record failed, and the stream may since have been destroyed. The
    /// blocks stay here until a later one succeeds.
    Lost,
}

pub(crate) struct Blocks<B: Backend> {
    pub fit: Fit<B::Handle>,
    guard: Guard<B::Event>,
}

/// Aligned so that threads on different streams share no cache line.
#[repr(align(128))]
pub(crate) struct Lane<B: Backend> {
    /// If `key.eager`, it is valid only in a call that names it or that uses one of its buffers.
    pub stream: B::Stream,
    pub key: StreamKey,
    pub blocks: Mutex<Blocks<B>>,
    pub upstream: Arc<Upstream<B>>,
}

impl<B: Backend> Lane<B> {
    pub fn new(upstream: Arc<Upstream<B>>, stream: B::Stream, key: StreamKey) -> Self {
        let blocks = Mutex::new(Blocks { fit: Fit::new(), guard: Guard::Clear });
        Self { stream, key, blocks, upstream }
    }

    pub fn backend(&self) -> &B {
        &self.upstream.backend
    }

    /// The length of the block for a buffer of `bytes`. The caller holds the lane's lock.
    #[inline]
    pub fn padded(&self, bytes: u64) -> u64 {
        let Upstream { limits, limit, annotating, .. } = &*self.upstream;
        let mask = limits.alignment.max(crate::fit::UNIT) - 1;
        let red_zone = if annotating.is_on() { RED_ZONE } else { 0 };
        // A buffer as long as the pool or a piece has no neighbour, and no room for a red zone.
        ((bytes + red_zone + mask) & !mask).min(*limit).min(limits.largest_piece)
    }

    /// Turns the start of the free block `id` into a buffer of `bytes`.
    #[inline]
    pub fn allocate(&self, blocks: &mut Blocks<B>, id: Id, bytes: u64) -> (Id, Span<B::Handle>) {
        blocks.fit.allocate(id, self.padded(bytes), bytes);
        let span = Span { len: bytes, ..blocks.fit[id] };
        if self.upstream.counting.is_on() {
            self.upstream.stats.lock().count_alloc(bytes);
        }
        self.upstream.annotate(span, Heaps::add_region);
        (id, span)
    }

    /// Frees the buffer `span`, which the streams `others` have also used.
    #[inline]
    pub fn free(&self, id: Id, span: Span<B::Handle>, others: &[B::Stream]) {
        let backend = self.backend();
        let joined = others.iter().try_for_each(|other| {
            order(backend, other, &self.stream).or_else(|_| backend.synchronize(other))
        });
        let blocks = &mut *self.blocks.lock();
        if self.upstream.counting.is_on() {
            self.upstream.stats.lock().count_free(span.len);
        }
        self.upstream.annotate(span, Heaps::remove_region);
        match joined.and_then(|()| self.taint(blocks)) {
            Ok(()) => blocks.fit.free(id),
            Err(error) => {
                blocks.fit.abandon(id);
                self.upstream.maybe_busy.set(true);
                log::warn!("the pool will not reuse a buffer of {}: {error}", Bytes(span.len));
            }
        }
    }

    /// Extends the guard over the work now on the stream, which must be alive.
    #[inline]
    pub fn taint(&self, blocks: &mut Blocks<B>) -> Result<()> {
        if !self.key.eager {
            blocks.guard = Guard::Unmarked;
            return Ok(());
        }
        let spare = match std::mem::replace(&mut blocks.guard, Guard::Lost) {
            Guard::Marked(event) => Some(event),
            _ => None,
        };
        blocks.guard = match self.backend().record(&self.stream, spare) {
            Ok(event) => Guard::Marked(event),
            Err(_) => self.backend().synchronize(&self.stream).map(|()| Guard::Clear)?,
        };
        Ok(())
    }

    /// Passes the guard's event, if there is work to wait for, to `pass`, which says whether the
    /// free blocks may leave now. The result says the same.
    pub fn release_if(
        &self,
        blocks: &mut Blocks<B>,
        pass: impl FnOnce(&B::Event) -> Result<bool>,
    ) -> Result<bool> {
        if let Guard::Unmarked = blocks.guard {
            blocks.guard = match self.backend().is_idle(&self.stream) {
                true => Guard::Clear,
                false => Guard::Marked(self.backend().record(&self.stream, None)?),
            };
        }
        match &blocks.guard {
            Guard::Clear => Ok(true),
            Guard::Marked(event) => pass(event),
            Guard::Unmarked | Guard::Lost => Ok(false),
        }
    }

    /// Blocks until the free blocks are idle, and says whether they are.
    pub fn settle(&self, blocks: &mut Blocks<B>) -> Result<bool> {
        self.release_if(blocks, |event| self.backend().finish(event).map(|()| true))
    }
}

impl<B: Backend> Drop for Lane<B> {
    fn drop(&mut self) {
        let blocks = &mut *self.blocks.lock();
        if blocks.fit.free_bytes() > 0 && !self.settle(blocks).unwrap_or(false) {
            self.upstream.maybe_busy.set(true);
        }
    }
}

/// Makes later work on `then` wait for the work now on `first`.
pub(crate) fn order<B: Backend>(backend: &B, first: &B::Stream, then: &B::Stream) -> Result<()> {
    backend.wait(then, &backend.record(first, None)?)
}
