//! `Vec`, `Box` and `String` in a kernel.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::hint::black_box;

use memsys_kernels::Shared;
use memsys_kernels::sys::thread_index;

#[repr(align(256))]
struct Wide(u32);

/// A number that depends on `seed` by way of each kind of collection.
pub fn digest(seed: u32) -> u32 {
    let mut boxes = Vec::new();
    let mut text = String::from("seed ");
    for index in 0..seed % 11 {
        boxes.push(black_box(Box::new(Wide(seed ^ index))));
        text.push(char::from(b'a' + index as u8));
    }
    let misaligned = boxes.iter().filter(|wide| !(&raw const ***wide as usize).is_multiple_of(256));
    let values = boxes.iter().map(|wide| wide.0).chain(black_box(&text).bytes().map(u32::from));
    values.fold(misaligned.count() as u32, |sum, value| sum.wrapping_mul(31).wrapping_add(value))
}

/// Passes `value` through a [`Shared`], which must be writable only while it has one owner.
fn by_way_of_shared(value: u32) -> Option<u32> {
    let mut array = Shared::from_fn(3, |_| 0)?;
    let other = array.clone();
    array.get_mut().is_none().then(|| drop(other))?;
    array.get_mut()?[2] = value;
    Some(array.iter().sum())
}

kernels! {
    /// Stores each thread's [`digest`].
    fn digest_collections(digests: *mut u32) {
        let thread = thread_index();
        *digests.add(thread as usize) = by_way_of_shared(digest(thread)).unwrap_or(0);
    }
}
