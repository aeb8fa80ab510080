//! Blocks of at most half a page: reserve in the page's header, then claim a slot in its bitmap.
//!
//! The reservation keeps the page in its class and promises that a slot is, or is about to be,
//! free. The bitmap decides who owns which slot.

use super::beside::Surroundings;
use super::index::first_from;
use super::salt::{GOLDEN, thread_seed};
use super::take::{Found, Wanted, counts};
use super::{Heap, Progress, near, search};
use crate::class::Class;
use crate::layout::{Cause, Failure, PAGE};
use crate::page::{Header, PageHint, Tag};
use crate::sys::{self, Order::Acquire};
use crate::warp::{Group, Warp};

/// A round serves at least one lane of 32, unless other threads take every slot that it sees.
const ROUNDS: u32 = 4096;

/// A request takes a block of up to this many classes larger before it fails.
const LARGER_CLASSES: u32 = 4;

/// A search leaps this many words of a bitmap that has more. It is a prime that divides no bitmap's
/// number of words, so that it visits them all.
const LEAP: u32 = 17;

/// A warp has two to this many lanes.
const WARP_BITS: u32 = 5;

/// A page is to serve two to this many requests like the one at hand: twice an SM's 64 warps.
const SHARER_BITS: u32 = 7;

/// Up to this many lanes may have met by chance.
pub(super) const CHANCE_LANES: u32 = 4;

/// More lanes than these hardly ever meet by chance, so their class is busy.
pub(super) const BUSY_LANES: u32 = 8;

/// The nanoseconds that a slot's last owner is given to clear its bit.
const CLEARING_PAUSE: u32 = 200;

/// A search for a slot goes round the bitmap this often, and may lose this many races on the way.
const LAPS: u32 = 3;
const SPARE_STEPS: u32 = if cfg!(loom) { 2 } else { 64 };

/// What the leader of a free tells its lanes in one shuffle: whether stats are on, over a byte of
/// tag.
#[derive(Clone, Copy)]
struct Receipt(u32);

impl Receipt {
    /// Of an address outside the heap.
    const NONE: Self = Self(Tag::FRESH.0);

    #[inline(always)]
    fn new(tag: Tag, counting: u32) -> Self {
        Self(tag.0 | counting << 8)
    }

    #[inline(always)]
    fn tag(self) -> Tag {
        Tag(self.0 & 0xff)
    }

    #[inline(always)]
    fn counting(self) -> bool {
        self.0 > 0xff
    }
}

/// In one register: why a request's own class failed, over a byte of how many classes have.
#[derive(Clone, Copy, PartialEq)]
struct FailedClasses(u32);

impl FailedClasses {
    const NONE: Self = Self(0);

    #[inline(always)]
    fn add(&mut self, cause: u32) {
        self.0 += if *self == Self::NONE { cause << 8 | 1 } else { 1 };
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.0 & 0xff
    }

    #[inline(always)]
    fn first_cause(self) -> Cause {
        Failure((self.0 >> 8).into()).cause()
    }
}

/// Lanes that want the same class from the same hint.
#[derive(Clone, Copy)]
struct Party {
    group: Group,
    class: Class,
    row: u32,
}

impl Party {
    #[inline(always)]
    fn gather(heap: Heap, warp: Warp, class: Class) -> Self {
        // A party never outnumbers the blocks of a page: the warp is split into equal parts.
        let part_shift = sys::highest(class.capacity()).min(WARP_BITS);
        let part = sys::lane() >> part_shift;
        let group = warp.by(class.0 | part << 8);
        // An SM gets enough ways, each with its own page, for twice its 64 warps to ask as much.
        // Lanes that meet by chance always count as two, so that they share their ways.
        let asked = class.size() * if group.len() > CHANCE_LANES { group.len() } else { 2 };
        let way_bits = sys::highest((asked - 1) >> (PAGE.ilog2() - SHARER_BITS)).wrapping_add(1);
        let way = (sys::warp_slot() << (WARP_BITS - part_shift) | part) & !(u32::MAX << way_bits);
        Self { group, class, row: heap.row(way, group.len() > BUSY_LANES) }
    }

    #[inline(always)]
    fn wanted(self) -> Wanted {
        Wanted::new(self.class, self.row, self.group.len())
    }

    /// Turns what the leader reserved into a slot for each lane.
    #[inline(always)]
    fn claim(self, heap: Heap, Found { hint, old }: Found) -> Progress {
        let (Self { group, class, .. }, capacity) = (self, self.class.capacity());
        let hint = PageHint(group.share(hint.0));
        // One shuffle carries the page's ticket, over a byte of how many lanes it serves.
        let offer = group.share(old.ticket() << 8 | old.room_for(class).min(group.len()));
        let (page, rank, served) = (hint.assume_page(), group.rank(), offer & 0xff);
        let slot = ((offer >> 8) + rank) % capacity.max(1);

        // One atomic claims each run of slots that share a word of the bitmap.
        let place = rank.min(slot % 64);
        let starts = (place == 0) & (rank < served);
        let mut taken = 0;
        group.warp.meet();
        if starts {
            // Acquire: pairs with the fence in `free`, so the last owner's writes are done.
            let bits = run_bits(slot, (served - rank).min(capacity - slot));
            taken = (heap.bitmap(page, slot).fetch_or(bits, Acquire) >> (slot % 64)) as u32;
        }
        group.warp.meet();
        let taken = group.share_from_start(starts, taken) >> place & 1 != 0;

        match (rank < served, taken) {
            (true, false) => Progress::done(heap.address(page, slot * class.size())),
            (true, true) => Progress::new(hint, Progress::RESERVED),
            (false, _) => Progress::new(hint, Progress::UNSERVED),
        }
    }
}

/// The bits of `len` slots from `slot`, as far as their word goes. `len` is from 1 to 32.
#[inline(always)]
fn run_bits(slot: u32, len: u32) -> u64 {
    u64::from(u32::MAX >> (32 - len)) << (slot % 64)
}

/// The fast path: one try at the page that this warp's hint names.
#[inline(always)]
pub(super) fn try_hint(heap: Heap, warp: Warp, class: Class, top_band: u32) -> Progress {
    let party = Party::gather(heap, warp, class);
    let (hint, mut found) = (heap.hint(party.row, class), Found::NOTHING);
    if party.group.leads() && counts(hint, top_band) {
        found = Found { hint, old: heap.reserve(hint.assume_page(), party.group.len()) };
    }
    party.claim(heap, found)
}

/// The second try, for a lane whose slot was taken: any other slot of the same page.
#[inline(always)]
pub(super) fn try_slot(heap: Heap, class: Class, progress: Progress) -> Progress {
    let page = progress.hint().assume_page();
    if let Some(slot) = heap.find_slot(page, class) {
        return Progress::done(heap.address(page, slot * class.size()));
    }
    sys::pause(CLEARING_PAUSE);
    // As for a block: `unfile_held` relies on a fence before a reservation goes back.
    sys::fence();
    Progress::new(progress.hint(), Progress::UNSERVED)
}

/// The second try, for a lane that got no room on a page: one beside it.
#[inline(always)]
pub(super) fn try_beside(heap: Heap, class: Class, progress: Progress) -> Progress {
    let (tried, party) = (progress.hint(), Party::gather(heap, Warp::here(), class));
    // These loads are on their way while the count goes back.
    let mut around = Surroundings::UNSEEN;
    if party.group.leads() {
        around = Surroundings::of(heap, party.wanted(), tried);
    }
    let was_full = give_back(heap, class, progress);
    let mut found = Found::NOTHING;
    if party.group.leads() && was_full {
        found = around.search(heap, party.wanted(), tried);
    }
    let progress = party.claim(heap, found);
    match progress.is(Progress::UNSERVED) && progress.hint().is_none() {
        true => Progress::new(tried, Progress::LEFT_FULL + u32::from(!was_full)),
        false => progress,
    }
}

/// The third try: a page that a few probes find.
#[inline(always)]
pub(super) fn try_near(heap: Heap, class: Class, progress: Progress) -> Progress {
    // This load is on its way while the count goes back.
    let segments = heap.segments();
    let was_full = match progress.is(Progress::UNSERVED) {
        true => give_back(heap, class, progress),
        false => progress.is(Progress::LEFT_FULL),
    };
    let party = Party::gather(heap, Warp::here(), class);
    let mut found = Found::NOTHING;
    if party.group.leads() {
        if !was_full {
            found = near::go_home(party.wanted(), progress.hint());
        }
        if found.hint.is_none() {
            found = near::probe(heap, party.wanted(), progress.hint(), segments);
        }
    }
    party.claim(heap, found)
}

/// The slow path: finishes a request from wherever it has got to. Returns a block and its class.
#[inline(always)]
pub(super) fn allocate(mut class: Class, mut progress: Progress) -> Result<(u64, Class), Cause> {
    // Only the first class may grow the heap.
    let mut failed = FailedClasses::NONE;
    for _ in 0..ROUNDS {
        if let Some(block) = settle(Heap::bound(), class, progress) {
            return Ok((block, class));
        }
        let party = Party::gather(Heap::bound(), Warp::here(), class);
        let mut found = Found::NOTHING;
        if party.group.leads() {
            found =
                search::anywhere(party.wanted(), progress.hint(), failed == FailedClasses::NONE);
        }
        let failure = party.group.share(found.failure());
        progress = party.claim(Heap::bound(), found);
        if let Some(block) = progress.block() {
            return Ok((block, class));
        }
        if failure != 0 {
            failed.add(failure);
            match class.next().filter(|_| failed.count() <= LARGER_CLASSES) {
                Some(next) => class = next,
                None => return Err(failed.first_cause()),
            }
        }
    }
    settle(Heap::bound(), class, progress).map(|block| (block, class)).ok_or(Cause::Full)
}

/// Turns the count that a lane holds on a page into a block, or else gives it back.
#[inline(always)]
fn settle(heap: Heap, class: Class, progress: Progress) -> Option<u64> {
    if progress.has_reservation()
        && let Some(block) = try_slot(heap, class, progress).block()
    {
        return Some(block);
    }
    give_back(heap, class, progress);
    None
}

/// Takes back the count that a lane holds on a page, if it holds one. If the page is of `class`, its
/// row is leaving it for being full, which the first of those lanes is told.
#[inline(always)]
fn give_back(heap: Heap, class: Class, progress: Progress) -> bool {
    let Some(page) = progress.hint().page() else { return false };
    let holders = Warp::here().by(page);
    holders.warp.meet();
    if !holders.leads() {
        return false;
    }
    let old = heap.give_back(page, holders.len());
    let was_full = old.tag() == Tag::of(class);
    if was_full && old.is_kept() {
        // Relaxed, and with no count held: the bit is only advice.
        heap.header(page).and(!Header::KEPT);
    }
    was_full
}

/// Frees `block`, or takes one count of the run there, if `sound` says that it is in the heap.
/// Returns the page's tag, or [`Tag::FRESH`] if it is not, and whether stats are on.
#[inline(always)]
pub(super) fn free(heap: Heap, warp: Warp, block: u64, sound: bool) -> (Tag, bool) {
    // Releases every lane's writes to its block, through both updates below: the next owner
    // acquires the header if it recuts the page, and the bitmap if it does not. It comes first,
    // so that it overlaps the load of the binding.
    warp.meet();
    sys::fence();
    let offset = heap.offset_of(block);
    let page = if sound { (offset / PAGE) as u32 } else { u32::MAX };
    let group = warp.by(page);
    let (leads, mut before, mut receipt) = (sound && group.leads(), 0, Receipt::NONE);
    let mut is_kept = false;
    if leads {
        let counting = heap.shard(sys::sm()).enabled().load();
        let old = heap.lower_count(page, group.len());
        (before, receipt) = (old.count(), Receipt::new(old.tag(), counting));
        is_kept = old.is_kept();
    }
    let receipt = Receipt(group.share(receipt.0));
    let (tag, counting) = (receipt.tag(), receipt.counting());

    // The page may be recut by now. Until the bits below are clear, its new users pass them by.
    let slot = tag.class().unwrap_or(Class::of(0)).slot_at((offset % PAGE) as u32);
    let starts = group.leads() | (slot != group.previous(slot) + 1) | slot.is_multiple_of(64);
    let len = group.len_to_next(starts);
    if starts && tag.class().is_some() {
        heap.bitmap(page, slot).and(!run_bits(slot, len));
    }
    if leads {
        heap.file_if_moved(page, tag.class(), before, group.len(), is_kept);
    }
    (tag, counting)
}

/// The first slot of the word that a search goes on to.
#[inline(always)]
fn leap_from(slot: u32, capacity: u32) -> u32 {
    let end = capacity.next_multiple_of(64);
    let next = slot / 64 * 64 + if end > LEAP * 64 { LEAP * 64 } else { 64 };
    if next < end { next } else { next - end }
}

impl Heap {
    /// Adds `count` to a page whatever its state, and returns the header as it was.
    #[inline(always)]
    pub(super) fn reserve(self, page: u32, count: u32) -> Header {
        // Acquire: pairs with the fence in `free`, for blocks of the page's earlier classes.
        Header(self.header(page).fetch_add(Header::reservation(count), Acquire))
    }

    /// Searches the bitmap for the slot that a reservation promises. It may be missed, if its
    /// last owner has not cleared it yet or if other threads keep taking the ones in sight.
    ///
    /// Each lane starts at a slot of its own, so that few compete. Used slots come in stretches, so
    /// the search leaps. It keeps few values: in a page that has been used before, most warps have
    /// a lane that needs it, and each register beyond the first few is saved to local memory.
    #[inline(always)]
    fn find_slot(self, page: u32, class: Class) -> Option<u32> {
        let capacity = class.capacity();
        let salt = thread_seed().wrapping_add(page).wrapping_mul(GOLDEN);
        let mut slot = ((salt >> 16) * capacity) >> 16;
        let mut seen = self.bitmap(page, slot).load();
        for _ in 0..LAPS * capacity.div_ceil(64) + SPARE_STEPS {
            let first = slot / 64 * 64;
            let free = !seen & u64::MAX >> (64 - (capacity - first).min(64));
            if free != 0 {
                // Lanes that have just lost the same slot go different ways.
                slot = first + first_from(free, slot + 2 * sys::lane());
                // Acquire: as in `Party::claim`.
                seen = self.bitmap(page, slot).fetch_or(1 << (slot % 64), Acquire);
                if seen >> (slot % 64) & 1 == 0 {
                    return Some(slot);
                }
            } else {
                slot = leap_from(slot, capacity);
                seen = self.bitmap(page, slot).load();
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaps_visit_every_word() {
        for class in core::iter::successors(Some(Class::of(0)), |class| class.next()) {
            let (capacity, words) = (class.capacity(), class.capacity().div_ceil(64));
            let path = core::iter::successors(Some(0), |&slot| Some(leap_from(slot, capacity)));
            let seen = path.take(words as usize).fold(0u64, |seen, slot| seen | 1 << (slot / 64));
            assert_eq!(seen, u64::MAX >> (64 - words), "{class:?}");
        }
    }
}
