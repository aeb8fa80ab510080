//! Refcounted objects.
//!
//! A count goes up relaxed, since only an owner can add an owner. It goes down with a release, and
//! whoever takes it to zero acquires, so every owner's use of the data happens before the
//! destructor. The value that the atomic returns decides who that is.

use core::mem::transmute;

use crate::export::export;
use crate::heap::{self, POISON, Remaining};
use crate::layout::{Destructor, Fault, MemInfo};
use crate::stats::{self, Kind};
use crate::sys::{Order::Release, Word};
use crate::tables::Heap;
use crate::warp::{Site, Warp};
use crate::{destructors, errors, stages};

// The stages of a count's rise and fall. `memsys.cuh` has the first two inline.
export! {
    fn NRT_inline_incref(info: *mut MemInfo) {
        Object(info).incref(Site::Inline)
    }

    /// Returns one if the caller must now destroy the object, and else zero.
    fn NRT_inline_decref(info: *mut MemInfo) -> u32 {
        Object(info).lower_count(Site::Inline).into()
    }

    fn NRT_stage_destroy(info: *mut MemInfo) -> Remaining {
        Object(info).try_finish()
    }

    /// The only function that calls destructors, by which the host's stack sizing knows them.
    fn NRT_stage_destroy_last(info: *mut MemInfo, remaining: Remaining) {
        Object(info).finish(remaining)
    }
}

/// The `dtor` of an object whose data is a block of its own. It is no address, so any module can
/// destroy the object after the one that made it is gone.
const VARSIZE: u64 = 1;

/// The `dtor` of an object whose data is scribbled on after the destructor in its `dtor_info`.
const SAFE: u64 = 2;

/// The `_safe` functions scribble on this much of the data.
const SCRIBBLE: u64 = 256;

const HEADER: u64 = size_of::<MemInfo>() as u64;

/// The address of a live MemInfo.
#[derive(Clone, Copy)]
pub(crate) struct Object(pub(crate) *mut MemInfo);

/// A MemInfo at the start of a block, which lets its fields be written 16 bytes at a time.
#[repr(C, align(16))]
struct Aligned([u64; 2]);

impl Object {
    pub(crate) const NULL: Self = Self(core::ptr::null_mut());

    /// An object with `size` bytes of data after it in one block, at a multiple of `align`.
    #[inline(always)]
    pub(crate) fn with_data(size: u64, align: u32) -> Self {
        let align = u64::from(if matches!(align, 0 | 1 | 2 | 4 | 8) { 16 } else { align });
        // Blocks are aligned to 16, so the first 48 bytes end at a multiple of 16.
        let front = if align.is_power_of_two() { 32 + align } else { HEADER + align - 1 };
        let block = stages::allocate(size.saturating_add(front), Kind::Object);
        let last = block + HEADER + align - 1;
        let past =
            if align.is_power_of_two() { last & (align - 1) } else { remainder(last, align) };
        Self::in_block(block, last - past, size, 0, 0)
    }

    /// An object for data that lies elsewhere.
    #[inline(always)]
    pub(crate) fn over(data: u64, size: u64, dtor: u64, info: u64) -> Self {
        Self::in_block(stages::allocate(HEADER, Kind::Object), data, size, dtor, info)
    }

    #[inline(always)]
    fn in_block(block: u64, data: u64, size: u64, dtor: u64, info: u64) -> Self {
        if block != 0 {
            let fields = block as *mut Aligned;
            // SAFETY: the block is new, aligned to 16 and at least a MemInfo long.
            unsafe {
                fields.write(Aligned([1, dtor]));
                fields.add(1).write(Aligned([info, data]));
                (*fields.cast::<MemInfo>()).size = size;
            }
        }
        Self(block as *mut MemInfo)
    }

    /// An object whose data is a block of its own. `each` is zero or a `void (void *data)`.
    #[inline(always)]
    pub(crate) fn varsize(size: u64, each: u64) -> Self {
        let data = stages::allocate(size, Kind::Raw);
        let object = if data == 0 { Self::NULL } else { Self::over(data, size, VARSIZE, each) };
        if object.0.is_null() {
            // SAFETY: the block is zero, or new and seen by nobody.
            unsafe { stages::free(data, Kind::Raw) };
        }
        object
    }

    /// Fills the start of a new object's data with 0xCB, and has it poisoned after its destructor.
    ///
    /// # Safety
    /// The object must be null, or new from [`with_data`](Self::with_data).
    #[inline(always)]
    pub(crate) unsafe fn made_safe(self) -> Self {
        // SAFETY: nobody else has the object, whose data is `size` bytes.
        unsafe {
            if let Some(info) = self.0.as_mut() {
                scribble(info.data, info.size, 0xcb);
                (info.dtor, info.dtor_info) = (SAFE, info.dtor);
            }
        }
        self
    }

    /// Makes a MemInfo with one owner in memory that the caller has.
    ///
    /// # Safety
    /// The memory must be writable, and the start of a block if the count will reach zero.
    #[inline(always)]
    pub(crate) unsafe fn init(self, data: u64, size: u64, dtor: u64, dtor_info: u64) {
        // SAFETY: the caller answers for the memory.
        unsafe { self.0.write(MemInfo { refct: 1, dtor, dtor_info, data, size }) };
        stats::initialised(Heap::bound());
    }

    /// # Safety
    /// The object must be in global memory.
    #[inline(always)]
    pub(crate) unsafe fn count(self) -> Word {
        // SAFETY: the count is the first field.
        unsafe { Word::at(self.0 as u64) }
    }

    /// Adds an owner.
    ///
    /// # Safety
    /// The caller must be an owner, as for every method below.
    #[inline(always)]
    pub(crate) unsafe fn incref(mut self, site: Site) {
        self.0 = site.address(self.0 as u64) as _;
        Warp::briefly(
            site,
            #[inline(always)]
            |warp| {
                let owners = warp.if_unanimous(self.0 as u64);
                if owners.leads() {
                    // SAFETY: an owner keeps it alive.
                    unsafe { self.count() }.add(owners.len().into());
                }
                // The leader's update is before any that a peer makes next.
                warp.meet();
            },
        )
    }

    /// Gives up the caller's ownership, and destroys the object if that was the last.
    #[inline(always)]
    pub(crate) unsafe fn decref(self) {
        // SAFETY: the caller was an owner, and then has the object alone.
        unsafe {
            if self.lower_count(Site::Runtime) {
                let remaining = NRT_stage_destroy(self.0);
                if remaining != Remaining::Nothing {
                    NRT_stage_destroy_last(self.0, remaining)
                }
            }
        }
    }

    /// Gives up the caller's ownership, and says whether the caller must now destroy the object.
    #[inline(always)]
    unsafe fn lower_count(mut self, site: Site) -> bool {
        self.0 = site.address(self.0 as u64) as _;
        let owners = Warp::briefly(
            site,
            #[inline(always)]
            |warp| {
                // The leader's release covers its peers' writes.
                warp.meet();
                let owners = warp.if_unanimous(self.0 as u64);
                if owners.leads() { i64::from(owners.len()) } else { 0 }
            },
        );
        // SAFETY: an owner keeps it alive until this update.
        owners != 0 && unsafe { self.count() }.fetch_sub(owners as u64, Release) as i64 <= owners
    }

    /// The first stage of destroying an object whose count the caller took to zero, which is all
    /// of it for a small one with no destructor.
    #[inline(always)]
    pub(crate) unsafe fn try_finish(self) -> Remaining {
        // SAFETY: nobody else has the object. The load acquires every owner's release.
        unsafe {
            if self.count().acquire() != 0 || (*self.0).dtor != 0 {
                return Remaining::All;
            }
            heap::try_free(self.0 as u64, Kind::Object, Site::Runtime)
        }
    }

    /// The last stage. A count below zero, which is what poison and a destroyed object's count
    /// turn into, is a fault.
    #[inline(always)]
    pub(crate) unsafe fn finish(self, remaining: Remaining) {
        // SAFETY: as above. Once the first page of a run is freed, the object is not read.
        unsafe {
            if remaining == Remaining::Tail {
                stages::NRT_stage_free_last(self.0 as u64, Kind::Object, remaining);
            } else if self.count().load() != 0 {
                errors::fault(Fault::DeadObject, self.0 as u64);
            } else if self.destructor() == 0
                || !destructors::defer(self.0 as u64, self.destructor())
            {
                self.run_destructor();
                self.destroy();
            }
        }
    }

    /// The address of the code that runs before the object goes, or zero.
    #[inline(always)]
    unsafe fn destructor(self) -> u64 {
        // SAFETY: the caller has the object.
        let MemInfo { dtor, dtor_info, .. } = unsafe { *self.0 };
        if matches!(dtor, VARSIZE | SAFE) { dtor_info } else { dtor }
    }

    /// Each level of nested destructors has this frame on the stack, so the fields are read again
    /// after the call rather than kept.
    #[inline(always)]
    unsafe fn run_destructor(self) {
        // SAFETY: the last owner calls this, and whoever set `dtor` and `dtor_info` promised
        // functions of these types.
        unsafe {
            let MemInfo { dtor, dtor_info, data, size, .. } = *self.0;
            match (self.destructor(), dtor) {
                (0, _) => {}
                (each, VARSIZE) => transmute::<u64, unsafe extern "C" fn(u64)>(each)(data),
                (code, _) => {
                    let info = if dtor == SAFE { 0 } else { dtor_info };
                    transmute::<u64, Destructor>(code)(data as *mut u8, size, info)
                }
            }
            match (*self.0).dtor {
                VARSIZE => stages::free((*self.0).data, Kind::Raw),
                SAFE => scribble((*self.0).data, (*self.0).size, POISON as u8),
                _ => {}
            }
        }
    }

    /// Runs the destructor and frees the object, whatever its count.
    #[inline(always)]
    pub(crate) unsafe fn call_dtor(self) {
        // SAFETY: the caller is the last owner.
        unsafe {
            self.count().store(0);
            NRT_stage_destroy_last(self.0, Remaining::All)
        }
    }

    /// Frees the object without running its destructor.
    #[inline(always)]
    pub(crate) unsafe fn destroy(self) {
        // SAFETY: an object is the start of its block.
        unsafe { stages::free(self.0 as u64, Kind::Object) }
    }

    /// Gives a varsize object a new block of `size` bytes, and returns it. With `keep`, the
    /// contents move and the old block is freed. On failure nothing changes.
    #[inline(always)]
    pub(crate) unsafe fn resize(self, size: u64, keep: bool) -> u64 {
        // SAFETY: the caller owns the object and its data, and the new block holds `size` bytes.
        unsafe {
            let (old, old_size) = ((*self.0).data, (*self.0).size);
            let new = if (*self.0).dtor == VARSIZE { stages::allocate(size, Kind::Raw) } else { 0 };
            if new != 0 {
                ((*self.0).data, (*self.0).size) = (new, size);
                if keep && old != 0 {
                    copy(old, new, old_size.min(size));
                    stages::free(old, Kind::Raw);
                }
            }
            new
        }
    }

    /// Frees a block that a varsize object has or had as its data.
    #[inline(always)]
    pub(crate) unsafe fn free_data(self, data: u64) {
        // SAFETY: the caller owns the object and the block.
        unsafe {
            if (*self.0).data == data {
                (*self.0).data = 0;
            }
            stages::free(data, Kind::Raw);
        }
    }
}

/// Out of line, since a 64-bit division is long and only odd alignments need one.
#[inline(never)]
fn remainder(value: u64, divisor: u64) -> u64 {
    value.checked_rem(divisor).unwrap_or(0)
}

/// Destroys the objects of one waiting list whose destructors are in the calling module.
///
/// # Safety
/// No other module may be doing this.
#[inline(always)]
pub(crate) unsafe fn destroy_waiting(list: u32) {
    let object = |address| Object(address as *mut MemInfo);
    // SAFETY: a listed object has no owner but its list.
    unsafe { destructors::drain(list, |at| object(at).destructor(), |at| object(at).call_dtor()) }
}

#[inline(never)]
unsafe fn scribble(data: u64, size: u64, byte: u8) {
    for at in 0..size.min(SCRIBBLE) {
        // SAFETY: the caller owns `size` bytes at `data`.
        unsafe { ((data + at) as *mut u8).write_volatile(byte) };
    }
}

/// Copies between the starts of two blocks.
#[inline(always)]
pub(crate) unsafe fn copy(from: u64, to: u64, len: u64) {
    // SAFETY: both blocks are aligned to 16 and hold `len` bytes.
    unsafe {
        for at in (0..len & !7).step_by(8) {
            ((to + at) as *mut u64).write_volatile(((from + at) as *const u64).read());
        }
        for at in len & !7..len {
            ((to + at) as *mut u8).write_volatile(((from + at) as *const u8).read());
        }
    }
}
