//! The modules that the host has bound to a heap, and so can launch kernels of.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Zeroable;
use memsys_kernels::layout::{ABI_VERSION, Attachment, Bindings, SHARDS, WAITING_LISTS};

use super::{RuntimeInner, stack};
use crate::driver::sys::CUmodule;
use crate::driver::{self, AsModule, Grid, RawModule};
use crate::error::{Error, Result};
use crate::heap::backend::Queue;
use crate::image::{self, Levels};

/// By the module's number.
pub(super) type Attachments = BTreeMap<u64, Attached>;

pub(super) struct Attached {
    /// It does not keep the module loaded. A holder does, or for one that never lets go, the
    /// promise that it stays loaded while an object needs it.
    view: RawModule,
    /// How many times it has been attached and not detached.
    holders: usize,
}

fn not_linked(error: driver::Error) -> Error {
    match error {
        driver::Error::NoSymbol(_) => Error::NotLinked,
        other => other.into(),
    }
}

impl RuntimeInner {
    /// Checks a module's ABI version, and binds it once the heap is ready. `image` is what it was
    /// loaded from, or empty.
    pub(super) fn attach(&self, module: &dyn AsModule, image: &[u8], levels: Levels) -> Result<()> {
        let context = self.own.context();
        let view = self.view(module.raw_module().map_err(not_linked)?);
        let (address, old) = self.attachment(&view)?;
        stack::provide(context, &view, image, levels)?;
        self.system.prepare_for_kernels(&self.on(&self.own), || image::may_allocate(image))?;

        let mut attachments = self.attachments.lock();
        if let Some(attached) = attachments.get_mut(&old.module) {
            attached.holders += 1;
            return Ok(());
        }
        static NUMBERS: AtomicU64 = AtomicU64::new(1);
        // Relaxed: the numbers only have to differ, among all runtimes.
        let module = NUMBERS.fetch_add(1, Ordering::Relaxed);
        self.bind(
            address,
            Attachment { binding: self.system.binding(), module, ..Zeroable::zeroed() },
        )?;
        // It may come back from another heap, or have the handle of one that was unloaded.
        let mut holders = 1;
        for (number, earlier) in take_all(&mut attachments, view.raw()) {
            holders += earlier.holders;
            self.system.destructors.forget(&self.on(&self.own), number)?;
        }
        attachments.insert(module, Attached { view, holders });
        Ok(())
    }

    /// Undoes one `attach`. After the last, the module's owner may keep it, and its kernels must
    /// then get null rather than a heap that has gone.
    pub(super) fn detach(&self, module: &dyn AsModule) -> Result<()> {
        let mut attachments = self.attachments.lock();
        for (number, mut attached) in take_all(&mut attachments, module.raw_module()?) {
            attached.holders -= 1;
            if attached.holders > 0 {
                attachments.insert(number, attached);
                continue;
            }
            self.system.destructors.forget(&self.on(&self.own), number)?;
            // One that has been bound to another heap since stays there.
            let (address, now) = self.attachment(&attached.view)?;
            if now.binding.state == self.system.binding().state {
                self.bind(address, Attachment::zeroed())?;
            }
        }
        Ok(())
    }

    /// Has each module destroy the objects that others have dropped so far, and waits for that.
    pub(super) fn run_waiting_destructors(&self) -> Result<()> {
        // The lock also makes a second caller wait for the destructors that the first is running.
        let (attachments, queue) = (self.attachments.lock(), self.on(&self.own));
        self.system.run_waiting_destructors(&queue, |number| {
            let Some(Attached { view, .. }) = attachments.get(&number) else { return Ok(false) };
            if self.attachment(view)?.1.module != number {
                return Ok(false);
            }
            let drain = view.function("NRT_stage_drain")?;
            // SAFETY: it takes no arguments, and the lock keeps other modules from draining.
            unsafe { drain.launch(Grid::new(WAITING_LISTS as u32 / 64, 64), &self.own, &[]) }?;
            queue.wait().map(|()| true)
        })
    }

    fn view(&self, module: CUmodule) -> RawModule {
        // SAFETY: see `Attached::view`.
        unsafe { RawModule::from_raw(self.own.context(), module) }
    }

    /// Where a module's [`Bindings`] are, and what they hold.
    fn attachment(&self, module: &RawModule) -> Result<(u64, Attachment)> {
        let variable = |name: &str, size| match module.global(name).map_err(not_linked)? {
            (address, len) if len == size => {
                self.own.context().check_address(address, "module")?;
                Ok(address)
            }
            _ => Err(Error::NotLinked),
        };
        let (queue, mut found, mut attachment) = (self.on(&self.own), 0u64, Attachment::zeroed());
        // SAFETY: each variable was seen to have the size of what is copied, or more.
        unsafe {
            queue.read(variable("NRT_abi_version", 8)?, bytemuck::bytes_of_mut(&mut found))?;
            if found != ABI_VERSION {
                return Err(Error::Abi { found, expected: ABI_VERSION });
            }
            let address = variable(&format!("NRT_binding_{ABI_VERSION}"), size_of::<Bindings>())?;
            queue.read(address, bytemuck::bytes_of_mut(&mut attachment))?;
            Ok((address, attachment))
        }
    }

    fn bind(&self, address: u64, attachment: Attachment) -> Result<()> {
        let copies: Bindings = [attachment; SHARDS];
        // SAFETY: the address is from `attachment`, which saw the variable's size.
        unsafe { self.on(&self.own).write(address, bytemuck::bytes_of(&copies)) }
    }
}

fn take_all(attachments: &mut Attachments, handle: CUmodule) -> Attachments {
    let all = std::mem::take(attachments).into_iter();
    let taken;
    (taken, *attachments) = all.partition(|(_, attached)| attached.view.raw() == handle);
    taken
}
