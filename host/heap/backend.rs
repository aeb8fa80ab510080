//! What a MemSys needs of the machine that it runs on.

use super::mailbox::HostMailbox;
use super::space::Addresses;
use crate::driver::HeapBuffer;
use crate::error::Result;

/// A source of memory.
pub(crate) trait Machine {
    fn total_memory(&self) -> Result<u64>;

    /// The GPU whose memory it shares with others, if it does.
    fn shared_device(&self) -> Option<u32> {
        None
    }

    fn multiprocessors(&self) -> Result<u32>;

    /// The unit of mapping, or `None` if the machine cannot map memory piece by piece.
    fn granule(&self) -> Result<Option<u64>>;

    fn reserve(&self, len: u64) -> Result<Box<dyn Addresses>>;

    fn allocate(&self, len: u64) -> std::result::Result<Box<dyn HeapBuffer>, String>;

    /// Fails if a caller's `buffer`, which starts at `address`, is not this machine's memory.
    fn check(&self, _buffer: &dyn HeapBuffer, _address: u64) -> Result<()> {
        Ok(())
    }

    fn mailbox(&self) -> Result<HostMailbox>;
}

/// A stream of work. Addresses are those of the heap that it serves.
pub(crate) trait Queue {
    /// # Safety
    /// The range must be mapped, and safe to overwrite.
    unsafe fn zero(&self, address: u64, len: u64) -> Result<()>;

    /// # Safety
    /// As for `zero`.
    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()>;

    /// Waits for the work so far, and reads.
    ///
    /// # Safety
    /// The range must be mapped.
    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()>;

    /// Queues a control kernel.
    ///
    /// # Safety
    /// The arguments, and the state of the heap, must be what the kernel asks for.
    unsafe fn run(&self, kernel: Control, threads: u32, args: [u64; 3]) -> Result<()>;

    /// Waits for the work so far.
    fn wait(&self) -> Result<()>;
}

macro_rules! control {
    ($($variant:ident = $name:ident($($arg:ident),*),)*) => {
        /// The control kernels that the host uses.
        #[derive(Clone, Copy)]
        pub(crate) enum Control {
            $($variant,)*
        }

        impl Control {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }

            /// Runs it on the calling thread.
            ///
            /// # Safety
            /// As for [`Queue::run`].
            pub(crate) unsafe fn call(self, args: [u64; 3]) {
                match self {
                    $(Self::$variant => {
                        let [$($arg,)* ..] = args;
                        // SAFETY: the caller answers for the arguments.
                        unsafe { memsys_kernels::control::$name($($arg as _),*) }
                    })*
                }
            }
        }
    };
}

control! {
    Set = NRT_MemSys_set(memsys),
    EnableStats = NRT_MemSys_enable_stats(),
    DisableStats = NRT_MemSys_disable_stats(),
    Print = NRT_MemSys_print(),
    ResetStats = memsys_reset_stats(),
    CountLive = memsys_count_live(),
    Rebuild = memsys_rebuild(),
    Grow = memsys_grow(segments),
    Retire = memsys_retire(first, segments),
    TakeErrors = memsys_take_errors(taken),
}
