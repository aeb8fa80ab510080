//! The context's stack limit, which is all that a kernel gets if the linker could not size it.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::driver::{Context, RawModule};
use crate::error::Result;
use crate::image::{self, Levels, StackNeed};
use crate::settings::Bytes;

/// A program's own recursion gets the limit that it had and as much again, up to this, since
/// counting references makes its frames larger.
const MOST_HEADROOM: u64 = 8 << 10;

/// For a module whose image is unknown: a level of destructors, and the frames around them.
const GUESSED_LEVEL: u64 = 128;
const GUESSED_REST: u64 = 2048;

/// By context id: the limit that the program had, and the one that we raised it to.
static RAISED: Mutex<BTreeMap<u64, (u64, u64)>> = Mutex::new(BTreeMap::new());

/// Raises the limit to what `module` needs. Its `image` says that exactly.
pub(super) fn provide(
    context: &Context,
    module: &RawModule,
    image: &[u8],
    levels: Levels,
) -> Result<()> {
    let need = image::stack_need(image, levels).map_or_else(|| guess(module), Ok)?;
    if need == StackNeed::default() {
        return Ok(());
    }
    let mut raised = RAISED.lock();
    let now = context.stack_limit()?;
    let theirs = raised.get(&context.id()).filter(|was| was.1 == now).map_or(now, |was| was.0);
    let wanted = wanted(need, theirs);
    if wanted > now {
        // With little memory left, shallow calls still work, so this is no reason to refuse them.
        if let Err(error) = context.set_stack_limit(wanted) {
            log::warn!("cannot give each thread a stack of {}: {error}", Bytes(wanted));
        }
        raised.insert(context.id(), (theirs, context.stack_limit()?));
    }
    Ok(())
}

fn wanted(need: StackNeed, theirs: u64) -> u64 {
    let headroom = theirs + theirs.min(MOST_HEADROOM);
    need.bounded.max(if need.recursive == 0 { 0 } else { need.recursive + headroom })
}

/// A kernel that the linker could not size says that it has no stack. If the runtime's own is
/// one, destructors drop objects.
fn guess(module: &RawModule) -> Result<StackNeed> {
    let Ok(release) = module.function("NRT_MemInfo_release") else {
        return Ok(StackNeed::default());
    };
    let nests = release.stack_bytes()? == 0;
    let bounded = if nests { Levels::PROMISED * GUESSED_LEVEL + GUESSED_REST } else { 0 };
    Ok(StackNeed { bounded, recursive: 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_keeps_the_limit_that_it_had_on_top_of_our_frames() {
        let need = |bounded, recursive| StackNeed { bounded, recursive };
        assert_eq!(wanted(need(5000, 0), 1024), 5000);
        assert_eq!(wanted(need(0, 600), 1024), 600 + 2048);
        assert_eq!(wanted(need(5000, 600), 64 << 10), 600 + (72 << 10));
    }
}
