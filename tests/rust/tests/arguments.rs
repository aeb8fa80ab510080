//! Typed buffers, and the check of a launch's arguments, on a GPU and on a stand-in for the driver.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use memsys::cuda::{Arg, Context, DeviceBuffer, Error, Function, Grid, RawModule, Stream, args};
use memsys::pool::{self, Pool};

use crate::answers::{Gpu, Machine, slice};
use crate::interpreter::Interpreter;
use crate::{TRAP_PTX, toolkit};

/// Has this program run [`with_the_stand_in`], on the image at that path.
pub const IMAGE: &str = "MEMSYS_TEST_IMAGE";
const IS_OLD: &str = "MEMSYS_TEST_OLD_DRIVER";

const TRIPLE: [u32; 3] = [3, 4, 5];

fn launch(kernel: Function<'_>, stream: &Stream, args: &[Arg<'_>]) -> Result<(), Error> {
    // SAFETY: the callers pass what `parameters` takes, or what a launch refuses.
    unsafe { kernel.launch(Grid::new(1, 1), stream, args) }
}

fn right_ones_arrive(kernel: Function<'_>, stream: &Stream) -> Result<()> {
    let buffer = |values: &[u16]| DeviceBuffer::from_slice(stream.context(), values, stream);
    let (ones, none, six) = (buffer(&[1, 1])?, buffer(&[])?, &buffer(&[6])?);
    assert_eq!((ones.len(), ones.is_empty(), none.is_empty()), (2, false, true));
    assert!(matches!(ones.write(&[0; 3], stream), Err(Error::OutOfBounds { .. })));
    assert!(DeviceBuffer::<u64>::zeroed(stream.context(), usize::MAX / 4 + 1, stream).is_err());

    let sum = DeviceBuffer::<u32>::zeroed(stream.context(), 1, stream)?;
    let added = |args: &[Arg<'_>]| {
        sum.write(&[0], stream)?;
        launch(kernel, stream, args).and_then(|()| Ok(sum.to_vec(stream)?[0]))
    };
    assert_eq!(added(args![1u8, ones, TRIPLE, six, 7f32, sum])?, 1234567);
    assert_eq!(added(args![1u8, none, TRIPLE, six.address(), 7f32, sum])?, 1034567);
    // As CUDA does, a launch of plain values takes the low bytes, and leaves what is over.
    let (ones, sum) = ([ones.address(), 2], [sum.address(), 1]);
    assert_eq!(added(args![1u32, ones, TRIPLE, six.address(), 7f32, sum, 0u8])?, 1234567);
    Ok(())
}

/// The errors call the kernel by `name` if its image was read.
fn wrong_ones_are_refused(kernel: Function<'_>, stream: &Stream, name: &str) -> Result<()> {
    let buffer = DeviceBuffer::<u32>::zeroed(stream.context(), 1, stream)?;
    let refuses = |args: &[Arg<'_>], reason: &str| {
        let reason = reason.replace("NAME", name);
        assert_eq!(launch(kernel, stream, args), Err(Error::BadArguments(reason)));
    };
    let takes = "NAME takes 6 arguments, of [1, 16, 12, 8, 4, 16] bytes, and was given";
    refuses(args![1u8, buffer], &format!("{takes} 2"));
    refuses(args![1u8, buffer, TRIPLE, buffer, 7f32, buffer, 0u8], &format!("{takes} 7"));
    refuses(
        args![1u8, buffer, TRIPLE, buffer, 7.0, buffer],
        "argument 5 of NAME has 4 bytes, and was given a value of 8",
    );
    refuses(
        args![1u8, buffer.address(), TRIPLE, buffer, 7f32, buffer],
        "argument 2 of NAME has 16 bytes, and was given a value of 8",
    );
    refuses(
        args![1u8, buffer, buffer, buffer, 7f32, buffer],
        "argument 3 of NAME has 12 bytes, and was given a buffer, which is a pointer of 8 or a slice of 16",
    );
    if name == "parameters" {
        refuses(&[], &format!("{takes} 0"));
        refuses(
            args![1u8, [8u64, 0], TRIPLE, 0u32, 7f32, [8u64, 0]],
            "argument 4 of NAME has 8 bytes, and was given a value of 4",
        );
    }
    assert_eq!(buffer.to_vec(stream)?, [0]);
    Ok(())
}

pub fn they_are_checked_and_arrive() -> Result<()> {
    let Gpu { module, stream, .. } = &Gpu::with(TRAP_PTX)?;
    right_ones_arrive(module.function("parameters")?, stream)?;
    wrong_ones_are_refused(module.function("parameters")?, stream, "parameters")
}

pub fn a_pools_buffers_and_views_serve_too() -> Result<()> {
    let Gpu { module, stream, .. } = &Gpu::with(TRAP_PTX)?;
    let pool = Pool::cuda(stream.context(), pool::Options::new())?;
    let (values, sum) = (pool.upload(&[6u16, 1, 1, 9], stream)?, pool.upload(&[0u32], stream)?);
    let (kernel, ones) = (module.function("parameters")?, values.view(1..3)?);
    launch(kernel, stream, args![1u8, ones, TRIPLE, values, 7f32, sum])?;
    assert_eq!(sum.to_vec()?, [1234567]);
    Ok(())
}

/// Rust does not promise how it passes a slice to a kernel.
pub fn the_ptx_takes_them_as_the_host_lays_them_out() -> Result<()> {
    let mut machine = Interpreter::start()?;
    let [ones, six, sum] = [&[1, 0, 1, 0][..], &[6, 0], &[0; 4]].map(|it| machine.upload(it));
    let (triple, float) = (bytemuck::bytes_of(&TRIPLE).into(), 7f32.to_le_bytes().into());
    let all = [vec![1], slice(ones, 2), triple, six.to_le_bytes().into(), float, slice(sum, 1)];
    machine.launch("parameters", Grid::new(1, 1), &all)?;
    assert_eq!(machine.download(sum, 4)?, 1234567u32.to_le_bytes());
    Ok(())
}

pub fn with_the_stand_in(image: &[u8]) -> Result<()> {
    let context = Context::primary(0)?;
    let (module, stream) = (RawModule::load(&context, image)?, Stream::default_of(&context));
    let kernel = module.function("parameters")?;
    right_ones_arrive(kernel, &stream)?;
    match (str::from_utf8(image), std::env::var_os(IS_OLD)) {
        (Err(_), _) => wrong_ones_are_refused(kernel, &stream, "parameters"),
        (Ok(_), None) => wrong_ones_are_refused(kernel, &stream, "the kernel"),
        (Ok(_), Some(_)) => Ok(()),
    }
}

/// The library path is read when a process starts, so this runs the program again.
fn on_the_stand_in(image: &[u8], is_old: bool) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("libcuda.c"), include_str!("libcuda.c"))?;
    fs::write(folder.path().join("image"), image)?;
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "libcuda.c", "-o", "libcuda.so.1"])
        .args(is_old.then_some("-DOLD"));
    ensure!(cc.current_dir(&folder).status()?.success());
    let mut child = Command::new(std::env::current_exe()?);
    child.env(IMAGE, folder.path().join("image")).envs(is_old.then_some((IS_OLD, "1")));
    let done = child.env("LD_LIBRARY_PATH", folder.path()).output()?;
    ensure!(done.status.success(), "{}: {}", done.status, String::from_utf8_lossy(&done.stderr));
    Ok(())
}

pub fn the_driver_is_asked_if_there_is_no_cubin() -> Result<()> {
    on_the_stand_in(memsys::files::CONTROL_PTX.as_bytes(), false)
}

pub fn they_still_arrive_if_nobody_knows_the_parameters() -> Result<()> {
    on_the_stand_in(memsys::files::CONTROL_PTX.as_bytes(), true)
}

pub fn an_old_driver_needs_only_the_cubin() -> Result<()> {
    ["sm_75", "sm_90", "sm_120"]
        .into_iter()
        .try_for_each(|arch| on_the_stand_in(&toolkit::link(TRAP_PTX, arch)?.cubin, true))
}
