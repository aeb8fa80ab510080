//! The back end for CUDA device memory.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use bytemuck::{Pod, pod_read_unaligned as word};
use parking_lot::Mutex;

use super::backend::{Limits, Place, StreamKey, Transfer};
use super::spare::{PAUSE, PAUSES};
use super::{Backend, Buffer, Error, Options, Pool, Result, View};
use crate::driver::sys::{
    CU_STREAM_CAPTURE_STATUS_NONE as NONE, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD,
};
use crate::driver::{AsContext, AsStream, Context, Event, HeapBuffer, Stream, VirtualRange, sys};

/// Stream ids are serial numbers, or one of these bits with a driver's id, a special handle or a
/// position in `Cuda::captures`.
const BORROWED: u64 = 1 << 63;
const SPECIAL: u64 = 1 << 62;
const CAPTURED: u64 = 1 << 61;

/// Memory is not taken ahead of need from the last such part of the device.
const LEFT_FOR_OTHERS: u64 = 10;

/// CUDA device memory, mapped piece by piece into one range of addresses.
#[derive(Debug)]
pub struct Cuda {
    context: Context,
    limits: Limits,
    /// `None` on a device without virtual memory management, under compute-sanitizer and for
    /// [`Pieces::Allocated`]. Each piece is then a `cuMemAlloc`.
    range: Option<Mutex<VirtualRange>>,
    pieces: Pieces,
    default_stream: Stream,
    /// A blocking stream, made on first use, that is marked in place of the default one.
    witness: Mutex<Option<Stream>>,
    /// Numbers each pair of a capture and a borrowed stream's handle that has allocated.
    captures: Mutex<BTreeMap<(u64, usize), u64>>,
}

/// What a pool's pieces are to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pieces {
    /// Mappings in one range, where the device has them.
    Mapped,
    /// Allocations, whose blocks can do all that `cudaMalloc`'s can: back a texture, be reached from
    /// a peer GPU, and be shared through an IPC handle.
    Allocated,
}

impl Pool<Cuda> {
    /// A pool of device memory in `context`.
    pub fn cuda(context: &impl AsContext, options: Options) -> Result<Self> {
        Self::with_backend(Cuda::new(context.to_context()?, Pieces::Mapped)?, options)
    }

    /// The context that the memory belongs to.
    pub fn context(&self) -> &Context {
        &self.backend().context
    }
}

impl Cuda {
    pub(super) fn new(context: Context, pieces: Pieces) -> Result<Self> {
        let (granularity, alignment) = match pieces {
            Pieces::Mapped if context.device().has_virtual_memory()? => {
                (VirtualRange::granularity(&context)?, 256)
            }
            Pieces::Mapped => (256, 256),
            Pieces::Allocated => (256, context.device().texture_alignment()?.max(256).into()),
        };
        let total = context.device().total_memory()?;
        let largest_piece = total.next_multiple_of(granularity);
        let limits = Limits { total, largest_piece, granularity, alignment };
        let default_stream = Stream::default_of(&context);
        let (witness, captures) = Default::default();
        Ok(Self { context, limits, range: None, pieces, default_stream, witness, captures })
    }
}

impl<T: Pod> View<'_, T, Cuda> {
    /// The device address of its first value, or zero if it has no bytes.
    pub fn address(&self) -> u64 {
        self.place().map_or(0, address)
    }
}

impl<T: Pod> Buffer<T, Cuda> {
    /// The device address of its first value, or zero if it has no bytes.
    pub fn address(&self) -> u64 {
        self.as_view().address()
    }
}

// SAFETY: the block is this buffer's alone until it is dropped, and `device_range` waits for the
// work that its last owner left queued.
unsafe impl<T: Pod> HeapBuffer for Buffer<T, Cuda> {
    /// A heap runs on every stream, so this waits for the buffer's. If that fails, it is empty.
    fn device_range(&self) -> (u64, u64) {
        let mut streams = self.others.iter().chain([self.stream()]);
        match streams.try_for_each(|stream| self.arena.backend().synchronize(stream)) {
            Ok(()) => (self.address(), (self.len() * size_of::<T>()) as u64),
            Err(error) => {
                log::warn!("a pool buffer cannot become a heap: {error}");
                (0, 0)
            }
        }
    }

    fn context_id(&self) -> Option<u64> {
        Some(self.arena.backend().context.id())
    }
}

fn address(place: Place<u64>) -> u64 {
    place.handle + place.offset
}

impl Cuda {
    /// A destroyed stream's handle is given to later streams, but its id is not.
    ///
    /// A stream that is being captured counts as a new one. Asking for its id could end the
    /// capture, and the graph may be launched on any stream, so it should get only idle memory.
    fn borrowed_id(&self, stream: &Stream) -> Result<u64> {
        self.context.check_stream(stream)?;
        let (_current, raw) = (self.context.enter_relaxed()?, stream.raw_stream());
        let (mut status, mut id) = (NONE, 0);
        let (graph, nodes, count) = (null_mut(), null_mut(), null_mut());
        // SAFETY: the stream is valid, and each pointer is to a local or is optional.
        unsafe { sys::cuStreamGetCaptureInfo_v2(raw, &mut status, &mut id, graph, nodes, count) }?;
        if status != NONE {
            let mut captures = self.captures.lock();
            let next = captures.len() as u64;
            return Ok(CAPTURED | *captures.entry((id, raw.addr())).or_insert(next));
        }
        // SAFETY: as above.
        unsafe { sys::cuStreamGetId(raw, &mut id) }?;
        Ok(BORROWED | id)
    }

    /// Runs driver calls that order `stream`, unless a capture would take them into its graph.
    ///
    /// The per-thread stream is another on each thread, and a buffer can move between threads. The
    /// default stream stands in for it, since work there is ordered against every one of them.
    fn ordering<T>(
        &self,
        stream: &Stream,
        calls: impl FnOnce(&Stream) -> crate::driver::Result<T>,
    ) -> Result<T> {
        let per_thread = stream.raw_stream().addr() == CU_STREAM_PER_THREAD;
        let stream = if per_thread { &self.default_stream } else { stream };
        self.context.waitable(stream)?;
        Ok(calls(stream)?)
    }
}

// SAFETY: pieces are distinct mappings or allocations, and events are the driver's.
unsafe impl Backend for Cuda {
    type Stream = Stream;
    type Event = Event;
    type Handle = u64;

    fn limits(&self) -> Limits {
        self.limits
    }

    fn shared_device(&self) -> Option<u32> {
        Some(self.context.device().ordinal())
    }

    fn reserve(&mut self, len: u64) -> Result<Option<u64>> {
        if self.pieces == Pieces::Mapped && self.context.device().has_virtual_memory()? {
            self.range = Some(Mutex::new(VirtualRange::reserve(&self.context, len)?));
        }
        Ok(self.range.as_mut().map(|range| range.get_mut().address()))
    }

    fn acquire(&self, offset: u64, len: u64) -> Result<Option<u64>> {
        let _current = self.context.enter_relaxed()?;
        let acquired = match &self.range {
            Some(range) => {
                let mut range = range.lock();
                range.map(offset, len).map(|()| range.address())
            }
            None => {
                let mut address = 0;
                // SAFETY: the context is current and the pointer is to a local.
                unsafe { sys::cuMemAlloc_v2(&mut address, len as usize) }.map(|()| address)
            }
        };
        match acquired {
            Err(error) if error.is_out_of_memory() => Ok(None),
            acquired => Ok(Some(acquired?)),
        }
    }

    /// One small buffer pins the whole of an allocated piece, and a library that allocates for
    /// itself would have had that memory beside an allocator that takes only what it needs.
    fn can_spare(&self, len: u64) -> bool {
        let least = len + self.limits.total / LEFT_FOR_OTHERS;
        self.pieces == Pieces::Mapped || self.context.free_memory().is_ok_and(|free| free >= least)
    }

    unsafe fn release(&self, piece: Place<u64>, _: u64) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the caller promises a whole, idle piece.
        Ok(unsafe {
            match &self.range {
                Some(range) => range.lock().unmap(piece.offset),
                None => sys::cuMemFree_v2(piece.handle),
            }
        }?)
    }

    /// `cuMemFree` does, and `cuMemUnmap` does not.
    fn release_waits(&self) -> bool {
        self.range.is_none()
    }

    /// CUDA cannot be asked about a whole context without spoiling a capture. Most programs use
    /// the default stream.
    fn seems_idle(&self) -> bool {
        self.record_aside(&self.default_stream).is_ok_and(|event| {
            (0..PAUSES).any(|_| {
                std::thread::sleep(PAUSE);
                event.is_done() == Ok(true)
            })
        })
    }

    fn address(&self, handle: u64) -> Option<u64> {
        Some(handle)
    }

    /// compute-sanitizer looks for the memory in the current context.
    fn describe(&self, calls: impl FnOnce()) {
        let _current = self.context.enter();
        calls();
    }

    #[inline]
    fn identify(&self, stream: &Stream) -> Result<StreamKey> {
        if stream.context().id() != self.context.id() {
            return Err(Error::ForeignStream);
        }
        let (id, eager) = match (stream.serial(), stream.raw_stream().addr()) {
            (Some(serial), _) => (serial, false),
            (None, 0 | CU_STREAM_LEGACY) => (SPECIAL | 62, false),
            (None, CU_STREAM_PER_THREAD) => (SPECIAL | 63, true),
            (None, _) => (self.borrowed_id(stream)?, true),
        };
        Ok(StreamKey { id, eager })
    }

    fn record(&self, stream: &Stream, spare: Option<Event>) -> Result<Event> {
        self.ordering(stream, |stream| {
            let event = spare.map_or_else(|| Event::new(&self.context), Ok)?;
            event.record(stream).map(|()| event)
        })
    }

    /// A capture may begin between any check and the next call. A record in it does no harm, and
    /// only a query of that event would. But any use of the default stream would, so an event on a
    /// blocking stream, which comes after the default stream's work, stands in for one there.
    fn record_aside(&self, stream: &Stream) -> Result<Event> {
        let mut witness = self.witness.lock();
        let stream = match (stream.raw_stream().addr() <= CU_STREAM_LEGACY, &mut *witness) {
            (false, _) => stream,
            (true, Some(witness)) => witness,
            (true, none) => none.insert(Stream::blocking(&self.context)?),
        };
        let event = self.record(stream, None)?;
        self.context.waitable(stream)?;
        // This fails if a whole capture has passed meanwhile, and taken the event in.
        event.is_done()?;
        Ok(event)
    }

    fn wait(&self, stream: &Stream, event: &Event) -> Result<()> {
        self.ordering(stream, |stream| event.enqueue_wait(stream))
    }

    fn is_done(&self, event: &Event) -> Result<bool> {
        Ok(event.is_done()?)
    }

    fn is_idle(&self, stream: &Stream) -> bool {
        let queried = self.ordering(stream, |stream| {
            let _current = self.context.enter_relaxed()?;
            // SAFETY: the stream is valid.
            unsafe { sys::cuStreamQuery(stream.raw_stream()) }
        });
        queried.is_ok()
    }

    fn finish(&self, event: &Event) -> Result<()> {
        Ok(event.synchronize()?)
    }

    fn synchronize(&self, stream: &Stream) -> Result<()> {
        self.ordering(stream, Stream::synchronize)
    }

    unsafe fn transfer(&self, transfer: Transfer<'_, u64>, stream: &Stream) -> Result<()> {
        let (_current, raw) = (self.context.enter_relaxed()?, self.context.usable(stream)?);
        // SAFETY: the caller answers for the ranges, and the context is current.
        Ok(unsafe {
            match transfer {
                Transfer::Write { from, to } => self.context.write(address(to), from, stream),
                Transfer::Read { from, to } => self.context.read(address(from), to, stream),
                Transfer::Copy { from, to, len } => {
                    sys::cuMemcpyDtoDAsync_v2(address(to), address(from), len, raw)
                }
                Transfer::Fill { pattern, to, len } => match pattern.len() {
                    1 => sys::cuMemsetD8Async(address(to), word(pattern), len, raw),
                    2 => sys::cuMemsetD16Async(address(to), word(pattern), len / 2, raw),
                    _ => sys::cuMemsetD32Async(address(to), word(pattern), len / 4, raw),
                },
            }
        }?)
    }
}
