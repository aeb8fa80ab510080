//! Objects that a kernel made and the host keeps.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytemuck::Pod;
use memsys_kernels::layout::MemInfo;
use parking_lot::Mutex;

use super::{Module, RuntimeInner};
use crate::driver::{AsModule, AsStream, Event, GraphLife, Grid, RawModule, args};
use crate::error::Result;
use crate::heap::backend::Queue;

/// The host's reference to a MemInfo. Clones share it, and keep its module and its heap alive.
///
/// [`release`](Self::release) lets go in stream order. A plain drop cannot know which streams use
/// the data, so the last one waits for the whole context.
pub struct Adopted {
    held: Arc<Held>,
    released: bool,
}

struct Held {
    address: u64,
    info: MemInfo,
    module: Module,
    uses: Mutex<Uses>,
}

/// What must finish before the reference goes.
#[derive(Default)]
struct Uses {
    /// The work of the clones that were released on a stream.
    events: Vec<Event>,
    /// The graphs in whose capture a clone was released.
    graphs: Vec<GraphLife>,
    /// Whether a clone was dropped with no stream, or with one that could not be marked.
    unknown: bool,
    /// Whether the kernel that gives the reference up is queued.
    done: bool,
}

/// A reference that is given up once its graphs have ended.
pub(super) struct Postponed {
    address: u64,
    /// The live object keeps it loaded: see [`Module`].
    module: RawModule,
    graphs: Vec<GraphLife>,
}

impl Module {
    /// Waits for `stream`, and takes over one reference to the MemInfo at `meminfo`.
    ///
    /// # Safety
    /// A kernel must have handed the caller that reference. Its data and size must not change while the host holds it.
    pub unsafe fn adopt(&self, meminfo: u64, stream: &impl AsStream) -> Result<Adopted> {
        let runtime = self.runtime();
        let info = runtime.0.system.meminfo(&runtime.on(stream)?, meminfo)?;
        // Relaxed: only the count's fall publishes anything.
        runtime.0.adopted.fetch_add(1, Ordering::Relaxed);
        let held = Held { address: meminfo, info, module: self.clone(), uses: Mutex::default() };
        Ok(Adopted { held: Arc::new(held), released: false })
    }
}

impl Adopted {
    /// The address of the MemInfo, for a kernel that will take a reference of its own.
    pub fn meminfo(&self) -> u64 {
        self.held.address
    }

    /// The device address of the data.
    pub fn address(&self) -> u64 {
        self.held.info.data
    }

    /// The bytes of the data.
    pub fn size(&self) -> u64 {
        self.held.info.size
    }

    /// Waits for `stream`, and returns as many whole values as the data holds.
    pub fn to_vec<T: Pod>(&self, stream: &impl AsStream) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.size() as usize / size_of::<T>().max(1)];
        if size_of_val(&*values) > 0 {
            let queue = self.held.module.runtime().on(stream)?;
            // SAFETY: the reference keeps the data alive.
            unsafe { queue.read(self.address(), bytemuck::cast_slice_mut(&mut values)) }?;
        }
        Ok(values)
    }

    /// Lets go after the work queued so far on `stream`, without waiting for it.
    ///
    /// If `stream` is being captured, that work is the graph's. The reference then goes at the first
    /// check or query after the graph, and all that was instantiated from it, has been destroyed.
    pub fn release(mut self, stream: &impl AsStream) -> Result<()> {
        let context = self.held.module.runtime().context().clone();
        context.check_stream(stream)?;
        if let Some(graph) = context.graph_of(stream)? {
            self.held.uses.lock().graphs.push(graph);
            // What was queued before the capture cannot be marked, so this counts as a plain drop.
            return Ok(());
        }
        if Arc::get_mut(&mut self.held).is_some_and(|held| held.uses.get_mut().graphs.is_empty()) {
            self.held.give_up(stream)?;
        } else {
            let event = Event::new(&context)?;
            event.record(stream)?;
            self.held.uses.lock().events.push(event);
        }
        self.released = true;
        Ok(())
    }
}

impl Held {
    /// Queues the decref. Any module can, and a destructor in another then waits for the next check.
    fn give_up(&self, stream: &impl AsStream) -> Result<()> {
        let mut uses = self.uses.lock();
        if uses.unknown {
            self.module.runtime().context().synchronize()?;
        }
        uses.events.iter().try_for_each(|event| event.enqueue_wait(stream))?;
        let release = self.module.function("NRT_MemInfo_release")?;
        // SAFETY: the reference is ours, and every use that the host made of it comes first.
        unsafe { release.launch(Grid::new(1, 1), stream, args![self.address]) }?;
        uses.done = true;
        Ok(())
    }
}

impl Clone for Adopted {
    fn clone(&self) -> Self {
        Self { held: self.held.clone(), released: false }
    }
}

impl Drop for Adopted {
    fn drop(&mut self) {
        self.held.uses.lock().unknown |= !self.released;
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let inner = &self.module.runtime().0;
        let Uses { done, ref mut graphs, .. } = *self.uses.get_mut();
        if !graphs.is_empty()
            && let Ok(raw) = self.module.raw_module()
        {
            // SAFETY: see `Postponed::module`.
            let module = unsafe { RawModule::from_raw(inner.own.context(), raw) };
            let graphs = std::mem::take(graphs);
            return inner.postponed.lock().push(Postponed {
                address: self.address,
                module,
                graphs,
            });
        }
        if !done
            && let Err(error) = self.give_up(&inner.own).and_then(|()| inner.on(&inner.own).wait())
        {
            log::warn!("cannot release an adopted result: {error}");
        }
        // Release: pairs with the acquire in `reset`.
        inner.adopted.fetch_sub(1, Ordering::Release);
    }
}

impl RuntimeInner {
    /// Gives up the references whose graphs have ended.
    pub(super) fn release_postponed(&self) -> Result<()> {
        let is_due = |it: &mut Postponed| it.graphs.iter().all(GraphLife::has_ended);
        let mut due: Vec<_> = self.postponed.lock().extract_if(.., is_due).collect();
        if due.is_empty() {
            return Ok(());
        }
        let released = self.own.context().synchronize().and_then(|()| {
            while let Some(Postponed { address, module, .. }) = due.last() {
                let release = module.function("NRT_MemInfo_release")?;
                // SAFETY: the reference is ours, and all work that could use it has ended.
                unsafe { release.launch(Grid::new(1, 1), &self.own, args![*address]) }?;
                due.pop();
                self.own.synchronize()?;
                // Release: pairs with the acquire in `reset`.
                self.adopted.fetch_sub(1, Ordering::Release);
            }
            Ok(())
        });
        self.postponed.lock().append(&mut due);
        Ok(released?)
    }
}

impl fmt::Debug for Adopted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adopted")
            .field("meminfo", &self.meminfo())
            .field("size", &self.size())
            .finish()
    }
}
