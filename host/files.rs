//! The files that another toolchain needs in order to link kernels with memsys.

/// `nrt.ptx`: the `NRT_*` functions, to link into each module that allocates. It needs an
/// assembler from CUDA 12.9 or later, which [`Linker`](crate::Linker) does not.
pub const NRT_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/nrt.ptx"));
/// `malloc.ptx`: link it too, to put `malloc`, `free`, `new` and `delete` on the heap.
pub const MALLOC_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/malloc.ptx"));
/// `memsys.ptx`: the control kernels, which are a module of their own.
pub const CONTROL_PTX: &str = include_str!(concat!(env!("MEMSYS_PTX"), "/memsys.ptx"));
/// `memsys.cuh`: the declarations for CUDA C++.
pub const HEADER: &str = include_str!(concat!(env!("MEMSYS_INCLUDE"), "/memsys.cuh"));
/// `memsys_containers.cuh`: a vector, a shared pointer and an allocator for CUDA C++.
pub const CONTAINERS_HEADER: &str = include_str!("../include/memsys_containers.cuh");
