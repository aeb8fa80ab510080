//! The thread that answers a running kernel's request for more memory.

use std::ops::Range;
use std::process;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use memsys_kernels::layout::{Message, SEGMENT};
use parking_lot::{Mutex, MutexGuard};

use super::mailbox::HostMailbox;
use super::space::Space;
use super::watchdog::Watchdog;
use crate::error::{Error, Result};
use crate::share::Party;

/// A kernel cannot wake a host thread, so this one polls: rarely while all is quiet, and
/// constantly for a while after a request, since requests come in bursts.
const IDLE_POLL: Duration = Duration::from_micros(500);
const ALERT_FOR: Duration = Duration::from_millis(20);

/// What others are asked for beyond a refused request: room for its tables and for the next ones.
const ASKED_BEYOND: u64 = 256 << 20;

/// The helper thread and its watchdog, which end when this is dropped.
pub(crate) struct Helper {
    shared: Arc<Shared>,
    serving: Option<JoinHandle<()>>,
    watching: Option<JoinHandle<()>>,
    process: u32,
}

struct Shared {
    space: Mutex<Space>,
    mailbox: Arc<HostMailbox>,
    watchdog: Watchdog,
    party: Party,
    stop: AtomicBool,
}

impl Helper {
    pub(crate) fn start(
        space: Space,
        mailbox: Arc<HostMailbox>,
        timeout: Duration,
        party: Party,
    ) -> Result<Self> {
        let watchdog = Watchdog::new(timeout, mailbox.clone());
        let shared =
            Arc::new(Shared { space: space.into(), mailbox, watchdog, party, stop: false.into() });
        let mut helper = Self { shared, serving: None, watching: None, process: process::id() };
        helper.watching = Some(helper.spawn("memsys-watch", |shared| shared.watchdog.run())?);
        helper.serving = Some(helper.spawn("memsys-grow", Shared::serve)?);
        Ok(helper)
    }

    fn spawn(&self, name: &str, body: fn(&Shared)) -> Result<JoinHandle<()>> {
        let shared = self.shared.clone();
        thread::Builder::new().name(name.into()).spawn(move || body(&shared)).map_err(Error::Thread)
    }

    /// The heap cannot grow while this is held, so do not wait for a kernel with it.
    pub(crate) fn space(&self) -> MutexGuard<'_, Space> {
        self.shared.space()
    }

    /// A stall has been reported, so later kernels are to wait for the helper afresh.
    pub(crate) fn forgive_stall(&self) {
        self.shared.watchdog.restart();
    }
}

impl Shared {
    /// The mappings, less a piece that the device has retired. It retires one under the courier's
    /// lock, so a request that counts on that room finds it here.
    fn space(&self) -> MutexGuard<'_, Space> {
        let mut space = self.space.lock();
        if let Some(first) = self.mailbox.take_retired() {
            // SAFETY: kernels touch only the records of a retired page.
            unsafe { space.trim(first) };
        }
        space
    }

    /// [`Space::grow`], with others' idle memory if the machine has none, and failing that a
    /// [top-up](Space::top_up). The watchdog is timing this, so a holder that blocks after all
    /// cannot keep the kernel waiting.
    fn grow(&self, space: &mut Space, request: Message) -> Range<u64> {
        let (need, wish, serial) = (request.count.into(), request.first.into(), request.serial);
        let segments = space.grow(need, wish, serial);
        if !segments.is_empty() || !space.was_refused || need == 0 {
            return segments;
        }
        let retry = || Some(space.grow(need, 0, serial)).filter(|it| !it.is_empty());
        // The tables take less than a 64th as much again.
        let whole = self.party.ask_in_a_hurry(need * SEGMENT / 64 * 65 + ASKED_BEYOND, retry);
        whole.unwrap_or_else(|| if need > 1 { space.top_up(need, serial) } else { 0..0 })
    }

    fn serve(&self) {
        let (mut answered, mut alert_until) = (0, Instant::now());
        // Relaxed: the flag carries no data, and the unpark after it orders it.
        while !self.stop.load(Ordering::Relaxed) {
            let request = self.mailbox.request();
            if request.serial != answered {
                answered = request.serial;
                // The lock is kept until the grant is posted, so that trimming sees both or
                // neither.
                let (segments, _space) = self.watchdog.time(|| {
                    let mut space = self.space();
                    (self.grow(&mut space, request), space)
                });
                let (first, count) = (segments.start as u32, segments.count() as u32);
                self.mailbox.grant(Message { serial: answered, first, count });
                alert_until = Instant::now() + ALERT_FOR;
            } else if Instant::now() < alert_until {
                thread::yield_now();
            } else {
                thread::park_timeout(IDLE_POLL);
            }
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let (serving, watching) = (self.serving.take(), self.watching.take());
        // A child of `fork` has neither thread.
        if process::id() != self.process {
            return std::mem::forget((serving, watching));
        }
        self.shared.stop.store(true, Ordering::Relaxed);
        if let Some(thread) = serving {
            thread.thread().unpark();
            drop(thread.join());
        }
        self.shared.watchdog.stop();
        drop(watching.map(JoinHandle::join));
    }
}
