//! Packing a table of rows, which kernels made, into two buffers of a pool.

use std::ffi::c_void;
use std::num::NonZeroU64;
use std::ptr::null_mut;

use runtime::cuda::{self, Context, Stream};
use runtime::internal::driver::sys::{CUresult, CUstream};
use runtime::internal::ragged::{Packer, Rows};

use crate::pool::memsys_pool;
use crate::status::{Failure, given, memsys_status};
use crate::{memsys_runtime, with, write_unless_null};

/// Rows one after another, in device memory. Row `i` is the items from `offsets[i]` up to
/// `offsets[i + 1]`. Free both buffers into the pool that they came from.
#[repr(C)]
pub struct memsys_packed {
    /// One more than there are rows. The first is zero.
    pub offsets: *mut u64,
    /// The items, or null if there are none.
    pub values: *mut c_void,
    /// How many items there are.
    pub items: u64,
}

/// A buffer that goes back to its pool unless the caller gets it.
struct Pending<'a>(&'a memsys_pool, *mut c_void);

impl<'a> Pending<'a> {
    fn new(pool: &'a memsys_pool, bytes: u64, stream: &Stream) -> Result<Self, Failure> {
        Ok(Self(pool, pool.alloc(bytes as usize, 0, Some(stream))?))
    }

    fn address(&self) -> u64 {
        self.1 as u64
    }

    fn hand_over(mut self) -> *mut c_void {
        std::mem::replace(&mut self.1, null_mut())
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        drop(self.0.free(self.1, None));
    }
}

/// A kernel that read a bad table would end the context.
fn check_table(context: &Context, rows: *const c_void) -> Result<(), Failure> {
    if !given("rows", rows.cast_mut())?.cast::<u64>().is_aligned() {
        return Err(Failure::invalid(format!("rows, {rows:p}, is not aligned to 8")));
    }
    match context.check_address(rows as u64, "table of rows") {
        Err(cuda::Error::Call { code: CUresult::CUDA_ERROR_INVALID_VALUE, .. }) => {
            Err(Failure::invalid(format!("rows, {rows:p}, is not device memory")))
        }
        checked => Ok(checked?),
    }
}

impl memsys_runtime {
    fn packer(&self) -> Result<&Packer, Failure> {
        if let Some(packer) = self.packer.get() {
            return Ok(packer);
        }
        let packer = Packer::new(self.runtime.context())?;
        Ok(self.packer.get_or_init(|| packer))
    }

    /// # Safety
    /// The table and its rows must be as [`Packer`] asks.
    unsafe fn pack(
        &self,
        pool: &memsys_pool,
        rows: &Rows,
        item_bytes: u64,
        stream: &Stream,
    ) -> Result<memsys_packed, Failure> {
        let context = self.runtime.context();
        if context.is_capturing(stream)? {
            return Err(runtime::Error::Capturing.into());
        }
        let (packer, mut items) = (self.packer()?, 0);
        let offsets = Pending::new(pool, rows.count().saturating_add(1).saturating_mul(8), stream)?;
        // SAFETY: the caller answers for the rows, and each buffer has the size that is asked for.
        unsafe {
            packer.offsets(rows, offsets.address(), stream)?;
            // Before the copy, which while it waits would keep the heap from growing.
            self.runtime.check(stream)?;
            let last = offsets.address() + 8 * rows.count();
            context.read(last, std::slice::from_mut(&mut items), stream)?;
            let values = Pending::new(pool, item_bytes.saturating_mul(items), stream)?;
            packer.gather(rows, offsets.address(), values.address(), items, stream)?;
            Ok(memsys_packed {
                offsets: offsets.hand_over().cast(),
                values: values.hand_over(),
                items,
            })
        }
    }
}

/// Copies rows into offsets and values from `pool`. `rows` is `count` `NRT_MemInfo*`, or
/// `memsys::shared_ptr`, in device memory. A row is as many whole items of `item_bytes` as its
/// MemInfo's size holds, and null is an empty one.
///
/// It waits for `stream` to learn the total, and fails as `memsys_check` does, so a row that could
/// not be allocated does not pass for an empty one. The copy is then queued on `stream`, and the
/// rows, which stay the caller's, must last until it has run. On failure `*packed` is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memsys_pack_rows(
    runtime: *mut memsys_runtime,
    pool: *mut memsys_pool,
    rows: *const c_void,
    count: usize,
    item_bytes: usize,
    stream: CUstream,
    packed: *mut memsys_packed,
) -> memsys_status {
    // SAFETY: the arguments are null or valid, and the comment above asks the rest.
    unsafe {
        write_unless_null(
            packed,
            memsys_packed { offsets: null_mut(), values: null_mut(), items: 0 },
        );
        with(runtime, stream, |this, stream| {
            let (packed, pool) = (given("packed", packed)?, &*given("pool", pool)?);
            let item_bytes = NonZeroU64::new(item_bytes as u64);
            let item_bytes = item_bytes.ok_or_else(|| Failure::invalid("item_bytes is zero"))?;
            if pool.context().id() != stream.context().id() {
                return Err(cuda::Error::ForeignContext("pool").into());
            }
            if count > 0 {
                check_table(stream.context(), rows)?;
            }
            let rows = Rows::of_meminfos(rows as u64, count as u64, item_bytes);
            packed.write(this.pack(pool, &rows, item_bytes.get(), &stream)?);
            Ok(())
        })
    }
}
