use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;

use bytemuck::Pod;

use crate::sys::{CUfunction, CUfunction_attribute, CUmodule, CUresult};
use crate::{AsStream, Context, Error, Result, cu};

/// Anything that names a loaded CUDA module.
///
/// # Safety
/// The handle must be a loaded module for as long as `self` lives.
pub unsafe trait AsModule {
    /// The driver's handle.
    fn raw_module(&self) -> Result<CUmodule>;
}

// SAFETY: the module lives as long as any clone.
unsafe impl<T: AsModule> AsModule for std::sync::Arc<T> {
    fn raw_module(&self) -> Result<CUmodule> {
        T::raw_module(self)
    }
}

/// A loaded CUDA module.
#[derive(Debug)]
pub struct RawModule {
    raw: CUmodule,
    context: Context,
    owned: bool,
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
}

impl RawModule {
    /// Loads PTX text, a cubin or a fatbin.
    pub fn load(context: &Context, image: &[u8]) -> Result<Self> {
        let _current = context.enter()?;
        let image = [image, &[0]].concat();
        let mut raw = null_mut();
        // SAFETY: text now ends in NUL, and binary images state their own length.
        unsafe { cu!(cuModuleLoadData(&mut raw, image.as_ptr().cast())) }?;
        Ok(Self { raw, context: context.clone(), owned: true })
    }

    /// Borrows a module that someone else owns.
    ///
    /// # Safety
    /// `raw` must be a module of `context` that stays loaded while the result lives.
    pub unsafe fn from_raw(context: &Context, raw: CUmodule) -> Self {
        Self { raw, context: context.clone(), owned: false }
    }

    /// The kernel called `name`.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        let mut raw = null_mut();
        // SAFETY: the module is loaded, and the pointers are to a local and a C string.
        self.look_up(name, |name| unsafe {
            cu!(cuModuleGetFunction(&mut raw, self.raw, name.as_ptr()))
        })?;
        Ok(Function { raw, module: self })
    }

    /// The address and size of the device variable called `name`.
    pub fn global(&self, name: &str) -> Result<(u64, usize)> {
        let (mut address, mut len) = (0, 0);
        // SAFETY: the module is loaded, and the pointers are to locals and a C string.
        self.look_up(name, |name| unsafe {
            cu!(cuModuleGetGlobal_v2(&mut address, &mut len, self.raw, name.as_ptr()))
        })?;
        Ok((address, len))
    }

    fn look_up(&self, name: &str, find: impl FnOnce(CString) -> Result<()>) -> Result<()> {
        let _current = self.context.enter()?;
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
            self.context.release(|| unsafe { cu!(cuModuleUnload(self.raw)) });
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
    pub const fn covering(threads: u32) -> Self {
        Self::new(if threads == 0 { 1 } else { threads.div_ceil(256) }, 256)
    }
}

/// One kernel argument: `(&value).into()`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Arg<'a>(*const c_void, PhantomData<&'a ()>);

impl<'a, T: Pod> From<&'a T> for Arg<'a> {
    fn from(value: &'a T) -> Self {
        Self(std::ptr::from_ref(value).cast(), PhantomData)
    }
}

/// The arguments of a launch, from plain values: `args![buffer.address(), 64u32]`.
#[macro_export]
macro_rules! args {
    ($($value:expr),* $(,)?) => { &[$($crate::Arg::from(&$value)),*] };
}

/// A kernel of a loaded module.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    raw: CUfunction,
    module: &'a RawModule,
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
        let _current = self.module.context.enter()?;
        let mut count = 0;
        // SAFETY: the module is loaded and the pointer is to a local.
        unsafe {
            cu!(cuFuncGetAttribute(
                &mut count,
                CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS,
                self.raw
            ))
        }?;
        Ok(count as u32)
    }

    /// Queues a launch on `stream`.
    ///
    /// # Safety
    /// `args` must match the kernel's parameters, and the kernel must be sound with them.
    pub unsafe fn launch(
        &self,
        grid: Grid,
        stream: &impl AsStream,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let _current = self.module.context.enter()?;
        let Grid { blocks: [bx, by, bz], threads: [tx, ty, tz], shared_bytes } = grid;
        let (stream, args) = (stream.raw_stream(), args.as_ptr().cast_mut().cast());
        // SAFETY: `Arg` is a pointer to a value, which the driver copies before it returns.
        unsafe {
            cu!(cuLaunchKernel(
                self.raw,
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                shared_bytes,
                stream,
                args,
                null_mut()
            ))
        }
    }
}
