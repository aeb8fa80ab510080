//! The clock of the growth timeout.
//!
//! A kernel's own clock runs on while Ctrl-Z or a debugger has stopped the process, so it cannot
//! tell that from a helper that is stuck. This thread can: it stops with the process, and not with
//! the helper.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::mailbox::HostMailbox;

const TICK: Duration = Duration::from_millis(5);

/// What a kernel waits beyond the timeout if the watchdog says nothing.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

pub(super) struct Watchdog {
    state: Mutex<State>,
    changed: Condvar,
    timeout: Duration,
    mailbox: Arc<HostMailbox>,
}

enum State {
    Idle,
    /// The process has run for this long since the helper took up a request.
    Timing(Duration),
    Stopped,
}

impl Watchdog {
    pub(super) fn new(timeout: Duration, mailbox: Arc<HostMailbox>) -> Self {
        Self { state: Mutex::new(State::Idle), changed: Condvar::new(), timeout, mailbox }
    }

    /// The body of its thread.
    pub(super) fn run(&self) {
        let mut state = self.state.lock();
        loop {
            let start = Instant::now();
            match *state {
                State::Stopped => return,
                State::Idle => self.changed.wait(&mut state),
                State::Timing(_) => {
                    self.changed.wait_for(&mut state, TICK);
                    if let State::Timing(spent) = &mut *state {
                        // A longer tick had a pause in it.
                        *spent += start.elapsed().min(2 * TICK);
                        self.mailbox.set_stalled(*spent >= self.timeout);
                    }
                }
            }
        }
    }

    /// Runs `work`, and tells kernels to give up for as long as it is overdue.
    pub(super) fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        self.enter(State::Timing(Duration::ZERO));
        let result = work();
        self.enter(State::Idle);
        result
    }

    /// Gives work that is overdue the whole timeout again.
    pub(super) fn restart(&self) {
        if let State::Timing(spent) = &mut *self.state.lock() {
            *spent = Duration::ZERO;
            self.mailbox.set_stalled(false);
        }
    }

    /// Ends its thread. No work may be timed afterwards.
    pub(super) fn stop(&self) {
        self.enter(State::Stopped);
    }

    fn enter(&self, new: State) {
        let mut state = self.state.lock();
        *state = new;
        self.mailbox.set_stalled(false);
        self.changed.notify_one();
    }
}
