//! Fatbins: a header, and then entries that each have a header and PTX or a cubin.

use std::borrow::Cow;
use std::io::Read;

use super::{long, word};

pub(super) const MAGIC: u32 = 0xba55_ed50;
const CUBIN: u32 = 2;
const LZ4: usize = 0x2000;
const ZSTD: usize = 0x8000;

/// No cubin is longer, so an entry that says it is must be damaged.
const LONGEST: usize = 1 << 31;

/// Splits off a header of `header` bytes, and then the body whose length its second word gives.
fn split(bytes: &[u8], header: usize) -> Option<(&[u8], &[u8])> {
    bytes.get(header.max(16)..)?.split_at_checked(long(bytes, 8)?)
}

/// One whole fatbin.
pub(super) struct Fatbin<'a> {
    /// Those that could be unpacked.
    pub(super) cubins: Vec<Cow<'a, [u8]>>,
    /// The bytes that follow it.
    later: &'a [u8],
}

impl<'a> Fatbin<'a> {
    /// The one at the start of `bytes`, if it has all of its entries, and each all of its contents.
    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        let header = word(bytes, 4).filter(|_| word(bytes, 0) == Some(MAGIC))? as usize >> 16;
        let (mut entries, later) = split(bytes, header)?;
        let mut cubins = Vec::new();
        while !entries.is_empty() {
            let (body, rest) = split(entries, word(entries, 4)? as usize)?;
            let packed = body.get(..word(entries, 16)? as usize)?;
            cubins.extend(cubin(entries, body, packed));
            entries = rest;
        }
        Some(Self { cubins, later })
    }
}

/// The cubins of the fatbins that lie end to end in `bytes`, up to the first that is damaged.
pub(super) fn cubins(mut bytes: &[u8]) -> Vec<Cow<'_, [u8]>> {
    let mut all = Vec::new();
    while let Some(Fatbin { cubins, later }) = Fatbin::read(bytes) {
        all.extend(cubins);
        // A linker may pad between them.
        bytes = &later[later.iter().take_while(|&&byte| byte == 0).count()..];
    }
    all
}

/// `packed` is the part of `body` that is compressed, if any is.
fn cubin<'a>(header: &[u8], body: &'a [u8], packed: &[u8]) -> Option<Cow<'a, [u8]>> {
    if word(header, 0)? & 0xffff != CUBIN {
        return None;
    }
    let flags = long(header, 40)?;
    let len = long(header, 56).filter(|&len| len < LONGEST)?;
    if flags & LZ4 != 0 {
        lz4_flex::block::decompress(packed, len).ok().map(Cow::Owned)
    } else if flags & ZSTD != 0 {
        let mut cubin = Vec::new();
        let decoder = ruzstd::decoding::StreamingDecoder::new(packed).ok()?;
        decoder.take(len as u64).read_to_end(&mut cubin).ok()?;
        Some(cubin.into())
    } else {
        Some(body.into())
    }
}
