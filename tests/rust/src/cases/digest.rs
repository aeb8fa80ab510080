//! Where a case gets its input, and leaves its results.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

/// Random numbers from a seed, and a hash of all that was noted.
pub struct Digest {
    random: u64,
    hash: u64,
}

impl Digest {
    pub fn of(seed: u32, case: impl FnOnce(&mut Self)) -> u64 {
        let mut digest = Self { random: seed.into(), hash: 0xcbf2_9ce4_8422_2325 };
        case(&mut digest);
        digest.hash
    }

    pub fn next(&mut self) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.next() >> 32) as usize * end / (1 << 32)
    }

    /// Up to `most` values.
    pub fn some<T>(&mut self, most: usize, mut value: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| value(self)).collect()
    }

    pub fn note(&mut self, value: impl Hash) {
        value.hash(self);
    }
}

impl Hasher for Digest {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.hash = bytes.iter().fold(self.hash, mix);
    }

    fn finish(&self) -> u64 {
        self.hash
    }
}
