//! A copy of a heap's tables in host memory, on which its invariants are checked.

use std::ops::Range;

use memsys_kernels::layout::{BITMAP_BYTES, Binding, SEGMENT_PAGES, State};

use super::backend::Queue;
use super::plan::Plan;
use crate::error::{Error, Result};

/// Copies the tables of the heap at `binding`, and fails if they break an invariant.
///
/// # Safety
/// The records below `frontier`, and the bitmaps of the pages in `mapped`, must be mapped.
pub(super) unsafe fn validate(
    queue: &dyn Queue,
    plan: &Plan,
    binding: Binding,
    frontier: u64,
    mapped: &[Range<u64>],
) -> Result<()> {
    // The copy leaves out the gap between the last record and the first bitmap.
    let bitmaps = plan.records_end(frontier.div_ceil(SEGMENT_PAGES.into()));
    let mut words = vec![0u64; (bitmaps + frontier * BITMAP_BYTES) as usize / 8];
    let (front, back) = bytemuck::cast_slice_mut(&mut words).split_at_mut(bitmaps as usize);
    let mut has_memory = vec![false; frontier as usize];
    // SAFETY: the caller answers for these records.
    unsafe { queue.read(binding.state, front) }?;
    for pages in mapped.iter().filter(|pages| pages.start < frontier) {
        let (start, end) = (pages.start as usize, pages.end.min(frontier) as usize);
        has_memory[start..end].fill(true);
        let into = &mut back[start * BITMAP_BYTES as usize..end * BITMAP_BYTES as usize];
        // SAFETY: and for these bitmaps.
        unsafe { queue.read(binding.state + plan.bitmaps + pages.start * BITMAP_BYTES, into) }?;
    }
    // The check then stays within the copy, even if a kernel has moved the frontier meanwhile.
    let state: &mut State = bytemuck::from_bytes_mut(&mut front[..size_of::<State>()]);
    state.config.pages = frontier;
    let copy = Binding { state: words.as_mut_ptr() as u64, bitmaps: bitmaps as u32, ..binding };
    // SAFETY: the copy has all the tables up to the frontier, and is ours alone.
    unsafe { memsys_kernels::validate(copy, |page| has_memory[page as usize]) }
        .map_err(Error::Corrupt)
}
