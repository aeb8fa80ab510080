#![no_std]
extern crate alloc;
memsys_kernels::runtime!();

use alloc::collections::BTreeMap;
use alloc::string::String;
use memsys_kernels::prelude::*;

kernel! {
    /// Each thread counts how often the commonest word of its line occurs, in any letter case.
    pub fn commonest(text: &[u8], lines: &[[usize; 2]], counts: PerThread<u32>) {
        let Some(count) = counts.into_mine() else { return };
        let [start, end] = lines[thread::index()];
        let mut words = BTreeMap::<String, u32>::new();
        for word in String::from_utf8_lossy(&text[start..end]).split_whitespace() {
            *words.entry(word.to_lowercase()).or_default() += 1;
        }
        *count = words.into_values().max().unwrap_or(0);
    }
}
