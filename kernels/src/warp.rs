//! Lanes that arrive together and act as one.
//!
//! Every collective names all the lanes that arrived, never one group's: the hardware serves
//! different masks one after another. So all of them must make the same calls, and a lane waits
//! only for the bounded work of lanes in its own warp.

use crate::sys;

/// The most barriers that a whole warp passes in order to go on as one.
const BARRIERS: u32 = 3;

/// Where a stage's code ends up, which decides the masks that it may use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Site {
    /// In a function of `nrt.ptx`.
    Runtime,
    /// In a user's function, which may be recursive.
    Inline,
}

impl Site {
    /// An address that a caller has passed, made fit for atomic updates.
    #[inline(always)]
    pub(crate) fn address(self, address: u64) -> u64 {
        if self == Self::Inline { sys::of_this_lane(address) } else { address }
    }
}

/// Lanes that are about to part, and are to go on together afterwards. Zero is none.
///
/// A call of a function that has atomics lets the lanes that skipped it run ahead, and nothing else
/// would join them again. After a few such calls a warp runs the user's code in many parts.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Company(u32);

impl Company {
    #[inline(always)]
    pub(crate) fn here() -> Self {
        Warp::specialise(Site::Inline, |warp| Self(if warp.alone { 0 } else { warp.lanes }))
    }

    /// Every one of them must come here, after bounded work.
    #[inline(always)]
    pub(crate) fn rejoin(self) {
        // Of two tests of one value, ptxas would make a jump table.
        let lanes = sys::opaque(self.0);
        if self.0 == u32::MAX {
            // Lanes may leave a barrier in two parts. All of them see whether they have.
            for _ in 0..BARRIERS {
                if sys::active() == u32::MAX {
                    break;
                }
                sys::meet(u32::MAX);
            }
        } else if lanes != 0 {
            sys::meet(lanes);
        }
    }
}

/// The lanes that arrived together.
#[derive(Clone, Copy)]
pub(crate) struct Warp {
    lanes: u32,
    /// Known at compile time, so that a lone lane's code has no collectives.
    alone: bool,
}

impl Warp {
    /// The lanes that are here now.
    #[inline(always)]
    pub(crate) fn here() -> Self {
        Self { lanes: sys::opaque(sys::active()), alone: false }
    }

    /// Runs `work` for the lanes that are here now. It is compiled three times, since a whole
    /// warp and a lone lane are both common and both much cheaper than any other set.
    ///
    /// Where ptxas cannot be trusted with any other mask, each lane of such a set acts alone.
    #[inline(always)]
    pub(crate) fn specialise<T>(site: Site, work: impl Fn(Self) -> T) -> T {
        let distrusted = |lanes| site == Site::Inline && sys::lanes_seem_alike(lanes);
        match sys::active() {
            u32::MAX => work(Self { lanes: u32::MAX, alone: false }),
            lanes if lanes & lanes.wrapping_sub(1) == 0 || distrusted(lanes) => {
                work(Self { lanes, alone: true })
            }
            lanes => work(Self { lanes: sys::opaque(lanes), alone: false }),
        }
    }

    /// Like [`specialise`](Self::specialise), for work that users' code has many copies of. There
    /// each lane of a partial warp acts alone, which takes half the code.
    #[inline(always)]
    pub(crate) fn briefly<T>(site: Site, work: impl Fn(Self) -> T) -> T {
        if site == Site::Runtime {
            return Self::specialise(site, work);
        }
        match sys::active() {
            u32::MAX => work(Self { lanes: u32::MAX, alone: false }),
            lanes => work(Self { lanes, alone: true }),
        }
    }

    /// The lanes that pass the same key.
    #[inline(always)]
    pub(crate) fn by(self, key: u32) -> Group {
        self.group(if self.alone { 1 } else { sys::matching(self.lanes, key) })
    }

    /// All the lanes.
    #[inline(always)]
    pub(crate) fn all(self) -> Group {
        self.group(if self.alone { 1 } else { self.lanes })
    }

    /// All the lanes if they pass the same value, and else this lane alone.
    #[inline(always)]
    pub(crate) fn if_unanimous(self, value: u64) -> Group {
        match self.alone || sys::unanimous(self.lanes, value) {
            true => self.all(),
            false => self.group(1 << sys::lane()),
        }
    }

    #[inline(always)]
    fn group(self, peers: u32) -> Group {
        Group { warp: self, peers }
    }

    /// A group that this lane is in, and the sum of its lanes' `value`. The group is all the lanes
    /// where that is cheap: if they agree, or make a whole warp.
    #[inline(always)]
    pub(crate) fn sum(self, value: u32) -> (Group, u32) {
        let group = self.if_unanimous(value.into());
        if self.lanes != u32::MAX || group.peers == u32::MAX {
            return (group, value * group.len());
        }
        let add = |sum, distance| sum + sys::shuffle(u32::MAX, sum, sys::lane() ^ distance);
        (self.all(), [1, 2, 4, 8, 16].into_iter().fold(value, add))
    }

    /// The sum of `value` over the lanes before this one.
    #[inline(always)]
    pub(crate) fn sum_before(self, value: u32) -> u32 {
        if self.lanes == u32::MAX {
            let add = |sum, distance: u32| {
                let theirs = sys::shuffle(u32::MAX, sum, sys::lane().saturating_sub(distance));
                if sys::lane() < distance { sum } else { sum + theirs }
            };
            return [1, 2, 4, 8, 16].into_iter().fold(value, add) - value;
        }
        let (mut sum, mut left) = (0, self.all().peers);
        while left != 0 {
            let from = sys::highest(left);
            let theirs = self.shuffle(value, from);
            sum += theirs * (self.lower_lanes() >> from & 1);
            left ^= 1 << from;
        }
        sum
    }

    /// Whether any of the lanes says yes.
    #[inline(always)]
    pub(crate) fn any(self, yes: bool) -> bool {
        self.ballot(yes) != 0
    }

    #[inline(always)]
    fn ballot(self, yes: bool) -> u32 {
        if self.alone { yes.into() } else { sys::ballot(self.lanes, yes) }
    }

    #[inline(always)]
    fn shuffle(self, value: u32, from: u32) -> u32 {
        if self.alone { value } else { sys::shuffle(self.lanes, value, from) }
    }

    #[inline(always)]
    fn lower_lanes(self) -> u32 {
        if self.alone { 0 } else { sys::lower_lanes() }
    }

    /// Orders memory among the lanes, so that one lane's acquire or release serves the others.
    #[inline(always)]
    pub(crate) fn meet(self) {
        if !self.alone {
            sys::meet(self.lanes);
        }
    }
}

/// Lanes of a [`Warp`] that act as one, led by the lowest.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) warp: Warp,
    peers: u32,
}

impl Group {
    #[inline(always)]
    pub(crate) fn len(self) -> u32 {
        self.peers.count_ones()
    }

    /// How many of the group come before this lane.
    #[inline(always)]
    pub(crate) fn rank(self) -> u32 {
        (self.peers & self.warp.lower_lanes()).count_ones()
    }

    #[inline(always)]
    pub(crate) fn leads(self) -> bool {
        self.peers & self.warp.lower_lanes() == 0
    }

    /// The leader's `value`.
    #[inline(always)]
    pub(crate) fn share(self, value: u32) -> u32 {
        self.warp.shuffle(value, sys::highest(self.peers & self.peers.wrapping_neg()))
    }

    /// The last lane's `value`.
    #[inline(always)]
    pub(crate) fn share_last(self, value: u32) -> u32 {
        self.warp.shuffle(value, sys::highest(self.peers))
    }

    /// The `value` of the peer before this lane. The leader gets an unspecified one.
    #[inline(always)]
    pub(crate) fn previous(self, value: u32) -> u32 {
        self.warp.shuffle(value, sys::highest(self.peers & self.warp.lower_lanes()))
    }

    /// The `value` of the last peer, up to this lane, that says `starts`.
    #[inline(always)]
    pub(crate) fn share_from_start(self, starts: bool, value: u32) -> u32 {
        let through_me = self.warp.lower_lanes() << 1 | 1;
        self.warp.shuffle(value, sys::highest(self.warp.ballot(starts) & self.peers & through_me))
    }

    /// How many peers there are from this lane to just before the next that says `starts`.
    #[inline(always)]
    pub(crate) fn len_to_next(self, starts: bool) -> u32 {
        let from_me = self.peers & !self.warp.lower_lanes();
        let later = self.warp.ballot(starts) & from_me & from_me.wrapping_sub(1);
        (from_me & later.wrapping_sub(1) & !later).count_ones()
    }
}
