//! Keeps ptxas from miscompiling a function that calls itself.
//!
//! In relocatable code, ptxas takes every value in such a function to be the same in all lanes.
//! Before 13.4 it then keeps one loop counter for a whole warp, and gives wrong results. It does
//! not if the function's address is taken, which position-independent code does for every callee.

use std::collections::BTreeSet;
use std::fmt::Write;

use regex_lite::Regex;

use crate::driver::Version;

/// The option of ptxas with which to make `cubin` again, if its release may have miscompiled it.
pub fn cure_for(cubin: &[u8], release: Version) -> Option<&'static str> {
    let needed = release < Version::new(13, 4) && crate::image::has_self_call(cubin);
    needed.then_some("--position-independent-code=true")
}

/// `ptx`, with the address taken of each function that names itself.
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
    let mut ptx = ptx.trim_end_matches('\0').to_owned();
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
        assert_eq!(cured(crate::files::NRT_PTX), crate::files::NRT_PTX);
    }
}
