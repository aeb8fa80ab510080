//! NVIDIA's tools, in a folder that has the runtime's files.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use memsys::files::{CONTAINERS_HEADER, HEADER, MALLOC_PTX, NRT_PTX};
use regex_lite::Regex;
use tempfile::TempDir;

/// Those that nvcc has, from the oldest that memsys supports.
pub fn architectures() -> Result<Vec<String>> {
    let folder = Folder::new()?;
    folder.run("nvdisasm --version")?;
    folder.run("cuobjdump --version")?;
    let supported = |arch: &&str| arch[3..].parse::<u32>().is_ok_and(|number| number >= 75);
    Ok(folder.run("nvcc --list-gpu-code")?.lines().filter(supported).map(String::from).collect())
}

pub fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).expect("it is a pattern");
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Splits nvdisasm's output, and finds a function with the headings above it.
pub fn function<'a>(listing: &'a str, name: &str) -> Result<&'a str> {
    let label = format!("\n.text.{name}:");
    listing.split("\n//-----").find(|part| part.contains(&label)).context(label)
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self> {
        let folder = Self(TempDir::new()?);
        folder.write("nrt.ptx", NRT_PTX)?;
        folder.write("malloc.ptx", MALLOC_PTX)?;
        folder.write("memsys.cuh", HEADER)?;
        folder.write("memsys_containers.cuh", CONTAINERS_HEADER)?;
        Ok(folder)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        self.write_bytes(name, text.as_bytes())
    }

    pub fn write_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        Ok(fs::write(self.0.path().join(name), bytes)?)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.0.path().join(name))?)
    }

    /// Returns what a command printed. Its words have no spaces.
    pub fn run(&self, command: &str) -> Result<String> {
        let words: Vec<_> = command.split_whitespace().collect();
        let done = Command::new(words[0]).args(&words[1..]).current_dir(&self.0).output();
        let done = done.with_context(|| format!("cannot run {}", words[0]))?;
        ensure!(done.status.success(), "{command}: {}", String::from_utf8_lossy(&done.stderr));
        Ok(String::from_utf8(done.stdout)?)
    }

    /// Makes `NAME.cubin` of `NAME.ptx` or `NAME.cu`.
    pub fn compile(&self, file: &str, options: &str) -> Result<()> {
        self.run(&format!("nvcc -std=c++17 -I. -rdc=true -cubin {options} {file}")).map(drop)
    }
}
