//! The `memsys` program and its settings, as a user meets them.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use memsys_testkit::{Need, Trial, run, tests};

fn command(arguments: &str) -> Command {
    let program = std::env::var_os("MEMSYS_CLI").unwrap_or(env!("CARGO_BIN_EXE_memsys").into());
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).env("CUDA_VISIBLE_DEVICES", "");
    command
}

/// Runs the program, with no GPU in sight unless `settings` shows one. Returns whether it
/// succeeded, and all that it printed.
fn memsys(arguments: &str, settings: &[(&str, &str)]) -> Result<(bool, String)> {
    let output = command(arguments).envs(settings.iter().copied()).output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    ensure!(!text.contains("panicked"), "{text}");
    Ok((output.status.success(), text))
}

fn expect(arguments: &str, settings: &[(&str, &str)], success: bool, words: &str) -> Result<()> {
    let (succeeded, text) = memsys(arguments, settings)?;
    ensure!(succeeded == success && text.contains(words), "{settings:?} gave: {text}");
    Ok(())
}

const DEMO: &str = "demo --points 2000";

fn the_demo_says_when_it_runs_on_the_cpu() -> Result<()> {
    expect(DEMO, &[], true, "on CPU threads")?;
    expect(DEMO, &[("MEMSYS_CHECKED", " Yes\r")], true, "Verified.")?;
    expect("demo --backend CUDA", &[], false, "CUDA")
}

fn sizes_are_read_as_people_type_them() -> Result<()> {
    for (typed, limit) in [
        ("512M", "limit 512.0 MiB"),
        ("2GiB", "limit 2.0 GiB"),
        (" 1.5 gb\r", "limit 1.5 GiB"),
        ("25%", "limit 1.0 GiB"),
    ] {
        expect(DEMO, &[("MEMSYS_HEAP_LIMIT", typed)], true, limit)?;
    }
    expect(DEMO, &[("MEMSYS_HEAP_FIXED", "8m")], true, "(fixed heap)")
}

fn a_bad_setting_is_named() -> Result<()> {
    for setting in [
        ("MEMSYS_HEAP_LIMIT", "lots"),
        ("MEMSYS_HEAP_LIMIT", "0"),
        ("MEMSYS_HEAP_INITIAL", "-1G"),
        ("MEMSYS_HEAP_INITIAL", "5 GiB"),
        ("MEMSYS_HEAP_FIXED", "512"),
        ("MEMSYS_CHECKED", "perhaps"),
    ] {
        expect(DEMO, &[setting], false, setting.0)?;
    }
    let both = [("MEMSYS_HEAP_FIXED", "8M"), ("MEMSYS_HEAP_LIMIT", "1G")];
    expect(DEMO, &both, false, "cannot go with")
}

fn running_out_is_an_error_with_the_size_and_the_heap() -> Result<()> {
    let (succeeded, text) = memsys("demo", &[("MEMSYS_HEAP_FIXED", "1MiB")])?;
    let complete =
        ["request for", "at its limit", "1.0 MiB mapped"].map(|part| text.contains(part));
    ensure!(!succeeded && complete == [true; 3], "{text}");
    Ok(())
}

fn info_says_why_something_is_missing() -> Result<()> {
    let info: serde_json::Value = serde_json::from_str(&memsys("info --json", &[])?.1)?;
    ensure!(info["cuda_driver"]["available"] == false && info["cuda_driver"]["reason"].is_string());
    expect("info", &[("MEMSYS_NVRTC", "/no/such.so")], true, "/no/such.so")
}

fn export_writes_the_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (new, file) = (folder.path().join("a/b"), folder.path().join("a/b/nrt.ptx"));
    expect(&format!("export {}", new.display()), &[], true, "memsys.ptx")?;
    ensure!(std::fs::read_to_string(&file)? == memsys::files::NRT_PTX);
    ensure!(std::fs::read_to_string(new.join("memsys.cuh"))? == memsys::files::HEADER);
    let containers = std::fs::read_to_string(new.join("memsys_containers.cuh"))?;
    ensure!(containers == memsys::files::CONTAINERS_HEADER);
    expect(&format!("export {}", file.display()), &[], false, "cannot make the folder")
}

fn a_closed_pipe_ends_every_subcommand_quietly() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let export = format!("export {}", folder.path().display());
    let bench = "bench --backend cpu --alone --only threads";
    for arguments in [DEMO, "info", "info --json", &export, bench, "--help"] {
        let (reader, writer) = std::io::pipe()?;
        drop(reader);
        // A panic or an error would give an exit code, and no signal.
        let status = command(arguments).stderr(writer.try_clone()?).stdout(writer).status()?;
        ensure!(status.signal() == Some(libc::SIGPIPE), "{arguments} ended with {status}");
    }
    Ok(())
}

fn the_demo_and_the_benchmark_run_on_a_gpu() -> Result<()> {
    let visible = std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or("0".into());
    let gpu = [("CUDA_VISIBLE_DEVICES", &*visible)];
    expect("demo --backend cuda", &gpu, true, "Verified.")?;
    expect("bench --json --alone --only fill", &gpu, true, r#""name": "fill 1000""#)
}

fn main() -> ExitCode {
    let mut all: Vec<Trial> = tests![Need::new("cpu", Ok(()));
        the_demo_says_when_it_runs_on_the_cpu,
        sizes_are_read_as_people_type_them,
        a_bad_setting_is_named,
        running_out_is_an_error_with_the_size_and_the_heap,
        info_says_why_something_is_missing,
        export_writes_the_files,
        a_closed_pipe_ends_every_subcommand_quietly,
    ];
    all.extend(tests![Need::cuda(); the_demo_and_the_benchmark_run_on_a_gpu]);
    run(all)
}
