//! Placement: a two-level segregated fit (TLSF) over blocks whose bookkeeping is on the host.
//!
//! A *run* is a stretch of adjacent bytes that this fit owns. Its blocks form a list in address
//! order between two empty *edge* nodes, so a block always has two neighbours. No two free blocks
//! are neighbours and no two runs touch. Allocating and freeing take constant time; moving a span
//! in or out takes logarithmic time.

use std::collections::BTreeMap;

use super::backend::Place;

/// Adjacent bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span<H> {
    pub start: Place<H>,
    pub len: u64,
}

impl<H: Copy + Ord> Span<H> {
    pub fn end(self) -> Place<H> {
        self.start.plus(self.len)
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }
}

/// Names a block until it is freed or taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(u32);

const NONE: Id = Id(u32::MAX);

/// Each doubling of size has `1 << STEP_BITS` bins.
const STEP_BITS: u32 = 5;
const STEPS: usize = 1 << STEP_BITS;
const LEVELS: usize = 64;

/// The shortest block, and the multiple that every length is.
pub(crate) const UNIT: u64 = 256;

#[derive(Clone, Copy, Debug)]
enum Role {
    /// An end of a run, or a node on the spare list.
    Edge,
    /// With its neighbours in its bin.
    Free { older: Id, newer: Id },
    /// With the size that was asked for.
    Used { bytes: u64 },
}

#[derive(Clone, Copy, Debug)]
struct Node<H> {
    span: Span<H>,
    below: Id,
    above: Id,
    role: Role,
}

pub(crate) struct Fit<H> {
    nodes: Vec<Node<H>>,
    spare: Vec<Id>,
    edges: BTreeMap<Place<H>, Id>,
    /// The newest free block of each bin.
    bins: Box<[Id; LEVELS * STEPS]>,
    /// Bit `s` of `steps[l]` says that bin `l * STEPS + s` has a block.
    steps: [u32; LEVELS],
    /// Bit `l` says that `steps[l]` is not zero.
    levels: u64,
    owned_bytes: u64,
    free_bytes: u64,
    /// The least that `free_bytes` has been since this was last taken.
    least_free: u64,
}

#[inline]
fn bin_of(len: u64) -> usize {
    let level = len.ilog2();
    level as usize * STEPS + (len >> (level - STEP_BITS)) as usize % STEPS
}

impl<H> std::ops::Index<Id> for Fit<H> {
    type Output = Span<H>;

    fn index(&self, id: Id) -> &Span<H> {
        &self.nodes[id.0 as usize].span
    }
}

impl<H: Copy + Ord> Fit<H> {
    pub fn new() -> Self {
        Self {
            nodes: Vec::new(),
            spare: Vec::new(),
            edges: BTreeMap::new(),
            bins: Box::new([NONE; LEVELS * STEPS]),
            steps: [0; LEVELS],
            levels: 0,
            owned_bytes: 0,
            free_bytes: 0,
            least_free: 0,
        }
    }

    pub fn owned_bytes(&self) -> u64 {
        self.owned_bytes
    }

    pub fn free_bytes(&self) -> u64 {
        self.free_bytes
    }

    /// The bytes that have been free ever since the last call.
    pub fn take_least_free(&mut self) -> u64 {
        std::mem::replace(&mut self.least_free, self.free_bytes)
    }

    /// A free block of at least `len`. It may miss one that is less than a bin's width longer,
    /// unless that was the last to be freed or adopted.
    #[inline]
    pub fn find(&self, len: u64) -> Option<Id> {
        let bin = bin_of(len);
        let newest = self.bins[bin];
        if newest != NONE && self[newest].len >= len {
            return Some(newest);
        }
        let mut level = bin / STEPS;
        let mut steps = self.steps[level] & (!1 << (bin % STEPS));
        if steps == 0 {
            level = (self.levels & (!1 << level)).trailing_zeros() as usize;
            steps = *self.steps.get(level)?;
        }
        Some(self.bins[level * STEPS + steps.trailing_zeros() as usize])
    }

    /// Like [`find`](Self::find), but walks one bin so as to miss nothing.
    pub fn search(&self, len: u64) -> Option<Id> {
        self.find(len).or_else(|| self.bin(bin_of(len)).find(|&id| self[id].len >= len))
    }

    /// The free block that ends a run at `end`.
    pub fn free_ending_at(&self, end: Place<H>) -> Option<Id> {
        let below = self.node(*self.edges.get(&end)?).below;
        (below != NONE && self.is_free(below)).then_some(below)
    }

    /// Marks the first `len` of a free block as holding a buffer of `bytes`.
    #[inline]
    pub fn allocate(&mut self, id: Id, len: u64, bytes: u64) {
        self.unbin(id);
        let Node { span, above, .. } = *self.node(id);
        if span.len > len {
            let rest = self.insert(Span { start: span.start.plus(len), len: span.len - len });
            self.link(id, rest);
            self.link(rest, above);
            self.rebin(rest);
        }
        let node = self.node_mut(id);
        (node.span.len, node.role) = (len, Role::Used { bytes });
        self.free_bytes -= len;
        self.least_free = self.least_free.min(self.free_bytes);
    }

    /// Frees a block and joins it to its free neighbours.
    #[inline]
    pub fn free(&mut self, mut id: Id) {
        let Node { span, below, above, .. } = *self.node(id);
        self.free_bytes += span.len;
        if self.is_free(above) {
            self.unbin(above);
            self.absorb(id, above);
        }
        if self.is_free(below) {
            self.unbin(below);
            self.absorb(below, id);
            id = below;
        }
        self.rebin(id);
    }

    /// Takes over `span` as free memory.
    pub fn adopt(&mut self, span: Span<H>) {
        let id = self.insert(span);
        let below = self.remove_edge(span.start).map(|edge| edge.below);
        let below = below.unwrap_or_else(|| self.add_edge(span.start));
        let above = self.remove_edge(span.end()).map(|edge| edge.above);
        let above = above.unwrap_or_else(|| self.add_edge(span.end()));
        self.link(below, id);
        self.link(id, above);
        self.owned_bytes += span.len;
        self.free(id);
    }

    /// Gives up a free block, or its first `most` bytes.
    pub fn take(&mut self, id: Id, most: u64) -> Span<H> {
        self.allocate(id, self[id].len.min(most), 0);
        let Node { span, below, above, .. } = self.retire(id);
        if self.remove_edge(span.start).is_none() {
            let edge = self.add_edge(span.start);
            self.link(below, edge);
        }
        if self.remove_edge(span.end()).is_none() {
            let edge = self.add_edge(span.end());
            self.link(edge, above);
        }
        self.owned_bytes -= span.len;
        span
    }

    /// Moves every free block to `other`.
    pub fn drain_into(&mut self, other: &mut Self) {
        while let Some(id) = self.find(UNIT) {
            other.adopt(self.take(id, u64::MAX));
        }
    }

    pub fn free_blocks(&self) -> impl Iterator<Item = Id> {
        (0..LEVELS * STEPS).flat_map(|bin| self.bin(bin))
    }

    /// The requested bytes of each live buffer.
    pub fn buffers(&self) -> impl Iterator<Item = Span<H>> {
        self.nodes.iter().filter_map(|node| match node.role {
            Role::Used { bytes } => Some(Span { len: bytes, ..node.span }),
            _ => None,
        })
    }

    /// Stops counting a block as a buffer, and never reuses it.
    pub fn abandon(&mut self, id: Id) {
        self.node_mut(id).role = Role::Edge;
    }

    fn bin(&self, bin: usize) -> impl Iterator<Item = Id> {
        let present = |id| (id != NONE).then_some(id);
        std::iter::successors(present(self.bins[bin]), move |&id| match self.node(id).role {
            Role::Free { older, .. } => present(older),
            _ => None,
        })
    }

    fn node(&self, id: Id) -> &Node<H> {
        &self.nodes[id.0 as usize]
    }

    fn node_mut(&mut self, id: Id) -> &mut Node<H> {
        &mut self.nodes[id.0 as usize]
    }

    fn is_free(&self, id: Id) -> bool {
        matches!(self.node(id).role, Role::Free { .. })
    }

    fn insert(&mut self, span: Span<H>) -> Id {
        let node = Node { span, below: NONE, above: NONE, role: Role::Edge };
        if let Some(id) = self.spare.pop() {
            *self.node_mut(id) = node;
            return id;
        }
        assert!(self.nodes.len() < NONE.0 as usize, "a stream has 2^32 blocks");
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    fn retire(&mut self, id: Id) -> Node<H> {
        self.spare.push(id);
        self.node_mut(id).role = Role::Edge;
        *self.node(id)
    }

    fn add_edge(&mut self, start: Place<H>) -> Id {
        let id = self.insert(Span { start, len: 0 });
        self.edges.insert(start, id);
        id
    }

    fn remove_edge(&mut self, place: Place<H>) -> Option<Node<H>> {
        self.edges.remove(&place).map(|id| self.retire(id))
    }

    fn link(&mut self, below: Id, above: Id) {
        self.node_mut(below).above = above;
        self.node_mut(above).below = below;
    }

    fn absorb(&mut self, id: Id, above: Id) {
        let gone = self.retire(above);
        self.node_mut(id).span.len += gone.span.len;
        self.link(id, gone.above);
    }

    /// The links of `id` in its bin, older first, if it is a free block.
    fn links(&mut self, id: Id) -> Option<(&mut Id, &mut Id)> {
        match &mut self.nodes.get_mut(id.0 as usize)?.role {
            Role::Free { older, newer } => Some((older, newer)),
            _ => None,
        }
    }

    fn rebin(&mut self, id: Id) {
        let bin = bin_of(self[id].len);
        let older = std::mem::replace(&mut self.bins[bin], id);
        self.node_mut(id).role = Role::Free { older, newer: NONE };
        if let Some((_, newer)) = self.links(older) {
            *newer = id;
        }
        self.steps[bin / STEPS] |= 1 << (bin % STEPS);
        self.levels |= 1 << (bin / STEPS);
    }

    fn unbin(&mut self, id: Id) {
        let (&mut older, &mut newer) = self.links(id).expect("only free blocks are in bins");
        if let Some(links) = self.links(older) {
            *links.1 = newer;
        }
        if let Some(links) = self.links(newer) {
            *links.0 = older;
            return;
        }
        let bin = bin_of(self[id].len);
        self.bins[bin] = older;
        if older == NONE {
            self.steps[bin / STEPS] &= !(1 << (bin % STEPS));
            if self.steps[bin / STEPS] == 0 {
                self.levels &= !(1 << (bin / STEPS));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const WHOLE: Span<u8> = Span { start: Place { handle: 0, offset: 0 }, len: 2048 * UNIT };

    /// The blocks of the two fits tile `WHOLE`, and neither has free blocks side by side.
    fn check(fits: &[Fit<u8>; 2]) {
        let mut blocks = Vec::new();
        for (owner, fit) in fits.iter().enumerate() {
            blocks.extend(fit.free_blocks().map(|id| (fit[id], Some(owner))));
            blocks.extend(fit.buffers().map(|span| (span, None)));
            assert_eq!(fit.free_bytes(), fit.free_blocks().map(|id| fit[id].len).sum::<u64>());
        }
        blocks.sort();
        for pair in blocks.windows(2) {
            assert_eq!(pair[0].0.end(), pair[1].0.start);
            assert!(pair[0].1.is_none() || pair[0].1 != pair[1].1);
        }
        assert_eq!(blocks.iter().map(|block| block.0.len).sum::<u64>(), WHOLE.len);
        assert_eq!(fits[0].owned_bytes() + fits[1].owned_bytes(), WHOLE.len);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn blocks_tile_the_memory(steps in prop::collection::vec((0..3, 0..2usize, 1..200u64), 0..120)) {
            let mut fits = [Fit::new(), Fit::new()];
            fits[0].adopt(WHOLE);
            let mut live: Vec<(usize, Id)> = Vec::new();
            for (action, side, units) in steps {
                let (fit, len) = (&mut fits[side], units * UNIT);
                let found = fit.search(len);
                assert_eq!(found.is_some(), fit.free_blocks().any(|id| fit[id].len >= len));
                match (action, found) {
                    (0, Some(id)) => {
                        fit.allocate(id, len, len);
                        live.push((side, id));
                    }
                    (1, Some(id)) => {
                        let span = fit.take(id, 2 * len);
                        fits[1 - side].adopt(span);
                    }
                    _ if live.is_empty() => {}
                    _ => {
                        let (side, id) = live.swap_remove(units as usize % live.len());
                        fits[side].free(id);
                    }
                }
                check(&fits);
            }
            live.into_iter().for_each(|(side, id)| fits[side].free(id));
            let [first, second] = &mut fits;
            second.drain_into(first);
            assert_eq!(first.find(WHOLE.len).map(|id| first[id]), Some(WHOLE));
            assert_eq!((first.edges.len(), second.edges.len()), (2, 0));
        }
    }
}
