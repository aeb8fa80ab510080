//! The rules in "Calls" of docs/design.md.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use memsys::cuda::Version;
use memsys::internal::{cure_for, cured};
use regex_lite::Regex;

use crate::toolkit::Folder;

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

fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).expect("it is a pattern");
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Splits nvdisasm's output, and finds a function with the headings above it.
fn function<'a>(listing: &'a str, name: &str) -> Result<&'a str> {
    let label = format!("\n.text.{name}:");
    listing.split("\n//-----").find(|part| part.contains(&label)).context(label)
}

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

/// In a function that calls itself, ptxas takes every value to be the same in all lanes.
pub fn recursion_loses_no_collective(arch: &str) -> Result<()> {
    let source = r#"
        #include <memsys.cuh>
        extern "C" __device__ void use(void*), other(int);
        #define FUNCTION(name, callee) extern "C" __device__ __noinline__ void name(int n) { \
          if (!n) return; \
          NRT_MemInfo* object = NRT_MemInfo_alloc(n); \
          void* block = NRT_Allocate(n); \
          memsys::incref(object); use(block); callee(n - 1); memsys::decref(object); NRT_Free(block); }
        FUNCTION(flat, other)
        FUNCTION(recursive, recursive)
        extern "C" __global__ void kernel(int n) { flat(n); recursive(n); }"#;
    let folder = Folder::new()?;
    folder.write("both.cu", source)?;
    folder.compile("both.cu", &format!("-arch={arch}"))?;
    let listing = folder.run("nvdisasm -c both.cubin")?;
    let (flat, recursive) = (function(&listing, "flat")?, function(&listing, "recursive")?);
    assert!(recursive.contains("`(recursive)") && flat.contains("MATCH"));
    let lost =
        |name| flat.matches(name).count() as isize - recursive.matches(name).count() as isize;
    // ptxas tests a mask that may differ among the lanes with MATCH.ANY. Where it drops those, it
    // must also fold each question by which the header finds that out, and no other collective.
    let questions = memsys::files::HEADER.matches("peers|p").count() as isize;
    assert_eq!(lost(" MATCH.ALL"), if lost(" MATCH.ANY") == 0 { 0 } else { questions });
    assert_eq!((lost(" SHFL."), questions), (0, 4));
    Ok(())
}

/// ptxas takes an address that a callee has stored in the kernel's frame to be the same in all
/// lanes, and has one lane update it for the others.
pub fn each_lane_updates_an_address_that_a_callee_gave_it() -> Result<()> {
    let source = r#"
        #include <memsys.cuh>
        extern "C" __device__ void make(NRT_MemInfo**);
        #define KERNELS(name, use) \
          extern "C" __global__ void name() { NRT_MemInfo* it = nullptr; make(&it); use; } \
          extern "C" __global__ void name##_own(NRT_MemInfo** all) { auto* it = all[threadIdx.x]; use; }
        KERNELS(bare, asm volatile("red.relaxed.gpu.global.add.u64 [%0], 1;" :: "l"(it)))
        KERNELS(raise, memsys::incref(it))
        KERNELS(lower, memsys::decref(it))
        KERNELS(give, NRT_Free(it))"#;
    let folder = Folder::new()?;
    folder.write("given.cu", source)?;
    folder.compile("given.cu", "-arch=sm_90")?;
    let listing = folder.run("nvdisasm -c given.cubin")?;
    let joins = |name: &str| {
        let code = function(&listing, name)?;
        Ok::<_, anyhow::Error>(code.matches("UPOPC").count() + code.matches("REDUX.AND").count())
    };
    assert!(joins("bare")? > joins("bare_own")?, "ptxas has changed its rule");
    for name in ["raise", "lower", "give"] {
        assert_eq!(joins(name)?, joins(&format!("{name}_own"))?, "{name}");
    }
    Ok(())
}

/// The lanes of a recursion are at different depths, so no register of the whole warp may hold it.
pub fn cured_recursion_does_not_share_its_stack_pointer(arch: &str) -> Result<()> {
    let folder = Folder::new()?;
    let shares = |options: &str| {
        folder.compile("turn.ptx", &format!("-arch={arch} {options}"))?;
        let listing = folder.run("nvdisasm -c turn.cubin")?;
        Ok::<_, anyhow::Error>(!found(r"R2UR UR\d+, (R1)\b", &listing).is_empty())
    };
    folder.write("turn.cu", include_str!("turn.cu"))?;
    for cycle in ["TAKEN", "MUTUAL"] {
        folder.run(&format!("nvcc -rdc=true -ptx -arch={arch} -D{cycle} turn.cu"))?;
        let (faulty, cubin) = (shares("")?, folder.read("turn.cubin")?);
        assert!(faulty || arch != "sm_90", "ptxas has changed its rule for {cycle}");
        let [early, late] = [0, 4].map(|minor| cure_for(&cubin, Version::new(13, minor)));
        assert_eq!((early.is_some(), late.is_some()), (true, faulty), "{cycle}");
        for cure in early.into_iter().chain(late) {
            assert!(!shares(&format!("-Xptxas={cure}"))?, "{cycle}, {cure}");
        }
        folder.write("turn.ptx", &cured(&String::from_utf8(folder.read("turn.ptx")?)?))?;
        assert!(!shares("")?, "{cycle}");
    }
    Ok(())
}

/// A function that ptxas takes to be uniform has no place where its lanes meet again.
pub fn both_cures_make_ptxas_see_that_recursion_diverges() -> Result<()> {
    let source = r#"
        extern "C" __device__ __noinline__ int fill(volatile int* at, int n) {
          for (int k = 0; k < n; k++) at[k] = k;
          return n ? fill(at, n - 1) * fill(at, n / 2) : 1;
        }"#;
    let folder = Folder::new()?;
    let diverges =
        || Ok::<_, anyhow::Error>(folder.run("nvdisasm -c fill.cubin")?.contains("BSSY"));
    folder.write("fill.cu", source)?;
    folder.compile("fill.cu", "-arch=sm_90")?;
    assert!(!diverges()?);
    let cure = |minor| {
        Ok::<_, anyhow::Error>(cure_for(&folder.read("fill.cubin")?, Version::new(13, minor)))
    };
    assert_eq!(cure(4)?, None);
    folder.compile("fill.cu", &format!("-arch=sm_90 -Xptxas={}", cure(0)?.context("no cure")?))?;
    assert!(diverges()?);

    folder.run("nvcc -rdc=true -ptx -arch=sm_90 fill.cu")?;
    folder.write("fill.ptx", &cured(&String::from_utf8(folder.read("fill.ptx")?)?))?;
    folder.compile("fill.ptx", "-arch=sm_90")?;
    assert!(diverges()?);
    folder.compile("nrt.ptx", "-arch=sm_90")?;
    assert_eq!(cure_for(&folder.read("nrt.cubin")?, Version::new(13, 0)), None);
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
