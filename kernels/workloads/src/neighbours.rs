//! The demo: ragged neighbour lists in one pass, shared between threads by refcount.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use memsys_kernels::Shared;
use memsys_kernels::sys::thread_index;

use crate::scatter;

/// A point's neighbours are at most this many places from it.
const REACH: u32 = 32;

/// The neighbours of `point` among `points` points scattered along a strip, in order.
pub fn neighbours(point: u32, points: u32) -> impl Iterator<Item = u32> {
    let across = |point| scatter(point) % (4 * REACH);
    (point.saturating_sub(REACH)..points.min(point + REACH + 1)).filter(move |&other| {
        let (along, across) = (point.abs_diff(other), across(point).abs_diff(across(other)));
        other != point && along * along + across * across <= REACH * REACH
    })
}

/// How many values two ordered lists have in common.
pub fn common(a: &[u32], b: &[u32]) -> u32 {
    a.iter().filter(|value| b.binary_search(value).is_ok()).count() as u32
}

fn build(point: u32, points: u32) -> Option<Shared<u32>> {
    let mut list = Vec::new();
    for other in neighbours(point, points) {
        list.try_reserve(1).ok()?;
        list.push(other);
    }
    Shared::from_slice(&list)
}

/// Becomes one more owner of a point's list.
unsafe fn share(lists: *const u64, point: u32) -> Option<Shared<u32>> {
    // SAFETY: the table has a reference to each list, which stays with it.
    let list = ManuallyDrop::new(unsafe { Shared::from_raw(*lists.add(point as usize)) });
    (*list).clone()
}

kernels! {
    /// Stores each point's list of neighbours, or zero if there was no memory for it.
    fn build_lists(lists: *mut u64, points: u32) {
        let point = thread_index();
        if point < points {
            *lists.add(point as usize) = build(point, points).map_or(0, Shared::into_raw);
        }
    }

    /// Stores how many triangles each point is a corner of.
    fn count_triangles(lists: *const u64, points: u32, triangles: *mut u32) {
        let point = thread_index();
        if let Some(mine) = (point < points).then(|| share(lists, point)).flatten() {
            let theirs = mine.iter().filter_map(|&other| share(lists, other));
            *triangles.add(point as usize) = theirs.map(|list| common(&mine, &list)).sum::<u32>() / 2;
        }
    }

    /// Gives up the table's references.
    fn drop_lists(lists: *const u64, points: u32) {
        let point = thread_index();
        if point < points {
            drop(Shared::<u32>::from_raw(*lists.add(point as usize)));
        }
    }
}
