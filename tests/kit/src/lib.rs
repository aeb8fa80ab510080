//! Runs tests that need a device, from a test target with `harness = false`.
//!
//! A test whose device is absent shows as ignored. `MEMSYS_REQUIRE`, a list such as `cuda` or
//! `cuda,opencl`, makes it fail instead.

use std::io::ErrorKind::AlreadyExists;
use std::path::PathBuf;
use std::process::ExitCode;

pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Failed};

/// The names that `MEMSYS_REQUIRE` takes.
const KINDS: [&str; 3] = ["cuda", "opencl", "toolkit"];

/// A kind of device, and whether this machine has it.
pub struct Need {
    kind: &'static str,
    found: Result<(), String>,
}

impl Need {
    /// A device of `kind`; `found` holds the reason if it is absent.
    pub fn new(kind: &'static str, found: Result<(), String>) -> Self {
        if let Err(reason) = &found {
            eprintln!("{kind} is unavailable: {reason}");
        }
        Self { kind, found }
    }

    /// A CUDA GPU.
    pub fn cuda() -> Self {
        Self::new("cuda", memsys::cuda::Device::get(0).map(drop).map_err(|error| error.to_string()))
    }

    /// A test that runs only where the device is.
    pub fn test(
        &self,
        name: impl Into<String>,
        body: impl FnOnce() -> anyhow::Result<()> + Send + 'static,
    ) -> Trial {
        let (kind, found) = (self.kind, self.found.clone());
        let ignored = found.is_err() && !required().contains(&kind);
        Trial::test(name, move || {
            found.map_err(|reason| format!("this test needs {kind}: {reason}"))?;
            body().map_err(|error| Failed::from(format!("{error:#}")))
        })
        .with_ignored_flag(ignored)
    }
}

/// Makes a test of each named function: `tests![Need::cuda(); first, second]`.
#[macro_export]
macro_rules! tests {
    ($need:expr; $($body:path),* $(,)?) => {{
        let need = &$need;
        vec![$(need.test(stringify!($body).replace(' ', ""), $body)),*]
    }};
}

/// A folder for a child's `LD_LIBRARY_PATH`, in which the simulator is the driver. The test's
/// package must have `memsys-simulator` among its dev-dependencies.
pub fn simulator_folder() -> anyhow::Result<PathBuf> {
    let library = std::env::current_exe()?.with_file_name("libmemsys_simulator.so");
    anyhow::ensure!(library.exists(), "{} has not been built", library.display());
    let folder = library.with_file_name("simulator");
    std::fs::create_dir_all(&folder)?;
    match std::os::unix::fs::symlink("../libmemsys_simulator.so", folder.join("libcuda.so.1")) {
        Err(error) if error.kind() != AlreadyExists => Err(error.into()),
        _ => Ok(folder),
    }
}

fn required() -> Vec<&'static str> {
    let list = std::env::var("MEMSYS_REQUIRE").unwrap_or_default();
    let known = |word: &str| {
        let kind = KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(word));
        kind.unwrap_or_else(|| panic!("MEMSYS_REQUIRE has {word:?}; it takes {KINDS:?}"))
    };
    list.split([',', ' ']).map(str::trim).filter(|word| !word.is_empty()).map(known).collect()
}

/// Runs `tests` one at a time, since they share a device, with cargo's usual test flags.
pub fn run(tests: Vec<Trial>) -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.test_threads.get_or_insert(1);
    libtest_mimic::run(&arguments, tests).exit_code()
}
