//! All the inline PTX.
//!
//! `core::sync::atomic` is no use here: LLVM drops the ordering of its read-modify-writes, and
//! gives its loads and fences the slow system scope.

use core::arch::asm;

use super::{Hint, HostWord, Order, Word};
use crate::layout::{ABI_VERSION, Binding, Bindings, SHARDS};

macro_rules! read_modify_write {
    ($($name:ident = $op:literal;)*) => {$(
        #[inline(always)]
        pub(crate) fn $name(self, value: u64, order: Order) -> u64 {
            let old;
            macro_rules! with {
                ($order:literal) => {
                    asm!(
                        concat!("atom.", $order, ".gpu.global.", $op, " {}, [{}], {};"),
                        out(reg64) old, in(reg64) self.0, in(reg64) value, options(nostack),
                    )
                };
            }
            // SAFETY: `at` was promised a valid address.
            unsafe {
                match order {
                    Order::Relaxed => with!("relaxed"),
                    Order::Acquire => with!("acquire"),
                    Order::Release => with!("release"),
                }
            }
            old
        }
    )*};
}

/// Relaxed updates that return nothing, so the thread does not wait for them.
macro_rules! reductions {
    ($($name:ident = $op:literal;)*) => {$(
        #[inline(always)]
        pub(crate) fn $name(self, value: u64) {
            // SAFETY: `at` was promised a valid address.
            unsafe {
                asm!(
                    concat!("red.relaxed.gpu.global.", $op, " [{}], {};"),
                    in(reg64) self.0, in(reg64) value, options(nostack),
                )
            }
        }
    )*};
}

macro_rules! accesses {
    ($($load:ident = $ld:literal, $store:ident = $st:literal, $type:ty, $reg:ident;)*) => {$(
        #[inline(always)]
        pub(crate) fn $load(self) -> $type {
            let value;
            // SAFETY: `at` was promised a valid address.
            unsafe {
                asm!(concat!($ld, " {}, [{}];"), out($reg) value, in(reg64) self.0, options(nostack))
            }
            value
        }

        #[inline(always)]
        pub(crate) fn $store(self, value: $type) {
            // SAFETY: `at` was promised a valid address.
            unsafe {
                asm!(concat!($st, " [{}], {};"), in(reg64) self.0, in($reg) value, options(nostack))
            }
        }
    )*};
}

impl Word {
    accesses! {
        load = "ld.relaxed.gpu.global.u64", store = "st.relaxed.gpu.global.u64", u64, reg64;
        acquire = "ld.acquire.gpu.global.u64", release = "st.release.gpu.global.u64", u64, reg64;
    }

    read_modify_write! {
        fetch_add = "add.u64";
        fetch_or = "or.b64";
        fetch_and = "and.b64";
        swap = "exch.b64";
    }

    reductions! {
        add = "add.u64";
        and = "and.b64";
        or = "or.b64";
        max = "max.u64";
    }

    /// Stores `new` if the word holds `expected`, and says whether it did. It acquires.
    #[inline(always)]
    pub(crate) fn claim(self, expected: u64, new: u64) -> bool {
        let old: u64;
        // SAFETY: `at` was promised a valid address.
        unsafe {
            asm!(
                "atom.acquire.gpu.global.cas.b64 {}, [{}], {}, {};",
                out(reg64) old, in(reg64) self.0, in(reg64) expected, in(reg64) new,
                options(nostack),
            )
        }
        old == expected
    }
}

impl Hint {
    accesses! {
        load = "ld.relaxed.gpu.global.u32", store = "st.relaxed.gpu.global.u32", u32, reg32;
    }

    #[inline(always)]
    pub(crate) fn swap(self, value: u32) -> u32 {
        let old;
        // SAFETY: `at` was promised a valid address.
        unsafe {
            asm!(
                "atom.relaxed.gpu.global.exch.b32 {}, [{}], {};",
                out(reg32) old, in(reg64) self.0, in(reg32) value, options(nostack),
            )
        }
        old
    }

    /// Loads this hint and the next.
    ///
    /// # Safety
    /// That must be one too, and this one be aligned to eight.
    #[inline(always)]
    pub(crate) unsafe fn load_pair(self) -> [u32; 2] {
        let (first, second);
        // SAFETY: the caller answers for the second, and `at` was promised the first.
        unsafe {
            asm!(
                "ld.relaxed.gpu.global.v2.u32 {{{}, {}}}, [{}];",
                out(reg32) first, out(reg32) second, in(reg64) self.0, options(nostack),
            )
        }
        [first, second]
    }
}

impl HostWord {
    accesses! {
        load = "ld.acquire.sys.global.u64", store = "st.release.sys.global.u64", u64, reg64;
    }
}

/// Makes the thread's next relaxed writes release its earlier ones.
#[inline(always)]
pub(crate) fn fence() {
    // SAFETY: a fence touches no memory.
    unsafe { asm!("fence.acq_rel.gpu;", options(nostack)) }
}

/// Waits until the thread's earlier writes, those to host memory too, are complete.
#[inline(always)]
pub(crate) fn fence_system() {
    // SAFETY: a fence touches no memory.
    unsafe { asm!("fence.acq_rel.sys;", options(nostack)) }
}

/// Zeroes `len` bytes at `address`. Both are multiples of 16.
///
/// # Safety
/// The range must be global memory that nobody else is using.
#[inline(always)]
pub(crate) unsafe fn zero(address: u64, len: u32) {
    for offset in (0..len).step_by(16) {
        let at = address + u64::from(offset);
        // SAFETY: the caller answers for the range.
        unsafe { asm!("st.global.v2.u64 [{}], {{0, 0}};", in(reg64) at, options(nostack)) }
    }
}

// Rust cannot say `.visible .global` of a variable that only inline PTX reads. It is not `.const`
// because `NRT_MemSys_set` writes it. Its name ends in the ABI version, so that code inlined from
// another version fails to link.
#[cfg(any(feature = "nrt", feature = "control"))]
core::arch::global_asm!(
    ".visible .global .align 128 .b8 NRT_binding_{version}[{size}];",
    ".visible .global .align 8 .u64 NRT_abi_version = {version};",
    size = const size_of::<Bindings>(),
    version = const ABI_VERSION,
);

#[cfg(not(any(feature = "nrt", feature = "control", feature = "ragged")))]
core::arch::global_asm!(
    ".extern .global .align 128 .b8 NRT_binding_{}[{}];",
    const ABI_VERSION,
    const size_of::<Bindings>(),
);

/// The address of one copy of the binding.
#[inline(always)]
fn binding_address(copy: u32) -> u64 {
    let first: u64;
    // SAFETY: the variable is declared above.
    unsafe {
        asm!(
            "mov.u64 {}, NRT_binding_{};",
            out(reg64) first, const ABI_VERSION, options(nostack, nomem, pure),
        )
    }
    first + u64::from(copy % SHARDS as u32 * (size_of::<Bindings>() / SHARDS) as u32)
}

/// This module's binding: all zero until the host or `NRT_MemSys_set` writes it.
#[inline(always)]
pub(crate) fn binding() -> Binding {
    let at = binding_address(sm());
    let [state, data, ranges, tables]: [u64; 4];
    // SAFETY: the copy lies in the variable, which does not change while a kernel uses the heap.
    unsafe {
        asm!(
            "ld.global.nc.v2.u64 {{{}, {}}}, [{}];",
            out(reg64) state, out(reg64) ranges, in(reg64) at, options(nostack, nomem, pure),
        );
        asm!(
            "ld.global.nc.v2.u64 {{{}, {}}}, [{}+16];",
            out(reg64) data, out(reg64) tables, in(reg64) at, options(nostack, nomem, pure),
        );
    }
    bytemuck::cast([state, ranges, data, tables])
}

/// The host's number for this module, or zero.
#[inline(always)]
pub(crate) fn module() -> u64 {
    let at = binding_address(sm());
    let module;
    // SAFETY: as in `binding`.
    unsafe {
        asm!(
            "ld.global.nc.u64 {}, [{}+32];",
            out(reg64) module, in(reg64) at, options(nostack, nomem, pure),
        )
    }
    module
}

/// Sets this module's binding and its number.
///
/// # Safety
/// It must be all zero or describe a live MemSys, and no kernel may be using the old one.
#[inline(always)]
pub(crate) unsafe fn bind(binding: Binding, module: u64) {
    let [a, b, c, d]: [u64; 4] = bytemuck::cast(binding);
    for copy in 0..SHARDS as u32 {
        // SAFETY: the copy lies in the variable.
        unsafe {
            asm!(
                "st.global.v2.u64 [{at}], {{{}, {}}};",
                "st.global.v2.u64 [{at}+16], {{{}, {}}};",
                "st.global.u64 [{at}+32], {};",
                in(reg64) a, in(reg64) b, in(reg64) c, in(reg64) d, in(reg64) module,
                at = in(reg64) binding_address(copy), options(nostack),
            )
        }
    }
}

/// The ABI version of this module. Reading the variable keeps linkers from dropping it.
#[inline(always)]
pub(crate) fn abi_version() -> u64 {
    let version;
    // SAFETY: the variable is defined above.
    unsafe { asm!("ld.global.u64 {}, [NRT_abi_version];", out(reg64) version, options(nostack)) }
    version
}

macro_rules! register {
    ($name:literal) => {{
        let value: u32;
        // SAFETY: reading a special register has no effect.
        unsafe {
            asm!(concat!("mov.u32 {}, %", $name, ";"), out(reg32) value, options(nostack, nomem))
        }
        value
    }};
}

/// The thread's place in its warp.
#[inline(always)]
pub fn lane() -> u32 {
    register!("laneid")
}

/// The lanes before this one.
#[inline(always)]
pub(crate) fn lower_lanes() -> u32 {
    register!("lanemask_lt")
}

/// The multiprocessor that runs the thread. It can change, so it is only a hint.
#[inline(always)]
pub fn sm() -> u32 {
    register!("smid")
}

/// The warp's place on its multiprocessor; also only a hint.
#[inline(always)]
pub(crate) fn warp_slot() -> u32 {
    register!("warpid")
}

/// The thread's index in its block.
#[inline(always)]
pub(crate) fn thread() -> [u32; 3] {
    [register!("tid.x"), register!("tid.y"), register!("tid.z")]
}

/// The block's index in its grid.
#[inline(always)]
pub(crate) fn block() -> [u32; 3] {
    [register!("ctaid.x"), register!("ctaid.y"), register!("ctaid.z")]
}

/// The threads of a block.
#[inline(always)]
pub(crate) fn block_size() -> [u32; 3] {
    [register!("ntid.x"), register!("ntid.y"), register!("ntid.z")]
}

/// The blocks of the grid.
#[inline(always)]
pub(crate) fn grid_size() -> [u32; 3] {
    [register!("nctaid.x"), register!("nctaid.y"), register!("nctaid.z")]
}

/// The thread's index in a one-dimensional launch.
#[inline(always)]
pub fn thread_index() -> u32 {
    register!("ctaid.x") * register!("ntid.x") + register!("tid.x")
}

/// The threads of a one-dimensional launch.
#[inline(always)]
pub fn thread_count() -> u32 {
    register!("nctaid.x") * register!("ntid.x")
}

/// Nanoseconds on a clock that the whole GPU shares.
#[inline(always)]
pub fn now() -> u64 {
    let time;
    // SAFETY: reading a special register has no effect.
    unsafe { asm!("mov.u64 {}, %globaltimer;", out(reg64) time, options(nostack)) }
    time
}

/// Lets others run for about `nanoseconds`.
#[inline(always)]
pub(crate) fn pause(nanoseconds: u32) {
    // SAFETY: sleeping touches no memory.
    unsafe { asm!("nanosleep.u32 {};", in(reg32) nanoseconds, options(nostack)) }
}

/// Ends the kernel with an error.
pub fn trap() -> ! {
    // SAFETY: a trap does not return.
    unsafe { asm!("trap;", options(noreturn)) }
}

/// Prints `format`, whose conversions each take one of `values`.
pub(crate) fn print(format: &core::ffi::CStr, values: &[u64]) {
    unsafe extern "C" {
        fn vprintf(format: *const core::ffi::c_char, values: *const u64) -> i32;
    }
    // SAFETY: the driver supplies `vprintf`, and callers pass a value for each conversion.
    unsafe { vprintf(format.as_ptr(), values.as_ptr()) };
}

/// The lanes that are running this instruction together.
#[inline(always)]
pub fn active() -> u32 {
    let lanes;
    // SAFETY: it only reads the warp's state.
    unsafe { asm!("activemask.b32 {};", out(reg32) lanes, options(nostack)) }
    lanes
}

/// `lanes`, in a form that ptxas cannot trace to [`active`].
///
/// ptxas 13.0 takes such a mask to be the same in every lane, and then tests only one lane's for
/// divergence. On an H200, with several parts of a warp inside one function, ballots after a
/// branch then lost votes. Any other mask gets a full test, except in a recursive function.
#[inline(always)]
pub(crate) fn opaque(lanes: u32) -> u32 {
    lanes & (register!("lanemask_lt") | register!("lanemask_ge"))
}

/// `address`, in a form that ptxas takes to differ between lanes.
///
/// ptxas makes one update of a whole warp's if it takes their address to be the same. It wrongly
/// does so for one that a callee has stored in the kernel's frame, which is how numba returns arrays.
#[inline(always)]
pub(crate) fn of_this_lane(address: u64) -> u64 {
    // No lane has the last before it.
    address + u64::from(lower_lanes() >> 31)
}

/// Has the compiler compute `values` by this point. It emits nothing, so nothing waits for them.
#[inline(always)]
pub(crate) fn keep([a, b, c, d]: [u64; 4]) {
    // SAFETY: it is a comment.
    unsafe {
        asm!("// {} {} {} {}", in(reg64) a, in(reg64) b, in(reg64) c, in(reg64) d, options(nostack))
    }
}

/// `value`, as something new to the compiler, which then reuses nothing that it made of it.
#[inline(always)]
pub(crate) fn forget(mut value: u32) -> u32 {
    // SAFETY: it is a comment.
    unsafe { asm!("// {}", inout(reg32) value, options(nostack, nomem)) }
    value
}

/// The place of the highest set bit, or all ones if there is none.
#[inline(always)]
pub(crate) fn highest(bits: u32) -> u32 {
    let place;
    // SAFETY: it is arithmetic.
    unsafe {
        asm!("bfind.u32 {}, {};", out(reg32) place, in(reg32) bits, options(nostack, nomem, pure))
    }
    place
}

macro_rules! arithmetic {
    ($($name:ident($($arg:ident),*) = $single:literal, $double:literal;)*) => {
        /// The GPU's own instructions, which round as IEEE 754 says.
        pub(crate) trait Arithmetic {
            $(fn $name(self $(, $arg: Self)*) -> Self;)*
        }
        arithmetic!(@for f32, reg32; $($name($($arg),*) = $single;)*);
        arithmetic!(@for f64, reg64; $($name($($arg),*) = $double;)*);
    };
    (@for $type:ty, $reg:ident; $($name:ident($($arg:ident),*) = $text:literal;)*) => {
        impl Arithmetic for $type {$(
            #[inline(always)]
            fn $name(self $(, $arg: Self)*) -> Self {
                let result;
                // SAFETY: it is arithmetic.
                unsafe {
                    asm!(
                        $text, out($reg) result, in($reg) self, $(in($reg) $arg,)*
                        options(nostack, nomem, pure),
                    )
                }
                result
            }
        )*}
    };
}

arithmetic! {
    round_down() = "cvt.rmi.f32.f32 {}, {};", "cvt.rmi.f64.f64 {}, {};";
    round_up() = "cvt.rpi.f32.f32 {}, {};", "cvt.rpi.f64.f64 {}, {};";
    round_to_zero() = "cvt.rzi.f32.f32 {}, {};", "cvt.rzi.f64.f64 {}, {};";
    round_to_even() = "cvt.rni.f32.f32 {}, {};", "cvt.rni.f64.f64 {}, {};";
    square_root() = "sqrt.rn.f32 {}, {};", "sqrt.rn.f64 {}, {};";
    fused(factor, term) = "fma.rn.f32 {}, {}, {}, {};", "fma.rn.f64 {}, {}, {}, {};";
}

// Each function below must be called by all of `lanes`, or it hangs.

/// Those of `lanes` that pass the same key.
#[inline(always)]
pub(crate) fn matching(lanes: u32, key: u32) -> u32 {
    let peers;
    // SAFETY: it touches no memory.
    unsafe {
        asm!(
            "match.any.sync.b32 {}, {}, {};",
            out(reg32) peers, in(reg32) key, in(reg32) lanes, options(nostack),
        )
    }
    peers
}

/// Whether all of `lanes` pass the same value.
///
/// It takes the answer from the mask, since the predicate is [not safe](lanes_seem_alike).
#[inline(always)]
pub fn unanimous(lanes: u32, value: u64) -> bool {
    let peers: u32;
    // SAFETY: it touches no memory.
    unsafe {
        asm!(
            "match.all.sync.b64 {}, {}, {};",
            out(reg32) peers, in(reg64) value, in(reg32) lanes, options(nostack),
        )
    }
    peers != 0
}

/// False for two lanes or more, unless ptxas takes every value to be the same in all lanes.
///
/// It does so in a recursive function, from 12.9 to 13.5 at least. It then sees through
/// [`opaque`], and turns the predicate of `match.all` into true, by which this tells.
#[inline(always)]
pub(crate) fn lanes_seem_alike(lanes: u32) -> bool {
    let alike: u32;
    // SAFETY: it touches no memory.
    unsafe {
        asm!(
            "{{ .reg .pred p; .reg .b32 peers; match.all.sync.b64 peers|p, {1}, {2}; selp.u32 {0}, 1, 0, p; }}",
            out(reg32) alike, in(reg64) u64::from(lane()), in(reg32) lanes, options(nostack),
        )
    }
    alike != 0
}

/// Those of `lanes` that vote yes.
#[inline(always)]
pub(crate) fn ballot(lanes: u32, yes: bool) -> u32 {
    let votes;
    // SAFETY: it touches no memory.
    unsafe {
        asm!(
            "{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, {2}; }}",
            out(reg32) votes, in(reg32) u32::from(yes), in(reg32) lanes, options(nostack),
        )
    }
    votes
}

/// The value that lane `from` passes.
#[inline(always)]
pub fn shuffle(lanes: u32, value: u32, from: u32) -> u32 {
    let theirs;
    // SAFETY: it touches no memory.
    unsafe {
        asm!(
            "shfl.sync.idx.b32 {}, {}, {}, 31, {};",
            out(reg32) theirs, in(reg32) value, in(reg32) from, in(reg32) lanes, options(nostack),
        )
    }
    theirs
}

/// Orders memory among `lanes`, so that one lane's acquire or release serves the others.
#[inline(always)]
pub(crate) fn meet(lanes: u32) {
    // SAFETY: a barrier touches no memory.
    unsafe { asm!("bar.warp.sync {};", in(reg32) lanes, options(nostack)) }
}
