//! The allocators that the benchmark compares.

use core::ptr::null_mut;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys_kernels::stages::{self, Kind};
use memsys_kernels::sys::{active, lane, shuffle, sm, unanimous};

use crate::bench::Job;

pub(crate) trait Allocator {
    /// Null on failure.
    unsafe fn allocate(job: &Job, size: u32) -> *mut u32;
    unsafe fn free(block: *mut u32);
}

unsafe extern "C" {
    fn malloc(size: u64) -> *mut u8;
    fn free(block: *mut u8);
}

pub(crate) struct Memsys;

impl Allocator for Memsys {
    #[inline(always)]
    unsafe fn allocate(_: &Job, size: u32) -> *mut u32 {
        stages::allocate_inline(size.into(), Kind::Raw) as *mut u32
    }

    #[inline(always)]
    unsafe fn free(block: *mut u32) {
        // SAFETY: the caller passes a live block.
        unsafe { stages::free_inline(block as u64, Kind::Raw) }
    }
}

pub(crate) struct Cuda;

impl Allocator for Cuda {
    #[inline(always)]
    unsafe fn allocate(_: &Job, size: u32) -> *mut u32 {
        // SAFETY: any size may be asked for.
        unsafe { malloc(size.into()).cast() }
    }

    #[inline(always)]
    unsafe fn free(block: *mut u32) {
        // SAFETY: the caller passes a live block.
        unsafe { free(block.cast()) }
    }
}

/// The least that any allocator could cost: one add a warp to its SM's pointer, and no free.
pub(crate) struct Floor;

impl Allocator for Floor {
    #[inline(always)]
    unsafe fn allocate(job: &Job, size: u32) -> *mut u32 {
        let (lanes, me, size) = (active(), lane(), size.next_multiple_of(16));
        let (before, total) = prefix_sum(lanes, me, size);
        let leader = lanes.trailing_zeros();
        // In units of 16 bytes, so that it fits one shuffle.
        let mut start = u32::MAX;
        if me == leader {
            for shard in (0..job.shards).map(|step| u64::from((sm() + step) % job.shards)) {
                // SAFETY: the host gave each shard a counter.
                let top = unsafe { AtomicU64::from_ptr((job.floor + shard * 256) as *mut u64) };
                let old = top.fetch_add(total.into(), Relaxed);
                if old + u64::from(total) <= job.shard_bytes {
                    start =
                        ((u64::from(job.shards) * 256 + shard * job.shard_bytes + old) / 16) as u32;
                    break;
                }
            }
        }
        match shuffle(lanes, start, leader) {
            u32::MAX => null_mut(),
            start => (job.floor + u64::from(start) * 16 + u64::from(before)) as *mut u32,
        }
    }

    #[inline(always)]
    unsafe fn free(_: *mut u32) {}
}

/// The sum of `value` over the lanes before `me`, and over all of `lanes`.
#[inline(always)]
fn prefix_sum(lanes: u32, me: u32, value: u32) -> (u32, u32) {
    if unanimous(lanes, value.into()) {
        return (value * (lanes & !(u32::MAX << me)).count_ones(), value * lanes.count_ones());
    }
    if lanes == u32::MAX {
        let step = |sum, distance| {
            let lower = shuffle(lanes, sum, me.wrapping_sub(distance) % 32);
            sum + if me >= distance { lower } else { 0 }
        };
        let through_me = [1, 2, 4, 8, 16].into_iter().fold(value, step);
        return (through_me - value, shuffle(lanes, through_me, 31));
    }
    (0..32).filter(|from| lanes >> from & 1 != 0).fold((0, 0), |(before, total), from| {
        let theirs = shuffle(lanes, value, from);
        (before + if from < me { theirs } else { 0 }, total + theirs)
    })
}
