//! The leak report. It has a process of its own, since a logger is global.

use memsys::pool::{HostStream, Options, Pool};
use parking_lot::Mutex;

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn the_last_handle_reports_live_buffers() {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let (pool, stream) = (Pool::host(Options::new()).unwrap(), HostStream::new());
    let [small, large, freed] = [512, 1536, 9].map(|len| pool.alloc::<u8>(len, &stream).unwrap());
    drop((freed, pool.clone(), Pool::host(Options::new().initial_size(4096))));
    assert!(WARNINGS.0.lock().is_empty());
    drop(pool);
    let expected = format!(
        "a pool was dropped with 2.0 KiB in 2 live buffer(s); the largest: 1.5 KiB at {:p}, \
         512 B at {:p}",
        large.as_ptr(),
        small.as_ptr()
    );
    assert_eq!(*WARNINGS.0.lock(), [expected]);
}
