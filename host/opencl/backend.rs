//! The pool's back-end interface, over queues, events and any one kind of memory.

use bytemuck::Pod;

use super::error::Named;
use super::memory::{Memory, POINTER_ALIGNMENT, Piece};
use super::{Context, Error, Event, Kind, Queue, QueueOptions, Reason, Result};
use crate::pool::backend::{Limits, Place, StreamKey, Transfer};
use crate::pool::{Backend, Options, Pool, View};

/// The back end of a pool on an OpenCL device.
#[derive(Debug)]
pub struct OpenCl {
    kind: Kind,
    pub(crate) memory: Memory,
    pub(crate) context: Context,
    limits: Limits,
    /// A queue without other work, on which new buffer objects are given their memory.
    private: Queue,
}

/// A pool for `queue` and the other queues of its context and device, on the back end that
/// [`Device::choose`](super::Device::choose) picks. A fallback to plain buffers logs a warning.
pub fn pool(queue: &Queue, options: Options) -> Result<Pool<OpenCl>> {
    let device = queue.context().device();
    let choice = device.choose()?;
    choice.log(device.name(), Kind::forced()?.is_some());
    pool_with(queue, choice.kind, options)
}

/// Like [`pool`], but on the back end `kind` whatever the environment says.
pub fn pool_with(queue: &Queue, kind: Kind, options: Options) -> Result<Pool<OpenCl>> {
    let (context, device) = (queue.context().clone(), queue.context().device());
    device.require(kind)?;
    let lacking = || device.unavailable(kind, Reason::PlatformTooOld("the extension's functions"));
    let memory = Memory::load(device, kind).ok_or_else(lacking)?;
    let alignment = match kind {
        Kind::Usm | Kind::Svm => POINTER_ALIGNMENT.into(),
        _ => device.base_alignment,
    };
    let limits = Limits {
        total: device.total_memory()?,
        largest_piece: device.inner.max_mem_alloc_size().of("clGetDeviceInfo")?,
        granularity: 1,
        alignment,
    };
    let private = Queue::new(&context, QueueOptions::new())?;
    Ok(Pool::with_backend(OpenCl { kind, memory, context, limits, private }, options)?)
}

/// The kind of memory in `pool`.
pub fn kind_of(pool: &Pool<OpenCl>) -> Kind {
    pool.backend().kind
}

/// Where kernels see the first value of a buffer or view, or zero if it has no bytes. A kernel that
/// loads this address from memory needs the buffer as an [`Arg::indirect`](super::Arg::indirect).
pub fn address<'a, T: Pod>(view: impl Into<View<'a, T, OpenCl>>) -> Result<u64> {
    let view = view.into();
    if view.backend().kind == Kind::Buffer {
        return Err(Error::NoAddress);
    }
    Ok(view.place().map_or(0, |place| place.handle.address + place.offset))
}

type PoolResult<T> = crate::pool::Result<T>;

// SAFETY: pieces are separate allocations, and an event is that of a barrier with no wait list,
// which follows every earlier command.
unsafe impl Backend for OpenCl {
    type Stream = Queue;
    type Event = Event;
    type Handle = Piece;

    fn limits(&self) -> Limits {
        self.limits
    }

    fn acquire(&self, _: u64, len: u64) -> PoolResult<Option<Piece>> {
        Ok(self.memory.allocate(&self.private, len as usize)?)
    }

    unsafe fn release(&self, piece: Place<Piece>, _: u64) -> PoolResult<()> {
        // SAFETY: the caller promises a whole, idle piece.
        Ok(unsafe { self.memory.free(&self.context, piece) }?)
    }

    fn address(&self, piece: Piece) -> Option<u64> {
        (self.kind != Kind::Buffer).then_some(piece.address)
    }

    #[inline]
    fn identify(&self, queue: &Queue) -> PoolResult<StreamKey> {
        let home = |context: &Context| (context.raw(), context.device().raw());
        if home(queue.context()) != home(&self.context) {
            return Err(crate::pool::Error::ForeignStream);
        }
        // The pool holds a reference, so the handle is not reused. An odd factor and a rotation
        // keep handles distinct, and move their differences to the bits that pick a bucket.
        let id = (queue.raw().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(8);
        Ok(StreamKey { id, eager: queue.is_out_of_order() })
    }

    fn record(&self, queue: &Queue, _: Option<Event>) -> PoolResult<Event> {
        let event = queue.barrier_after(None)?;
        queue.flush()?;
        Ok(event)
    }

    fn wait(&self, queue: &Queue, event: &Event) -> PoolResult<()> {
        Ok(queue.barrier_after(Some(event)).map(drop)?)
    }

    fn is_done(&self, event: &Event) -> PoolResult<bool> {
        Ok(event.is_done()?)
    }

    fn finish(&self, event: &Event) -> PoolResult<()> {
        Ok(event.wait()?)
    }

    fn synchronize(&self, queue: &Queue) -> PoolResult<()> {
        Ok(queue.synchronize()?)
    }

    unsafe fn transfer(&self, transfer: Transfer<'_, Piece>, queue: &Queue) -> PoolResult<()> {
        queue.barrier()?;
        // SAFETY: the caller answers for the ranges.
        unsafe { self.memory.transfer(transfer, queue) }?;
        Ok(queue.barrier()?)
    }
}
