//! The rules for registers in "Calls" of docs/design.md.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::toolkit::{Folder, found, function};

/// Callers with general and uniform registers live across a call, and with barriers. The first
/// have no branches, since nvdisasm cannot follow what is written under a predicate.
const CALLERS: &str = r#"
struct Uniform { volatile long long* at[60]; };
extern "C" __device__ void* ordinary(size_t);
#define EACH _Pragma("unroll") for (int k = 0; k < 60; k++)
#define CALLER(name, call) \
  extern "C" __global__ void calls_##name(Uniform u, int turn) { \
    long long v[60]; \
    EACH v[k] = *u.at[k]; \
    call; \
    EACH *u.at[k] = v[k]; \
  } \
  extern "C" __global__ void branches_##name(Uniform u, int turn) { \
    if (u.at[0][threadIdx.x]) { if (u.at[1][threadIdx.x]) { call; } *u.at[2] = 0; } \
    *u.at[3] = 0; \
  }
CALLER(ordinary, *u.at[6] = (long long)ordinary(turn))
CALLER(malloc, *u.at[6] = (long long)malloc(turn))
CALLER(aligned, *u.at[6] = (long long)__nv_aligned_device_malloc(turn, 64))
CALLER(free, free((void*)*u.at[6]))
"#;

/// The registers that are live after a function's call and that an ordinary callee may overwrite,
/// by nvdisasm's table of life ranges.
fn kept_beyond_the_abi(function: &str) -> Result<BTreeSet<String>> {
    let rows: Vec<_> = function.lines().filter_map(|line| line.split_once("// |")).collect();
    let numbers = rows.iter().position(|row| row.1.contains('#')).context("no headings")?;
    let call = rows.iter().position(|row| row.0.contains("CALL")).context("no call")?;
    let cell = |row: usize, part: usize| rows[row].1.split('|').nth(part).unwrap_or_default();
    let mut kept = BTreeSet::new();
    for part in 0..rows[0].1.matches('|').count() {
        let prefix = match cell(0, part).trim() {
            "GPR" => "R",
            "UGPR" => "UR",
            "PRED" => "P",
            _ => "UP",
        };
        for (column, (during, after)) in
            cell(call, part).chars().zip(cell(call + 1, part).chars()).enumerate()
        {
            if matches!((during, after), ('^' | 'x', ':' | 'v' | 'x')) {
                let digits = (1..=numbers).filter_map(|row| cell(row, part).chars().nth(column));
                kept.insert(format!(
                    "{prefix}{}",
                    digits.collect::<String>().trim().parse::<u32>()?
                ));
            }
        }
    }
    // Besides the result's two, nvdisasm takes the odd operand to be wider than it is. If ptxas
    // relied on the low registers, these callers would keep dozens.
    let is_low = |name: &String| {
        let digits = name.trim_start_matches(char::is_alphabetic);
        digits.parse().is_ok_and(|at: u32| at < if name.starts_with('R') { 16 } else { 36 })
    };
    let (low, high): (BTreeSet<_>, _) = kept.into_iter().partition(is_low);
    assert!(low.len() <= 4, "{low:?}");
    Ok(high)
}

pub fn malloc_keeps_what_its_caller_expects(arch: &str) -> Result<()> {
    let folder = Folder::new()?;
    folder.write("callers.cu", CALLERS)?;
    folder.compile("callers.cu", &format!("-arch={arch}"))?;
    let listing = folder.run("nvdisasm -c -plr -lrm narrow callers.cubin")?;
    let barriers =
        |name| Ok(found(r"BSSY\S* (B\d+)", function(&listing, &format!("branches_{name}"))?));
    let kept = |name| kept_beyond_the_abi(function(&listing, &format!("calls_{name}"))?);
    let (ordinary, mut expected): (Result<_>, _) = (barriers("ordinary"), kept("ordinary")?);
    let ordinary = ordinary?;
    assert!(expected.is_empty() && !ordinary.is_empty(), "{expected:?} {ordinary:?}");
    for name in ["malloc", "aligned", "free"] {
        expected.extend(kept(name)?);
        assert_eq!(barriers(name)?, ordinary, "{name}");
    }
    // For sm_75 they are ordinary calls.
    assert_eq!(expected.contains("R32"), arch != "sm_75", "ptxas has changed its rule");

    for debug in ["", "-G"] {
        for file in ["nrt", "malloc"] {
            folder.compile(&format!("{file}.ptx"), &format!("-arch={arch} {debug}"))?;
            let listing = folder.run(&format!("nvdisasm -c {file}.cubin"))?;
            for function in
                listing.split("\n//-----").filter(|part| !part.contains("STO_CUDA_ENTRY"))
            {
                let used = found(r"\b(U?[RP]\d+)\b", function);
                let high = |name: &&String| name[1..].parse().is_ok_and(|number: u32| number >= 32);
                let head = function.lines().next().unwrap_or_default();
                assert_eq!(used.intersection(&expected).next(), None, "{debug} {head}");
                assert_eq!(used.iter().find(high), None, "{debug} {head}");
            }
        }
    }
    Ok(())
}

pub fn a_runtime_with_too_many_registers_for_malloc_does_not_link() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("nrt.ptx", &memsys::internal::portable(memsys::files::NRT_PTX))?;
    folder.compile("malloc.ptx", "-arch=sm_90")?;
    let link = |registers| {
        folder.compile("nrt.ptx", &format!("-arch=sm_90 -maxrregcount={registers}"))?;
        folder.run("nvlink -arch=sm_90 nrt.cubin malloc.cubin -o linked.cubin")
    };
    link(32)?;
    assert!(link(40).unwrap_err().to_string().contains("malloc_needs_nrt_within_32_registers"));
    Ok(())
}

pub fn kernels_link_within_their_bounds_with_and_without_debugging() -> Result<()> {
    let source = r#"
        #include <memsys.cuh>
        __device__ void scratch(size_t size) {
          NRT_Free(NRT_Allocate(size));
          free(malloc(size));
          NRT_MemInfo* object = NRT_MemInfo_alloc(size);
          memsys::incref(object);
          memsys::decref(object);
        }
        __global__ void __launch_bounds__(1024) wide(size_t size) { scratch(size); }"#;
    let folder = Folder::new()?;
    folder.write("wide.cu", source)?;
    for (arch, debug) in [("sm_75", "-G"), ("sm_90", ""), ("sm_90", "-G"), ("sm_120", "-G")] {
        for file in ["wide.cu", "nrt.ptx", "malloc.ptx"] {
            folder.compile(file, &format!("-arch={arch} {debug}"))?;
        }
        folder.run(&format!(
            "nvlink -arch={arch} wide.cubin nrt.cubin malloc.cubin -o linked.cubin"
        ))?;
        assert!(folder.run("cuobjdump -res-usage linked.cubin")?.contains("Function _Z4widem"));
    }
    Ok(())
}

/// ptxas puts one in constant bank 2. In a function that kernels share, the jump went astray.
pub fn the_runtime_has_no_jump_table() -> Result<()> {
    let folder = Folder::new()?;
    for arch in ["sm_75", "sm_90", "sm_120"] {
        for name in ["nrt", "malloc"] {
            folder.compile(&format!("{name}.ptx"), &format!("-arch={arch}"))?;
            let listing = folder.run(&format!("nvdisasm -c {name}.cubin"))?;
            assert_eq!(
                found(r"(\bBRX\b|c\[0x2\])", &listing),
                BTreeSet::new(),
                "{name} for {arch}"
            );
        }
    }
    Ok(())
}
