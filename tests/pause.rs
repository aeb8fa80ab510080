//! A pause of the whole process, as by Ctrl-Z. It has a process to itself, since it stops it.

use std::process::{Command, id};
use std::time::Duration;

use memsys::Options;
use memsys::internal::CpuRuntime;
use memsys_kernels::abi::NRT_Allocate;

#[test]
fn a_pause_longer_than_the_growth_timeout_fails_no_request() {
    let runtime = CpuRuntime::new(Options::new().growth_timeout(Duration::from_secs(2))).unwrap();
    // This keeps the request open until the pause has begun.
    let stall = runtime.stall_growth();
    std::thread::scope(|scope| {
        // SAFETY: the block is never used.
        scope.spawn(|| unsafe { runtime.launch(1, |_| _ = NRT_Allocate(32 << 20)) });
        let pause = format!("sleep 0.1; kill -STOP {0}; sleep 3; kill -CONT {0}; sleep 0.1", id());
        assert!(Command::new("sh").args(["-c", &pause]).status().unwrap().success());
        drop(stall);
    });
    runtime.check().unwrap();
    assert_eq!(runtime.report().unwrap().live_bytes, 32 << 20);
}
