//! `memsys info`.

use std::fmt::{self, Display};

use anyhow::Result;
use memsys::cuda::{Device, Version};
use memsys::internal::OLDEST_GPU;
use memsys::internal::settings::Bytes;
use serde::Serialize;

#[derive(Serialize)]
struct Info {
    version: &'static str,
    abi_version: u64,
    cuda_driver: Part,
    nvrtc: Part,
    cuda_devices: Vec<Gpu>,
    opencl: crate::opencl::Info,
}

/// Something that the machine may lack.
#[derive(Serialize)]
struct Part {
    available: bool,
    version: Option<String>,
    reason: Option<String>,
}

impl<E: Display> From<Result<Version, E>> for Part {
    fn from(found: Result<Version, E>) -> Self {
        let version = found.as_ref().ok().map(Version::to_string);
        Self { available: found.is_ok(), version, reason: found.err().map(|why| why.to_string()) }
    }
}

impl Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.version, &self.reason) {
            (Some(version), _) => f.write_str(version),
            (None, reason) => write!(f, "unavailable: {}", reason.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
struct Gpu {
    name: String,
    capability: String,
    memory_bytes: u64,
    multiprocessors: u32,
    supported: bool,
    heap_can_grow: bool,
}

impl Gpu {
    fn new(ordinal: u32) -> Result<Self> {
        let device = Device::get(ordinal)?;
        Ok(Self {
            name: device.name()?,
            capability: device.capability()?.to_string(),
            memory_bytes: device.total_memory()?,
            multiprocessors: device.multiprocessors()?,
            supported: device.capability()? >= OLDEST_GPU,
            heap_can_grow: device.has_virtual_memory()?,
        })
    }
}

pub fn run(json: bool) -> Result<()> {
    let info = Info {
        version: env!("CARGO_PKG_VERSION"),
        abi_version: memsys_kernels::layout::ABI_VERSION,
        cuda_driver: memsys::internal::driver::driver_version().into(),
        nvrtc: memsys::internal::nvrtc_version().into(),
        cuda_devices: (0..Device::count().unwrap_or(0)).map(Gpu::new).collect::<Result<_>>()?,
        opencl: crate::opencl::Info::gather(),
    };
    if json {
        println!("{}", serde_json::to_string_pretty(&info)?);
        return Ok(());
    }
    println!("memsys       {} (device ABI {})", info.version, info.abi_version);
    println!("CUDA driver  {}\nNVRTC        {}", info.cuda_driver, info.nvrtc);
    for (ordinal, gpu) in info.cuda_devices.iter().enumerate() {
        let Gpu { name, capability, multiprocessors, .. } = gpu;
        let heap = match (gpu.supported, gpu.heap_can_grow) {
            (false, _) => format!("unsupported: memsys needs compute capability {OLDEST_GPU}"),
            (true, false) => "fixed heap only: no virtual memory management".into(),
            (true, true) => "the heap can grow".into(),
        };
        let memory = Bytes(gpu.memory_bytes);
        println!("GPU {ordinal:<8} {name} ({capability}, {memory}, {multiprocessors} SMs); {heap}");
    }
    print!("{}", info.opencl);
    Ok(())
}
