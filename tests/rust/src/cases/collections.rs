//! The collections of `alloc`.

use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::hint::black_box;

use super::Digest;

pub fn vectors(d: &mut Digest) {
    let mut values = d.some(100, |d| d.below(20) as u16);
    values.insert(d.below(values.len() + 1), 7);
    let removed = values.remove(d.below(values.len()));
    d.note(removed);
    values.dedup();
    values.retain(|value| value % 5 != 0);
    let middle = d.below(values.len() + 1);
    values.rotate_left(middle);
    let mut tail = values.split_off(middle / 2);
    tail.splice(..middle / 2, vec![9; d.below(9)]);
    values.extend(tail.drain(..).rev());
    values.shrink_to_fit();
    let rows: Vec<Vec<u16>> = values.chunks(7).map(<[u16]>::to_vec).collect();
    d.note((rows.concat() == values, rows.iter().max(), rows.clone()));
    d.note(vec![0u64; middle].into_boxed_slice());

    #[repr(align(256))]
    struct Aligned(u16);
    let aligned = Vec::from_iter(values.iter().filter(|&&value| value < 4).copied().map(Aligned));
    d.note(black_box(aligned.as_ptr()).is_aligned());
    aligned.iter().for_each(|value| d.note(value.0));
}

pub fn deques(d: &mut Digest) {
    let mut deque = VecDeque::new();
    for step in 0..d.below(200) as u32 {
        match d.below(7) {
            0 => d.note(deque.pop_front()),
            1 => d.note(deque.pop_back()),
            2 => deque.insert(d.below(deque.len() + 1), step),
            3 => deque.rotate_right(deque.len() / 3),
            4 => deque.push_front(step),
            _ => deque.push_back(step),
        }
    }
    d.note(&deque);
    d.note(&*deque.make_contiguous());
}

pub fn heaps(d: &mut Digest) {
    let mut heap = BinaryHeap::from(d.some(60, |d| Reverse((d.below(50) as u8, d.next()))));
    for _ in 0..d.below(60) {
        heap.push(Reverse((d.below(50) as u8, d.next())));
        if d.below(3) == 0 {
            d.note(heap.pop());
        }
    }
    d.note(heap.into_sorted_vec());
}

/// Enough keys for three levels, whose `clone` is recursive.
pub fn maps(d: &mut Digest) {
    let mut map = BTreeMap::<u32, Vec<u8>>::new();
    for step in 0..d.below(400) {
        let key = d.below(300) as u32;
        match d.below(5) {
            0 => d.note(map.remove(&key)),
            _ => map.entry(key).or_default().push(step as u8),
        }
    }
    let mut copy = map.clone();
    let upper = copy.split_off(&150);
    d.note((map.range(40..90).count(), copy.pop_first(), &upper));
    copy.extend(upper);
    d.note((copy == map, map));
}

pub fn lists_and_sets(d: &mut Digest) {
    let mut set = || BTreeSet::from_iter(d.some(80, |d| d.below(100) as i16));
    let (left, right) = (set(), set());
    let mut list: LinkedList<i16> = left.symmetric_difference(&right).copied().collect();
    list.push_front(-1);
    d.note((list.split_off(list.len() / 2), list, &left & &right));
}
