//! What the pool needs of a kind of memory. Only memsys implements this: it may change
//! in any release.

use std::fmt::Debug;

use super::Result;

/// The fixed facts of a back end, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The device's memory.
    pub total: u64,
    /// The longest piece that [`Backend::acquire`] can give.
    pub largest_piece: u64,
    /// The power of two of which a piece's length must be a multiple.
    pub granularity: u64,
    /// The power of two to which a piece's first byte is aligned.
    pub alignment: u64,
}

/// One byte of a back end's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<H> {
    /// The upstream allocation or virtual range.
    pub handle: H,
    /// The distance from its start.
    pub offset: u64,
}

impl<H> Place<H> {
    /// The place `bytes` further on.
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// How the pool tells streams apart.
#[derive(Clone, Copy, Debug)]
pub struct StreamKey {
    /// No two streams that the pool can meet share it.
    pub id: u64,
    /// Whether each free must [`record`](Backend::record) at once. So it must if a clone does not
    /// keep the stream alive, or if the stream runs work in order only across a record.
    pub eager: bool,
}

/// A kind of memory that a [`Pool`](super::Pool) can manage. Use it as a bound; its items are not
/// part of the stable interface.
///
/// # Safety
/// Pieces must not overlap, and must stay valid until released. Events must not finish before the
/// work that they mark.
pub unsafe trait Backend: Send + Sync + Sized + 'static {
    /// The queue of work by which frees are ordered.
    type Stream: Clone + Debug + Send + Sync;
    #[doc(hidden)]
    type Event: Send;
    #[doc(hidden)]
    type Handle: Copy + Debug + Ord + Send + Sync;

    #[doc(hidden)]
    fn limits(&self) -> Limits;

    /// The GPU whose memory it shares with others, if it does.
    #[doc(hidden)]
    fn shared_device(&self) -> Option<u32> {
        None
    }

    /// Reserves one range of `len` addresses for all pieces, if the back end can.
    #[doc(hidden)]
    fn reserve(&mut self, _len: u64) -> Result<Option<Self::Handle>> {
        Ok(None)
    }

    /// Gets a piece of `len` bytes, or `None` if the device has no room. It lies at `offset` in
    /// the reserved range; without one it has a handle of its own, and `offset` is zero.
    #[doc(hidden)]
    fn acquire(&self, offset: u64, len: u64) -> Result<Option<Self::Handle>>;

    /// Whether the device has so much room that `len` bytes may be taken ahead of need.
    #[doc(hidden)]
    fn can_spare(&self, _len: u64) -> bool {
        true
    }

    /// # Safety
    /// This must be a whole piece that no queued work uses.
    #[doc(hidden)]
    unsafe fn release(&self, piece: Place<Self::Handle>, len: u64) -> Result<()>;

    /// Whether [`release`](Self::release) waits for all the device's work, and holds up other
    /// threads' meanwhile.
    #[doc(hidden)]
    fn release_waits(&self) -> bool {
        false
    }

    /// Whether such a wait would end at once, as far as can be told.
    #[doc(hidden)]
    fn seems_idle(&self) -> bool {
        true
    }

    /// Where kernels see the handle's first byte, if memory of this kind has addresses.
    #[doc(hidden)]
    fn address(&self, handle: Self::Handle) -> Option<u64>;

    /// Runs `calls`, which describe this memory to a tool.
    #[doc(hidden)]
    fn describe(&self, calls: impl FnOnce()) {
        calls();
    }

    /// Fails for a stream that cannot reach this memory.
    #[doc(hidden)]
    fn identify(&self, stream: &Self::Stream) -> Result<StreamKey>;

    /// Marks the work queued so far, and orders later work on `stream` after it. It may reuse
    /// `spare`.
    #[doc(hidden)]
    fn record(&self, stream: &Self::Stream, spare: Option<Self::Event>) -> Result<Self::Event>;

    /// Like [`record`](Self::record), for a thread that the program does not know of, and so does
    /// not keep away from a stream that it is about to capture.
    #[doc(hidden)]
    fn record_aside(&self, stream: &Self::Stream) -> Result<Self::Event> {
        self.record(stream, None)
    }

    /// Makes later work on `stream` wait for `event`, as it is marked now.
    #[doc(hidden)]
    fn wait(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()>;

    #[doc(hidden)]
    fn is_done(&self, event: &Self::Event) -> Result<bool>;

    /// Whether `stream` is known to have no work.
    #[doc(hidden)]
    fn is_idle(&self, _stream: &Self::Stream) -> bool {
        false
    }

    /// Blocks until `event` has finished.
    #[doc(hidden)]
    fn finish(&self, event: &Self::Event) -> Result<()>;

    /// Blocks until the work queued so far has finished.
    #[doc(hidden)]
    fn synchronize(&self, stream: &Self::Stream) -> Result<()>;

    /// Runs `transfer` after the work queued so far and before later work. It blocks if the
    /// transfer names host memory.
    ///
    /// # Safety
    /// Its ranges must lie in acquired pieces, and be neither empty nor overlapping.
    #[doc(hidden)]
    unsafe fn transfer(
        &self,
        transfer: Transfer<'_, Self::Handle>,
        stream: &Self::Stream,
    ) -> Result<()>;
}

/// A movement of bytes.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are named for their part")]
pub enum Transfer<'a, H> {
    /// From the host.
    Write { from: &'a [u8], to: Place<H> },
    /// To the host.
    Read { from: Place<H>, to: &'a mut [u8] },
    /// Within the device.
    Copy { from: Place<H>, to: Place<H>, len: usize },
    /// Repeats 1, 2 or 4 bytes, of which the offset and `len` are multiples.
    Fill { pattern: &'a [u8], to: Place<H>, len: usize },
}
