//! Device memory. Its pages cost the host nothing until they are written.

use std::collections::BTreeMap;
use std::ptr::{copy, null_mut, write_bytes};
use std::sync::Mutex;

use crate::captures::unsafe_call;
use crate::streams::{enqueue, wait_for_all};
use crate::{CONTEXT, OUT_OF_MEMORY, Outcome};

const TOTAL: usize = 16 << 30;
const GRANULE: usize = 2 << 20;

/// The length of each allocation and mapping, by address.
static TAKEN: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

fn free(taken: &BTreeMap<usize, usize>) -> usize {
    TOTAL - taken.values().sum::<usize>()
}

/// Gives addresses fresh pages. With `at` zero it finds new addresses, which are never reused.
unsafe fn map(at: usize, len: usize, access: i32) -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the caller owns the addresses, if it names any.
    let start = unsafe {
        match at {
            0 => libc::mmap(null_mut(), len + GRANULE, access, flags, -1, 0),
            _ => libc::mmap(at as _, len, access, flags | libc::MAP_FIXED, -1, 0),
        }
    };
    assert_ne!(start, libc::MAP_FAILED);
    (start as usize).next_multiple_of(GRANULE)
}

unsafe fn take(at: usize, len: usize) -> Outcome<usize> {
    let mut taken = TAKEN.lock().unwrap();
    if len > free(&taken) {
        return Err(OUT_OF_MEMORY);
    }
    // SAFETY: the caller's promise is the same.
    let address = unsafe { map(at, len, libc::PROT_READ | libc::PROT_WRITE) };
    assert_eq!(taken.insert(address, len), None, "{address:#x} is mapped twice");
    Ok(address)
}

unsafe fn give_back(address: usize) {
    let len = TAKEN.lock().unwrap().remove(&address).expect("it is freed once");
    // SAFETY: the addresses were taken.
    unsafe { map(address, len, libc::PROT_NONE) };
}

driver! {
    fn cuDeviceTotalMem_v2(bytes: *mut usize, _: i32) { *bytes = TOTAL }
    fn cuMemGetInfo_v2(left: *mut usize, total: *mut usize) {
        (*left, *total) = (free(&TAKEN.lock().unwrap()), TOTAL)
    }
    fn cuMemAlloc_v2(address: *mut usize, len: usize) {
        unsafe_call()?;
        *address = take(0, len.next_multiple_of(4096))?
    }
    fn cuMemFree_v2(address: usize) {
        unsafe_call()?;
        wait_for_all();
        give_back(address)
    }
    fn cuPointerGetAttribute(value: *mut usize, attribute: u32, _: usize) {
        if attribute == 1 { *value = CONTEXT } else { *value.cast::<i32>() = 0 }
    }

    fn cuMemGetAllocationGranularity(bytes: *mut usize, _: usize, _: u32) { *bytes = GRANULE }
    fn cuMemAddressReserve(address: *mut usize, len: usize) { *address = map(0, len, libc::PROT_NONE) }
    fn cuMemAddressFree(_: usize, _: usize) {}
    // The memory is counted when it is mapped.
    fn cuMemCreate(handle: *mut usize, _: usize) { unsafe_call()?; *handle = 1 }
    fn cuMemRelease(_: usize) {}
    fn cuMemMap(address: usize, len: usize) { take(address, len)?; }
    fn cuMemSetAccess(_: usize, _: usize) {}
    fn cuMemUnmap(address: usize, _: usize) { unsafe_call()?; give_back(address) }

    fn cuMemHostRegister_v2(_: usize, _: usize, _: u32) { unsafe_call()? }
    fn cuMemHostUnregister(_: usize) { unsafe_call()?; wait_for_all() }
    fn cuMemHostGetDevicePointer_v2(address: *mut usize, host: usize, _: u32) { *address = host }

    fn cuMemsetD8Async(to: usize, byte: u8, len: usize, stream: usize) {
        enqueue(stream, move || write_bytes(to as *mut u8, byte, len))?;
    }
    fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, len: usize, stream: usize) {
        enqueue(stream, move || copy(from as *const u8, to as *mut u8, len))?.wait()
    }
    fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, len: usize, stream: usize) {
        enqueue(stream, move || copy(from as *const u8, to as *mut u8, len))?.wait()
    }
}
