//! Modules that are bound to a heap.

use std::fmt;
use std::sync::Arc;

use bytemuck::Zeroable;
use memsys_driver::sys::CUmodule;
use memsys_driver::{AsModule, Function, RawModule};
use memsys_kernels::layout::{ABI_VERSION, Binding, Bindings, SHARDS};

use super::Runtime;
use super::runtime::Shared;
use crate::backend::Queue;
use crate::helper::lock;
use crate::{Error, Result};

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
    pub(super) fn bind(runtime: &Runtime, loaded: Loaded) -> Result<Self> {
        runtime.0.bind(&*loaded, runtime.0.system.binding())?;
        // SAFETY: `loaded` is kept beside the view, and binding showed it to be of this context.
        let view = unsafe { RawModule::from_raw(runtime.context(), loaded.raw_module()?) };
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
    fn raw_module(&self) -> memsys_driver::Result<CUmodule> {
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
        lock(&self.runtime.0.parked).extend(self.loaded.take());
        self.runtime.0.unload_parked();
    }
}

fn binding_name() -> String {
    format!("NRT_binding_{ABI_VERSION}")
}

impl Shared {
    /// Checks a module's ABI version and writes its binding, after the heap is ready.
    pub(super) fn bind(&self, module: &(impl AsModule + ?Sized), binding: Binding) -> Result<()> {
        let not_linked = |error| match error {
            memsys_driver::Error::NoSymbol(_) => Error::NotLinked,
            other => other.into(),
        };
        let context = self.own.context();
        // SAFETY: the module is borrowed for as long as the view lives.
        let module =
            unsafe { RawModule::from_raw(context, module.raw_module().map_err(not_linked)?) };
        let variable = |name: &str, size| match context.beside_capture(|| module.global(name)) {
            Ok((address, len)) if len == size => Ok(address),
            Ok(_) => Err(Error::NotLinked),
            Err(error) => Err(not_linked(error)),
        };
        let (queue, mut found) = (self.on(&self.own), 0u64);
        // SAFETY: each variable was seen to have the size of what is copied.
        unsafe {
            queue.read(variable("NRT_abi_version", 8)?, bytemuck::bytes_of_mut(&mut found))?;
            if found != ABI_VERSION {
                return Err(Error::Abi { found, expected: ABI_VERSION });
            }
            let copies: Bindings = [[binding; 4]; SHARDS];
            queue.write(
                variable(&binding_name(), size_of_val(&copies))?,
                bytemuck::bytes_of(&copies),
            )
        }
    }

    /// Lets the dropped modules go if no block is alive, and so no destructor is needed.
    pub(super) fn unload_parked(&self) {
        let parked = std::mem::take(&mut *lock(&self.parked));
        if parked.is_empty() {
            return;
        }
        let queue = self.on(&self.own);
        match queue.wait_for_all().and_then(|()| self.system.report(&queue)) {
            Ok(report) if report.live_bytes == 0 => self.unload(parked),
            _ => lock(&self.parked).extend(parked),
        }
    }

    /// Unbinds and drops modules. Their owners may have kept them, and must then get null rather
    /// than a heap that has gone.
    pub(super) fn unload(&self, modules: Vec<Loaded>) {
        for module in modules {
            // One that has been attached to another runtime since stays there.
            if self.state_of(&*module).is_ok_and(|state| state == self.system.binding().state) {
                drop(self.bind(&*module, Binding::zeroed()));
            }
        }
    }

    /// The MemSys that a module of this context is bound to.
    fn state_of(&self, module: &(impl AsModule + ?Sized)) -> Result<u64> {
        let (context, mut binding) = (self.own.context(), Binding::zeroed());
        // SAFETY: the module is borrowed meanwhile, and `bind` has seen the variable's size.
        unsafe {
            let module = RawModule::from_raw(context, module.raw_module()?);
            let (address, _) = context.beside_capture(|| module.global(&binding_name()))?;
            self.on(&self.own).read(address, bytemuck::bytes_of_mut(&mut binding))?;
        }
        Ok(binding.state)
    }
}
