//! Kernels give what the same source gives on the CPU. Each test runs on a GPU and interpreted.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use bytemuck::Pod;
use memsys::cuda::{Context, DeviceBuffer, Grid, Stream, args};
use memsys::{Module, Runtime};
use memsys_rust_tests::cases::{Case, inexact_floats};

use crate::PTX;
use crate::interpreter::Interpreter;

pub trait Machine: Sized {
    /// How many seeds a case gets.
    const THREADS: u32;

    fn start() -> Result<Self>;

    /// Launches a kernel that takes a `&[I]` and a `PerThread<O>` of `len`. It fails on a leak.
    fn map<I: Pod, O: Pod>(
        &mut self,
        kernel: &str,
        grid: Grid,
        input: &[I],
        len: usize,
    ) -> Result<Vec<O>>;
}

pub struct Gpu {
    pub module: Module,
    pub runtime: Runtime,
    pub stream: Stream,
}

impl Gpu {
    pub fn with(ptx: &'static str) -> Result<Self> {
        // Assembling all the cases takes seconds.
        static IMAGES: Mutex<BTreeMap<&str, Vec<u8>>> = Mutex::new(BTreeMap::new());
        let context = Context::primary(0)?;
        let (runtime, stream) = (Runtime::new(&context)?, Stream::new(&context)?);
        let mut images = IMAGES.lock().unwrap_or_else(PoisonError::into_inner);
        let image = match images.entry(ptx) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(runtime.linker().ptx("kernels.ptx", ptx).image()?),
        };
        Ok(Self { module: runtime.load(image)?, runtime, stream })
    }
}

impl Machine for Gpu {
    const THREADS: u32 = 4000;

    fn start() -> Result<Self> {
        Self::with(PTX)
    }

    fn map<I: Pod, O: Pod>(
        &mut self,
        kernel: &str,
        grid: Grid,
        input: &[I],
        len: usize,
    ) -> Result<Vec<O>> {
        let Self { module, runtime, stream } = &*self;
        let input = DeviceBuffer::from_slice(runtime.context(), input, stream)?;
        let (output, kernel) =
            (DeviceBuffer::<O>::zeroed(runtime.context(), len, stream)?, module.function(kernel)?);
        // SAFETY: the callers name kernels with these parameters.
        runtime.leak_check(stream, || unsafe {
            kernel.launch(grid, stream, args![input, output])
        })??;
        runtime.check(stream)?;
        Ok(output.to_vec(stream)?)
    }
}

/// The argument for a slice.
pub fn slice(address: u64, len: usize) -> Vec<u8> {
    bytemuck::bytes_of(&[address, len as u64]).into()
}

impl Machine for Interpreter {
    const THREADS: u32 = 24;

    fn start() -> Result<Self> {
        Self::new(PTX)
    }

    fn map<I: Pod, O: Pod>(
        &mut self,
        kernel: &str,
        grid: Grid,
        input: &[I],
        len: usize,
    ) -> Result<Vec<O>> {
        let bytes = len * size_of::<O>();
        let (from, to) = (self.upload(bytemuck::cast_slice(input)), self.upload(&vec![0; bytes]));
        self.launch(kernel, grid, &[slice(from, input.len()), slice(to, len)])?;
        let output = self.download(to, bytes)?.chunks(size_of::<O>());
        Ok(output.map(bytemuck::pod_read_unaligned).collect())
    }
}

pub fn case<M: Machine>(machine: &mut M, (name, on_cpu): Case) -> Result<()> {
    let seeds = Vec::from_iter(0..M::THREADS);
    let digests: Vec<u64> = machine.map(name, Grid::covering(M::THREADS), &seeds, seeds.len())?;
    let wrong = Vec::from_iter(seeds.iter().filter(|&&it| digests[it as usize] != on_cpu(it)));
    ensure!(wrong.is_empty(), "{} seeds differ, from {}", wrong.len(), wrong[0]);
    Ok(())
}

pub fn elementary_functions_are_close<M: Machine>() -> Result<()> {
    let points = Vec::from_iter((1..=M::THREADS).map(|n| f64::from(n) / f64::from(M::THREADS + 1)));
    let grid = Grid::covering(M::THREADS);
    let values: Vec<[[f64; 24]; 2]> =
        M::start()?.map("elementary_functions", grid, &points, points.len())?;
    for (&x, found) in points.iter().zip(values) {
        let precisions = found.iter().zip(inexact_floats(x));
        for ((found, expected), epsilon) in precisions.zip([f32::EPSILON.into(), f64::EPSILON]) {
            for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
                let is_close = (found - expected).abs() <= 16.0 * epsilon * expected.abs().max(1.0);
                ensure!(is_close, "value {at} at {x} is {found}, and on the CPU {expected}");
            }
        }
    }
    Ok(())
}

/// The input is empty, and the output has no room for the last thread.
pub fn threads_know_their_places_in_three_dimensions<M: Machine>() -> Result<()> {
    let (blocks, threads, count) = ([2, 3, 4], [5, 3, 2], 24 * 30);
    let grid = Grid { blocks, threads, shared_bytes: 0 };
    let places: Vec<[[u32; 3]; 5]> = M::start()?.map::<u8, _>("places", grid, &[], count - 1)?;
    assert_eq!(places.len(), count - 1);
    for (n, place) in (0..).zip(places) {
        let (thread, block) = ([n % 5, n / 5 % 3, n / 15 % 2], [n / 30 % 2, n / 60 % 3, n / 180]);
        assert_eq!(place, [thread, block, threads, blocks, [count as u32, n, 0]]);
    }
    Ok(())
}
