//! The back end that runs the device's source on CPU threads, for tests and for the demo.

use std::sync::atomic::AtomicU64;
use std::{ptr, thread};

use memsys_kernels::control::NRT_stage_drain;
use memsys_kernels::layout::PAGE;
use memsys_kernels::sys::{Place, bind, stand_at};
use parking_lot::RwLock;
use region::{Allocation, Protection};

use super::Options;
use super::backend::{Control, Machine, Queue};
use super::mailbox::{HostMailbox, SharedPage};
use super::space::Addresses;
use super::system::{System, leak_check};
use crate::driver::HeapBuffer;
use crate::error::{Error, Result};
use crate::report::{Report, Stats};

/// What the CPU says its "device" has.
const MEMORY: u64 = 4 << 30;

/// The threads of a launch run on this many workers, each of which stands for an SM.
const WORKERS: u32 = 8;

/// A MemSys in host memory. Its methods are those of [`Runtime`](crate::Runtime), with no stream.
pub struct CpuRuntime {
    system: System,
    /// Launches hold it shared, so that taking it exclusively waits for them.
    running: RwLock<()>,
}

impl CpuRuntime {
    /// A runtime with an empty heap.
    pub fn new(options: Options) -> Result<Self> {
        if options.has_buffer() {
            return Err(Error::BadOptions("a CPU heap cannot live in device memory".into()));
        }
        let runtime = Self { system: System::new(&Cpu, options)?, running: RwLock::new(()) };
        // SAFETY: this is the first use of the heap.
        unsafe { runtime.system.start(&runtime) }?;
        Ok(runtime)
    }

    /// Calls `kernel` with each index below `threads`, on threads that are bound to this heap.
    ///
    /// # Safety
    /// No block may be used after the runtime is dropped, nor freed to another runtime.
    pub unsafe fn launch(&self, threads: u32, kernel: impl Fn(u32) + Sync) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.launch_as(0, threads, kernel) }
    }

    /// Likewise, as a kernel of the module with this number. Zero is one that bound itself.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn launch_as(&self, module: u64, threads: u32, kernel: impl Fn(u32) + Sync) {
        let _running = self.running.read();
        let work = |sm| {
            // SAFETY: the MemSys outlives the scope below.
            unsafe { bind(self.system.binding(), module) };
            for index in (sm..threads).step_by(WORKERS as usize) {
                stand_at(Place { sm, index, count: threads });
                kernel(index);
            }
        };
        thread::scope(|scope| {
            (0..WORKERS.min(threads)).for_each(|sm| drop(scope.spawn(move || work(sm))));
        });
    }

    /// Runs the destructors that wait, and reports a failed allocation or a fault, once. Only one
    /// thread at a time may, if modules have numbers.
    pub fn check(&self) -> Result<()> {
        self.system.run_waiting_destructors(self, |module| {
            // SAFETY: it takes no arguments, and see above.
            unsafe { self.launch_as(module, WORKERS, |_| NRT_stage_drain()) };
            Ok(true)
        })?;
        self.system.take_errors(self)
    }

    /// Turns stats on.
    pub fn enable_stats(&self) -> Result<()> {
        self.system.enable_stats(self)
    }

    /// Turns stats off.
    pub fn disable_stats(&self) -> Result<()> {
        self.system.command(self, Control::DisableStats)
    }

    /// Zeroes the counters.
    pub fn reset_stats(&self) -> Result<()> {
        self.system.command(self, Control::ResetStats)
    }

    /// The counters.
    pub fn stats(&self) -> Result<Stats> {
        self.system.stats(self)
    }

    /// The heap's occupancy.
    pub fn report(&self) -> Result<Report> {
        self.system.report(self)
    }

    /// Runs `scope`, and fails if it leaves blocks behind.
    pub fn leak_check<T>(&self, scope: impl FnOnce() -> T) -> Result<T> {
        leak_check(|| self.report(), scope)
    }

    /// Gives empty memory back, and says how many bytes.
    pub fn trim(&self) -> Result<u64> {
        self.system.trim(self)
    }

    /// Empties the heap.
    ///
    /// # Safety
    /// No block may be used again, and no launch may be running.
    pub unsafe fn reset(&self) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.system.reset(self) }
    }

    /// Fails if the heap breaks an invariant. No launch may be running.
    pub fn validate(&self) -> Result<()> {
        self.system.validate(self)
    }

    /// The address of the heap's state.
    pub fn memsys_pointer(&self) -> u64 {
        self.system.binding().state
    }

    /// Keeps the heap from growing until the result is dropped.
    pub fn stall_growth(&self) -> impl Sized {
        self.system.stall_growth()
    }
}

impl Queue for CpuRuntime {
    unsafe fn zero(&self, address: u64, len: u64) -> Result<()> {
        // SAFETY: the caller answers for the range.
        unsafe { ptr::write_bytes(address as *mut u8, 0, len as usize) };
        Ok(())
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller answers for the range.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) };
        Ok(())
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let _idle = self.running.write();
        // SAFETY: the caller answers for the range, and no launch is writing to it.
        unsafe { ptr::copy_nonoverlapping(address as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn run(&self, kernel: Control, threads: u32, args: [u64; 3]) -> Result<()> {
        // SAFETY: the caller answers for the kernel's needs.
        unsafe { self.launch(threads.min(WORKERS), |_| kernel.call(args)) };
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

struct Cpu;

impl Machine for Cpu {
    fn total_memory(&self) -> Result<u64> {
        Ok(MEMORY)
    }

    fn multiprocessors(&self) -> Result<u32> {
        Ok(WORKERS)
    }

    fn granule(&self) -> Result<Option<u64>> {
        Ok(Some(2 << 20))
    }

    fn reserve(&self, bytes: u64) -> Result<Box<dyn Addresses>> {
        Ok(Box::new(Pages::reserve(bytes).map_err(|reason| Error::NoHeap { bytes, reason })?))
    }

    fn allocate(&self, len: u64) -> std::result::Result<Box<dyn HeapBuffer>, String> {
        let mut pages = Pages::reserve(len)?;
        pages.map(0, len)?;
        Ok(Box::new(Whole(pages, len)))
    }

    fn mailbox(&self) -> Result<HostMailbox> {
        let page = Box::new([const { AtomicU64::new(0) }; HostMailbox::LEN / 8]);
        let address = page.as_ptr() as u64;
        Ok(HostMailbox::new(page, address))
    }
}

impl SharedPage for [AtomicU64; HostMailbox::LEN / 8] {
    fn host_address(&self) -> *mut u8 {
        self.as_ptr().cast_mut().cast()
    }
}

/// Addresses that fault unless they are mapped, and then hold garbage, as a GPU's do.
struct Pages(Allocation);

// SAFETY: it is plain memory, of which this only hands out the address.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    fn reserve(len: u64) -> std::result::Result<Self, String> {
        region::alloc((len + PAGE) as usize, Protection::NONE)
            .map(Self)
            .map_err(|error| error.to_string())
    }
}

impl Addresses for Pages {
    fn start(&self) -> u64 {
        (self.0.as_ptr::<u8>() as u64).next_multiple_of(PAGE)
    }

    fn free_bytes(&self) -> u64 {
        MEMORY
    }

    fn map(&mut self, offset: u64, len: u64) -> std::result::Result<(), String> {
        let (at, len) = ((self.start() + offset) as *mut u8, len as usize);
        // SAFETY: the range lies in the reservation, and has no users yet.
        unsafe {
            region::protect(at, len, Protection::READ_WRITE).map_err(|error| error.to_string())?;
            at.write_bytes(0xa5, len);
        }
        Ok(())
    }

    unsafe fn unmap(&mut self, offset: u64, len: u64) {
        // SAFETY: the caller says that the range is idle.
        drop(unsafe {
            region::protect((self.start() + offset) as *const u8, len as usize, Protection::NONE)
        });
    }
}

struct Whole(Pages, u64);

// SAFETY: to this back end host memory is device memory, and the pages are this value's alone.
unsafe impl HeapBuffer for Whole {
    fn device_range(&self) -> (u64, u64) {
        (self.0.start(), self.1)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use memsys_kernels::Shared;
    use memsys_kernels::panic::report;

    use super::*;
    use crate::driver::Error::NoContext;
    use crate::error::Panic;
    use crate::report::HeapKind;

    /// A machine that cannot map memory piece by piece.
    struct Plain;

    impl Machine for Plain {
        fn total_memory(&self) -> Result<u64> {
            Ok(256 << 20)
        }

        fn multiprocessors(&self) -> Result<u32> {
            Cpu.multiprocessors()
        }

        fn granule(&self) -> Result<Option<u64>> {
            Ok(None)
        }

        fn reserve(&self, _: u64) -> Result<Box<dyn Addresses>> {
            unreachable!("it has no virtual memory management")
        }

        fn allocate(&self, len: u64) -> std::result::Result<Box<dyn HeapBuffer>, String> {
            Cpu.allocate(len)
        }

        fn mailbox(&self) -> Result<HostMailbox> {
            Cpu.mailbox()
        }
    }

    #[test]
    fn without_virtual_memory_the_heap_is_fixed_and_says_so() {
        for (options, bytes) in [(Options::new(), 16), (Options::new().limit(40u64 << 20), 40)] {
            let system = System::new(&Plain, options).unwrap();
            let runtime = CpuRuntime { system, running: RwLock::new(()) };
            // SAFETY: this is the first use of the heap.
            unsafe { runtime.system.start(&runtime) }.unwrap();
            let report = runtime.report().unwrap();
            assert_eq!(report.kind, HeapKind::FixedWithoutVirtualMemory);
            assert_eq!(report.mapped_bytes, bytes << 20);
            assert!(report.to_string().contains("no virtual memory management"));
        }
    }

    /// What the host makes of a crash after 64 threads have run `kernel`.
    fn after_a_crash(kernel: impl Fn(u32) + Sync) -> Error {
        let runtime = CpuRuntime::new(Options::new().fixed(4u64 << 20)).unwrap();
        // SAFETY: the kernels keep no block.
        unsafe { runtime.launch(64, kernel) };
        let error = runtime.system.explain(NoContext);
        assert!(matches!(runtime.system.explain(NoContext), Error::Driver(_)), "it is told once");
        error
    }

    fn panic_of(kernel: impl Fn(u32) + Sync) -> Panic {
        match after_a_crash(kernel) {
            Error::Panic(panic) => *panic,
            other => panic!("{other}"),
        }
    }

    #[test]
    fn one_of_many_panics_arrives_whole() {
        let (at, line) = (Location::caller(), line!());
        let panic = panic_of(|index| report(Some(at), format_args!("{:?}", [index; 40])));
        assert_eq!(panic.message, format!("{:?}", [panic.thread[0]; 40]));
        assert_eq!((&*panic.file, panic.line, panic.column), (file!(), line, at.column()));
        assert!(panic.to_string().contains(&format!(" panicked at {at}, ")));
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let message = |text: String| panic_of(|_| report(None, &text)).message;
        assert_eq!(message("a".repeat(1024)), "a".repeat(1024));
        assert_eq!(message("€".repeat(9000)), "€".repeat(341) + "...");
        let endless = panic_of(|_| report(None, format_args!("{:>60000}", 1)));
        assert_eq!(endless.message, " ".repeat(1024) + "...");
    }

    #[test]
    fn a_panic_in_the_message_of_a_panic_leaves_the_first() {
        struct Again;
        impl std::fmt::Display for Again {
            fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                report(None, "second");
                Err(std::fmt::Error)
            }
        }
        let at = Location::caller();
        let panic = panic_of(|_| report(Some(at), format_args!("first {}", Again)));
        assert_eq!((&*panic.message, panic.line), ("first ", at.line()));
    }

    #[test]
    fn a_failed_request_is_told_with_the_panic_that_follows_it() {
        let fail_and = |message| {
            move |_| {
                assert!(Shared::from_fn(1 << 30, |_| 0u8).is_none());
                report(None, message);
            }
        };
        let of_alloc = after_a_crash(fail_and("memory allocation of 7 bytes failed"));
        assert!(matches!(of_alloc, Error::OutOfMemory(error) if error.crash.is_some()));
        let own = panic_of(fail_and("no room"));
        assert!(own.to_string().contains("no room (a request for 10737"), "{own}");
    }
}
