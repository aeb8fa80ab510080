//! Small rows of a table, which the lanes that store them together keep in one object.
//!
//! A warp then makes one request and not 32, its rows lie side by side for whoever packs them, and
//! one update drops them all.

use crate::export::export;
use crate::layout::MemInfo;
use crate::meminfo::Object;
use crate::stages;
use crate::warp::Warp;

/// A larger row has an object of its own, which bounds what one live row keeps alive.
const SHARED_BYTES: u64 = 512;

/// What numba asks of an array's data.
const ALIGN: u32 = 32;

/// The widest store. Every row starts at a multiple of it, and has a whole number of them.
const UNIT: u64 = 16;

export! {
    /// Returns an object that the caller owns, and stores the address of `size` bytes in it that are
    /// the caller's alone. It returns null if memory has run out.
    fn NRT_stage_allocate_row(size: u64, data: *mut u64) -> *mut MemInfo {
        let size = size.saturating_add(UNIT - 1) / UNIT * UNIT;
        // Stats and checked mode must see each row.
        let shares = size <= SHARED_BYTES && !stages::is_watched();
        let (object, start) = if shares { shared(size as u32) } else { own(size) };
        *data = start;
        object.0
    }
}

#[inline(always)]
fn own(size: u64) -> (Object, u64) {
    let object = Object::with_data(size, ALIGN);
    // SAFETY: it is null, or new and seen by nobody.
    (object, unsafe { object.0.as_ref() }.map_or(0, |info| info.data))
}

#[inline(always)]
fn shared(size: u32) -> (Object, u64) {
    let lanes = Warp::here().all();
    let before = lanes.warp.sum_before(size);
    let total = lanes.share_last(before + size);
    let (mut object, mut start) = (Object::NULL, 0);
    if lanes.leads() {
        (object, start) = own(total.into());
        // SAFETY: as in `own`.
        if let Some(info) = unsafe { object.0.as_mut() } {
            info.refct = lanes.len().into();
        }
    }
    // The leader's acquire of the block and its writes come before any lane's use of it.
    lanes.warp.meet();
    let share = |word: u64| {
        u64::from(lanes.share((word >> 32) as u32)) << 32 | u64::from(lanes.share(word as u32))
    };
    (Object(share(object.0 as u64) as *mut MemInfo), share(start) + u64::from(before))
}
