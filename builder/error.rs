//! What went wrong, and the cure.

use std::path::Path;
use std::{fmt, io};

/// Why kernels could not be compiled. It displays as one line that says what to do.
#[derive(Debug)]
pub struct Error(String);

/// A phrase of cargo's or rustc's, and what it means for a crate of kernels.
const CURES: [(&str, &str); 7] = [
    (
        "unable to build with the standard library",
        "the source of `core` is missing. Run `rustup component add rust-src`, or without rustup \
         install the package rust-src of your Rust's version",
    ),
    (
        "no library targets found",
        "the package has no library. Put the kernels in src/lib.rs, and the program in src/main.rs",
    ),
    (
        "can't find crate for `std`",
        "a GPU has no `std`. The kernels' crate and all its dependencies must be `#![no_std]`; list \
         the program's own under [target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies]",
    ),
    (
        "unsupported library call operation",
        "LLVM has no code on a GPU for an operation, such as `as i128` or `as u128` of a float. \
         For those, check the range and call `to_int_unchecked`",
    ),
    ("`#[panic_handler]` function required", NO_RUNTIME),
    ("no global memory allocator found", NO_RUNTIME),
    (
        "believes it's in a workspace when it's not",
        "the package is inside a workspace that does not list it. Add it to `members`",
    ),
];

const NO_RUNTIME: &str = "the crate has no panic handler or no allocator. Add \
    `memsys_kernels::runtime!();` to its lib.rs";

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        // Cargo reads an instruction up to the end of its line.
        Self(message.into().replace(['\n', '\r'], " "))
    }

    /// For a file that could not be read or written.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::new(format!("{}: {error}", path.display()))
    }

    /// For a build of `folder` that failed and printed `log`.
    pub(crate) fn of_build(folder: &Path, log: &str) -> Self {
        let cure = CURES.iter().find(|(phrase, _)| log.contains(phrase)).map(|found| found.1);
        let first_error =
            || log.lines().find(|line| line.starts_with("error") || line.contains("LLVM ERROR"));
        let reason = cure.or_else(first_error).unwrap_or("the compiler failed");
        Self::new(format!("cannot compile {} for the GPU: {reason}", folder.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
