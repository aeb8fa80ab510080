//! Which module each destructor is in, and the objects that wait for theirs.
//!
//! A kernel has the registers, the stack and the constant bank that its own module's functions
//! need, and no other's. So a module notes each destructor that it passes to the runtime. A thread
//! that drops an object with another module's destructor lists the object here instead, and the
//! host launches a kernel of that module to destroy it.

use core::mem::offset_of;

use crate::errors;
use crate::layout::{DESTRUCTORS, DestructorEntry, Destructors, Fault, Mailbox, WAITING_LISTS};
use crate::sys::{self, Order, Word};
use crate::tables::{Heap, state};

/// The entries in which an address can be.
const PROBES: u32 = 512;

/// Each try but the last lost a race to a thread that succeeded, and the next takes another list.
const PUSHES: u32 = 1 << 20;

/// What stands in the count of a waiting object: the next one in its list. It is negative, and a
/// stray update changes only its lowest byte, so that reads as a fault and leaves the list whole.
#[derive(Clone, Copy)]
struct Link(u64);

impl Link {
    fn to(object: u64) -> Self {
        Self(1 << 63 | (object / 8) << 8 | 0x80)
    }

    fn object(self) -> u64 {
        (self.0 << 1 >> 9) * 8
    }
}

/// The address of a [`DestructorEntry`].
#[derive(Clone, Copy)]
struct Entry(u64);

impl Entry {
    #[inline(always)]
    fn field(self, offset: usize) -> Word {
        // SAFETY: the table lives as long as the state, and offsets come from `offset_of!`.
        unsafe { Word::at(self.0 + offset as u64) }
    }

    #[inline(always)]
    fn module(self) -> Word {
        self.field(offset_of!(DestructorEntry, module))
    }

    #[inline(always)]
    fn waiting(self) -> Word {
        self.field(offset_of!(DestructorEntry, waiting))
    }

    /// The entry of the destructor at `address`. With `insert`, it is made if need be.
    ///
    /// Entries are never removed, and relaxed accesses do: an entry is written before the object
    /// that needs it, and whoever drops the object has acquired that.
    #[inline(always)]
    fn find(address: u64, insert: bool) -> Option<Self> {
        let heap = Heap::bound();
        if !heap.is_set() {
            return None;
        }
        let table = state!(heap, config.destructors).load();
        let start = (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32;
        for probe in start..start + if table == 0 { 0 } else { PROBES } {
            let index = probe as usize % DESTRUCTORS;
            let entry = Self(table + (index * size_of::<DestructorEntry>()) as u64);
            let key = entry.field(offset_of!(DestructorEntry, address));
            let mut found = key.load();
            if found == 0 && insert {
                found = if key.claim(0, address) { address } else { key.load() };
            }
            if found == address || found == 0 {
                return (found != 0).then_some(entry);
            }
        }
        None
    }

    /// Whether the destructor is known to be in a module other than the caller's.
    #[inline(always)]
    fn is_foreign(self) -> bool {
        let module = self.module().load();
        module != 0 && module != sys::module()
    }
}

#[inline(always)]
fn list(index: u32) -> Word {
    let offset = offset_of!(Destructors, lists) + index as usize % WAITING_LISTS * 8;
    // SAFETY: callers have found an entry, or were launched by a host that has, so there is a table.
    unsafe { Word::at(state!(Heap::bound(), config.destructors).load() + offset as u64) }
}

/// Notes that the function at `address`, if that is not zero, is in the calling module.
#[inline(always)]
pub(crate) fn register(address: u64) {
    if address != 0 {
        register_function(address)
    }
}

#[inline(never)]
fn register_function(address: u64) {
    // The host cannot launch a kernel of a module that bound itself.
    if sys::module() == 0 {
        return;
    }
    match Entry::find(address, true) {
        // The driver gives the addresses of unloaded code out again.
        Some(entry) if entry.module().load() != sys::module() => {
            entry.module().store(sys::module())
        }
        Some(_) => {}
        None => errors::fault(Fault::TooManyDestructors, address),
    }
}

/// Lists `object` if its destructor, at `address`, is another module's, and says whether it did.
///
/// # Safety
/// The object must be the caller's alone, and is not if this returns true.
#[inline(never)]
pub(crate) unsafe fn defer(object: u64, address: u64) -> bool {
    let Some(entry) = Entry::find(address, false).filter(|entry| entry.is_foreign()) else {
        return false;
    };
    // SAFETY: the caller gives the object up.
    unsafe { push(object) };
    // Release: a host that sees the count finds the object listed.
    if entry.waiting().fetch_add(1, Order::Release) == 0 {
        Heap::bound().mailbox(offset_of!(Mailbox, waiting)).store(1);
    }
    true
}

#[inline(always)]
unsafe fn push(object: u64) {
    let first = ((object / 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32;
    for index in first..first + PUSHES {
        let head = list(index);
        let next = head.load();
        // SAFETY: the count is the object's first word, and the object is the caller's.
        unsafe { Word::at(object) }.store(Link::to(next).0);
        // Releases the object, and every owner's writes to it, to the swap in `drain`.
        sys::fence();
        if head.claim(next, object) {
            return;
        }
    }
    errors::fault(Fault::TooManyDestructors, object);
}

/// Takes list `index`, calls `destroy` with each object that is the calling module's to destroy,
/// and lists the others again. `destructor_of` gives the address that an object was listed under.
///
/// # Safety
/// No other module may be draining.
#[inline(always)]
pub(crate) unsafe fn drain(index: u32, destructor_of: impl Fn(u64) -> u64, destroy: impl Fn(u64)) {
    let mut next = list(index).swap(0, Order::Acquire);
    // The list is this thread's now, so it only gets shorter.
    while next != 0 {
        let object = next;
        // SAFETY: a listed object is alive, and starts with its link.
        next = Link(unsafe { Word::at(object) }.load()).object();
        match Entry::find(destructor_of(object), false) {
            // SAFETY: the object was this thread's.
            Some(entry) if entry.is_foreign() => unsafe { push(object) },
            entry => {
                entry.inspect(|entry| entry.waiting().add(u64::MAX));
                destroy(object);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_survives_stray_updates_and_reads_as_dead() {
        for object in [0, 0x7f12_3456_7890, (1 << 57) - 8] {
            for stray in [-32, 0, 32] {
                let link = Link(Link::to(object).0.wrapping_add_signed(stray));
                assert!(link.object() == object && (link.0 as i64) < 0);
            }
        }
    }
}
