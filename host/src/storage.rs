//! The memory behind a heap, of whichever kind.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys_driver::HeapBuffer;
use memsys_kernels::layout::{SEGMENT, SEGMENT_PAGES};
use memsys_settings::Bytes;

use crate::backend::Machine;
use crate::helper::{Helper, Post};
use crate::options::Shape;
use crate::plan::{ALIGN, Plan};
use crate::space::Space;
use crate::{Error, HeapKind, Result};

pub(crate) struct Storage {
    pub(crate) kind: HeapKind,
    pub(crate) plan: Plan,
    /// The address of the state.
    pub(crate) address: u64,
    pub(crate) initial_pages: u64,
    pub(crate) limit_bytes: u64,
    mapped_bytes: Arc<AtomicU64>,
    pub(crate) helper: Option<Helper>,
    _buffer: Option<Box<dyn HeapBuffer>>,
}

impl Storage {
    pub(crate) fn new(machine: &dyn Machine, shape: Shape, post: &Arc<Post>) -> Result<Self> {
        let (initial, limit, if_fixed) = match shape {
            Shape::Growing { initial, limit, if_fixed } => (initial, limit, if_fixed),
            Shape::Fixed(bytes) => return Self::fixed(machine, bytes, HeapKind::Fixed),
            Shape::Buffer(buffer) => return Self::inside(buffer, HeapKind::Buffer),
        };
        // The tool knows only the memory that a kernel had at its launch.
        if memsys_driver::under_sanitizer() {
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
            limit_bytes: limit,
            mapped_bytes: space.mapped_bytes(),
            helper: Some(Helper::start(space, post.clone())?),
            _buffer: None,
        })
    }

    fn fixed(machine: &dyn Machine, bytes: u64, kind: HeapKind) -> Result<Self> {
        Plan::fixed(bytes)?;
        Self::inside(
            machine.allocate(bytes).map_err(|reason| Error::NoHeap { bytes, reason })?,
            kind,
        )
    }

    fn inside(buffer: Box<dyn HeapBuffer>, kind: HeapKind) -> Result<Self> {
        let (start, bytes) = buffer.device_range();
        let address = start.next_multiple_of(ALIGN);
        let plan = Plan::fixed(bytes.saturating_sub(address - start))?;
        Ok(Self {
            kind,
            plan,
            address,
            initial_pages: plan.pages,
            limit_bytes: bytes,
            mapped_bytes: Arc::new(bytes.into()),
            helper: None,
            _buffer: Some(buffer),
        })
    }

    pub(crate) fn mapped_bytes(&self) -> u64 {
        self.mapped_bytes.load(Relaxed)
    }
}
