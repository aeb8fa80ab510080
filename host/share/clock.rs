//! Giving back memory that has stayed idle.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Once};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::RwLock;

use super::{Holder, Occasion, Seat};

/// A holder is looked at this often in one delay, so memory goes back at most two looks late.
const LOOKS: usize = 4;
const SHORTEST_TICK: Duration = Duration::from_millis(5);

/// The most delays that a holder is given because its memory only looked idle.
const MOST_DELAYS: usize = 32;

/// The thread that watches one holder. It ends when this is dropped.
pub(super) struct Clock {
    stop: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Whether the process is exiting. Each look holds it, so that none is in the driver by then.
static EXITING: RwLock<bool> = RwLock::new(false);

/// The process that has the threads, which a child of `fork` is not. It orders nothing.
static PROCESS: AtomicU32 = AtomicU32::new(0);

extern "C" fn before_exit() {
    // A look may be behind a kernel that never ends, and the process must exit all the same.
    if PROCESS.load(Relaxed) == std::process::id()
        && let Some(mut exiting) = EXITING.try_write_for(Duration::from_secs(1))
    {
        *exiting = true;
    }
}

impl Clock {
    pub(super) fn start(seat: Arc<Seat>, delay: Duration) -> Option<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            PROCESS.store(std::process::id(), Relaxed);
            // SAFETY: the function takes no arguments and does not unwind. Handlers run newest
            // first, so it runs before the driver's.
            unsafe { libc::atexit(before_exit) };
        });
        let (tick, (stop, stopped)) = ((delay / LOOKS as u32).max(SHORTEST_TICK), mpsc::channel());
        let watch = move || {
            let mut history = History::new();
            while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                if let Some(_running) = EXITING.try_read().filter(|exiting| !**exiting) {
                    seat.with(|holder| history.look(holder));
                }
            }
        };
        let thread = thread::Builder::new().name("memsys-idle".into()).spawn(watch);
        let thread = thread.inspect_err(|error| log::warn!("idle memory will be kept: {error}"));
        Some(Self { stop: Some(stop), thread: Some(thread.ok()?) })
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        self.stop = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}

struct History {
    /// What stayed idle in each of the latest ticks.
    idle: VecDeque<u64>,
    /// How many delays memory must stay idle for.
    delays: usize,
    /// What the holder was left with, if the last look took some.
    left: Option<u64>,
}

impl History {
    fn new() -> Self {
        Self { idle: VecDeque::new(), delays: 1, left: None }
    }

    fn look(&mut self, holder: &dyn Holder) {
        // A holder may not see every use. One that grows again at once was using its memory.
        if let Some(left) = self.left.take() {
            let has_regrown = holder.holding().held_bytes > left;
            self.delays = if has_regrown { (2 * self.delays).min(MOST_DELAYS) } else { 1 };
        }
        self.idle.push_back(holder.stayed_idle());
        if self.idle.len() < LOOKS * self.delays {
            return;
        }
        let most = self.idle.iter().copied().min().unwrap_or(0);
        self.idle.pop_front();
        if most > 0 {
            self.idle.clear();
            let held = holder.holding().held_bytes;
            let released = holder.release(Occasion::Clock { most });
            self.left = (released > 0).then(|| held.saturating_sub(released));
        }
    }
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;

    use super::super::Holding;
    use super::*;

    /// What it holds, and what of that stays idle.
    struct Scripted(Mutex<(u64, u64)>);

    impl Holder for Scripted {
        fn holding(&self) -> Holding {
            let (held_bytes, idle_bytes) = *self.0.lock();
            Holding { name: String::new(), call: String::new(), held_bytes, idle_bytes }
        }

        fn stayed_idle(&self) -> u64 {
            self.0.lock().1
        }

        fn release(&self, occasion: Occasion) -> u64 {
            let (Occasion::Clock { most }, state) = (occasion, &mut *self.0.lock()) else {
                panic!()
            };
            *state = (state.0 - most, state.1 - most);
            most
        }
    }

    /// The ticks at which memory went back, and how much, if `script` sets the state before each.
    fn releases(ticks: u64, script: impl Fn(u64, (u64, u64)) -> (u64, u64)) -> Vec<(u64, u64)> {
        let (holder, mut history) = (Scripted(Mutex::new((0, 0))), History::new());
        let look = |tick| {
            let before = script(tick, *holder.0.lock());
            *holder.0.lock() = before;
            history.look(&holder);
            Some((tick, before.0 - holder.0.lock().0)).filter(|it| it.1 > 0)
        };
        (1..=ticks).filter_map(look).collect()
    }

    #[test]
    fn only_what_stayed_idle_for_the_whole_delay_goes_back() {
        let script = |tick, state| match tick {
            1 => (100, 0),
            2 | 4 => (100, 100),
            3 => (100, 30),
            _ => state,
        };
        assert_eq!(releases(20, script), [(5, 30), (9, 70)]);
    }

    #[test]
    fn memory_that_is_used_in_each_delay_stays() {
        assert_eq!(releases(100, |tick, _| (100, if tick % 4 == 0 { 0 } else { 100 })), []);
    }

    #[test]
    fn a_holder_that_regrows_at_once_is_given_longer_until_it_stops() {
        let busy = |tick, state| if tick <= 28 || tick == 40 { (100, 100) } else { state };
        let ticks: Vec<_> = releases(60, busy).iter().map(|it| it.0).collect();
        assert_eq!(ticks, [4, 12, 28, 43]);
    }
}
