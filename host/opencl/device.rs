use std::ffi::c_void;

use cl3::device::{
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_TYPE_ALL,
    CL_DEVICE_TYPE_CPU,
};
use cl3::error_codes::CL_PLATFORM_NOT_FOUND_KHR;
use cl3::{OpenClRuntime, load_library};
use opencl3::platform::Platform;

use super::choice::Support;
use super::error::Named;
use super::memory::Memory;
use super::{Choice, Error, Kind, Reason, Result};

/// `CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL`, whose lowest bit says that kernels have access.
const USM_CAPABILITIES: u32 = 0x4191;
const QUERY: &str = "clGetDeviceInfo";

/// One OpenCL device.
#[derive(Clone, Debug)]
pub struct Device {
    pub(crate) inner: opencl3::device::Device,
    pub(crate) platform: Platform,
    name: String,
    platform_name: String,
    /// The major and minor version that the platform implements.
    pub(crate) version: (u32, u32),
    pub(crate) quirk: Option<Quirk>,
    /// The multiple of bytes at which a sub-buffer can start.
    pub(crate) base_alignment: u64,
}

/// A fault of a runtime that memsys works around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// Intel's CPU runtime can hang on out-of-order queues: see `spare` and `Event`.
    FragileOutOfOrder,
    /// NVIDIA's can crash when threads share a buffer object: see `turns`.
    NeedsTurns,
}

pub(crate) fn loader() -> Result<&'static OpenClRuntime> {
    load_library().as_ref().map_err(|_| Error::NoLoader)
}

impl Device {
    /// The devices of every platform. There is at least one, or the error says what is missing.
    pub fn all() -> Result<Vec<Self>> {
        let platforms = match cl3::platform::get_platform_ids() {
            Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
            platforms => platforms.of("clGetPlatformIDs")?,
        };
        let mut devices = Vec::new();
        for platform in platforms {
            match cl3::device::get_device_ids(platform, CL_DEVICE_TYPE_ALL).of("clGetDeviceIDs") {
                Ok(ids) => devices.extend(ids),
                Err(error) => log::warn!("an OpenCL platform is left out: {error}"),
            }
        }
        if devices.is_empty() {
            return Err(Error::NoPlatform);
        }
        devices.into_iter().map(Self::wrap).collect()
    }

    pub(crate) fn wrap(raw: *mut c_void) -> Result<Self> {
        let inner = opencl3::device::Device::new(raw);
        let platform = Platform::new(inner.platform().of(QUERY)?);
        // The specification fixes the form: "OpenCL <major>.<minor> <anything>".
        let version = platform.version().of("clGetPlatformInfo")?;
        let number = |index| version.split([' ', '.']).nth(index)?.parse().ok();
        let platform_name = platform.name().of("clGetPlatformInfo")?;
        let is_cpu = inner.dev_type().of(QUERY)? & CL_DEVICE_TYPE_CPU != 0;
        Ok(Self {
            name: inner.name().of(QUERY)?.trim().into(),
            quirk: match &platform_name {
                name if name.starts_with("Intel") && is_cpu => Some(Quirk::FragileOutOfOrder),
                name if name.starts_with("NVIDIA") => Some(Quirk::NeedsTurns),
                _ => None,
            },
            platform_name,
            version: number(1).zip(number(2)).unwrap_or((1, 2)),
            base_alignment: u64::from(inner.mem_base_addr_align().of(QUERY)? / 8)
                .next_power_of_two(),
            inner,
            platform,
        })
    }

    /// Its `cl_device_id`.
    pub fn raw(&self) -> *mut c_void {
        self.inner.id()
    }

    /// Its product name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its platform.
    pub fn platform_name(&self) -> &str {
        &self.platform_name
    }

    /// Its memory, in bytes.
    pub fn total_memory(&self) -> Result<u64> {
        self.inner.global_mem_size().of(QUERY)
    }

    /// The most bytes that a [`DeviceQueue`](super::DeviceQueue) can have, if it can have one.
    pub fn max_device_queue_size(&self) -> Option<u64> {
        // A device without them answers zero or, before OpenCL 2.0, does not know the query.
        let size = self.inner.queue_on_device_max_size().ok()? as u64;
        let count = self.inner.max_on_device_queues().ok()?;
        (size > 0 && count > 0 && self.device_queue_properties() != 0).then_some(size)
    }

    /// Whether the back end `kind` works on it, and if not, why.
    pub fn supports(&self, kind: Kind) -> std::result::Result<(), Reason> {
        let extensions = self.inner.extensions().unwrap_or_default();
        let extension = |name| (name, extensions.split_whitespace().any(|it| it == name));
        let exports = |has: fn(&OpenClRuntime) -> bool| loader().is_ok_and(has);
        let exec_info = ("clSetKernelExecInfo", exports(|it| it.has_clSetKernelExecInfo()));
        let (compiled_in, platform, device, loader) = match kind {
            Kind::Usm => {
                let device = match extension("cl_intel_unified_shared_memory") {
                    (_, true) => ("USM device allocations", self.bits(USM_CAPABILITIES) & 1 != 0),
                    missing => missing,
                };
                (cfg!(feature = "usm"), ("OpenCL 2.0", self.version >= (2, 0)), device, exec_info)
            }
            Kind::Svm => {
                let capabilities = self.inner.svm_mem_capability();
                (
                    cfg!(feature = "svm"),
                    ("OpenCL 2.0", self.version >= (2, 0)),
                    ("coarse-grain SVM", capabilities & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0),
                    ("clSVMAlloc", exports(|it| it.has_clSVMAlloc())),
                )
            }
            Kind::Bda => (
                cfg!(feature = "bda"),
                ("OpenCL 3.0", self.version >= (3, 0)),
                extension("cl_ext_buffer_device_address"),
                (
                    "clCreateBufferWithProperties",
                    exports(|it| it.has_clCreateBufferWithProperties()),
                ),
            ),
            // Barriers, fills and migration came in 1.2.
            Kind::Buffer => (true, ("OpenCL 1.2", self.version >= (1, 2)), ("", true), ("", true)),
        };
        let functions = device.1 && Memory::load(self, kind).is_some();
        Support { compiled_in, platform, device, loader, functions }.check()
    }

    /// The back end that [`pool`](super::pool) uses here: the one in `MEMSYS_OPENCL_BACKEND`, or
    /// else the first of [`Kind::ALL`] that works.
    pub fn choose(&self) -> Result<Choice> {
        let choice = Choice::make(Kind::forced()?, |kind| self.supports(kind));
        self.require(choice.kind).map(|()| choice)
    }

    pub(crate) fn require(&self, kind: Kind) -> Result<()> {
        self.supports(kind).map_err(|reason| self.unavailable(kind, reason))
    }

    pub(crate) fn unavailable(&self, kind: Kind, reason: Reason) -> Error {
        Error::Unavailable { kind, device: self.name.clone(), reason }
    }

    pub(crate) fn device_queue_properties(&self) -> u64 {
        self.bits(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES)
    }

    /// A bit field, which is empty if the device does not know the query.
    fn bits(&self, query: u32) -> u64 {
        let bytes = self.inner.get_data(query).unwrap_or_default();
        bytemuck::try_pod_read_unaligned(&bytes).unwrap_or(0)
    }
}
