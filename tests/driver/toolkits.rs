//! Real toolkits beside a driver of another release, and real images beside one that would read
//! any length. The stand-in's linker refuses everything, as a driver's does a newer toolkit's cubin.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use memsys::Error;
use memsys::cuda::{self, Context, RawModule, Version};
use memsys::files::{HEADER, MALLOC_PTX};
use memsys::internal::{Input, Levels, compile, cure_for, link, nvrtc_version, stack_need};
use memsys_kernels::layout::ABI_VERSION;

/// Names a folder into whose `new` and `old` pip has put NVRTC and nvJitLink 13.5 and 12.0.
const FOLDER: &str = "MEMSYS_TEST_TOOLKITS";

const NEW: &str = "new/nvidia/cu13/lib";
const OLD: &str = "old/nvidia/cuda_nvrtc/lib";

const SOURCE: &str = r#"#include <memsys.cuh>
    extern "C" __global__ void pair(void** out) { NRT_Free(*out = NRT_Allocate(8)); free(out[1] = malloc(8)); }"#;

/// A case, the driver's version, and the folders on the library path.
pub type Case = (&'static str, fn() -> Result<()>, &'static str, &'static [&'static str]);

macro_rules! cases {
    ($($case:ident: $driver:literal, $path:expr;)*) => { &[$((stringify!($case), $case, $driver, &$path)),*] };
}

pub const CASES: &[Case] = cases![
    a_new_toolkit_links_on_an_older_driver: "13000", [OLD, NEW];
    an_old_driver_gets_the_old_toolkit: "12000", [NEW, OLD];
    a_toolkit_that_the_driver_cannot_run_is_named: "12080", [NEW];
    a_missing_nvjitlink_is_named: "13090", [NEW];
    the_runtime_fits_a_kernel_with_few_registers: "13000", [NEW];
    an_option_that_gives_no_cubin_is_named: "13000", [NEW];
    every_truncation_of_an_image_is_refused: "13000", [NEW];
    code_of_another_release_is_refused: "13000", [NEW];
    a_new_toolkit_is_cured_only_of_a_shared_stack_pointer: "13000", [NEW];
];

pub fn folder() -> Result<PathBuf, String> {
    std::env::var_os(FOLDER).map(Into::into).ok_or(format!("{FOLDER} is not set"))
}

fn linked(source: &str, options: &[&str]) -> memsys::Result<Vec<u8>> {
    let inputs = [("k.cu", Input::Cuda(source)), ("malloc.ptx", Input::Ptx(MALLOC_PTX))];
    link(&Context::primary(0)?, &inputs, options)
}

fn links_with(release: &str) -> Result<()> {
    assert_eq!(nvrtc_version()?.to_string(), release);
    let image = linked(SOURCE, &[])?;
    ensure!(stack_need(&image, Levels::Any).is_some(), "the runtime is not in the cubin");
    RawModule::load(&Context::primary(0)?, &image)?;
    let undefined = "__device__ int absent(); __global__ void k(int* p) { *p = absent(); }";
    let Err(Error::Link(log)) = linked(undefined, &[]) else { anyhow::bail!("it linked") };
    // nvJitLink 12.0 prints the symbol to standard error.
    ensure!(log.contains("nvJitLink") && (log.contains("absent") || release == "12.0"), "{log}");
    Ok(())
}

fn a_new_toolkit_links_on_an_older_driver() -> Result<()> {
    links_with("13.5")
}

fn an_old_driver_gets_the_old_toolkit() -> Result<()> {
    links_with("12.0")
}

fn a_toolkit_that_the_driver_cannot_run_is_named() -> Result<()> {
    let error = nvrtc_version().unwrap_err().to_string();
    ensure!(error.contains("is 13.5, and the driver needs one of CUDA 12"), "{error}");
    Ok(())
}

/// To this driver, the only one is too old.
fn a_missing_nvjitlink_is_named() -> Result<()> {
    let error = linked(SOURCE, &[]).unwrap_err().to_string();
    ensure!(error.contains("CUDA 13.9 and earlier") && error.contains("its nvJitLink"), "{error}");
    Ok(())
}

fn the_runtime_fits_a_kernel_with_few_registers() -> Result<()> {
    let source = r#"extern "C" { __device__ void* NRT_Allocate(size_t);
        __global__ void __maxnreg__(24) k(void** out) { *out = NRT_Allocate(8); } }"#;
    Ok(link(&Context::primary(0)?, &[("k.cu", Input::Cuda(source))], &[]).map(drop)?)
}

fn an_option_that_gives_no_cubin_is_named() -> Result<()> {
    let error = linked(SOURCE, &["-dlto"]).unwrap_err().to_string();
    ensure!(error.contains("k.cu: NVRTC made no cubin"), "{error}");
    let error = linked(SOURCE, &["--nonsense"]).unwrap_err().to_string();
    ensure!(error.contains("--nonsense") && error.contains("nvrtcCompileProgram"), "{error}");
    Ok(())
}

fn a_new_toolkit_is_cured_only_of_a_shared_stack_pointer() -> Result<()> {
    let (source, release) = (include_str!("../machine_code/turn.cu"), nvrtc_version()?);
    for (cycle, is_faulty) in [("-DMUTUAL", true), ("-DTAKEN", true), ("-DPLAIN", false)] {
        let plain = compile("k.cu", source, "", Version::new(9, 0), &[cycle])?;
        assert_eq!(cure_for(&plain, release).is_some(), is_faulty, "{cycle}");
        assert_eq!(cure_for(&linked(source, &[cycle])?, release), None, "{cycle}");
    }
    Ok(())
}

fn every_truncation_of_an_image_is_refused() -> Result<()> {
    let (context, folder) = (Context::primary(0)?, tempfile::tempdir()?);
    // Each of these arrays is in a section that has a size and no contents.
    let source = r#"__device__ int big[1 << 20]; extern "C" __global__ void k(int i) {
        __shared__ int own[9000]; own[i] = i; __syncthreads(); big[i] = own[i + 1]; }"#;
    let relocatable = |major| compile("k.cu", source, HEADER, cuda::Version::new(major, 0), &[]);
    let mut images = vec![linked(source, &[])?, relocatable(9)?, relocatable(12)?];
    std::fs::write(folder.path().join("k.cu"), source)?;
    for compression in ["-compress=false", "-compress-all"] {
        let mut nvcc = Command::new("nvcc");
        nvcc.current_dir(&folder).args(["-fatbin", "-arch=sm_90", "-Xfatbin", compression, "k.cu"]);
        ensure!(nvcc.status().context("cannot run nvcc")?.success());
        images.push(std::fs::read(folder.path().join("k.fatbin"))?);
    }
    for image in images {
        RawModule::load(&context, &image)?;
        for len in 0..image.len() {
            let loaded = RawModule::load(&context, &image[..len]);
            ensure!(matches!(loaded, Err(cuda::Error::BadImage(_))), "{len} of {}", image.len());
        }
        let half = [("half.cubin", Input::Cubin(&image[..image.len() / 2]))];
        let error = link(&context, &half, &[]).unwrap_err().to_string();
        ensure!(error.contains("half.cubin") && error.contains("truncated"), "{error}");
    }
    Ok(())
}

fn code_of_another_release_is_refused() -> Result<()> {
    let header = HEADER.replace(&format!("NRT_binding_{ABI_VERSION}"), "NRT_binding_1");
    let cubin = compile("k.cu", SOURCE, &header, cuda::Version::new(9, 0), &[])?;
    let linked = link(&Context::primary(0)?, &[("k.cubin", Input::Cubin(&cubin))], &[]);
    ensure!(matches!(linked, Err(Error::Abi { found: 1, .. })), "{:?}", linked.map(drop));
    Ok(())
}
