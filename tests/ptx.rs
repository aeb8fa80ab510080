//! The generated PTX says what the source means.

use std::collections::BTreeSet;

use memsys::files::{CONTROL_PTX, HEADER, MALLOC_PTX, NRT_PTX};
use memsys::internal::RAGGED_PTX;
use regex_lite::Regex;

fn matches<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

fn defined<'a>(kind: &str, ptx: &'a str) -> BTreeSet<&'a str> {
    matches(&format!(r"\.visible \.{kind} +(?:\(.*?\) )?(\w+)\("), ptx).into_iter().collect()
}

/// The fences and the atomics of a function, in order.
fn orderings(name: &str) -> Vec<&'static str> {
    let body =
        matches(&format!(r"(?ms)^\.visible \.func[^;{{\n]* {name}\([^;{{]*\{{(.*?)^\}}"), NRT_PTX);
    matches(r"\b((?:fence|atom|red|ld\.acquire)\.[\w.]+)", body[0])
}

#[test]
fn nrt_defines_every_symbol_of_the_contract() {
    let contract = "Allocate Allocate_External Free incref decref dealloc MemInfo_init MemInfo_new \
        MemInfo_alloc MemInfo_alloc_aligned MemInfo_alloc_dtor MemInfo_alloc_safe \
        MemInfo_alloc_safe_aligned MemInfo_alloc_dtor_safe MemInfo_new_varsize \
        MemInfo_new_varsize_dtor MemInfo_varsize_alloc MemInfo_varsize_realloc \
        MemInfo_varsize_free MemInfo_data_fast MemInfo_call_dtor MemInfo_destroy";
    let functions = defined("func", NRT_PTX);
    for name in contract.split_whitespace().map(|name| format!("NRT_{name}")) {
        assert!(functions.contains(&*name) && HEADER.contains(&format!(" {name}(")), "{name}");
    }
    assert!(functions.iter().all(|name| name.starts_with("NRT_")));
    assert_eq!(
        defined("entry", NRT_PTX),
        ["NRT_MemInfo_release", "NRT_MemSys_set", "NRT_stage_drain"].into()
    );
    assert_eq!(
        defined("func", MALLOC_PTX),
        ["__cuda_syscall_aligned_malloc", "free", "malloc"].into()
    );
}

#[test]
fn the_control_module_has_its_kernels() {
    let contract = "set init enable_stats disable_stats stats_enabled read read_alloc read_free \
        read_mi_alloc read_mi_free print";
    let kernels = defined("entry", CONTROL_PTX);
    for name in contract.split_whitespace() {
        assert!(kernels.contains(&*format!("NRT_MemSys_{name}")), "{name}");
    }
}

#[test]
fn the_kernels_that_pack_rows_need_no_linking() {
    let names = memsys_kernels::ragged::Kernel::ALL.iter().map(|kernel| kernel.name());
    assert_eq!(defined("entry", RAGGED_PTX), names.collect());
    assert!(!RAGGED_PTX.contains(".extern"));
}

#[test]
fn nothing_calls_cudas_malloc() {
    let imports = |ptx| matches(r"\.extern \.func +(?:\(.*?\) )?(\w+)", ptx);
    assert_eq!(imports(NRT_PTX), [""; 0]);
    assert_eq!(imports(CONTROL_PTX), ["vprintf"]);
    assert!(imports(MALLOC_PTX).iter().all(|name| name.starts_with("NRT_")));
}

#[test]
fn every_atomic_states_its_order_and_the_gpu_scope() {
    let explicit = Regex::new(r"^\w+\.(relaxed|acquire|release|acq_rel)\.gpu\b").unwrap();
    for text in [NRT_PTX, CONTROL_PTX, HEADER] {
        let atomics = matches(r"\b((?:atom|red|fence|membar)\.[\w.]+) ?[ ;\[]", text);
        assert!(atomics.len() > 10);
        // Only the mailbox, in host memory, needs the system's scope.
        let others: Vec<_> = atomics.iter().filter(|atomic| !explicit.is_match(atomic)).collect();
        assert_eq!(others, vec![&"fence.acq_rel.sys"; usize::from(text == NRT_PTX)]);
        let system = matches(r"(\w+\.\w+)\.sys\b", text);
        assert!(
            system
                .iter()
                .all(|access| ["ld.acquire", "st.release", "fence.acq_rel"].contains(access))
        );
    }
}

#[test]
fn claiming_acquires_and_freeing_releases() {
    let count = |all: &[&str], prefix| all.iter().filter(|one| one.starts_with(prefix)).count();
    // Each is compiled for a whole warp, a lone lane and any other set.
    let (claim, free) = (orderings("NRT_stage_allocate"), orderings("NRT_stage_free"));
    assert_eq!(count(&claim, "atom.acquire.gpu.global.add"), 3);
    assert_eq!(count(&claim, "atom.acquire.gpu.global.or"), 3);
    assert_eq!((free[0], count(&free, "fence.acq_rel.gpu")), ("fence.acq_rel.gpu", 3));
}

#[test]
fn a_count_goes_up_relaxed_down_with_release_and_to_zero_with_acquire() {
    assert_eq!(orderings("NRT_incref").pop(), Some("red.relaxed.gpu.global.add.u64"));
    assert_eq!(orderings("NRT_decref"), ["atom.release.gpu.global.add.u64"]);
    assert_eq!(orderings("NRT_stage_destroy")[0], "ld.acquire.gpu.global.u64");
}

/// With such a mask, ptxas 13.0 lets ballots lose votes in a divergent warp.
#[test]
fn no_collective_takes_its_mask_straight_from_activemask() {
    for function in NRT_PTX.split("\n}\n").chain(HEADER.split("asm volatile")) {
        // The one that asks for a predicate comes straight after, and shows when masks are unsafe.
        let masks = matches(r"\.sync\b[^;|]*?\W(\w+);", function);
        let direct = matches(r"activemask\.b32 \W?(\w+)", function);
        assert!(!masks.iter().any(|mask| direct.contains(mask)), "{}", &function[..100]);
    }
    assert!(!HEADER.contains("_sync(") && !HEADER.contains("__syncwarp"));
    assert!(NRT_PTX.contains("activemask"));
}

#[test]
fn the_portable_form_needs_no_recent_assembler() {
    assert!(NRT_PTX.contains(".local_maxnreg 32"));
    let portable = memsys::internal::portable(NRT_PTX);
    assert!(
        portable.contains(".version 7.0\n.target sm_75") && !portable.contains("local_maxnreg")
    );
}
