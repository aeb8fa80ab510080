//! Keeps ptxas from miscompiling recursion, which it does in two ways in relocatable code.
//!
//! It takes every value in a function that calls itself to be the same in all lanes. Before 13.4 it
//! then keeps one loop counter for a whole warp. It does not if the function's address is taken.
//!
//! In any other function of a cycle, it may keep the stack pointer in a register that the whole warp
//! shares. Lanes that recurse to different depths then read wrong values from a local array.
//!
//! Position-independent code has neither fault, but from 13.4 on ptxas ignores that option. There
//! only unoptimised code is right, so it is used only if the machine code shows the second fault.

use std::collections::BTreeSet;
use std::fmt::Write;

use regex_lite::Regex;

use crate::driver::Version;

/// The option of ptxas with which to make `cubin` again, if its release may have miscompiled it.
pub fn cure_for(cubin: &[u8], release: Version) -> Option<&'static str> {
    let functions = crate::image::recursive_code(cubin)?;
    if release < Version::new(13, 4) {
        return (!functions.is_empty()).then_some("--position-independent-code=true");
    }
    functions.into_iter().any(shares_stack_pointer).then_some("--opt-level=0")
}

/// Whether `code` has an `R2UR` from R1. An instruction is 16 bytes, with its opcode in the first 12
/// bits and its source register in the fourth byte.
fn shares_stack_pointer(code: &[u8]) -> bool {
    /// Before sm_90, and from then on.
    const R2UR: [u16; 2] = [0x3c2, 0x2ca];
    code.chunks_exact(16)
        .any(|it| R2UR.contains(&(u16::from_le_bytes([it[0], it[1]]) & 0xfff)) && it[3] == 1)
}

/// Adds a zero to a frame's address, which ptxas then takes to differ between lanes.
const OWN_FRAME: &str = "$0 { .reg .b32 lanes; .reg .b64 zero; mov.u32 lanes, %lanemask_lt; \
    shr.u32 lanes, lanes, 31; cvt.u64.u32 zero, lanes; add.u64 %SPL, %SPL, zero; }";

/// `ptx`, with the address taken of each function that names itself, and a frame for each lane.
pub fn cured(ptx: &str) -> String {
    let pattern = |text| Regex::new(text).expect("it is a pattern");
    let code = pattern(r"//[^\n]*|/\*(?s:.*?)\*/").replace_all(ptx, "");
    let head = pattern(r"^\s*(?:\([^)]*\))?\s*([\w$%]+)[^{;]*\{");
    let functions = code.split(".entry").flat_map(|part| part.split(".func").skip(1));
    let recursive = functions.filter_map(|function| {
        let found = head.captures(function)?;
        let (name, body) = (found.get(1)?.as_str(), &function[found.get(0)?.end()..]);
        let mut words = body.split(|c: char| !c.is_alphanumeric() && !"_$%".contains(c));
        words.any(|word| word == name).then_some(name)
    });
    // Any function may be called from a recursion, but a kernel's frame is where its stack starts.
    let frame = pattern(r"mov\.[bu]64\s+%SPL,\s*__local_depot\d+;");
    let own = |part: &str| match part.split_once(".func") {
        Some((kernel, rest)) => format!("{kernel}.func{}", frame.replace_all(rest, OWN_FRAME)),
        None => part.into(),
    };
    let mut ptx =
        Vec::from_iter(ptx.trim_end_matches('\0').split(".entry").map(own)).join(".entry");
    for (index, name) in recursive.collect::<BTreeSet<_>>().into_iter().enumerate() {
        _ = write!(ptx, "\n.global .u64 memsys$recursive${index} = {name};\n");
    }
    ptx
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_function_that_names_itself_gets_its_address_taken() {
        let ptx = ".func (.param .b32 r) deep(.param .b32 deep_param_0);\n\
            .visible .func flat() // @flat\n{ call deep; /* flat */ ret; }\n\
            .func (.param .b32 r) deep(.param .b32 deep_param_0)\n{ call.uni (x),\n deep, (y); }\n\
            .entry kernel() { call flat; }\n";
        assert_eq!(cured(ptx), format!("{ptx}\n.global .u64 memsys$recursive$0 = deep;\n"));
        assert!(!cured(crate::files::NRT_PTX).contains("memsys$recursive"));
    }

    #[test]
    fn only_a_function_gets_a_frame_for_each_lane() {
        let body = "() { mov.u64 %SPL, __local_depot0; }\n";
        let ptx = cured(&format!(".func a{body}.entry b{body}.func c{body}.entry d{body}"));
        let changed = Vec::from_iter(ptx.lines().map(|line| line.contains("%lanemask_lt")));
        assert_eq!(changed, [true, false, true, false]);
    }
}
