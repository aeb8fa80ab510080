//! Atomics and intrinsics, from the GPU or from the CPU.

#[cfg_attr(target_arch = "nvptx64", path = "ptx.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "cpu.rs")]
mod platform;

#[cfg(loom)]
pub(crate) mod model;

pub use platform::*;

/// The ordering of an atomic operation. Its scope is the whole GPU.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Relaxed,
    /// Cheap on the GPU: it drops the SM's L1 cache.
    Acquire,
    /// Dear on the GPU: it waits for the thread's earlier writes.
    Release,
}

/// A 64-bit atomic in global memory.
#[derive(Clone, Copy)]
pub(crate) struct Word(u64);

/// A 32-bit atomic in global memory that orders nothing.
#[derive(Clone, Copy)]
pub(crate) struct Hint(u64);

/// A 64-bit atomic in host memory. Its loads acquire and its stores release, system-wide.
#[derive(Clone, Copy)]
pub(crate) struct HostWord(u64);

macro_rules! located {
    ($($atomic:ident),*) => {$(
        impl $atomic {
            /// # Safety
            /// `address` must be aligned, and stay valid while the result is used.
            #[inline(always)]
            pub(crate) unsafe fn at(address: u64) -> Self {
                Self(address)
            }
        }
    )*};
}
located!(Word, Hint, HostWord);

impl Word {
    /// A relaxed load whose value leads to records: see "Hints are relaxed" in `docs/design.md`.
    #[inline(always)]
    pub(crate) fn follow(self) -> u64 {
        let value = self.load();
        #[cfg(loom)]
        model::order_after_hint();
        value
    }

    #[inline(always)]
    pub(crate) fn fetch_sub(self, value: u64, order: Order) -> u64 {
        self.fetch_add(value.wrapping_neg(), order)
    }
}
