//! Living beside graph captures, which may be in progress on any thread and in any mode.
//!
//! Three things spoil a capture, and the layers above can do none of them:
//!
//! | Cause | Guard |
//! |---|---|
//! | A "potentially unsafe" call, such as an allocation or a wait | Every call is made in relaxed mode: [`Context::enter_relaxed`] |
//! | A wait for a capturing stream, or a use of the default stream beside a blocking one | It is refused: [`Context::waitable`], [`Context::usable`] |
//! | `cuCtxSynchronize` or `cuCtxRecordEvent`, in every mode | Neither is called: [`Context::synchronize`] |

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::{Arc, Weak};

use super::sys::{self, CU_STREAM_CAPTURE_STATUS_NONE as NONE, CUresult, CUstream};
use super::{AsStream, Context, Error, Result};

/// Keeps this thread in relaxed capture mode.
pub(crate) struct Relaxed(sys::CUstreamCaptureMode, PhantomData<*const ()>);

impl Relaxed {
    pub(crate) fn new() -> Self {
        let mut guard = Self(sys::CU_STREAM_CAPTURE_MODE_RELAXED, PhantomData);
        guard.swap();
        guard
    }

    fn swap(&mut self) {
        // SAFETY: this swaps a thread-local mode, and cannot fail for a valid one.
        drop(unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut self.0) });
    }
}

impl Drop for Relaxed {
    fn drop(&mut self) {
        self.swap();
    }
}

/// Tells when a captured graph can run no more.
#[derive(Debug)]
pub(crate) struct GraphLife(Weak<()>);

impl GraphLife {
    /// Whether the graph and all that was instantiated from it have been destroyed. A launch may
    /// still be running.
    pub(crate) fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Context {
    /// Runs `work`, whose driver calls must touch no capturing stream, without spoiling a graph
    /// capture that is in progress elsewhere.
    pub fn beside_capture<T>(&self, work: impl FnOnce() -> T) -> T {
        let _relaxed = Relaxed::new();
        work()
    }

    /// Whether `stream` is being captured into a graph.
    pub fn is_capturing(&self, stream: &impl AsStream) -> Result<bool> {
        let _current = self.enter()?;
        let mut status = NONE;
        // SAFETY: `AsStream` promises a valid stream, and the pointer is to a local.
        match unsafe { sys::cuStreamIsCapturing(stream.raw_stream(), &mut status) } {
            Err(error) if error.is(CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) => {
                Err(Error::Capturing)
            }
            asked => asked.map(|()| status != NONE),
        }
    }

    /// The handle of `stream`, if work may be queued on it.
    pub(crate) fn usable(&self, stream: &impl AsStream) -> Result<CUstream> {
        if stream.raw_stream().addr() <= sys::CU_STREAM_LEGACY {
            self.is_capturing(stream)?;
        }
        Ok(stream.raw_stream())
    }

    /// The handle of `stream`, if it may be waited for.
    pub(crate) fn waitable(&self, stream: &impl AsStream) -> Result<CUstream> {
        if self.is_capturing(stream)? { Err(Error::Capturing) } else { Ok(stream.raw_stream()) }
    }

    /// The life of the graph that `stream` is being captured into, if it is.
    pub(crate) fn graph_of(&self, stream: &impl AsStream) -> Result<Option<GraphLife>> {
        unsafe extern "C" fn end(life: *mut c_void) {
            // SAFETY: the driver calls this once, with the reference that was leaked for it.
            drop(unsafe { Arc::from_raw(life.cast::<()>()) });
        }

        if !self.is_capturing(stream)? {
            return Ok(None);
        }
        let _entered = self.enter_relaxed()?;
        let alive = Arc::new(());
        let life = GraphLife(Arc::downgrade(&alive));
        let (mut status, mut graph, mut object) = (NONE, null_mut(), null_mut());
        let (raw, alive) = (stream.raw_stream(), Arc::into_raw(alive).cast_mut().cast());
        // SAFETY: the pointers are to locals or optional. The graph takes over the object's one
        // reference, and the driver passes it on to whatever is made from the graph.
        let tied = unsafe {
            let (id, nodes, count) = (null_mut(), null_mut(), null_mut());
            sys::cuStreamGetCaptureInfo_v2(raw, &mut status, id, &mut graph, nodes, count)
                .and_then(|()| {
                    let flags = sys::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
                    sys::cuUserObjectCreate(&mut object, alive, end, 1, flags)
                })
                .and_then(|()| {
                    sys::cuGraphRetainUserObject(graph, object, 1, sys::CU_GRAPH_USER_OBJECT_MOVE)
                })
        };
        if let Err(error) = tied {
            log::warn!("cannot follow a graph's life, so what it uses is kept for good: {error}");
        }
        Ok(Some(life))
    }
}
