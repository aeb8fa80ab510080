//! Compiles a crate of Rust kernels to PTX, from a build script.
//!
//! ```no_run
//! // In `main` of build.rs:
//! memsys_build::Kernels::new(".").compile("kernels.ptx");
//! ```
//!
//! The program then has the PTX as `include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"))`, and
//! gives it to the linker of `memsys`. The kernels use `memsys-kernels`.
//!
//! It needs stable Rust with the `rust-src` component, and no CUDA toolkit.

mod cargo;
mod error;
#[cfg(feature = "runtime")]
#[doc(hidden)]
pub mod ptx;
mod sources;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

pub use error::Error;

/// Names a folder in which builds share `core` and the other crates that they compile for the GPU.
const SHARED_FOLDER: &str = "MEMSYS_BUILD_DIR";

/// The oldest GPU that memsys runs on.
const OLDEST: (u32, u32) = (7, 5);

/// A `no_std` library of kernels, and how to compile it.
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `compile` is called"]
pub struct Kernels {
    folder: PathBuf,
    features: Vec<String>,
    default_features: bool,
    capability: (u32, u32),
}

impl Kernels {
    /// The library of the package in `folder`, which is relative to the build script's package.
    /// With `"."` it is that package's own library.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        Self { folder, features: Vec::new(), default_features: true, capability: OLDEST }
    }

    /// Turns on one of its features.
    pub fn feature(mut self, name: &str) -> Self {
        self.features.push(name.to_owned());
        self
    }

    /// Leaves its default features off.
    pub fn no_default_features(mut self) -> Self {
        self.default_features = false;
        self
    }

    /// Compiles for GPUs of this compute capability and later, in place of 7.5. Only inline PTX
    /// with newer instructions needs that.
    pub fn capability(mut self, major: u32, minor: u32) -> Self {
        self.capability = (major, minor);
        self
    }

    /// Writes the PTX to `file` in `OUT_DIR`, and has cargo run the script again when a source, a
    /// manifest or the lock file changes. On failure it ends the build with the reason.
    pub fn compile(&self, file: &str) {
        if let Err(error) = self.try_compile(file) {
            println!("cargo::error={error}");
            process::exit(1);
        }
    }

    /// Like [`compile`](Self::compile), but returns the failure. The compiler's own messages go
    /// to standard error.
    pub fn try_compile(&self, file: &str) -> Result<(), Error> {
        println!("cargo::rerun-if-env-changed={SHARED_FOLDER}");
        // A package that compiles its own library has its script run for the GPU too.
        if env::var_os("TARGET").is_some_and(|target| target == cargo::TARGET) {
            return Ok(());
        }
        let out = env::var_os("OUT_DIR").map(PathBuf::from);
        let out = out.ok_or_else(|| Error::new("OUT_DIR is not set; call this from build.rs"))?;
        let scratch = match env::var_os(SHARED_FOLDER).filter(|folder| !folder.is_empty()) {
            Some(folder) if Path::new(&folder).is_absolute() => folder.into(),
            Some(_) => return Err(Error::new(format!("{SHARED_FOLDER} must be an absolute path"))),
            None => out.join("memsys-build"),
        };

        let file = out.join(file);
        // The script may go on after a failure. A missing file has cargo run it again next time.
        let again = |_: &Error| println!("cargo::rerun-if-changed={}.missing", file.display());
        let built = self.build(&scratch, &file).inspect_err(again)?;
        for source in sources::of(&built)? {
            println!("cargo::rerun-if-changed={}", source.display());
        }
        if !built.ptx.contains(".entry ") {
            return Err(Error::new(format!(
                "the library in {} has no kernel. Define one with `memsys_kernels::kernel!`",
                self.folder.display()
            )));
        }
        fs::write(&file, built.ptx).map_err(Error::at(&file))
    }
}
