//! The sizes of each kernel's parameters, which drivers before CUDA 12.4 cannot be asked for.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use object::{Object, ObjectSection};

use super::{half, records, word};

/// In a kernel's `.nv.info`: the bytes of all its parameters, and two forms of a record for each.
/// The second is for kernels with over 4 KiB of them.
const ALL_PARAMETERS: u8 = 0x19;
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;

/// By the kernel's name.
pub(crate) type Signatures = BTreeMap<String, Vec<usize>>;

/// Those of the kernels in `cubins`. One whose records are not understood, or on which two cubins
/// disagree, is left out.
pub(crate) fn signatures(cubins: &[Cow<'_, [u8]>]) -> Signatures {
    let mut found = BTreeMap::<String, BTreeSet<Option<Vec<usize>>>>::new();
    for cubin in cubins {
        let Ok(file) = object::File::parse(&**cubin) else { return Signatures::new() };
        for section in file.sections() {
            if let Some(name) = section.name().ok().and_then(|it| it.strip_prefix(".nv.info.")) {
                found.entry(name.into()).or_default().insert(section.data().ok().and_then(sizes));
            }
        }
    }
    let agreed = found.into_iter().filter(|(_, readings)| readings.len() == 1);
    agreed.filter_map(|(name, mut readings)| Some((name, readings.pop_first()??))).collect()
}

fn sizes(section: &[u8]) -> Option<Vec<usize>> {
    let (mut parameters, mut total) = (BTreeMap::new(), 0);
    for (attribute, value) in records(section)? {
        let size = match attribute {
            PARAMETER => word(value, 8)? as usize >> 18,
            LARGE_PARAMETER => half(value, 8)?,
            ALL_PARAMETERS => {
                total = half(value, 0)?;
                continue;
            }
            _ => continue,
        };
        parameters.insert(half(value, 4)?, (half(value, 6)?, size));
    }
    // A launch must not be refused over a misreading, so the records have to add up.
    let end = parameters.values().try_fold(0, |end, &(at, size)| (at >= end).then_some(at + size));
    let is_whole = parameters.keys().copied().eq(0..parameters.len()) && end == Some(total);
    is_whole.then(|| parameters.values().map(|&(_, size)| size).collect())
}
