//! Size classes: steps of 16 bytes up to 128, then four to each doubling.

use crate::layout::PAGE;
use crate::sys;

/// The size of the blocks that a page is cut into.
///
/// Class `4e + m` has blocks of `(4 + m) << (e + 2)` bytes. Those that are no multiple of 16 are
/// never used, and neither are those between half a page and a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub(crate) u32);

impl Class {
    /// One more than the largest class, whose block is a page.
    pub const COUNT: u32 = 49;

    /// The smallest class that holds `size` bytes, which is at most a page.
    #[inline(always)]
    pub fn of(size: u32) -> Self {
        // Four classes to each shift, told apart by the top three bits. Class zero has a shift of
        // one and the bits 0b111, and so 11 comes off.
        let last = size.saturating_sub(1) | 15;
        let shift = sys::highest(last) - 2;
        let class = 4 * shift + (last >> shift) - 11;
        Self(if size > PAGE as u32 / 2 { Self::COUNT - 1 } else { class })
    }

    /// The bytes of a block.
    #[inline(always)]
    pub fn size(self) -> u32 {
        (4 + self.0 % 4) << (self.0 / 4 + 2)
    }

    /// The blocks of a page: `PAGE / size`, with no division.
    #[inline(always)]
    pub fn capacity(self) -> u32 {
        const SMALLEST_FOUR: u64 =
            (PAGE / 16) | ((PAGE / 20) << 16) | ((PAGE / 24) << 32) | ((PAGE / 28) << 48);
        u32::from((SMALLEST_FOUR >> (self.0 % 4 * 16)) as u16) >> (self.0 / 4)
    }

    /// The block that starts `offset` bytes into a page: `offset / size`, with no division.
    #[inline(always)]
    pub(crate) fn slot_at(self, offset: u32) -> u32 {
        (offset * self.capacity() + (PAGE as u32 - 1)) >> PAGE.ilog2()
    }

    /// The class after this one, if there is one.
    #[inline(always)]
    pub(crate) fn next(self) -> Option<Self> {
        (self.0 + 1 < Self::COUNT).then(|| Self::of(self.size() + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_an_aligned_block_that_wastes_little() {
        for size in 0..=PAGE as u32 {
            let block = Class::of(size).size();
            assert!(block >= size && block.is_multiple_of(16), "{size} gets {block}");
            assert!(size > 32768 || block <= (size + 16).max(size + size / 4), "{size}");
        }
    }

    #[test]
    fn the_shortcuts_agree_with_division() {
        for class in core::iter::successors(Some(Class::of(0)), |class| class.next()) {
            assert_eq!(class.capacity(), PAGE as u32 / class.size());
            for slot in 0..class.capacity() {
                assert_eq!(class.slot_at(slot * class.size()), slot, "{class:?}");
            }
        }
    }
}
