//! The way from a JIT compiler's output to a bound module.

use super::{Module, Runtime};
use crate::error::Result;
use crate::files::MALLOC_PTX;
use crate::linker::{Input, link};

impl Runtime {
    /// Starts a link of kernels with the runtime.
    pub fn linker(&self) -> Linker<'_> {
        Linker { runtime: self, inputs: Vec::new(), options: Vec::new() }
    }
}

/// Collects device code, and links it with `nrt.ptx`. Names appear only in error messages.
#[derive(Debug)]
#[must_use]
pub struct Linker<'a> {
    runtime: &'a Runtime,
    inputs: Vec<(&'a str, Input<'a>)>,
    options: Vec<&'a str>,
}

impl<'a> Linker<'a> {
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

    /// Adds CUDA C++, which NVRTC compiles. It can include `memsys.cuh` and `memsys_containers.cuh`.
    pub fn cuda(self, name: &'a str, source: &'a str) -> Self {
        self.with(name, Input::Cuda(source))
    }

    /// Adds a static library of device code.
    #[doc(hidden)]
    pub fn library(self, name: &'a str, archive: &'a [u8]) -> Self {
        self.with(name, Input::Library(archive))
    }

    /// Passes one option, such as `-DN=4`, to NVRTC.
    pub fn nvrtc_option(mut self, option: &'a str) -> Self {
        self.options.push(option);
        self
    }

    /// Puts the code's `malloc`, `free`, `new` and `delete` on the heap too.
    pub fn replace_malloc(self) -> Self {
        self.ptx("malloc.ptx", MALLOC_PTX)
    }

    /// Links, loads and binds.
    pub fn link(self) -> Result<Module> {
        self.runtime.load(&self.image()?)
    }

    /// Links to a cubin, which can be cached and later given to [`Runtime::load`].
    pub fn image(&self) -> Result<Vec<u8>> {
        link(self.runtime.context(), &self.inputs, &self.options)
    }
}
