//! Reports of a heap or a pool, and leak checks, which compare two.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::ptr::null_mut;

use runtime::internal::driver::sys::CUstream;
use runtime::internal::settings::Bytes;

use crate::pool::{memsys_pool, with_pool};
use crate::status::{Failure, given, guard, memsys_status};
use crate::{memsys_runtime, with};

/// How many sizes the message of a leak lists.
const SIZES_LISTED: usize = 16;

/// The live blocks of one size.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct memsys_size {
    /// In a heap, the size of a whole block. In a pool, the size that was requested.
    pub bytes: u64,
    /// How many are live.
    pub count: u64,
}

/// A heap or a pool at one moment. Only the library makes one, and later releases may add fields.
#[repr(C)]
pub struct memsys_report {
    /// The device memory that it holds.
    pub mapped_bytes: u64,
    /// The most that `mapped_bytes` may be.
    pub limit_bytes: u64,
    /// The bytes of the live blocks.
    pub live_bytes: u64,
    /// The number of live blocks.
    pub live_blocks: u64,
    /// The longest stretch of free memory.
    pub largest_free_bytes: u64,
    /// Each size that has live blocks, smallest first.
    pub sizes: *const memsys_size,
    /// The number of those sizes.
    pub size_count: usize,
    /// A description for people.
    pub text: *const c_char,
}

/// A report, with what it points to.
#[repr(C)]
struct Owned {
    report: memsys_report,
    sizes: Vec<memsys_size>,
    text: CString,
}

fn publish(
    [mapped_bytes, limit_bytes, largest_free_bytes]: [u64; 3],
    sizes: Vec<memsys_size>,
    text: String,
) -> *mut memsys_report {
    let (live_blocks, live_bytes) = totals(&sizes);
    let text = CString::new(text).unwrap_or_default();
    let report = memsys_report {
        mapped_bytes,
        limit_bytes,
        live_bytes,
        live_blocks,
        largest_free_bytes,
        sizes: sizes.as_ptr(),
        size_count: sizes.len(),
        text: text.as_ptr(),
    };
    Box::into_raw(Box::new(Owned { report, sizes, text })).cast()
}

/// The blocks and their bytes.
fn totals(sizes: &[memsys_size]) -> (u64, u64) {
    (sizes.iter().map(|it| it.count).sum(), sizes.iter().map(|it| it.count * it.bytes).sum())
}

fn heap_sizes(report: &runtime::Report) -> Vec<memsys_size> {
    report
        .classes
        .iter()
        .map(|it| memsys_size { bytes: it.block_bytes, count: it.blocks })
        .collect()
}

fn pool_sizes(pool: &memsys_pool) -> Vec<memsys_size> {
    let mut counts = BTreeMap::new();
    pool.sizes().into_iter().for_each(|bytes| *counts.entry(bytes).or_default() += 1);
    counts.into_iter().map(|(bytes, count)| memsys_size { bytes, count }).collect()
}

/// Fails if `now` has more blocks of some size than `since`.
///
/// # Safety
/// `since` must be null, or a report that the library made.
unsafe fn check_leaks(
    mut now: Vec<memsys_size>,
    since: *const memsys_report,
) -> Result<(), Failure> {
    // SAFETY: such a report's pointer and count are those of its vector.
    let before =
        unsafe { since.as_ref().map(|it| std::slice::from_raw_parts(it.sizes, it.size_count)) };
    let before = before.unwrap_or_default();
    now.retain_mut(|size| {
        let earlier = before.binary_search_by_key(&size.bytes, |it| it.bytes);
        size.count = size.count.saturating_sub(earlier.map_or(0, |at| before[at].count));
        size.count > 0
    });
    let (blocks, bytes) = totals(&now);
    if blocks == 0 {
        return Ok(());
    }
    let listed = now.iter().rev().take(SIZES_LISTED);
    let mut list: Vec<_> = listed.map(|it| format!("{} of {} bytes", it.count, it.bytes)).collect();
    if now.len() > SIZES_LISTED {
        list.push("and smaller ones".into());
    }
    let noun = if blocks == 1 { "block" } else { "blocks" };
    Err(Failure::leak(format!("{blocks} {noun} leaked ({}): {}", Bytes(bytes), list.join(", "))))
}

/// Waits for `stream`, and describes the heap. It needs no stats, and is exact if no kernel is
/// using the heap. Give the result to `memsys_report_destroy`. On failure `*report` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_get_report(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    report: *mut *mut memsys_report,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        crate::write_unless_null(report, null_mut());
        with(runtime, stream, |this, stream| {
            let (report, it) = (given("report", report)?, this.runtime.report(&stream)?);
            let bytes = [it.mapped_bytes, it.limit_bytes, it.largest_free_bytes];
            report.write(publish(bytes, heap_sizes(&it), it.to_string()));
            Ok(())
        })
    }
}

/// Likewise for a pool. It waits for the context's work if buffers were freed with no stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_get_report(
    pool: *mut memsys_pool,
    report: *mut *mut memsys_report,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        crate::write_unless_null(report, null_mut());
        with_pool(pool, |this| {
            let (report, it) = (given("report", report)?, this.drained()?.report());
            let bytes = [it.mapped_bytes, it.limit_bytes, it.largest_free_bytes];
            report.write(publish(bytes, pool_sizes(this), it.to_string()));
            Ok(())
        })
    }
}

/// Frees a report. It takes null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_report_destroy(report: *mut memsys_report) {
    guard(|| {
        // SAFETY: `publish` leaked the box that starts with this report.
        drop((!report.is_null()).then(|| unsafe { Box::from_raw(report.cast::<Owned>()) }));
        Ok(())
    });
}

/// Does what `memsys_check` does. Then it gives `MEMSYS_LEAK` if the heap has more blocks of some
/// size than its report `since` had, or with a null `since`, any block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_check_leaks(
    runtime: *mut memsys_runtime,
    stream: CUstream,
    since: *const memsys_report,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe {
        with(runtime, stream, |this, stream| {
            this.runtime.check(&stream)?;
            check_leaks(heap_sizes(&this.runtime.report(&stream)?), since)
        })
    }
}

/// Gives `MEMSYS_LEAK` if the pool has more buffers of some size than its report `since` had, or
/// with a null `since`, any buffer. It waits for nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pool_check_leaks(
    pool: *mut memsys_pool,
    since: *const memsys_report,
) -> memsys_status {
    // SAFETY: the arguments are null or valid.
    unsafe { with_pool(pool, |this| check_leaks(pool_sizes(this), since)) }
}
