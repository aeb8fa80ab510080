//! The driver layer against a stand-in for the driver. The library path is read when a process
//! starts, so each test runs this program again.

mod toolkits;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use memsys::cuda::{Context, Device, DeviceMemory, Error, RawModule, Stream};
use memsys::internal::driver::{PinnedMemory, VirtualRange, driver_version, sys};
use memsys_testkit::{Need, run};

/// Names the case that this process is to run.
const CASE: &str = "MEMSYS_TEST_CASE";

type Case = (&'static str, fn() -> Result<()>);

macro_rules! cases {
    ($($case:ident),* $(,)?) => { &[$((stringify!($case), $case)),*] };
}

const CASES: &[Case] = cases![
    the_driver_wins_over_a_stub_before_it,
    a_known_code_keeps_its_variant,
    an_unknown_code_is_an_error_with_its_number,
    an_unknown_capture_status_counts_as_a_capture,
    an_unknown_capture_mode_is_restored,
    a_missing_function_is_named,
    a_foreign_image_is_named,
    memory_stays_mapped_after_a_failed_wait_until_its_context_ends,
    a_child_of_fork_does_not_share_the_mailbox,
];

fn the_driver_wins_over_a_stub_before_it() -> Result<()> {
    assert_eq!(driver_version()?.to_string(), "13.0");
    Ok(())
}

fn failure(code: usize) -> Result<Error> {
    Ok(DeviceMemory::new(&Context::primary(0)?, code).unwrap_err())
}

fn a_known_code_keeps_its_variant() -> Result<()> {
    assert!(failure(2)?.is_out_of_memory());
    let code = sys::CUresult::CUDA_ERROR_ILLEGAL_ADDRESS;
    assert_eq!(failure(700)?, Error::Call { call: "cuMemAlloc_v2", code });
    Ok(())
}

fn an_unknown_code_is_an_error_with_its_number() -> Result<()> {
    for code in [36, 47, 123_456] {
        let expected = format!("cuMemAlloc_v2 failed with an unknown error (code {code})");
        assert_eq!(failure(code)?.to_string(), expected);
    }
    assert!(failure(917)?.to_string().ends_with("CUDA_ERROR_STREAM_DETACHED (code 917)"));
    Ok(())
}

fn an_unknown_capture_status_counts_as_a_capture() -> Result<()> {
    let context = Context::primary(0)?;
    assert!(context.is_capturing(&Stream::default_of(&context))?);
    Ok(())
}

fn an_unknown_capture_mode_is_restored() -> Result<()> {
    Context::primary(0)?.beside_capture(|| ());
    let mut mode = sys::CU_STREAM_CAPTURE_MODE_GLOBAL;
    // SAFETY: the pointer is to a local.
    unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }?;
    assert_eq!(mode, 99);
    Ok(())
}

fn a_missing_function_is_named() -> Result<()> {
    assert_eq!(Device::get(0)?.name(), Err(Error::NoFunction("cuDeviceGetName")));
    Ok(())
}

fn a_foreign_image_is_named() -> Result<()> {
    let context = Context::primary(0)?;
    let reason = |image: &[u8]| RawModule::load(&context, image).unwrap_err().to_string();
    assert!(reason(&std::fs::read(std::env::current_exe()?)?).contains("for another processor"));
    assert!(reason(b"").ends_with("it is empty"));
    // The driver would follow the pointer in this wrapper of a fatbin.
    assert!(reason(b"\xb1CbF\x01\0\0\0AAAAAAAA").ends_with("not PTX, a cubin or a fatbin"));
    assert!(reason(b"__global__ void k() {}").ends_with("not PTX, a cubin or a fatbin"));
    Ok(())
}

/// Every wait for the context fails on the stand-in.
fn memory_stays_mapped_after_a_failed_wait_until_its_context_ends() -> Result<()> {
    let context = Context::primary(0)?;
    assert!(context.synchronize().is_err());
    drop(VirtualRange::reserve(&context, 1 << 21)?);
    let _kept = VirtualRange::reserve(&context, 1 << 21)?;
    assert_eq!(context.free_memory()?, 0);
    // SAFETY: nothing of the context is in use.
    unsafe { sys::cuDevicePrimaryCtxReset_v2(0) }?;
    let context = Context::primary(0)?;
    let _new = VirtualRange::reserve(&context, 1 << 21)?;
    assert_eq!(context.free_memory()?, 1);
    Ok(())
}

/// If it did, the parent's next write would move the parent to a copy that the GPU does not have.
fn a_child_of_fork_does_not_share_the_mailbox() -> Result<()> {
    let (page, mut status) = (PinnedMemory::new(&Context::primary(0)?, 8)?, 0);
    // SAFETY: the byte is in the page, and the child only reads it and exits.
    unsafe {
        page.as_ptr().write_volatile(7);
        match libc::fork() {
            0 => libc::_exit(page.as_ptr().read_volatile().into()),
            child => assert_eq!(libc::waitpid(child, &mut status, 0), child),
        }
        assert_eq!(page.as_ptr().read_volatile(), 7);
    }
    // It sees zero, or on an old kernel no page at all.
    assert!(status == 0 || libc::WIFSIGNALED(status), "{status:#x}");
    Ok(())
}

fn build(library: &Path, flags: &[&str]) -> Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/libcuda.c");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]).args(flags);
    ensure!(cc.arg(source).arg("-o").arg(library).status()?.success());
    Ok(())
}

/// Runs a case with the toolkit's stub first on the library path, and then the stand-in, which
/// says that it has this `version`, and then the `toolkits`.
fn on_the_stand_in(case: &str, version: &str, toolkits: Vec<PathBuf>) -> Result<()> {
    let (stubs, driver) = (tempfile::tempdir()?, tempfile::tempdir()?);
    build(&stubs.path().join("libcuda.so"), &["-DSTUB"])?;
    build(&driver.path().join("libcuda.so.1"), &[])?;
    let path = std::env::join_paths(
        [stubs.path().into(), driver.path().into()].into_iter().chain(toolkits),
    )?;
    let mut child = Command::new(std::env::current_exe()?);
    child.env("STAND_IN_VERSION", version).env_remove("MEMSYS_NVRTC");
    let output = child.env(CASE, case).env("LD_LIBRARY_PATH", path).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}: {errors}", output.status);
    Ok(())
}

fn main() -> Result<ExitCode> {
    if let Ok(name) = std::env::var(CASE) {
        let mut all = CASES.iter().copied().chain(toolkits::CASES.iter().map(|it| (it.0, it.1)));
        let (_, case) = all.find(|case| case.0 == name).expect("it is one of the cases");
        return case().map(|()| ExitCode::SUCCESS);
    }
    let (always, need) =
        (Need::new("host", Ok(())), Need::new("toolkit", toolkits::folder().map(drop)));
    let alone = CASES
        .iter()
        .map(|&(name, _)| always.test(name, move || on_the_stand_in(name, "13000", vec![])));
    let with_toolkits = toolkits::CASES.iter().map(|&(name, _, version, path)| {
        need.test(name, move || {
            let folder = toolkits::folder().map_err(anyhow::Error::msg)?;
            on_the_stand_in(name, version, path.iter().map(|it| folder.join(it)).collect())
        })
    });
    Ok(run(alone.chain(with_toolkits).collect()))
}
