//! What ptxas makes of the runtime and of its callers, for every GPU that it knows. No GPU is needed.

mod containers;
mod registers;
mod stacks;
mod toolkit;
mod uniformity;

use memsys_testkit::{Need, run, tests};

fn main() -> std::process::ExitCode {
    let architectures = toolkit::architectures().map_err(|error| format!("{error:#}"));
    let need = Need::new("toolkit", architectures.clone().map(drop));
    let mut all = tests![need;
        containers::nvrtc_compiles_every_case,
        containers::they_link_within_launch_bounds,
        registers::a_runtime_with_too_many_registers_for_malloc_does_not_link,
        uniformity::both_cures_make_ptxas_see_that_recursion_diverges,
        uniformity::each_lane_updates_an_address_that_a_callee_gave_it,
        registers::the_runtime_has_no_jump_table,
        registers::kernels_link_within_their_bounds_with_and_without_debugging,
        stacks::frames_are_read_as_cuobjdump_reads_them,
        stacks::only_kernels_that_the_linker_cannot_size_need_anything,
        stacks::fatbins_are_read_however_they_are_compressed,
    ];
    // The two encodings of the instruction, and a GPU for which ptxas does not use it.
    for arch in ["sm_80", "sm_90", "sm_120"] {
        let name = format!("uniformity::cured_recursion_does_not_share_its_stack_pointer::{arch}");
        all.push(need.test(name, move || {
            uniformity::cured_recursion_does_not_share_its_stack_pointer(arch)
        }));
    }
    for arch in architectures.unwrap_or_else(|_| vec!["sm_75".into()]) {
        let other = arch.clone();
        all.push(
            need.test(
                format!("registers::malloc_keeps_what_its_caller_expects::{arch}"),
                move || registers::malloc_keeps_what_its_caller_expects(&arch),
            ),
        );
        all.push(
            need.test(format!("uniformity::recursion_loses_no_collective::{other}"), move || {
                uniformity::recursion_loses_no_collective(&other)
            }),
        );
    }
    run(all)
}
