//! The kernels through which the host controls a MemSys.
//!
//! They make up `memsys.ptx`, but for the first three, which are in `nrt.ptx` and so in every linked
//! module. Each takes a launch of one thread unless it says otherwise. In a module that was never
//! set, those that write a result write [`UNSET`], and the rest do nothing.

#![allow(non_snake_case, clippy::missing_safety_doc)]

use bytemuck::Zeroable;

use crate::layout::{Binding, Config, ErrorLog, MemInfo, SEGMENT_PAGES, WAITING_LISTS};
use crate::tables::{Heap, state};
use crate::{abi, errors, heap, meminfo, stats, sys};

/// The result of a control kernel in a module whose MemSys pointer was never set.
pub const UNSET: u64 = u64::MAX;

macro_rules! kernels {
    ($($(#[$doc:meta])* [$($file:literal),*] fn $name:ident($($arg:ident: $type:ty),*) $body:block)*) => {$(
        $(#[$doc])*
        #[cfg(all(target_arch = "nvptx64", any($(feature = $file),*)))]
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub unsafe extern "ptx-kernel" fn $name($($arg: $type),*) {
            // SAFETY: the launcher passes valid pointers and keeps to the kernel's description.
            unsafe { $body }
        }

        // On the CPU, and in a PTX file that it is no kernel of, it is a plain function.
        $(#[$doc])*
        #[cfg(not(all(target_arch = "nvptx64", any($(feature = $file),*))))]
        #[allow(unused_unsafe)]
        pub unsafe fn $name($($arg: $type),*) {
            // SAFETY: as above.
            unsafe { $body }
        }
    )*};
}

fn if_set<T>(work: impl FnOnce(Heap) -> T) -> Option<T> {
    let heap = Heap::bound();
    heap.is_set().then(|| work(heap))
}

fn total(counter: usize) -> u64 {
    if_set(|heap| stats::total(heap, counter)).unwrap_or(UNSET)
}

kernels! {
    /// Binds this module to a MemSys. Null, or one of another ABI version, leaves it unset.
    ["nrt", "control"] fn NRT_MemSys_set(memsys: *const Config) {
        let fits = !memsys.is_null() && (*memsys).abi_version == sys::abi_version();
        let binding = if fits { (*memsys).binding } else { Binding::zeroed() };
        // Only the host that attached the module knows its number.
        sys::bind(binding, if binding.state == sys::binding().state { sys::module() } else { 0 })
    }

    /// Gives up one reference, with this module's destructors at hand.
    ["nrt"] fn NRT_MemInfo_release(info: *mut MemInfo) {
        abi::NRT_decref(info)
    }

    /// Destroys the objects that wait for this module's destructors. Any 1-D launch, of one module
    /// at a time.
    ["nrt"] fn NRT_stage_drain() {
        if_set(|_| {
            let step = sys::thread_count().max(1) as usize;
            for list in (sys::thread_index()..WAITING_LISTS as u32).step_by(step) {
                meminfo::destroy_waiting(list);
            }
        });
    }

    /// Turns stats off and zeroes them.
    ["control"] fn NRT_MemSys_init() {
        if_set(|heap| {
            stats::switch(heap, false);
            stats::reset(heap);
        });
    }

    /// Turns stats on.
    ["control"] fn NRT_MemSys_enable_stats() {
        if_set(|heap| stats::switch(heap, true));
    }

    /// Turns stats off. The counters keep their values.
    ["control"] fn NRT_MemSys_disable_stats() {
        if_set(|heap| stats::switch(heap, false));
    }

    /// Writes 1 if stats are on, and 0 if they are off.
    ["control"] fn NRT_MemSys_stats_enabled(enabled: *mut u8) {
        *enabled = if_set(stats::enabled).map_or(UNSET as u8, u8::from)
    }

    /// Writes `alloc`, `free`, `mi_alloc` and `mi_free`.
    ["control"] fn NRT_MemSys_read(counts: *mut [u64; 4]) {
        *counts = core::array::from_fn(total)
    }

    /// Writes `alloc`.
    ["control"] fn NRT_MemSys_read_alloc(count: *mut u64) {
        *count = total(stats::ALLOC)
    }

    /// Writes `free`.
    ["control"] fn NRT_MemSys_read_free(count: *mut u64) {
        *count = total(stats::FREE)
    }

    /// Writes `mi_alloc`.
    ["control"] fn NRT_MemSys_read_mi_alloc(count: *mut u64) {
        *count = total(stats::MI_ALLOC)
    }

    /// Writes `mi_free`.
    ["control"] fn NRT_MemSys_read_mi_free(count: *mut u64) {
        *count = total(stats::MI_FREE)
    }

    /// Prints the counters, or that the module is unset.
    ["control"] fn NRT_MemSys_print() {
        match if_set(stats::enabled) {
            None => sys::print(c"memsys: this module's MemSys pointer was never set\n", &[]),
            Some(on) => sys::print(
                c"memsys: enabled %llu, alloc %llu, free %llu, mi_alloc %llu, mi_free %llu\n",
                &[on.into(), total(0), total(1), total(2), total(3)],
            ),
        }
    }

    /// Zeroes the counters and leaves them on or off.
    ["control"] fn memsys_reset_stats() {
        if_set(stats::reset);
    }

    /// Before stats go on, tells them of the blocks that are live already. Any 1-D launch.
    ["control"] fn memsys_count_live() {
        if_set(|heap| {
            let live = if stats::enabled(heap) { 0 } else { heap::live_share(heap) };
            if live != 0 {
                stats::tell_total(heap, live as i64);
            }
        });
    }

    /// Empties the heap, whose index the host has zeroed. Any 1-D launch, with no other kernel.
    ["control"] fn memsys_rebuild() {
        if_set(|heap| {
            let segments = (state!(heap, growth.frontier).load() as u32).div_ceil(SEGMENT_PAGES);
            for segment in (sys::thread_index()..segments).step_by(sys::thread_count().max(1) as usize) {
                heap.rebuild(segment);
            }
            if sys::thread_index() == 0 {
                heap.copy_frontier();
                stats::forget_live(heap);
            }
        });
    }

    /// Asks the host for some more segments, unless another kernel is doing so.
    ["control"] fn memsys_grow(segments: u64) {
        if_set(|heap| heap::grow_ahead(heap, heap::epoch(heap), segments as u32));
    }

    /// Retires some segments if they are all empty, and says so in the mailbox. Any 1-D launch, of
    /// which up to a warp takes part.
    ["control"] fn memsys_retire(first: u64, segments: u64) {
        if_set(|heap| heap.retire(first as u32, segments as u32));
    }

    /// Writes what has gone wrong, and forgets it.
    ["control"] fn memsys_take_errors(taken: *mut ErrorLog) {
        *taken = if_set(errors::take).unwrap_or(bytemuck::cast([UNSET; 6]))
    }
}
