//! Asking before a launch. Most holders free with `cudaFree`, which waits for running kernels, so
//! once a kernel is short of memory it is too late to ask them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Holding, Party};

/// The usual headroom is this part of the device.
const USUAL_SHARE: u64 = 10;

/// Less idle memory than one step of a heap's growth is not worth a wait for the device.
const WORTH_ASKING: u64 = 32 << 20;

/// The driver and the caches are slow to question. Once the free memory has been the same at so many
/// launches, what they said is believed for this many times as long as that took, within these
/// bounds.
const STEADY_LAUNCHES: u32 = 8;
const BELIEF: (u32, Duration, Duration) = (20, Duration::from_millis(1), Duration::from_millis(50));

/// After this many asks in a row whose memory the heap did not take, it pauses: for a second, and
/// twice as long after each further one, so many times over. Else a program that fills the device
/// would have its caches emptied at every launch.
const FREE_ASKS: u32 = 2;
const MOST_DOUBLINGS: u32 = 6;

// A hint, which orders nothing.
static GROWTHS: AtomicU64 = AtomicU64::new(0);

/// A pool has grown, so what the driver last said of its free memory is stale.
pub(crate) fn note_growth() {
    GROWTHS.fetch_add(1, Relaxed);
}

/// When one heap asks before a launch.
pub(crate) struct Headroom {
    party: Party,
    wanted: u64,
    /// A request has failed for want of device memory. A hint, which orders nothing.
    starved: AtomicBool,
    /// It is only ever tried, so a cache may launch a kernel and no thread waits for another's ask.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reading: Option<Reading>,
    /// The idle bytes that the others kept when they were last asked.
    kept: u64,
    /// The heap's total growth at the last ask that got anything.
    grown: Option<u64>,
    futile_asks: u32,
    paused_until: Option<Instant>,
}

#[derive(Clone, Copy)]
struct Reading {
    free: Option<u64>,
    /// How many readings before it had the same free memory.
    repeats: u32,
    is_short: bool,
    cached_bytes: u64,
    growths: u64,
    until: Instant,
}

fn idle(holdings: Vec<Holding>) -> u64 {
    holdings.iter().fold(0, |sum, it| sum.saturating_add(it.idle_bytes))
}

impl Headroom {
    /// For the heap `party`, on a device with `total` bytes.
    pub(crate) fn new(party: Party, chosen: Option<u64>, total: u64) -> Self {
        let (starved, state) = Default::default();
        Self { party, wanted: chosen.unwrap_or(total / USUAL_SHARE), starved, state }
    }

    /// Makes the next launch ask, whatever the headroom and however much is free.
    pub(crate) fn note_failure(&self) {
        self.starved.store(true, Relaxed);
    }

    /// If not, [`before_launch`](Self::before_launch) does nothing.
    pub(crate) fn may_ask(&self) -> bool {
        self.wanted > 0 || self.starved.load(Relaxed)
    }

    /// Asks everyone if the device is nearly full. The heap may grow by `room`, and has grown by
    /// `grown` in its life. The caller may hold no lock.
    pub(crate) fn before_launch(&self, room: u64, grown: u64, free: impl FnOnce() -> Option<u64>) {
        if self.may_ask() {
            self.decide(Instant::now(), self.wanted.min(room), grown, free);
        }
    }

    /// The `last` reading if that can still be believed, or a new one.
    fn read(
        &self,
        last: Option<Reading>,
        now: Instant,
        wanted: u64,
        free: impl FnOnce() -> Option<u64>,
    ) -> Reading {
        let (party, growths) = (self.party, GROWTHS.load(Relaxed));
        let is_steady = |it: &Reading| it.repeats >= STEADY_LAUNCHES && it.growths == growths;
        if let Some(last) = last.filter(|it| now < it.until && is_steady(it)) {
            return last;
        }
        let (start, is_alone) =
            (Instant::now(), party.seats().is_empty() && party.caches().is_empty());
        let free = if is_alone { None } else { free() };
        let repeats =
            last.filter(|it| it.free == free).map_or(0, |it| it.repeats.saturating_add(1));
        let is_short = free.is_some_and(|free| free < wanted);
        let cached_bytes = if is_short { idle(party.cache_holdings()) } else { 0 };
        let until = now + (start.elapsed() * BELIEF.0).clamp(BELIEF.1, BELIEF.2);
        Reading { free, repeats, is_short, cached_bytes, growths, until }
    }

    fn decide(&self, now: Instant, wanted: u64, grown: u64, free: impl FnOnce() -> Option<u64>) {
        let (party, Some(mut state)) = (self.party, self.state.try_lock()) else { return };
        if self.starved.swap(false, Relaxed) {
            *state = State::default();
            party.ask_all(true);
            return;
        }
        if state.grown.is_some_and(|then| grown > then) {
            (state.grown, state.futile_asks, state.paused_until) = (None, 0, None);
        }
        if state.paused_until.is_some_and(|end| now < end) {
            return;
        }
        let reading = self.read(state.reading, now, wanted, free);
        state.reading = Some(reading);
        if !reading.is_short {
            state.kept = 0;
            return;
        }
        let before = reading.cached_bytes.saturating_add(idle(party.holdings()));
        state.kept = state.kept.min(before);
        if before - state.kept < WORTH_ASKING {
            return;
        }
        party.ask_all(true);
        state.reading = None;
        state.kept = idle(party.cache_holdings()).saturating_add(idle(party.holdings()));
        if state.kept < before {
            // It counts as futile until the heap grows.
            state.grown = Some(grown);
            state.futile_asks = state.futile_asks.saturating_add(1);
            let doublings = state.futile_asks.checked_sub(FREE_ASKS + 1);
            state.paused_until =
                doublings.map(|it| now + Duration::from_secs(1 << it.min(MOST_DOUBLINGS)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::stock;
    use super::*;

    const GIB: u64 = 1 << 30;

    /// The seconds at which a neighbour that fills up again before each launch is emptied.
    fn asks(device: u32, free: u64, grown: impl Fn(u64) -> u64) -> Vec<u64> {
        let ((_member, idle, _), start) = (stock(device, 0), Instant::now());
        let headroom = Headroom::new(Party::new(Some(device)), Some(GIB), 80 * GIB);
        let is_asked = |&second: &u64| {
            idle.store(GIB, Relaxed);
            headroom.decide(start + Duration::from_secs(second), GIB, grown(second), || Some(free));
            idle.load(Relaxed) == 0
        };
        (0..20).filter(is_asked).collect()
    }

    #[test]
    fn nobody_is_asked_while_there_is_room() {
        assert_eq!(asks(110, GIB, |_| 0), []);
    }

    #[test]
    fn the_launch_after_a_change_sees_it_however_soon_it_comes() {
        let ((_member, idle, _), now) = (stock(116, GIB), Instant::now());
        let headroom = Headroom::new(Party::new(Some(116)), Some(GIB), 80 * GIB);
        for free in (0..=40).rev() {
            assert_eq!(idle.load(Relaxed), GIB);
            headroom.decide(now, GIB, 0, || Some(free * GIB));
        }
        assert_eq!(idle.load(Relaxed), 0);
    }

    #[test]
    fn asks_that_the_heap_does_not_use_become_rare() {
        assert_eq!(asks(111, 0, |_| 0), [0, 1, 2, 3, 5, 9, 17]);
        assert_eq!(asks(112, 0, |second| second).len(), 20);
        assert_eq!(asks(113, 0, |second| (second >= 11).into())[6..9], [11, 12, 13]);
    }

    #[test]
    fn with_no_headroom_only_a_failure_makes_a_launch_ask() {
        let (_member, idle, _) = stock(114, GIB);
        let headroom = Headroom::new(Party::new(Some(114)), Some(0), 80 * GIB);
        headroom.before_launch(GIB, 0, || unreachable!("the driver is not asked"));
        assert_eq!(idle.load(Relaxed), GIB);
        headroom.note_failure();
        headroom.before_launch(GIB, 0, || Some(40 * GIB));
        assert_eq!(idle.load(Relaxed), 0);
    }

    #[test]
    fn a_heap_asks_for_no_more_than_its_limit_lets_it_use() {
        let (_member, idle, _) = stock(115, GIB);
        let headroom = Headroom::new(Party::new(Some(115)), Some(8 * GIB), 80 * GIB);
        headroom.before_launch(GIB, 0, || Some(2 * GIB));
        assert_eq!(idle.load(Relaxed), GIB);
    }
}
