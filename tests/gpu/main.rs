//! The runtime on a real GPU. The kernels are CUDA C++, which NVRTC compiles when the tests run.

mod growth;
mod heap;
mod linking;
mod objects;
mod rig;

use memsys_testkit::{Need, run, tests};

fn main() -> std::process::ExitCode {
    run(tests![Need::cuda();
        heap::a_million_threads_get_disjoint_blocks,
        heap::large_blocks_are_disjoint_from_small_ones,
        heap::partial_and_divergent_warps_are_served,
        heap::blocks_cross_streams_and_modules,
        heap::two_contexts_have_two_heaps,
        heap::a_full_heap_recovers_for_any_size,
        heap::a_request_that_can_never_fit_grows_nothing,
        heap::eight_mib_serve_mixed_sizes_from_every_sm,
        heap::rust_collections_work,
        heap::a_soak_of_ten_billion_operations_loses_nothing,
        objects::every_symbol_keeps_the_contract,
        objects::many_owners_destroy_an_object_once,
        objects::counts_are_exact,
        objects::stats_switch_in_stream_order,
        objects::checked_mode_names_each_fault,
        objects::a_thousand_leaks_are_named_and_reset,
        objects::the_host_keeps_a_result_after_its_module_is_dropped,
        objects::a_destructor_outlives_its_dropped_module,
        growth::four_gib_appear_in_one_launch_and_are_trimmed,
        growth::four_streams_grow_it_at_once_beside_trims,
        growth::it_grows_whatever_the_host_thread_is_doing,
        growth::a_stalled_host_fails_the_request_and_says_so,
        growth::it_starts_with_200_mib_free_and_reports_a_full_device,
        growth::survivors_keep_a_bounded_footprint,
        growth::shifting_sizes_keep_a_bounded_footprint,
        linking::an_unset_module_gets_null_until_it_is_bound,
        linking::bad_inputs_are_named,
        linking::a_linked_kernel_can_fill_an_sm,
        linking::initialising_waits_for_no_other_stream_and_resets_nothing,
        linking::a_graph_replays_a_thousand_times,
        linking::a_runtime_may_be_dropped_before_its_kernels_end,
    ])
}
