//! Test binaries for a machine that has a GPU and no Rust.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const RUN: &str = r#"#!/bin/sh
# Runs every bundled test, and fails any that finds no GPU. Arguments go to each test binary.
cd "$(dirname "$0")" || exit
export MEMSYS_REQUIRE="${MEMSYS_REQUIRE:-cuda}" MEMSYS_CLI="$PWD/memsys"
status=0
for test in tests/*; do
    echo "== $test"
    timeout 5400 "$test" "$@" || status=1
done
exit $status
"#;

/// Writes the CLI, the integration tests that use a device, and a script that runs them.
pub fn write(root: &Path, folder: &Path, packages: &[String]) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args(["test", "--no-run", "--message-format=json-render-diagnostics"]);
    cargo.args(packages.iter().map(|package| format!("--package={package}")));
    cargo.args(packages.is_empty().then_some("--workspace"));
    let built = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(built.status.success(), "the tests do not build");

    fs::create_dir_all(folder.join("tests"))?;
    for line in String::from_utf8(built.stdout)?.lines() {
        let artifact: serde_json::Value = serde_json::from_str(line)?;
        let (Some(binary), target) = (artifact["executable"].as_str(), &artifact["target"]) else {
            continue;
        };
        let name = target["name"].as_str().context("an artifact has no name")?;
        let copy = if target["kind"][0] == "test" && uses_device(&target["src_path"])? {
            folder.join("tests").join(name)
        } else if name == "memsys" && artifact["profile"]["test"] == false {
            folder.join(name)
        } else {
            continue;
        };
        let stripped = Command::new("strip").arg("-o").arg(&copy).arg(binary).status();
        ensure!(stripped.context("cannot run strip")?.success(), "cannot strip {binary}");
    }
    fs::write(folder.join("run"), RUN)?;
    Ok(fs::set_permissions(folder.join("run"), fs::Permissions::from_mode(0o755))?)
}

/// Tests that need a device ask the test kit for it. The others may need the source tree.
fn uses_device(source: &serde_json::Value) -> Result<bool> {
    let source = fs::read_to_string(source.as_str().context("a test has no source")?)?;
    Ok(source.contains("Need::cuda()") || source.contains(r#"Need::new("opencl""#))
}
