//! Failed requests and faults, which are recorded whether or not stats are on.

use core::mem::offset_of;

use crate::layout::{Cause, ErrorLog, Failure, Fault, Mailbox};
use crate::sys::{self, Order};
use crate::tables::{Heap, state};
use crate::warp::Warp;

/// Stands in `ErrorLog::fault` while its details are being written.
const BUSY: u64 = u64::MAX;

/// Tells the host, which can then ask "is anything wrong?" without a copy.
fn raise_flag(heap: Heap) {
    heap.mailbox(offset_of!(Mailbox, errors)).store(1);
}

/// Records a failed request.
#[inline(never)]
pub(crate) fn fail(size: u64, cause: Cause) {
    let (heap, failure) = (Heap::bound(), Failure::new(size, cause).0);
    let alike = Warp::here().if_unanimous(failure);
    if alike.leads() {
        state!(heap, errors.failure).max(failure);
        // Release: `take` sees the size of every failure that it counts.
        if state!(heap, errors.failures).fetch_add(alike.len().into(), Order::Release) == 0 {
            raise_flag(heap);
        }
        // The caller may crash on its null, and then only host memory can be read. So no lane
        // returns before some failure is there.
        if state!(heap, failure_posted).acquire() == 0 {
            heap.mailbox(offset_of!(Mailbox, failure)).store(failure);
            raise_flag(heap);
            sys::fence_system();
            state!(heap, failure_posted).store(1);
        }
    }
    alike.warp.meet();
}

/// A thread's or a block's index as one word.
#[inline(always)]
pub(crate) fn packed([x, y, z]: [u64; 3]) -> u64 {
    x | y << 32 | z << 48
}

/// Records a fault, unless an earlier one is waiting for the host.
#[inline(never)]
pub(crate) fn fault(fault: Fault, address: u64) {
    let heap = Heap::bound();
    if heap.is_set() && state!(heap, errors.fault).claim(0, BUSY) {
        let (thread, block) = (sys::thread().map(u64::from), sys::block().map(u64::from));
        state!(heap, errors.address).store(address);
        state!(heap, errors.thread).store(packed(thread));
        state!(heap, errors.block).store(packed(block));
        // Release: pairs with the acquire in `take`.
        state!(heap, errors.fault).release(fault as u64);
        raise_flag(heap);
    }
}

/// Returns what has been recorded and forgets it. Other kernels may be adding to it.
pub(crate) fn take(heap: Heap) -> ErrorLog {
    heap.mailbox(offset_of!(Mailbox, errors)).store(0);
    heap.mailbox(offset_of!(Mailbox, failure)).store(0);
    // The mailbox is cleared before the state is, so a later failure fills it again.
    sys::fence();
    state!(heap, failure_posted).store(0);
    // The caller may have made room, so the next request should ask the host afresh.
    state!(heap, growth.blocked_until).store(0);
    let fault = state!(heap, errors.fault).acquire();
    let log = ErrorLog {
        failures: state!(heap, errors.failures).swap(0, Order::Acquire),
        failure: state!(heap, errors.failure).swap(0, Order::Relaxed),
        fault: if fault == BUSY { 0 } else { fault },
        address: state!(heap, errors.address).load(),
        thread: state!(heap, errors.thread).load(),
        block: state!(heap, errors.block).load(),
    };
    if log.fault != 0 {
        // Release: the details are read before the next fault overwrites them.
        state!(heap, errors.fault).release(0);
    }
    log
}
