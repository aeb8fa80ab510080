//! What the compilers make of `memsys_containers.cuh`.

use anyhow::Result;
use memsys::cuda::Version;
use memsys::files::HEADER;
use memsys::internal::compile;

use crate::toolkit::Folder;

pub fn nvrtc_compiles_every_case() -> Result<()> {
    let (folder, source) = (Folder::new()?, include_str!("../gpu/containers.cu"));
    let cubin = compile("cases.cu", source, HEADER, Version::new(9, 0), &[])?;
    folder.write_bytes("cases.cubin", &cubin)?;
    folder.compile("nrt.ptx", "-arch=sm_90")?;
    folder.run("nvlink -arch=sm_90 cases.cubin nrt.cubin -o linked.cubin")?;
    let usage = folder.run("cuobjdump -res-usage linked.cubin")?;
    assert!(usage.contains("Function realloc_keeps_the_contents"));

    let old = compile("cases.cu", source, HEADER, Version::new(9, 0), &["-std=c++14"]);
    assert!(old.unwrap_err().to_string().contains("pass -std=c++17"));
    Ok(())
}

pub fn they_link_within_launch_bounds() -> Result<()> {
    let source = r#"
        #include <memsys_containers.cuh>
        struct Node { memsys::vector<int, 4> keys; memsys::vector<memsys::shared_ptr<int>> values; };
        __global__ void __launch_bounds__(1024) wide(NRT_MemInfo** rows, int count) {
          memsys::vector<memsys::shared_ptr<Node>, 2> nodes;
          for (int at = 0; at < count; ++at) {
            auto node = memsys::make_shared<Node>();
            if (node && node->keys.resize(at)) nodes.push_back(node);
          }
          memsys::free(memsys::realloc(memsys::calloc(count, 4), 8 * count));
          rows[threadIdx.x] = nodes.release();
        }"#;
    let folder = Folder::new()?;
    folder.write("wide.cu", source)?;
    let whole = folder.run("nvcc -std=c++17 -I. -cubin wide.cu").unwrap_err().to_string();
    assert!(whole.contains("it needs -rdc=true"), "{whole}");
    for (arch, debug) in [("sm_90", "-G"), ("sm_90", ""), ("sm_120", "")] {
        for file in ["wide.cu", "nrt.ptx"] {
            folder.compile(file, &format!("-arch={arch} {debug}"))?;
        }
        folder.run(&format!("nvlink -arch={arch} wide.cubin nrt.cubin -o linked.cubin"))?;
        assert!(folder.run("cuobjdump -res-usage linked.cubin")?.contains("Function _Z4wide"));
    }
    Ok(())
}
