//! A JIT launcher: compiles a kernel that allocates, checks it, and keeps what it made.

use memsys::cuda::{Context, DeviceMemory, Grid, Stream, args};
use memsys::{Options, Runtime};

const SOURCE: &str = r#"
#include <memsys.cuh>

// Each thread makes an array of the divisors of its number.
extern "C" __global__ void divisors(NRT_MemInfo** results) {
  unsigned number = threadIdx.x + 1, found[32], count = 0;
  for (unsigned d = 1; d <= number; d++)
    if (number % d == 0) found[count++] = d;
  NRT_MemInfo* array = results[threadIdx.x] = NRT_MemInfo_alloc(count * sizeof(unsigned));
  if (array) memcpy(array->data, found, array->size);
}
"#;

fn main() -> anyhow::Result<()> {
    let context = Context::primary(0)?;
    let stream = Stream::new(&context)?;
    let runtime = Runtime::with_options(&context, Options::new().stats(true))?;
    let module = runtime.linker().cuda("divisors.cu", SOURCE).link()?;

    let (kernel, results) = (module.function("divisors")?, DeviceMemory::new(&context, 12 * 8)?);
    // SAFETY: the kernel takes room for a pointer from each thread.
    unsafe { kernel.launch(Grid::new(1, 12), &stream, args![results.address()]) }?;
    runtime.check(&stream)?;

    for meminfo in results.to_vec::<u64>(&stream)? {
        // SAFETY: the kernel left each array's one reference to the host.
        let array = unsafe { module.adopt(meminfo, &stream) }?;
        println!("{:?}", array.to_vec::<u32>(&stream)?);
        array.release(&stream)?;
    }
    println!("{}", runtime.stats(&stream)?);
    Ok(())
}
