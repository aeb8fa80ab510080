//! A trim, a pause, a fork and a reset cause no false failure and lose no report.

use std::process::{Command, id};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use memsys::cuda::{Context, Stream};
use memsys::internal::driver::{Event, sys};
use memsys::{Cause, Error, Options};

use crate::rig::{MIB, Rig, context, launch};

/// Runs `body` in a process of its own, as the test `name`.
fn alone(name: &str, body: fn() -> Result<()>) -> Result<()> {
    const INSIDE: &str = "MEMSYS_TEST_ALONE";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let done = Command::new(std::env::current_exe()?).arg(name).env(INSIDE, "1").output()?;
    let log = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    ensure!(done.status.success() && log.contains("1 passed"), "{log}");
    Ok(())
}

pub fn trims_fail_no_kernel_within_the_limit() -> Result<()> {
    let (rig, done) = (Rig::new(Options::new().max_size(512 * MIB))?, AtomicBool::new(false));
    let (other, job) = (Stream::new(&context()?)?, rig.job(100_000, 4096));
    let (ran, trimmed) = std::thread::scope(|scope| {
        let trims = scope.spawn(|| {
            let trims = std::iter::repeat_with(|| rig.runtime.trim(&other));
            trims.take_while(|_| !done.load(Relaxed)).sum::<memsys::Result<u64>>()
        });
        let ran = (0..100).try_for_each(|round| {
            std::thread::sleep(Duration::from_micros(200 * round));
            rig.launch("hold", job)?;
            rig.run("release", job)
        });
        done.store(true, Relaxed);
        (ran, trims.join().expect("it panicked"))
    });
    ran?;
    assert!(trimmed? > 1024 * MIB);
    rig.assert_clean()
}

pub fn trim_and_poll_wait_for_no_other_stream() -> Result<()> {
    let (rig, context) = (Rig::new(Options::new())?, context()?);
    let job = rig.job(1 << 18, 4096).part(1);
    rig.run("hold", job)?;
    rig.run("release", job)?;
    let (busy, ended) = (Stream::new(&context)?, Event::new(&context)?);
    launch(&rig.module, &busy, "linger", rig.job(1, 0))?;
    ended.record(&busy)?;
    rig.launch("hold", rig.job(1, 1 << 50).part(1))?;
    assert!(rig.runtime.trim(&rig.stream)? >= 1000 * MIB);
    assert!(matches!(rig.runtime.poll(), Err(Error::OutOfMemory(_))));
    assert!(!ended.is_done()?);
    Ok(rig.table.write(&[1u64], &rig.stream)?)
}

pub fn a_pause_of_the_process_fails_no_request() -> Result<()> {
    alone("a_pause_of_the_process", || {
        let rig = Rig::new(Options::new().growth_timeout(Duration::from_millis(500)))?;
        // This keeps the request open until the pause has begun.
        let (job, stall) = (rig.job(1 << 18, 4096), rig.runtime.stall_growth());
        rig.launch("hold", job)?;
        let pause = format!("kill -STOP {0}; sleep 2; kill -CONT {0}", id());
        ensure!(Command::new("sh").args(["-c", &pause]).status()?.success());
        drop(stall);
        rig.run("release", job)?;
        rig.assert_clean()
    })
}

pub fn failures_are_reported_after_a_fork() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    // SAFETY: the child only sleeps, and so keeps the parent's pages shared until it is killed.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::sleep(20);
            libc::_exit(0);
        }
        child
    };
    ensure!(child > 0);
    let job = rig.job(1 << 16, 4096);
    let grown = rig.run("hold", job).and_then(|()| rig.run("release", job));
    let failed = rig.exhaust("hold", rig.job(1, 1 << 50));
    // SAFETY: it is our child.
    unsafe {
        libc::kill(child, libc::SIGKILL);
        libc::waitpid(child, std::ptr::null_mut(), 0);
    }
    assert_eq!(failed?.cause, Cause::TooLarge);
    grown
}

pub fn a_device_reset_frees_the_heap_and_allows_another() -> Result<()> {
    alone("a_device_reset", || {
        let first = Context::primary(0)?;
        let (_current, rig) = (first.enter()?, Rig::within(&first, Options::new())?);
        rig.run("hold", rig.job(1 << 18, 4096))?;
        // SAFETY: the context's handles are not used again, and it keeps its own.
        let second = unsafe {
            sys::cuDevicePrimaryCtxReset_v2(0)?;
            Context::current_or_primary()?
        };
        let free = second.free_memory()?;
        assert!(matches!(rig.runtime.check(&rig.stream), Err(Error::Driver(_))));
        drop(rig);
        assert!(second.free_memory()? >= free + 1000 * MIB);
        let rig = Rig::within(&second, Options::new())?;
        rig.run("hold", rig.job(1 << 16, 4096))
    })
}
