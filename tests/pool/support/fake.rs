//! A scripted back end. Its work finishes only when someone waits for it, and its calls fail on
//! cue. Vector clocks show every use of memory that is not ordered after an earlier one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memsys::internal::backend::{Limits, Place, StreamKey, Transfer};
use memsys::pool::{Backend, Error, Result};
use parking_lot::{Mutex, MutexGuard};

/// For each stream, how many of its operations are behind some point.
type Clock = BTreeMap<u64, u64>;

fn join(clock: &mut Clock, other: &Clock) {
    for (&stream, &count) in other {
        let known = clock.entry(stream).or_default();
        *known = count.max(*known);
    }
}

fn includes(clock: &Clock, stream: u64, count: u64) -> bool {
    clock.get(&stream).is_some_and(|&known| known >= count)
}

/// An operation that has not finished.
struct Pending {
    start: Place<u64>,
    len: u64,
    stream: u64,
    count: u64,
}

impl Pending {
    fn overlaps(&self, start: Place<u64>, len: u64) -> bool {
        self.start < start.plus(len) && start < self.start.plus(self.len)
    }
}

#[derive(Default)]
pub struct Device {
    /// The calls that fail, counted from the start.
    pub failing: BTreeSet<usize>,
    /// The most memory that it gives, if it has less than it claims.
    pub capacity: Option<u64>,
    pub faults: Vec<String>,
    pub calls: usize,
    pub waits: usize,
    pub pieces: BTreeMap<Place<u64>, u64>,
    memory: Vec<Vec<u8>>,
    clocks: Vec<Clock>,
    destroyed: BTreeSet<u64>,
    finished: Clock,
    pending: Vec<Pending>,
}

impl Device {
    pub fn stream(&mut self, eager: bool) -> FakeStream {
        self.clocks.push(Clock::new());
        FakeStream { id: self.clocks.len() as u64 - 1, eager, alive: Arc::new(()) }
    }

    /// From now on it is a fault to use `stream`. Its work goes on.
    pub fn destroy(&mut self, stream: &FakeStream) {
        self.destroyed.insert(stream.id);
    }

    pub fn run(&mut self, stream: &FakeStream) {
        let clock = self.clock(stream).clone();
        self.run_until(&clock);
    }

    pub fn run_all(&mut self) {
        self.clocks.clone().iter().for_each(|clock| self.run_until(clock));
    }

    /// Queues a use of `len` bytes, and returns them.
    pub fn touch(&mut self, start: Place<u64>, len: usize, stream: &FakeStream) -> &mut [u8] {
        let (id, len) = (stream.id, len as u64);
        let count = self.clock(stream).entry(id).or_default();
        *count += 1;
        let count = *count;
        let clock = &self.clocks[id as usize];
        let races =
            |it: &&Pending| it.overlaps(start, len) && !includes(clock, it.stream, it.count);
        if let Some(earlier) = self.pending.iter().find(races) {
            self.faults.push(format!("streams {} and {id} race at {start:?}", earlier.stream));
        }
        let mut mapped = start;
        for (&piece, &len) in &self.pieces {
            mapped = if piece <= mapped { mapped.max(piece.plus(len)) } else { break };
        }
        if mapped < start.plus(len) {
            self.faults.push(format!("stream {id} uses unmapped memory at {mapped:?}"));
        }
        self.pending.push(Pending { start, len, stream: id, count });
        &mut self.memory[start.handle as usize][start.offset as usize..][..len as usize]
    }

    fn clock(&mut self, stream: &FakeStream) -> &mut Clock {
        if self.destroyed.contains(&stream.id) {
            self.faults.push(format!("stream {} is used after its end", stream.id));
        }
        &mut self.clocks[stream.id as usize]
    }

    fn run_until(&mut self, clock: &Clock) {
        join(&mut self.finished, clock);
        self.pending.retain(|it| !includes(&self.finished, it.stream, it.count));
    }

    fn new_handle(&mut self, len: u64) -> u64 {
        self.memory.push(vec![0; len as usize]);
        self.memory.len() as u64 - 1
    }
}

#[derive(Clone, Debug)]
pub struct FakeStream {
    id: u64,
    eager: bool,
    /// Counts the clones.
    pub alive: Arc<()>,
}

#[derive(Clone)]
pub struct Fake {
    pub device: Arc<Mutex<Device>>,
    /// Whether it reserves one range, as CUDA does.
    contiguous: bool,
    range: Option<u64>,
}

impl Fake {
    pub fn new(contiguous: bool) -> Self {
        Self { device: Arc::default(), contiguous, range: None }
    }

    fn call(&self) -> Result<MutexGuard<'_, Device>> {
        // Other threads get a chance in the middle of every slow path.
        std::thread::yield_now();
        let mut device = self.device.lock();
        device.calls += 1;
        match device.failing.contains(&device.calls) {
            true => Err(Error::Backend("an injected failure".into())),
            false => Ok(device),
        }
    }
}

// SAFETY: all of its memory is reached through safe code.
unsafe impl Backend for Fake {
    type Stream = FakeStream;
    type Event = Clock;
    type Handle = u64;

    fn limits(&self) -> Limits {
        Limits { total: 1 << 30, largest_piece: 1 << 30, granularity: 1 << 20, alignment: 256 }
    }

    fn reserve(&mut self, len: u64) -> Result<Option<u64>> {
        self.range = self.contiguous.then(|| self.device.lock().new_handle(len));
        Ok(self.range)
    }

    fn acquire(&self, offset: u64, len: u64) -> Result<Option<u64>> {
        let mut device = self.call()?;
        if device.capacity.is_some_and(|most| device.pieces.values().sum::<u64>() + len > most) {
            return Ok(None);
        }
        let start = Place { handle: self.range.unwrap_or_else(|| device.new_handle(len)), offset };
        let below = device.pieces.range(..start.plus(len)).next_back();
        if below.is_some_and(|(piece, &len)| piece.plus(len) > start) {
            device.faults.push(format!("{start:?} is mapped twice"));
        }
        device.pieces.insert(start, len);
        Ok(Some(start.handle))
    }

    unsafe fn release(&self, piece: Place<u64>, len: u64) -> Result<()> {
        let mut device = self.call()?;
        if device.pieces.remove(&piece) != Some(len) {
            device.faults.push(format!("{piece:?} is released, and is not a whole piece"));
        }
        if device.pending.iter().any(|it| it.overlaps(piece, len)) {
            device.faults.push(format!("{piece:?} is released while work on it is pending"));
        }
        Ok(())
    }

    fn address(&self, _: u64) -> Option<u64> {
        None
    }

    fn identify(&self, stream: &FakeStream) -> Result<StreamKey> {
        Ok(StreamKey { id: stream.id, eager: stream.eager })
    }

    fn record(&self, stream: &FakeStream, _: Option<Clock>) -> Result<Clock> {
        Ok(self.call()?.clock(stream).clone())
    }

    fn wait(&self, stream: &FakeStream, event: &Clock) -> Result<()> {
        let mut device = self.call()?;
        device.waits += 1;
        join(device.clock(stream), event);
        Ok(())
    }

    fn is_done(&self, event: &Clock) -> Result<bool> {
        let device = self.call()?;
        Ok(event.iter().all(|(&stream, &count)| includes(&device.finished, stream, count)))
    }

    fn finish(&self, event: &Clock) -> Result<()> {
        self.call().map(|mut device| device.run_until(event))
    }

    fn synchronize(&self, stream: &FakeStream) -> Result<()> {
        self.call().map(|mut device| device.run(stream))
    }

    unsafe fn transfer(&self, transfer: Transfer<'_, u64>, stream: &FakeStream) -> Result<()> {
        let mut device = self.call()?;
        let blocks = matches!(transfer, Transfer::Write { .. } | Transfer::Read { .. });
        match transfer {
            Transfer::Write { from, to } => {
                device.touch(to, from.len(), stream).copy_from_slice(from);
            }
            Transfer::Read { from, to } => to.copy_from_slice(device.touch(from, to.len(), stream)),
            Transfer::Copy { from, to, len } => {
                let bytes = device.touch(from, len, stream).to_vec();
                device.touch(to, len, stream).copy_from_slice(&bytes);
            }
            Transfer::Fill { pattern, to, len } => {
                device.touch(to, len, stream).copy_from_slice(&pattern.repeat(len / pattern.len()));
            }
        }
        if blocks {
            device.run(stream);
        }
        Ok(())
    }
}
