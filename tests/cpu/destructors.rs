//! Objects that one module makes and another drops.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memsys::{Error, FaultKind, Options};
use memsys_kernels::abi::*;
use memsys_kernels::layout::DESTRUCTORS;

use crate::blocks::{assert_empty, runtime};

thread_local! {
    /// Set on the threads of the launch that drops.
    static DROPPING: Cell<bool> = const { Cell::new(false) };
}

/// The data is the next object. The number keeps two destructors from being merged into one.
unsafe extern "C" fn drop_next<const WEIGHT: u64>(next: *mut u8, _: u64, sum: u64) {
    assert!(!DROPPING.get());
    // SAFETY: the test passes a counter that outlives the object, which owns the next.
    unsafe {
        (*(sum as *const AtomicU64)).fetch_add(WEIGHT, Relaxed);
        NRT_decref(next.cast());
    }
}

#[test]
fn each_destructor_runs_once_as_its_own_module() {
    let (runtime, sum) = (runtime(Options::new()), AtomicU64::new(0));
    let chains: Vec<_> = (0..20_000).map(|_| AtomicU64::new(0)).collect();
    let dtors =
        [drop_next::<1> as *const (), drop_next::<1_000_000> as *const ()].map(|it| it as u64);
    // SAFETY: each object has one owner: its slot, and then the object before it.
    unsafe {
        for module in [0, 1, 0, 1] {
            runtime.launch_as(module as u64 + 1, 20_000, |thread| {
                let (head, info) = (&chains[thread as usize], sum.as_ptr() as u64);
                head.store(
                    NRT_MemInfo_new(head.load(Relaxed) as _, 0, dtors[module], info) as _,
                    Relaxed,
                );
            });
        }
        runtime.launch_as(3, 20_000, |thread| {
            DROPPING.set(true);
            NRT_decref(chains[thread as usize].load(Relaxed) as _);
        });
    }
    assert_eq!(sum.load(Relaxed), 0);
    runtime.check().unwrap();
    assert_eq!(sum.load(Relaxed), 40_000 * 1_000_001);
    assert_empty(&runtime);
}

#[test]
fn too_many_destructors_are_reported() {
    let runtime = runtime(Options::new());
    let register = |count: usize| {
        // SAFETY: no destructor runs, so any address will do for one.
        unsafe {
            runtime.launch_as(1, count as u32, |thread| {
                NRT_MemInfo_destroy(NRT_MemInfo_alloc_dtor(0, 0x1000 + 128 * u64::from(thread)))
            })
        };
        runtime.check()
    };
    register(DESTRUCTORS * 7 / 8).unwrap();
    let Err(Error::Fault(fault)) = register(DESTRUCTORS + 1) else { panic!("it was not reported") };
    assert_eq!(fault.kind, FaultKind::TooManyDestructors);
}
