//! What ptxas wrongly takes to be the same in all lanes: see "Calls" in docs/design.md.

use anyhow::{Context, Result};
use memsys::cuda::Version;
use memsys::internal::{cure_for, cured};

use crate::toolkit::{Folder, found, function};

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
    assert_eq!((lost(" SHFL."), questions), (0, 5));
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

/// Lanes recurse to different depths, so no register of the whole warp may hold the stack pointer.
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
