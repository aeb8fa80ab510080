//! The same launches on the CPU, one thread after another. It shows the logic, and is no proof of
//! the GPU code.

use memsys_kernels::layout::MemInfo;
use memsys_kernels::sys::{Place, stand_at};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const UNWRITTEN: u8 = 0xa5;

/// Runs the threads in both directions, since a GPU's order is any.
fn run(launches: impl IntoIterator<Item = Launch>, most_threads: u64, backwards: bool) {
    for (kernel, grid, job) in launches.into_iter().flat_map(|it| it.split(most_threads)) {
        let count = grid.blocks[0] * grid.threads[0];
        for index in 0..count {
            let index = if backwards { count - 1 - index } else { index };
            stand_at(Place { sm: 0, index, count });
            // SAFETY: each test's table and results are vectors that outlive this.
            unsafe { kernel.call(job) };
        }
    }
}

fn offsets_of(rows: &Rows, backwards: bool) -> Vec<u64> {
    let mut offsets = vec![7; rows.count() as usize + 2];
    run(rows.offsets(offsets.as_mut_ptr() as u64), 1024, backwards);
    assert_eq!(offsets.pop(), Some(7));
    offsets
}

/// The first `capacity` items, gathered `skew` bytes from an aligned address.
fn values_of(rows: &Rows, offsets: &[u64], capacity: u64, skew: usize, threads: u64) -> Vec<u8> {
    let len = (capacity * rows.0.item) as usize;
    let mut memory = vec![u128::from_ne_bytes([UNWRITTEN; 16]); len / 16 + 4];
    let values = memory.as_mut_ptr() as u64 + 16 + skew as u64;
    run(rows.gather(offsets.as_ptr() as u64, values, capacity), threads, skew.is_multiple_of(2));
    let (before, rest) = bytemuck::cast_slice::<_, u8>(&memory).split_at(16 + skew);
    assert!(before.iter().chain(&rest[len..]).all(|&byte| byte == UNWRITTEN));
    rest[..len].to_vec()
}

fn running_sums(lengths: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let sums = lengths.into_iter().scan(0u64, |sum, length| {
        *sum = sum.saturating_add(length);
        Some(*sum)
    });
    [0].into_iter().chain(sums).collect()
}

fn noise(len: usize) -> Vec<u8> {
    (0..len as u32).map(|at| memsys_workloads::scatter(at) as u8).collect()
}

fn arrays(records: &[u64], ndim: u64, element: u64) -> Rows {
    let width = 1 + 2 * ndim;
    Rows::of_arrays(records.as_ptr() as u64, 8 * width, records.len() as u64 / width, ndim, element)
}

#[test]
fn offsets_are_right_beside_each_level_of_the_scan() {
    let edges = [32, 64, 1024, 1056, 2048, 32768, 33824, 1 << 20];
    for count in (0..3).chain(edges.into_iter().flat_map(|edge| edge - 1..=edge + 1)) {
        let lengths = (0..count).map(|row| u64::from(memsys_workloads::scatter(row + 1)));
        let records: Vec<_> = lengths.clone().flat_map(|length| [0, length, 0]).collect();
        let offsets = offsets_of(&arrays(&records, 1, 1), count % 2 == 0);
        assert!(offsets == running_sums(lengths), "{count} rows");
    }
}

#[test]
fn a_total_that_is_too_large_does_not_wrap() {
    let records = [[0, 1 << 40, 1 << 40, 0, 0], [0, 1, 5, 0, 0]].repeat(40).concat();
    assert_eq!(offsets_of(&arrays(&records, 2, 1), false)[1..], [u64::MAX; 80]);
}

#[test]
fn values_reach_past_two_to_the_32() {
    // Only the tasks of the last cut and of the rows run, so few of the pages are touched.
    let (long, tail) = ((1u64 << 32) + 100, noise(50));
    let records = [tail.as_ptr() as u64, long, 0, tail.as_ptr() as u64, 50, 1];
    let rows = arrays(&records, 1, 1);
    let offsets = offsets_of(&rows, false);
    assert_eq!(offsets, [0, long, long + 50]);
    let mut values = region::alloc(long as usize + 50, region::Protection::READ_WRITE).unwrap();
    let out = values.as_mut_ptr::<u8>();
    let Launch(kernel, tasks, job) =
        rows.gather(offsets.as_ptr() as u64, out as u64, long + 50).unwrap();
    // SAFETY: the vectors and the mapping outlive this, and the slice lies in the mapping.
    let end = unsafe {
        for index in tasks as u32 - 96..tasks as u32 {
            stand_at(Place { sm: 0, index, count: tasks as u32 });
            kernel.call(job);
        }
        std::slice::from_raw_parts(out.add(1 << 32), 150)
    };
    assert_eq!(end, [&[tail[0]; 100][..], &tail].concat());
}

#[test]
fn a_survey_tells_whether_the_rows_agree() {
    let records = [[0, 4, 3, 9, 0, 0, 0], [0; 7], [0, 0, 8, 1, 0, 0, 0], [0, 2, 3, 5, 0, 0, 0]];
    let rows = arrays(records.as_flattened(), 3, 1);
    let (mut extents, mut shapes) = ([Extents::zeroed(); 3], [7u64; 12]);
    let launch = |kernel, out| Launch(kernel, 4, Job { out, ..rows.job() });
    run([launch(Kernel::Survey, extents.as_mut_ptr() as u64)], 256, false);
    run([launch(Kernel::Shapes, shapes.as_mut_ptr() as u64)], 256, false);
    let found = extents.map(|it| (it.largest, !it.not_least, it.most));
    assert_eq!(found, [(4, 2, 4), (8, 3, 3), (9, 5, 9)]);
    assert_eq!(shapes, [4, 3, 9, 0, 0, 0, 0, 8, 1, 2, 3, 5]);
}

fn length() -> impl Strategy<Value = u64> {
    prop_oneof![4 => Just(0), 12 => 0..70u64, 1 => Just(SPAN), 1 => 0..5 * SPAN]
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn meminfos_are_packed(
        rows in vec((length(), prop_oneof![Just(0), 0..16u64], any::<bool>()), 0..70),
        item in prop::sample::select(vec![1u64, 2, 3, 4, 8, 12, 16, 48]),
        skew in prop::sample::select(vec![0usize, 0, 0, 1, 4]),
        threads in prop::sample::select(vec![256, MOST_THREADS]),
        percent in prop_oneof![Just(100), 0..150u64],
    ) {
        let source = noise(5 * SPAN as usize * 48 + 100);
        let start = |skew| source.as_ptr().align_offset(16) + skew as usize;
        let infos = rows.iter().map(|&(len, skew, _)| {
            let (data, size) = (source[start(skew)..].as_ptr() as u64, len * item + item / 2);
            MemInfo { refct: 1, dtor: 0, dtor_info: 0, data, size }
        });
        let infos: Vec<_> = infos.collect();
        let table = rows.iter().zip(&infos).map(|(&(len, _, is_null), info)| {
            if len == 0 && is_null { 0 } else { &raw const *info as u64 }
        });
        let table: Vec<_> = table.collect();
        let item_bytes = NonZeroU64::new(item).unwrap();
        let packed = Rows::of_meminfos(table.as_ptr() as u64, table.len() as u64, item_bytes);

        let offsets = offsets_of(&packed, skew == 0);
        prop_assert_eq!(&offsets, &running_sums(rows.iter().map(|row| row.0)));
        let capacity = offsets[rows.len()] * percent / 100;
        let bytes = rows.iter().map(|&(len, skew, _)| &source[start(skew)..][..(len * item) as usize]);
        let mut expected = bytes.collect::<Vec<_>>().concat();
        expected.resize((capacity * item) as usize, UNWRITTEN);
        prop_assert!(values_of(&packed, &offsets, capacity, skew, threads) == expected);
    }

    #[test]
    fn views_are_packed_in_c_order(
        views in vec((0..300u64, 0..5u64, 0..4u64, prop::option::of([-40..40i64, -40..40, -40..40])), 0..12),
        element in prop::sample::select(vec![1u64, 4, 8, 16]),
        trailing in prop::option::of((0..5u64, 0..4u64)),
        skew in prop::sample::select(vec![0usize, 0, 2]),
    ) {
        let source = noise(1 << 17);
        let middle = source.as_ptr().align_offset(16) + (1 << 14);
        let (mut records, mut lengths, mut expected) = (vec![], vec![], vec![]);
        for (a, b, c, strides) in views {
            let (b, c) = trailing.unwrap_or((b, c));
            let strides = strides.unwrap_or([b * c, c, 1].map(|step| (step * element) as i64));
            records.extend([source[middle..].as_ptr() as u64, a, b, c]);
            records.extend(strides.map(|stride| stride as u64));
            lengths.push(if trailing.is_some() { a } else { a * b * c });
            for at in 0..a * b * c {
                let steps = [at / (b * c), at / c % b, at % c].into_iter().zip(strides);
                let distance: i64 = steps.map(|(index, stride)| index as i64 * stride).sum();
                expected.extend(&source[(middle as i64 + distance) as usize..][..element as usize]);
            }
        }
        let rows = arrays(&records, 3, element);
        let rows = trailing.map_or(rows, |(b, c)| rows.by_first_axis(b * c * element));
        let offsets = offsets_of(&rows, false);
        prop_assert_eq!(&offsets, &running_sums(lengths));
        let total = offsets[offsets.len() - 1];
        prop_assert!(values_of(&rows, &offsets, total, skew, MOST_THREADS) == expected);
    }
}
