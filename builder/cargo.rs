//! The cargo that compiles for the GPU, and all its flags.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tinyjson::JsonValue;

use crate::{Error, Kernels, OLDEST};

pub(crate) const TARGET: &str = "nvptx64-nvidia-cuda";

const RUSTFLAGS: [&str; 5] = [
    // It would copy a warp's collectives into both arms of a branch, where they are slow.
    "-Cllvm-args=-jump-threading-threshold=0",
    // In LLVM 22 this pass gives `pointer.sub(!flag as usize)` a wrong address. The sorts of
    // `core` merge that way, and so would panic.
    "-Cllvm-args=-disable-separate-const-offset-from-gep",
    // No library makes a float of a 128-bit integer, so LLVM must do it in place.
    "-Cllvm-args=-expand-fp-convert-bits=64",
    // The host knows a function of Rust by its name, when it works out the stack.
    "-Csymbol-mangling-version=v0",
    // Merged functions become aliases, which a kernel cannot be.
    "-Zmerge-functions=disabled",
];

/// Fat LTO makes one module of all the crates, so no linker is needed. With debug information,
/// the PTX would ask ptxas not to optimise.
const PROFILE: [&str; 5] =
    ["lto='fat'", "codegen-units=1", "panic='abort'", "opt-level=3", "debug=false"];

/// How the names start of the variables that are meant for the outer build alone.
const OUTER: [&str; 7] = [
    "CARGO_ENCODED",
    "CARGO_PROFILE",
    "CARGO_BUILD",
    "CARGO_CFG",
    "CARGO_FEATURE",
    "RUSTC_WORKSPACE",
    "CLIPPY",
];

/// What a build made.
pub(crate) struct Built {
    pub(crate) ptx: String,
    /// The kernels' manifest, and those of the other packages that were compiled.
    pub(crate) manifests: Vec<PathBuf>,
    /// Cargo's list of the sources that may change, as a rule for make.
    pub(crate) dep_info: PathBuf,
}

impl Kernels {
    /// A cargo `subcommand` for the GPU, free of the settings of the cargo that runs us.
    pub(crate) fn cargo(&self, scratch: &Path, subcommand: &str) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        for (name, _) in env::vars_os() {
            if OUTER.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        let (major, minor) = self.capability;
        // PTX 7.0 has all that memsys uses. A later GPU gets the first version that knows it.
        let version = if self.capability <= (8, 0) { "-Ctarget-feature=+ptx70" } else { "" };
        let flags = RUSTFLAGS.join(" ");
        cargo.env("RUSTFLAGS", format!("-Ctarget-cpu=sm_{major}{minor} {version} {flags}"));
        // The target's `core` is built from source, which stable Rust does only with this variable.
        cargo.current_dir(&self.folder).env("RUSTC_BOOTSTRAP", "1");
        cargo.args([
            subcommand,
            "--lib",
            "--release",
            "--target",
            TARGET,
            "-Zbuild-std=core,alloc",
        ]);
        cargo.args(PROFILE.iter().map(|setting| format!("--config=profile.release.{setting}")));
        cargo.args(self.features.iter().map(|feature| format!("--features={feature}")));
        cargo.args((!self.default_features).then_some("--no-default-features"));
        // The outer cargo has locked its own folders, whichever of the two a user has set.
        cargo.env("CARGO_BUILD_BUILD_DIR", scratch).arg("--target-dir").arg(scratch);
        cargo
    }

    /// Compiles the library in `scratch`, by way of files whose names start with `stem`.
    pub(crate) fn build(&self, scratch: &Path, stem: &Path) -> Result<Built, Error> {
        let manifest = self.folder.join("Cargo.toml");
        let manifest = manifest.canonicalize().map_err(|error| {
            Error::new(format!("no package of kernels at {}: {error}", manifest.display()))
        })?;
        let (major, minor) = self.capability;
        if self.capability < OLDEST || minor > 9 {
            let message =
                format!("memsys needs compute capability 7.5 or later, not {major}.{minor}");
            return Err(Error::new(message));
        }
        let [asm, archive] = ["s", "a"].map(|kind| format!("{}.{kind}", stem.display()));
        let mut cargo = self.cargo(scratch, "rustc");
        cargo.args(["--message-format=json-render-diagnostics", "--color=never"]);
        // Cargo does not know of the PTX, and so might take a stale one to be fresh. With the
        // archive sent elsewhere too, it always compiles this last crate again.
        cargo.args(["--crate-type", "staticlib", "--"]);
        cargo.args([format!("--emit=asm={asm}"), format!("--emit=link={archive}")]);
        let output = cargo.output().map_err(Error::at(cargo.get_program().as_ref()))?;
        let log = String::from_utf8_lossy(&output.stderr);
        eprint!("{log}");
        if !output.status.success() {
            return Err(Error::of_build(manifest.parent().unwrap_or(&manifest), &log));
        }
        if log.contains("is not a recognized processor") {
            return Err(Error::new(format!(
                "this Rust knows no compute capability {major}.{minor}"
            )));
        }
        let ptx = fs::read_to_string(&asm).map_err(Error::at(asm.as_ref()))?;
        [asm, archive].iter().for_each(|file| drop(fs::remove_file(file)));

        let artifacts = String::from_utf8_lossy(&output.stdout);
        let (manifests, names): (_, Vec<_>) = artifacts.lines().filter_map(artifact).unzip();
        // The library comes last. Cargo lists no file for it, since its archive went elsewhere.
        let library = names.last().ok_or_else(|| Error::new("cargo named no library"))?;
        let dep_info = scratch.join(format!("{TARGET}/release/lib{}.d", library.replace('-', "_")));
        Ok(Built { ptx, manifests, dep_info })
    }
}

/// The manifest and the name of the artifact that one of cargo's messages tells of.
fn artifact(message: &str) -> Option<(PathBuf, String)> {
    type Fields = HashMap<String, JsonValue>;
    let text = |fields: &Fields, key| fields.get(key)?.get::<String>().cloned();
    let fields: Fields = message.parse::<JsonValue>().ok()?.try_into().ok()?;
    Some((text(&fields, "manifest_path")?.into(), text(fields.get("target")?.get()?, "name")?))
}
