//! The same primitives on CPU threads. A thread is an SM with one warp, which has one lane unless
//! the thread [stands for more](stand_for).

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;

#[cfg(loom)]
use super::model::{fence as fence_with, with_hint, with_word};
use super::{Hint, HostWord, Order, Word};
use crate::layout::{ABI_VERSION, Binding};
#[cfg(not(loom))]
use core::sync::atomic::fence as fence_with;

/// Runs `$body` with `$atomic` standing for the atomic at `$address`.
macro_rules! on {
    ($type:ident, $modelled:ident, $name:ident, $address:expr, |$atomic:ident| $body:expr) => {{
        #[cfg(loom)]
        if let Some(result) = $modelled($address, stringify!($name), |$atomic| $body) {
            return result;
        }
        // SAFETY: `at` was promised an aligned, valid address.
        let $atomic = unsafe { $type::from_ptr($address as *mut _) };
        $body
    }};
}

macro_rules! operations {
    ($type:ident, $modelled:ident;
     $(fn $name:ident($($arg:ident: $of:ty),*) -> $result:ty = |$atomic:ident| $body:expr;)*) => {$(
        pub(crate) fn $name(self, $($arg: $of),*) -> $result {
            on!($type, $modelled, $name, self.0, |$atomic| $body)
        }
    )*};
}

fn ordering(order: Order) -> Ordering {
    match order {
        Order::Relaxed => Ordering::Relaxed,
        Order::Acquire => Ordering::Acquire,
        Order::Release => Ordering::Release,
    }
}

impl Word {
    operations! { AtomicU64, with_word;
        fn load() -> u64 = |word| word.load(Ordering::Relaxed);
        fn acquire() -> u64 = |word| word.load(Ordering::Acquire);
        fn store(value: u64) -> () = |word| word.store(value, Ordering::Relaxed);
        fn clear() -> () = |word| word.store(0, Ordering::Relaxed);
        fn release(value: u64) -> () = |word| word.store(value, Ordering::Release);
        fn fetch_add(value: u64, order: Order) -> u64 = |word| word.fetch_add(value, ordering(order));
        fn fetch_or(value: u64, order: Order) -> u64 = |word| word.fetch_or(value, ordering(order));
        fn fetch_and(value: u64, order: Order) -> u64 = |word| word.fetch_and(value, ordering(order));
        fn swap(value: u64, order: Order) -> u64 = |word| word.swap(value, ordering(order));
        fn add(value: u64) -> () = |word| _ = word.fetch_add(value, Ordering::Relaxed);
        fn and(value: u64) -> () = |word| _ = word.fetch_and(value, Ordering::Relaxed);
        fn or(value: u64) -> () = |word| _ = word.fetch_or(value, Ordering::Relaxed);
        fn max(value: u64) -> () = |word| _ = word.fetch_max(value, Ordering::Relaxed);
        fn claim(expected: u64, new: u64) -> bool =
            |word| word.compare_exchange(expected, new, Ordering::Acquire, Ordering::Acquire).is_ok();
    }
}

impl Hint {
    operations! { AtomicU32, with_hint;
        fn load() -> u32 = |hint| hint.load(Ordering::Relaxed);
        fn store(value: u32) -> () = |hint| hint.store(value, Ordering::Relaxed);
        fn swap(value: u32) -> u32 = |hint| hint.swap(value, Ordering::Relaxed);
    }

    /// # Safety
    /// A hint must follow this one.
    pub(crate) unsafe fn load_pair(self) -> [u32; 2] {
        [self.load(), Self(self.0 + 4).load()]
    }
}

impl HostWord {
    operations! { AtomicU64, with_word;
        fn load() -> u64 = |word| word.load(Ordering::Acquire);
        fn store(value: u64) -> () = |word| word.store(value, Ordering::Release);
    }
}

pub(crate) fn fence() {
    fence_with(Ordering::AcqRel);
}

pub(crate) use fence as fence_system;

/// # Safety
/// The range must be valid, and nobody else may be using it.
pub(crate) unsafe fn zero(address: u64, len: u32) {
    for offset in (0..len).step_by(8) {
        Word(address + u64::from(offset)).clear();
    }
}

/// Where a thread stands in a launch.
#[derive(Clone, Copy, Zeroable)]
pub struct Place {
    /// The worker that runs it.
    pub sm: u32,
    /// Its index.
    pub index: u32,
    /// The threads of the launch.
    pub count: u32,
}

/// A warp whose lanes take turns on one thread.
pub trait Lanes {
    /// The lane whose turn it is.
    fn lane(&self) -> u32;
    /// Some of the lanes that have come to the same place, this one among them.
    fn active(&self) -> u32;
    /// Waits for all of `lanes` to do the same `operation`, and returns the value of each.
    fn exchange(&self, operation: &'static str, lanes: u32, value: u64) -> [u64; 32];
    /// Gives the others a turn.
    fn pause(&self);
}

std::thread_local! {
    static LANES: Cell<Option<&'static dyn Lanes>> = const { Cell::new(None) };
    static BINDING: Cell<Binding> = Cell::new(Binding::zeroed());
    static MODULE: Cell<u64> = const { Cell::new(0) };
    static PLACE: Cell<Place> = Cell::new(Place::zeroed());
}

/// Makes the calling thread stand at `place`.
pub fn stand_at(place: Place) {
    PLACE.set(place);
}

/// Makes the calling thread stand for `lanes`, or for one lane again.
pub fn stand_for(lanes: Option<&'static dyn Lanes>) {
    LANES.set(lanes);
}

pub(crate) fn binding() -> Binding {
    BINDING.get()
}

pub(crate) fn module() -> u64 {
    MODULE.get()
}

/// Sets the calling thread's binding, and the number of the module that it stands for.
///
/// # Safety
/// It must be all zero, or describe a MemSys that outlives the thread's use of it.
pub unsafe fn bind(binding: Binding, module: u64) {
    BINDING.set(binding);
    MODULE.set(module);
}

pub(crate) fn abi_version() -> u64 {
    ABI_VERSION
}

pub(crate) fn lane() -> u32 {
    LANES.get().map_or(0, Lanes::lane)
}

pub(crate) fn lower_lanes() -> u32 {
    (1 << lane()) - 1
}

pub(crate) fn sm() -> u32 {
    PLACE.get().sm
}

pub(crate) fn warp_slot() -> u32 {
    0
}

pub(crate) fn thread() -> [u32; 3] {
    [thread_index(), 0, 0]
}

pub(crate) fn block() -> [u32; 3] {
    [0; 3]
}

pub(crate) fn block_size() -> [u32; 3] {
    [thread_count().max(1), 1, 1]
}

pub(crate) fn grid_size() -> [u32; 3] {
    [1; 3]
}

/// The thread's index in its launch.
pub fn thread_index() -> u32 {
    PLACE.get().index
}

/// The threads of the launch.
pub fn thread_count() -> u32 {
    PLACE.get().count
}

/// Nanoseconds since the first call.
pub fn now() -> u64 {
    // A model's executions must not depend on the clock.
    #[cfg(loom)]
    if super::model::is_running() {
        return 0;
    }
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

pub(crate) fn pause(nanoseconds: u32) {
    #[cfg(loom)]
    if super::model::is_running() {
        return loom::thread::yield_now();
    }
    match LANES.get() {
        Some(lanes) => lanes.pause(),
        None => std::thread::sleep(Duration::from_nanos(nanoseconds.into())),
    }
}

pub(crate) fn trap() -> ! {
    std::process::abort()
}

pub(crate) fn print(format: &core::ffi::CStr, values: &[u64]) {
    let mut text = format.to_string_lossy().into_owned();
    for value in values {
        text = text.replacen("%llu", &std::format!("{value}"), 1);
    }
    std::print!("{text}");
}

pub(crate) fn active() -> u32 {
    LANES.get().map_or(1, Lanes::active)
}

pub(crate) fn keep(_values: [u64; 4]) {}

pub(crate) fn forget(value: u32) -> u32 {
    value
}

pub(crate) fn of_this_lane(address: u64) -> u64 {
    address
}

pub(crate) fn opaque(lanes: u32) -> u32 {
    lanes
}

pub(crate) fn highest(bits: u32) -> u32 {
    bits.checked_ilog2().unwrap_or(u32::MAX)
}

/// Those of `lanes` whose value passes `test`.
fn those(operation: &'static str, lanes: u32, value: u64, test: impl Fn(u64) -> bool) -> u32 {
    let Some(warp) = LANES.get() else { return test(value).into() };
    let values = warp.exchange(operation, lanes, value);
    lanes & (0..32).fold(0, |set, lane| set | u32::from(test(values[lane])) << lane)
}

pub(crate) fn matching(lanes: u32, key: u32) -> u32 {
    those("match.any", lanes, key.into(), |theirs| theirs == key.into())
}

pub(crate) fn unanimous(lanes: u32, value: u64) -> bool {
    those("match.all", lanes, value, |theirs| theirs != value) == 0
}

pub(crate) fn lanes_seem_alike(_lanes: u32) -> bool {
    false
}

pub(crate) fn ballot(lanes: u32, yes: bool) -> u32 {
    those("vote", lanes, yes.into(), |theirs| theirs != 0)
}

pub(crate) fn shuffle(lanes: u32, value: u32, from: u32) -> u32 {
    let theirs = |warp: &dyn Lanes| warp.exchange("shfl", lanes, value.into())[from as usize % 32];
    LANES.get().map_or(value, |warp| theirs(warp) as u32)
}

pub(crate) fn meet(lanes: u32) {
    those("bar.warp", lanes, 0, |_| true);
}
