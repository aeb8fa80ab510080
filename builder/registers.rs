//! Register limits, which Rust cannot state. `docs/design.md` has the rule that they serve.

use regex_lite::Regex;

/// The kernels that call destructors, which may need any number of registers.
const UNLIMITED: [&str; 2] = ["NRT_MemInfo_release", "NRT_stage_drain"];

/// A kernel of `malloc.ptx` that is never launched, and reaches all that `malloc` does.
const GUARD: &str = "NRT_stage_malloc_needs_nrt_within_32_registers";

fn limit_kernel(ptx: &str, kernel: &str, registers: u32) -> String {
    let head = Regex::new(&format!(r"(?m)^(\.visible \.entry {kernel}\([^{{]*)\{{"));
    head.expect("it is valid").replace(ptx, format!("${{1}}.maxnreg {registers}\n{{")).into_owned()
}

/// Holds each function of `nrt.ptx` to 32 registers, with which an SM is full. Left alone, ptxas
/// spends over 200 on the slow paths, and every kernel that links them would need as many.
///
/// Only PTX 8.8 can say this of a function. The host's linker says it with an option instead, so
/// that it works with older drivers too.
pub fn limit_nrt(ptx: &str) -> String {
    let bodies = Regex::new(r"(?m)^((?:\.visible )?\.func[^;{]*\n)\{").expect("it is valid");
    let ptx = bodies.replace_all(ptx, "${1}.local_maxnreg 32\n{");
    let ptx = ptx.replace(".version 7.0", ".version 8.8");
    UNLIMITED.iter().fold(ptx, |ptx, kernel| limit_kernel(&ptx, kernel, 255))
}

/// Has the linker refuse an `nrt.ptx` that was assembled with too many registers for `malloc`.
pub fn guard_malloc(ptx: &str) -> String {
    limit_kernel(ptx, GUARD, 32)
}
