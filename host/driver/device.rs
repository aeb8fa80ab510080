use std::ffi::CStr;
use std::sync::OnceLock;

use super::Version;
use super::sys::{self, CUresult};
use super::{Error, Result};

/// `cuCtxGetId` and `cuStreamGetId` arrived in 12.0.
const OLDEST_DRIVER: Version = Version::new(12, 0);

/// Loads and starts the driver, once, and returns the CUDA version that it supports.
pub fn driver_version() -> Result<Version> {
    static STARTED: OnceLock<Result<Version>> = OnceLock::new();
    STARTED.get_or_init(start).clone()
}

fn start() -> Result<Version> {
    let mut raw = 0;
    // SAFETY: every driver has this function, and it works before `cuInit`.
    unsafe { sys::cuDriverGetVersion(&mut raw) }?;
    let found = Version::new(raw as u32 / 1000, raw as u32 % 1000 / 10);
    if found < OLDEST_DRIVER {
        return Err(Error::DriverTooOld { found, needed: OLDEST_DRIVER });
    }
    // SAFETY: zero is the only valid flag word.
    match unsafe { sys::cuInit(0) } {
        Err(error) if error.is(CUresult::CUDA_ERROR_NO_DEVICE) => {
            Err(Error::NoDevice { ordinal: 0, count: 0 })
        }
        started => started.map(|()| found),
    }
}

/// Whether compute-sanitizer runs this process. It names its own NVTX library in the environment.
pub fn under_sanitizer() -> bool {
    let tool = std::env::var_os("NVTX_INJECTION64_PATH").unwrap_or_default();
    tool.to_string_lossy().contains("sanitizer")
}

/// One GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(crate) sys::CUdevice);

impl Device {
    /// How many GPUs the driver sees.
    pub fn count() -> Result<u32> {
        driver_version()?;
        let mut count = 0;
        // SAFETY: the driver is started and the pointer is to a local.
        unsafe { sys::cuDeviceGetCount(&mut count) }?;
        Ok(count as u32)
    }

    /// The GPU with this number.
    pub fn get(ordinal: u32) -> Result<Self> {
        let count = Self::count()?;
        if ordinal >= count {
            return Err(Error::NoDevice { ordinal, count });
        }
        let mut device = 0;
        // SAFETY: the driver is started and the pointer is to a local.
        unsafe { sys::cuDeviceGet(&mut device, ordinal as i32) }?;
        Ok(Self(device))
    }

    /// Its number.
    pub fn ordinal(self) -> u32 {
        self.0 as u32
    }

    /// Its product name.
    pub fn name(self) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: the driver writes at most the stated length, which spares the last NUL.
        unsafe { sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.0) }?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        Ok(name.to_string_lossy().into_owned())
    }

    /// Its memory, in bytes.
    pub fn total_memory(self) -> Result<u64> {
        let mut bytes = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuDeviceTotalMem_v2(&mut bytes, self.0) }?;
        Ok(bytes as u64)
    }

    /// Its compute capability.
    pub fn capability(self) -> Result<Version> {
        Ok(Version::new(
            self.attribute(sys::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            self.attribute(sys::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ))
    }

    /// How many multiprocessors (SMs) it has.
    pub fn multiprocessors(self) -> Result<u32> {
        self.attribute(sys::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
    }

    /// How many threads it can run at once.
    pub fn resident_threads(self) -> Result<u32> {
        let each = self.attribute(sys::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        Ok(each * self.multiprocessors()?)
    }

    /// Whether a [`VirtualRange`](super::VirtualRange) works on it.
    pub fn has_virtual_memory(self) -> Result<bool> {
        Ok(self.attribute(sys::CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED)? != 0)
    }

    /// The alignment that memory needs in order to back a texture.
    pub(crate) fn texture_alignment(self) -> Result<u32> {
        self.attribute(sys::CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)
    }

    fn attribute(self, attribute: sys::CUdevice_attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, self.0) }?;
        Ok(value as u32)
    }
}
