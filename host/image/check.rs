//! Refuses an image that the driver would read past the end of, since it is given no length.

use std::borrow::Cow;

use object::read::elf::{ElfFile64, SectionHeader as _};
use object::{LittleEndian, Object, ObjectSection, ObjectSegment};

use super::fatbin::{self, Fatbin};
use super::{ELF, word};

const EM_CUDA: u32 = 190;

/// NVIDIA's own types of section start here. Some have a size and no contents.
const SHT_LOPROC: u32 = 0x7000_0000;

/// Says what is wrong with `image`, unless it is a whole cubin or fatbin, or text that may be PTX.
/// Returns the cubins that it has.
pub(crate) fn check(image: &[u8]) -> Result<Vec<Cow<'_, [u8]>>, &'static str> {
    if image.starts_with(ELF) {
        return cubin(image).map(|()| vec![image.into()]);
    }
    if word(image, 0) == Some(fatbin::MAGIC) {
        let whole = Fatbin::read(image).ok_or("it is a fatbin that is truncated or damaged")?;
        return whole.cubins.iter().try_for_each(|it| cubin(it)).map(|()| whole.cubins);
    }
    // The driver reads text up to a NUL, and PTX starts with a comment or a directive.
    let text = image.split(|&byte| byte == 0).next().unwrap_or_default();
    match text.trim_ascii_start().first() {
        Some(b'.' | b'/' | b'#') => Ok(Vec::new()),
        _ if image.is_empty() => Err("it is empty"),
        _ => Err("it is not PTX, a cubin or a fatbin"),
    }
}

fn cubin(image: &[u8]) -> Result<(), &'static str> {
    if word(image, 16).is_some_and(|kinds| kinds >> 16 != EM_CUDA) {
        return Err("it is an ELF file for another processor, and no cubin");
    }
    let is_whole = ElfFile64::<LittleEndian>::parse(image).is_ok_and(|file| {
        file.segments().all(|segment| segment.data().is_ok())
            && file.sections().all(|section| {
                section.data().is_ok()
                    || section.elf_section_header().sh_type(LittleEndian).0 >= SHT_LOPROC
            })
    });
    if is_whole { Ok(()) } else { Err("it is a cubin that is truncated or damaged") }
}

/// The ABI versions that PTX or a cubin was built for. The header and `nrt.ptx` both name theirs in
/// the symbol of the binding.
pub(crate) fn abi_versions(image: &[u8]) -> impl Iterator<Item = u64> {
    const NAME: &[u8] = b"NRT_binding_";
    (0..image.len()).filter_map(|at| {
        let rest = image[at..].strip_prefix(NAME)?;
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(&rest[..digits]).ok()?.parse().ok()
    })
}
