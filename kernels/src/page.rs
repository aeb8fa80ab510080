//! What the heap records about a page.

use bytemuck::{Pod, Zeroable};

use crate::class::Class;
use crate::layout::{GRAIN, PAGE};

/// The grains of a page.
pub(crate) const PAGE_GRAINS: u32 = (PAGE / GRAIN) as u32;

/// A page's entry in the side table. Zero is an empty page that was never used.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// The page's state.
    pub header: Header,
    /// Not about this page: record `n` of a segment holds the segment's word of list `n`.
    pub list_word: u64,
    /// The live run that starts in each half of the page. A run is longer than a half.
    pub runs: [RunStart; 2],
    /// The grains at the page's end that a run may take. It is zero unless the run before them
    /// is live.
    pub leftover: u64,
}

impl Record {
    /// The bytes of the live blocks that start in the page.
    #[inline(always)]
    pub fn live_bytes(&self) -> u64 {
        match self.header.tag() {
            Tag::RUN => self.runs[0].bytes() + self.runs[1].bytes(),
            _ => self.header.covered_bytes(),
        }
    }
}

/// A run's length in grains, over four bits for its first grain in its page. Zero is no run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct RunStart(pub(crate) u32);

impl RunStart {
    pub(crate) const NONE: Self = Self(0);

    /// Of a run of `grains` from the heap's grain `first`.
    #[inline(always)]
    pub(crate) fn new(first: u32, grains: u32) -> Self {
        Self(grains * PAGE_GRAINS + first % PAGE_GRAINS)
    }

    #[inline(always)]
    pub(crate) fn grains(self) -> u32 {
        self.0 / PAGE_GRAINS
    }

    #[inline(always)]
    pub(crate) fn first_in_page(self) -> u32 {
        self.0 % PAGE_GRAINS
    }

    /// The run's length, or zero.
    #[inline(always)]
    pub fn bytes(self) -> u64 {
        u64::from(self.grains()) * GRAIN
    }
}

/// The one authority on who may use a page.
///
/// | Bits | Field | Meaning |
/// |---|---|---|
/// | 0..32 | count | Live blocks, plus reservations that will become blocks or be given back |
/// | 32..39 | tag | What the page is cut into. It changes only by a swap from a count of zero |
/// | 39 | kept | Advice: a hint names the page, so others should leave it alone even when it is empty |
/// | 40..64 | ticket | Reservations ever made, wrapping: a guess at where the free slots are |
///
/// A page with a count of zero is empty whatever its tag, so any class may take it at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Header(pub(crate) u64);

/// A page or none, in a word that starts as zero: one more than the page.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct PageHint(pub(crate) u32);

impl PageHint {
    pub(crate) const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn of(page: u32) -> Self {
        Self(page + 1)
    }

    #[inline(always)]
    pub(crate) fn is_none(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) fn page(self) -> Option<u32> {
        self.0.checked_sub(1)
    }

    /// The page, with no test. That of [`NONE`](Self::NONE) is out of range, and must not be used.
    #[inline(always)]
    pub(crate) fn assume_page(self) -> u32 {
        self.0.wrapping_sub(1)
    }
}

/// What a page is used for: one more than a class, or one of the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub(crate) u32);

impl Tag {
    /// Never used.
    pub const FRESH: Self = Self(0);
    /// Part of one run or more. Each has a count of one on it, or two if it starts there.
    pub const RUN: Self = Self(Class::COUNT + 1);
    /// Held by the heap itself while the page has no memory behind it.
    pub const RETIRED: Self = Self(Class::COUNT + 2);

    #[inline(always)]
    pub(crate) fn of(class: Class) -> Self {
        Self(class.0 + 1)
    }

    /// The class of the page's blocks, if it is cut into blocks.
    #[inline(always)]
    pub fn class(self) -> Option<Class> {
        let class = self.0.wrapping_sub(1);
        (class < Class::COUNT).then_some(Class(class))
    }
}

impl Header {
    /// The bit that says [`is_kept`](Self::is_kept).
    pub(crate) const KEPT: u64 = 1 << 39;

    /// A page just taken for `count` blocks.
    #[inline(always)]
    pub(crate) fn new(tag: Tag, count: u32) -> Self {
        Self(u64::from(tag.0) << 32 | Self::reservation(count))
    }

    /// What to add to a header to reserve `count` blocks.
    #[inline(always)]
    pub(crate) fn reservation(count: u32) -> u64 {
        u64::from(count << 8) << 32 | u64::from(count)
    }

    /// Live blocks and reservations.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0 as u32
    }

    /// What the page is, or last was, used for.
    #[inline(always)]
    pub fn tag(self) -> Tag {
        Tag((self.0 >> 32) as u32 & 0x7f)
    }

    #[inline(always)]
    pub(crate) fn is_kept(self) -> bool {
        self.0 & Self::KEPT != 0
    }

    #[inline(always)]
    pub(crate) fn ticket(self) -> u32 {
        (self.0 >> 40) as u32
    }

    /// Whether the page has no memory. A trim that gave up leaves the tag, but not the count.
    #[inline(always)]
    pub(crate) fn is_retired(self) -> bool {
        self.tag() == Tag::RETIRED && self.count() > 0
    }

    /// How many more blocks of `class` the page can hold as it is cut now.
    #[inline(always)]
    pub(crate) fn room_for(self, class: Class) -> u32 {
        if self.tag() == Tag::of(class) { class.capacity().saturating_sub(self.count()) } else { 0 }
    }

    /// The bytes of the page that live blocks cover, or all of them if runs have any.
    #[inline(always)]
    pub fn covered_bytes(self) -> u64 {
        match self.tag().class() {
            Some(class) => (self.count().min(class.capacity()) * class.size()).into(),
            None if self.count() > 0 && self.tag() == Tag::RUN => PAGE,
            None => 0,
        }
    }
}
