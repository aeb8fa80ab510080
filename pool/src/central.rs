//! The slow path: where a lane gets memory when none of its own blocks fits.
//!
//! Every mapped byte belongs to one lane or to `idle`. Only the holder of the central lock takes
//! a second lane's lock, and nobody waits for the central lock while holding a lane's.

use std::sync::Arc;

use crate::backend::Place;
use crate::fit::{Fit, Id, Span, UNIT};
use crate::lane::{Blocks, Lane};
use crate::upstream::Upstream;
use crate::{Backend, Error, Result};

/// A lane asks for half of what it has again, within these bounds, so that it seldom comes back.
const LEAST_REFILL: u64 = 2 << 20;
const MOST_REFILL: u64 = 1 << 30;

pub(crate) struct Central<B: Backend> {
    /// Blocks that no queued work uses.
    pub idle: Fit<B::Handle>,
    pub lanes: Vec<Arc<Lane<B>>>,
}

/// Why a lane got no block.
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

/// One lane's search for a block of `len`, with its lock held throughout.
struct Refill<'a, B: Backend> {
    idle: &'a mut Fit<B::Handle>,
    others: Vec<&'a Lane<B>>,
    lane: &'a Lane<B>,
    blocks: &'a mut Blocks<B>,
    len: u64,
    /// What to take if it is there.
    wanted: u64,
    /// What to report if no step succeeds. A stream that fails is passed over, since another may
    /// serve.
    refusal: Refusal,
}

impl<B: Backend> Central<B> {
    /// Puts a free block of at least `len` in `lane`, trying the cheapest source first.
    pub fn refill(
        &mut self,
        lane: &Lane<B>,
        blocks: &mut Blocks<B>,
        len: u64,
    ) -> std::result::Result<Id, Refusal> {
        let share = (blocks.fit.owned_bytes() / 2).clamp(LEAST_REFILL, MOST_REFILL);
        let wanted = share.next_multiple_of(LEAST_REFILL).max(len);
        let others = self.lanes.iter().map(|other| &**other);
        let others = others.filter(|&other| !std::ptr::eq(other, lane)).collect();
        let (idle, refusal) = (&mut self.idle, Refusal::Limit);
        let mut refill = Refill { idle, others, lane, blocks, len, wanted, refusal };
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
        let mut result = Ok(());
        for lane in &self.lanes {
            let blocks = &mut *lane.blocks.lock();
            if blocks.fit.free_bytes() > 0 {
                result = result.and(retire(lane, blocks, &mut self.idle));
            }
        }
        result.and(release_idle(&mut self.idle, upstream))
    }
}

/// Moves a lane's free blocks to `idle` if their work has finished.
pub(crate) fn collect<B: Backend>(
    lane: &Lane<B>,
    blocks: &mut Blocks<B>,
    idle: &mut Fit<B::Handle>,
) {
    // A stream that fails keeps its blocks, and a request that needs them reports why.
    if lane.release_if(blocks, |event| lane.backend().is_done(event)).unwrap_or(false) {
        blocks.fit.drain_into(idle);
    }
}

/// Waits for the work behind a lane's free blocks, and moves them to `idle`.
fn retire<B: Backend>(
    lane: &Lane<B>,
    blocks: &mut Blocks<B>,
    idle: &mut Fit<B::Handle>,
) -> Result<()> {
    if lane.settle(blocks)? {
        blocks.fit.drain_into(idle);
    }
    Ok(())
}

fn release_idle<B: Backend>(idle: &mut Fit<B::Handle>, upstream: &Upstream<B>) -> Result<()> {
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
        for piece in upstream.pieces_in(span) {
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

    /// Reuses what other streams have finished with, which delays nobody. A lane that uses most
    /// of its memory keeps the rest, or busy lanes would pass it back and forth.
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
        let upstream = &*self.lane.upstream;
        let granularity = upstream.limits.granularity;
        let room = upstream.limit - upstream.mapped_bytes();
        // Each site is an offset, the bytes needed there and the most that fit.
        let sites = match upstream.holes() {
            None => vec![(0, self.len, upstream.limits.largest_piece)],
            Some(holes) => holes.into_iter().map(|hole| self.site(hole)).collect(),
        };
        if self.blocks.fit.search(self.len).is_some() {
            return Ok(());
        }
        let fits = |&(_, needed, most): &(u64, u64, u64)| needed <= most.min(room);
        let Some((offset, needed, most)) = sites.into_iter().filter(fits).min_by_key(|site| site.1)
        else {
            return Ok(());
        };
        let ample = (needed + (self.wanted - self.len)).next_multiple_of(granularity);
        let (ample, needed) = (ample.min(most).min(room), needed.next_multiple_of(granularity));
        let mut span = upstream.acquire(offset, ample)?;
        if span.is_none() && needed < ample {
            span = upstream.acquire(offset, needed)?;
        }
        match span {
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
    fn follow(&mut self, other: &Lane<B>, theirs: &mut Blocks<B>) -> bool {
        let followed = other.release_if(theirs, |event| {
            self.lane.backend().wait(&self.lane.stream, event)?;
            // Whoever takes the blocks from us in turn must also come after that event.
            self.lane.taint(self.blocks).map(|()| true)
        });
        followed.unwrap_or_else(|error| {
            self.refusal = error.into();
            false
        })
    }

    /// Trades free pieces, which are too short or too scattered, for one that is long enough.
    /// This is the one step that blocks the host.
    fn remap(&mut self) -> Result<()> {
        let (upstream, fit) = (&*self.lane.upstream, &self.blocks.fit);
        let attainable = upstream.limit - upstream.mapped_bytes() + fit.free_bytes();
        let has_piece = |id| !upstream.pieces_in(fit[id]).is_empty();
        if attainable < self.len || !fit.free_blocks().any(has_piece) {
            return Ok(());
        }
        retire(self.lane, self.blocks, self.idle)?;
        release_idle(self.idle, upstream)?;
        self.grow()
    }
}
