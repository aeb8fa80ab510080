//! Calls through pointers, and recursion.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::RefCell;
use core::hint::black_box;

use super::Digest;

trait Term {
    fn value(&self) -> u64;
}

struct Sum(Vec<Box<dyn Term>>);
struct Negated(Box<dyn Term>);

impl Term for u64 {
    fn value(&self) -> u64 {
        *self
    }
}

impl Term for Sum {
    fn value(&self) -> u64 {
        self.0.iter().fold(1, |sum, term| sum.wrapping_mul(3).wrapping_add(term.value()))
    }
}

impl Term for Negated {
    fn value(&self) -> u64 {
        !self.0.value()
    }
}

fn term(d: &mut Digest, depth: u32) -> Box<dyn Term> {
    match d.below(4) {
        _ if depth == 0 => Box::new(d.next()),
        0 => Box::new(Negated(term(d, depth - 1))),
        _ => Box::new(Sum(d.some(3, |d| term(d, depth - 1)))),
    }
}

/// A tree that is built, walked and dropped by recursion.
pub fn trait_objects(d: &mut Digest) {
    let tree = term(d, 5);
    d.note(tree.value());
    let any: Box<dyn Any> = if d.below(2) == 0 { Box::new(7u8) } else { Box::new("seven") };
    d.note(black_box(any).downcast::<u8>().ok());
}

pub fn closures_and_counts(d: &mut Digest) {
    let log = Rc::new(RefCell::new(Vec::new()));
    let steps = d.some(12, |d| -> Box<dyn Fn(u64) -> u64> {
        let (log, table) = (log.clone(), Arc::<[u64]>::from(d.some(5, Digest::next)));
        match d.below(2) {
            0 => Box::new(move |x| table.iter().fold(x, |x, entry| x.rotate_left(7) ^ entry)),
            _ => Box::new(move |x| (log.borrow_mut().push(x), x / 3).1),
        }
    });
    d.note((steps.iter().fold(1, |x, step| step(x)), Rc::strong_count(&log)));
    drop(steps);
    d.note(Rc::into_inner(log).map(RefCell::into_inner));
}

#[inline(never)]
fn ping(d: &mut Digest, depth: usize) {
    (0..d.below(depth + 1)).for_each(|_| pong(d, depth - 1));
    d.note(depth);
}

#[inline(never)]
fn pong(d: &mut Digest, depth: usize) {
    (0..d.below(3)).for_each(|_| ping(d, depth));
    d.note(depth as u8);
}

/// Loops whose counts differ between threads, in functions that call only each other.
pub fn mutual_recursion(d: &mut Digest) {
    ping(d, 4);
    pong(d, 2);
}
