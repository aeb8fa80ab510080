//! A request's way through the heap's stages. `memsys.cuh` does the same for CUDA C++.

use crate::export::export;
pub use crate::heap::Remaining;
use crate::heap::{self, Progress};
use crate::stats;
pub use crate::stats::Kind;
use crate::tables::Heap;
use crate::warp::{Company, Site};

export! {
    fn NRT_stage_allocate(size: u64, kind: Kind) -> Progress {
        heap::try_allocate(size, kind, Site::Runtime)
    }

    /// The build moves each `NRT_inline_*` out of `nrt.ptx` and into `memsys.cuh`.
    fn NRT_inline_allocate(size: u64) -> Progress {
        heap::try_allocate(size, Kind::Raw, Site::Inline)
    }

    fn NRT_inline_company() -> Company {
        Company::here()
    }

    fn NRT_inline_rejoin(company: Company) {
        company.rejoin()
    }

    fn NRT_inline_free(block: u64) -> Remaining {
        heap::try_free(block, Kind::Raw, Site::Inline)
    }

    fn NRT_stage_allocate_slot(size: u64, kind: Kind, progress: Progress) -> Progress {
        heap::allocate_slot(size, kind, progress)
    }

    fn NRT_stage_allocate_beside(size: u64, kind: Kind, progress: Progress) -> Progress {
        heap::allocate_beside(size, kind, progress)
    }

    fn NRT_stage_allocate_again(size: u64, kind: Kind, progress: Progress) -> Progress {
        heap::retry_allocate(size, kind, progress)
    }

    fn NRT_stage_allocate_last(size: u64, kind: Kind, progress: Progress) -> u64 {
        heap::finish_allocate(size, kind, progress)
    }

    /// A raw block that starts at a multiple of `align`, or zero. A plain free takes it.
    fn NRT_stage_allocate_aligned(size: u64, align: u64) -> u64 {
        heap::aligned::allocate(
            size,
            align,
            |size| allocate(size, Kind::Raw),
            |block| free(block, Kind::Raw),
        )
    }

    /// C's `realloc`, for a raw block.
    fn NRT_stage_reallocate(block: u64, size: u64) -> u64 {
        heap::resize::reallocate(
            block,
            size,
            |size| allocate(size, Kind::Raw),
            |block| free(block, Kind::Raw),
        )
    }

    fn NRT_stage_free(block: u64, kind: Kind) -> Remaining {
        heap::try_free(block, kind, Site::Runtime)
    }

    fn NRT_stage_free_last(block: u64, kind: Kind, remaining: Remaining) {
        heap::finish_free(block, kind, remaining)
    }

    /// Returns one if a thread may not keep an object in its own memory, and else zero. Stats and
    /// checked mode must see every object, and an unbound module must fail as it would have.
    fn NRT_stage_is_watched() -> u32 {
        is_watched().into()
    }
}

#[inline(always)]
pub(crate) fn is_watched() -> bool {
    let heap = Heap::bound();
    !heap.is_fast() || stats::enabled(heap)
}

/// Returns a block of at least `size` bytes, aligned to 16, or zero.
#[inline(always)]
pub fn allocate(size: u64, kind: Kind) -> u64 {
    // SAFETY: any size may be asked for.
    go_on(Company::here(), size, kind, unsafe { NRT_stage_allocate(size, kind) })
}

/// Like [`allocate`], with a copy of the first stage in the caller, which is faster.
#[inline(always)]
pub fn allocate_inline(size: u64, kind: Kind) -> u64 {
    go_on(Company::here(), size, kind, heap::try_allocate(size, kind, Site::Inline))
}

#[inline(always)]
fn go_on(company: Company, size: u64, kind: Kind, mut progress: Progress) -> u64 {
    // SAFETY: each stage gets what the one before it returned for the same request.
    let block = progress.block().unwrap_or_else(|| unsafe {
        if !progress.has_reservation() {
            progress = NRT_stage_allocate_beside(size, kind, progress);
        }
        if !progress.has_reservation() && progress.block().is_none() {
            progress = NRT_stage_allocate_again(size, kind, progress);
        }
        if progress.has_reservation() {
            progress = NRT_stage_allocate_slot(size, kind, progress);
        }
        progress.block().unwrap_or_else(|| NRT_stage_allocate_last(size, kind, progress))
    });
    company.rejoin();
    block
}

/// Frees a block. Zero is no block, and an address outside the heap is reported and left alone.
///
/// # Safety
/// An address inside the heap must be a live block that is not used again.
#[inline(always)]
pub unsafe fn free(block: u64, kind: Kind) {
    // SAFETY: the caller answers for the block.
    unsafe { free_rest(block, kind, NRT_stage_free(block, kind)) }
}

/// Like [`free`], with a copy of the first stage in the caller.
///
/// # Safety
/// As for `free`.
#[inline(always)]
pub unsafe fn free_inline(block: u64, kind: Kind) {
    // SAFETY: the caller answers for the block.
    unsafe { free_rest(block, kind, heap::try_free(block, kind, Site::Inline)) }
}

#[inline(always)]
unsafe fn free_rest(block: u64, kind: Kind, remaining: Remaining) {
    if remaining != Remaining::Nothing {
        // SAFETY: `remaining` is from the first stage.
        unsafe { NRT_stage_free_last(block, kind, remaining) }
    }
}
