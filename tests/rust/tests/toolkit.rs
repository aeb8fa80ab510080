//! What NVIDIA's assembler and linker make of the kernels.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use memsys::cuda::Grid;
use memsys::files::NRT_PTX;
use memsys::internal::{Levels, cured, stack_need};
use memsys_rust_tests::cases::CASES;
use regex_lite::Regex;
use tempfile::TempDir;

use crate::answers::{self, slice};
use crate::interpreter::Interpreter;
use crate::{PTX, TRAP_PTX};

pub fn is_there() -> Result<()> {
    let folder = TempDir::new()?;
    ["ptxas", "nvlink", "cuobjdump", "nvdisasm"]
        .into_iter()
        .try_for_each(|tool| run(&folder, &format!("{tool} --version")).map(drop))
}

/// Returns what a command printed. Its words have no spaces.
fn run(folder: &TempDir, command: &str) -> Result<String> {
    let words: Vec<_> = command.split_whitespace().collect();
    let done = Command::new(words[0]).args(&words[1..]).current_dir(folder).output();
    let done = done.with_context(|| format!("cannot run {}", words[0]))?;
    ensure!(done.status.success(), "{command}: {}", String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8(done.stdout)?)
}

pub struct Linked {
    folder: TempDir,
    pub cubin: Vec<u8>,
}

/// Does what the linker of memsys has the driver do.
pub fn link(ptx: &str, arch: &str) -> Result<Linked> {
    let folder = TempDir::new()?;
    for (name, text) in [("kernels", &*cured(ptx)), ("nrt", NRT_PTX)] {
        fs::write(folder.path().join(format!("{name}.ptx")), text)?;
        run(&folder, &format!("ptxas --compile-only -arch={arch} {name}.ptx -o {name}.cubin"))?;
    }
    run(&folder, &format!("nvlink -arch={arch} kernels.cubin nrt.cubin -o linked.cubin"))?;
    Ok(Linked { cubin: fs::read(folder.path().join("linked.cubin"))?, folder })
}

impl Linked {
    /// Each function's bytes of stack, as cuobjdump reads them.
    fn frames(&self) -> Result<HashMap<String, u64>> {
        let dump = run(&self.folder, "cuobjdump -elf linked.cubin")?;
        let frame = Regex::new(r"function: ([^(\s]+)\(\w+\)\s+frame size: 0x(\w+)")?;
        let found = dump.lines().filter(|line| line.contains("frame size"));
        let found = found.filter_map(|line| frame.captures(line));
        found.map(|it| Ok((it[1].to_owned(), u64::from_str_radix(&it[2], 16)?))).collect()
    }

    /// Fails unless memsys would ask for all the stack that `launch` takes, which is over CUDA's.
    fn has_stack_for(
        &self,
        ptx: &'static str,
        launch: impl FnOnce(&mut Interpreter) -> Result<()>,
    ) -> Result<()> {
        let need = stack_need(&self.cubin, Levels::Any).context("no runtime")?.recursive;
        let taken = Interpreter::new(ptx)?.stack_of(self.frames()?, launch)?;
        ensure!(1024 < taken && taken <= need, "it takes {taken} bytes, and would get {need}");
        ensure!(need <= 32 << 10, "a stack of {need} bytes wastes the device's memory");
        Ok(())
    }
}

/// One test, since ptxas takes long over them. A missing routine of the C library fails the link.
pub fn every_case_links_diverges_and_fits_its_stack() -> Result<()> {
    let linked = link(PTX, "sm_90")?;
    // A function that ptxas takes to be uniform has no place where its lanes meet again.
    let listing = run(&linked.folder, "nvdisasm -c kernels.cubin")?;
    let functions = Vec::from_iter(listing.split("\t.section\t.text."));
    for name in ["9quicksort", "clone_subtree", "7dynamic4term", "7dynamic4ping", "7dynamic4pong"] {
        let is_named = |code: &&&str| code.split(',').next().is_some_and(|it| it.contains(name));
        let mut found = functions.iter().filter(is_named).peekable();
        ensure!(found.peek().is_some(), "no function is called {name}");
        ensure!(found.all(|code| code.contains("BSSY")), "ptxas takes {name} to be uniform");
    }
    linked.has_stack_for(PTX, |machine| CASES.iter().try_for_each(|&it| answers::case(machine, it)))
}

pub fn a_sort_with_no_heap_gets_its_stack() -> Result<()> {
    link(TRAP_PTX, "sm_90")?.has_stack_for(TRAP_PTX, |machine| {
        let mut row =
            Vec::from_iter((0..20_000u64).map(|n| n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let address = machine.upload(bytemuck::cast_slice(&row));
        machine.launch("sorts", Grid::new(1, 1), &[slice(address, 1)])?;
        row.sort();
        ensure!(machine.download(address, 8 * row.len())? == bytemuck::cast_slice(&row));
        Ok(())
    })
}

/// Each has its own `memcmp`, and its own copy of what it uses of `core`.
pub fn two_crates_link_together() -> Result<()> {
    let Linked { folder, .. } = link(TRAP_PTX, "sm_75")?;
    let mut other = cured(TRAP_PTX);
    for kernel in Regex::new(r"\.entry (\w+)")?.captures_iter(TRAP_PTX) {
        other = other.replace(&kernel[0], &format!("{}_too", &kernel[0]));
    }
    fs::write(folder.path().join("other.ptx"), other)?;
    run(&folder, "ptxas --compile-only -arch=sm_75 other.ptx -o other.cubin")?;
    run(&folder, "nvlink -arch=sm_75 kernels.cubin other.cubin nrt.cubin -o both.cubin").map(drop)
}
