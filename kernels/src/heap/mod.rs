//! The heap. `docs/design.md` follows one block through it.
//!
//! Each entry point is a short fast path with one way into its slow path.

mod checked;
mod grow;
mod index;
mod large;
mod search;
mod small;
mod tables;
mod upkeep;

pub(crate) use checked::POISON;
pub(crate) use tables::{Heap, ShardAt, state};

use crate::class::Class;
use crate::layout::{Cause, Fault, PAGE};
use crate::page::Tag;
use crate::stats::{self, Kind};
use crate::{sys, trouble};
use small::Claim;

/// Returns a block of at least `size` bytes, aligned to 16, or zero.
#[inline(always)]
pub(crate) fn allocate(size: u64, kind: Kind) -> u64 {
    let heap = Heap::bound();
    let (mut block, mut claim) = (0, Claim::NOTHING);
    if size <= PAGE && heap.is_fast() {
        let counting = stats::enabled(heap);
        match small::try_hint(heap, Class::of(size as u32)) {
            Ok(found) if !counting => return found,
            Ok(found) => block = found,
            Err(partial) => claim = partial,
        }
    }
    finish_allocate(size, block, claim.0, kind)
}

/// Finds a block unless the fast path got one, and counts it.
#[inline(never)]
fn finish_allocate(size: u64, mut block: u64, claim: u32, kind: Kind) -> u64 {
    if !Heap::bound().is_set() {
        return 0;
    }
    let block_size;
    if block == 0 {
        let checked = !Heap::bound().is_fast();
        match find(size.saturating_add(if checked { checked::OVERHEAD } else { 0 }), Claim(claim)) {
            Ok(found) => (block, block_size) = found,
            Err(cause) => {
                trouble::fail(size, cause);
                return 0;
            }
        }
        if checked {
            // SAFETY: the block is new, and was asked for with the overhead.
            unsafe { checked::arm(block, size, block_size) };
        }
        if !stats::enabled(Heap::bound()) {
            return block;
        }
    } else {
        block_size = Class::of(size as u32).size().into();
    }
    stats::allocated(Heap::bound(), block_size, kind);
    block
}

/// Returns a block and its size.
#[inline(always)]
fn find(size: u64, claim: Claim) -> Result<(u64, u64), Cause> {
    if size <= PAGE {
        let (block, class) = small::allocate(Class::of(size as u32), claim)?;
        return Ok((block, class.size().into()));
    }
    let pages = size.div_ceil(PAGE);
    if pages > state!(Heap::bound(), config.limit).load() {
        return Err(Cause::TooLarge);
    }
    let first = large::allocate(pages as u32)?;
    Ok((Heap::bound().address(first, 0), pages * PAGE))
}

/// Frees a block. Zero is no block, and an address outside the heap is reported and left alone.
///
/// # Safety
/// An address inside the heap must be a live block that is not used again. Checked mode reports
/// one that is not.
#[inline(always)]
pub(crate) unsafe fn free(block: u64, kind: Kind) {
    let heap = Heap::bound();
    let mut tag = Tag::FRESH;
    if heap.is_fast_at(block) {
        let counting = stats::enabled(heap);
        tag = small::free(heap, heap.offset_of(block));
        if tag != Tag::RUN && !counting {
            return;
        }
    }
    finish_free(block, tag.0, kind);
}

/// Frees what the fast path did not, and counts the block. `tag` is zero if it freed nothing.
#[inline(never)]
fn finish_free(block: u64, tag: u32, kind: Kind) {
    let (heap, mut tag) = (Heap::bound(), Tag(tag));
    if tag == Tag::FRESH {
        if block == 0 || !heap.is_set() {
            return;
        }
        let (sound, fault) = if heap.is_fast() {
            (false, Some(Fault::ForeignPointer))
        } else {
            checked::disarm(block)
        };
        if let Some(fault) = fault {
            trouble::fault(fault, block);
        }
        if !sound {
            return;
        }
        tag = small::free(heap, heap.offset_of(block));
    }
    let block_size = match tag.class() {
        Some(class) => class.size().into(),
        None => u64::from(large::free_tail(heap, (heap.offset_of(block) / PAGE) as u32)) * PAGE,
    };
    if stats::enabled(heap) {
        stats::freed(heap, block_size, kind);
    }
}

/// The bytes of the live blocks in this thread's share of the pages.
pub(crate) fn live_share(heap: Heap) -> u64 {
    let pages = state!(heap, growth.frontier).acquire() as u32;
    let mine = (sys::thread_index()..pages).step_by(sys::thread_count().max(1) as usize);
    mine.map(|page| heap.peek(page).live_bytes()).sum()
}
