//! Links a JIT compiler's output with the runtime.

mod culink;
mod nvjitlink;
mod nvrtc;
mod recursion;
mod toolkit;

use std::borrow::Cow;
use std::ffi::CString;

use memsys_kernels::layout::ABI_VERSION;
pub use nvrtc::{compile, nvrtc_version};
pub use recursion::{cure_for, cured};

use crate::driver::{Context, driver_version};
use crate::error::{Error, Result};
use crate::files::HEADER;
use crate::image;

/// What the functions of [`portable`] PTX are to be held to.
const MOST_REGISTERS: u32 = 32;

/// The lowest limit that a kernel can have. The runtime is slower within it.
const FEWEST_REGISTERS: u32 = 24;

/// `nrt.ptx` without the directives that limit its registers, which need CUDA 12.9. Any CUDA 12
/// assembles it, and must be given the limit, 32, as an option.
pub fn portable(nrt: &str) -> String {
    nrt.replace(&format!(".local_maxnreg {MOST_REGISTERS}\n"), "")
        .replace(".version 8.8", ".version 7.0")
}

/// One piece of device code.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// PTX.
    Ptx(&'a str),
    /// A relocatable cubin.
    Cubin(&'a [u8]),
    /// CUDA C++.
    Cuda(&'a str),
    /// A static library, such as `libcudadevrt.a`.
    Library(&'a [u8]),
}

/// An input as a linker takes it.
struct Piece<'a> {
    /// nvJitLink keeps a pointer to it.
    name: CString,
    kind: Kind,
    bytes: Cow<'a, [u8]>,
}

#[derive(Clone, Copy)]
enum Kind {
    Cubin,
    Ptx,
    Library,
}

impl<'a> Piece<'a> {
    fn new(context: &Context, name: &'a str, input: Input<'a>, options: &[&str]) -> Result<Self> {
        let piece = match input {
            Input::Ptx(text) => Self::ptx(name, &cured(text)),
            Input::Cubin(bytes) => {
                image::check(bytes).map_err(|reason| Error::Link(format!("{name}: {reason}")))?;
                Self::named(name, Kind::Cubin, bytes.into())
            }
            Input::Cuda(source) => {
                let capability = context.device().capability()?;
                let mut cubin = compile(name, source, HEADER, capability, options)?;
                if let Some(cure) = cure_for(&cubin, nvrtc_version()?) {
                    let cure = format!("--ptxas-options={cure}");
                    cubin =
                        compile(name, source, HEADER, capability, &[options, &[&cure]].concat())?;
                }
                Self::named(name, Kind::Cubin, cubin.into())
            }
            Input::Library(bytes) => Self::named(name, Kind::Library, bytes.into()),
        };
        let foreign = image::abi_versions(&piece.bytes).find(|&found| found != ABI_VERSION);
        foreign.map_or(Ok(piece), |found| Err(Error::Abi { found, expected: ABI_VERSION }))
    }

    fn ptx(name: &'a str, text: &str) -> Self {
        Self::named(name, Kind::Ptx, [text.as_bytes(), &[0]].concat().into())
    }

    fn named(name: &str, kind: Kind, bytes: Cow<'a, [u8]>) -> Self {
        Self { name: CString::new(name.replace('\0', "\\0")).unwrap_or_default(), kind, bytes }
    }
}

/// Links named `inputs` and `nrt.ptx` to a cubin for `context`. The `options` are NVRTC's.
pub fn link(context: &Context, inputs: &[(&str, Input<'_>)], options: &[&str]) -> Result<Vec<u8>> {
    let pieces = inputs.iter().map(|&(name, input)| Piece::new(context, name, input, options));
    let pieces = pieces.collect::<Result<Vec<_>>>()?;
    let log = match fitting(|registers| culink::link(context, &pieces, registers)) {
        Err(Error::Link(log)) => log,
        linked => return linked,
    };
    // The driver runs the cubins of any toolkit of its major version, but links none from a newer one.
    let (driver, capability) = (driver_version()?, context.device().capability()?);
    if let Some(tool) = toolkit::newer_nvjitlink(driver) {
        return fitting(|registers| nvjitlink::link(tool, capability, &pieces, registers));
    }
    let may_be_newer = log.contains("NO_BINARY_FOR_GPU") || log.contains("UNSUPPORTED_PTX_VERSION");
    Err(Error::Link(match may_be_newer {
        true => format!(
            "{log}\nThe driver links code from CUDA {driver} and earlier, for this GPU. For a later \
             toolkit's, put its nvJitLink beside NVRTC or on the library path"
        ),
        false => log,
    }))
}

/// Links with as many registers for the runtime as the kernels allow.
fn fitting(link: impl Fn(u32) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    match link(MOST_REGISTERS) {
        // Only the linker's log tells that a kernel has a lower limit than its callee.
        Err(Error::Link(log)) if log.contains("max regcount") => link(FEWEST_REGISTERS),
        linked => linked,
    }
}
