//! The thread that answers a running kernel's request for more memory.

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use memsys_kernels::layout::{Mailbox, Message};

use crate::space::Space;
use crate::{Error, Result};

/// A kernel cannot wake a host thread, so this one polls: rarely while all is quiet, and
/// constantly for a while after a request, since requests come in bursts.
const IDLE_POLL: Duration = Duration::from_millis(5);
const ALERT_FOR: Duration = Duration::from_millis(20);

/// Zeroed host memory that kernels can reach: the [`Mailbox`], then room for a kernel's result.
pub(crate) trait SharedPage: Send + Sync {
    /// Where the host sees it. It has at least [`Post::LEN`] bytes, aligned to eight.
    fn host_address(&self) -> *mut u8;
}

/// The host's end of the mailbox.
pub(crate) struct Post {
    page: Box<dyn SharedPage>,
    pub(crate) device_address: u64,
}

impl Post {
    pub(crate) const LEN: usize = 512;
    const RESULT: usize = 256;

    pub(crate) fn new(page: Box<dyn SharedPage>, device_address: u64) -> Self {
        Self { page, device_address }
    }

    fn word(&self, offset: usize) -> &AtomicU64 {
        assert!(offset < Self::LEN && offset.is_multiple_of(8));
        // SAFETY: the word lies in the page, which lives as long as `self`.
        unsafe { AtomicU64::from_ptr(self.page.host_address().add(offset).cast()) }
    }

    /// Acquire: pairs with the device's release of each mailbox word.
    fn read(&self, offset: usize) -> u64 {
        self.word(offset).load(Ordering::Acquire)
    }

    pub(crate) fn has_trouble(&self) -> bool {
        self.read(offset_of!(Mailbox, trouble)) != 0
    }

    /// The serial number of a grant that the device has not taken in.
    pub(crate) fn pending_grant(&self) -> Option<u16> {
        let serial = Message::unpack(self.read(offset_of!(Mailbox, grant))).serial;
        (self.read(offset_of!(Mailbox, taken)) != u64::from(serial)).then_some(serial)
    }

    /// Where a control kernel is to write its result.
    pub(crate) fn result_address(&self) -> u64 {
        self.device_address + Self::RESULT as u64
    }

    /// The result of a control kernel that has ended.
    pub(crate) fn result<const WORDS: usize>(&self) -> [u64; WORDS] {
        std::array::from_fn(|index| self.read(Self::RESULT + 8 * index))
    }
}

/// The helper thread, which ends when this is dropped.
pub(crate) struct Helper {
    space: Arc<Mutex<Space>>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Helper {
    pub(crate) fn start(space: Space, post: Arc<Post>) -> Result<Self> {
        let (space, stop) = (Arc::new(Mutex::new(space)), Arc::new(AtomicBool::new(false)));
        let (its_space, its_stop) = (space.clone(), stop.clone());
        let thread = thread::Builder::new().name("memsys-grow".into());
        let thread =
            thread.spawn(move || serve(&its_space, &post, &its_stop)).map_err(Error::Thread)?;
        Ok(Self { space, stop, thread: Some(thread) })
    }

    /// The heap cannot grow while this is held, so do not wait for a kernel with it.
    pub(crate) fn space(&self) -> MutexGuard<'_, Space> {
        lock(&self.space)
    }
}

/// No lock here guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(space: &Mutex<Space>, post: &Post, stop: &AtomicBool) {
    let (mut answered, mut alert_until) = (0, Instant::now());
    // Relaxed: the flag carries no data, and the unpark after it orders it.
    while !stop.load(Ordering::Relaxed) {
        let request = Message::unpack(post.read(offset_of!(Mailbox, request)));
        if request.serial != answered {
            answered = request.serial;
            // The lock is kept until the grant is posted, so that trimming sees both or neither.
            let mut space = lock(space);
            let segments = space.grow(request.count.into(), answered);
            let (first, count) = (segments.start as u32, segments.count() as u32);
            // Release: the mapping is complete before the device hears of it.
            let grant = Message { serial: answered, first, count }.pack();
            post.word(offset_of!(Mailbox, grant)).store(grant, Ordering::Release);
            alert_until = Instant::now() + ALERT_FOR;
        } else if Instant::now() < alert_until {
            thread::yield_now();
        } else {
            thread::park_timeout(IDLE_POLL);
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            drop(thread.join());
        }
    }
}
