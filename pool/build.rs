//! Compiles the C shim over NVIDIA's header-only NVTX library.

fn main() {
    println!("cargo::rerun-if-changed=nvtx");
    println!("cargo::rerun-if-changed=third_party");
    cc::Build::new().include("third_party").file("nvtx/shim.c").compile("memsys_nvtx");
}
