//! The host's reading of how much stack an image needs.

use anyhow::{Context, Result};
use memsys::internal::{Levels, StackNeed, stack_need};
use regex_lite::Regex;

use crate::toolkit::Folder;

const SOURCE: &str = r#"
#include <memsys.cuh>
extern "C" __device__ void drop_next(void* data, size_t, void*) { DESTRUCTOR; }
extern "C" __device__ __noinline__ int large(int n) {
  volatile int frame[4096];
  frame[n] = n;
  USE;
  return frame[threadIdx.x] + (n ? AGAIN : 0);
}
extern "C" __global__ void kernel(int* out) { *out += large(*out); }
"#;

const DROPS: &str = "NRT_decref(NRT_MemInfo_alloc_dtor(8, drop_next))";
const NESTS: &str = "NRT_decref(*(NRT_MemInfo**)data)";

/// Links `linked.cubin`.
fn link(folder: &Folder, destructor: &str, usage: &str, again: &str) -> Result<Vec<u8>> {
    let source =
        SOURCE.replace("DESTRUCTOR", destructor).replace("USE", usage).replace("AGAIN", again);
    folder.write("kernel.cu", &source)?;
    folder.compile("kernel.cu", "-arch=sm_90")?;
    folder.run("nvlink -arch=sm_90 kernel.cubin nrt.cubin -o linked.cubin")?;
    folder.read("linked.cubin")
}

fn folder() -> Result<Folder> {
    let folder = Folder::new()?;
    folder.compile("nrt.ptx", "-arch=sm_90").map(|()| folder)
}

pub fn frames_are_read_as_cuobjdump_reads_them() -> Result<()> {
    let folder = folder()?;
    let image = link(&folder, NESTS, DROPS, "0")?;
    let dump = folder.run("cuobjdump -elf linked.cubin")?;
    let frame = |name| -> Result<u64> {
        let pattern = Regex::new(&format!(r"function: {name}\(\w+\)\s+frame size: 0x(\w+)"))?;
        Ok(u64::from_str_radix(&pattern.captures(&dump).context(name)?[1], 16)?)
    };
    let level = frame("drop_next")? + frame("NRT_decref")? + frame("NRT_stage_destroy_last")?;
    assert_eq!(level - frame("drop_next")?, 64, "docs/device.md says what a level takes");
    let need = |levels| stack_need(&image, levels).context("no runtime");
    let (any, once) = (need(Levels::Any)?, need(Levels::EachOnce)?);
    assert_eq!(any.recursive, 0);
    assert!((0..1024).contains(&(any.bounded - frame("large")? - 64 * level)), "{any:?}");
    assert!((0..1024).contains(&(once.bounded - frame("large")? - level)), "{once:?}");
    Ok(())
}

pub fn only_kernels_that_the_linker_cannot_size_need_anything() -> Result<()> {
    let folder = folder()?;
    let need = |destructor, usage, again| {
        stack_need(&link(&folder, destructor, usage, again)?, Levels::Any).context("no runtime")
    };
    assert_eq!(need("", DROPS, "0")?, StackNeed::default());
    assert_eq!(need("", "", "large(n - 1) * large(n / 2)")?, StackNeed::default());
    let recursion = need("", "NRT_Free(NRT_Allocate(n))", "large(n - 1) * large(n / 2)")?;
    assert!(
        recursion.bounded == 0 && (16384..18000).contains(&recursion.recursive),
        "{recursion:?}"
    );
    Ok(())
}

pub fn fatbins_are_read_however_they_are_compressed() -> Result<()> {
    let folder = folder()?;
    let cubin = link(&folder, NESTS, DROPS, "0")?;
    let need = stack_need(&cubin, Levels::Any).context("no runtime")?;
    let mut lengths = Vec::new();
    for how in ["", "--compress-all", "--compress-all --compress-mode=speed"] {
        let images =
            "--image3=kind=ptx,sm=75,file=malloc.ptx --image3=kind=elf,sm=90,file=linked.cubin";
        folder.run(&format!("fatbinary --64 {how} --create=all.fatbin {images}"))?;
        let fatbin = folder.read("all.fatbin")?;
        assert_eq!(stack_need(&fatbin, Levels::Any), Some(need), "{how}");
        assert_eq!(stack_need(&fatbin[..fatbin.len() / 2], Levels::Any), None, "{how}");
        assert!(!lengths.contains(&fatbin.len()), "{how} changed nothing");
        lengths.push(fatbin.len());
    }
    Ok(())
}
