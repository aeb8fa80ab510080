//! Runs that are longer than what the device has left.

use anyhow::{Result, bail, ensure};
use memsys::{Cause, Error, Options};

use crate::rig::{MIB, MOST, Rig};

const FIRST: u64 = 1792 * MIB;

pub fn a_larger_block_takes_in_the_room_of_a_freed_one() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    for size in [FIRST, MOST, MOST + 600 * MIB] {
        rig.hold_block(0, size)?()?;
        ensure!(rig.heap_bytes()? <= size / 8 * 9 + 64 * MIB, "{} for {size}", rig.heap_bytes()?);
    }
    Ok(rig.runtime.validate(&rig.stream)?)
}

pub fn a_block_that_cannot_be_had_leaves_the_device_its_memory() -> Result<()> {
    let rig = Rig::new(Options::new())?;
    let release = rig.hold_block(0, FIRST)?;
    let before = rig.heap_bytes()?;
    let Err(error) = rig.hold_block(1, MOST) else { bail!("the kernel got both blocks") };
    let Error::OutOfMemory(error) = error.downcast()? else { bail!("it is another error") };
    ensure!(error.cause == Cause::DeviceFull && error.heap.mapped_bytes == before, "{error}");
    ensure!(rig.heap_bytes()? == before);
    release()?;
    Ok(rig.runtime.validate(&rig.stream)?)
}
