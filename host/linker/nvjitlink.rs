//! The toolkit's linker, for inputs that are newer than the driver's can read.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use super::toolkit::Tool;
use super::{Kind, MOST_REGISTERS, Piece, portable};
use crate::driver::Version;
use crate::error::{Error, Result};
use crate::files::NRT_PTX;

type Handle = *mut c_void;

/// The first release whose assembler reads `.local_maxnreg`.
const LIMITS_FUNCTIONS: Version = Version::new(12, 9);

/// Calls a function of nvJitLink, whose parameter types the caller states. A status is an error.
macro_rules! nvjitlink {
    ($tool:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        let symbol = format!("__{}_{}_0", stringify!($name), $tool.version.major);
        $tool.function::<unsafe extern "C" fn($($type),*) -> c_int>(&symbol).and_then(|function| {
            match function($($argument),*) {
                0 => Ok(()),
                status => Err(format!("{} gave status {status}", stringify!($name))),
            }
        })
    }};
}

/// Links `pieces` and `nrt.ptx`, held to `registers`, for a GPU of `capability`.
pub(super) fn link(
    tool: &'static Tool,
    capability: Version,
    pieces: &[Piece<'_>],
    registers: u32,
) -> Result<Vec<u8>> {
    let mut options = vec![format!("-arch=sm_{}{}\0", capability.major, capability.minor)];
    let nrt = if tool.version >= LIMITS_FUNCTIONS {
        let limit = |registers| format!(".local_maxnreg {registers}\n");
        NRT_PTX.replace(&limit(MOST_REGISTERS), &limit(registers))
    } else {
        // This holds the program's own PTX to the limit too, but not its cubins.
        options.push(format!("-maxrregcount={registers}\0"));
        portable(NRT_PTX)
    };
    let nrt = Piece::ptx("nrt.ptx", &nrt);
    let mut link = Link { tool, handle: null_mut() };
    link.run(&options, [&nrt].into_iter().chain(pieces)).map_err(|summary| {
        let log = format!("{}\n{summary} (nvJitLink {})", link.log(), tool.version);
        Error::Link(log.trim_start().to_owned())
    })
}

struct Link {
    tool: &'static Tool,
    handle: Handle,
}

impl Link {
    /// The `options` end in NUL.
    fn run<'a>(
        &mut self,
        options: &[String],
        pieces: impl Iterator<Item = &'a Piece<'a>>,
    ) -> std::result::Result<Vec<u8>, String> {
        let (tool, mut len) = (self.tool, 0);
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the types are those of nvJitLink.h, here and below. The inputs outlive the link,
        // and the buffer has the size that it asked for.
        unsafe {
            nvjitlink!(tool, nvJitLinkCreate(
                &mut self.handle => *mut Handle, options.len() as u32 => u32, options.as_ptr() => *const *const u8
            ))?;
            for piece in pieces {
                let kind = match piece.kind {
                    Kind::Cubin => 1,
                    Kind::Ptx => 2,
                    Kind::Library => 6,
                };
                nvjitlink!(tool, nvJitLinkAddData(
                    self.handle => Handle, kind => u32, piece.bytes.as_ptr() => *const u8,
                    piece.bytes.len() => usize, piece.name.as_ptr() => *const c_char
                ))
                .map_err(|status| format!("{}: {status}", piece.name.to_string_lossy()))?;
            }
            nvjitlink!(tool, nvJitLinkComplete(self.handle => Handle))?;
            nvjitlink!(tool, nvJitLinkGetLinkedCubinSize(self.handle => Handle, &mut len => *mut usize))?;
            let mut cubin = vec![0; len];
            nvjitlink!(tool, nvJitLinkGetLinkedCubin(self.handle => Handle, cubin.as_mut_ptr() => *mut u8))?;
            Ok(cubin)
        }
    }

    fn log(&self) -> String {
        let (tool, mut len, mut log) = (self.tool, 0, Vec::new());
        // SAFETY: it refuses a null handle, and the buffer has the size that it asked for and a NUL.
        let read = unsafe {
            nvjitlink!(tool, nvJitLinkGetErrorLogSize(self.handle => Handle, &mut len => *mut usize))
                .and_then(|()| {
                    log.resize(len + 1, 0);
                    nvjitlink!(tool, nvJitLinkGetErrorLog(self.handle => Handle, log.as_mut_ptr() => *mut u8))
                })
        };
        read.err()
            .unwrap_or_else(|| String::from_utf8_lossy(&log).replace('\0', "").trim_end().into())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the handle is ours.
            drop(unsafe {
                nvjitlink!(self.tool, nvJitLinkDestroy(&mut self.handle => *mut Handle))
            });
        }
    }
}
