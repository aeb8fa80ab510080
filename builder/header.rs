//! Completes `memsys.cuh` with the first stages of the heap and of counting, as inline PTX.
//!
//! A call into PTX is never inlined, and costs a third of the rate. This way CUDA C++ gets the
//! fast paths in place, and their only source is still the Rust.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

/// Each `NRT_inline_*`, which takes a `size_t`, with its result's type. One that takes or returns
/// nothing ignores that.
const INLINED: [(&str, &str); 6] = [
    ("company", "unsigned"),
    ("allocate", "size_t"),
    ("rejoin", "unsigned"),
    ("free", "unsigned"),
    ("incref", "unsigned"),
    ("decref", "unsigned"),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Moves those functions out of `nrt`, and returns the header that they complete.
pub fn complete(template: &str, nrt: &mut String) -> Result<String> {
    let binding = pattern(r"NRT_binding_\d+\[\d+\]").find(nrt).context("no binding")?;
    let array = binding.as_str().to_owned();
    let binding = array.split('[').next().unwrap_or_default();
    let mut header = format!(
        "// Generated from builder/memsys.cuh and the Rust source by `cargo xtask ptx`.\n{template}\n\
         #ifndef __CUDACC_DEBUG__\n\
         extern \"C\" {{ extern __device__ __align__(128) char {array}; }}\n",
    );
    for (name, result) in INLINED {
        let function =
            format!(r"(?ms)^\.visible \.func[^;{{\n]* NRT_inline_{name}\([^;{{]*\{{(.*?)^\}}\n");
        let found =
            pattern(&function).captures(nrt).with_context(|| format!("no NRT_inline_{name}"))?;
        let constraint = if result == "size_t" { 'l' } else { 'r' };
        let binding =
            if found[1].contains(binding) { format!(", \"l\"({binding})") } else { String::new() };
        header += &format!(
            "\n__device__ __forceinline__ {result} memsys::detail::stage_{name}(size_t a) {{\n  \
             {result} result;\n  asm volatile(R\"({{{}memsys_end:\n}})\"\n    \
             : \"={constraint}\"(result) : \"l\"(a){binding} : \"memory\");\n  \
             return result;\n}}\n",
            as_statement(&found[1])?,
        );
        *nrt = nrt.replace(&found[0], "");
    }
    Ok(header + "#endif\n")
}

/// Turns a function's body into that of an `asm` statement whose operands are the result, the
/// parameter and the binding's address. Its names must not hide those that the operands become.
fn as_statement(body: &str) -> Result<String> {
    let body = pattern(r"%(rd|rs|r|p)([\d<])").replace_all(body, "ms_$1$2").replace('%', "%%");
    let parameter = pattern(r"ld\.param\.b(\d+)\s+(\w+), \[\w+_param_0\];");
    let body = parameter.replace_all(&body, "cvt.u$1.u64 $2, %1;");
    let result = pattern(r"st\.param(\.b\d+)\s+\[func_retval0\],");
    let body = result.replace_all(&body, "mov$1 %0,");
    let binding = pattern(r"mov\.u64 (\w+), NRT_binding_\d+;");
    let body = binding.replace_all(&body, "cvta.to.global.u64 $1, %2;");
    let body = body.replace("\tret;", "\tbra memsys_end;").replace("$L__", "memsys_");
    ensure!(!pattern(r"\.param|\.local|call").is_match(&body), "a first stage is not a leaf");
    Ok(body)
}
