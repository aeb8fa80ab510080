//! Memory in which every allocation stands alone, so that any stray access is noticed.
//!
//! An address is a region's number above an offset of 32 bits. No number is used twice.

use anyhow::{Context, Result, ensure};

/// Marks an address in a thread's own window, which only `cvta` makes a generic one.
pub const LOCAL: u64 = 1 << 62;

/// What fresh memory holds.
const GARBAGE: u8 = 0xA5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Space {
    #[default]
    Generic,
    Global,
    /// Also that of parameters.
    Local,
}

struct Region {
    bytes: Vec<u8>,
    start: u32,
    space: Space,
}

#[derive(Default)]
pub struct Memory(Vec<Region>);

impl Memory {
    /// The result is a generic address, and has no more alignment than was asked for.
    pub fn allocate(&mut self, len: usize, align: usize, space: Space) -> u64 {
        self.0.push(Region { bytes: vec![GARBAGE; len], start: align as u32, space });
        (self.0.len() as u64) << 32 | align as u64
    }

    pub fn copy_of(&mut self, bytes: &[u8], align: usize) -> u64 {
        let address = self.allocate(bytes.len(), align, Space::Global);
        self.0.last_mut().expect("it was just made").bytes.copy_from_slice(bytes);
        address
    }

    pub fn free(&mut self, address: u64) {
        self.0[(address >> 32) as usize - 1].bytes = Vec::new();
    }

    pub fn bytes(&mut self, address: u64, len: usize, space: Space) -> Result<&mut [u8]> {
        let generic = if space == Space::Local { address ^ LOCAL } else { address };
        let region = self.0.get_mut(((generic >> 32) as usize).wrapping_sub(1));
        let region = region.filter(|it| space == Space::Generic || space == it.space);
        let bytes = region.and_then(|region| {
            let offset = (generic as u32).checked_sub(region.start)?;
            region.bytes.get_mut(offset as usize..)?.get_mut(..len)
        });
        bytes.with_context(|| format!("illegal address: {len} bytes at {address:#x} ({space:?})"))
    }

    /// What one instruction reads or writes, which a GPU wants aligned to its size.
    pub fn access(&mut self, address: u64, len: usize, space: Space) -> Result<&mut [u8]> {
        ensure!(address.is_multiple_of(len as u64), "misaligned: {len} bytes at {address:#x}");
        self.bytes(address, len, space)
    }
}

pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
