//! The host's half of `kernels/src/destructors.rs`: it has each module run those that wait for it.

use std::collections::BTreeSet;
use std::mem::offset_of;

use bytemuck::Zeroable;
use memsys_kernels::layout::{DESTRUCTORS, DestructorEntry, Destructors};

use super::backend::{Machine, Queue};
use super::mailbox::HostMailbox;
use crate::driver::HeapBuffer;
use crate::error::{Error, Result};

/// A destructor may drop another module's object, which takes another round, and kernels on other
/// streams may go on listing more. What is left after this many waits for the next check.
const ROUNDS: u32 = 4096;

const BYTES: u64 = size_of::<Destructors>() as u64;

/// A heap's [`Destructors`].
pub(crate) struct DestructorTable(Box<dyn HeapBuffer>);

impl DestructorTable {
    pub(super) fn new(machine: &dyn Machine) -> Result<Self> {
        machine.allocate(BYTES).map(Self).map_err(|reason| Error::NoHeap { bytes: BYTES, reason })
    }

    pub(super) fn address(&self) -> u64 {
        self.0.device_range().0
    }

    /// # Safety
    /// No kernel may have used the table yet.
    pub(super) unsafe fn start(&self, queue: &dyn Queue) -> Result<()> {
        // SAFETY: the range is the table.
        unsafe { queue.zero(self.address(), BYTES) }
    }

    fn entries(&self, queue: &dyn Queue) -> Result<Vec<DestructorEntry>> {
        let mut entries = vec![DestructorEntry::zeroed(); DESTRUCTORS];
        // SAFETY: the table starts with them.
        unsafe { queue.read(self.address(), bytemuck::cast_slice_mut(&mut entries)) }?;
        Ok(entries)
    }

    /// Calls `drain` with the number of each module that objects wait for, until none do. It must
    /// have that module's `NRT_stage_drain` run, and say whether there is such a module.
    pub(super) fn run_waiting(
        &self,
        queue: &dyn Queue,
        mailbox: &HostMailbox,
        drain: impl Fn(u64) -> Result<bool>,
    ) -> Result<()> {
        if !mailbox.has_waiting() {
            return Ok(());
        }
        for _ in 0..ROUNDS {
            mailbox.set_waiting(false);
            let entries = self.entries(queue).inspect_err(|_| mailbox.set_waiting(true))?;
            let waiting = entries.iter().filter(|entry| entry.waiting as i64 > 0);
            let mut drained = false;
            for module in waiting.map(|entry| entry.module).collect::<BTreeSet<_>>() {
                // A count that stays above zero does not raise the flag again.
                mailbox.set_waiting(true);
                drained |= drain(module)?;
            }
            if !drained {
                break;
            }
        }
        Ok(())
    }

    /// Forgets the destructors of a module that is going, whose addresses the driver may reuse.
    pub(crate) fn forget(&self, queue: &dyn Queue, module: u64) -> Result<()> {
        let entries = self.entries(queue)?.into_iter().enumerate();
        entries.filter(|(_, entry)| entry.module == module).try_for_each(|(index, _)| {
            let field = index * size_of::<DestructorEntry>() + offset_of!(DestructorEntry, module);
            // SAFETY: the word is in the table, and only that module writes it while it is loaded.
            unsafe { queue.write(self.address() + field as u64, &[0; 8]) }
        })
    }
}
