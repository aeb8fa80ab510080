//! Finds the CUDA toolkit's libraries. Their code runs only on a driver of their own major version
//! or a later one.

use std::ffi::{CStr, OsStr, OsString, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use libloading::Library;

use crate::driver::{Version, driver_version};
use crate::error::{Error, Result};

const OLDEST: u32 = 12;
/// The newest major version that is looked for by name, unless the driver's is newer.
const NEWEST: u32 = 13;

/// A library that stays loaded.
pub(super) struct Tool {
    library: Library,
    pub(super) version: Version,
}

impl Tool {
    /// Loads one, and asks its function `version` for that. With none, it is taken to be `unsaid`.
    fn load(name: &OsStr, version: &str, unsaid: Option<Version>) -> Option<Self> {
        type GetVersion = unsafe extern "C" fn(&mut u32, &mut u32) -> c_int;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the toolkit's initialisers have no preconditions, and the type is its headers'.
        unsafe {
            let library = Library::new(name).ok()?;
            let said = library
                .get::<GetVersion>(version)
                .is_ok_and(|get| get(&mut major, &mut minor) == 0);
            let version = said.then(|| Version::new(major, minor)).or(unsaid)?;
            Some(Self { library, version })
        }
    }

    /// Its function `name`.
    ///
    /// # Safety
    /// `F` must be a pointer to a function of that one's type.
    pub(super) unsafe fn function<F: Copy>(
        &'static self,
        name: &str,
    ) -> std::result::Result<F, String> {
        // SAFETY: the caller answers for the type, and the library is never unloaded.
        unsafe { self.library.get(name) }.map(|it| *it).map_err(|_| format!("it has no {name}"))
    }
}

/// The NVRTC that `MEMSYS_NVRTC` names, or else the newest whose code the driver can run.
pub(super) fn nvrtc() -> Result<&'static Tool> {
    static FOUND: LazyLock<std::result::Result<Tool, String>> = LazyLock::new(find_nvrtc);
    FOUND.as_ref().map_err(|reason| Error::NoNvrtc(reason.clone()))
}

fn find_nvrtc() -> std::result::Result<Tool, String> {
    let runs = driver_version().map_or(NEWEST, |driver| driver.major);
    let names: Vec<OsString> = match std::env::var_os("MEMSYS_NVRTC").filter(|it| !it.is_empty()) {
        Some(path) => vec![path],
        // Those that are too new come last, and serve only to explain the failure.
        None => ((OLDEST..=runs).rev().chain(runs + 1..=NEWEST))
            .map(|major| format!("libnvrtc.so.{major}").into())
            .chain(["libnvrtc.so".into()])
            .collect(),
    };
    let mut reason = format!("could not load any of {names:?}");
    for name in &names {
        match Tool::load(name, "nvrtcVersion", None) {
            Some(tool) if tool.version.major <= runs || driver_version().is_err() => {
                return Ok(tool);
            }
            Some(Tool { version, .. }) => {
                reason = format!("{name:?} is {version}, and the driver needs one of CUDA {runs}");
            }
            None => {}
        }
    }
    Err(reason)
}

/// An nvJitLink that is newer than the `driver`, and of its major version. The one that was
/// installed with NVRTC comes first.
pub(super) fn newer_nvjitlink(driver: Version) -> Option<&'static Tool> {
    static FOUND: OnceLock<Option<Tool>> = OnceLock::new();
    let find = || {
        let name = format!("libnvJitLink.so.{}", driver.major);
        // A toolkit and CUDA 13's wheels have one folder, and CUDA 12's wheels one each.
        let beside =
            nvrtc_folder().map(|it| [it.join(&name), it.join("../../nvjitlink/lib").join(&name)]);
        // It has said its version since 12.3.
        let unsaid = Some(Version::new(12, 2));
        let paths = beside.into_iter().flatten().chain([name.into()]);
        let mut tools =
            paths.filter_map(|it| Tool::load(it.as_os_str(), "nvJitLinkVersion", unsaid));
        tools.find(|tool| tool.version.major == driver.major && tool.version > driver)
    };
    FOUND.get_or_init(find).as_ref()
}

fn nvrtc_folder() -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: the address is only looked up. If it is found, the name is a C string that lives as
    // long as the library.
    let file = unsafe {
        let address: *const c_void = nvrtc().ok()?.function("nvrtcVersion").ok()?;
        (libc::dladdr(address, info.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(info.assume_init().dli_fname))?
    };
    Some(Path::new(OsStr::from_bytes(file.to_bytes())).parent()?.into())
}
