//! A program that has a cudarc of its own, and passes its handles to memsys and back.

use cudarc::driver::sys::{CUcontext, CUfunction, CUmodule, CUresult, CUstream};
use memsys::cuda::{AsModule, AsStream, Context, Error, Function, RawModule, Stream};

fn main() {
    let _: unsafe fn(CUcontext) -> Result<Context, Error> = Context::from_raw;
    let _: unsafe fn(&Context, CUstream) -> Stream = Stream::from_raw;
    let _: unsafe fn(&Context, CUmodule) -> RawModule = RawModule::from_raw;
    let _: fn(&Context) -> CUcontext = Context::raw;
    let _: fn(&Stream) -> CUstream = Stream::raw_stream;
    let _: fn(&RawModule) -> Result<CUmodule, Error> = RawModule::raw_module;
    let _: fn(&Function<'static>) -> CUfunction = Function::raw;

    let error = Error::Call { call: "cuMemAlloc_v2", code: CUresult::CUDA_ERROR_OUT_OF_MEMORY };
    assert!(error.is_out_of_memory());
    assert!(Context::primary(u32::MAX).is_err());
}
