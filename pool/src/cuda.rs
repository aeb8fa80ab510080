//! The back end for CUDA device memory.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use bytemuck::{Pod, pod_read_unaligned as word};
use memsys_driver::sys::{CUresult, CUstreamCaptureStatus};
use memsys_driver::{AsContext, AsStream, Context, Event, HeapBuffer, Stream, VirtualRange, cu};
use parking_lot::Mutex;

use crate::backend::{Limits, Place, StreamKey, Transfer};
use crate::{Backend, Buffer, Error, Options, Pool, Result, View};

/// The handles `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD`. The null stream is the former.
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;

/// Stream ids are serial numbers, or one of these bits with a driver's id, a special handle or a
/// position in `Cuda::captures`.
const BORROWED: u64 = 1 << 63;
const SPECIAL: u64 = 1 << 62;
const CAPTURED: u64 = 1 << 61;

/// CUDA device memory, mapped piece by piece into one range of addresses.
#[derive(Debug)]
pub struct Cuda {
    context: Context,
    limits: Limits,
    /// `None` on a device without virtual memory management and under compute-sanitizer. Each piece
    /// is then a `cuMemAlloc`.
    range: Option<Mutex<VirtualRange>>,
    default_stream: Stream,
    /// Numbers each pair of a capture and a borrowed stream's handle that has allocated.
    captures: Mutex<BTreeMap<(u64, usize), u64>>,
}

impl Pool<Cuda> {
    /// A pool of device memory in `context`.
    pub fn cuda(context: &impl AsContext, options: Options) -> Result<Self> {
        let context = context.to_context()?;
        let granularity = match context.device().has_virtual_memory()? {
            true => VirtualRange::granularity(&context)?,
            false => 256,
        };
        let total = context.device().total_memory()?;
        let largest_piece = total.next_multiple_of(granularity);
        let limits = Limits { total, largest_piece, granularity, alignment: 256 };
        let default_stream = Stream::default_of(&context);
        let captures = Mutex::default();
        Self::with_backend(Cuda { context, limits, range: None, default_stream, captures }, options)
    }

    /// The context that the memory belongs to.
    pub fn context(&self) -> &Context {
        &self.backend().context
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
        match streams.try_for_each(|stream| self.lane.backend().synchronize(stream)) {
            Ok(()) => (self.address(), (self.len() * size_of::<T>()) as u64),
            Err(error) => {
                log::warn!("a pool buffer cannot become a heap: {error}");
                (0, 0)
            }
        }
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
        const NONE: CUstreamCaptureStatus = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        let (_current, raw) = (self.context.enter()?, stream.raw_stream());
        let (mut status, mut id) = (NONE, 0);
        let (graph, nodes, count) = (null_mut(), null_mut(), null_mut());
        // SAFETY: the stream is valid, and each pointer is to a local or is optional.
        unsafe { cu!(cuStreamGetCaptureInfo_v2(raw, &mut status, &mut id, graph, nodes, count)) }?;
        if status != NONE {
            let mut captures = self.captures.lock();
            let next = captures.len() as u64;
            return Ok(CAPTURED | *captures.entry((id, raw.addr())).or_insert(next));
        }
        // SAFETY: as above.
        self.context.beside_capture(|| unsafe { cu!(cuStreamGetId(raw, &mut id)) })?;
        Ok(BORROWED | id)
    }

    /// Runs driver calls that order `stream`, unless a capture would take them into its graph.
    ///
    /// The per-thread stream is another on each thread, and a buffer can move between threads. The
    /// default stream stands in for it, since work there is ordered against every one of them.
    fn ordering<T>(
        &self,
        stream: &Stream,
        calls: impl FnOnce(&Stream) -> memsys_driver::Result<T>,
    ) -> Result<T> {
        let per_thread = stream.raw_stream().addr() == PER_THREAD;
        let stream = if per_thread { &self.default_stream } else { stream };
        match self.context.is_capturing(stream) {
            Ok(false) => Ok(self.context.beside_capture(|| calls(stream))?),
            Ok(true)
            | Err(memsys_driver::Error::Call {
                code: CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                ..
            }) => Err(Error::Capturing),
            Err(error) => Err(error.into()),
        }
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

    fn reserve(&mut self, len: u64) -> Result<Option<u64>> {
        if self.context.device().has_virtual_memory()? {
            self.range = Some(Mutex::new(VirtualRange::reserve(&self.context, len)?));
        }
        Ok(self.range.as_mut().map(|range| range.get_mut().address()))
    }

    fn acquire(&self, offset: u64, len: u64) -> Result<Option<u64>> {
        let _current = self.context.enter()?;
        let acquired = self.context.beside_capture(|| match &self.range {
            Some(range) => {
                let mut range = range.lock();
                range.map(offset, len).map(|()| range.address())
            }
            None => {
                let mut address = 0;
                // SAFETY: the context is current and the pointer is to a local.
                unsafe { cu!(cuMemAlloc_v2(&mut address, len as usize)) }.map(|()| address)
            }
        });
        match acquired {
            Err(error) if error.is_out_of_memory() => Ok(None),
            acquired => Ok(Some(acquired?)),
        }
    }

    unsafe fn release(&self, piece: Place<u64>, _: u64) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller promises a whole, idle piece.
        Ok(self.context.beside_capture(|| unsafe {
            match &self.range {
                Some(range) => range.lock().unmap(piece.offset),
                None => cu!(cuMemFree_v2(piece.handle)),
            }
        })?)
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
            (None, 0 | LEGACY) => (SPECIAL | 62, false),
            (None, PER_THREAD) => (SPECIAL | 63, true),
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

    fn wait(&self, stream: &Stream, event: &Event) -> Result<()> {
        self.ordering(stream, |stream| event.hold_back(stream))
    }

    fn is_done(&self, event: &Event) -> Result<bool> {
        Ok(self.context.beside_capture(|| event.is_done())?)
    }

    fn is_idle(&self, stream: &Stream) -> bool {
        let queried = self.ordering(stream, |stream| {
            let _current = self.context.enter()?;
            // SAFETY: the stream is valid.
            unsafe { cu!(cuStreamQuery(stream.raw_stream())) }
        });
        queried.is_ok()
    }

    fn finish(&self, event: &Event) -> Result<()> {
        Ok(self.context.beside_capture(|| event.synchronize())?)
    }

    fn synchronize(&self, stream: &Stream) -> Result<()> {
        self.ordering(stream, Stream::synchronize)
    }

    unsafe fn transfer(&self, transfer: Transfer<'_, u64>, stream: &Stream) -> Result<()> {
        let (_current, raw) = (self.context.enter()?, stream.raw_stream());
        // A graph would keep a pointer to host memory that is borrowed only for this call.
        if matches!(transfer, Transfer::Write { .. } | Transfer::Read { .. })
            && self.context.is_capturing(stream)?
        {
            return Err(Error::Capturing);
        }
        // SAFETY: the caller answers for the ranges, and the context is current.
        Ok(unsafe {
            match transfer {
                Transfer::Write { from, to } => self.context.write(address(to), from, stream),
                Transfer::Read { from, to } => self.context.read(address(from), to, stream),
                Transfer::Copy { from, to, len } => {
                    cu!(cuMemcpyDtoDAsync_v2(address(to), address(from), len, raw))
                }
                Transfer::Fill { pattern, to, len } => match pattern.len() {
                    1 => cu!(cuMemsetD8Async(address(to), word(pattern), len, raw)),
                    2 => cu!(cuMemsetD16Async(address(to), word(pattern), len / 2, raw)),
                    _ => cu!(cuMemsetD32Async(address(to), word(pattern), len / 4, raw)),
                },
            }
        }?)
    }
}
