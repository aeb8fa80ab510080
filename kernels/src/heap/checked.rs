//! Checked mode: a red zone after each block, and a test of each pointer before it is freed.
//!
//! A checked block is the caller's bytes, then guard bytes, then in its last eight a trailer that
//! holds the caller's size.

use super::{Heap, state};
use crate::layout::{Fault, GRAIN, PAGE};
use crate::page::{PAGE_GRAINS, Tag};
use crate::sys::{Order::Relaxed, Word};

/// What checked mode adds to a request: at least 24 guard bytes, and the trailer.
pub(super) const OVERHEAD: u64 = 32;

/// The guard bytes that are written and tested, at most.
const LONGEST_GUARD: u64 = 256;
const GUARD: u8 = 0xab;

/// Freed memory. As a reference count it is negative, which is how a dead object is known.
pub(crate) const POISON: u64 = 0xdede_dede_dede_dede;

/// The trailer of a live block is its size xor this, which no likely overrun writes.
const LIVE: u64 = 0x9a5c_3e71 << 32;

fn guard(block: u64, size: u64, block_size: u64) -> impl Iterator<Item = *mut u8> {
    (size..(block_size - 8).min(size + LONGEST_GUARD)).map(move |at| (block + at) as *mut u8)
}

/// Arms a new block.
///
/// # Safety
/// The caller must own the block, and `size + OVERHEAD` must fit it.
#[inline(never)]
pub(super) unsafe fn arm(block: u64, size: u64, block_size: u64) {
    // SAFETY: the guard and the trailer lie in the block.
    unsafe {
        guard(block, size, block_size).for_each(|byte| byte.write_volatile(GUARD));
        Word::at(block + block_size - 8).store(size ^ LIVE);
    }
}

/// Tests `address` and poisons its block. Says whether the block may be freed, and any fault.
#[inline(never)]
pub(super) fn disarm(address: u64) -> (bool, Option<Fault>) {
    let block_size = match block_size(Heap::bound(), address) {
        Ok(block_size) => block_size,
        Err(fault) => return (false, Some(fault)),
    };
    // SAFETY: a live block of this size starts at `address`. The swap picks one of several
    // threads that free it at once, and orders nothing.
    let trailer = unsafe { Word::at(address + block_size - 8) }.swap(POISON, Relaxed);
    if trailer == POISON {
        return (false, Some(Fault::DoubleFree));
    }
    let size = trailer ^ LIVE;
    // SAFETY: the block is ours now, and the size is tested before the guard is read.
    let intact = unsafe {
        let intact = size < block_size
            && guard(address, size, block_size).all(|byte| byte.read_volatile() == GUARD);
        for at in (0..block_size - 8).step_by(8) {
            ((address + at) as *mut u64).write_volatile(POISON);
        }
        intact
    };
    (true, (!intact).then_some(Fault::Overrun))
}

/// The size that a block was asked for with. If an overrun has spoiled that, it is still within
/// the block.
///
/// # Safety
/// A live block of `block_size` must start at `address`.
#[inline(always)]
pub(super) unsafe fn requested(address: u64, block_size: u64) -> u64 {
    // SAFETY: the trailer lies in the block.
    (unsafe { Word::at(address + block_size - 8) }.load() ^ LIVE).min(block_size - OVERHEAD)
}

/// The size of the live block that starts at `address`.
#[inline(always)]
pub(super) fn block_size(heap: Heap, address: u64) -> Result<u64, Fault> {
    let offset = heap.offset_of(address);
    // Acquire: pairs with the courier's release, after it wrote the records.
    if offset / PAGE >= state!(heap, growth.frontier).acquire() {
        return Err(Fault::ForeignPointer);
    }
    let (page, within) = ((offset / PAGE) as u32, (offset % PAGE) as u32);
    let header = heap.peek(page);
    match (header.tag(), header.tag().class()) {
        (Tag::FRESH, _) => Err(Fault::ForeignPointer),
        (Tag::RETIRED, _) => Err(Fault::DoubleFree),
        _ if header.count() == 0 => Err(Fault::DoubleFree),
        (Tag::RUN, _) => run_size(heap, offset),
        (_, None) => Err(Fault::InteriorPointer),
        (_, Some(class)) => {
            let slot = class.slot_at(within);
            if slot * class.size() != within || slot >= class.capacity() {
                Err(Fault::InteriorPointer)
            } else if heap.bitmap(page, slot).load() >> (slot % 64) & 1 == 0 {
                Err(Fault::DoubleFree)
            } else {
                Ok(class.size().into())
            }
        }
    }
}

/// The size of the live run that starts at `offset`, in a page of runs. Its neighbours may keep that
/// page in use after it is freed, so any other address is judged by the last run before it.
#[inline(always)]
fn run_size(heap: Heap, offset: u64) -> Result<u64, Fault> {
    const HALF: u32 = PAGE_GRAINS / 2;
    for half in (0..=(offset / GRAIN) as u32 / HALF).rev() {
        let (page, run) = (half / 2, heap.run_near(half * HALF));
        let start = u64::from(page * PAGE_GRAINS + run.first_in_page()) * GRAIN;
        match offset.checked_sub(start).filter(|_| run.bytes() != 0) {
            Some(0) => return Ok(run.bytes()),
            Some(into) if into < run.bytes() => return Err(Fault::InteriorPointer),
            None if heap.peek(page).tag() == Tag::RUN => {}
            _ => break,
        }
    }
    Err(Fault::DoubleFree)
}
