//! Each fault of checked mode, planted.

use memsys::{Error, FaultKind, Options};
use memsys_kernels::abi::*;

use crate::blocks::{map, runtime};

/// Has thread 3 commit a fault with a block of each kind. `misuse` returns the pointer at fault.
fn plant(kind: FaultKind, words: &str, misuse: impl Fn(u64) -> *mut u8 + Sync) {
    for size in [32, 1001, 100_000] {
        let runtime = runtime(Options::new().checked(true));
        let address = map(&runtime, 4, |thread| (thread == 3).then(|| misuse(size) as u64))[3];
        let Err(Error::Fault(fault)) = runtime.check() else { panic!("{size} bytes") };
        assert_eq!((fault.kind, Some(fault.address), fault.thread), (kind, address, [3, 0, 0]));
        assert!(fault.to_string().contains(words), "{fault}");
        runtime.check().unwrap();
        assert_eq!(runtime.report().unwrap().live_bytes, 0);
    }
}

#[test]
fn double_free() {
    // SAFETY: checked mode refuses the second free.
    plant(FaultKind::DoubleFree, "double free", |size| unsafe {
        let block = NRT_Allocate(size);
        (0..2).for_each(|_| NRT_Free(block));
        block
    });
}

#[test]
fn double_free_of_a_run_whose_page_another_still_uses() {
    // SAFETY: checked mode refuses the second free.
    plant(FaultKind::DoubleFree, "double free", |_| unsafe {
        let mut blocks = [0; 64].map(|_| NRT_Allocate(40_000));
        blocks.sort_unstable();
        let shares =
            |at: &usize| blocks[*at].addr() >> 16 == (blocks[at - 1].addr() + 40_000) >> 16;
        let twice = blocks[(1..64).find(shares).unwrap()];
        (0..2).for_each(|_| NRT_Free(twice));
        blocks.into_iter().filter(|block| *block != twice).for_each(|block| NRT_Free(block));
        twice
    });
}

#[test]
fn foreign_pointer() {
    // SAFETY: a pointer from outside the heap is left alone.
    plant(FaultKind::ForeignPointer, "not from this heap", |size| unsafe {
        NRT_Free(size as *mut u8);
        size as *mut u8
    });
}

#[test]
fn interior_pointer() {
    // SAFETY: checked mode refuses the first free.
    plant(FaultKind::InteriorPointer, "middle of a block", |size| unsafe {
        let block = NRT_Allocate(size);
        NRT_Free(block.add(16));
        NRT_Free(block);
        block.add(16)
    });
}

#[test]
fn dead_object() {
    // SAFETY: the freed memory stays mapped, and nobody else takes it.
    plant(FaultKind::DeadObject, "dead object", |size| unsafe {
        let object = NRT_MemInfo_alloc(size);
        NRT_decref(object);
        assert_eq!((*object).size, 0xdede_dede_dede_dede);
        NRT_decref(object);
        object.cast()
    });
}

#[test]
fn overrun() {
    // SAFETY: the byte lies in the red zone.
    plant(FaultKind::Overrun, "past the end", |size| unsafe {
        let block = NRT_Allocate(size);
        block.add(size as usize).write(0);
        NRT_Free(block);
        block
    });
}
