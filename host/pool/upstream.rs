//! The memory that a pool has taken from its back end. It lives as long as the last buffer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::backend::{Limits, Place};
use super::fit::Span;
use super::nvtx::{Heaps, tool_is_watching};
use super::{Backend, Result, Stats};
use crate::settings::Bytes;

/// The longest piece in a reserved range. Only whole pieces can be released, so this bounds the
/// memory that one small buffer can pin.
const RANGE_PIECE: u64 = 128 << 20;

/// A switch that is set with every lock of the pool held, and read for action under one of them.
/// The locks order it, so it is relaxed.
#[derive(Default)]
pub(crate) struct Switch(AtomicBool);

impl Switch {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Returns whether that changed it.
    pub fn set(&self, on: bool) -> bool {
        self.0.swap(on, Relaxed) != on
    }
}

/// The locks here are innermost: `pieces` comes before `heaps`, and nothing comes after the rest.
pub(crate) struct Upstream<B: Backend> {
    pub backend: B,
    pub limits: Limits,
    /// The pool's maximum size.
    pub limit: u64,
    /// The reserved addresses, in which neighbouring pieces join.
    range: Option<Span<B::Handle>>,
    pieces: Mutex<BTreeSet<Span<B::Handle>>>,
    pub counting: Switch,
    pub stats: Mutex<Stats>,
    pub annotating: Switch,
    heaps: Mutex<Heaps>,
    /// Set when some work could not be waited for. It is read only by `drop`, which the last
    /// `Arc` orders after every store.
    pub maybe_busy: Switch,
}

impl<B: Backend> Upstream<B> {
    pub fn new(mut backend: B, limits: Limits, limit: u64, nvtx: bool) -> Result<Self> {
        // Live buffers pin their addresses, so the range needs room beyond the limit for memory
        // that is released between them to be mapped again in one stretch.
        let len = 4 * limit;
        // compute-sanitizer refuses a heap that is mapped into a reserved range.
        let range = if tool_is_watching(nvtx) { None } else { backend.reserve(len)? };
        Ok(Self {
            backend,
            limits,
            limit,
            range: range.map(|handle| Span { start: Place { handle, offset: 0 }, len }),
            pieces: Mutex::default(),
            counting: Switch::default(),
            stats: Mutex::default(),
            annotating: Switch::default(),
            heaps: Mutex::default(),
            maybe_busy: Switch::default(),
        })
    }

    pub fn pieces(&self) -> Vec<Span<B::Handle>> {
        self.pieces.lock().iter().copied().collect()
    }

    pub fn mapped_bytes(&self) -> u64 {
        self.pieces.lock().iter().map(|piece| piece.len).sum()
    }

    /// The unmapped stretches of the reserved range, lowest first, if there is one.
    pub fn holes(&self) -> Option<Vec<Span<B::Handle>>> {
        let range = self.range?;
        let (mut holes, mut start) = (Vec::new(), range.start);
        for piece in self.pieces().into_iter().chain([Span { start: range.end(), len: 0 }]) {
            if piece.start > start {
                holes.push(Span { start, len: piece.start.offset - start.offset });
            }
            start = piece.end();
        }
        Some(holes)
    }

    /// Gets `len` adjacent bytes, at `offset` if there is a reserved range. It gets all or nothing.
    pub fn acquire(&self, offset: u64, len: u64) -> Result<Option<Span<B::Handle>>> {
        let step = self.range.map_or(len, |_| RANGE_PIECE.max(self.limits.granularity));
        let mut got: Vec<Span<B::Handle>> = Vec::new();
        for done in (0..len).step_by(step as usize) {
            let (offset, len) = (offset + done, step.min(len - done));
            match self.backend.acquire(offset, len) {
                Ok(Some(handle)) => got.push(Span { start: Place { handle, offset }, len }),
                failed => {
                    for piece in got {
                        // SAFETY: nothing has seen the piece.
                        if let Err(error) = unsafe { self.backend.release(piece.start, piece.len) }
                        {
                            self.pieces.lock().insert(piece);
                            log::warn!("the pool lost {}: {error}", Bytes(piece.len));
                        }
                    }
                    return failed.map(|_| None);
                }
            }
        }
        got.iter().for_each(|&piece| self.annotate(piece, Heaps::add_heap));
        self.pieces.lock().extend(&got);
        crate::share::note_growth();
        Ok(got.first().map(|first| Span { len, ..*first }))
    }

    /// The pieces that lie wholly in `span`.
    pub fn pieces_in(&self, span: Span<B::Handle>) -> Vec<Span<B::Handle>> {
        let pieces = self.pieces.lock();
        let after = pieces.range(Span { len: 0, ..span }..).copied();
        after.take_while(|&piece| span.covers(piece)).collect()
    }

    /// # Safety
    /// `piece` must be one of ours that no buffer holds and no queued work uses.
    pub unsafe fn release(&self, piece: Span<B::Handle>) -> Result<()> {
        // It may have been registered before annotations were switched off.
        self.tell(piece, Heaps::remove_heap);
        // SAFETY: the caller's promise.
        unsafe { self.backend.release(piece.start, piece.len) }
            .inspect_err(|_| self.annotate(piece, Heaps::add_heap))?;
        self.pieces.lock().remove(&piece);
        Ok(())
    }

    pub fn address(&self, place: Place<B::Handle>) -> Option<u64> {
        Some(self.backend.address(place.handle)? + place.offset)
    }

    /// Passes the addresses of `span` to `tell`, if annotations are on and it has any.
    #[inline]
    pub fn annotate(&self, span: Span<B::Handle>, tell: impl FnOnce(&mut Heaps, Range<u64>)) {
        if self.annotating.is_on() {
            self.tell(span, tell);
        }
    }

    #[cold]
    fn tell(&self, span: Span<B::Handle>, tell: impl FnOnce(&mut Heaps, Range<u64>)) {
        if let Some(start) = self.address(span.start) {
            self.backend.describe(|| tell(&mut self.heaps.lock(), start..start + span.len));
        }
    }
}

impl<B: Backend> Drop for Upstream<B> {
    fn drop(&mut self) {
        for piece in self.pieces() {
            if self.maybe_busy.is_on() {
                self.tell(piece, Heaps::remove_heap);
            // SAFETY: every buffer and arena has gone, and each arena waited for its work.
            } else if let Err(error) = unsafe { self.release(piece) } {
                log::debug!("the pool could not release {}: {error}", Bytes(piece.len));
            }
        }
    }
}
