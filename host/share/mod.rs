//! Sharing a device's memory among the heaps, pools and caches of one process: who is asked for
//! idle memory, and when. How a [`Holder`] finds that memory is its own affair.
//!
//! | When | Who is asked | On which thread | What bounds the asker's wait |
//! |---|---|---|---|
//! | The driver refuses a kernel's growth | Heaps and pools, for what needs no wait | The heap's helper | The growth timeout, which another thread counts |
//! | The driver refuses a pool, or a new heap | Heaps and pools | A new one | [`PATIENCE`] |
//! | Those had too little | Caches | The caller's | The device's queued work, as for `cudaFree` |
//! | Before a launch ([`Headroom`]) | Caches, then heaps and pools | As above | As above |
//! | Memory has stayed idle (`clock`) | Its holder | One of its own | Nobody waits |
//!
//! An asker holds no lock that a holder takes, and a holder asks nobody, so asks form no cycle. The
//! one exception is the helper, which keeps its heap's mappings locked: no holder waits for a lock
//! on that occasion. A cache runs another library's code, which may take the GIL or call memsys. So
//! only a binding asks caches, with nothing locked.

mod clock;
mod headroom;
mod options;

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{process, thread};

use parking_lot::{Mutex, RwLock};

use self::clock::Clock;
pub(crate) use self::headroom::{Headroom, note_growth};
pub use self::options::Choices;
use crate::settings::Bytes;
pub use crate::settings::Delay;

/// How long a caller waits for one heap or pool, which may be waiting for a kernel.
const PATIENCE: Duration = Duration::from_secs(10);

/// Why a holder is asked, and so what it may do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occasion {
    /// The asker needs `least` bytes and cannot wait, perhaps since a kernel is waiting for it. The
    /// holder may not wait for the device or for a lock, nor launch a kernel.
    Hurry { least: u64 },
    /// A caller is blocked until the answer. The holder may wait for queued work.
    Caller,
    /// `most` bytes have stayed idle. The program is running, and must not be held up.
    Clock { most: u64 },
}

/// What one holder has of a device.
#[derive(Clone, Debug, PartialEq)]
pub struct Holding {
    /// What an error calls it.
    pub name: String,
    /// The call that makes it give idle memory back.
    pub call: String,
    /// All that it has from the driver.
    pub held_bytes: u64,
    /// The most of that which it could give back.
    pub idle_bytes: u64,
}

/// A heap or a pool. No method may spoil a graph capture.
pub(crate) trait Holder: Send + Sync {
    /// It must not wait for the device, nor for a lock that is held across such a wait.
    fn holding(&self) -> Holding;

    /// The bytes that have been idle ever since the last call. Only the clock calls it.
    fn stayed_idle(&self) -> u64;

    /// Gives idle memory to the driver, and says how many bytes.
    fn release(&self, occasion: Occasion) -> u64;
}

/// Another library's idle memory.
pub trait Cache: Send + Sync {
    /// What it has of the GPU `device`.
    fn holding(&self, device: u32) -> Holding;

    /// Gives that GPU's idle memory to the driver. It may wait for the device. The thread is in
    /// relaxed capture mode, so a `cudaFree` spoils no capture.
    fn release(&self, device: u32);
}

/// A holder as others reach it.
struct Seat {
    party: Party,
    /// Read for the length of each call, so that leaving waits for those.
    holder: RwLock<Option<Box<dyn Holder>>>,
    /// Held while a thread of [`Seat::release_patiently`] is in the holder.
    asked: Mutex<()>,
}

/// These two are locked only to be copied or changed.
static SEATS: Mutex<Vec<Arc<Seat>>> = Mutex::new(Vec::new());
static CACHES: Mutex<Vec<(String, Arc<dyn Cache>)>> = Mutex::new(Vec::new());

/// Adds a cache, in place of any that has the same `name`.
pub fn register(name: &str, cache: Arc<dyn Cache>) {
    replace(name, Some(cache));
}

/// Takes the cache `name` away, and says whether there was one.
pub fn unregister(name: &str) -> bool {
    replace(name, None).is_some()
}

/// The earlier cache is dropped outside the lock, since that may run the other library's code.
fn replace(name: &str, cache: Option<Arc<dyn Cache>>) -> Option<Arc<dyn Cache>> {
    let mut caches = CACHES.lock();
    let earlier = caches.iter().position(|it| it.0 == name).map(|at| caches.remove(at).1);
    caches.extend(cache.map(|cache| (name.into(), cache)));
    earlier
}

impl Seat {
    /// Runs `call`, unless the holder has left or is leaving.
    fn with<T>(&self, call: impl FnOnce(&dyn Holder) -> T) -> Option<T> {
        self.holder.try_read()?.as_deref().map(call)
    }

    /// The holder may be stuck behind a kernel that only the caller can end. So it works on another
    /// thread, which is left to finish alone if it takes too long.
    fn release_patiently(self: &Arc<Self>, patience: Duration) -> u64 {
        if self.with(|holder| holder.holding().idle_bytes).unwrap_or(0) == 0 {
            return 0;
        }
        let (seat, (answer, answered)) = (self.clone(), mpsc::channel());
        let ask = move || {
            let Some(_asked) = seat.asked.try_lock_for(patience) else { return };
            _ = answer.send(seat.with(|holder| holder.release(Occasion::Caller)));
        };
        if let Err(error) = thread::Builder::new().name("memsys-ask".into()).spawn(ask) {
            log::warn!("cannot ask for idle memory: {error}");
        }
        answered.recv_timeout(patience).ok().flatten().unwrap_or(0)
    }
}

/// One user of a device's memory. Its methods concern all the others.
///
/// Those that take `retry` call it after each holder that gave something, and end at its first
/// `Some`. So the rest keep their memory, and the number of tries is bounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Party {
    /// With none, it shares with nobody.
    device: Option<u32>,
    id: u64,
}

impl Party {
    /// A new user of the GPU `device`.
    pub fn new(device: Option<u32>) -> Self {
        static IDS: AtomicU64 = AtomicU64::new(0);
        // Relaxed: the numbers only have to differ.
        Self { device, id: IDS.fetch_add(1, Relaxed) }
    }

    /// Lets the others ask `holder`, and has it give back what stays idle for `delay`.
    pub(crate) fn join(self, holder: Box<dyn Holder>, delay: Delay) -> Member {
        let seat = Seat { party: self, holder: RwLock::new(Some(holder)), asked: Mutex::new(()) };
        let seat = Arc::new(seat);
        SEATS.lock().push(seat.clone());
        let clock = delay.0.and_then(|delay| Clock::start(seat.clone(), delay));
        Member { seat, clock, process: process::id() }
    }

    fn seats(self) -> Vec<Arc<Seat>> {
        let is_neighbour =
            |other: Self| self.device.is_some() && other.device == self.device && other != self;
        SEATS.lock().iter().filter(|seat| is_neighbour(seat.party)).cloned().collect()
    }

    fn caches(self) -> Vec<(u32, Arc<dyn Cache>)> {
        CACHES.lock().iter().filter_map(|it| Some((self.device?, it.1.clone()))).collect()
    }

    /// What the heaps and the pools have.
    pub fn holdings(self) -> Vec<Holding> {
        self.seats().iter().filter_map(|seat| seat.with(|holder| holder.holding())).collect()
    }

    /// What the caches have.
    pub fn cache_holdings(self) -> Vec<Holding> {
        self.caches().iter().map(|(device, cache)| cache.holding(*device)).collect()
    }

    /// Asks heaps and pools for `least` bytes that they can give with no wait.
    pub(crate) fn ask_in_a_hurry<T>(
        self,
        least: u64,
        mut retry: impl FnMut() -> Option<T>,
    ) -> Option<T> {
        let release = |holder: &dyn Holder| holder.release(Occasion::Hurry { least });
        self.seats().iter().filter(|seat| seat.with(release) > Some(0)).find_map(|_| retry())
    }

    /// Asks heaps and pools for all their idle memory.
    pub fn ask<T>(self, retry: impl FnMut() -> Option<T>) -> Option<T> {
        self.ask_within(PATIENCE, retry)
    }

    fn ask_within<T>(self, patience: Duration, mut retry: impl FnMut() -> Option<T>) -> Option<T> {
        self.seats()
            .iter()
            .filter(|seat| seat.release_patiently(patience) > 0)
            .find_map(|_| retry())
    }

    /// Asks caches for theirs. The caller may hold no lock.
    pub fn ask_caches<T>(self, mut retry: impl FnMut() -> Option<T>) -> Option<T> {
        let caches = self.caches().into_iter();
        caches.filter(|(device, cache)| cache.holding(*device).idle_bytes > 0).find_map(
            |(device, cache)| {
                let relaxed = crate::driver::Relaxed::new();
                cache.release(device);
                drop(relaxed);
                retry()
            },
        )
    }

    /// Has every heap and pool give back its idle memory, and with `caches` those too. They go
    /// first, since they may have their memory from a pool. Says how many bytes the former gave.
    pub fn ask_all(self, caches: bool) -> u64 {
        if caches {
            self.ask_caches(|| None::<()>);
        }
        self.seats().iter().map(|seat| seat.release_patiently(PATIENCE)).sum()
    }
}

/// For an error: a sentence on each of `holdings` that has anything, with a stop before it.
pub fn describe(holdings: &[Holding]) -> String {
    let mut text = String::new();
    for Holding { name, call, held_bytes, idle_bytes } in holdings {
        if *held_bytes > 0 {
            _ = write!(text, ". {name} holds {}", Bytes(*held_bytes));
        }
        if *held_bytes > 0 && *idle_bytes > 0 {
            _ = write!(text, ", of which up to {} is idle: call {call}", Bytes(*idle_bytes));
        }
    }
    text
}

/// A holder's place among the others. When its drop returns, the holder has been dropped too, and
/// no thread is in it.
pub(crate) struct Member {
    seat: Arc<Seat>,
    clock: Option<Clock>,
    process: u32,
}

impl Member {
    /// Has its own holder give back all its idle memory, on this thread.
    pub(crate) fn release(&self) {
        self.seat.with(|holder| holder.release(Occasion::Caller));
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        // A child of `fork` has none of the threads, which may have held the locks.
        if process::id() != self.process {
            return std::mem::forget(self.clock.take());
        }
        SEATS.lock().retain(|seat| !Arc::ptr_eq(seat, &self.seat));
        self.clock = None;
        let holder = self.seat.holder.write().take();
        drop(holder);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It gives all that it has, once `gate` is free.
    pub(super) struct Stock {
        pub idle: Arc<AtomicU64>,
        gate: Arc<Mutex<()>>,
    }

    impl Holder for Stock {
        fn holding(&self) -> Holding {
            let (name, call, bytes) = ("It".into(), "trim()".into(), self.idle.load(Relaxed));
            Holding { name, call, held_bytes: bytes, idle_bytes: bytes }
        }

        fn stayed_idle(&self) -> u64 {
            self.idle.load(Relaxed)
        }

        fn release(&self, _: Occasion) -> u64 {
            let _gate = self.gate.lock();
            self.idle.swap(0, Relaxed)
        }
    }

    pub(super) fn stock(device: u32, bytes: u64) -> (Member, Arc<AtomicU64>, Arc<Mutex<()>>) {
        let (idle, gate) = (Arc::new(AtomicU64::new(bytes)), Arc::new(Mutex::new(())));
        let holder = Box::new(Stock { idle: idle.clone(), gate: gate.clone() });
        (Party::new(Some(device)).join(holder, Delay(None)), idle, gate)
    }

    #[test]
    fn only_neighbours_are_asked_and_only_until_it_is_enough() {
        let all = [stock(101, 1), stock(100, 2), stock(100, 0), stock(100, 3), stock(100, 4)];
        assert_eq!(all[1].0.seat.party.ask(|| Some("met")), Some("met"));
        assert_eq!(all.each_ref().map(|it| it.1.load(Relaxed)), [1, 2, 0, 0, 4]);
        assert_eq!(Party::new(None).ask(|| Some(())), None);
    }

    #[test]
    fn a_stuck_holder_is_passed_over_and_its_drop_waits_for_it() {
        let ((member, stuck, gate), next) = (stock(102, 1), stock(102, 2));
        let closed = gate.lock();
        let patience = Duration::from_millis(500);
        assert_eq!(Party::new(Some(102)).ask_within(patience, || Some(())), Some(()));
        assert_eq!((stuck.load(Relaxed), next.1.load(Relaxed)), (1, 0));
        let leaving = thread::spawn(|| drop(member));
        thread::sleep(Duration::from_millis(50));
        assert!(!leaving.is_finished());
        drop(closed);
        leaving.join().unwrap();
        assert_eq!((stuck.load(Relaxed), Arc::strong_count(&stuck)), (0, 1));
    }

    #[test]
    fn an_error_names_each_holder_and_its_call() {
        let _all = (stock(103, 3 << 29), stock(103, 0));
        assert_eq!(
            describe(&Party::new(Some(103)).holdings()),
            ". It holds 1.5 GiB, of which up to 1.5 GiB is idle: call trim()"
        );
    }
}
