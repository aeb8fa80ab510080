//! The pool's workload, for any allocator. `docs/pool.md` describes it.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use anyhow::Result;

/// The most that is live at once, over all threads, on a device that is large enough.
pub const MOST_LIVE: u64 = 16_000 << 20;

/// The share of steps that allocate while there is room.
const ALLOCATING_PERCENT: u64 = 73;

/// Whole passes repeat for this long.
const LEAST_TIME: Duration = Duration::from_millis(150);
/// Some peers would take minutes, so a pass of theirs frees what it holds after this long, and ends.
const LONGEST_PEER_PASS: Duration = Duration::from_secs(1);

/// `count` allocations of 1 byte to `largest_mib`, on each of `threads`.
#[derive(Clone, Copy)]
pub struct Shape {
    pub count: usize,
    pub largest_mib: u64,
    pub threads: u64,
}

impl Shape {
    pub const fn new(count: usize, largest_mib: u64) -> Self {
        Self { count, largest_mib, threads: 1 }
    }

    pub const fn on_threads(self, threads: u64) -> Self {
        Self { threads, ..self }
    }

    /// Whether each thread's share of `most_live` holds the largest block.
    pub fn fits(self, most_live: u64) -> bool {
        self.largest_mib << 20 <= most_live / self.threads
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} x {} MiB", self.count, self.largest_mib)?;
        if self.threads > 1 { write!(f, ", {} threads", self.threads) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
enum Step {
    /// Adds a block of this size to the list of live ones.
    Allocate(usize),
    /// Frees the block at this index, and moves the last into its place.
    Free(usize),
}

/// One thread's steps, drawn beforehand so that only the allocator is timed.
struct Trace {
    steps: Vec<Step>,
    peak_bytes: u64,
}

/// SplitMix64: the same trace on every machine and in every release.
fn below(bound: u64, state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed ^ mixed >> 31) % bound
}

impl Trace {
    fn draw(shape: Shape, most_live: u64, mut seed: u64) -> Self {
        let mut trace = Self { steps: Vec::new(), peak_bytes: 0 };
        let (mut live, mut live_bytes, mut left) = (Vec::new(), 0, shape.count);
        while left > 0 || !live.is_empty() {
            let size = 1 + below(shape.largest_mib << 20, &mut seed);
            let wanted = below(100, &mut seed) < ALLOCATING_PERCENT;
            if live.is_empty() || wanted && left > 0 && live_bytes + size <= most_live {
                live.push(size);
                (live_bytes, left) = (live_bytes + size, left - 1);
                trace.steps.push(Step::Allocate(size as usize));
                trace.peak_bytes = trace.peak_bytes.max(live_bytes);
            } else {
                let index = below(live.len() as u64, &mut seed) as usize;
                live_bytes -= live.swap_remove(index);
                trace.steps.push(Step::Free(index));
            }
        }
        trace
    }

    /// Returns how many blocks it allocated and freed.
    fn replay<T>(
        &self,
        limit: Duration,
        live: &mut Vec<T>,
        allocate: impl Fn(usize) -> Result<T>,
    ) -> Result<u64> {
        let (start, mut pairs) = (Instant::now(), 0);
        for steps in self.steps.chunks(256).take_while(|_| start.elapsed() < limit) {
            for &step in steps {
                match step {
                    Step::Allocate(size) => {
                        live.push(allocate(size)?);
                        pairs += 1;
                    }
                    Step::Free(index) => drop(live.swap_remove(index)),
                }
            }
        }
        live.clear();
        Ok(pairs)
    }
}

/// A trace for each thread.
pub struct Workload {
    traces: Vec<Trace>,
    longest_pass: Duration,
}

impl Workload {
    pub fn new(shape: Shape, most_live: u64) -> Self {
        let draw = |thread| Trace::draw(shape, most_live / shape.threads, thread);
        Self { traces: (0..shape.threads).map(draw).collect(), longest_pass: Duration::MAX }
    }

    pub fn for_peer(self) -> Self {
        Self { longest_pass: LONGEST_PEER_PASS, ..self }
    }

    /// The sum of the threads' peaks.
    pub fn peak_bytes(&self) -> u64 {
        self.traces.iter().map(|trace| trace.peak_bytes).sum()
    }

    /// The wall time of one allocation and its free, in nanoseconds, after a pass to warm up.
    ///
    /// Each thread calls `prepare` for its stream. Dropping what `allocate` returns frees it.
    pub fn time<S, T>(
        &self,
        prepare: impl Fn() -> Result<S> + Sync,
        allocate: impl Fn(&S, usize) -> Result<T> + Sync,
    ) -> Result<f64> {
        let (warm, limit) = (Barrier::new(self.traces.len()), self.longest_pass);
        let work = |trace: &Trace| -> Result<_> {
            let stream = prepare().and_then(|stream| {
                trace.replay(limit, &mut Vec::new(), |size| allocate(&stream, size)).map(|_| stream)
            });
            // A thread that failed must come here too, or the others would wait for ever.
            warm.wait();
            let stream = stream?;
            let (start, mut live, mut pairs) = (Instant::now(), Vec::new(), 0);
            while pairs == 0 || start.elapsed() < LEAST_TIME {
                pairs += trace.replay(limit, &mut live, |size| allocate(&stream, size))?;
            }
            Ok((start, Instant::now(), pairs))
        };
        let runs = std::thread::scope(|scope| {
            let threads: Vec<_> =
                self.traces.iter().map(|trace| scope.spawn(|| work(trace))).collect();
            let runs = threads.into_iter().map(|thread| thread.join().expect("it panicked"));
            runs.collect::<Result<Vec<_>>>()
        })?;
        let all = runs.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
        let (start, end, pairs) = all.expect("a workload has a thread");
        Ok((end - start).as_nanos() as f64 / pairs as f64)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct Block<'a>(usize, &'a Cell<usize>);

    impl Drop for Block<'_> {
        fn drop(&mut self) {
            self.1.set(self.1.get() - self.0);
        }
    }

    #[test]
    fn a_trace_fills_its_cap_and_frees_everything() {
        let (trace, live) = (Trace::draw(Shape::new(1000, 1), 64 << 20, 0), Cell::new(0));
        assert_eq!(trace.steps.len(), 2000);
        assert!((63 << 20..=64 << 20).contains(&trace.peak_bytes));
        let pairs = trace.replay(Duration::MAX, &mut Vec::new(), |size| {
            live.set(live.get() + size);
            assert!((1..=1 << 20).contains(&size) && live.get() as u64 <= trace.peak_bytes);
            Ok(Block(size, &live))
        });
        assert_eq!((pairs.unwrap(), live.get()), (1000, 0));
    }

    #[test]
    fn one_failing_thread_ends_the_run() {
        let first = std::sync::Mutex::new(Some(anyhow::anyhow!("no stream")));
        let prepare = || first.lock().unwrap().take().map_or(Ok(()), Err);
        let timed =
            Workload::new(Shape::new(10, 1).on_threads(2), 8 << 20).time(prepare, |(), _| Ok(()));
        assert_eq!(timed.unwrap_err().to_string(), "no stream");
    }
}
