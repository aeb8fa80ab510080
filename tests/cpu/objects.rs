//! MemInfo, and the safe handles over it.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys::Options;
use memsys_kernels::abi::*;
use memsys_kernels::{Allocator, Shared};

use crate::blocks::{MIB, assert_empty, map, runtime};

pub unsafe extern "C" fn count_call(_: *mut u8, size: u64, calls: u64) {
    // SAFETY: the tests pass a counter that outlives the object.
    unsafe { &*(calls as *const AtomicU64) }.fetch_add(size, Relaxed);
}

#[test]
fn many_owners_destroy_an_object_once() {
    let (runtime, calls) = (runtime(Options::new()), AtomicU64::new(0));
    // SAFETY: each object gets eight owners, and each of them lets go once.
    unsafe {
        let objects = map(&runtime, 20_000, |_| {
            let (dtor, info) = (count_call as *const () as u64, calls.as_ptr() as u64);
            let object = NRT_MemInfo_new(std::ptr::null_mut(), 1, dtor, info);
            (1..8).for_each(|_| NRT_incref(object));
            object as u64
        });
        map(&runtime, 160_000, |thread| NRT_decref(objects[thread as usize / 8] as _));
    }
    assert_eq!(calls.into_inner(), 20_000);
    assert_eq!(runtime.stats().unwrap().mi_free, 20_000);
    assert_empty(&runtime);
}

#[test]
fn data_has_any_alignment_and_fits_its_block() {
    let runtime = runtime(Options::new().checked(true));
    // SAFETY: the writes lie in the data, as checked mode confirms.
    map(&runtime, 600, |align| unsafe {
        let object = NRT_MemInfo_alloc_aligned(100, align);
        assert_eq!((*object).data % u64::from(align.max(1)), 0);
        NRT_MemInfo_data_fast(object).write_bytes(1, 100);
        NRT_decref(object);
    });
    assert_empty(&runtime);
}

#[test]
fn a_varsize_object_that_fails_leaks_nothing() {
    let runtime = runtime(Options::new().fixed(MIB));
    // SAFETY: it fails. The data takes all 15 pages, and leaves none for the MemInfo.
    assert_eq!(map(&runtime, 1, |_| unsafe { NRT_MemInfo_new_varsize(15 << 16) } as u64), [0]);
    assert!(runtime.check().is_err());
    assert_eq!(runtime.stats().unwrap().alloc, 1);
    assert_empty(&runtime);
}

#[test]
fn a_thread_with_no_heap_gets_null() {
    assert!(Shared::from_slice(&[1u8]).is_none());
}

#[test]
fn a_shared_array_is_writable_only_by_a_sole_owner() {
    let runtime = runtime(Options::new());
    map(&runtime, 100, |len| {
        let mut array = Shared::from_fn(len as usize, |index| index as u64).unwrap();
        let other = array.clone();
        assert!(array.get_mut().is_none() && other.iter().copied().eq(0..len.into()));
        drop(other);
        assert!(array.get_mut().is_some());
    });
    assert_empty(&runtime);
}

#[test]
fn the_allocator_honours_a_layout() {
    let runtime = runtime(Options::new().checked(true));
    // SAFETY: the block is used within its layout, and freed with it.
    map(&runtime, 18, |shift| unsafe {
        let layout = Layout::from_size_align(33, 1 << shift).unwrap();
        let block = Allocator.alloc(layout);
        assert_eq!(block as usize % layout.align(), 0);
        block.write_bytes(1, 33);
        Allocator.dealloc(block, layout);
    });
    assert_empty(&runtime);
}
