//! Above 20 values, `core` sorts by recursion, with its scratch space on the stack.

use alloc::string::String;

use super::Digest;

pub fn short_sorts(d: &mut Digest) {
    let mut stable = d.some(60, |d| d.next() as u32);
    let mut unstable = stable.clone();
    stable.sort();
    unstable.sort_unstable();
    d.note((stable, unstable));
}

/// Past 4 KiB of values, the scratch space is on the heap.
pub fn stable_sorts(d: &mut Digest) {
    let mut pairs = d.some(1500, |d| (d.below(200) as u16, d.next() as u32));
    pairs.sort_by_key(|pair| pair.0);
    d.note(&pairs);
    pairs.sort_by(|a, b| (b.1 % 7, a.0 / 50).cmp(&(a.1 % 7, b.0 / 50)));
    d.note(pairs);
}

pub fn unstable_sorts(d: &mut Digest) {
    let mut values = d.some(3000, |d| d.next() as i32 as f32);
    values.push(0.5);
    let middle = values.len() / 2;
    d.note(values.select_nth_unstable_by(middle, f32::total_cmp).1.to_bits());
    values.sort_unstable_by(f32::total_cmp);
    values.iter().for_each(|value| d.note(value.to_bits()));
}

/// It never calls the runtime, and still needs more than CUDA's 1 KiB of stack.
pub fn sorts_with_no_heap(d: &mut Digest) {
    let mut values: [u64; 256] = core::array::from_fn(|_| d.next());
    let some = &mut values[..d.below(257)];
    some.sort_unstable();
    d.note(some);
}

pub fn sorts_of_strings(d: &mut Digest) {
    let word = |d: &mut Digest| String::from_iter(d.some(6, |d| (b'a' + d.below(3) as u8) as char));
    let mut words = d.some(100, word);
    let mut unstable = words.clone();
    words.sort_by_cached_key(String::len);
    d.note(&words);
    words.sort();
    unstable.sort_unstable();
    d.note((words.binary_search(&"ab".into()).is_ok(), words, unstable));
}
