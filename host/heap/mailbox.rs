//! The words of host memory through which running kernels and the host talk.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};

use memsys_kernels::layout::{Failure, Mailbox, Message, PANIC_OFFSET, PanicRecord};

use crate::error::Panic;

/// Zeroed host memory that kernels can reach: the [`Mailbox`], room for a kernel's result, and
/// the [`PanicRecord`].
pub(crate) trait SharedPage: Send + Sync {
    /// Where the host sees it. It has at least [`HostMailbox::LEN`] bytes, aligned to eight.
    fn host_address(&self) -> *mut u8;
}

/// The host's end of the mailbox.
pub(crate) struct HostMailbox {
    page: Box<dyn SharedPage>,
    pub(crate) device_address: u64,
}

impl HostMailbox {
    pub(crate) const LEN: usize = PANIC_OFFSET + size_of::<PanicRecord>();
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

    /// The device's latest request for memory.
    pub(crate) fn request(&self) -> Message {
        Message::unpack(self.read(offset_of!(Mailbox, request)))
    }

    /// Answers a request, once its memory is mapped.
    pub(crate) fn grant(&self, grant: Message) {
        // Release: the mapping is complete before the device hears of it.
        self.word(offset_of!(Mailbox, grant)).store(grant.pack(), Ordering::Release);
    }

    /// Says whether the helper is overdue with the open request.
    pub(crate) fn set_stalled(&self, stalled: bool) {
        // Relaxed: it carries no data, and the grant's release orders its fall before a new request.
        self.word(offset_of!(Mailbox, stalled)).store(stalled.into(), Ordering::Relaxed);
    }

    /// The first segment of a piece that the device has retired, once.
    pub(crate) fn take_retired(&self) -> Option<u64> {
        // Acquire: pairs with the device's release, after it saw the piece idle.
        let word = self.word(offset_of!(Mailbox, retired)).swap(0, Ordering::Acquire);
        (word != 0).then(|| Message::unpack(word).first.into())
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.read(offset_of!(Mailbox, errors)) != 0
    }

    /// Takes a failure that was never reported, for a device that can be asked no more.
    pub(crate) fn take_failure(&self) -> Option<Failure> {
        // Relaxed: no kernel will run again.
        let failure = self.word(offset_of!(Mailbox, failure)).swap(0, Ordering::Relaxed);
        (failure != 0 && self.has_errors()).then_some(Failure(failure))
    }

    /// Takes the panic that ended a kernel, if one did.
    pub(crate) fn take_panic(&self) -> Option<Panic> {
        // Acquire: pairs with the device's release, after it wrote the place.
        let posted = self.word(PANIC_OFFSET + offset_of!(PanicRecord, posted));
        (posted.swap(0, Ordering::Acquire) != 0).then(|| {
            let words = (PANIC_OFFSET..Self::LEN).step_by(8).map(|offset| self.read(offset));
            Panic::from_device(bytemuck::from_bytes(bytemuck::cast_slice(&Vec::from_iter(words))))
        })
    }

    /// Whether objects may be waiting for their destructors.
    pub(crate) fn has_waiting(&self) -> bool {
        self.read(offset_of!(Mailbox, waiting)) != 0
    }

    pub(crate) fn set_waiting(&self, waiting: bool) {
        // SeqCst: the flag falls before the table is read, so a later object raises it again.
        self.word(offset_of!(Mailbox, waiting)).store(waiting.into(), Ordering::SeqCst);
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
