//! Blocks of at most a page: reserve in the page's header, then claim a slot in its bitmap.
//!
//! The reservation keeps the page in its class and promises that a slot is, or is about to be,
//! free. The bitmap decides who owns which slot.

use super::Heap;
use super::index::first_from;
use super::search::{self, mix};
use crate::class::Class;
use crate::layout::{Cause, PAGE};
use crate::page::{Header, Tag};
use crate::sys::{self, Order::Acquire};
use crate::warp::Group;

/// A round serves at least one lane of 32, unless other threads take every slot that it sees.
const ROUNDS: u32 = 4096;

/// A request takes a block of up to this many classes larger, twice its size, before it fails.
const LARGER_CLASSES: u32 = 4;

/// How far a lane's request has got: a page above four bits that say which of the constants.
#[derive(Clone, Copy)]
pub(super) struct Claim(pub(super) u32);

impl Claim {
    pub(super) const NOTHING: Self = Self(0);
    /// It has a reservation, and the slot that the ticket suggested was taken.
    const RESERVED: u32 = 1;
    /// It added to the count of a page that had no room, and must take that back.
    const SURPLUS: u32 = 2;

    #[inline(always)]
    fn new(page: u32, state: u32) -> Self {
        Self(page << 4 | state)
    }

    #[inline(always)]
    fn page(self) -> u32 {
        self.0 >> 4
    }

    #[inline(always)]
    fn is(self, state: u32) -> bool {
        self.0 & 15 == state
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
    fn gather(heap: Heap, class: Class) -> Self {
        // A party never outnumbers the blocks of a page: the warp is split into equal parts.
        let part_shift = class.capacity().ilog2().min(5);
        let part = sys::lane() >> part_shift;
        let group = Group::by(class.0 | part << 8);
        // An SM gets enough ways, each with its own page, for twice its 64 warps to ask as much.
        let ways =
            ((group.len() * class.size() - 1) >> (PAGE.ilog2() - 7 - (5 - part_shift))).min(127);
        let way_mask = u32::MAX.checked_shr(ways.leading_zeros()).unwrap_or(0);
        let way = (sys::warp_slot() << (5 - part_shift) | part) & way_mask;
        Self { group, class, row: heap.row(way) }
    }

    /// Turns what the leader reserved into a slot for each lane. `hint` is one more than the
    /// page, or zero, and `old` is the page's header before the leader added the whole party.
    #[inline(always)]
    fn claim(self, heap: Heap, hint: u32, old: Header) -> Result<u64, Claim> {
        let Self { group, class, .. } = self;
        let hint = group.share(hint);
        let offer = group.share(old.ticket() << 8 | old.room_for(class).min(32));
        let (page, rank, room) = (hint.wrapping_sub(1), group.rank(), offer & 0xff);
        let slot = ((offer >> 8) + rank).checked_rem(class.capacity()).unwrap_or(0);

        // One atomic claims each run of slots that share a word of the bitmap.
        let run = group.cut(slot.is_multiple_of(64) | (rank == room));
        let mut taken = 0;
        group.meet();
        if run.leads() && rank < room {
            // Acquire: pairs with the fence in `free`, so the last owner's writes are done.
            let old = heap.bitmap(page, slot).fetch_or(run_bits(slot, run.len()), Acquire);
            taken = (old >> (slot % 64)) as u32;
        }
        group.meet();
        let taken = run.share(taken) >> run.rank() & 1 != 0;

        if rank < room && !taken {
            Ok(heap.address(page, slot * class.size()))
        } else if hint == 0 {
            Err(Claim::NOTHING)
        } else {
            Err(Claim::new(page, if rank < room { Claim::RESERVED } else { Claim::SURPLUS }))
        }
    }
}

/// The bits of `len` slots from `slot`, in their word. `len` is from 1 to 32.
#[inline(always)]
fn run_bits(slot: u32, len: u32) -> u64 {
    u64::from(u32::MAX >> (32 - len)) << (slot % 64)
}

/// The fast path: one try at the page that this warp's hint names.
#[inline(always)]
pub(super) fn try_hint(heap: Heap, class: Class) -> Result<u64, Claim> {
    let party = Party::gather(heap, class);
    let (mut hint, mut old) = (0, Header(0));
    if party.group.leads() {
        hint = heap.hint(party.row, class).load();
        if hint != 0 {
            old = heap.reserve(hint - 1, party.group.len());
        }
    }
    party.claim(heap, hint, old)
}

/// The slow path: finishes a request from wherever it has got to. Returns a block and its class.
#[inline(always)]
pub(super) fn allocate(mut class: Class, mut claim: Claim) -> Result<(u64, Class), Cause> {
    let mut larger = 0;
    for _ in 0..ROUNDS {
        let heap = Heap::bound();
        if claim.is(Claim::RESERVED) {
            if let Some(slot) = heap.find_slot(claim.page(), class) {
                return Ok((heap.address(claim.page(), slot * class.size()), class));
            }
            // As for a block: `unfile_held` relies on a fence before a reservation goes back.
            sys::fence();
        }
        if claim.0 != 0 {
            let holders = Group::by(claim.page());
            holders.meet();
            if holders.leads() {
                heap.give_back(claim.page(), holders.len());
            }
        }

        let party = Party::gather(heap, class);
        let mut found = search::Found::NOTHING;
        if party.group.leads() {
            let tried = if claim.0 == 0 { 0 } else { claim.page() + 1 };
            found = search::find_page(class, party.row, party.group.len(), tried, larger == 0);
        }
        let failure = party.group.share(found.failure);
        claim = match party.claim(Heap::bound(), found.hint, found.old) {
            Ok(block) => return Ok((block, class)),
            Err(claim) => claim,
        };
        if failure != 0 {
            // The first cause is kept in the high bits: only that search may grow the heap.
            larger += if larger == 0 { failure << 8 | 1 } else { 1 };
            match class.next().filter(|_| larger & 0xff <= LARGER_CLASSES) {
                Some(next) => class = next,
                None => return Err(crate::layout::Failure((larger >> 8).into()).cause()),
            }
        }
    }
    Err(Cause::Full)
}

/// Frees the block at `offset` into the heap, or the first page of the run there. Returns the
/// page's tag.
#[inline(always)]
pub(super) fn free(heap: Heap, offset: u64) -> Tag {
    let page = (offset / PAGE) as u32;
    let group = Group::by(page);
    // Releases every lane's writes to its block, through both updates below: the next owner
    // acquires the header if it recuts the page, and the bitmap if it does not.
    group.meet();
    sys::fence();
    let mut tag = 0;
    if group.leads() {
        tag = heap.give_back(page, group.len()).tag().0;
    }
    let tag = Tag(group.share(tag));

    // The page may be recut by now. Until the bits below are clear, its new users pass them by.
    let slot = tag.class().map_or(0, |class| class.slot_at((offset % PAGE) as u32));
    let run = group.cut((slot != group.previous(slot) + 1) | slot.is_multiple_of(64));
    if run.leads() && tag.class().is_some() {
        heap.bitmap(page, slot).and(!run_bits(slot, run.len()));
    }
    tag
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
    #[inline(always)]
    fn find_slot(self, page: u32, class: Class) -> Option<u32> {
        let capacity = class.capacity();
        let words = capacity.div_ceil(64);
        let salt = mix(sys::lane() | sys::warp_slot() << 5 | sys::sm() << 12 ^ sys::now() as u32);
        let mut first = (((salt >> 16) * words) >> 16) * 64;
        let mut used = self.bitmap(page, first).load();
        for step in 0..2 * words + 32 {
            let free = !used & u64::MAX >> (first + 64).saturating_sub(capacity);
            if free == 0 {
                first = if first + 64 < capacity { first + 64 } else { 0 };
                used = self.bitmap(page, first).load();
                continue;
            }
            let bit = first_from(free, (salt.wrapping_add(step * 23) % 64 * capacity.min(64)) >> 6);
            // Acquire: as in `Party::claim`.
            used = self.bitmap(page, first).fetch_or(1 << bit, Acquire);
            if used >> bit & 1 == 0 {
                return Some(first + bit);
            }
        }
        None
    }
}
