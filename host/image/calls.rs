//! A cubin's call graph, and the stack that it needs where the linker gave up.
//!
//! The linker adds up the frames of each kernel's calls, unless it meets a cycle. Then the kernel
//! gets the context's stack limit, 1 KiB, however large its frames are. A destructor that drops
//! another object makes a cycle for every kernel of its module that drops any.

use std::collections::{BTreeMap, BTreeSet};

use object::{Object, ObjectSection, ObjectSymbol, SymbolIndex};

use super::{records, word};

/// The runtime's one function that calls destructors.
const DESTROYER: &str = "NRT_stage_destroy_last";

/// In `.nv.info`: two records that hold a symbol and a size.
const FRAME_SIZE: u8 = 0x11;
const STACK_SIZE: u8 = 0x12;

/// In `.nv.callgraph`: the marks before the direct calls, before the functions whose address is
/// taken with their prototypes, and before the callers of each prototype.
const CALLS: i32 = -1;
const TARGETS: i32 = -2;
const INDIRECT_CALLS: i32 = -3;

/// How the name starts of a function that `memsys-build` compiled.
const RUST: &str = "_R";

/// Rust's own library recurses, to sort and to walk a tree, about as deep as the logarithm of the
/// length. So a function of Rust that calls itself gets this many more frames, up to these bytes.
const RUST_LEVELS: u64 = 15;
const MOST_FOR_RUST_LEVELS: u64 = 16 << 10;

/// How deep destructors can nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Levels {
    /// As deep as the data goes. The stack is sized for [`Levels::PROMISED`].
    Any,
    /// No destructor comes twice in a chain, as when each is for one of numba's types.
    EachOnce,
}

impl Levels {
    /// How deep destructors may nest with no setting.
    pub const PROMISED: u64 = 64;
}

/// The bytes of stack for the kernels that the linker could not size, of those that use the runtime
/// or are written in Rust. There the panic handler alone makes a cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StackNeed {
    /// For those whose only cycle is through destructors.
    pub bounded: u64,
    /// For those with recursion of their own, when it goes round once, or in Rust 16 times. Zero if
    /// there are none.
    pub recursive: u64,
}

impl StackNeed {
    pub(super) fn max(self, other: Self) -> Self {
        let (bounded, recursive) =
            (self.bounded.max(other.bounded), self.recursive.max(other.recursive));
        Self { bounded, recursive }
    }
}

/// What a function and its callees take, apart from destructors.
#[derive(Clone, Copy, Default)]
struct Depth {
    deepest: u64,
    /// The frames down to the call of a destructor, if it can make one.
    to_destructor: Option<u64>,
    recursive: bool,
    is_ours: bool,
}

impl Depth {
    fn max(self, other: Self) -> Self {
        Self {
            deepest: self.deepest.max(other.deepest),
            to_destructor: self.to_destructor.max(other.to_destructor),
            recursive: self.recursive || other.recursive,
            is_ours: self.is_ours || other.is_ours,
        }
    }
}

/// Functions are known by their symbols' indexes.
#[derive(Default)]
struct Graph {
    frames: BTreeMap<u32, u64>,
    callees: BTreeMap<u32, BTreeSet<u32>>,
    runtime: BTreeSet<u32>,
    rust: BTreeSet<u32>,
    /// Those that call themselves by name.
    self_callers: BTreeSet<u32>,
    destroyer: u32,
    destructors: BTreeSet<u32>,
    unsized_kernels: Vec<u32>,
    depths: BTreeMap<u32, Depth>,
}

pub(super) fn stack_need(cubin: &[u8], levels: Levels) -> Option<StackNeed> {
    let mut graph = Graph::read(cubin)?;
    let (kernels, destructors) = (graph.unsized_kernels.clone(), graph.destructors.clone());
    let each = destructors.iter().map(|&at| graph.depth(at)).fold(Depth::default(), Depth::max);
    let levels = match levels {
        Levels::Any => Levels::PROMISED,
        Levels::EachOnce => Levels::PROMISED.min(destructors.len() as u64),
    };
    let nested = levels.saturating_sub(1) * each.to_destructor.unwrap_or(0) + each.deepest;
    let need = |depth: Depth| {
        let bytes = depth.deepest.max(depth.to_destructor.map_or(0, |above| above + nested));
        // With no cycle through destructors, the linker gave up over something of the program's.
        let nests = depth.to_destructor.is_some() && each.to_destructor.is_some();
        match depth.recursive || each.recursive || !nests {
            true => StackNeed { bounded: 0, recursive: bytes },
            false => StackNeed { bounded: bytes, recursive: 0 },
        }
    };
    let ours = kernels.iter().map(|&at| graph.depth(at)).filter(|depth| depth.is_ours);
    Some(ours.map(need).fold(StackNeed::default(), StackNeed::max))
}

/// The machine code of each function of `cubin` that can come to call itself, other than through a
/// destructor. The cubin need not be linked.
pub(crate) fn recursive_code(cubin: &[u8]) -> Option<Vec<&[u8]>> {
    let file = object::File::parse(cubin).ok()?;
    let destroyer = file.symbol_by_name(DESTROYER).map_or(0, |it| it.index().0 as u32);
    let mut graph = Graph { destroyer, ..Graph::default() };
    graph.read_calls(file.section_by_name(".nv.callgraph")?.data().ok()?)?;
    let code = |&at: &u32| {
        let symbol = file.symbol_by_index(SymbolIndex(at as usize)).ok()?;
        file.section_by_index(symbol.section_index()?).ok()?.data().ok()
    };
    graph.callees.keys().filter(|&&at| graph.reaches_itself(at)).map(code).collect()
}

impl Graph {
    fn read(cubin: &[u8]) -> Option<Self> {
        let file = object::File::parse(cubin).ok()?;
        let index = |symbol: object::Symbol<'_, '_>| symbol.index().0 as u32;
        let named = |start| {
            let found = file.symbols().filter(|it| it.name().is_ok_and(|it| it.starts_with(start)));
            found.map(index).collect()
        };
        let mut graph = Self {
            runtime: named("NRT_"),
            rust: named(RUST),
            destroyer: index(file.symbol_by_name(DESTROYER)?),
            ..Self::default()
        };
        graph.read_sizes(file.section_by_name(".nv.info")?.data().ok()?)?;
        graph.read_calls(file.section_by_name(".nv.callgraph")?.data().ok()?)?;
        Some(graph)
    }

    fn read_sizes(&mut self, section: &[u8]) -> Option<()> {
        for (attribute, value) in records(section)? {
            match (attribute, word(value, 0).zip(word(value, 4))) {
                (FRAME_SIZE, Some((at, bytes))) => _ = self.frames.insert(at, bytes.into()),
                (STACK_SIZE, Some((at, u32::MAX))) => self.unsized_kernels.push(at),
                _ => {}
            }
        }
        Some(())
    }

    fn read_calls(&mut self, records: &[u8]) -> Option<()> {
        let (mut part, mut targets) = (0, BTreeMap::<u32, BTreeSet<u32>>::new());
        for record in records.chunks_exact(8) {
            match (word(record, 0)?, word(record, 4)?, part) {
                (0, mark, _) => part = mark as i32,
                (caller, callee, CALLS) => {
                    self.callees.entry(caller).or_default().insert(callee);
                    self.self_callers.extend((caller == callee).then_some(caller));
                }
                (target, prototype, TARGETS) => {
                    _ = targets.entry(prototype).or_default().insert(target)
                }
                (caller, prototype, INDIRECT_CALLS) => {
                    let callees = match caller == self.destroyer {
                        true => &mut self.destructors,
                        false => self.callees.entry(caller).or_default(),
                    };
                    callees.extend(targets.get(&prototype).into_iter().flatten());
                }
                _ => {}
            }
        }
        Some(())
    }

    fn reaches_itself(&self, at: u32) -> bool {
        let (mut reached, mut callers) = (BTreeSet::new(), vec![at]);
        while let Some(caller) = callers.pop() {
            let callees = self.callees.get(&caller).into_iter().flatten();
            callers.extend(callees.filter(|&&callee| reached.insert(callee)));
        }
        reached.contains(&at)
    }

    /// The recursion here is as deep as the device's longest chain of distinct functions.
    fn depth(&mut self, at: u32) -> Depth {
        if let Some(&known) = self.depths.get(&at) {
            return known;
        }
        // A callee that comes back here finds this.
        self.depths.insert(at, Depth { recursive: true, ..Depth::default() });
        let own = Depth {
            to_destructor: (at == self.destroyer).then_some(0),
            is_ours: self.runtime.contains(&at) || self.rust.contains(&at),
            ..Depth::default()
        };
        let callees = self.callees.get(&at).cloned().unwrap_or_default();
        let mut depth = callees.into_iter().map(|callee| self.depth(callee)).fold(own, Depth::max);
        let mut frame = self.frames.get(&at).copied().unwrap_or(0);
        if self.rust.contains(&at) && self.self_callers.contains(&at) {
            frame += MOST_FOR_RUST_LEVELS.min(frame * RUST_LEVELS);
        }
        depth.deepest += frame;
        depth.to_destructor = depth.to_destructor.map(|below| below + frame);
        self.depths.insert(at, depth);
        depth
    }
}
