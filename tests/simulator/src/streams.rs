//! Streams and events. Each piece of work has a thread, which waits for the work before it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use crate::captures::{self, unsafe_call};
use crate::{CONTEXT, NOT_READY, Outcome};

/// A point in a stream: the work that must end before it is reached.
#[derive(Clone, Default)]
pub struct Point(Vec<Arc<OnceLock<()>>>);

impl Point {
    pub fn wait(&self) {
        self.0.iter().for_each(|work| _ = work.wait());
    }

    fn query(&self) -> Outcome {
        if self.0.iter().all(|work| work.get().is_some()) { Ok(()) } else { Err(NOT_READY) }
    }

    fn join(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
        self.0.retain(|work| work.get().is_none());
        self.0.sort_by_key(Arc::as_ptr);
        self.0.dedup_by(|one, other| Arc::ptr_eq(one, other));
    }
}

/// The end of each stream that has not been destroyed, and all work that has not ended.
static ENDS: Mutex<BTreeMap<usize, Point>> = Mutex::new(BTreeMap::new());
static ALL: Mutex<Point> = Mutex::new(Point(Vec::new()));

/// A handle of a stream has this bit if the stream and the default one wait for each other.
const BLOCKING: usize = 8;

pub fn is_default(stream: usize) -> bool {
    stream <= 2
}

pub fn is_blocking(stream: usize) -> bool {
    stream & BLOCKING != 0
}

/// The end of `stream`, which from now on also comes after `added`.
fn advance(stream: usize, added: &Point) -> Point {
    let (mut ends, stream) = (ENDS.lock().unwrap(), if is_default(stream) { 0 } else { stream });
    ends.entry(0).or_default();
    let mut end = ends.get(&stream).expect("the stream is alive").clone();
    for (&other, theirs) in &*ends {
        if stream == 0 && is_blocking(other) || is_blocking(stream) && other == 0 {
            end.join(theirs);
        }
    }
    let before = end.clone();
    end.join(added);
    ends.insert(stream, end);
    before
}

fn end_of(stream: usize) -> Point {
    advance(stream, &Point::default())
}

/// Queues `work`, unless a capture takes it, and returns the point after it.
pub fn enqueue(stream: usize, work: impl FnOnce() + Send + 'static) -> Outcome<Point> {
    if captures::takes_work_of(stream)? {
        return Ok(Point::default());
    }
    let done = Arc::new(OnceLock::new());
    let after = Point(vec![done.clone()]);
    ALL.lock().unwrap().join(&after);
    let before = advance(stream, &after);
    thread::spawn(move || {
        before.wait();
        work();
        done.set(())
    });
    Ok(after)
}

pub fn wait_for_all() {
    let all = ALL.lock().unwrap().clone();
    all.wait();
}

fn waitable(stream: usize) -> Outcome<Point> {
    unsafe_call()?;
    if captures::takes_work_of(stream)? { captures::spoil() } else { Ok(end_of(stream)) }
}

/// It is `None` if a capture took it in.
type Event = Mutex<Option<Point>>;

fn marked(event: &Event) -> Outcome<Point> {
    unsafe_call()?;
    event.lock().unwrap().clone().map_or_else(captures::spoil, Ok)
}

driver! {
    fn cuStreamCreate(stream: *mut usize, flags: u32) {
        static MADE: Mutex<usize> = Mutex::new(0);
        let made = &mut *MADE.lock().unwrap();
        *made += 1;
        *stream = 16 * *made + if flags == 0 { BLOCKING } else { 0 };
        ENDS.lock().unwrap().insert(*stream, Point::default());
    }
    fn cuCtxSynchronize() {
        captures::spoil_any()?;
        wait_for_all()
    }
    fn cuStreamDestroy_v2(stream: usize) { ENDS.lock().unwrap().remove(&stream); }
    fn cuStreamGetCtx(_: usize, context: *mut usize) { *context = CONTEXT }
    fn cuStreamGetId(stream: usize, id: *mut usize) { *id = stream }
    fn cuStreamQuery(stream: usize) { waitable(stream)?.query()? }
    fn cuStreamSynchronize(stream: usize) { waitable(stream)?.wait() }
    fn cuStreamWaitEvent(stream: usize, event: &Event, _: u32) {
        captures::takes_work_of(stream)?;
        advance(stream, &event.lock().unwrap().clone().unwrap_or_default());
    }

    fn cuEventCreate(event: *mut *mut Event, _: u32) {
        *event = Box::into_raw(Box::new(Mutex::new(Some(Point::default()))))
    }
    fn cuEventDestroy_v2(event: *mut Event) { drop(Box::from_raw(event)) }
    fn cuEventRecord(event: &Event, stream: usize) {
        *event.lock().unwrap() = (!captures::takes_work_of(stream)?).then(|| end_of(stream))
    }
    fn cuEventQuery(event: &Event) { marked(event)?.query()? }
    fn cuEventSynchronize(event: &Event) { marked(event)?.wait() }
}
