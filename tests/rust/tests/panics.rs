//! A panic's way to the host. The unit tests of `host/heap/cpu.rs` have the host's half.

use std::process::Command;

use anyhow::{Result, bail, ensure};
use memsys::Error;
use memsys::cuda::{Arg, DeviceBuffer, Grid, args};
use memsys_kernels::layout::PanicRecord;
use memsys_rust_tests::launches::ASSERT_LINE;

use crate::answers::{Gpu, slice};
use crate::interpreter::Interpreter;
use crate::{PTX, TRAP_PTX};

const FILE: &str = "tests/rust/src/launches.rs";
const TOO_MUCH: u64 = 1 << 50;

/// What is left after `kernel` has trapped.
fn record(
    ptx: &'static str,
    kernel: &str,
    values: Option<usize>,
    last: u64,
) -> Result<PanicRecord> {
    let mut machine = Interpreter::new(ptx)?;
    let values = values.map(|len| slice(machine.upload(&vec![0; 4 * len]), len));
    let arguments = Vec::from_iter(values.into_iter().chain([last.to_le_bytes().into()]));
    let end = machine.launch(kernel, Grid::new(4, 32), &arguments).unwrap_err();
    ensure!(end.root_cause().to_string() == "trap", "{end:#}");
    machine.panic_record()
}

fn message(record: &PanicRecord) -> String {
    String::from_utf8_lossy(&record.message[..record.message_len as usize]).into()
}

pub fn an_assertion_leaves_its_message_and_place() -> Result<()> {
    let record = record(PTX, "panics", Some(128), 70)?;
    assert_eq!(message(&record), "thread 70 is not \"wanted\"");
    assert_eq!(&record.file[..record.file_len as usize], FILE.as_bytes());
    assert_eq!(record.position, u64::from(ASSERT_LINE) | 9 << 32);
    assert_eq!((record.posted, record.thread, record.block), (1, 6, 2));
    Ok(())
}

pub fn a_bounds_check_leaves_its_numbers() -> Result<()> {
    let record = record(PTX, "panics", Some(33), 128)?;
    assert_eq!(message(&record), "index out of bounds: the len is 33 but the index is 33");
    Ok(())
}

/// The host knows it by these words.
pub fn alloc_says_that_memory_ran_out() -> Result<()> {
    let record = record(PTX, "allocates", None, TOO_MUCH)?;
    assert_eq!(message(&record), format!("memory allocation of {TOO_MUCH} bytes failed"));
    Ok(())
}

pub fn a_trap_leaves_nothing_and_formats_nothing() -> Result<()> {
    assert_eq!(record(TRAP_PTX, "panics", Some(128), 70)?.posted, 0);
    assert!(PTX.contains(".callprototype") && !TRAP_PTX.contains(".callprototype"));
    Ok(())
}

/// A crash ends CUDA for its process, so the test called `name` runs `body` in another.
fn alone(name: &str, body: impl FnOnce() -> Result<()>) -> Result<()> {
    const INSIDE: &str = "MEMSYS_TEST_CRASH";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let done = Command::new(std::env::current_exe()?).arg(name).env(INSIDE, "1").output()?;
    let log = String::from_utf8_lossy(&done.stdout);
    ensure!(done.status.success() && log.contains(" 1 passed"), "{log}");
    Ok(())
}

fn crash(gpu: &Gpu, kernel: &str, args: &[Arg<'_>]) -> Result<Error> {
    // SAFETY: the callers pass what the kernel takes.
    unsafe { gpu.module.function(kernel)?.launch(Grid::new(4096, 256), &gpu.stream, args) }?;
    let error = gpu.runtime.check(&gpu.stream).unwrap_err();
    assert!(matches!(gpu.runtime.check(&gpu.stream), Err(Error::Driver(_))), "it is told once");
    Ok(error)
}

fn failed_assertions(ptx: &'static str) -> Result<Error> {
    let gpu = Gpu::with(ptx)?;
    let values = DeviceBuffer::<u32>::zeroed(gpu.runtime.context(), 70, &gpu.stream)?;
    crash(&gpu, "panics", args![values, 70u64])
}

pub fn one_of_a_million_reaches_the_error_whole() -> Result<()> {
    alone("one_of_a_million", || {
        let error = failed_assertions(PTX)?;
        let Error::Panic(panic) = error else { bail!("{error}") };
        let thread = panic.block[0] * 256 + panic.thread[0];
        assert_eq!(panic.message, format!("thread {thread} is not \"wanted\""));
        assert_eq!((&*panic.file, panic.line, panic.column), (FILE, ASSERT_LINE, 9));
        Ok(())
    })
}

pub fn a_trap_is_the_drivers_error() -> Result<()> {
    alone("a_trap_is_the_drivers", || match failed_assertions(TRAP_PTX)? {
        Error::Driver(_) => Ok(()),
        other => bail!("{other}"),
    })
}

pub fn a_failed_vec_is_out_of_memory() -> Result<()> {
    alone("a_failed_vec", || match crash(&Gpu::with(PTX)?, "allocates", args![TOO_MUCH])? {
        Error::OutOfMemory(error) if error.crash.is_some() => Ok(()),
        other => bail!("{other}"),
    })
}
