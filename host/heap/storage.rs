//! The memory behind a heap, of whichever kind.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use memsys_kernels::layout::{SEGMENT, SEGMENT_PAGES};

use super::backend::Machine;
use super::helper::Helper;
use super::mailbox::HostMailbox;
use super::options::Shape;
use super::plan::{ALIGN, Plan};
use super::space::{Sizes, Space};
use crate::driver::HeapBuffer;
use crate::error::{Error, Result};
use crate::report::HeapKind;
use crate::settings::Bytes;
use crate::share::Party;

pub(crate) struct Storage {
    pub(crate) kind: HeapKind,
    pub(crate) plan: Plan,
    /// The address of the state.
    pub(crate) address: u64,
    pub(crate) initial_pages: u64,
    /// The segments that it is to have once a kernel that allocates is loaded.
    pub(crate) working_segments: u64,
    pub(crate) limit_bytes: u64,
    pub(crate) sizes: Arc<Sizes>,
    pub(crate) helper: Option<Helper>,
    buffer: Option<Box<dyn HeapBuffer>>,
}

impl Storage {
    pub(crate) fn new(
        machine: &dyn Machine,
        shape: Shape,
        mailbox: &Arc<HostMailbox>,
        timeout: Duration,
        party: Party,
    ) -> Result<Self> {
        let (initial, working, limit, if_fixed) = match shape {
            Shape::Growing { initial, working, limit, if_fixed } => {
                (initial, working, limit, if_fixed)
            }
            Shape::Fixed(bytes) => return Self::fixed(machine, bytes, HeapKind::Fixed),
            Shape::Buffer(buffer) => return Self::inside(machine, buffer, HeapKind::Buffer),
        };
        // The tool knows only the memory that a kernel had at its launch.
        if crate::driver::under_sanitizer() {
            log::warn!("under compute-sanitizer the heap is fixed, at {}", Bytes(if_fixed));
            return Self::fixed(machine, if_fixed, HeapKind::Fixed);
        }
        let Some(granule) = machine.granule()?.filter(|&granule| SEGMENT.is_multiple_of(granule))
        else {
            log::warn!("no virtual memory management: the heap is fixed at {}", Bytes(if_fixed));
            return Self::fixed(machine, if_fixed, HeapKind::FixedWithoutVirtualMemory);
        };
        let Some(plan) = Plan::growing(limit, granule) else {
            return Self::fixed(machine, limit, HeapKind::Fixed);
        };
        let segments =
            plan.segments_within(initial).clamp(1, plan.limit / u64::from(SEGMENT_PAGES));
        let addresses = machine.reserve(plan.len())?;
        let address = addresses.start();
        let space = Space::new(addresses, plan, limit, segments)
            .map_err(|reason| Error::NoHeap { bytes: initial, reason })?;
        Ok(Self {
            kind: HeapKind::Growing,
            plan,
            address,
            initial_pages: segments * u64::from(SEGMENT_PAGES),
            working_segments: plan.segments_within(working),
            limit_bytes: limit,
            sizes: space.sizes.clone(),
            helper: Some(Helper::start(space, mailbox.clone(), timeout, party)?),
            buffer: None,
        })
    }

    fn fixed(machine: &dyn Machine, bytes: u64, kind: HeapKind) -> Result<Self> {
        Plan::fixed(0, bytes)?;
        Self::inside(
            machine,
            machine.allocate(bytes).map_err(|reason| Error::NoHeap { bytes, reason })?,
            kind,
        )
    }

    fn inside(machine: &dyn Machine, buffer: Box<dyn HeapBuffer>, kind: HeapKind) -> Result<Self> {
        let (start, bytes) = buffer.device_range();
        let address = start.next_multiple_of(ALIGN);
        let plan = Plan::fixed(address, bytes.saturating_sub(address - start))?;
        machine.check(&*buffer, start)?;
        Ok(Self {
            kind,
            plan,
            address,
            initial_pages: plan.pages,
            working_segments: 0,
            limit_bytes: bytes,
            sizes: Arc::new(Sizes { mapped: bytes.into(), ..Sizes::default() }),
            helper: None,
            buffer: Some(buffer),
        })
    }

    /// Keeps a caller's buffer from being reused, since kernels may still be at work in it.
    pub(crate) fn abandon_buffer(&mut self) {
        if self.kind == HeapKind::Buffer {
            std::mem::forget(self.buffer.take());
        }
    }

    pub(crate) fn mapped_bytes(&self) -> u64 {
        self.sizes.mapped.load(Relaxed)
    }
}
