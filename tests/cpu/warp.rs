//! A warp of 32 lanes on one thread, each a coroutine.
//!
//! A seed decides whose turn it is, and which of the lanes at one place arrive together. A collective
//! waits as on a GPU, and lanes that would wait for ever fail the test.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ptr::null;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use memsys_kernels::sys::{Lanes, stand_for};
use memsys_workloads::scatter;

/// What a lane gets from one that took no part.
const POISON: u64 = 0xdead_beef_dead_beef;

const STACK_BYTES: usize = 256 << 10;

type Answer = [u64; 32];

/// Why a lane has ended its turn.
#[derive(Clone, Debug)]
enum Wait {
    /// For the lanes that have the same chain of calls.
    Active(Vec<usize>),
    Exchange(&'static str, u32, u64),
    Pause,
}

enum State {
    Ready(Box<Answer>),
    Waiting(Wait),
    Ended,
}

thread_local! {
    static TURN: Cell<(u32, *const Yielder<Answer, Wait>)> = const { Cell::new((0, null())) };
}

struct Current;

impl Current {
    fn wait(wait: Wait) -> Answer {
        let turn = TURN.get();
        // SAFETY: only a lane's coroutine calls this, and it has set its own yielder.
        let answer = unsafe { &*turn.1 }.suspend(wait);
        TURN.set(turn);
        answer
    }
}

impl Lanes for Current {
    fn lane(&self) -> u32 {
        TURN.get().0
    }

    fn active(&self) -> u32 {
        let mut calls = Vec::new();
        backtrace::trace(|frame| {
            calls.push(frame.ip() as usize);
            true
        });
        Self::wait(Wait::Active(calls))[0] as u32
    }

    fn exchange(&self, operation: &'static str, lanes: u32, value: u64) -> Answer {
        assert!(lanes >> self.lane() & 1 != 0, "lane {} is not in {lanes:#x}", self.lane());
        Self::wait(Wait::Exchange(operation, lanes, value))
    }

    fn pause(&self) {
        Self::wait(Wait::Pause);
    }
}

fn members(lanes: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| lanes >> lane & 1 != 0)
}

struct Scheduler {
    states: [State; 32],
    random: u32,
    /// Whether lanes at one place may arrive in parts.
    splits: bool,
}

impl Scheduler {
    fn random(&mut self) -> u32 {
        self.random = scatter(self.random.wrapping_add(1));
        self.random
    }

    fn release(&mut self, lanes: u32, answer: Answer) {
        members(lanes).for_each(|lane| self.states[lane] = State::Ready(answer.into()));
    }

    /// Ends a collective if all its lanes have come.
    fn try_exchange(&mut self, operation: &str, lanes: u32) {
        let mut values = [POISON; 32];
        for lane in members(lanes) {
            match self.states[lane] {
                State::Waiting(Wait::Exchange(theirs, mask, value))
                    if (theirs, mask) == (operation, lanes) =>
                {
                    values[lane] = value;
                }
                _ => return,
            }
        }
        self.release(lanes, values);
    }

    /// Lets the lanes at some places go on, now that no other can come there.
    fn gather(&mut self) {
        let (mut places, mut paused) = (BTreeMap::<_, u32>::new(), 0);
        for (lane, state) in self.states.iter().enumerate() {
            match state {
                State::Waiting(Wait::Active(calls)) => {
                    *places.entry(calls.clone()).or_default() |= 1 << lane;
                }
                State::Waiting(Wait::Pause) => paused |= 1 << lane,
                _ => {}
            }
        }
        if places.is_empty() {
            std::thread::yield_now();
        }
        for lanes in places.into_values() {
            let part =
                if self.splits && self.random().is_multiple_of(4) { self.random() } else { 0 };
            for lanes in [lanes & part, lanes & !part] {
                self.release(lanes, [lanes.into(); 32]);
            }
        }
        self.release(paused, [POISON; 32]);
    }

    fn next_turn(&mut self) -> Option<(usize, Answer)> {
        let start = self.random() as usize % 32;
        (start..32).chain(0..start).find_map(|lane| match &self.states[lane] {
            State::Ready(answer) => Some((lane, **answer)),
            _ => None,
        })
    }
}

/// Runs `work` on each of `lanes`, and returns their results in order. With an odd seed, lanes that
/// have come to one place sometimes go on in two parts.
pub fn run<T>(seed: u32, lanes: u32, work: impl Fn(u32) -> T) -> Vec<T> {
    let results: [Cell<Option<T>>; 32] = Default::default();
    let body = |lane: u32| results[lane as usize].set(Some(work(lane)));
    let start = |lane, yielder: &Yielder<Answer, Wait>| {
        TURN.set((lane, yielder));
        body(lane);
    };
    let mut coroutines: BTreeMap<_, _> = members(lanes)
        .map(|lane| {
            let (stack, start) = (DefaultStack::new(STACK_BYTES).unwrap(), &start);
            let entry = move |yielder: &Yielder<_, _>, _| start(lane as u32, yielder);
            // SAFETY: it is dropped before all that it borrows.
            (lane, unsafe { Coroutine::with_stack_unchecked(stack, entry) })
        })
        .collect();
    let states = std::array::from_fn(|_| State::Ended);
    let mut warp = Scheduler { states, random: seed, splits: seed % 2 == 1 };
    warp.release(lanes, [POISON; 32]);

    stand_for(Some(&Current));
    while let Some((lane, answer)) = warp.next_turn().or_else(|| {
        warp.gather();
        warp.next_turn()
    }) {
        warp.states[lane] = match coroutines.get_mut(&lane).unwrap().resume(answer) {
            CoroutineResult::Yield(wait) => State::Waiting(wait),
            CoroutineResult::Return(()) => State::Ended,
        };
        if let State::Waiting(Wait::Exchange(operation, lanes, _)) = warp.states[lane] {
            warp.try_exchange(operation, lanes);
        }
    }
    stand_for(None);
    for (lane, state) in warp.states.iter().enumerate() {
        if let State::Waiting(wait) = state {
            // To drop one would unwind through C functions.
            std::mem::forget(coroutines);
            panic!("seed {seed}: lane {lane} of {lanes:#x} waits for ever at {wait:x?}");
        }
    }
    results.iter().filter_map(Cell::take).collect()
}

#[test]
fn lanes_arrive_together_where_they_are_at_one_place() {
    #[inline(never)]
    fn elsewhere() -> u32 {
        !Current.active()
    }
    let masks = run(0, 0xf7, |lane| if lane < 4 { Current.active() } else { elsewhere() });
    assert_eq!(masks, [7, 7, 7, !0xf0, !0xf0, !0xf0, !0xf0]);
}

#[test]
#[should_panic = "waits for ever"]
fn a_collective_that_a_lane_skips_fails() {
    run(0, 0b11, |lane| (lane == 0).then(|| Current.exchange("vote", 0b11, 0)));
}
