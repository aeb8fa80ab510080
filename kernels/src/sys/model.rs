//! Stands loom's atomics in for words of real memory.
//!
//! Loom wants every atomic made before the threads that use it start, and a heap has thousands.
//! So [`explore`] learns which words a model's threads share, and runs it again until it meets no
//! new one. A word that one thread has to itself, or that none writes, stays plain memory.

use core::cell::{Cell, RefCell};
use core::sync::atomic::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicU32, AtomicU64};
use loom::thread::ThreadId;

struct StandIn<T> {
    atomic: T,
    /// Written by `zero` and read by all else, so that loom fails a use that races with `zero`.
    exclusive: UnsafeCell<()>,
}

/// How a word with no stand-in has been used.
struct Usage {
    first: ThreadId,
    by_others: bool,
    written: bool,
}

#[derive(Default)]
struct Atomics<T> {
    /// Every address that threads have shared, in any execution.
    shared: BTreeSet<u64>,
    /// The stand-ins of this execution.
    live: BTreeMap<u64, Rc<StandIn<T>>>,
    /// The other words that it has touched.
    plain: BTreeMap<u64, Usage>,
}

// Loom's threads all run on the thread that calls it.
std::thread_local! {
    static WORDS: RefCell<Atomics<AtomicU64>> = RefCell::default();
    static HINTS: RefCell<Atomics<AtomicU32>> = RefCell::default();
    static RUNNING: Cell<bool> = const { Cell::new(false) };
    static HINTS_ORDER: Cell<bool> = const { Cell::new(false) };
}

/// Whether every word shared so far has a stand-in, so that loom has seen all the ordering.
/// An execution in which it has not may read stale values that no machine would give.
pub(crate) fn is_complete() -> bool {
    WORDS.with_borrow(|words| words.shared.len() == words.live.len())
        && HINTS.with_borrow(|hints| hints.shared.len() == hints.live.len())
}

pub(crate) fn is_running() -> bool {
    RUNNING.get()
}

impl<T> Atomics<T> {
    fn find(&mut self, address: u64, writes: bool) -> Option<Rc<StandIn<T>>> {
        let found = self.live.get(&address).cloned();
        if found.is_none() {
            let thread = loom::thread::current().id();
            let unused = Usage { first: thread, by_others: false, written: false };
            let usage = self.plain.entry(address).or_insert(unused);
            usage.by_others |= usage.first != thread;
            usage.written |= writes;
            if usage.by_others && usage.written {
                self.shared.insert(address);
            }
        }
        found
    }

    #[cfg(test)]
    fn start(&mut self, addresses: &BTreeSet<u64>, atomic: impl Fn(u64) -> T) {
        let stand_in = |at| Rc::new(StandIn { atomic: atomic(at), exclusive: UnsafeCell::new(()) });
        self.live = addresses.iter().map(|&at| (at, stand_in(at))).collect();
        self.plain.clear();
    }
}

/// Does the operation of this name on the word's stand-in, if it has one.
pub(super) fn with_word<R>(at: u64, name: &str, work: impl FnOnce(&AtomicU64) -> R) -> Option<R> {
    is_running().then_some(())?;
    let word =
        WORDS.with_borrow_mut(|words| words.find(at, !matches!(name, "load" | "acquire")))?;
    match name {
        "clear" if is_complete() => word.exclusive.with_mut(|_| ()),
        _ if is_complete() => word.exclusive.with(|_| ()),
        _ => {}
    }
    Some(work(&word.atomic))
}

pub(super) fn with_hint<R>(at: u64, name: &str, work: impl FnOnce(&AtomicU32) -> R) -> Option<R> {
    is_running().then_some(())?;
    let hint = HINTS.with_borrow_mut(|hints| hints.find(at, name != "load"))?;
    let result = work(&hint.atomic);
    if name != "store" {
        order_after_hint();
    }
    Some(result)
}

pub(super) fn order_after_hint() {
    if is_running() && HINTS_ORDER.get() {
        fence(Ordering::Acquire);
    }
}

pub(super) fn fence(order: Ordering) {
    if is_running() { loom::sync::atomic::fence(order) } else { core::sync::atomic::fence(order) }
}

/// What a model explores, and what it takes for granted.
#[cfg(test)]
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// How often a thread may be interrupted in one execution.
    pub(crate) preemptions: usize,
    /// Whether the load of a hint orders what follows it, as it does on the hardware: see "Hints
    /// are relaxed" in `docs/design.md`. Loom, like PTX's model, gives a dependency no order.
    pub(crate) hints_order: bool,
}

/// Runs `model` in every interleaving within `bounds`, and `judge` on the memory that each leaves.
///
/// # Safety
/// `prepare` must give each word that the model touches its first value, at the same address.
#[cfg(test)]
pub(crate) unsafe fn explore<T>(
    bounds: Bounds,
    prepare: impl Fn() -> T + Copy + Send + Sync + 'static,
    model: impl Fn(T) + Copy + Send + Sync + 'static,
    judge: fn(),
) {
    let shared = || {
        let words = WORDS.with_borrow(|words| words.shared.clone());
        (words, HINTS.with_borrow(|hints| hints.shared.clone()))
    };
    HINTS_ORDER.set(bounds.hints_order);
    loop {
        let known = shared();
        let mut builder = loom::model::Builder::new();
        (builder.preemption_bound, builder.max_branches) = (Some(bounds.preemptions), 100_000);
        let (words, hints) = known.clone();
        builder.check(move || {
            let prepared = prepare();
            // SAFETY: the caller says that these addresses hold the first values.
            unsafe {
                WORDS.with_borrow_mut(|all| {
                    all.start(&words, |at| AtomicU64::new(*(at as *const _)))
                });
                HINTS.with_borrow_mut(|all| {
                    all.start(&hints, |at| AtomicU32::new(*(at as *const _)))
                });
            }
            RUNNING.set(true);
            model(prepared);
            RUNNING.set(false);
            if is_complete() {
                // SAFETY: as above. An update sees the latest value, where a load need not.
                unsafe {
                    for (at, word) in WORDS.with_borrow(|all| all.live.clone()) {
                        *(at as *mut u64) = word.atomic.fetch_add(0, Ordering::Relaxed);
                    }
                    for (at, hint) in HINTS.with_borrow(|all| all.live.clone()) {
                        *(at as *mut u32) = hint.atomic.fetch_add(0, Ordering::Relaxed);
                    }
                }
                judge();
            }
        });
        if known == shared() {
            return assert!(!known.0.is_empty(), "the model's threads share no word");
        }
    }
}
