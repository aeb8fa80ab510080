//! The pool's part of `memsys bench`, `info` and `demo`, on host memory, CUDA and OpenCL.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use memsys::opencl::{Device, Kind};
use memsys_testkit::{Need, tests};
use serde_json::Value;

const FORCE: &str = "MEMSYS_OPENCL_BACKEND";

/// The environment from before the first OpenCL call: CUDA's loader cuts `OCL_ICD_FILENAMES` short.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// What the program prints if it succeeds, or else its error.
fn memsys(line: &str, variables: &[(&str, &str)]) -> Result<String> {
    let program = std::env::var_os("MEMSYS_CLI").unwrap_or(env!("CARGO_BIN_EXE_memsys").into());
    let mut command = Command::new(program);
    command.args(line.split('|')).envs(ENVIRONMENT.clone()).env_remove(FORCE);
    let output = command.envs(variables.iter().copied()).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}: {said}", output.status);
    ensure!(output.status.success(), "{said}");
    Ok(String::from_utf8(output.stdout)?)
}

#[track_caller]
fn has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

/// The name and the peer of each pool row, all of whose figures must be possible.
fn rows(options: &str, variables: &[(&str, &str)]) -> Result<Vec<String>> {
    let results: Value =
        serde_json::from_str(&memsys(&format!("bench|--json|{options}"), variables)?)?;
    let describe = |row: &Value| {
        let figure = |name: &str| row[name].as_f64().unwrap();
        assert!(figure("memsys_ns") > 0.0 && figure("peer_ns") > 0.0, "{row}");
        assert!(figure("mapped_bytes") > 0.0 && figure("peak_bytes") > 0.0, "{row}");
        format!("{}: {}", row["name"].as_str().unwrap(), row["peer"].as_str().unwrap())
    };
    Ok(results["pool"].as_array().unwrap().iter().map(describe).collect())
}

fn bench_runs_on_host_memory() -> Result<()> {
    // A limit that is meant for the user's own pools does not reach the measured ones.
    let found = rows("--backend|CPU|--only| 1000 X 1 mib, 8", &[("MEMSYS_POOL_MAX_SIZE", "1k")])?;
    assert_eq!(found, ["pool 1000 x 1 MiB, 8 threads: malloc"]);
    has(memsys("bench|--backend|cpu|--only|nvtx", &[])?, "pool 1000 x 1 MiB, NVTX on");
    has(memsys("bench|--backend|cpu|--only|heap", &[]).unwrap_err(), "no row's name contains");
    Ok(())
}

fn bench_runs_on_cuda() -> Result<()> {
    let found = rows("--only|1000 x 1 MiB, 8", &[])?;
    assert_eq!(found, ["pool 1000 x 1 MiB, 8 threads: cuMemAllocAsync"]);
    Ok(())
}

/// Whether the loader or only the platform is missing depends on the machine.
fn a_machine_without_opencl_gets_a_clear_message() -> Result<()> {
    let empty = tempfile::tempdir()?;
    let folder = empty.path().to_string_lossy();
    let hidden = [("OCL_ICD_VENDORS", &*folder), ("OCL_ICD_FILENAMES", "")];
    let info: Value = serde_json::from_str(&memsys("info|--json", &hidden)?)?;
    let reason = info["opencl"]["reason"].as_str().unwrap();
    assert!(reason.starts_with("no OpenCL loader") || reason.starts_with("no OpenCL platform"));
    assert_eq!(info["opencl"]["available"], false);
    has(memsys("info", &hidden)?, reason);
    for command in ["demo", "bench"] {
        has(memsys(&format!("{command}|--backend|opencl"), &hidden).unwrap_err(), reason);
    }
    Ok(())
}

fn info_lists_each_device_and_its_back_ends() -> Result<()> {
    let info: Value = serde_json::from_str(&memsys("info|--json", &[])?)?;
    let (text, devices) = (memsys("info", &[])?, Device::all()?);
    assert_eq!(info["opencl"]["devices"].as_array().unwrap().len(), devices.len());
    for (number, device) in devices.iter().enumerate() {
        let listed = &info["opencl"]["devices"][number];
        let first = Kind::ALL.iter().find(|&&kind| device.supports(kind).is_ok()).unwrap();
        assert_eq!(listed["chosen"], first.to_string());
        has(&text, &format!("OpenCL {number:<5} {}", device.name()));
        has(&text, &format!("{first:<10} chosen"));
        for (index, &kind) in Kind::ALL.iter().enumerate() {
            let reason = device.supports(kind).err().map(|reason| reason.to_string());
            assert_eq!(listed["backends"][index]["reason"].as_str(), reason.as_deref());
        }
    }
    has(memsys("info", &[(FORCE, "Buffer")])?, "buffer     chosen");
    has(memsys("info", &[(FORCE, "cuda")])?, "none is chosen: MEMSYS_OPENCL_BACKEND is \"cuda\"");
    Ok(())
}

fn the_demo_runs_on_every_back_end() -> Result<()> {
    let devices = Device::all()?;
    let demo = |number, points| {
        format!("demo|--backend|OpenCL|--opencl-device|{number}|--points|{points}")
    };
    for (number, device) in devices.iter().enumerate() {
        for &kind in Kind::ALL {
            let ran = memsys(&demo(number, 5001), &[(FORCE, &kind.to_string())]);
            match device.supports(kind) {
                Ok(()) => {
                    let said = ran?;
                    has(&said, &format!("back end {kind}"));
                    has(&said, "among 5001 points");
                    has(&said, "alloc 67, free 67, live 0 B");
                }
                Err(reason) => has(ran.unwrap_err(), &reason.to_string()),
            }
        }
        // One point has no neighbours, so a buffer is empty.
        has(memsys(&demo(number, 1), &[])?, "Counted 0 triangles");
    }
    has(memsys(&demo(devices.len(), 1), &[]).unwrap_err(), "which `memsys info` lists");
    Ok(())
}

fn bench_runs_on_every_back_end() -> Result<()> {
    let options = "--backend|opencl|--only|1000 x 64";
    let device = &Device::all()?[0];
    let kinds: Vec<_> = Kind::ALL.iter().filter(|&&kind| device.supports(kind).is_ok()).collect();
    let found = rows(options, &[])?;
    assert_eq!(found.len(), kinds.len());
    found.iter().zip(kinds).for_each(|(row, kind)| has(row, &format!("pool {kind} ")));
    assert_eq!(rows(options, &[(FORCE, "buffer")])?, ["pool buffer 1000 x 64 MiB: clCreateBuffer"]);
    Ok(())
}

fn main() -> ExitCode {
    LazyLock::force(&ENVIRONMENT);
    let opencl = Need::new("opencl", Device::all().map(drop).map_err(|why| why.to_string()));
    let mut tests = tests![
        Need::new("host", Ok(()));
        bench_runs_on_host_memory,
        a_machine_without_opencl_gets_a_clear_message,
    ];
    tests.extend(tests![Need::cuda(); bench_runs_on_cuda]);
    tests.extend(tests![
        opencl;
        info_lists_each_device_and_its_back_ends,
        the_demo_runs_on_every_back_end,
        bench_runs_on_every_back_end,
    ]);
    memsys_testkit::run(tests)
}
