fn main() {
    memsys_build::Kernels::new(".").compile("kernels.ptx");
}
