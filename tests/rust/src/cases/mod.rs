//! Each case is a function from a seed to a digest, so that a GPU's answers can be compared with
//! the CPU's.

mod collections;
mod digest;
mod dynamic;
mod numbers;
mod sorting;
mod text;

use memsys_kernels::prelude::*;

use self::digest::Digest;

/// A kernel's name, and what it stores for a seed.
pub type Case = (&'static str, fn(u32) -> u64);

macro_rules! cases {
    ($($module:ident::$name:ident),* $(,)?) => {
        /// Every case. Neighbouring seeds give other lengths and other paths, so warps diverge.
        #[cfg(not(target_arch = "nvptx64"))]
        pub const CASES: &[Case] = &[$((stringify!($name), |seed| Digest::of(seed, $module::$name))),*];

        kernel! {$(
            fn $name(seeds: &[u32], digests: PerThread<u64>) {
                if let Some(digest) = digests.into_mine() {
                    *digest = Digest::of(seeds[thread::index()], $module::$name);
                }
            }
        )*}
    };
}

cases![
    collections::vectors,
    collections::deques,
    collections::heaps,
    collections::maps,
    collections::lists_and_sets,
    sorting::short_sorts,
    sorting::stable_sorts,
    sorting::unstable_sorts,
    sorting::sorts_with_no_heap,
    sorting::sorts_of_strings,
    text::strings,
    text::formatting,
    text::floats_as_text,
    dynamic::trait_objects,
    dynamic::closures_and_counts,
    dynamic::mutual_recursion,
    numbers::wide_integers,
    numbers::exact_floats,
    numbers::copies,
];

pub use numbers::inexact_floats;

kernel! {
    /// These may differ from the CPU's in the last bits.
    fn elementary_functions(points: &[f64], values: PerThread<[[f64; 24]; 2]>) {
        if let Some(values) = values.into_mine() {
            *values = inexact_floats(points[thread::index()]);
        }
    }
}
