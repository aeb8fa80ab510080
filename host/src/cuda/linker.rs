//! Links a JIT compiler's output with the runtime.

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use memsys_driver::cu;
use memsys_driver::sys::CUjitInputType::{self, CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX};
use memsys_driver::sys::{CUjit_option, CUlinkState};

use super::{Module, Runtime, compile};
use crate::{Error, Result};

const LOG_BYTES: usize = 1 << 16;

/// What the functions of [`portable`] PTX are to be held to.
const MOST_REGISTERS: u32 = 32;

/// `nrt.ptx` without the directives that limit its registers, which need CUDA 12.9. Any CUDA 12
/// assembles it, and must be given the limit, 32, as an option.
pub fn portable(nrt: &str) -> String {
    nrt.replace(&format!(".local_maxnreg {MOST_REGISTERS}\n"), "")
        .replace(".version 8.8", ".version 7.0")
}

/// Collects device code, and links it with `nrt.ptx`. Names appear only in error messages.
#[derive(Debug)]
#[must_use]
pub struct Linker<'a> {
    runtime: &'a Runtime,
    inputs: Vec<(&'a str, Input<'a>)>,
    options: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug)]
enum Input<'a> {
    Ptx(&'a str),
    Cubin(&'a [u8]),
    Cuda(&'a str),
}

impl<'a> Linker<'a> {
    pub(super) fn new(runtime: &'a Runtime) -> Self {
        Self { runtime, inputs: Vec::new(), options: Vec::new() }
    }

    fn with(mut self, name: &'a str, input: Input<'a>) -> Self {
        self.inputs.push((name, input));
        self
    }

    /// Adds PTX.
    pub fn ptx(self, name: &'a str, text: &'a str) -> Self {
        self.with(name, Input::Ptx(text))
    }

    /// Adds a relocatable cubin, as from `nvcc -rdc=true -cubin`.
    pub fn cubin(self, name: &'a str, image: &'a [u8]) -> Self {
        self.with(name, Input::Cubin(image))
    }

    /// Adds CUDA C++, which NVRTC compiles. It can `#include <memsys.cuh>`.
    pub fn cuda(self, name: &'a str, source: &'a str) -> Self {
        self.with(name, Input::Cuda(source))
    }

    /// Passes one option, such as `-DN=4`, to NVRTC.
    pub fn nvrtc_option(mut self, option: &'a str) -> Self {
        self.options.push(option);
        self
    }

    /// Puts the code's `malloc`, `free`, `new` and `delete` on the heap too.
    pub fn replace_malloc(self) -> Self {
        let malloc = self.runtime.0.artifacts.malloc;
        self.ptx("malloc.ptx", malloc)
    }

    /// Links, loads and binds.
    pub fn link(self) -> Result<Module> {
        self.runtime.load(&self.image()?)
    }

    /// Links to a cubin, which can be cached and later given to [`Runtime::load`].
    pub fn image(&self) -> Result<Vec<u8>> {
        let context = self.runtime.context();
        let _current = context.enter()?;
        let mut link = Link::new()?;
        let nrt = portable(self.runtime.0.artifacts.nrt) + "\0";
        link.add_within("nrt.ptx", CU_JIT_INPUT_PTX, nrt.as_bytes(), Some(MOST_REGISTERS))?;
        for &(name, input) in &self.inputs {
            match input {
                Input::Ptx(text) => {
                    link.add(name, CU_JIT_INPUT_PTX, &[text.as_bytes(), &[0]].concat())
                }
                Input::Cubin(image) => link.add(name, CU_JIT_INPUT_CUBIN, image),
                Input::Cuda(source) => {
                    let (header, capability) =
                        (self.runtime.0.artifacts.header, context.device().capability()?);
                    link.add(
                        name,
                        CU_JIT_INPUT_CUBIN,
                        &compile(name, source, header, capability, &self.options)?,
                    )
                }
            }?;
        }
        link.complete()
    }
}

/// One use of the driver's linker. A context must be current while it lives.
struct Link {
    state: CUlinkState,
    /// The driver keeps pointers to both of these.
    log: Vec<u8>,
    _values: Box<[*mut c_void; 2]>,
}

impl Link {
    fn new() -> Result<Self> {
        let mut log = vec![0u8; LOG_BYTES];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = Box::new([log.as_mut_ptr().cast(), (LOG_BYTES - 1) as *mut c_void]);
        let mut state = null_mut();
        // SAFETY: the log and the values outlive the state, and the log keeps its last NUL.
        unsafe { cu!(cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state)) }?;
        Ok(Self { state, log, _values: values })
    }

    fn add(&mut self, name: &str, kind: CUjitInputType, bytes: &[u8]) -> Result<()> {
        self.add_within(name, kind, bytes, None)
    }

    fn add_within(
        &mut self,
        name: &str,
        kind: CUjitInputType,
        bytes: &[u8],
        registers: Option<u32>,
    ) -> Result<()> {
        let label = CString::new(name.replace('\0', "\\0")).unwrap_or_default();
        let (data, len) = (bytes.as_ptr().cast_mut().cast(), bytes.len());
        let (count, mut option) = (registers.is_some().into(), CUjit_option::CU_JIT_MAX_REGISTERS);
        let mut value = registers.unwrap_or(0) as usize as *mut c_void;
        let (state, label) = (self.state, label.as_ptr());
        // SAFETY: the driver only reads the data and the option, and keeps no pointer to them.
        unsafe {
            cu!(cuLinkAddData_v2(state, kind, data, len, label, count, &mut option, &mut value))
        }
        .map_err(|error| self.failure(&format!("{name}: {error}")))
    }

    fn complete(self) -> Result<Vec<u8>> {
        let (mut image, mut len) = (null_mut(), 0);
        // SAFETY: the image is `len` bytes that live as long as the state.
        unsafe {
            cu!(cuLinkComplete(self.state, &mut image, &mut len))
                .map_err(|error| self.failure(&error.to_string()))?;
            Ok(std::slice::from_raw_parts(image.cast::<u8>(), len).to_vec())
        }
    }

    fn failure(&self, summary: &str) -> Error {
        let log = CStr::from_bytes_until_nul(&self.log).unwrap_or_default().to_string_lossy();
        Error::Link(format!("{}\n{summary}", log.trim_end()).trim_start().to_owned())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // SAFETY: the state is ours.
        drop(unsafe { cu!(cuLinkDestroy(self.state)) });
    }
}
