use memsys::cuda::{Context, DeviceBuffer, Grid, Stream, args};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
const TEXT: &str = "To be or not to be\nA rose is a rose is a rose\nAll different";
const LINES: [[usize; 2]; 3] = [[0, 18], [19, 45], [46, 59]];

fn main() -> memsys::Result<()> {
    let context = Context::primary(0)?;
    let (runtime, stream) = (memsys::Runtime::new(&context)?, Stream::new(&context)?);
    let module = runtime.linker().ptx("kernels.ptx", PTX).link()?;

    let text = DeviceBuffer::from_slice(&context, TEXT.as_bytes(), &stream)?;
    let lines = DeviceBuffer::from_slice(&context, &LINES, &stream)?;
    let counts = DeviceBuffer::<u32>::zeroed(&context, LINES.len(), &stream)?;
    let (kernel, grid) = (module.function("commonest")?, Grid::covering(LINES.len() as u32));
    // SAFETY: each buffer has the type of its parameter.
    unsafe { kernel.launch(grid, &stream, args![text, lines, counts]) }?;
    runtime.check(&stream)?;

    println!("{:?}", counts.to_vec(&stream)?);
    Ok(())
}
