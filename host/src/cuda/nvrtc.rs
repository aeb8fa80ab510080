//! CUDA C++ to a relocatable cubin. It needs NVRTC, and no GPU.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;
use memsys_driver::Version;

use crate::{Error, Result};

type Program = *mut c_void;
type Texts = *const *const c_char;

/// The names that NVRTC has in the toolkits that we support. cudarc's loader does not know the
/// first, and panics on a miss.
const NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];

fn library() -> Result<&'static Library> {
    static NVRTC: OnceLock<std::result::Result<Library, String>> = OnceLock::new();
    let load = || {
        let chosen = std::env::var_os("MEMSYS_NVRTC").filter(|path| !path.is_empty());
        let names = chosen.map_or(NAMES.map(OsString::from).to_vec(), |path| vec![path]);
        // SAFETY: NVRTC's initialisers have no preconditions.
        let found = names.iter().find_map(|name| unsafe { Library::new(name) }.ok());
        found.ok_or_else(|| format!("could not load any of {names:?}"))
    };
    NVRTC.get_or_init(load).as_ref().map_err(|reason| Error::NoNvrtc(reason.clone()))
}

/// Calls an NVRTC function, whose parameter types the caller states, and yields its status.
macro_rules! nvrtc {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        library()?
            .get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name))
            .map_err(|error| Error::NoNvrtc(error.to_string()))?($($argument),*)
    };
}

/// The version of NVRTC, or why it cannot be loaded.
pub fn nvrtc_version() -> Result<Version> {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the types are those of nvrtc.h, here and below.
    unsafe { nvrtc!(nvrtcVersion(&mut major => *mut c_int, &mut minor => *mut c_int)) };
    Ok(Version::new(major as u32, minor as u32))
}

/// Compiles `source`, which can include `header` as `memsys.cuh`, for a GPU of `capability`.
pub fn compile(
    name: &str,
    source: &str,
    header: &str,
    capability: Version,
    options: &[&str],
) -> Result<Vec<u8>> {
    let text = |text: &str| {
        CString::new(text)
            .map_err(|_| Error::Compile(format!("{name:?} or one of its options has a NUL byte")))
    };
    let architecture = format!("--gpu-architecture=sm_{}{}", capability.major, capability.minor);
    let options = [&architecture, "--relocatable-device-code=true"]
        .into_iter()
        .chain(options.iter().copied());
    let options = options.map(text).collect::<Result<Vec<_>>>()?;
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let (label, source, header) =
        (text(name)?, text(source.trim_start_matches('\u{feff}'))?, text(header)?);

    let mut program = null_mut();
    // SAFETY: the strings outlive the calls, and each buffer has the size that NVRTC asked for.
    unsafe {
        nvrtc!(nvrtcCreateProgram(
            &mut program => *mut Program, source.as_ptr() => *const c_char, label.as_ptr() => *const c_char,
            1 => c_int, &header.as_ptr() => Texts, &c"memsys.cuh".as_ptr() => Texts
        ));
        let status = nvrtc!(nvrtcCompileProgram(
            program => Program, options.len() as c_int => c_int, options.as_ptr() => Texts
        ));
        let (mut len, mut bytes) = (0, Vec::new());
        if status == 0 {
            nvrtc!(nvrtcGetCUBINSize(program => Program, &mut len => *mut usize));
            bytes.resize(len.max(1), 0);
            nvrtc!(nvrtcGetCUBIN(program => Program, bytes.as_mut_ptr() => *mut u8));
        } else {
            nvrtc!(nvrtcGetProgramLogSize(program => Program, &mut len => *mut usize));
            bytes.resize(len.max(1), 0);
            nvrtc!(nvrtcGetProgramLog(program => Program, bytes.as_mut_ptr() => *mut u8));
        }
        nvrtc!(nvrtcDestroyProgram(&mut program => *mut Program));
        if status != 0 {
            let log = String::from_utf8_lossy(&bytes);
            return Err(Error::Compile(format!(
                "{}\n{name}: NVRTC status {status}",
                log.trim_end_matches(['\0', '\n'])
            )));
        }
        Ok(bytes)
    }
}
