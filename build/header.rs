//! Completes `memsys.cuh` with the heap's first stages as inline PTX.
//!
//! A call into PTX is never inlined, and costs a third of the rate. This way CUDA C++ gets the
//! fast paths in place, and their only source is still the Rust.

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};

/// Each function of a `size_t` and an `unsigned`, with its result's type and constraint.
const INLINED: [(&str, &str, char); 2] =
    [("stage_allocate", "size_t", 'l'), ("stage_free", "unsigned", 'r')];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The header, from its hand-written part and `nrt.ptx`.
pub fn complete(template: &str, nrt: &str) -> Result<String> {
    let binding = pattern(r"(NRT_binding_\d+)\[\d+\]").captures(nrt).context("no binding")?;
    let mut header = format!(
        "// Generated from build/memsys.cuh and the Rust source by `cargo xtask ptx`.\n{template}\n\
         extern \"C\" {{ extern __device__ __align__(128) char {}; }}\n",
        &binding[0]
    );
    for (name, result, constraint) in INLINED {
        let function = format!(r"(?ms)^\.visible \.func[^;{{\n]* NRT_{name}\([^;{{]*\{{(.*?)^\}}");
        let body = pattern(&function).captures(nrt).with_context(|| format!("no NRT_{name}"))?;
        header += &format!(
            "\n__device__ __forceinline__ {result} memsys::detail::{name}(size_t a, unsigned b) {{\n  \
             {result} result;\n  asm volatile(R\"({{{}memsys_end:\n}})\"\n    \
             : \"={constraint}\"(result) : \"l\"(a), \"r\"(b), \"l\"({}) : \"memory\");\n  \
             return result;\n}}\n",
            as_statement(&body[1])?,
            &binding[1],
        );
    }
    Ok(header)
}

/// Turns a function's body into that of an `asm` statement whose operands are the result, the two
/// parameters and the binding's address. Its names must not hide those that the operands become.
fn as_statement(body: &str) -> Result<String> {
    let body = pattern(r"%(rd|rs|r|p)([\d<])").replace_all(body, "ms_$1$2").replace('%', "%%");
    let parameter = pattern(r"ld\.param\.b(\d+)\s+(\w+), \[\w+_param_(\d)\];");
    let body = parameter.replace_all(&body, |found: &Captures| {
        let (operand, width) = if &found[3] == "0" { (1, 64) } else { (2, 32) };
        format!("cvt.u{}.u{width} {}, %{operand};", &found[1], &found[2])
    });
    let result = pattern(r"st\.param(\.b\d+)\s+\[func_retval0\],");
    let body = result.replace_all(&body, "mov$1 %0,");
    let binding = pattern(r"mov\.u64 (\w+), NRT_binding_\d+;");
    let body = binding.replace_all(&body, "cvta.to.global.u64 $1, %3;");
    let body = body.replace("\tret;", "\tbra memsys_end;").replace("$L__", "memsys_");
    ensure!(!pattern(r"\.param|\.local|call").is_match(&body), "a first stage is not a leaf");
    Ok(body)
}
