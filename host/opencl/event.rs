use std::ffi::c_void;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use cl3::event::*;

use super::context::Owned;
use super::device::Quirk;
use super::error::Named;
use super::{Queue, Result, global_lock};

/// The end of one queued command.
#[derive(Debug)]
pub struct Event {
    owned: Owned,
    way: Way,
}

/// How to wait for an event.
#[derive(Debug)]
enum Way {
    InRuntime,
    /// Intel's CPU runtime can deadlock when several threads block in it on out-of-order queues.
    Callback,
    /// See `turns`.
    Polling(Queue),
}

const POLL_INTERVAL: Duration = Duration::from_micros(20);

extern "C" fn signal(_: *mut c_void, _: i32, sender: *mut c_void) {
    // SAFETY: `wait_by_callback` leaked this box, and OpenCL calls back once.
    drop(unsafe { Box::from_raw(sender.cast::<Sender<()>>()) });
}

impl Event {
    /// # Safety
    /// `enqueued` must be the result of the function `call` on `queue`.
    pub(crate) unsafe fn of(
        queue: &Queue,
        call: &'static str,
        enqueued: std::result::Result<*mut c_void, i32>,
    ) -> Result<Self> {
        // SAFETY: an enqueue gives its caller a reference to the event.
        let owned = unsafe { Owned::new(enqueued.of(call)?, release_event) };
        let way = match queue.context().device().quirk {
            // Unlike a wait, a callback does not start the command.
            Some(Quirk::FragileOutOfOrder) if queue.is_out_of_order() && queue.flush().is_ok() => {
                Way::Callback
            }
            Some(Quirk::NeedsTurns) => Way::Polling(queue.clone()),
            _ => Way::InRuntime,
        };
        Ok(Self { owned, way })
    }

    /// Its `cl_event`.
    pub fn raw(&self) -> *mut c_void {
        self.owned.raw
    }

    /// Waits for the command.
    pub fn wait(&self) -> Result<()> {
        match &self.way {
            Way::Callback if self.wait_by_callback() => self.is_done().map(drop),
            Way::Polling(queue) => self.poll(queue),
            _ => wait_for_events(&[self.raw()]).of("clWaitForEvents"),
        }
    }

    fn poll(&self, queue: &Queue) -> Result<()> {
        // Unlike a wait, a query does not start the command.
        queue.flush()?;
        while !self.is_done()? {
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// Returns whether it waited. The callback also comes if the command fails.
    fn wait_by_callback(&self) -> bool {
        let (sender, ended) = channel::<()>();
        let sender = Box::into_raw(Box::new(sender)).cast();
        if set_event_callback(self.raw(), CL_COMPLETE, signal, sender).is_err() {
            signal(self.raw(), 0, sender);
            return false;
        }
        ended.recv().is_err()
    }

    /// Waits for the command and returns how long it ran. Its queue must have
    /// [`profiling`](super::QueueOptions::profiling) on.
    pub fn duration(&self) -> Result<Duration> {
        self.wait()?;
        let time = |name| get_event_profiling_info(self.raw(), name).of("clGetEventProfilingInfo");
        let (start, end) = (time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?);
        Ok(Duration::from_nanos(end.to_ulong().saturating_sub(start.to_ulong())))
    }

    pub(crate) fn is_done(&self) -> Result<bool> {
        let _lock = global_lock::acquire();
        let status = get_event_info(self.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        let status = status.of("clGetEventInfo")?.to_int();
        // A negative status is an error, after which earlier commands may still be running.
        status.min(0).of("a queued command").map(|()| status == CL_COMPLETE)
    }
}
