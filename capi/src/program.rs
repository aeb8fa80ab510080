//! The device code of a program or shared library that nvcc linked.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::fs::File;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use object::{Object, ObjectSection, ReadCache};

/// The start of the dynamic linker's `link_map`.
#[repr(C)]
struct LinkMap {
    _offset: usize,
    name: *const c_char,
}

/// The fatbins of the file that holds the host address `symbol`. The driver cannot give a
/// module's image back.
pub(crate) fn fatbins(symbol: *const c_void) -> Option<Vec<u8>> {
    let file = ReadCache::new(File::open(file_of(symbol)?).ok()?);
    Some(object::File::parse(&file).ok()?.section_by_name(".nv_fatbin")?.data().ok()?.to_vec())
}

fn file_of(symbol: *const c_void) -> Option<PathBuf> {
    const RTLD_DL_LINKMAP: i32 = 2;
    let (mut info, mut map) = (MaybeUninit::uninit(), null_mut());
    // SAFETY: the address is only looked up. The map lives as long as its file is loaded, which
    // the caller's is.
    let name = unsafe {
        libc::dladdr1(symbol, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP);
        CStr::from_ptr(map.cast::<LinkMap>().as_ref()?.name)
    };
    // The program itself has no name there.
    Some(
        if name.is_empty() {
            "/proc/self/exe".as_ref()
        } else {
            OsStr::from_bytes(name.to_bytes())
        }
        .into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_to_its_file() {
        assert_eq!(file_of(file_of as *const c_void), Some("/proc/self/exe".into()));
        // SAFETY: the name is a C string.
        let library = file_of(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"getpid".as_ptr()) });
        assert!(library.unwrap().ends_with("libc.so.6"));
        assert_eq!(file_of(std::ptr::null()), None);
    }
}
