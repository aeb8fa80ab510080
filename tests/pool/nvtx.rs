//! The NVTX calls, as an injected tool receives them. NVTX looks for a tool once in a process, so
//! each test runs a scene in a child.

#[expect(dead_code, reason = "the scripted tests use the rest")]
#[path = "support/fake.rs"]
mod fake;

use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use memsys::pool::{HostStream, Options, Pool};
use memsys_testkit::{Need, tests};

const SCENE: &str = "MEMSYS_TEST_SCENE";
const PIECE: usize = 1 << 20;

/// Whether a pool that could grow within one range does.
fn pieces_join() -> Result<bool> {
    let fake = fake::Fake::new(true);
    let stream = fake.device.lock().stream(false);
    let pool = Pool::with_backend(fake, Options::new().max_size(64 << 20))?;
    drop(pool.alloc::<u8>(PIECE, &stream)?);
    drop(pool.alloc::<u8>(9 * PIECE, &stream)?);
    Ok(pool.report().largest_free_bytes == pool.report().mapped_bytes)
}

fn act(scene: &str) -> Result<()> {
    if let Some(layout) = scene.strip_prefix("layout_") {
        ensure!(pieces_join()? == (layout == "joined"), "the pieces are not {layout}");
        return Ok(());
    }
    let pool = Pool::host(Options::new().initial_size(PIECE as u64))?;
    let stream = HostStream::new();
    let (first, second) = (pool.alloc::<u8>(256, &stream)?, pool.alloc::<u32>(3, &stream)?);
    drop((first, pool.alloc::<u8>(0, &stream)?));
    if scene == "switch" {
        for _ in 0..2 {
            pool.enable_nvtx();
            pool.enable_nvtx();
            pool.disable_nvtx();
            pool.disable_nvtx();
        }
    }
    drop(second);
    Ok(pool.trim().map(drop)?)
}

/// The calls of `scene`, with addresses counted from the first.
fn calls(scene: &str, setting: &str) -> Result<Vec<String>> {
    let (folder, root) = (tempfile::tempdir()?, env!("CARGO_MANIFEST_DIR"));
    let tool = folder.path().join(format!("{scene}.so"));
    let flags =
        ["-shared", "-fPIC", "-Ihost/pool/nvtx/third_party", "tests/pool/support/tool.c", "-o"];
    ensure!(Command::new("cc").current_dir(root).args(flags).arg(&tool).status()?.success());
    let output = Command::new(std::env::current_exe()?)
        .envs([(SCENE, scene), ("MEMSYS_NVTX", setting)])
        .env("NVTX_INJECTION64_PATH", &tool)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut first = None;
    let relative = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        let address: u64 = words[1].parse()?;
        Ok(format!("{} {} {}", words[0], address - *first.get_or_insert(address), words[2]))
    };
    String::from_utf8(output.stdout)?.lines().map(relative).collect()
}

fn off_by_default() -> Result<()> {
    assert_eq!(calls("plain", "")?, [""; 0]);
    Ok(())
}

fn tools_see_exact_regions_with_red_zones_between() -> Result<()> {
    let heap = format!("+heap 0 {PIECE}");
    let regions = ["+region 0 256", "+region 512 12", "-region 0 0", "-region 512 0"];
    assert_eq!(calls("plain", " On\r\n")?, [&[&*heap][..], &regions, &["-heap 0 0"]].concat());
    Ok(())
}

fn switching_covers_live_buffers() -> Result<()> {
    let heap = format!("+heap 0 {PIECE}");
    // While annotations are off, one region keeps the whole piece usable.
    let whole = format!("+region 0 {PIECE}");
    let round = ["+region 256 12", "-region 256 0", &whole, "-region 0 0"];
    assert_eq!(calls("switch", "0")?, [&[&*heap][..], &round, &round, &["-heap 0 0"]].concat());
    Ok(())
}

/// The tool's file is named after the scene.
fn a_tool_that_follows_memory_gets_separate_pieces() -> Result<()> {
    calls("layout_joined", "off")?;
    calls("layout_apart", "on")?;
    calls("layout_apart_for_a_sanitizer", "off").map(drop)
}

fn a_bad_setting_is_named() -> Result<()> {
    let error = calls("plain", "maybe").expect_err("that is no switch").to_string();
    ensure!(error.contains("MEMSYS_NVTX is \"maybe\""), "{error}");
    Ok(())
}

fn main() -> Result<ExitCode> {
    if let Ok(scene) = std::env::var(SCENE) {
        return act(&scene).map(|()| ExitCode::SUCCESS);
    }
    Ok(memsys_testkit::run(tests![
        Need::new("host", Ok(()));
        off_by_default,
        tools_see_exact_regions_with_red_zones_between,
        switching_covers_live_buffers,
        a_tool_that_follows_memory_gets_separate_pieces,
        a_bad_setting_is_named,
    ]))
}
