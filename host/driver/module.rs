use std::borrow::Cow;
use std::ffi::CString;
use std::ptr::null_mut;

use super::sys::{CUfunction, CUmodule, CUresult};
use super::{Arg, AsStream, Context, Error, Result, arguments, sys, under_sanitizer};
use crate::image::{self, Signatures};

/// A kernel's parameters have under 32 KiB together.
const MOST_PARAMETERS: usize = 32 << 10;

/// Anything that names a loaded CUDA module.
///
/// # Safety
/// The handle must be a loaded module for as long as `self` lives.
pub unsafe trait AsModule {
    /// The driver's handle.
    fn raw_module(&self) -> Result<CUmodule>;

    /// Ours, if it is one, which may know its kernels' parameters.
    #[doc(hidden)]
    fn as_ours(&self) -> Option<&RawModule> {
        None
    }
}

// SAFETY: the module lives as long as any clone.
unsafe impl<T: AsModule> AsModule for std::sync::Arc<T> {
    fn raw_module(&self) -> Result<CUmodule> {
        T::raw_module(self)
    }

    fn as_ours(&self) -> Option<&RawModule> {
        T::as_ours(self)
    }
}

/// A loaded CUDA module.
#[derive(Debug)]
pub struct RawModule {
    raw: CUmodule,
    context: Context,
    owned: bool,
    /// Those that its image told of, if that is known.
    signatures: Signatures,
}

// SAFETY: the driver allows any thread to use a module at any time.
unsafe impl Send for RawModule {}
// SAFETY: as above.
unsafe impl Sync for RawModule {}

// SAFETY: the module is owned, or `from_raw`'s caller keeps it loaded.
unsafe impl AsModule for RawModule {
    fn raw_module(&self) -> Result<CUmodule> {
        Ok(self.raw)
    }

    fn as_ours(&self) -> Option<&RawModule> {
        Some(self)
    }
}

impl RawModule {
    /// Loads PTX text, a cubin or a fatbin.
    pub fn load(context: &Context, image: &[u8]) -> Result<Self> {
        let signatures = image::signatures(&image::check(image).map_err(Error::BadImage)?);
        let _current = context.enter_relaxed()?;
        let image = [image, &[0]].concat();
        let mut raw = null_mut();
        // SAFETY: text now ends in NUL, and a binary image has all that its headers name.
        unsafe { sys::cuModuleLoadData(&mut raw, image.as_ptr().cast()) }?;
        Ok(Self { raw, context: context.clone(), owned: true, signatures })
    }

    /// Borrows a module that someone else owns.
    ///
    /// # Safety
    /// `raw` must be a module of `context` that stays loaded while the result lives.
    pub unsafe fn from_raw(context: &Context, raw: CUmodule) -> Self {
        Self { raw, context: context.clone(), owned: false, signatures: Signatures::new() }
    }

    /// Borrows `module`, with all that is known of it.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw).
    pub(crate) unsafe fn view_of(context: &Context, module: &dyn AsModule) -> Result<Self> {
        let signatures = module.as_ours().map(|it| it.signatures.clone()).unwrap_or_default();
        Ok(Self { raw: module.raw_module()?, context: context.clone(), owned: false, signatures })
    }

    pub(crate) fn raw(&self) -> CUmodule {
        self.raw
    }

    /// The kernel called `name`.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        let mut raw = null_mut();
        // SAFETY: the module is loaded, and the pointers are to a local and a C string.
        self.look_up(name, |name| unsafe {
            sys::cuModuleGetFunction(&mut raw, self.raw, name.as_ptr())
        })?;
        let signature = self.signatures.get_key_value(name);
        let signature = signature.map(|(name, sizes)| (name.as_str(), sizes.as_slice()));
        Ok(Function { raw, module: self, signature })
    }

    /// The address and size of the device variable called `name`.
    pub fn global(&self, name: &str) -> Result<(u64, usize)> {
        let (mut address, mut len) = (0, 0);
        // SAFETY: the module is loaded, and the pointers are to locals and a C string.
        self.look_up(name, |name| unsafe {
            sys::cuModuleGetGlobal_v2(&mut address, &mut len, self.raw, name.as_ptr())
        })?;
        Ok((address, len))
    }

    fn look_up(&self, name: &str, find: impl FnOnce(CString) -> Result<()>) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        let missing = || Error::NoSymbol(name.to_owned());
        find(CString::new(name).map_err(|_| missing())?).map_err(|error| {
            if error.is(CUresult::CUDA_ERROR_NOT_FOUND) { missing() } else { error }
        })
    }
}

impl Drop for RawModule {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the module is ours, and unloading waits for its kernels.
            self.context.release(|| unsafe { sys::cuModuleUnload(self.raw) });
        }
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Blocks in x, y and z.
    pub blocks: [u32; 3],
    /// Threads of a block in x, y and z.
    pub threads: [u32; 3],
    /// Dynamic shared memory of a block, in bytes.
    pub shared_bytes: u32,
}

impl Grid {
    /// `blocks` blocks of `threads` threads, in one dimension.
    pub const fn new(blocks: u32, threads: u32) -> Self {
        Self { blocks: [blocks, 1, 1], threads: [threads, 1, 1], shared_bytes: 0 }
    }

    /// Enough blocks of 256 for `threads` threads.
    ///
    /// ```
    /// use memsys::cuda::Grid;
    ///
    /// assert_eq!(Grid::covering(1000), Grid::new(4, 256));
    /// ```
    pub const fn covering(threads: u32) -> Self {
        Self::new(if threads == 0 { 1 } else { threads.div_ceil(256) }, 256)
    }
}

/// A kernel of a loaded module.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    raw: CUfunction,
    module: &'a RawModule,
    /// Its name and the sizes of its parameters, if the module's image told them.
    signature: Option<(&'a str, &'a [usize])>,
}

// SAFETY: the driver allows any thread to launch a kernel at any time.
unsafe impl Send for Function<'_> {}
// SAFETY: as above.
unsafe impl Sync for Function<'_> {}

impl Function<'_> {
    /// The driver's handle.
    pub fn raw(&self) -> CUfunction {
        self.raw
    }

    /// How many registers a thread of it uses.
    pub fn registers(&self) -> Result<u32> {
        self.attribute(sys::CU_FUNC_ATTRIBUTE_NUM_REGS)
    }

    /// The stack that the linker found a thread of it to need, or zero if it could not tell.
    pub(crate) fn stack_bytes(&self) -> Result<u32> {
        self.attribute(sys::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    }

    fn attribute(&self, attribute: sys::CUfunction_attribute) -> Result<u32> {
        let (_current, mut value) = (self.module.context.enter_relaxed()?, 0);
        // SAFETY: the module is loaded and the pointer is to a local.
        unsafe { sys::cuFuncGetAttribute(&mut value, attribute, self.raw) }?;
        Ok(value as u32)
    }

    /// The sizes of its parameters, from a driver of CUDA 12.4 or later.
    fn ask_for_parameters(&self) -> Option<Vec<usize>> {
        // Only an error tells where they end, and compute-sanitizer would count it.
        if under_sanitizer() {
            return None;
        }
        let mut sizes = Vec::new();
        while sizes.len() <= MOST_PARAMETERS {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the module is loaded and the pointers are to locals.
            match unsafe { sys::cuFuncGetParamInfo(self.raw, sizes.len(), &mut offset, &mut size) }
            {
                Ok(()) => sizes.push(size),
                Err(error) => return error.is(CUresult::CUDA_ERROR_INVALID_VALUE).then_some(sizes),
            }
        }
        None
    }

    /// Checks `args`, and returns the sizes of the parameters, or none if they are not known.
    fn check(&self, args: &[Arg<'_>]) -> Result<Cow<'_, [usize]>> {
        let known = self.signature.map(|(name, sizes)| (name, sizes.into()));
        let ask = || arguments::are_typed(args).then(|| self.ask_for_parameters()).flatten();
        match known.or_else(|| Some(("the kernel", Cow::Owned(ask()?)))) {
            Some((name, sizes)) => arguments::check(name, &sizes, args).map(|()| sizes),
            None => Ok(Cow::default()),
        }
    }

    /// Queues a launch on `stream`.
    ///
    /// It fails with [`Error::BadArguments`] if there are too few `args`, or one is too small for
    /// its parameter. If one of them is a typed buffer, their number and sizes must match exactly.
    /// The parameters are read from the module's cubin. Without one, only a launch with a typed
    /// buffer is checked, and only by a driver of CUDA 12.4 or later.
    ///
    /// # Safety
    /// `args` must have the types of the kernel's parameters, and the kernel must be sound with them.
    pub unsafe fn launch(
        &self,
        grid: Grid,
        stream: &impl AsStream,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let context = &self.module.context;
        context.check_stream(stream)?;
        let _current = context.enter_relaxed()?;
        let Grid { blocks: [bx, by, bz], threads: [tx, ty, tz], shared_bytes } = grid;
        let (sizes, stream) = (self.check(args)?, context.usable(stream)?);
        let values = args.iter().enumerate().map(|(at, arg)| arg.bytes(sizes.get(at).copied()));
        let values: Vec<_> = values.collect();
        let mut pointers: Vec<_> = values.iter().map(|it| it.as_ptr().cast_mut().cast()).collect();
        // SAFETY: each points to a value, which the driver copies before it returns.
        unsafe {
            sys::cuLaunchKernel(
                self.raw,
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                shared_bytes,
                stream,
                pointers.as_mut_ptr(),
                null_mut(),
            )
        }
    }
}
