//! Which back ends a device has, and which one to use.

use std::fmt;
use std::str::FromStr;

use super::{Error, Result};

const SETTING: &str = "MEMSYS_OPENCL_BACKEND";

/// A kind of OpenCL memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Device allocations of Intel's unified shared memory.
    Usm,
    /// Coarse-grain shared virtual memory.
    Svm,
    /// Buffers with a device address (`cl_ext_buffer_device_address`).
    Bda,
    /// Plain buffers, which every device has. Kernels cannot store pointers to them.
    Buffer,
}

impl Kind {
    /// Every kind, the preferred first.
    pub const ALL: &[Self] = &[Self::Usm, Self::Svm, Self::Bda, Self::Buffer];

    fn name(self) -> &'static str {
        match self {
            Self::Usm => "usm",
            Self::Svm => "svm",
            Self::Bda => "bda",
            Self::Buffer => "buffer",
        }
    }

    fn parse(setting: &'static str, text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(text.trim()));
        found.copied().ok_or_else(|| Error::UnknownBackend { setting, text: text.into() })
    }

    /// The kind that the environment forces, if any.
    #[doc(hidden)]
    pub fn forced() -> Result<Option<Self>> {
        let text = std::env::var_os(SETTING).unwrap_or_default();
        let text = text.to_string_lossy();
        (!text.trim().is_empty()).then(|| Self::parse(SETTING, &text)).transpose()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse("the value", text)
    }
}

/// Why a back end was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The device does not have this capability.
    #[error("the device lacks {0}")]
    DeviceLacks(&'static str),
    /// The platform does not have this version or these functions.
    #[error("the platform is too old: it lacks {0}")]
    PlatformTooOld(&'static str),
    /// The loader does not have this function.
    #[error("the OpenCL loader is too old: it lacks {0}")]
    LoaderTooOld(&'static str),
    /// The cargo feature of the back end's name is off.
    #[error("it is not compiled in; turn on memsys's cargo feature of that name")]
    NotCompiledIn,
    /// `MEMSYS_OPENCL_BACKEND` names another.
    #[error("{SETTING} names another")]
    Overridden,
}

/// The back end for a device, and why the preferred ones were passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The one chosen.
    pub kind: Kind,
    /// Those ahead of it in [`Kind::ALL`].
    pub passed_over: Vec<(Kind, Reason)>,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons = self.passed_over.iter().map(|(kind, reason)| format!("{kind}: {reason}"));
        match reasons.collect::<Vec<_>>().join("; ") {
            reasons if reasons.is_empty() => write!(f, "{}", self.kind),
            reasons => write!(f, "{} ({reasons})", self.kind),
        }
    }
}

/// What the build, the loader, the platform and the device offer to one back end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Support {
    pub compiled_in: bool,
    /// Each is the name of a need, and whether it is met.
    pub platform: (&'static str, bool),
    pub device: (&'static str, bool),
    pub loader: (&'static str, bool),
    /// Whether the platform gives the functions of the extension that the device claims.
    pub functions: bool,
}

impl Support {
    /// A platform that is too old cannot say what its device has, and a newer loader is no cure
    /// for a device that lacks the feature. Hence the order.
    pub fn check(self) -> std::result::Result<(), Reason> {
        Err(match self {
            Self { compiled_in: false, .. } => Reason::NotCompiledIn,
            Self { platform: (need, false), .. } => Reason::PlatformTooOld(need),
            Self { device: (need, false), .. } => Reason::DeviceLacks(need),
            Self { loader: (need, false), .. } => Reason::LoaderTooOld(need),
            Self { functions: false, .. } => Reason::PlatformTooOld("the extension's functions"),
            _ => return Ok(()),
        })
    }
}

impl Choice {
    /// `forced` if there is one, or else the first kind that `check` passes.
    pub(crate) fn make(
        forced: Option<Kind>,
        check: impl Fn(Kind) -> std::result::Result<(), Reason>,
    ) -> Self {
        let usable = || Kind::ALL.iter().copied().find(|&kind| check(kind).is_ok());
        let kind = forced.or_else(usable).unwrap_or(Kind::Buffer);
        let ahead = Kind::ALL.iter().copied().take_while(|&other| other != kind);
        let why = |other| (other, check(other).err().unwrap_or(Reason::Overridden));
        Self { kind, passed_over: ahead.map(why).collect() }
    }

    /// Warns if plain buffers were a last resort.
    pub(crate) fn log(&self, device: &str, forced: bool) {
        if self.kind == Kind::Buffer && !forced {
            log::warn!("the pool on {device:?} falls back to plain buffers: {self}");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    const MET: (&str, bool) = ("", true);
    const FULL: Support =
        Support { compiled_in: true, platform: MET, device: MET, loader: MET, functions: true };

    #[test]
    fn names_read_as_people_type_them() {
        assert_eq!(Kind::parse(SETTING, " SVM\r\n").unwrap(), Kind::Svm);
        let message = Kind::parse(SETTING, "cuda").unwrap_err().to_string();
        assert!(message.starts_with("MEMSYS_OPENCL_BACKEND is \"cuda\""), "{message}");
    }

    #[test]
    fn the_first_cause_is_the_reason() {
        let mut support = Support { loader: ("clSVMAlloc", false), ..FULL };
        assert_eq!(support.check(), Err(Reason::LoaderTooOld("clSVMAlloc")));
        support.device = ("SVM", false);
        assert_eq!(support.check(), Err(Reason::DeviceLacks("SVM")));
        support.platform = ("OpenCL 2.0", false);
        assert_eq!(support.check(), Err(Reason::PlatformTooOld("OpenCL 2.0")));
        support.compiled_in = false;
        assert_eq!(support.check(), Err(Reason::NotCompiledIn));
        assert!(Support { functions: false, ..FULL }.check().is_err() && FULL.check().is_ok());
    }

    struct Warnings(Mutex<Vec<String>>);

    impl log::Log for Warnings {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().unwrap().push(format!("{}: {}", record.level(), record.args()));
        }

        fn flush(&self) {}
    }

    #[test]
    fn only_a_fallback_to_buffers_warns() {
        static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
        log::set_logger(&WARNINGS).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let old = |kind| match kind {
            Kind::Usm => Err(Reason::DeviceLacks("USM")),
            Kind::Svm => Err(Reason::LoaderTooOld("clSVMAlloc")),
            Kind::Bda => Err(Reason::PlatformTooOld("OpenCL 3.0")),
            Kind::Buffer => Ok(()),
        };
        Choice::make(None, |_| Ok(())).log("new", false);
        Choice::make(Some(Kind::Buffer), old).log("forced", true);
        Choice::make(None, old).log("old", false);
        let expected = "WARN: the pool on \"old\" falls back to plain buffers: buffer (usm: the \
            device lacks USM; svm: the OpenCL loader is too old: it lacks clSVMAlloc; bda: the \
            platform is too old: it lacks OpenCL 3.0)";
        assert_eq!(*WARNINGS.0.lock().unwrap(), [expected]);
    }
}
