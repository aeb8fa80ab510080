//! One stream's share of a pool, and the rule that makes reuse safe.
//!
//! An arena's free blocks may still be in use by work queued on its stream, and by nothing else. So
//! the arena can reuse them at once, and they leave it only behind its [`Fence`].

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::backend::StreamKey;
use super::fit::{Fit, Id, Span};
use super::nvtx::{Heaps, RED_ZONE};
use super::upstream::Upstream;
use super::{Backend, Result};
use crate::settings::Bytes;

/// What must finish before an arena's free blocks are idle.
enum Fence<E> {
    /// Nothing.
    Clear,
    /// This event.
    Recorded(E),
    /// The work now on the stream. Recording an event costs several times a free, so it is put
    /// off until another stream wants the blocks.
    Unrecorded,
    /// An eager stream's last record failed, and the stream may since have been destroyed. The
    /// blocks stay here until a later one succeeds.
    Lost,
}

pub(crate) struct Blocks<B: Backend> {
    pub fit: Fit<B::Handle>,
    fence: Fence<B::Event>,
}

/// Aligned so that threads on different streams share no cache line.
#[repr(align(128))]
pub(crate) struct Arena<B: Backend> {
    /// If `key.eager`, it is valid only in a call that names it or that uses one of its buffers.
    pub stream: B::Stream,
    pub key: StreamKey,
    pub blocks: Mutex<Blocks<B>>,
    pub upstream: Arc<Upstream<B>>,
}

impl<B: Backend> Arena<B> {
    pub fn new(upstream: Arc<Upstream<B>>, stream: B::Stream, key: StreamKey) -> Self {
        let blocks = Mutex::new(Blocks { fit: Fit::new(), fence: Fence::Clear });
        Self { stream, key, blocks, upstream }
    }

    pub fn backend(&self) -> &B {
        &self.upstream.backend
    }

    /// The length of the block for a buffer of `bytes`. The caller holds the arena's lock.
    #[inline]
    pub fn padded(&self, bytes: u64) -> u64 {
        let Upstream { limits, limit, annotating, .. } = &*self.upstream;
        let mask = limits.alignment.max(super::fit::UNIT) - 1;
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
        let blocks = &mut *self.uncount(span);
        match joined.and_then(|()| self.extend_fence(blocks)) {
            Ok(()) => blocks.fit.free(id),
            Err(error) => {
                blocks.fit.abandon(id);
                self.upstream.maybe_busy.set(true);
                log::warn!("the pool will not reuse a buffer of {}: {error}", Bytes(span.len));
            }
        }
    }

    /// Frees the buffer `span`, which no work uses, without touching the stream.
    pub fn free_idle(&self, id: Id, span: Span<B::Handle>) {
        self.uncount(span).fit.free(id);
    }

    #[inline]
    fn uncount(&self, span: Span<B::Handle>) -> MutexGuard<'_, Blocks<B>> {
        let blocks = self.blocks.lock();
        if self.upstream.counting.is_on() {
            self.upstream.stats.lock().count_free(span.len);
        }
        self.upstream.annotate(span, Heaps::remove_region);
        blocks
    }

    /// Extends the fence over the work now on the stream, which must be alive.
    #[inline]
    pub fn extend_fence(&self, blocks: &mut Blocks<B>) -> Result<()> {
        if !self.key.eager {
            blocks.fence = Fence::Unrecorded;
            return Ok(());
        }
        let spare = match std::mem::replace(&mut blocks.fence, Fence::Lost) {
            Fence::Recorded(event) => Some(event),
            _ => None,
        };
        blocks.fence = match self.backend().record(&self.stream, spare) {
            Ok(event) => Fence::Recorded(event),
            Err(_) => self.backend().synchronize(&self.stream).map(|()| Fence::Clear)?,
        };
        Ok(())
    }

    /// Passes the fence's event, if there is work to wait for, to `pass`, which says whether the
    /// free blocks may leave now. The result says the same.
    pub fn release_if(
        &self,
        blocks: &mut Blocks<B>,
        pass: impl FnOnce(&B::Event) -> Result<bool>,
    ) -> Result<bool> {
        if let Fence::Unrecorded = blocks.fence {
            blocks.fence = match self.backend().is_idle(&self.stream) {
                true => Fence::Clear,
                false => Fence::Recorded(self.backend().record(&self.stream, None)?),
            };
        }
        match &blocks.fence {
            Fence::Clear => Ok(true),
            Fence::Recorded(event) => pass(event),
            Fence::Unrecorded | Fence::Lost => Ok(false),
        }
    }

    /// Gives the fence its event through [`Backend::record_aside`], and says whether
    /// [`release_if`](Self::release_if) now leaves the stream alone.
    pub fn record_aside(&self, blocks: &mut Blocks<B>) -> bool {
        if let Fence::Unrecorded = blocks.fence {
            let Ok(event) = self.backend().record_aside(&self.stream) else { return false };
            blocks.fence = Fence::Recorded(event);
        }
        true
    }

    /// Blocks until the free blocks are idle, and says whether they are.
    pub fn synchronize(&self, blocks: &mut Blocks<B>) -> Result<bool> {
        self.release_if(blocks, |event| self.backend().finish(event).map(|()| true))
    }
}

impl<B: Backend> Drop for Arena<B> {
    fn drop(&mut self) {
        let blocks = &mut *self.blocks.lock();
        if blocks.fit.free_bytes() > 0 && !self.synchronize(blocks).unwrap_or(false) {
            self.upstream.maybe_busy.set(true);
        }
    }
}

/// Makes later work on `then` wait for the work now on `first`.
pub(crate) fn order<B: Backend>(backend: &B, first: &B::Stream, then: &B::Stream) -> Result<()> {
    backend.wait(then, &backend.record(first, None)?)
}
