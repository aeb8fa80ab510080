//! Failed requests and faults, which are recorded whether or not stats are on.

use core::mem::offset_of;

use crate::heap::{Heap, state};
use crate::layout::{Cause, Failure, Fault, Mailbox, Trouble};
use crate::sys::{self, Order};
use crate::warp::Warp;

/// Stands in `Trouble::fault` while its details are being written.
const BUSY: u64 = u64::MAX;

/// Tells the host, which can then ask "is anything wrong?" without a copy.
fn raise_flag(heap: Heap) {
    heap.mailbox(offset_of!(Mailbox, trouble)).store(1);
}

/// Records a failed request.
#[inline(never)]
pub(crate) fn fail(size: u64, cause: Cause) {
    let (heap, failure) = (Heap::bound(), Failure::new(size, cause).0);
    let alike = Warp::here().if_unanimous(failure);
    if alike.leads() {
        state!(heap, trouble.failure).max(failure);
        // Release: `take` sees the size of every failure that it counts.
        if state!(heap, trouble.failures).fetch_add(alike.len().into(), Order::Release) == 0 {
            raise_flag(heap);
        }
    }
}

/// Records a fault, unless an earlier one is waiting for the host.
#[inline(never)]
pub(crate) fn fault(fault: Fault, address: u64) {
    let heap = Heap::bound();
    if heap.is_set() && state!(heap, trouble.fault).claim(0, BUSY) {
        let ([tx, ty, tz], [bx, by, bz]) =
            (sys::thread().map(u64::from), sys::block().map(u64::from));
        state!(heap, trouble.address).store(address);
        state!(heap, trouble.thread).store(tx | ty << 32 | tz << 48);
        state!(heap, trouble.block).store(bx | by << 32 | bz << 48);
        // Release: pairs with the acquire in `take`.
        state!(heap, trouble.fault).release(fault as u64);
        raise_flag(heap);
    }
}

/// Returns what has been recorded and forgets it. Other kernels may be adding to it.
pub(crate) fn take(heap: Heap) -> Trouble {
    heap.mailbox(offset_of!(Mailbox, trouble)).store(0);
    // The flag falls before the count does, so a later failure raises it again.
    sys::fence();
    // The caller may have made room, so the next request should ask the host afresh.
    state!(heap, growth.blocked_until).store(0);
    let fault = state!(heap, trouble.fault).acquire();
    let trouble = Trouble {
        failures: state!(heap, trouble.failures).swap(0, Order::Acquire),
        failure: state!(heap, trouble.failure).swap(0, Order::Relaxed),
        fault: if fault == BUSY { 0 } else { fault },
        address: state!(heap, trouble.address).load(),
        thread: state!(heap, trouble.thread).load(),
        block: state!(heap, trouble.block).load(),
    };
    if trouble.fault != 0 {
        // Release: the details are read before the next fault overwrites them.
        state!(heap, trouble.fault).release(0);
    }
    trouble
}
