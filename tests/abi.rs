//! What modules of different builds must agree on cannot change under one ABI version.
//!
//! `abi.txt` has a digest of it for each version. `.ci/compat` keeps the lines of a release as they
//! are, so a later change needs a new line, and so a new version.

use std::fs;
use std::path::Path;

use memsys_kernels::layout::ABI_VERSION;
use regex_lite::Regex;
use sha2::{Digest, Sha256};

/// The structs, the size classes, a page's header, the tables' addresses and index, a block's red
/// zone, the codes that the stages pass, and all that users' objects inline.
const SOURCES: [&str; 8] = [
    "kernels/src/layout.rs",
    "kernels/src/class.rs",
    "kernels/src/page.rs",
    "kernels/src/tables.rs",
    "kernels/src/heap/index.rs",
    "kernels/src/heap/checked.rs",
    "kernels/src/stages.rs",
    "include/memsys.cuh",
];

/// Comments, spacing and unit tests do not count.
fn digest(edit: impl Fn(String) -> String) -> String {
    let ignored = Regex::new(r"//.*|#\[cfg\(test\)\]\nmod tests(?s:.*)|\s+").unwrap();
    let code = SOURCES.map(|file| {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        ignored.replace_all(&edit(text), "").into_owned()
    });
    format!("{:x}", Sha256::digest(code.concat()))
}

#[test]
fn the_layout_is_that_of_its_version() {
    let (version, now) = (format!("{ABI_VERSION} "), digest(|text| text));
    let recorded = include_str!("abi.txt").lines().filter_map(|line| line.strip_prefix(&version));
    assert!(
        recorded.eq([&now]),
        "the layout has changed. If ABI {ABI_VERSION} has been released, raise ABI_VERSION. Then \
         make this the version's one line in tests/abi.txt:\n{version}{now}"
    );
}

#[test]
fn each_kind_of_layout_counts() {
    let now = digest(|text| text);
    let counts = |old, new| digest(|text| text.replace(old, new)) != now;
    assert!(counts("pub row_mask: u16", "pub row_mask: u8"));
    assert!(counts("LAST_COMMON: u32 = 32", "LAST_COMMON: u32 = 36"));
    assert!(counts("self.0 >> 40", "self.0 >> 41"));
    assert!(counts("atom.acquire.gpu.global.or.b64", "atom.acquire.gpu.global.or.b32"));
    assert!(!counts("///", "/// In other words:"));
}
