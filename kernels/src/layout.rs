//! The one definition of everything that both the host and the device read.
//!
//! A heap is four areas: the [`State`] followed by the hints and the index, then one
//! [`Record`](crate::page::Record) a page, one bitmap a page, and the pages. Blocks hold no
//! metadata, so an overrun cannot corrupt the heap's own state from inside a page.

use bytemuck::{Pod, Zeroable};

use crate::class::Class;

/// Raised whenever a module built against an older `nrt.ptx` would misread these layouts.
pub const ABI_VERSION: u64 = 3;

/// The bytes of a page: the unit in which memory moves between size classes.
pub const PAGE: u64 = 1 << 16;
/// The pages of a segment: the unit of growth, and what one word of the index covers.
pub const SEGMENT_PAGES: u32 = 64;
/// The bytes of a segment.
pub const SEGMENT: u64 = PAGE * SEGMENT_PAGES as u64;
/// The unit of a run's place and length.
pub const GRAIN: u64 = 1 << 12;
/// The segments of a zone: what one root of the index covers.
pub const ZONE_SEGMENTS: u32 = 64 * 64;
/// The bytes of a page's bitmap, which has a bit for each of the smallest blocks.
pub const BITMAP_BYTES: u64 = PAGE / 16 / 8;
/// The bytes of a row of hints.
pub const HINT_ROW_BYTES: u64 = 4 * Class::COUNT as u64;
/// The bytes of a zone's index: for 64 columns and a root, a word for each of up to 64 lists.
pub const ZONE_INDEX_BYTES: u64 = 65 * 64 * 8;
/// The copies of the counters.
pub const SHARDS: usize = 32;
/// How far a shard's live bytes may drift before it tells the total.
pub const PEAK_GRAIN: u64 = 128 << 10;
/// The destructors, of all modules together, that a heap has room to tell apart.
pub const DESTRUCTORS: usize = 8192;
/// The lists of objects that wait for their destructors, and so the threads that can run those.
pub const WAITING_LISTS: usize = 8192;

/// What a module knows of its MemSys: all that the fast paths need. Zero is "never set".
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Binding {
    /// The address of the [`State`].
    pub state: u64,
    /// [`Config::pages`], or zero to send every call down the slow path. So one comparison
    /// tests the range, checked mode and an unset module.
    pub fast_pages: u32,
    /// One less than the rows of hints, which are a power of two.
    pub row_mask: u16,
    /// The rows from one way to the next: the number of SMs.
    pub row_stride: u16,
    /// The address of the first page.
    pub data: u64,
    /// The offset of the records from the state.
    pub records: u32,
    /// The offset of the bitmaps from the state.
    pub bitmaps: u32,
}

/// What the host writes into a module.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Attachment {
    /// Its heap.
    pub binding: Binding,
    /// The host's number for the module, or zero if it bound itself.
    pub module: u64,
    /// Zero, to the end of the cache line.
    pub reserved: [u64; 11],
}

/// A module's `NRT_binding_N`: a copy for each shard, on a cache line of its own. Every acquire
/// empties an SM's L1 cache, so one copy would be a hot spot in L2.
pub type Bindings = [Attachment; SHARDS];

/// What the host decides before the first kernel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Config {
    /// The host's [`ABI_VERSION`]. It stays first in every version.
    pub abi_version: u64,
    /// What each module copies.
    pub binding: Binding,
    /// The address of the [`Mailbox`].
    pub mailbox: u64,
    /// The pages that have addresses.
    pub pages: u64,
    /// The pages that may have memory at once.
    pub limit: u64,
    /// How many nanoseconds a kernel waits for a host that neither grows the heap nor says that it
    /// has [stalled](Mailbox::stalled).
    pub growth_timeout: u64,
    /// The address of the [`Destructors`].
    pub destructors: u64,
    /// Zero.
    pub reserved: [u64; 6],
}

/// How much of the heap exists, and the request for more.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Growth {
    /// The pages that have records. It never falls.
    pub frontier: u64,
    /// The pages that have memory.
    pub mapped: u64,
    /// Odd while a courier is at work. It is the lock for the fields below.
    pub epoch: u64,
    /// The serial number of the last request.
    pub serial: u64,
    /// Nonzero until the answer to that request has been taken in.
    pub open: u64,
    /// Until this time, requests like the one that failed last fail without asking.
    pub blocked_until: u64,
    /// That request, as a [`Failure`].
    pub blocked: u64,
    /// The segments of a grant whose tables nobody has begun to clear: the end in the high half,
    /// and the next in the low.
    pub chores: u64,
    /// How many of that grant's segments are ready.
    pub chores_done: u64,
    _pad: [u64; 7],
}

/// What has gone wrong since the host last looked.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ErrorLog {
    /// The requests that failed.
    pub failures: u64,
    /// The largest of them, as a [`Failure`].
    pub failure: u64,
    /// The first [`Fault`], or zero.
    pub fault: u64,
    /// The address that it concerns.
    pub address: u64,
    /// The thread that met it: x in 32 bits, then y and z in 16 each.
    pub thread: u64,
    /// That thread's block, likewise.
    pub block: u64,
}

/// What the SMs of one shard only read, as a rule. It has a cache line of its own.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shard {
    /// One while stats are on, and else zero.
    pub enabled: u32,
    /// The highest band in which a hint counts.
    pub top_band: u32,
    /// The largest drift, which is all the peak there is of a small workload.
    pub high: u64,
    /// The segments below the frontier. It is here so that SMs do not all read one line.
    pub segments: u64,
    /// The time before which the shard does not ask whether the heap should grow ahead of need.
    pub next_review: u64,
    _pad: [u64; 12],
}

/// The MemSys.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// Constant.
    pub config: Config,
    /// The heap's extent.
    pub growth: Growth,
    /// Failures and faults.
    pub errors: ErrorLog,
    /// Live bytes, signed, less the shards' drifts. Zero while stats are off.
    pub live: u64,
    /// The largest value of `live`.
    pub peak: u64,
    /// Nonzero once [`Mailbox::failure`] holds one.
    pub failure_posted: u64,
    /// Nonzero once a thread has claimed the [`PanicRecord`].
    pub panic: u64,
    _pad: [u64; 6],
    /// Each shard's settings. Updates to one cache line queue up, so its counters are apart.
    pub shards: [Shard; SHARDS],
    /// Each shard's `alloc`, `free`, `mi_alloc` and `mi_free`, at the start of a line.
    pub counts: [[u64; 16]; SHARDS],
    /// Each shard's signed change in live bytes that `live` has not been told, likewise.
    pub drifts: [[u64; 16]; SHARDS],
}

/// Host memory through which running kernels and the host talk.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mailbox {
    /// From the device: a [`Message`] whose `count` is the segments that it needs side by side,
    /// and whose `first` is how many it would like.
    pub request: u64,
    /// From the host: a [`Message`] naming the segments that it mapped, or none.
    pub grant: u64,
    /// From the device: the serial number of the last grant that it took in.
    pub taken: u64,
    /// From the device: nonzero if [`ErrorLog`] holds anything.
    pub errors: u64,
    /// From the device: zero, or a [`Failure`] that is in the log. It outlives a crash.
    pub failure: u64,
    /// From the device: nonzero if objects may be waiting for their destructors.
    pub waiting: u64,
    /// From the host: nonzero while it is overdue with the open request.
    pub stalled: u64,
    /// From the device: a [`Message`] naming segments that the host is to unmap, which zeroes it.
    pub retired: u64,
}

/// Where the [`PanicRecord`] is, from the start of the [`Mailbox`].
pub const PANIC_OFFSET: usize = 512;
/// How much of the end of its file's path a panic keeps.
pub const PANIC_FILE_BYTES: usize = 256;
/// How much of the start of its message a panic keeps.
pub const PANIC_MESSAGE_BYTES: usize = 1024;

/// The first panic of a kernel written in Rust. It is in host memory, and outlives the crash.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PanicRecord {
    /// Nonzero once all but the message is there.
    pub posted: u64,
    /// The line in the low 32 bits, and the column in the high.
    pub position: u64,
    /// As in an [`ErrorLog`].
    pub thread: u64,
    /// Likewise.
    pub block: u64,
    /// The bytes of the whole path.
    pub file_len: u64,
    /// The bytes of the message so far, which may be more than were kept.
    pub message_len: u64,
    /// The path.
    pub file: [u8; PANIC_FILE_BYTES],
    /// The message.
    pub message: [u8; PANIC_MESSAGE_BYTES],
}

/// A destructor that a module has passed to the runtime.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DestructorEntry {
    /// The function, or zero for an unused entry.
    pub address: u64,
    /// The [`Attachment::module`] that it is in, or zero once that has gone.
    pub module: u64,
    /// The listed objects that need it. It is signed, and lags while kernels run.
    pub waiting: u64,
}

/// Which module each destructor is in, and the objects that wait for theirs. It starts as zeros.
#[repr(C)]
pub struct Destructors {
    /// A hash table by address.
    pub entries: [DestructorEntry; DESTRUCTORS],
    /// The first object of each list, or zero.
    pub lists: [u64; WAITING_LISTS],
}

/// A request or a grant, which travels as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// Pairs a grant with its request.
    pub serial: u16,
    /// The first segment.
    pub first: u32,
    /// How many segments.
    pub count: u32,
}

impl Message {
    /// The word.
    pub fn pack(self) -> u64 {
        u64::from(self.serial) << 48 | u64::from(self.first) << 24 | u64::from(self.count)
    }

    /// The message in `word`.
    pub fn unpack(word: u64) -> Self {
        let field = |shift: u32| (word >> shift) as u32 & 0xff_ffff;
        Self { serial: (word >> 48) as u16, first: field(24), count: field(0) }
    }
}

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The heap is at its limit and has no room.
    Full = 1,
    /// The request is larger than the limit.
    TooLarge,
    /// The driver had no memory to grow the heap with.
    Refused,
    /// The host did not answer in time.
    Stalled,
}

/// An amount and a cause in one word, which is never zero and sorts by the amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure(pub u64);

impl Failure {
    const LARGEST: u64 = u64::MAX >> 3;

    pub(crate) fn new(amount: u64, cause: Cause) -> Self {
        Self(amount.min(Self::LARGEST) << 3 | cause as u64)
    }

    /// The amount. One of 2^61 or more reads as `u64::MAX`.
    pub fn amount(self) -> u64 {
        if self.0 >> 3 == Self::LARGEST { u64::MAX } else { self.0 >> 3 }
    }

    /// The cause.
    pub fn cause(self) -> Cause {
        match self.0 & 7 {
            2 => Cause::TooLarge,
            3 => Cause::Refused,
            4 => Cause::Stalled,
            _ => Cause::Full,
        }
    }
}

/// A misuse of the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A block was freed twice.
    DoubleFree = 1,
    /// A pointer from outside the heap was freed.
    ForeignPointer,
    /// A pointer into the middle of a block was freed.
    InteriorPointer,
    /// The count of a destroyed MemInfo was lowered.
    DeadObject,
    /// Something wrote past the end of a block.
    Overrun,
    /// An alignment was no power of two.
    BadAlignment,
    /// [`Destructors`] had no room.
    TooManyDestructors,
}

impl Fault {
    /// The fault with this number.
    pub fn from_code(code: u64) -> Option<Self> {
        use Fault::*;
        let all = [
            DoubleFree,
            ForeignPointer,
            InteriorPointer,
            DeadObject,
            Overrun,
            BadAlignment,
            TooManyDestructors,
        ];
        all.into_iter().find(|fault| *fault as u64 == code)
    }
}

/// What runs before an object's memory goes: `void (void *data, size_t size, void *info)`.
pub type Destructor = unsafe extern "C" fn(*mut u8, u64, u64);

/// A refcounted object, laid out as numba lays it out.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MemInfo {
    /// Its owners.
    pub refct: u64,
    /// Zero, or the address of a [`Destructor`].
    pub dtor: u64,
    /// The destructor's last argument.
    pub dtor_info: u64,
    /// The address of its data.
    pub data: u64,
    /// The bytes of its data.
    pub size: u64,
}

const _: () = {
    assert!(
        size_of::<Binding>() == 32 && size_of::<MemInfo>() == 40 && size_of::<Attachment>() == 128
    );
    assert!(size_of::<Config>() == 128 && size_of::<Growth>() == 128 && size_of::<Shard>() == 128);
    assert!(core::mem::offset_of!(State, shards) == 384);
};

/// The offset of the index from the state, in a heap with `rows` rows of hints.
pub const fn index_offset(rows: u32) -> u64 {
    (size_of::<State>() as u64 + rows as u64 * HINT_ROW_BYTES).next_multiple_of(512)
}
