//! Linking, binding, graphs and lifetimes.

use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::Result;
use memsys::cuda::{Context, DeviceMemory, Grid, RawModule, Stream, args};
use memsys::files::{CONTROL_PTX, HEADER};
use memsys::internal::driver::{AsStream, Event, sys};
use memsys::pool::{self, Pool};
use memsys::{Error, Options, Runtime};

use crate::rig::{Job, MIB, Rig, context, image, launch};

/// It has no header, so it calls the functions of `nrt.ptx` as a JIT compiler's PTX would.
const BARE: &str = r#"
    extern "C" __device__ void* NRT_Allocate(size_t);
    extern "C" __device__ void NRT_Free(void*);
    extern "C" __global__ void pair(void** out) {
        NRT_Free(out[threadIdx.x] = NRT_Allocate(SIZE));
    }"#;

fn bare_image(runtime: &Runtime) -> Result<Vec<u8>> {
    let capability = runtime.context().device().capability()?;
    let cubin = memsys::internal::compile("bare.cu", BARE, HEADER, capability, &["-DSIZE=24"])?;
    Ok(runtime.linker().cubin("bare.cubin", &cubin).image()?)
}

/// Launches a kernel that takes one address, and returns the first word of the table.
fn call(rig: &Rig, module: &RawModule, kernel: &str, address: u64) -> Result<u64> {
    // SAFETY: each kernel named here takes one pointer, and the table has room for its result.
    unsafe { module.function(kernel)?.launch(Grid::new(1, 1), &rig.stream, args![address]) }?;
    Ok(rig.blocks(1)?[0])
}

pub fn an_unset_module_gets_null_until_it_is_bound() -> Result<()> {
    let rig = Rig::new(Options::new().stats(true))?;
    let (table, memsys) = (rig.table.address(), rig.runtime.memsys_pointer());
    let module = Arc::new(RawModule::load(&context()?, &bare_image(&rig.runtime)?)?);
    let control = RawModule::load(&context()?, CONTROL_PTX.as_bytes())?;
    assert_eq!(call(&rig, &module, "pair", table)?, 0);
    assert_eq!(call(&rig, &control, "NRT_MemSys_read", table)?, u64::MAX);

    call(&rig, &module, "NRT_MemSys_set", memsys)?;
    call(&rig, &control, "NRT_MemSys_set", memsys)?;
    assert_ne!(call(&rig, &module, "pair", table)?, 0);
    call(&rig, &module, "NRT_MemSys_set", 0)?;
    assert_eq!(call(&rig, &module, "pair", table)?, 0);

    let attached = rig.runtime.attach(module.clone())?;
    assert_ne!(call(&rig, &module, "pair", table)?, 0);
    assert_eq!(call(&rig, &control, "NRT_MemSys_read_free", table)?, 2);
    drop(attached);
    assert_eq!(call(&rig, &module, "pair", table)?, 0);
    Ok(())
}

pub fn bad_inputs_are_named() -> Result<()> {
    let runtime = Runtime::new(&context()?)?;
    let text = |result: memsys::Result<memsys::Module>| result.unwrap_err().to_string();
    let undefined = r#"__device__ int absent(); __global__ void k(int* p) { *p = absent(); }"#;
    assert!(text(runtime.linker().cuda("k.cu", undefined).link()).contains("absent"));
    assert!(text(runtime.linker().cuda("k.cu", "int oops").link()).contains("k.cu(1)"));
    assert!(text(runtime.linker().ptx("k.ptx", "nonsense").link()).contains("k.ptx"));

    let plain = ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }";
    assert!(matches!(runtime.load(plain.as_bytes()), Err(Error::NotLinked)));
    let older = format!("{plain}\n.visible .global .u64 NRT_abi_version = 0;");
    assert!(matches!(runtime.load(older.as_bytes()), Err(Error::Abi { found: 0, .. })));
    Ok(())
}

pub fn a_truncated_image_is_refused() -> Result<()> {
    let runtime = Runtime::new(&context()?)?;
    let whole = image(&runtime)?;
    let error = runtime.load(&whole[..whole.len() / 2]).unwrap_err();
    assert!(error.to_string().contains("truncated"), "{error}");
    Ok(runtime.load(whole).map(drop)?)
}

pub fn what_is_of_another_context_is_refused() -> Result<()> {
    fn refused<T>(what: &str, result: Result<T, impl Into<anyhow::Error>>) {
        let text = result.err().map(|error| error.into().to_string());
        assert_eq!(text, Some(format!("the {what} belongs to another CUDA context")));
    }
    let (rig, ours, other) = (Rig::new(Options::new())?, context()?, Context::create(0)?);
    let owned = Stream::new(&other)?;
    // SAFETY: this breaks the promise about its context, as a caller in C might, and is refused.
    let mislabelled = unsafe { Stream::from_raw(&ours, owned.raw_stream()) };
    for stream in [&owned, &Stream::default_of(&other), &mislabelled] {
        refused("stream", rig.runtime.check(stream));
        refused("stream", rig.runtime.enable_stats(stream));
        refused("stream", launch(&rig.module, stream, "hold", rig.job(1, 8)));
    }
    refused("module", rig.runtime.attach(RawModule::load(&other, image(&rig.runtime)?)?));
    let pool = Pool::cuda(&other, pool::Options::new())?;
    for options in [
        Options::new().buffer(DeviceMemory::new(&other, 8 << 20)?),
        Options::new().buffer(pool.alloc::<u8>(8 << 20, &owned)?),
    ] {
        refused("buffer", Runtime::with_options(&ours, options));
    }
    rig.assert_clean()
}

pub fn a_linked_kernel_can_fill_an_sm() -> Result<()> {
    let runtime = Runtime::new(&context()?)?;
    let module = runtime.linker().cuda("bare.cu", BARE).nvrtc_option("-DSIZE=8").link()?;
    assert!(module.function("pair")?.registers()? <= 32);
    Ok(())
}

pub fn initialising_waits_for_no_other_stream_and_resets_nothing() -> Result<()> {
    let rig = Rig::new(Options::new().stats(true))?;
    let (context, job) = (context()?, rig.job(100, 64).part(1));
    rig.run("hold", job)?;
    let (busy, ended) = (Stream::new(&context)?, Event::new(&context)?);
    launch(&rig.module, &busy, "linger", rig.job(1, 0))?;
    ended.record(&busy)?;
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let stream = Stream::new(&context).unwrap();
                rig.runtime.ensure_initialized(&stream).unwrap();
                assert_eq!(rig.runtime.stats(&stream).unwrap().alloc, 100);
            });
        }
    });
    assert!(!ended.is_done()?);
    rig.table.write(&[1u64], &rig.stream)?;
    rig.run("release", job)?;
    rig.assert_clean()
}

pub fn a_graph_replays_a_thousand_times() -> Result<()> {
    let rig = Rig::new(Options::new().stats(true))?;
    let (context, job, stream) = (context()?, rig.mixed(1 << 16), rig.stream.raw_stream());
    let (mut graph, mut ready, _current) = (null_mut(), null_mut(), context.enter()?);
    // SAFETY: each handle is made before it is used, and destroyed after the stream is idle.
    unsafe {
        let mode = sys::CU_STREAM_CAPTURE_MODE_GLOBAL;
        sys::cuStreamBeginCapture_v2(stream, mode)?;
        rig.runtime.ensure_initialized(&rig.stream)?;
        rig.launch("hold", job)?;
        assert!(matches!(rig.runtime.check(&rig.stream), Err(Error::Capturing)));
        rig.launch("release", job)?;
        sys::cuStreamEndCapture(stream, &mut graph)?;
        sys::cuGraphInstantiateWithFlags(&mut ready, graph, 0)?;
        (0..1000).try_for_each(|_| sys::cuGraphLaunch(ready, stream))?;
        rig.stream.synchronize()?;
        sys::cuGraphExecDestroy(ready)?;
        sys::cuGraphDestroy(graph)?;
    }
    assert_eq!(rig.runtime.stats(&rig.stream)?.alloc, 1000 << 16);
    // Growth for the sake of speed stops within a step of 768 MiB.
    assert!(rig.mapped()? <= 900 * MIB);
    rig.assert_clean()
}

pub fn a_runtime_may_be_dropped_before_its_kernels_end() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let runtime = Runtime::new(&context()?)?;
    let module = runtime.load(image(&runtime)?)?;
    drop(runtime);
    let job = Job { rounds: 4, ..rig.job(1 << 18, 4096) };
    launch(&module, &rig.stream, "churn", job)?;
    drop(module);
    rig.assert_clean()
}
