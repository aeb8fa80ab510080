//! The runtime on a real GPU. The kernels are CUDA C++, which NVRTC compiles when the tests run.

mod captures;
mod containers;
mod destructors;
mod footprint;
mod growth;
mod heap;
mod lifetimes;
mod linking;
mod objects;
mod rig;

use memsys_testkit::{Need, run, tests};

fn main() -> std::process::ExitCode {
    run(tests![Need::cuda();
        heap::a_million_threads_get_disjoint_blocks,
        heap::large_blocks_are_disjoint_from_small_ones,
        heap::runs_that_share_pages_pass_between_any_lanes,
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
        objects::a_partial_warp_counts_objects_that_a_callee_returned,
        objects::counts_are_exact,
        objects::stats_switch_in_stream_order,
        objects::checked_mode_names_each_fault,
        objects::a_thousand_leaks_are_named_and_reset,
        objects::the_host_keeps_a_result_after_its_module_is_dropped,
        objects::a_destructor_outlives_its_dropped_module,
        containers::each_case_passes_under_nvrtc,
        destructors::each_runs_once_in_its_own_module_by_the_next_check,
        destructors::a_query_runs_those_that_wait,
        destructors::they_nest_64_deep_at_once_beside_a_large_frame,
        destructors::they_nest_64_deep_in_a_module_whose_image_is_unknown,
        destructors::a_module_stays_bound_while_one_of_two_attachments_lives,
        destructors::a_crash_after_a_null_names_memory,
        growth::four_gib_appear_in_one_launch_and_are_trimmed,
        growth::four_streams_grow_it_at_once_beside_trims,
        growth::it_grows_whatever_the_host_thread_is_doing,
        growth::a_stalled_host_fails_the_request_and_says_so,
        growth::it_starts_with_200_mib_free_and_reports_a_full_device,
        growth::survivors_keep_a_bounded_footprint,
        growth::shifting_sizes_keep_a_bounded_footprint,
        footprint::mixed_sizes_fill_three_quarters_of_a_fixed_heap,
        footprint::one_size_takes_at_most_1_3_times_its_bytes,
        footprint::a_few_small_blocks_leave_room_for_a_large_one,
        footprint::a_few_small_blocks_after_a_spike_leave_it_to_be_trimmed,
        footprint::only_a_kernel_that_allocates_makes_a_new_heap_grow,
        linking::an_unset_module_gets_null_until_it_is_bound,
        linking::bad_inputs_are_named,
        linking::a_truncated_image_is_refused,
        linking::what_is_of_another_context_is_refused,
        linking::a_linked_kernel_can_fill_an_sm,
        linking::initialising_waits_for_no_other_stream_and_resets_nothing,
        linking::a_graph_replays_a_thousand_times,
        linking::a_runtime_may_be_dropped_before_its_kernels_end,
        captures::nothing_spoils_a_capture,
        captures::a_wait_for_the_context_covers_every_stream_and_a_full_device,
        captures::a_captured_release_happens_once_after_the_graph,
        lifetimes::trims_fail_no_kernel_within_the_limit,
        lifetimes::trim_and_poll_wait_for_no_other_stream,
        lifetimes::a_pause_of_the_process_fails_no_request,
        lifetimes::failures_are_reported_after_a_fork,
        lifetimes::a_device_reset_frees_the_heap_and_allows_another,
    ])
}
