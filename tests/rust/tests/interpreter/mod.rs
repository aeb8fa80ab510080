//! Runs the PTX that rustc made, one thread after another, with a stand-in for the heap.
//!
//! That shows what LLVM made of `core` and `alloc`: the answers, each access's bounds, alignment
//! and state space, the calls' sizes and their depth. It shows nothing of ptxas or of warps.

mod arithmetic;
mod memory;
mod parse;

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Zeroable;
use memsys::cuda::Grid;
use memsys_kernels::layout::{ABI_VERSION, Binding, PANIC_OFFSET, PanicRecord, State};

use self::memory::{LOCAL, Memory, Space, word};
use self::parse::{Action, CODE, FRAME, Function, Program, TIMER, Value};

/// Larger requests fail.
const LARGEST_BLOCK: u64 = 1 << 30;
/// The instructions that a thread may run.
const MOST_STEPS: u64 = 1 << 28;

pub struct Interpreter {
    program: Program,
    machine: Machine,
}

/// All that changes.
#[derive(Default)]
struct Machine {
    memory: Memory,
    mailbox: u64,
    blocks: HashSet<u64>,
    place: [[u32; 3]; 4],
    steps: u64,
    /// Each function's bytes of stack on some GPU, and the most that calls have taken of it.
    frames: HashMap<String, u64>,
    deepest: u64,
}

impl Interpreter {
    pub fn new(ptx: &'static str) -> Result<Self> {
        let mut memory = Memory::default();
        let program = Program::parse(ptx, &mut memory)?;
        let mailbox = memory.copy_of(&[0; PANIC_OFFSET + size_of::<PanicRecord>()], 8);
        let mut state = State::zeroed();
        state.config.mailbox = mailbox;
        let state = memory.copy_of(bytemuck::bytes_of(&state), 128);
        let binding = program.symbols[&*format!("NRT_binding_{ABI_VERSION}")];
        let field = binding + offset_of!(Binding, state) as u64;
        memory.bytes(field, 8, Space::Global)?.copy_from_slice(&state.to_le_bytes());
        Ok(Self { program, machine: Machine { memory, mailbox, ..Machine::default() } })
    }

    pub fn upload(&mut self, bytes: &[u8]) -> u64 {
        self.machine.memory.copy_of(bytes, 256)
    }

    pub fn download(&mut self, address: u64, len: usize) -> Result<&[u8]> {
        Ok(self.machine.memory.bytes(address, len, Space::Global)?)
    }

    pub fn panic_record(&mut self) -> Result<PanicRecord> {
        let address = self.machine.mailbox + PANIC_OFFSET as u64;
        self.download(address, size_of::<PanicRecord>()).map(bytemuck::pod_read_unaligned)
    }

    /// The most stack that a thread of `launch` takes, if functions have these `frames`.
    pub fn stack_of(
        &mut self,
        frames: HashMap<String, u64>,
        launch: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<u64> {
        (self.machine.frames, self.machine.deepest) = (frames, 0);
        launch(self).map(|()| self.machine.deepest)
    }

    /// It fails if the kernel leaves a block behind.
    pub fn launch(&mut self, name: &str, grid: Grid, arguments: &[Vec<u8>]) -> Result<()> {
        let kernel = *self.program.symbols.get(name).context("no such kernel")?;
        let all = |[x, y, z]: [u32; 3]| (0..x * y * z).map(move |n| [n % x, n / x % y, n / x / y]);
        for block in all(grid.blocks) {
            for thread in all(grid.threads) {
                self.machine.place = [thread, block, grid.threads, grid.blocks];
                self.machine.steps = 0;
                self.machine.call(&self.program, kernel, arguments, 0)?;
            }
        }
        ensure!(self.machine.blocks.is_empty(), "{} blocks leaked", self.machine.blocks.len());
        Ok(())
    }
}

impl Machine {
    /// Returns the bytes of the result. The callers have taken `stack` bytes.
    fn call(
        &mut self,
        program: &Program,
        address: u64,
        arguments: &[Vec<u8>],
        stack: u64,
    ) -> Result<Vec<u8>> {
        let function = program.functions.get(address.wrapping_sub(CODE) as usize);
        let function = function.with_context(|| format!("no function at {address:#x}"))?;
        let sizes = function.parameters.iter().map(|slot| slot.1);
        ensure!(sizes.eq(arguments.iter().map(Vec::len)), "{} takes others", function.name);
        let stack = stack + self.frames.get(function.name).unwrap_or(&0);
        self.deepest = self.deepest.max(stack);
        if function.code.is_empty() {
            return self.runtime(function.name, word(&arguments[0]));
        }

        let frame = self.memory.allocate(function.frame, function.align, Space::Local);
        for (&(offset, len), argument) in function.parameters.iter().zip(arguments) {
            self.memory.bytes(frame + offset, len, Space::Generic)?.copy_from_slice(argument);
        }
        let mut registers = Vec::from_iter(self.place.as_flattened().iter().map(|&it| it.into()));
        registers.resize(function.registers, 0);
        registers[FRAME] = frame | LOCAL;
        let (mut next, mut carry) = (0, false);
        while next < function.code.len() {
            let at = next;
            let step = self.step(program, function, at, &mut registers, &mut carry, stack);
            next =
                step.with_context(|| format!("{}: {}", function.name, function.code[at].text))?;
        }
        let (offset, len) = function.result.unwrap_or_default();
        let result = self.memory.bytes(frame + offset, len, Space::Generic)?.to_vec();
        self.memory.free(frame);
        Ok(result)
    }

    /// The stand-in for `nrt.ptx`, whose first stages always finish the job.
    fn runtime(&mut self, name: &str, first: u64) -> Result<Vec<u8>> {
        match name {
            "NRT_stage_allocate" if first > LARGEST_BLOCK => Ok(vec![0; 8]),
            "NRT_stage_allocate" => {
                let block = self.memory.allocate(first as usize, 16, Space::Global);
                self.blocks.insert(block);
                Ok(block.to_le_bytes().into())
            }
            "NRT_stage_free" => {
                ensure!(self.blocks.remove(&first), "{first:#x} is no live block");
                self.memory.free(first);
                Ok(vec![0; 4])
            }
            _ => bail!("{name} is not defined"),
        }
    }

    /// Runs the instruction `at`, and returns the next.
    #[inline]
    fn step(
        &mut self,
        program: &Program,
        function: &Function,
        at: usize,
        registers: &mut [u64],
        carry: &mut bool,
        stack: u64,
    ) -> Result<usize> {
        let instruction = &function.code[at];
        self.steps += 1;
        ensure!(self.steps < MOST_STEPS, "the thread does not end");
        // A microsecond for each, so that a wait for another thread soon times out.
        registers[TIMER] = self.steps * 1000;
        if registers[instruction.guard.0] & 1 != instruction.guard.1 {
            return Ok(at + 1);
        }
        let read = |Value(register, constant)| registers[register].wrapping_add(constant);
        match &instruction.action {
            Action::Compute(to, operation, [a, b, c, d]) => {
                registers[*to] = operation([read(*a), read(*b), read(*c), read(*d)], carry)
            }
            Action::Split(to, bits, from) => {
                let whole = read(*from);
                (0..).zip(to).for_each(|(part, &to)| registers[to] = whole >> (part * bits));
            }
            Action::Join(to, bits, from) => {
                let join = |whole, &part| whole << bits | read(part) & ((1 << bits) - 1);
                registers[*to] = from.iter().rfold(0, join);
            }
            Action::Load(to, of, space, from) => {
                let bytes = self.memory.access(read(*from), to.len() * of.bytes(), *space)?;
                for (&to, bytes) in to.iter().zip(bytes.chunks(of.bytes())) {
                    registers[to] = of.integer(word(bytes)) as u64;
                }
            }
            Action::Store(from, of, space, to) => {
                let bytes = self.memory.access(read(*to), from.len() * of.bytes(), *space)?;
                for (&from, bytes) in from.iter().zip(bytes.chunks_mut(of.bytes())) {
                    bytes.copy_from_slice(&read(from).to_le_bytes()[..of.bytes()]);
                }
            }
            Action::Atomic(to, update, of, [address, b, c]) => {
                // A GPU has no atomics on a thread's own memory.
                let bytes = self.memory.access(read(*address), of.bytes(), Space::Global)?;
                let (old, new) = (word(bytes), update([word(bytes), read(*b), read(*c), 0], carry));
                bytes.copy_from_slice(&new.to_le_bytes()[..of.bytes()]);
                registers[*to] = old;
            }
            Action::Branch(labels, index) => {
                let label = labels.get(read(*index) as u32 as usize).context("no such target")?;
                return Ok(function.labels[*label]);
            }
            Action::Call(callee, result, arguments) => {
                let frame = registers[FRAME];
                let copy = |&(offset, len): &(u64, usize)| {
                    self.memory.bytes(frame + offset, len, Space::Local).map(|it| it.to_vec())
                };
                let arguments = arguments.iter().map(copy).collect::<Result<Vec<_>>>()?;
                let bytes = self.call(program, read(*callee), &arguments, stack)?;
                let (offset, len) = result.unwrap_or_default();
                ensure!(bytes.len() == len, "the callee returned {} bytes", bytes.len());
                self.memory.bytes(frame + offset, len, Space::Local)?.copy_from_slice(&bytes);
            }
            Action::Return => return Ok(usize::MAX),
            Action::Trap => bail!("trap"),
        }
        Ok(at + 1)
    }
}
