//! A parent kernel enqueues a child on pool memory.
//!
//! With `--no-device-queue` the enqueue fails inside the kernel, and the example reports that.

use anyhow::{Context as _, Result, ensure};
use memsys::opencl::{
    Arg, Context, Device, DeviceQueue, DeviceQueueOptions, Program, Queue, QueueOptions,
};
use memsys::pool::Options;

fn main() -> Result<()> {
    let device = Device::all()?.into_iter().find(|it| it.max_device_queue_size().is_some());
    let device = device.context("no OpenCL device here has device-side queues")?;
    let context = Context::new(&device)?;

    // The host enqueues the parent on one queue, and the parent enqueues the child on the other.
    let queue = Queue::new(&context, QueueOptions::new())?;
    let wanted = !std::env::args().any(|arg| arg == "--no-device-queue");
    let options = DeviceQueueOptions::new().default_queue(true);
    let _children = wanted.then(|| DeviceQueue::new(&context, options)).transpose()?;

    let pool = memsys::opencl::pool(&queue, Options::new())?;
    let values = pool.upload(&[1u32, 2, 3, 4, 5], &queue)?;
    let status = pool.zeroed::<i32>(1, &queue)?;
    let program = Program::build(&context, include_str!("child_kernel.cl"), "-cl-std=CL2.0")?;
    let count = values.len() as u32;
    let args = [Arg::buffer(&values), Arg::value(&count), Arg::buffer(&status)];
    // SAFETY: the arguments match, and the child stays within `count`.
    unsafe { program.kernel("parent")?.launch(&queue, &[1], None, &args) }?;

    // A parent is complete only when its children are, so this read waits for both.
    let status = status.to_vec()?[0];
    ensure!(status == 0, "enqueue_kernel failed with {status}; is there a default device queue?");
    println!("{}: {:?}", device.name(), values.to_vec()?);
    Ok(())
}
