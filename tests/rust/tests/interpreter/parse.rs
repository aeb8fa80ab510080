//! From the text that LLVM prints to functions of decoded instructions.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::arithmetic::{Operation, Type, operation};
use super::memory::{Memory, Space};

/// A function's first registers. Each of the four has an x, a y and a z.
const SPECIAL: [&str; 4] = ["%tid", "%ctaid", "%ntid", "%nctaid"];
pub const TIMER: usize = 12;
/// The register that holds the local address of the frame.
pub const FRAME: usize = 13;
/// One that stays zero.
const ZERO: usize = 14;

/// A function's address is its number above this, where there is no memory.
pub const CODE: u64 = 1 << 20;

/// A register plus a constant.
#[derive(Clone, Copy)]
pub struct Value(pub usize, pub u64);

/// An offset in the frame, and a size.
pub type Slot = (u64, usize);

pub enum Action {
    Compute(usize, Operation, [Value; 4]),
    /// Registers from the parts of a word, or a word from parts. Each part has so many bits.
    Split(Vec<usize>, u32, Value),
    Join(usize, u32, Vec<Value>),
    Load(Vec<usize>, Type, Space, Value),
    Store(Vec<Value>, Type, Space, Value),
    Atomic(usize, Operation, Type, [Value; 3]),
    /// To one of these labels, by an index.
    Branch(Vec<usize>, Value),
    Call(Value, Option<Slot>, Vec<Slot>),
    Return,
    Trap,
}

pub struct Instruction {
    /// A predicate, and the value with which the instruction runs.
    pub guard: (usize, u64),
    pub action: Action,
    pub text: &'static str,
}

#[derive(Default)]
pub struct Function {
    pub name: &'static str,
    pub result: Option<Slot>,
    pub parameters: Vec<Slot>,
    /// None, if another module has it.
    pub code: Vec<Instruction>,
    pub labels: Vec<usize>,
    pub registers: usize,
    pub frame: usize,
    pub align: usize,
}

/// The functions, and the addresses of those and of the variables.
#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub symbols: HashMap<&'static str, u64>,
}

fn tokens(text: &'static str) -> Vec<&'static str> {
    let mut tokens = Vec::new();
    for line in text.lines().filter_map(|line| line.split("//").next()) {
        for piece in line.split_inclusive(|c: char| " \t,;:(){}[]=+@!".contains(c)) {
            let word = piece.trim_end_matches(|c: char| " \t,;:(){}[]=+@!".contains(c));
            tokens
                .extend([word, piece[word.len()..].trim()].into_iter().filter(|it| !it.is_empty()));
        }
    }
    tokens
}

fn number(word: &str) -> Option<u64> {
    let word = word.trim_end_matches('U');
    match word.split_at_checked(2) {
        Some(("0x" | "0X" | "0f" | "0d", digits)) => u64::from_str_radix(digits, 16).ok(),
        _ => word.parse::<i128>().ok().map(|value| value as u64),
    }
}

/// The name, the type, the bytes and the alignment of a declared variable.
fn variable(words: &[&'static str]) -> Result<(&'static str, Type, usize, usize)> {
    let of = words.iter().find_map(|it| Type::named(it.strip_prefix('.')?)).context("no type")?;
    let after = |mark| words.windows(2).find(|it| it[0] == mark).and_then(|it| number(it[1]));
    let name = words.iter().find(|it| !it.starts_with('.') && number(it).is_none());
    let align = after(".align").filter(|_| !words.contains(&".ptr"));
    let len = of.bytes() * after("[").unwrap_or(1) as usize;
    Ok((name.context("no name")?, of, len, align.map_or(of.bytes(), |align| align as usize)))
}

/// The pieces between the commas that are in no brackets.
fn list<'a>(words: &'a [&'static str]) -> Vec<&'a [&'static str]> {
    let mut depth = 0;
    let pieces = words.split(|word| {
        depth += i32::from("({[".contains(word)) - i32::from(")}]".contains(word));
        *word == "," && depth == 0
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// The pieces of a list in brackets, or else the one piece.
fn inside<'a>(words: &'a [&'static str]) -> Vec<&'a [&'static str]> {
    match words {
        ["{" | "(", inner @ .., "}" | ")"] => list(inner),
        _ => vec![words],
    }
}

impl Program {
    pub fn parse(text: &'static str, memory: &mut Memory) -> Result<Self> {
        let (mut program, tokens) = (Self::default(), tokens(text));
        let is_start = |word: &&str| [".func", ".entry", ".global"].contains(word);
        let mut rest = &tokens[..];
        while let Some(start) = rest.iter().position(is_start) {
            let ends = if rest[start] == ".global" { ";" } else { ";{" };
            let len =
                rest[start..].iter().position(|word| ends.contains(word)).context("no end")?;
            let head;
            (head, rest) = rest[start..].split_at(len);
            match head[0] {
                ".global" => program.global(head, memory).with_context(|| head.join(" "))?,
                _ => rest = program.function(&head[1..], rest, text)?,
            }
        }
        Ok(program)
    }

    fn global(&mut self, words: &[&'static str], memory: &mut Memory) -> Result<()> {
        let (head, values) =
            words.split_at(words.iter().position(|it| *it == "=").unwrap_or(words.len()));
        let (name, of, len, align) = variable(head)?;
        let mut bytes = Vec::new();
        for value in values.get(1..).map(inside).unwrap_or_default() {
            // A mask picks one byte of an address.
            let (value, shift) = match value {
                [mask, "(", inner @ .., ")"] if *mask != "generic" => {
                    (inner, number(mask).context("no mask")?.trailing_zeros())
                }
                _ => (value, 0),
            };
            let terms = value.iter().filter(|it| !["generic", "(", ")", "+"].contains(it));
            let sum: Option<u64> = terms.map(|term| self.constant(term)).sum();
            bytes.extend(&(sum.context("no such symbol")? >> shift).to_le_bytes()[..of.bytes()]);
        }
        bytes.resize(len, 0);
        self.symbols.insert(name, memory.copy_of(&bytes, align));
        Ok(())
    }

    fn constant(&self, word: &str) -> Option<u64> {
        number(word).or_else(|| self.symbols.get(word).copied())
    }

    /// Reads a declaration or a definition, and returns what follows it.
    fn function<'a>(
        &mut self,
        head: &[&'static str],
        rest: &'a [&'static str],
        text: &'static str,
    ) -> Result<&'a [&'static str]> {
        let lists: Vec<_> = head.split(|word| "()".contains(word)).collect();
        let (result, name, parameters) = match lists[..] {
            [[], result, &[name], parameters, ..] => (Some(result), name, parameters),
            [&[name], parameters, ..] => (None, name, parameters),
            _ => bail!("no function: {head:?}"),
        };
        let next = self.functions.len();
        let number = *self.symbols.entry(name).or_insert(CODE + next as u64) - CODE;
        self.functions.resize_with(next.max(number as usize + 1), Function::default);

        let mut body = Body::new(self, name, text);
        body.function.result = result.map(|words| body.declare(words)).transpose()?;
        let parameters = list(parameters).into_iter().map(|words| body.declare(words));
        body.function.parameters = parameters.collect::<Result<_>>()?;
        let rest = if rest[0] == "{" { body.read(rest)? } else { rest };
        self.functions[number as usize] = body.function;
        Ok(rest)
    }
}

/// A function that is being read.
struct Body<'a> {
    program: &'a Program,
    text: &'static str,
    function: Function,
    registers: HashMap<String, usize>,
    slots: HashMap<&'static str, Slot>,
    labels: HashMap<&'static str, usize>,
    tables: HashMap<&'static str, Vec<usize>>,
    /// The bytes of the frame that the open blocks use.
    used: usize,
}

impl<'a> Body<'a> {
    fn new(program: &'a Program, name: &'static str, text: &'static str) -> Self {
        let special =
            SPECIAL.iter().flat_map(|it| ["x", "y", "z"].map(|axis| format!("{it}.{axis}")));
        let others = ["%globaltimer", "frame", "%smid"].map(String::from);
        let registers = special.chain(others).zip(0..).collect();
        let function = Function { name, align: 1, ..Function::default() };
        let (slots, labels, tables) = Default::default();
        Self { program, text, function, registers, slots, labels, tables, used: 0 }
    }

    fn declare(&mut self, words: &[&'static str]) -> Result<Slot> {
        let (name, _, len, align) = variable(words)?;
        let start = self.used.next_multiple_of(align);
        self.used = start + len;
        self.function.frame = self.function.frame.max(self.used);
        self.function.align = self.function.align.max(align);
        self.slots.insert(name, (start as u64, len));
        Ok((start as u64, len))
    }

    fn read<'b>(&mut self, mut rest: &'b [&'static str]) -> Result<&'b [&'static str]> {
        let mut blocks = Vec::new();
        loop {
            let len = match rest {
                ["{", ..] => (blocks.push(self.used), 1).1,
                ["}", ..] => (self.used = blocks.pop().context("no block")?, 1).1,
                [name, ":", next, ..] if ![".callprototype", ".branchtargets"].contains(next) => {
                    let label = self.label(name);
                    self.function.labels[label] = self.function.code.len();
                    2
                }
                _ => {
                    let len = rest.iter().position(|word| *word == ";").context("no end")?;
                    self.statement(&rest[..len]).with_context(|| rest[..len].join(" "))?;
                    len + 1
                }
            };
            rest = &rest[len..];
            if blocks.is_empty() {
                self.function.registers = self.registers.len();
                return Ok(rest);
            }
        }
    }

    fn label(&mut self, name: &'static str) -> usize {
        *self.labels.entry(name).or_insert_with(|| {
            self.function.labels.push(usize::MAX);
            self.function.labels.len() - 1
        })
    }

    fn register(&mut self, name: &str) -> usize {
        let next = self.registers.len();
        *self.registers.entry(name.into()).or_insert(next)
    }

    fn value(&mut self, words: &[&'static str]) -> Result<Value> {
        let (name, offset) = match words {
            [name] | ["[", name, "]"] => (*name, 0),
            ["[", name, "+", offset, "]"] => (*name, number(offset).context("no offset")?),
            _ => bail!("no such operand"),
        };
        let Value(register, constant) = match (self.slots.get(name), self.program.constant(name)) {
            (Some(slot), _) => Value(FRAME, slot.0),
            (_, Some(constant)) => Value(ZERO, constant),
            _ if name.starts_with(|c: char| c == '%' || c.is_ascii_lowercase()) => {
                Value(self.register(name), 0)
            }
            _ => bail!("{name} is no register, symbol or number"),
        };
        Ok(Value(register, constant.wrapping_add(offset)))
    }

    fn values(&mut self, operands: &[&[&'static str]]) -> Result<Vec<Value>> {
        operands.iter().map(|words| self.value(words)).collect()
    }

    fn padded<const N: usize>(&mut self, operands: &[&[&'static str]]) -> Result<[Value; N]> {
        let values = self.values(operands)?;
        Ok(std::array::from_fn(|at| values.get(at).copied().unwrap_or(Value(ZERO, 0))))
    }

    fn targets(&mut self, words: &[&'static str]) -> Vec<usize> {
        inside(words).iter().map(|words| self.register(words[0])).collect()
    }

    fn statement(&mut self, words: &[&'static str]) -> Result<()> {
        let (guard, words) = match words {
            [".reg" | ".pragma", ..] | [_, ":", ".callprototype", ..] => return Ok(()),
            [".param" | ".local", ..] => return self.declare(words).map(drop),
            [name, ":", ".branchtargets", labels @ ..] => {
                let labels = list(labels).iter().map(|label| self.label(label[0])).collect();
                self.tables.insert(name, labels);
                return Ok(());
            }
            ["@", "!", name, rest @ ..] => ((self.register(name), 0), rest),
            ["@", name, rest @ ..] => ((self.register(name), 1), rest),
            _ => ((ZERO, 0), words),
        };
        let parts: Vec<_> = words[0].split('.').collect();
        if let Some(action) = self.action(&parts, &list(&words[1..]))? {
            let from = &self.text[words[0].as_ptr() as usize - self.text.as_ptr() as usize..];
            let text = from.split(';').next().unwrap_or(from);
            self.function.code.push(Instruction { guard, action, text });
        }
        Ok(())
    }

    fn action(&mut self, parts: &[&str], operands: &[&[&'static str]]) -> Result<Option<Action>> {
        let of = parts.last().and_then(|name| Type::named(name)).context("no type");
        let space = match parts {
            _ if parts.contains(&"global") => Space::Global,
            _ if parts.contains(&"local") || parts.contains(&"param") => Space::Local,
            _ => Space::Generic,
        };
        Ok(Some(match (parts[0], operands) {
            ("fence" | "membar" | "nanosleep", _) => return Ok(None),
            // A thread is alone in its warp, and so never comes to these.
            ("match" | "bar", _) => Action::Trap,
            ("activemask", [[to]]) => {
                Action::Compute(self.register(to), Box::new(|_, _| 1), self.padded(&[])?)
            }
            ("ret", _) => Action::Return,
            // LLVM ends what cannot be reached with `exit`.
            ("trap" | "exit", _) => Action::Trap,
            ("bra", [[label]]) => Action::Branch(vec![self.label(label)], Value(ZERO, 0)),
            ("brx", [index, [table]]) => Action::Branch(
                self.tables.get(table).context("no table")?.clone(),
                self.value(index)?,
            ),
            ("call", _) => self.call(operands)?,
            ("ld", [to, from]) => Action::Load(self.targets(to), of?, space, self.value(from)?),
            ("st", [to, from]) => {
                Action::Store(self.values(&inside(from))?, of?, space, self.value(to)?)
            }
            ("atom", [[to], rest @ ..]) => {
                let (of, name) = (of?, &parts[parts.len() - 2..]);
                let update: Operation =
                    match name[0] {
                        "exch" => Box::new(|[_, new, ..], _| new),
                        "cas" => Box::new(move |[old, expected, new, _], _| {
                            if of.integer(old) == of.integer(expected) { new } else { old }
                        }),
                        _ => operation(name)?,
                    };
                Action::Atomic(self.register(to), update, of, self.padded(rest)?)
            }
            ("cvta", [[to], from]) => {
                let mark = if space == Space::Local { super::memory::LOCAL } else { 0 };
                let convert = Box::new(move |[address, ..]: [u64; 4], _: &mut bool| address ^ mark);
                Action::Compute(self.register(to), convert, self.padded(&[from])?)
            }
            ("mov", [to @ ["{", ..], from]) => {
                let to = self.targets(to);
                let bits = of?.bits / to.len() as u32;
                Action::Split(to, bits, self.value(from)?)
            }
            ("mov", [[to], from @ ["{", ..]]) => {
                let from = self.values(&inside(from))?;
                Action::Join(self.register(to), of?.bits / from.len() as u32, from)
            }
            (_, [[to], rest @ ..]) => {
                Action::Compute(self.register(to), operation(parts)?, self.padded(rest)?)
            }
            _ => bail!("no such instruction"),
        }))
    }

    fn call(&mut self, operands: &[&[&'static str]]) -> Result<Action> {
        let slots = |words| inside(words).iter().map(|it| self.slots[it[0]]).collect::<Vec<_>>();
        let (result, callee, arguments) = match operands {
            [result @ ["(", ..], callee, arguments, ..] => (slots(result).pop(), callee, arguments),
            [callee, arguments, ..] => (None, callee, arguments),
            _ => bail!("no callee"),
        };
        let arguments = slots(arguments);
        Ok(Action::Call(self.value(callee)?, result, arguments))
    }
}
