//! Stands loom's atomics in for words of real memory.
//!
//! Loom wants every atomic made before the threads that use it start, and a heap has thousands.
//! So [`explore`] learns which words a model touches, and runs it again until it meets no new one.

use core::cell::RefCell;
use core::sync::atomic::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use loom::sync::atomic::{AtomicU32, AtomicU64};

#[derive(Default)]
struct Atomics<T> {
    /// Every address that was touched, in any run.
    touched: BTreeSet<u64>,
    /// The stand-ins of this execution.
    live: BTreeMap<u64, Rc<T>>,
}

// Loom's threads all run on the thread that calls it.
std::thread_local! {
    static WORDS: RefCell<Atomics<AtomicU64>> = RefCell::default();
    static HINTS: RefCell<Atomics<AtomicU32>> = RefCell::default();
    static RUNNING: RefCell<bool> = RefCell::default();
}

/// Whether every word touched so far has a stand-in, so that loom has seen all the ordering.
#[cfg(test)]
pub(crate) fn is_complete() -> bool {
    WORDS.with_borrow(|words| words.touched.len() == words.live.len())
        && HINTS.with_borrow(|hints| hints.touched.len() == hints.live.len())
}

pub(crate) fn is_running() -> bool {
    RUNNING.with_borrow(|running| *running)
}

fn find<T>(atomics: &mut Atomics<T>, address: u64) -> Option<Rc<T>> {
    is_running().then(|| atomics.touched.insert(address))?;
    atomics.live.get(&address).cloned()
}

pub(super) fn with_word<R>(address: u64, work: impl FnOnce(&AtomicU64) -> R) -> Option<R> {
    WORDS.with_borrow_mut(|words| find(words, address)).map(|word| work(&word))
}

pub(super) fn with_hint<R>(address: u64, work: impl FnOnce(&AtomicU32) -> R) -> Option<R> {
    HINTS.with_borrow_mut(|hints| find(hints, address)).map(|hint| work(&hint))
}

pub(super) fn fence(order: Ordering) {
    if is_running() { loom::sync::atomic::fence(order) } else { core::sync::atomic::fence(order) }
}

/// Runs `model` in every interleaving with up to three preemptions.
///
/// # Safety
/// `prepare` must give each word that the model touches its first value, at the same address.
#[cfg(test)]
pub(crate) unsafe fn explore<T>(
    prepare: impl Fn() -> T + Copy + Send + Sync + 'static,
    model: impl Fn(T) + Copy + Send + Sync + 'static,
) {
    let touched = || {
        let words = WORDS.with_borrow(|words| words.touched.clone());
        (words, HINTS.with_borrow(|hints| hints.touched.clone()))
    };
    let mut known = Default::default();
    for lesson in 0.. {
        let (words, hints): (BTreeSet<u64>, BTreeSet<u64>) = known;
        let mut builder = loom::model::Builder::new();
        (builder.preemption_bound, builder.max_branches) = (Some(3), 100_000);
        builder.check({
            let (words, hints) = (words.clone(), hints.clone());
            move || {
                let prepared = prepare();
                // SAFETY: the caller says that these addresses hold the first values.
                unsafe {
                    let word = |&at: &u64| (at, Rc::new(AtomicU64::new(*(at as *const u64))));
                    let hint = |&at: &u64| (at, Rc::new(AtomicU32::new(*(at as *const u32))));
                    WORDS.with_borrow_mut(|all| all.live = words.iter().map(word).collect());
                    HINTS.with_borrow_mut(|all| all.live = hints.iter().map(hint).collect());
                }
                RUNNING.set(true);
                model(prepared);
                RUNNING.set(false);
            }
        });
        known = touched();
        if known == (words, hints) {
            return assert!(lesson > 0, "the model touches no atomic");
        }
    }
}
