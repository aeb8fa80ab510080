//! What a linked image says about itself.
//!
//! NVIDIA documents neither format. `cuobjdump --dump-elf` prints the records that are read here,
//! and `tests/machine_code/stacks.rs` checks the reading against it.

mod calls;
mod check;
mod fatbin;
mod parameters;

use std::borrow::Cow;

use object::Object;

pub(crate) use calls::recursive_code;
pub use calls::{Levels, StackNeed};
pub(crate) use check::{abi_versions, check};
pub(crate) use parameters::{Signatures, signatures};

const ELF: &[u8] = b"\x7fELF";

/// The cubins in `image`, which is a cubin or some fatbins. Anything else has none.
fn cubins(image: &[u8]) -> Vec<Cow<'_, [u8]>> {
    if image.starts_with(ELF) { vec![image.into()] } else { fatbin::cubins(image) }
}

/// The stack that the kernels of `image` need beyond what the linker worked out, or `None` if it
/// has no cubin with the runtime in it.
pub fn stack_need(image: &[u8], levels: Levels) -> Option<StackNeed> {
    let needs = cubins(image).into_iter().filter_map(|cubin| calls::stack_need(&cubin, levels));
    needs.reduce(StackNeed::max)
}

/// Whether a kernel of `image` may allocate. The linker drops the functions that none can reach.
pub fn may_allocate(image: &[u8]) -> bool {
    let allocates = |cubin: &Cow<'_, [u8]>| {
        let file = object::File::parse(&**cubin).ok();
        file.is_none_or(|file| file.symbol_by_name("NRT_stage_allocate_last").is_some())
    };
    let cubins = cubins(image);
    cubins.is_empty() || cubins.iter().any(allocates)
}

/// The attribute and the value of each record in a `.nv.info` section, unless it is damaged.
fn records(mut section: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    /// The format of a record whose last two bytes are the length of its value, and not the value.
    const SIZED: u8 = 4;
    let mut records = Vec::new();
    while let Some((head @ &[format, attribute, low, high], rest)) = section.split_first_chunk() {
        let value;
        (value, section) = match format {
            SIZED => rest.split_at_checked(u16::from_le_bytes([low, high]).into())?,
            _ => (&head[2..], rest),
        };
        records.push((attribute, value));
    }
    Some(records)
}

fn half(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn long(bytes: &[u8], at: usize) -> Option<usize> {
    u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?).try_into().ok()
}
