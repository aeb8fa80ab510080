//! Passing pool memory to kernels.

use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::ptr::{from_ref, null, null_mut};

use bytemuck::Pod;
use cl3::command_queue::enqueue_nd_range_kernel;
use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_KERNEL_NAME};
use cl3::kernel::*;
use cl3::program::*;

use super::context::Owned;
use super::error::Named;
use super::memory::{Memory, Piece};
use super::{Context, DeviceQueue, Error, Event, OpenCl, Queue, Result, global_lock};
use crate::pool::View;
use crate::pool::backend::Place;

/// A built OpenCL program.
#[derive(Debug)]
pub struct Program(Owned);

impl Program {
    /// Compiles OpenCL C with the compiler options `options`.
    pub fn build(context: &Context, source: &str, options: &str) -> Result<Self> {
        let options = CString::new(options)
            .map_err(|_| Error::Build("the options contain a NUL character".into()))?;
        // OpenCL takes a length of zero to mean text that ends in NUL.
        let source = if source.is_empty() { "\n" } else { source };
        let raw = create_program_with_source(context.raw(), &[source]);
        // SAFETY: creation gave us a reference.
        let owned = unsafe { Owned::new(raw.of("clCreateProgramWithSource")?, release_program) };
        let device = context.device().raw();
        match build_program(owned.raw, &[device], &options, None, null_mut()) {
            Err(CL_BUILD_PROGRAM_FAILURE) => {
                let log = get_program_build_info(owned.raw, device, CL_PROGRAM_BUILD_LOG);
                Err(Error::Build(log.of("clGetProgramBuildInfo")?.into()))
            }
            built => built.of("clBuildProgram").map(|()| Self(owned)),
        }
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::create(self.0.raw, name)
    }
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(Value<'a>);

#[derive(Clone, Copy, Debug)]
enum Value<'a> {
    Bytes(&'a [u8]),
    Local(usize),
    Queue(&'a DeviceQueue),
    Memory { backend: &'a OpenCl, place: Option<Place<Piece>>, len: usize, indirect: bool },
}

impl<'a> Arg<'a> {
    /// A scalar, a vector or a struct.
    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self(Value::Bytes(bytemuck::bytes_of(value)))
    }

    /// A `global` pointer to a buffer or a view. An empty one is null.
    pub fn buffer<T: Pod>(view: impl Into<View<'a, T, OpenCl>>) -> Self {
        Self::memory(view.into(), false)
    }

    /// A buffer or a view that the kernel reaches through a stored [`address`](super::address). It
    /// takes no parameter, and may stand anywhere in the list.
    pub fn indirect<T: Pod>(view: impl Into<View<'a, T, OpenCl>>) -> Self {
        Self::memory(view.into(), true)
    }

    /// A `local` pointer to `bytes` of each work-group's own.
    pub fn local(bytes: usize) -> Self {
        // OpenCL refuses a size of zero.
        Self(Value::Local(bytes.max(1)))
    }

    /// A `queue_t`.
    pub fn queue(queue: &'a DeviceQueue) -> Self {
        Self(Value::Queue(queue))
    }

    fn memory<T: Pod>(view: View<'a, T, OpenCl>, indirect: bool) -> Self {
        let len = view.len() * size_of::<T>();
        Self(Value::Memory { backend: view.backend(), place: view.place(), len, indirect })
    }

    fn is_parameter(&self) -> bool {
        !matches!(self.0, Value::Memory { indirect: true, .. })
    }

    /// Refuses what the driver would crash on, or refuse without saying why.
    fn check(&self, position: usize, context: usize) -> Result<()> {
        let home = match self.0 {
            Value::Queue(queue) => &queue.context,
            Value::Memory { backend, place, indirect: false, .. } => {
                if let (&Memory::Buffer { alignment }, Some(place)) = (&backend.memory, place)
                    && let excess @ 1.. = place.offset % alignment
                {
                    return Err(Error::MisalignedView { alignment, excess });
                }
                &backend.context
            }
            Value::Memory { backend, .. } => &backend.context,
            Value::Bytes(_) | Value::Local(_) => return Ok(()),
        };
        if home.raw().addr() == context { Ok(()) } else { Err(Error::ForeignArgument(position)) }
    }
}

/// An OpenCL kernel.
#[derive(Debug)]
pub struct Kernel {
    owned: Owned,
    context: usize,
    parameters: u32,
    /// The sub-buffers among the arguments. Setting an argument does not retain it.
    parts: Vec<Owned>,
}

impl Kernel {
    /// Takes a reference to a kernel that was made elsewhere.
    ///
    /// # Safety
    /// `raw` must be a `cl_kernel`.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller promises a kernel, and we give up the reference that we take.
        let owned = unsafe { retain_kernel(raw).map(|()| Owned::new(raw, release_kernel)) };
        Self::wrap(owned.of("clRetainKernel")?)
    }

    fn create(program: *mut c_void, name: &str) -> Result<Self> {
        let _lock = global_lock::acquire();
        let text = CString::new(name).map_err(|_| CL_INVALID_KERNEL_NAME);
        match text.and_then(|name| create_kernel(program, &name)) {
            Err(CL_INVALID_KERNEL_NAME) => Err(Error::NoKernel(name.into())),
            // SAFETY: creation gave us a reference.
            raw => Self::wrap(unsafe { Owned::new(raw.of("clCreateKernel")?, release_kernel) }),
        }
    }

    fn wrap(owned: Owned) -> Result<Self> {
        let query = |name| get_kernel_info(owned.raw, name).of("clGetKernelInfo");
        let context = query(CL_KERNEL_CONTEXT)?.to_ptr() as usize;
        let parameters = query(CL_KERNEL_NUM_ARGS)?.to_uint();
        Ok(Self { owned, context, parameters, parts: Vec::new() })
    }

    /// Its `cl_kernel`.
    pub fn raw(&self) -> *mut c_void {
        self.owned.raw
    }

    /// Sets every argument, for a launch that the caller enqueues while `self` and they live.
    ///
    /// # Safety
    /// `args` must match the kernel's parameters, and no other thread may be using the `cl_kernel`.
    /// OpenCL cannot reliably withdraw an [`Arg::indirect`], so one that is set here must outlive
    /// every later launch of this `cl_kernel`.
    pub unsafe fn set_args(&mut self, args: &[Arg<'_>]) -> Result<()> {
        let given = args.iter().filter(|arg| arg.is_parameter()).count() as u32;
        if given != self.parameters {
            return Err(Error::ArgumentCount { expected: self.parameters, given });
        }
        args.iter()
            .enumerate()
            .try_for_each(|(position, arg)| arg.check(position, self.context))?;
        let _lock = global_lock::acquire();
        self.parts.clear();
        let kernel = self.raw();
        for (index, arg) in (0..).zip(args.iter().filter(|arg| arg.is_parameter())) {
            // SAFETY: the caller answers for the types, and each pointer is to `size` live bytes.
            unsafe {
                let set = |size, at| set_kernel_arg(kernel, index, size, at).of("clSetKernelArg");
                match arg.0 {
                    Value::Bytes(bytes) => set(bytes.len(), bytes.as_ptr().cast())?,
                    Value::Local(bytes) => set(bytes, null())?,
                    Value::Queue(queue) => {
                        set(size_of::<usize>(), from_ref(&queue.owned.raw).cast())?;
                    }
                    Value::Memory { backend, place, len, .. } => {
                        self.parts.extend(backend.memory.set_arg(kernel, index, place, len)?);
                    }
                }
            }
        }
        self.declare_indirect(args)
    }

    fn declare_indirect(&mut self, args: &[Arg<'_>]) -> Result<()> {
        // The starts of the pieces, by `clSetKernelExecInfo` name.
        let mut lists = BTreeMap::<u32, Vec<u64>>::new();
        for arg in args {
            if let Value::Memory { backend, place, indirect: true, .. } = arg.0
                // SAFETY: the kernel is live, and `set_args` has it to itself.
                && let Some(name) = unsafe { backend.memory.allow_indirect(self.owned.raw) }?
                && let Some(place) = place
            {
                lists.entry(name).or_default().push(place.handle.address);
            }
        }
        for (name, mut list) in lists {
            list.sort_unstable();
            list.dedup();
            let (size, at) = (size_of_val(&list[..]), list.as_ptr().cast());
            // SAFETY: the list has `size` bytes, and holds the starts of live pieces.
            unsafe { set_kernel_exec_info(self.owned.raw, name, size, at) }
                .of("clSetKernelExecInfo")?;
        }
        Ok(())
    }

    /// The same function as a new `cl_kernel`.
    fn twin(&self) -> Result<Self> {
        let query = |name| get_kernel_info(self.raw(), name).of("clGetKernelInfo");
        let program = query(CL_KERNEL_PROGRAM)?.to_ptr() as *mut c_void;
        Self::create(program, &String::from(query(CL_KERNEL_FUNCTION_NAME)?))
    }

    /// Sets the arguments and enqueues the kernel over `global` work-items, in groups of `local`
    /// or of the driver's choosing. With no work-items nothing runs.
    ///
    /// # Safety
    /// `args` must match the kernel's parameters, and no other thread may be using the `cl_kernel`.
    /// The kernel must be sound with them, and each buffer must have been allocated on `queue` or
    /// passed to `use_on` with it.
    pub unsafe fn launch(
        &mut self,
        queue: &Queue,
        global: &[usize],
        local: Option<&[usize]>,
        args: &[Arg<'_>],
    ) -> Result<Event> {
        let _lock = global_lock::acquire();
        let rank = global.len();
        if !(1..=3).contains(&rank) || local.is_some_and(|local| local.len() != rank) {
            return Err(Error::BadGrid);
        }
        // A kernel remembers its indirect memory, which may be released before the next launch, and
        // not every runtime can be told to forget it. So such a launch gets a kernel of its own.
        let has_indirect = !args.iter().all(Arg::is_parameter);
        let mut twin = has_indirect.then(|| self.twin()).transpose()?;
        let this = twin.as_mut().unwrap_or(self);
        // SAFETY: the caller's promise, and a kernel with indirect arguments is launched only once.
        unsafe { this.set_args(args) }?;
        if global.contains(&0) {
            this.parts.clear();
            return queue.barrier_after(None);
        }
        let local = local.map_or(null(), <[usize]>::as_ptr);
        let (kernel, rank, global) = (this.raw(), rank as u32, global.as_ptr());
        // SAFETY: as above, and both lists have `rank` sizes.
        let event = unsafe {
            let enqueued = enqueue_nd_range_kernel(
                queue.raw(),
                kernel,
                rank,
                null(),
                global,
                local,
                0,
                null(),
            );
            Event::of(queue, "clEnqueueNDRangeKernel", enqueued)
        };
        // The command has its own references, and ours would keep a trimmed piece alive.
        this.parts.clear();
        event
    }
}
