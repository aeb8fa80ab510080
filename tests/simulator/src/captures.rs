//! One graph capture at a time, in global mode. The graph keeps no work, and is never destroyed.

use std::cell::Cell;
use std::sync::Mutex;

use crate::Outcome;
use crate::streams::{is_blocking, is_default};

const RELAXED: u32 = 2;
const UNSUPPORTED: u32 = 900;
const INVALIDATED: u32 = 901;
const IMPLICIT: u32 = 906;

#[derive(Clone, Copy)]
struct Capture {
    stream: usize,
    is_spoiled: bool,
}

static CAPTURE: Mutex<Option<Capture>> = Mutex::new(None);

thread_local! {
    static MODE: Cell<u32> = const { Cell::new(0) };
}

pub fn spoil<T>() -> Outcome<T> {
    CAPTURE.lock().unwrap().iter_mut().for_each(|capture| capture.is_spoiled = true);
    Err(UNSUPPORTED)
}

/// A call that no mode allows beside a capture.
pub fn spoil_any() -> Outcome {
    let is_capturing = CAPTURE.lock().unwrap().is_some();
    if is_capturing { spoil() } else { Ok(()) }
}

/// A call that the manual calls potentially unsafe.
pub fn unsafe_call() -> Outcome {
    if MODE.get() == RELAXED { Ok(()) } else { spoil_any() }
}

fn is_captured(stream: usize) -> Outcome<bool> {
    match *CAPTURE.lock().unwrap() {
        Some(capture) if is_default(stream) && is_blocking(capture.stream) => Err(IMPLICIT),
        capture => Ok(capture.is_some_and(|it| it.stream == stream)),
    }
}

/// Whether work that is now queued on `stream` goes into the graph.
pub fn takes_work_of(stream: usize) -> Outcome<bool> {
    is_captured(stream).or_else(|_| spoil())
}

driver! {
    fn cuThreadExchangeStreamCaptureMode(mode: *mut u32) { *mode = MODE.replace(*mode) }
    fn cuStreamBeginCapture_v2(stream: usize, _: u32) {
        *CAPTURE.lock().unwrap() = Some(Capture { stream, is_spoiled: false })
    }
    fn cuStreamEndCapture(_: usize, graph: *mut usize) {
        if CAPTURE.lock().unwrap().take().is_none_or(|it| it.is_spoiled) {
            return Err(INVALIDATED);
        }
        *graph = 8
    }
    fn cuStreamIsCapturing(stream: usize, status: *mut u32) { *status = is_captured(stream)?.into() }
    fn cuStreamGetCaptureInfo_v2(stream: usize, status: *mut u32) { *status = is_captured(stream)?.into() }
    fn cuUserObjectCreate(_: usize) {}
    fn cuGraphRetainUserObject(_: usize) {}
    fn cuGraphDestroy(_: usize) {}
}
