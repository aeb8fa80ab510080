//! A pool as one of a device's holders. `share` says when it is asked.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Backend;
use super::central::{Central, collect, release_idle};
use super::fit::{Fit, Span};
use super::upstream::Upstream;
use crate::share::{Holder, Holding, Occasion};

/// An event on an idle stream takes a moment to finish. It is given this many such pauses.
pub(super) const PAUSES: u32 = 10;
pub(super) const PAUSE: Duration = Duration::from_micros(200);

/// A lock that is held for longer than this may be held across a wait for the device.
const LOCK_WAIT: Duration = Duration::from_millis(5);

/// The part of a pool that other threads may take memory from.
pub(super) struct Spare<B: Backend> {
    pub central: Arc<Mutex<Central<B>>>,
    pub upstream: Arc<Upstream<B>>,
    /// The initial size, which the program asked the pool to hold.
    pub floor: u64,
}

impl<B: Backend> Spare<B> {
    /// Calls `each` with every set of blocks whose lock can be had.
    fn visit(&self, mut each: impl FnMut(&mut Fit<B::Handle>)) -> Option<()> {
        let central = &mut *self.central.try_lock_for(LOCK_WAIT)?;
        each(&mut central.idle);
        let arenas = central.arenas.iter().filter_map(|it| it.blocks.try_lock_for(LOCK_WAIT));
        arenas.for_each(|mut blocks| each(&mut blocks.fit));
        Some(())
    }

    fn sum(&self, mut each: impl FnMut(&mut Fit<B::Handle>) -> u64) -> Option<u64> {
        let mut sum = 0;
        self.visit(|fit| sum += each(fit)).map(|()| sum)
    }

    pub fn above_floor(&self) -> u64 {
        self.upstream.mapped_bytes().saturating_sub(self.floor)
    }

    /// Decides of each free piece in turn, by its length, whether it goes.
    fn chooser(&self, occasion: Occasion) -> impl FnMut(u64) -> bool + use<B> {
        let (room, mut chosen) = (self.above_floor(), 0);
        move |len| {
            let is_wanted = match occasion {
                Occasion::Hurry { least } => chosen < least,
                Occasion::Caller => true,
                // Small buffers that come and go in a long piece do not keep it.
                Occasion::Clock { most } => chosen + len - len / 8 <= most,
            };
            let goes = is_wanted && chosen + len <= room;
            chosen += if goes { len } else { 0 };
            goes
        }
    }

    /// Whether there is a piece to give, once work has ended. If not, no stream need be touched.
    fn has_piece(&self, occasion: Occasion) -> Option<bool> {
        let mut free = Vec::new();
        self.visit(|fit| free.extend(fit.free_blocks().map(|id| fit[id])))?;
        free.sort_unstable();
        let runs = free.chunk_by(|below, above| below.end() == above.start);
        let runs = runs.map(|run| Span { len: run.iter().map(|it| it.len).sum(), ..run[0] });
        let mut goes = self.chooser(occasion);
        Some(runs.flat_map(|run| self.upstream.pieces_in(run)).any(|piece| goes(piece.len)))
    }

    /// Moves the free blocks whose work has ended to `idle`, and says whether that was all of them.
    fn collect_finished(&self) -> bool {
        let Some(mut central) = self.central.try_lock_for(LOCK_WAIT) else { return false };
        let (Central { idle, arenas }, mut all) = (&mut *central, true);
        for arena in arenas {
            all &= arena.blocks.try_lock_for(LOCK_WAIT).is_some_and(|mut blocks| {
                if blocks.fit.free_bytes() > 0 && arena.record_aside(&mut blocks) {
                    collect(arena, &mut blocks, idle);
                }
                blocks.fit.free_bytes() == 0
            });
        }
        all
    }

    fn release_pieces(&self, occasion: Occasion) -> super::Result<u64> {
        let (backend, mut result) = (&self.upstream.backend, Ok(()));
        let central = if occasion == Occasion::Caller {
            let mut central = self.central.lock();
            result = central.retire_all();
            Some(central)
        } else {
            let is_collected = (0..PAUSES).any(|pause| {
                std::thread::sleep(PAUSE * pause.min(1));
                self.collect_finished()
            });
            let holds_up = backend.release_waits() && !(is_collected && backend.seems_idle());
            self.central.try_lock_for(LOCK_WAIT).filter(|_| !holds_up)
        };
        let Some(mut central) = central else { return Ok(0) };
        let before = self.upstream.mapped_bytes();
        let released = release_idle(&mut central.idle, &self.upstream, self.chooser(occasion));
        match before - self.upstream.mapped_bytes() {
            0 => result.and(released).map(|()| 0),
            bytes => Ok(bytes),
        }
    }
}

impl<B: Backend> Holder for Spare<B> {
    fn holding(&self) -> Holding {
        Holding {
            name: "A pool".into(),
            call: "its trim()".into(),
            held_bytes: self.upstream.mapped_bytes(),
            idle_bytes: self
                .sum(|fit| fit.free_bytes())
                .unwrap_or(u64::MAX)
                .min(self.above_floor()),
        }
    }

    fn stayed_idle(&self) -> u64 {
        self.sum(Fit::take_least_free).unwrap_or(0)
    }

    fn release(&self, occasion: Occasion) -> u64 {
        let is_too_slow =
            matches!(occasion, Occasion::Hurry { .. }) && self.upstream.backend.release_waits();
        if is_too_slow || !self.has_piece(occasion).unwrap_or(occasion == Occasion::Caller) {
            return 0;
        }
        // A stream that fails keeps its blocks, and its user hears why elsewhere.
        let released = self.release_pieces(occasion);
        released.inspect_err(|error| log::debug!("the pool keeps its memory: {error}")).unwrap_or(0)
    }
}
