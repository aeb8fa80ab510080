use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use bytemuck::Pod;

use super::arena::{Arena, order};
use super::fit::{Id, Span};
use super::{Backend, Cuda, Result, View};

/// Values of `T` in a [`Pool`](super::Pool)'s memory.
///
/// Its operations are queued on the stream that it was allocated on, and dropping it frees it
/// after the work queued there so far. Before work on another stream touches it, call
/// [`use_on`](Self::use_on).
pub struct Buffer<T, B: Backend = Cuda> {
    pub(crate) arena: Arc<Arena<B>>,
    /// An empty buffer has no block.
    pub(crate) block: Option<(Id, Span<B::Handle>)>,
    /// The other streams that use it.
    pub(crate) others: Vec<B::Stream>,
    len: usize,
    values: PhantomData<fn() -> T>,
}

impl<T: Pod, B: Backend> Buffer<T, B> {
    pub(crate) fn new(
        arena: Arc<Arena<B>>,
        block: Option<(Id, Span<B::Handle>)>,
        len: usize,
    ) -> Self {
        Self { arena, block, others: Vec::new(), len, values: PhantomData }
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The stream that it was allocated on.
    pub fn stream(&self) -> &B::Stream {
        &self.arena.stream
    }

    /// Lets work queued on `stream` from now on use the buffer.
    ///
    /// That work waits for what is queued on the buffer's own stream now. In turn, the buffer's
    /// later operations, and its reuse, wait for `stream`.
    pub fn use_on(&mut self, stream: &B::Stream) -> Result<()> {
        let backend = self.arena.backend();
        let id = backend.identify(stream)?.id;
        if self.block.is_none() || id == self.arena.key.id {
            return Ok(());
        }
        order(backend, &self.arena.stream, stream)?;
        if !self.others.iter().any(|other| backend.identify(other).is_ok_and(|key| key.id == id)) {
            self.others.push(stream.clone());
        }
        Ok(())
    }

    /// All of it, as a view.
    pub fn as_view(&self) -> View<'_, T, B> {
        View::new(self)
    }

    /// The values in `range`.
    ///
    /// ```
    /// # use memsys::pool::{HostStream, Options, Pool};
    /// let (pool, stream) = (Pool::host(Options::new())?, HostStream::new());
    /// let values = pool.upload(&[1u8, 2, 3, 4], &stream)?;
    /// assert_eq!(values.view(1..3)?.to_vec()?, [2, 3]);
    /// assert!(values.view(3..5).is_err());
    /// # Ok::<(), memsys::Error>(())
    /// ```
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T, B>> {
        self.as_view().view(range)
    }

    /// See [`View::write`].
    pub fn write(&self, values: &[T]) -> Result<()> {
        self.as_view().write(values)
    }

    /// See [`View::read`].
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.as_view().read(values)
    }

    /// See [`View::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.as_view().to_vec()
    }

    /// See [`View::fill`].
    pub fn fill(&self, value: T) -> Result<()> {
        self.as_view().fill(value)
    }

    /// See [`View::copy_from`].
    pub fn copy_from<'a>(&self, source: impl Into<View<'a, T, B>>) -> Result<()> {
        self.as_view().copy_from(source)
    }
}

impl<T, B: Backend> Drop for Buffer<T, B> {
    #[inline]
    fn drop(&mut self) {
        if let Some((id, span)) = self.block {
            self.arena.free(id, span, &self.others);
        }
    }
}

impl<T, B: Backend> fmt::Debug for Buffer<T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.block.map(|(_, span)| span.start);
        f.debug_struct("Buffer").field("len", &self.len).field("start", &start).finish()
    }
}
