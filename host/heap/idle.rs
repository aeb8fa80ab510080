//! A heap as one of a device's holders. `share` says when it is asked.

use std::ops::Range;

use memsys_kernels::layout::SEGMENT;
use parking_lot::Mutex;

use super::backend::Queue;
use super::system::{EmptyPiece, System};
use crate::error::Result;
use crate::share::Occasion;

/// The host does not see a kernel allocate. But a piece that is empty at two looks, with the same
/// records, has most likely not been used between them.
#[derive(Default)]
pub(crate) struct IdlePieces(Mutex<Looks>);

#[derive(Default)]
struct Looks {
    empty: Vec<EmptyPiece>,
    unchanged: Vec<Range<u64>>,
}

fn bytes(segments: &Range<u64>) -> u64 {
    (segments.end - segments.start) * SEGMENT
}

impl IdlePieces {
    /// See [`Holder::stayed_idle`](crate::share::Holder::stayed_idle).
    pub(crate) fn stayed_idle(&self, system: &System, queue: &dyn Queue) -> Result<u64> {
        // The working size is not given back unasked, so a heap within it needs no look.
        let has_more = system.mapped_segments() > system.working_segments();
        let mut empty = if has_more { system.empty_pieces(queue)? } else { Vec::new() };
        empty.retain(|piece| piece.segments.end > system.working_segments());
        let looks = &mut *self.0.lock();
        let unchanged = empty.iter().filter(|piece| looks.empty.contains(piece));
        looks.unchanged = unchanged.map(|piece| piece.segments.clone()).collect();
        looks.empty = empty;
        Ok(looks.unchanged.iter().map(bytes).sum())
    }

    /// See [`Holder::release`](crate::share::Holder::release).
    pub(crate) fn release(
        &self,
        system: &System,
        queue: &dyn Queue,
        occasion: Occasion,
    ) -> Result<u64> {
        let pieces: Vec<_> = match occasion {
            // Retiring takes a kernel, which cannot start while waiting threads fill every SM.
            Occasion::Hurry { .. } => return Ok(0),
            Occasion::Caller => {
                system.empty_pieces(queue)?.into_iter().map(|piece| piece.segments).collect()
            }
            Occasion::Clock { mut most } => {
                let unchanged = std::mem::take(&mut self.0.lock().unchanged).into_iter().rev();
                let fits = |piece: &_| most.checked_sub(bytes(piece)).map(|it| most = it).is_some();
                unchanged.filter(fits).collect()
            }
        };
        if pieces.is_empty() { Ok(0) } else { system.retire(queue, |piece| pieces.contains(piece)) }
    }
}
