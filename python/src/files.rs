//! The device code for numba-cuda's linker.

use std::sync::LazyLock;

use memsys::files::{HEADER, MALLOC_PTX, NRT_PTX};
use object::Object;
use pyo3::prelude::*;
use regex_lite::Regex;
use sha2::{Digest, Sha256};

/// The `void NRT_name(NRT_MemInfo*)` functions that `memsys.cuh` has inline as `memsys::name`.
const INLINED: [&str; 2] = ["incref", "decref"];

const EACH: &str = include_str!("each.ptx");

/// `memsys.cuh`.
#[pyfunction]
pub(crate) fn header() -> &'static str {
    HEADER
}

/// `malloc.ptx`.
#[pyfunction]
pub(crate) fn malloc_ptx() -> &'static str {
    MALLOC_PTX
}

/// `nrt.ptx`, with no register limit, and the kernels that `Results` needs. With `inlined`, it
/// leaves the names of the fast paths to [`inline_source`].
#[pyfunction]
pub(crate) fn nrt_ptx(inlined: bool) -> String {
    let each = ["incref", "decref"].map(|name| EACH.replace("EACH", name));
    let ptx = memsys::internal::portable(NRT_PTX) + &each.concat();
    if !inlined {
        return ptx;
    }
    let names = Regex::new(&format!(r"\bNRT_({})\b", INLINED.join("|"))).expect("it is a pattern");
    names.replace_all(&ptx, "NRT_${1}_called").into_owned()
}

/// CUDA C++ that defines the fast paths under their NRT names, for link-time inlining.
#[pyfunction]
pub(crate) fn inline_source() -> String {
    let each = |line: fn(&str) -> String| INLINED.map(line).concat();
    [
        each(|name| format!("#define NRT_{name} NRT_{name}_called\n")),
        HEADER.replace("#pragma once", ""),
        each(|name| {
            format!(
                "#undef NRT_{name}\n\
                 extern \"C\" __device__ void NRT_{name}(NRT_MemInfo* mi) {{ memsys::{name}(mi); }}\n"
            )
        }),
    ]
    .concat()
}

/// The `NRT_*` functions that the runtime defines.
#[pyfunction]
pub(crate) fn symbols() -> Vec<&'static str> {
    let definition = Regex::new(r"\.visible \.func[^;{]*?\b(NRT_\w+)\(").expect("it is a pattern");
    definition.captures_iter(NRT_PTX).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// Changes whenever the device code does, so that no cached cubin outlives its runtime.
#[pyfunction]
pub(crate) fn fingerprint() -> &'static str {
    static DIGEST: LazyLock<String> = LazyLock::new(|| {
        let parts = [env!("CARGO_PKG_VERSION"), NRT_PTX, MALLOC_PTX, EACH, &inline_source()];
        format!("{:x}", Sha256::digest(parts.concat()))
    });
    &DIGEST
}

/// Which runtime a linked cubin holds, going by its symbols.
#[pyfunction]
pub(crate) fn linked_runtime(cubin: &[u8]) -> Option<&'static str> {
    let file = object::File::parse(cubin).ok()?;
    let has = |name| file.symbol_by_name(name).is_some();
    // Where both were linked, the stock runtime's functions win.
    match (has("NRT_MemSys_set"), has("NRT_abi_version"), has("TheMSys")) {
        (false, ..) => None,
        (true, true, false) => Some("memsys"),
        _ => Some("stock"),
    }
}

/// The option of ptxas with which to make `cubin` again, if its release may have miscompiled it.
#[pyfunction]
pub(crate) fn cure_for(cubin: &[u8], major: u32, minor: u32) -> Option<&'static str> {
    memsys::internal::cure_for(cubin, memsys::cuda::Version::new(major, minor))
}
