//! What is measured.

use memsys_workloads::bench::Sizes;

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub work: Work,
    pub sizes: Sizes,
    pub threads: u32,
    pub setting: Setting,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Bulk,
    Churn {
        lanes: u32,
    },
    /// Of a fixed heap.
    Fill {
        bytes: u64,
    },
    /// The same, as device bytes for each byte requested.
    Footprint,
    App(App),
}

#[derive(Clone, Copy, PartialEq)]
pub enum App {
    Ring,
    Strings,
    Scratch,
    Latency,
}

/// The heap that a case starts with.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// With no options.
    Default,
    /// Likewise, and measured beside the other allocators.
    Compared,
    /// Likewise, and reached through `malloc` and `free`.
    Malloc,
    StatsOn,
    /// Starting at the size of the other allocators' heaps, over this.
    Preset {
        divisor: u64,
    },
    /// 90% full of blocks of 64 bytes, packed or with the holes scattered.
    Crowded {
        scattered: bool,
    },
}

impl Case {
    /// What follows its name in each of its rows, and their unit.
    pub fn rows(&self) -> (&'static [&'static str], &'static str) {
        match self.work {
            Work::Bulk if self.setting == Setting::Compared => {
                (&[" alloc", " free", ", first pass"], "M/s")
            }
            Work::Bulk if self.setting == Setting::Default => {
                (&[", alloc", ", free", ", first"], "M/s")
            }
            Work::Bulk => (&[", alloc"], "M/s"),
            Work::Churn { .. } => (&[""], "M pairs/s"),
            Work::Fill { .. } => (&[""], "% of the heap"),
            Work::Footprint => (&[""], "bytes for each byte"),
            Work::App(App::Latency) => (&[""], "ns a pair"),
            Work::App(_) => (&["", ", first pass"], "ms"),
        }
    }
}

const BULK: u32 = 1 << 20;
const CHURN: u32 = 1 << 18;
const CHURNING: Work = Work::Churn { lanes: 32 };
const FILLING: Work = Work::Fill { bytes: 256 << 20 };
const TENTH: Setting = Setting::Preset { divisor: 10 };

const fn fixed(low: u32) -> Sizes {
    spread(low, 0)
}

const fn spread(low: u32, octaves: u32) -> Sizes {
    Sizes { low, octaves, seed: 0 }
}

const MIXED: Sizes = spread(16, 8);

type Entry = (&'static str, Work, Sizes, u32, Setting);

#[rustfmt::skip]
const CASES: &[Entry] = {
    use Setting::*;
    &[
        ("churn 64", CHURNING, fixed(64), CHURN, Compared),
        ("churn mixed", CHURNING, MIXED, CHURN, Compared),
        ("churn 64, one lane", Work::Churn { lanes: 1 }, fixed(64), CHURN, Compared),
        ("bulk 16", Work::Bulk, fixed(16), BULK, Compared),
        ("bulk 64", Work::Bulk, fixed(64), BULK, Compared),
        ("bulk 256", Work::Bulk, fixed(256), BULK, Compared),
        ("bulk 1024", Work::Bulk, fixed(1024), BULK, Compared),
        ("bulk 4096", Work::Bulk, fixed(4096), BULK, Compared),
        ("bulk mixed", Work::Bulk, MIXED, BULK, Compared),
        ("bulk large", Work::Bulk, spread(64 << 10, 4), 1 << 12, Compared),
        ("churn 64 through malloc", CHURNING, fixed(64), CHURN, Malloc),
        ("churn mixed through malloc", CHURNING, MIXED, CHURN, Malloc),
        ("ring", Work::App(App::Ring), spread(16, 6), CHURN, Default),
        ("strings", Work::App(App::Strings), fixed(0), 1 << 22, Default),
        ("scratch", Work::App(App::Scratch), spread(16 << 10, 4), 1 << 22, Default),
        ("latency", Work::App(App::Latency), fixed(64), 1, Default),
        ("fill 64", FILLING, fixed(64), 0, Compared),
        ("fill 1000", FILLING, fixed(1000), 0, Compared),
        ("footprint 129", Work::Footprint, fixed(129), 0, Default),
        ("footprint 4100", Work::Footprint, fixed(4100), 0, Default),
        ("footprint 33k", Work::Footprint, fixed(33 << 10), 0, Default),
        ("footprint 70k", Work::Footprint, fixed(70 << 10), 0, Default),
        ("churn 4096", CHURNING, fixed(4096), CHURN, Default),
        ("bulk 64k", Work::Bulk, fixed(64 << 10), 1 << 16, Default),
        ("bulk 128k", Work::Bulk, fixed(128 << 10), 1 << 16, Default),
        ("churn 64, stats on", CHURNING, fixed(64), CHURN, StatsOn),
        ("churn mixed, stats on", CHURNING, MIXED, CHURN, StatsOn),
        ("churn 64, 90% full", CHURNING, fixed(64), CHURN, Crowded { scattered: false }),
        ("churn 64, 90% full, scattered", CHURNING, fixed(64), CHURN, Crowded { scattered: true }),
        ("churn 64, 2^16 threads", CHURNING, fixed(64), 1 << 16, Default),
        ("churn 64, 2^23 threads", CHURNING, fixed(64), 1 << 23, Default),
        ("bulk 64, 2^16 threads", Work::Bulk, fixed(64), 1 << 16, Default),
        ("bulk 64, 2^23 threads", Work::Bulk, fixed(64), 1 << 23, Default),
        ("churn 64, preset heap", CHURNING, fixed(64), CHURN, Preset { divisor: 1 }),
        ("churn mixed, preset heap", CHURNING, MIXED, CHURN, Preset { divisor: 1 }),
    ]
};

/// Cases that add little to those, and so run only if nothing else has the name asked for.
const ON_REQUEST: &[Entry] = &[
    ("churn 64, tenth of the heap", CHURNING, fixed(64), CHURN, TENTH),
    ("bulk 64, tenth of the heap", Work::Bulk, fixed(64), BULK, TENTH),
    ("churn 64, default heap", CHURNING, fixed(64), CHURN, Setting::Default),
    ("churn mixed, default heap", CHURNING, MIXED, CHURN, Setting::Default),
    ("bulk 4096, default heap", Work::Bulk, fixed(4096), BULK, Setting::Default),
];

/// The cases whose name contains `only`.
pub fn named(only: &str) -> Vec<Case> {
    let case = |&(name, work, sizes, threads, setting): &Entry| Case {
        name,
        work,
        sizes,
        threads,
        setting,
    };
    let of = |all: &[Entry]| Vec::from_iter(all.iter().filter(|it| it.0.contains(only)).map(case));
    Some(of(CASES)).filter(|cases| !cases.is_empty()).unwrap_or_else(|| of(ON_REQUEST))
}
