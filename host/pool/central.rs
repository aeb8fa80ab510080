//! The slow path: where an arena gets memory when none of its own blocks fits.
//!
//! Every mapped byte belongs to one arena or to `idle`. Only the holder of the central lock takes
//! a second arena's lock, and nobody waits for the central lock while holding an arena's.

use std::sync::Arc;

use super::arena::{Arena, Blocks};
use super::backend::Place;
use super::fit::{Fit, Id, Span, UNIT};
use super::upstream::Upstream;
use super::{Backend, Error, Result};

/// An arena asks for half of what it has again, within these bounds, so that it seldom comes back.
const LEAST_REFILL: u64 = 2 << 20;
const MOST_REFILL: u64 = 1 << 30;

/// The end of a refill may be too short for any request, and is then lost to the limit. So a refill
/// is at most this part of the limit, and a request that is over a sixteenth of that gets no extra.
const REFILLS_IN_LIMIT: u64 = 512;
const REQUESTS_IN_REFILL: u64 = 16;

pub(crate) struct Central<B: Backend> {
    /// Blocks that no queued work uses.
    pub idle: Fit<B::Handle>,
    pub arenas: Vec<Arc<Arena<B>>>,
}

/// Why an arena got no block.
pub(crate) enum Refusal {
    Limit,
    DeviceFull,
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One arena's search for a block of `len`, with its lock held throughout.
struct Refill<'a, B: Backend> {
    idle: &'a mut Fit<B::Handle>,
    others: Vec<&'a Arena<B>>,
    arena: &'a Arena<B>,
    blocks: &'a mut Blocks<B>,
    len: u64,
    /// What to take if it is there.
    wanted: u64,
    /// What to grow by. In a range, what the arena does not want of it is idle.
    step: u64,
    /// What to report if no step succeeds. A stream that fails is passed over, since another may
    /// serve.
    refusal: Refusal,
}

impl<B: Backend> Central<B> {
    /// Puts a free block of at least `len` in `arena`, trying the cheapest source first.
    pub fn refill(
        &mut self,
        arena: &Arena<B>,
        blocks: &mut Blocks<B>,
        len: u64,
    ) -> std::result::Result<Id, Refusal> {
        let share = (blocks.fit.owned_bytes() / 2).clamp(LEAST_REFILL, MOST_REFILL);
        let step = share.next_multiple_of(LEAST_REFILL).max(len);
        let most = (arena.upstream.limit / REFILLS_IN_LIMIT).max(LEAST_REFILL);
        let wanted = if len > most / REQUESTS_IN_REFILL { len } else { step.min(most) / len * len };
        let others = self.arenas.iter().map(|other| &**other);
        let others = others.filter(|&other| !std::ptr::eq(other, arena)).collect();
        let (idle, refusal) = (&mut self.idle, Refusal::Limit);
        let mut refill = Refill { idle, others, arena, blocks, len, wanted, step, refusal };
        let steps = [
            Refill::take_idle,
            Refill::collect_finished,
            Refill::grow,
            Refill::borrow_block,
            Refill::gather_all,
            Refill::grow,
            Refill::remap,
        ];
        for step in steps {
            step(&mut refill)?;
            if let Some(id) = refill.blocks.fit.search(len) {
                return Ok(id);
            }
        }
        Err(refill.refusal)
    }

    /// Waits for the work behind all free blocks, and releases the pieces that they cover.
    pub fn trim(&mut self, upstream: &Upstream<B>) -> Result<()> {
        self.retire_all().and(release_idle(&mut self.idle, upstream, |_| true))
    }

    /// Waits for the work behind all free blocks, and moves them to `idle`.
    pub fn retire_all(&mut self) -> Result<()> {
        let mut result = Ok(());
        for arena in &self.arenas {
            let blocks = &mut *arena.blocks.lock();
            if blocks.fit.free_bytes() > 0 {
                result = result.and(retire(arena, blocks, &mut self.idle));
            }
        }
        result
    }
}

/// Moves an arena's free blocks to `idle` if their work has finished.
pub(crate) fn collect<B: Backend>(
    arena: &Arena<B>,
    blocks: &mut Blocks<B>,
    idle: &mut Fit<B::Handle>,
) {
    // A stream that fails keeps its blocks, and a request that needs them reports why.
    if arena.release_if(blocks, |event| arena.backend().is_done(event)).unwrap_or(false) {
        blocks.fit.drain_into(idle);
    }
}

/// Waits for the work behind an arena's free blocks, and moves them to `idle`.
fn retire<B: Backend>(
    arena: &Arena<B>,
    blocks: &mut Blocks<B>,
    idle: &mut Fit<B::Handle>,
) -> Result<()> {
    if arena.synchronize(blocks)? {
        blocks.fit.drain_into(idle);
    }
    Ok(())
}

/// Releases each piece in `idle` of whose length `goes` says so.
pub(crate) fn release_idle<B: Backend>(
    idle: &mut Fit<B::Handle>,
    upstream: &Upstream<B>,
    mut goes: impl FnMut(u64) -> bool,
) -> Result<()> {
    let mut result = Ok(());
    let blocks: Vec<_> = idle.free_blocks().collect();
    let spans: Vec<_> = blocks.into_iter().map(|id| idle.take(id, u64::MAX)).collect();
    for span in spans {
        let mut kept = span.start;
        let mut keep_until = |start: Place<B::Handle>, end: u64| {
            if end > start.offset {
                idle.adopt(Span { start, len: end - start.offset });
            }
        };
        for piece in upstream.pieces_in(span).into_iter().filter(|piece| goes(piece.len)) {
            // SAFETY: the piece lies in an idle block.
            match unsafe { upstream.release(piece) } {
                Ok(()) => keep_until(std::mem::replace(&mut kept, piece.end()), piece.start.offset),
                failed => result = result.and(failed),
            }
        }
        keep_until(kept, span.end().offset);
    }
    result
}

impl<B: Backend> Refill<'_, B> {
    fn take_idle(&mut self) -> Result<()> {
        if let Some(id) = self.idle.find(self.wanted).or_else(|| self.idle.search(self.len)) {
            self.blocks.fit.adopt(self.idle.take(id, self.wanted));
        }
        Ok(())
    }

    /// Reuses what other streams have finished with, which delays nobody. An arena that uses most
    /// of its memory keeps the rest, or busy arenas would pass it back and forth.
    fn collect_finished(&mut self) -> Result<()> {
        for other in &self.others {
            let theirs = &mut *other.blocks.lock();
            if theirs.fit.free_bytes() > theirs.fit.owned_bytes() / 2 {
                collect(other, theirs, self.idle);
            }
        }
        self.take_idle()
    }

    fn grow(&mut self) -> Result<()> {
        let upstream = &*self.arena.upstream;
        let granularity = upstream.limits.granularity;
        let room = upstream.limit - upstream.mapped_bytes();
        // Each site is an offset, the bytes needed there and the most that fit.
        let (sites, step, wanted) = match upstream.holes() {
            None => {
                // A piece of its own has an end too. So it is ample only if there is enough free
                // memory and none of it fits, which short pieces would make worse.
                let free = self.blocks.fit.free_bytes() + self.idle.free_bytes();
                let step = if free >= self.len { self.step } else { self.wanted };
                (vec![(0, self.len, upstream.limits.largest_piece)], step, step)
            }
            Some(holes) => {
                (holes.into_iter().map(|hole| self.site(hole)).collect(), self.step, self.wanted)
            }
        };
        if self.blocks.fit.search(self.len).is_some() {
            return Ok(());
        }
        let fits = |&(_, needed, most): &(u64, u64, u64)| needed <= most.min(room);
        let Some((offset, needed, most)) = sites.into_iter().filter(fits).min_by_key(|site| site.1)
        else {
            return Ok(());
        };
        let kept = needed + (wanted - self.len);
        let ample = (needed + (step - self.len)).next_multiple_of(granularity);
        let (ample, needed) = (ample.min(most).min(room), needed.next_multiple_of(granularity));
        let is_modest = ample <= needed + LEAST_REFILL || upstream.backend.can_spare(ample);
        let ample = if is_modest { ample } else { needed };
        let mut span = upstream.acquire(offset, ample)?;
        if span.is_none() && needed < ample {
            span = upstream.acquire(offset, needed)?;
        }
        match span {
            Some(span) if span.len > kept => {
                self.blocks.fit.adopt(Span { len: kept, ..span });
                self.idle.adopt(Span { start: span.start.plus(kept), len: span.len - kept });
            }
            Some(span) => self.blocks.fit.adopt(span),
            None if matches!(self.refusal, Refusal::Limit) => self.refusal = Refusal::DeviceFull,
            None => {}
        }
        Ok(())
    }

    /// Growth into `hole` extends the free memory just below it, so this gathers that.
    fn site(&mut self, hole: Span<B::Handle>) -> (u64, u64, u64) {
        let fit = &mut self.blocks.fit;
        loop {
            let held = fit.free_ending_at(hole.start).map(|id| fit[id]);
            match self.idle.free_ending_at(held.map_or(hole.start, |span| span.start)) {
                Some(id) => fit.adopt(self.idle.take(id, u64::MAX)),
                None => {
                    let needed = self.len.saturating_sub(held.map_or(0, |span| span.len));
                    return (hole.start.offset, needed.max(UNIT), hole.len);
                }
            }
        }
    }

    /// Takes one block from a stream that is still using it.
    fn borrow_block(&mut self) -> Result<()> {
        for other in self.others.clone() {
            let theirs = &mut *other.blocks.lock();
            if let Some(id) = theirs.fit.find(self.len)
                && self.follow(other, theirs)
            {
                self.blocks.fit.adopt(theirs.fit.take(id, self.wanted));
                break;
            }
        }
        Ok(())
    }

    /// Takes every free block there is, so that neighbours from different streams join.
    fn gather_all(&mut self) -> Result<()> {
        self.idle.drain_into(&mut self.blocks.fit);
        for other in self.others.clone() {
            let theirs = &mut *other.blocks.lock();
            if theirs.fit.free_bytes() > 0 && self.follow(other, theirs) {
                theirs.fit.drain_into(&mut self.blocks.fit);
            }
        }
        Ok(())
    }

    /// Makes our stream wait for `other`'s guard, and says whether its blocks may move here.
    fn follow(&mut self, other: &Arena<B>, theirs: &mut Blocks<B>) -> bool {
        let followed = other.release_if(theirs, |event| {
            self.arena.backend().wait(&self.arena.stream, event)?;
            // Whoever takes the blocks from us in turn must also come after that event.
            self.arena.extend_fence(self.blocks).map(|()| true)
        });
        followed.unwrap_or_else(|error| {
            self.refusal = error.into();
            false
        })
    }

    /// Trades free pieces, which are too short or too scattered, for one that is long enough.
    /// This is the one step that blocks the host.
    fn remap(&mut self) -> Result<()> {
        let (upstream, fit) = (&*self.arena.upstream, &self.blocks.fit);
        let attainable = upstream.limit - upstream.mapped_bytes() + fit.free_bytes();
        let has_piece = |id| !upstream.pieces_in(fit[id]).is_empty();
        if attainable < self.len || !fit.free_blocks().any(has_piece) {
            return Ok(());
        }
        retire(self.arena, self.blocks, self.idle)?;
        release_idle(self.idle, upstream, |_| true)?;
        self.grow()
    }
}
