use std::fmt;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use super::arena::order;
use super::backend::{Place, Transfer};
use super::{Backend, Buffer, Cuda, Error, Result};

/// A value of up to this many words is filled without waiting for the stream.
const QUEUED_WORDS: usize = 16;

/// A range of a [`Buffer`]. Its operations are queued on the buffer's stream.
pub struct View<'a, T, B: Backend = Cuda> {
    buffer: &'a Buffer<T, B>,
    /// `start + len` is at most the buffer's length.
    start: usize,
    len: usize,
}

impl<'a, T: Pod, B: Backend> View<'a, T, B> {
    pub(crate) fn new(buffer: &'a Buffer<T, B>) -> Self {
        Self { buffer, start: 0, len: buffer.len() }
    }

    /// How many values it covers.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it covers none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The values in `range`, counted from the start of this view.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(&start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(self.len),
        };
        match (start, end) {
            (Some(start), Some(end)) if start <= end && end <= self.len => {
                Ok(Self { start: self.start + start, len: end - start, ..*self })
            }
            _ => {
                let [start, end] = [start, end].map(|bound| bound.unwrap_or(usize::MAX));
                Err(Error::OutOfBounds { start, end, len: self.len })
            }
        }
    }

    /// Copies `values`, which must be as many, from the host. It waits for the stream.
    pub fn write(&self, values: &[T]) -> Result<()> {
        same_length(values.len(), self.len)?;
        self.operate(|to| self.run(Transfer::Write { from: bytemuck::cast_slice(values), to }))
    }

    /// Copies its values to `values`, which must be as many. It waits for the stream.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        same_length(self.len, values.len())?;
        self.operate(|from| self.run(Transfer::Read { from, to: bytemuck::cast_slice_mut(values) }))
    }

    /// Waits for the stream and returns its values.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len];
        self.read(&mut values)?;
        Ok(values)
    }

    /// Queues the setting of every value to `value`. A type of any size works; one that is longer
    /// than 16 aligned words may wait for the stream.
    pub fn fill(&self, value: T) -> Result<()> {
        let (value, len) = (bytemuck::bytes_of(&value), self.bytes());
        self.operate(|to| {
            let words = [1, 2, 4].into_iter().filter(|word| value.len() % word == 0);
            let repeats = |&word: &usize| value.chunks(word).all(|next| next == &value[..word]);
            if let Some(word) = words.clone().find(repeats) {
                return self.run(Transfer::Fill { pattern: &value[..word], to, len });
            }
            // No back end need repeat a longer pattern: set one value, and double it.
            let word = words.max().unwrap_or(1);
            if value.len() / word > QUEUED_WORDS {
                self.run(Transfer::Write { from: value, to })?;
            } else {
                for (pattern, at) in value.chunks(word).zip((0..).step_by(word)) {
                    self.run(Transfer::Fill { pattern, to: to.plus(at), len: word })?;
                }
            }
            let mut done = value.len();
            while done < len {
                let more = done.min(len - done);
                self.run(Transfer::Copy { from: to, to: to.plus(done as u64), len: more })?;
                done += more;
            }
            Ok(())
        })
    }

    /// Queues a copy from `source`, a buffer or view of the same pool and length that does not
    /// overlap this one. If its stream is another, the copy takes its turn on both.
    ///
    /// ```
    /// # use memsys::pool::{HostStream, Options, Pool};
    /// let (pool, stream) = (Pool::host(Options::new())?, HostStream::new());
    /// let values = pool.upload(&[1u8, 2, 3, 4], &stream)?;
    /// values.view(2..)?.copy_from(values.view(..2)?)?;
    /// assert_eq!(values.to_vec()?, [1, 2, 1, 2]);
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn copy_from<'b>(&self, source: impl Into<View<'b, T, B>>) -> Result<()> {
        let source = source.into();
        same_length(source.len, self.len)?;
        let (ours, theirs, backend) = (&self.buffer.arena, &source.buffer.arena, self.backend());
        if !std::ptr::eq(&*ours.upstream, &*theirs.upstream) {
            return Err(Error::ForeignBuffer);
        }
        let len = self.bytes();
        self.operate(|to| {
            source.operate(|from| {
                if from < to.plus(len as u64) && to < from.plus(len as u64) {
                    return Err(Error::Overlap);
                }
                if ours.key.id == theirs.key.id {
                    return self.run(Transfer::Copy { from, to, len });
                }
                order(backend, &theirs.stream, &ours.stream)?;
                self.run(Transfer::Copy { from, to, len })?;
                // The source may be overwritten or freed as soon as this returns.
                order(backend, &ours.stream, &theirs.stream)
                    .or_else(|_| backend.synchronize(&ours.stream))
            })
        })
    }

    /// The back end.
    pub(crate) fn backend(&self) -> &'a B {
        self.buffer.arena.backend()
    }

    /// Its first byte, unless it has none.
    #[doc(hidden)]
    pub fn place(&self) -> Option<Place<B::Handle>> {
        let (_, span) = self.buffer.block.filter(|_| self.len > 0)?;
        Some(span.start.plus((self.start * size_of::<T>()) as u64))
    }

    fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Runs `operation` on the first byte, after the buffer's other streams. This is the one place
    /// where an empty range turns into no work.
    fn operate(&self, operation: impl FnOnce(Place<B::Handle>) -> Result<()>) -> Result<()> {
        let Some(place) = self.place() else { return Ok(()) };
        for other in &self.buffer.others {
            order(self.backend(), other, self.buffer.stream())?;
        }
        operation(place)
    }

    fn run(&self, transfer: Transfer<'_, B::Handle>) -> Result<()> {
        // SAFETY: every caller passes ranges that are not empty, that lie in borrowed views of
        // this pool, and that do not overlap.
        unsafe { self.backend().transfer(transfer, self.buffer.stream()) }
    }
}

fn same_length(from: usize, to: usize) -> Result<()> {
    if from == to { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}

impl<'a, T: Pod, B: Backend> From<&'a Buffer<T, B>> for View<'a, T, B> {
    fn from(buffer: &'a Buffer<T, B>) -> Self {
        Self::new(buffer)
    }
}

impl<T, B: Backend> Clone for View<'_, T, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, B: Backend> Copy for View<'_, T, B> {}

impl<T, B: Backend> fmt::Debug for View<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}[{}..{}]", self.buffer, self.start, self.start + self.len)
    }
}
