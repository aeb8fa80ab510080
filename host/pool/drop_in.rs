//! A pool that stands in for `cudaMalloc` under a library such as CuPy or numba-cuda.
//!
//! Such a library may not know which stream used a block, or may have destroyed that stream. The
//! free is then put off until a wait for the whole context. A block that was allocated or freed in
//! a capture is also kept for as long as the graph.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::cuda::Pieces;
use super::spare::Spare;
use super::{Backend, Buffer, Cuda, Error, Options, Pool, Result};
use crate::driver::{Context, GraphLife, Stream};
use crate::share::{Holder, Holding, Occasion};

/// Blocks wait until there are this many, or until they make up this part of the pool's limit.
/// Then one wait for the device frees them all.
const MOST_WAITING: usize = 256;
const WAITING_SHARE: u64 = 16;

/// A CUDA pool whose blocks can be freed with no stream.
pub struct DropInPool {
    pool: Pool,
    limit_bytes: u64,
    /// The stream of the blocks whose user names none. It runs no work of its own.
    private: Stream,
    dropped: Arc<Mutex<Dropped>>,
}

#[derive(Default)]
struct Dropped {
    /// The blocks that queued work may use, and their total size.
    waiting: Vec<Buffer<u8>>,
    waiting_bytes: u64,
    /// Of those bytes, the ones that were waiting when the clock last looked.
    seen_bytes: u64,
    /// The blocks that graphs may use.
    in_graphs: Vec<(Buffer<u8>, Vec<GraphLife>)>,
}

impl Dropped {
    fn wait(&mut self, buffer: Buffer<u8>) {
        self.waiting_bytes += buffer.len() as u64;
        self.waiting.push(buffer);
    }

    fn collect_from_graphs(&mut self) {
        let ended = self.in_graphs.extract_if(.., |it| it.1.iter().all(GraphLife::has_ended));
        ended.collect::<Vec<_>>().into_iter().for_each(|(buffer, _)| self.wait(buffer));
    }
}

/// Device memory from a [`DropInPool`]. A plain drop lets any stream have work queued on it.
pub struct Block {
    buffer: Option<Buffer<u8>>,
    graphs: Vec<GraphLife>,
    pool: Arc<DropInPool>,
}

impl DropInPool {
    /// A pool of device memory in `context`.
    pub fn new(context: &Context, options: Options) -> Result<Arc<Self>> {
        let (backend, dropped) = (Cuda::new(context.clone(), Pieces::Allocated)?, Arc::default());
        let pool = Pool::with_holder(backend, options, |spare| {
            Box::new(SpareAndDropped {
                spare,
                dropped: Arc::clone(&dropped),
                context: context.clone(),
            })
        })?;
        let (limit_bytes, private) = (pool.report().limit_bytes, Stream::new(context)?);
        Ok(Arc::new(Self { pool, limit_bytes, private, dropped }))
    }

    /// The pool under it, to which the blocks that wait are live.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// A block for work on `stream`, or with none, on any. Only if `may_wait` can this wait for the
    /// device in order to reuse dropped blocks, or to get others' idle memory.
    pub fn alloc(
        self: &Arc<Self>,
        size: usize,
        stream: Option<&Stream>,
        may_wait: bool,
    ) -> Result<Block> {
        if may_wait && self.is_due() {
            self.drain()?;
        }
        let on = stream.unwrap_or(&self.private);
        let graphs = self.graph_of(on)?.into_iter().collect();
        let allocated = match self.pool.alloc_alone(size, on) {
            Err(Error::OutOfMemory { .. } | Error::Capturing) if may_wait && self.drain()? => {
                self.pool.alloc_alone(size, on)
            }
            allocated => allocated,
        };
        let others_have_some = || self.pool.party().holdings().iter().any(|it| it.idle_bytes > 0);
        let buffer = match allocated {
            Err(error) if error.is_device_full() && may_wait && others_have_some() => {
                // A kernel that is still running may be about to free what it has on the heap.
                self.pool.context().synchronize()?;
                self.pool.alloc_from_others(size, on)
            }
            allocated => allocated,
        }?;
        if stream.is_none() {
            // The memory may come from another stream, whose work the private one now waits for.
            self.private.synchronize()?;
        }
        Ok(Block { buffer: Some(buffer), graphs, pool: self.clone() })
    }

    /// Frees the dropped blocks once the device has finished with them. Says if there were any.
    pub fn drain(&self) -> Result<bool> {
        drain(&self.dropped, self.pool.context())
    }

    /// Gives the driver the idle memory above the initial size, dropped blocks included. It waits
    /// for the device, and keeps what it cannot be sure of.
    pub fn release_idle(&self) {
        self.pool.release_idle();
    }

    fn is_due(&self) -> bool {
        let Dropped { waiting, waiting_bytes, .. } = &*self.dropped.lock();
        waiting.len() >= MOST_WAITING || *waiting_bytes >= self.limit_bytes / WAITING_SHARE
    }

    fn graph_of(&self, stream: &Stream) -> Result<Option<GraphLife>> {
        match self.pool.context().graph_of(stream) {
            // It is the default stream, and the capture is another's.
            Err(crate::driver::Error::Capturing) => Ok(None),
            graph => Ok(graph?),
        }
    }
}

fn drain(dropped: &Mutex<Dropped>, context: &Context) -> Result<bool> {
    // Blocks that are dropped during the wait may have later work, so they stay.
    let buffers = {
        let dropped = &mut *dropped.lock();
        dropped.collect_from_graphs();
        (dropped.waiting_bytes, dropped.seen_bytes) = (0, 0);
        std::mem::take(&mut dropped.waiting)
    };
    if buffers.is_empty() {
        return Ok(false);
    }
    if let Err(error) = context.synchronize() {
        let dropped = &mut *dropped.lock();
        buffers.into_iter().for_each(|buffer| dropped.wait(buffer));
        return Err(error.into());
    }
    buffers.into_iter().for_each(free_idle);
    Ok(true)
}

/// To the device's other users, the dropped blocks are idle too.
struct SpareAndDropped {
    spare: Spare<Cuda>,
    dropped: Arc<Mutex<Dropped>>,
    context: Context,
}

impl SpareAndDropped {
    fn dropped(&self) -> MutexGuard<'_, Dropped> {
        let mut dropped = self.dropped.lock();
        dropped.collect_from_graphs();
        dropped
    }
}

impl Holder for SpareAndDropped {
    fn holding(&self) -> Holding {
        let Holding { held_bytes, idle_bytes, .. } = self.spare.holding();
        let idle_bytes = self.spare.above_floor().min(idle_bytes + self.dropped().waiting_bytes);
        let call = "memsys.pool.trim() in Python, or memsys_pool_trim in C".into();
        Holding { name: "The pool".into(), call, held_bytes, idle_bytes }
    }

    fn stayed_idle(&self) -> u64 {
        let free = self.spare.stayed_idle();
        let dropped = &mut *self.dropped();
        free + std::mem::replace(&mut dropped.seen_bytes, dropped.waiting_bytes)
    }

    fn release(&self, occasion: Occasion) -> u64 {
        let may_drain = match occasion {
            Occasion::Hurry { .. } => false,
            Occasion::Caller => true,
            Occasion::Clock { .. } => {
                let has_waited = self.dropped().seen_bytes > 0;
                has_waited && self.spare.upstream.backend.seems_idle()
            }
        };
        if may_drain && self.spare.above_floor() > 0 {
            // If the wait fails, the next allocation reports it.
            drop(drain(&self.dropped, &self.context));
        }
        self.spare.release(occasion)
    }
}

/// Its stream may be gone, so this must not touch that.
fn free_idle(mut buffer: Buffer<u8>) {
    if let Some((id, span)) = buffer.block.take() {
        buffer.arena.free_idle(id, span);
    }
}

impl Drop for DropInPool {
    fn drop(&mut self) {
        let Dropped { waiting, in_graphs, .. } = std::mem::take(&mut *self.dropped.lock());
        // Nothing can be allocated any more, and `cuMemFree` waits for the work on each piece.
        waiting.into_iter().chain(in_graphs.into_iter().map(|it| it.0)).for_each(free_idle);
    }
}

impl Block {
    /// The device address of its first byte, or zero if it has none.
    pub fn address(&self) -> u64 {
        self.buffer.as_ref().map_or(0, Buffer::address)
    }

    /// Frees it as `cudaFree` would: see [`DropInPool::release_idle`].
    pub fn give_back(self) {
        let pool = self.pool.clone();
        drop(self);
        pool.release_idle();
    }

    /// Frees it after the work queued so far on the stream that it was allocated for.
    ///
    /// # Safety
    /// That stream must still be alive.
    pub unsafe fn free_on_its_stream(mut self) {
        let Some(buffer) = &self.buffer else { return };
        match self.pool.pool.context().graph_of(buffer.stream()) {
            Ok(None) if self.graphs.is_empty() => self.buffer = None,
            Ok(graph) => self.graphs.extend(graph),
            Err(_) => {}
        }
    }

    /// Frees it after the work queued so far on `stream`, which must follow every other use of it.
    /// Unless that is the stream that it was allocated for, this is a plain drop, as a failure is.
    pub fn free_on(mut self, stream: &Stream) -> Result<()> {
        // By id, since a destroyed stream's handle is given to later ones.
        let id = super::Backend::identify(self.pool.pool.backend(), stream)?.id;
        self.graphs.extend(self.pool.graph_of(stream)?);
        if self.graphs.is_empty() {
            self.buffer.take_if(|buffer| buffer.arena.key.id == id);
        }
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let Some(buffer) = self.buffer.take() else { return };
        let mut dropped = self.pool.dropped.lock();
        if self.graphs.is_empty() {
            dropped.wait(buffer);
        } else {
            // A program that captures again and again may never drain otherwise.
            if dropped.in_graphs.len().is_power_of_two() {
                dropped.collect_from_graphs();
            }
            dropped.in_graphs.push((buffer, std::mem::take(&mut self.graphs)));
        }
        drop(dropped);
        // A tool should see the free now. If the wait fails, the next allocation reports it.
        if self.pool.pool.nvtx_enabled() {
            drop(self.pool.drain());
        }
    }
}
