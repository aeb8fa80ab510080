//! Size classes: steps of 16 bytes up to 128, four to each doubling up to 4 KiB, and then one for
//! each number of blocks that a page can hold.

use crate::layout::PAGE;
use crate::sys;

/// The size of the blocks that a page is cut into.
///
/// Class `4e + m` has blocks of `(4 + m) << (e + 2)` bytes, up to 4 KiB.
/// Those that are no multiple of 16 are never used. Larger sizes of that form would leave up to an
/// eighth of a page over, so the later classes are a fifteenth of a page, a fourteenth, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub(crate) u32);

/// The class of [`Class::COMMON_BYTES`].
const LAST_COMMON: u32 = 32;

/// A later class and its capacity add up to this.
const CLASS_PLUS_CAPACITY: u32 = LAST_COMMON + PAGE as u32 / Class::COMMON_BYTES;

impl Class {
    /// One more than the largest class.
    pub const COUNT: u32 = CLASS_PLUS_CAPACITY - 1;
    /// The block of that class. A larger request gets a run.
    pub const MOST_BYTES: u32 = PAGE as u32 / 2;
    /// Up to this size, a class is found with no division.
    pub(crate) const COMMON_BYTES: u32 = 4096;
    /// What each larger class's size is a multiple of.
    pub(crate) const FRACTION_UNIT: u32 = 256;

    /// The smallest class that holds `size` bytes, which is at most [`MOST_BYTES`](Self::MOST_BYTES).
    #[inline(always)]
    pub fn of(size: u32) -> Self {
        if size > Self::COMMON_BYTES {
            let units = size.div_ceil(Self::FRACTION_UNIT).max(1);
            return Self(CLASS_PLUS_CAPACITY - PAGE as u32 / Self::FRACTION_UNIT / units);
        }
        // Four classes to each shift, told apart by the top three bits. Class zero has a shift of
        // one and the bits 0b111, and so 11 comes off.
        let last = size.saturating_sub(1) | 15;
        let shift = sys::highest(last) - 2;
        // The bound is for the compiler, which then leaves the later classes out of the fast path.
        Self((4 * shift + (last >> shift) - 11).min(LAST_COMMON))
    }

    /// The bytes of a block.
    #[inline(always)]
    pub fn size(self) -> u32 {
        if self.0 > LAST_COMMON {
            let units = PAGE as u32 / Self::FRACTION_UNIT;
            return units / self.capacity().max(1) * Self::FRACTION_UNIT;
        }
        (4 + self.0 % 4) << (self.0 / 4 + 2)
    }

    /// The blocks of a page: `PAGE / size`, with no division.
    #[inline(always)]
    pub fn capacity(self) -> u32 {
        const SMALLEST_FOUR: u64 =
            (PAGE / 16) | ((PAGE / 20) << 16) | ((PAGE / 24) << 32) | ((PAGE / 28) << 48);
        if self.0 > LAST_COMMON {
            return CLASS_PLUS_CAPACITY - self.0;
        }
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
        for size in 0..=Class::MOST_BYTES {
            let block = Class::of(size).size();
            assert!(block >= size && block.is_multiple_of(16), "{size} gets {block}");
            let share = PAGE as u32 / Class::of(size).capacity();
            assert!(size > 16384 || share <= (size + 16).max(size + size * 2 / 7), "{size}");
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
