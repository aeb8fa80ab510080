//! Objects that a kernel made and the host keeps.

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use memsys_driver::{AsStream, Event, Grid, args};
use memsys_kernels::layout::MemInfo;

use super::Module;
use crate::Result;
use crate::backend::Queue;
use crate::helper::lock;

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
    /// Whether a clone was dropped with no stream.
    unknown: bool,
    /// Whether the kernel that gives the reference up is queued.
    done: bool,
}

impl Module {
    /// Waits for `stream`, and takes over one reference to the MemInfo at `meminfo`.
    ///
    /// # Safety
    /// A kernel must have handed the caller that reference. If the object has a destructor, it
    /// must be in this module. Its data and size must not change while the host holds it.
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
    pub fn release(mut self, stream: &impl AsStream) -> Result<()> {
        if Arc::get_mut(&mut self.held).is_some() {
            self.held.give_up(stream)?;
        } else {
            let event = Event::new(self.held.module.runtime().context())?;
            event.record(stream)?;
            lock(&self.held.uses).events.push(event);
        }
        self.released = true;
        Ok(())
    }
}

impl Held {
    /// Queues the decref. It runs in the object's module, whose kernels alone are sure to have
    /// the registers and the stack that its destructor needs.
    fn give_up(&self, stream: &impl AsStream) -> Result<()> {
        let mut uses = lock(&self.uses);
        if uses.unknown {
            self.module.runtime().context().synchronize()?;
        }
        uses.events.iter().try_for_each(|event| event.hold_back(stream))?;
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
        lock(&self.held.uses).unknown |= !self.released;
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let shared = &self.module.runtime().0;
        let done = lock(&self.uses).done;
        if !done
            && let Err(error) =
                self.give_up(&shared.own).and_then(|()| shared.on(&shared.own).wait())
        {
            log::warn!("cannot release an adopted result: {error}");
        }
        // Release: pairs with the acquire in `reset`.
        shared.adopted.fetch_sub(1, Ordering::Release);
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
