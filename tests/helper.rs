//! The growth helper's life. It has a process to itself, since it counts threads.

#![cfg(target_os = "linux")]

use memsys::Options;
use memsys::internal::CpuRuntime;

fn helpers() -> usize {
    let names = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let names = names.filter_map(|task| std::fs::read_to_string(task.path().join("comm")).ok());
    names.filter(|name| name.starts_with("memsys-")).count()
}

/// A thread names itself after it starts, and stays listed for a moment after it is joined.
fn settles_at(count: usize) -> bool {
    (0..500).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        helpers() == count
    })
}

#[test]
fn only_a_growing_heap_has_threads_and_they_end_with_the_runtime() {
    let _fixed = CpuRuntime::new(Options::new().fixed(8u64 << 20)).unwrap();
    let growing = CpuRuntime::new(Options::new()).unwrap();
    assert!(settles_at(2));
    drop(growing);
    assert!(settles_at(0));
}
