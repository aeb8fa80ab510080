//! Modules that are bound to a heap.

use std::fmt;
use std::sync::Arc;

use super::{Runtime, RuntimeInner};
use crate::driver::sys::CUmodule;
use crate::driver::{AsModule, Function, RawModule};
use crate::error::Result;
use crate::image::Levels;

pub(super) type Loaded = Box<dyn AsModule + Send + Sync>;

/// A module whose kernels allocate from a [`Runtime`], which it keeps alive. Clones share it.
///
/// Dropping the last clone waits for the context's kernels. The code stays loaded until the heap
/// is next seen empty, since any live object might have its destructor there.
#[derive(Clone)]
#[must_use = "the module is unbound once this is dropped"]
pub struct Module(Arc<Bound>);

struct Bound {
    view: RawModule,
    loaded: Option<Loaded>,
    runtime: Runtime,
}

impl Module {
    pub(super) fn bind(
        runtime: &Runtime,
        loaded: Loaded,
        image: &[u8],
        levels: Levels,
    ) -> Result<Self> {
        runtime.0.attach(&*loaded, image, levels)?;
        // SAFETY: `loaded` is kept beside the view, and binding showed it to be of this context.
        let view = unsafe { RawModule::view_of(runtime.context(), &*loaded) }?;
        Ok(Self(Arc::new(Bound { view, loaded: Some(loaded), runtime: runtime.clone() })))
    }

    /// The kernel called `name`.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        Ok(self.0.view.function(name)?)
    }

    /// The address and size of the device variable called `name`.
    pub fn global(&self, name: &str) -> Result<(u64, usize)> {
        Ok(self.0.view.global(name)?)
    }

    pub(super) fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }
}

// SAFETY: the module stays loaded while any clone lives.
unsafe impl AsModule for Module {
    fn raw_module(&self) -> crate::driver::Result<CUmodule> {
        self.0.view.raw_module()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.0.view).finish()
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        self.runtime.0.parked.lock().extend(self.loaded.take());
        self.runtime.0.unload_parked();
    }
}

impl RuntimeInner {
    /// Lets the dropped modules go if no block is alive, and so no destructor is needed.
    pub(super) fn unload_parked(&self) {
        let parked = std::mem::take(&mut *self.parked.lock());
        if parked.is_empty() {
            return;
        }
        let queue = self.on(&self.own);
        let idle = self
            .own
            .context()
            .synchronize()
            .map_err(Into::into)
            .and_then(|()| self.run_waiting_destructors());
        match idle.and_then(|()| self.system.report(&queue)) {
            Ok(report) if report.live_bytes == 0 => self.unload(parked),
            _ => self.parked.lock().extend(parked),
        }
    }

    pub(super) fn unload(&self, modules: Vec<Loaded>) {
        // If this fails, the context has gone, and the module with it.
        modules.into_iter().for_each(|module| drop(self.detach(&*module)));
    }
}
