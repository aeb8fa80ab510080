//! CUDA C++ to a relocatable cubin. It needs NVRTC, and no GPU.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use super::toolkit::nvrtc;
use crate::driver::Version;
use crate::error::{Error, Result};
use crate::files::CONTAINERS_HEADER;

type Handle = *mut c_void;
type Texts = *const *const c_char;

/// Calls an NVRTC function, whose parameter types the caller states. A status is an error.
macro_rules! nvrtc {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        nvrtc().and_then(|tool| {
            let function = tool.function::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name));
            match function.map_err(Error::NoNvrtc)?($($argument),*) {
                0 => Ok(()),
                status => Err(Error::Compile(format!("{} gave NVRTC status {status}", stringify!($name)))),
            }
        })
    };
}

/// The version of NVRTC, or why it cannot be loaded.
pub fn nvrtc_version() -> Result<Version> {
    Ok(nvrtc()?.version)
}

/// Compiles `source` for a GPU of `capability`. It can include `header` as `memsys.cuh`, and
/// `memsys_containers.cuh`.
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
    let containers = text(CONTAINERS_HEADER)?;
    let headers = [header.as_ptr(), containers.as_ptr()];
    let names = [c"memsys.cuh".as_ptr(), c"memsys_containers.cuh".as_ptr()];

    let mut program = Program(null_mut());
    // SAFETY: the types are those of nvrtc.h, here and below, and the strings outlive the calls.
    let compiled = unsafe {
        nvrtc!(nvrtcCreateProgram(
            &mut program.0 => *mut Handle, source.as_ptr() => *const c_char, label.as_ptr() => *const c_char,
            2 => c_int, headers.as_ptr() => Texts, names.as_ptr() => Texts
        ))?;
        nvrtc!(nvrtcCompileProgram(
            program.0 => Handle, options.len() as c_int => c_int, options.as_ptr() => Texts
        ))
    };
    match compiled.and_then(|()| program.cubin()) {
        Ok(cubin) if cubin.is_empty() => Err(Error::Compile(format!(
            "{name}: NVRTC made no cubin; leave out options that ask for PTX or LTO-IR"
        ))),
        Err(Error::Compile(status)) => {
            Err(Error::Compile(format!("{}\n{name}: {status}", program.log()?)))
        }
        other => other,
    }
}

struct Program(Handle);

impl Program {
    fn cubin(&self) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the buffer has the size that NVRTC asked for.
        unsafe {
            nvrtc!(nvrtcGetCUBINSize(self.0 => Handle, &mut len => *mut usize))?;
            let mut cubin = vec![0; len];
            if len > 0 {
                nvrtc!(nvrtcGetCUBIN(self.0 => Handle, cubin.as_mut_ptr() => *mut u8))?;
            }
            Ok(cubin)
        }
    }

    fn log(&self) -> Result<String> {
        let mut len = 0;
        // SAFETY: the buffer has the size that NVRTC asked for.
        unsafe {
            nvrtc!(nvrtcGetProgramLogSize(self.0 => Handle, &mut len => *mut usize))?;
            let mut log = vec![0; len.max(1)];
            nvrtc!(nvrtcGetProgramLog(self.0 => Handle, log.as_mut_ptr() => *mut u8))?;
            Ok(String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned())
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is ours, and NVRTC refuses a null one.
        drop(unsafe { nvrtc!(nvrtcDestroyProgram(&mut self.0 => *mut Handle)) });
    }
}
