//! The instructions that only compute. A register is 64 bits, of which a type uses the low ones.

use std::cmp::Ordering::{Equal, Greater, Less};

use anyhow::{Result, bail};

/// From the operands and the carry flag to the result.
pub type Operation = Box<dyn Fn([u64; 4], &mut bool) -> u64 + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    kind: char,
    pub bits: u32,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix(['b', 'u', 's', 'f']) {
            Some(bits @ ("8" | "16" | "32" | "64")) => {
                Some(Self { kind: name.chars().next()?, bits: bits.parse().ok()? })
            }
            _ => (name == "pred").then_some(Self { kind: 'b', bits: 1 }),
        }
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn integer(self, word: u64) -> i128 {
        let above = 64 - self.bits;
        match self.kind {
            's' => ((word << above) as i64 >> above).into(),
            _ => (word & self.mask()).into(),
        }
    }

    fn float(self, word: u64) -> f64 {
        if self.bits == 32 { f32::from_bits(word as u32).into() } else { f64::from_bits(word) }
    }

    /// For the basic operations, rounding to double and then to single is the same as once.
    fn of_float(self, value: f64) -> u64 {
        if self.bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
    }
}

/// The instruction whose dotted name has these `parts`.
pub fn operation(parts: &[&str]) -> Result<Operation> {
    let types: Vec<_> = parts.iter().filter_map(|part| Type::named(part)).collect();
    let words: Vec<_> = parts.iter().copied().filter(|it| Type::named(it).is_none()).collect();
    let found = match (&words[..], &types[..]) {
        (["mov"], [_]) => Some(pure(|[a, ..]| a)),
        (["selp"], [_]) => Some(pure(|[a, b, c, _]| if c & 1 == 1 { a } else { b })),
        (["setp", test], &[of]) => comparison(test, of),
        (["cvt", how @ ..], &[to, from]) => conversion(how, to, from),
        (_, &[of @ Type { kind: 'f', .. }]) => on_floats(&words, of),
        (_, &[of]) => on_integers(&words, of),
        _ => None,
    };
    let Some(found) = found else { bail!("no such instruction") };
    Ok(found)
}

fn pure(function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Operation {
    Box::new(move |operands, _| function(operands))
}

fn comparison(test: &str, of: Type) -> Option<Operation> {
    let (test, if_unordered) = match test.strip_suffix('u') {
        Some(ordered) => (ordered, true),
        None => (test, test == "nan"),
    };
    let wanted: &[_] = match test {
        "eq" => &[Equal],
        "ne" => &[Less, Greater],
        "lt" => &[Less],
        "le" => &[Less, Equal],
        "gt" => &[Greater],
        "ge" => &[Greater, Equal],
        "num" => &[Less, Equal, Greater],
        "nan" => &[],
        _ => return None,
    };
    Some(pure(move |[a, b, ..]| {
        let order = match of.kind {
            'f' => of.float(a).partial_cmp(&of.float(b)),
            _ => Some(of.integer(a).cmp(&of.integer(b))),
        };
        order.map_or(if_unordered, |order| wanted.contains(&order)).into()
    }))
}

fn conversion(how: &[&str], to: Type, from: Type) -> Option<Operation> {
    let round: fn(f64) -> f64 = match how {
        [] | ["rn"] => |x| x,
        ["rzi"] => f64::trunc,
        ["rmi"] => f64::floor,
        ["rpi"] => f64::ceil,
        ["rni"] => f64::round_ties_even,
        _ => return None,
    };
    let least = if to.kind == 's' { -1 << (to.bits - 1) } else { 0 };
    Some(pure(move |[a, ..]| match (to.kind, from.kind) {
        ('f', 'f') => to.of_float(round(from.float(a))),
        ('f', _) if to.bits == 32 => (from.integer(a) as f32).to_bits().into(),
        ('f', _) => (from.integer(a) as f64).to_bits(),
        // PTX gives zero for a NaN only from single precision to a narrow integer.
        (_, 'f') if from.float(a).is_nan() && to.bits.max(from.bits) == 64 => 1 << (to.bits - 1),
        (_, 'f') => (round(from.float(a)) as i128).clamp(least, least + to.mask() as i128) as u64,
        _ => to.integer(from.integer(a) as u64) as u64,
    }))
}

fn on_floats(words: &[&str], of: Type) -> Option<Operation> {
    let function: fn([f64; 4]) -> f64 = match words {
        ["add", "rn"] => |[a, b, ..]| a + b,
        ["sub", "rn"] => |[a, b, ..]| a - b,
        ["mul", "rn"] => |[a, b, ..]| a * b,
        ["div", "rn"] => |[a, b, ..]| a / b,
        ["fma", "rn"] if of.bits == 32 => |[a, b, c, _]| (a as f32).mul_add(b as _, c as _).into(),
        ["fma", "rn"] => |[a, b, c, _]| a.mul_add(b, c),
        ["rcp", "rn"] => |[a, ..]| a.recip(),
        ["sqrt", "rn"] => |[a, ..]| a.sqrt(),
        ["neg"] => |[a, ..]| -a,
        ["abs"] => |[a, ..]| a.abs(),
        ["min"] => |[a, b, ..]| a.min(b),
        ["max"] => |[a, b, ..]| a.max(b),
        ["copysign"] => |[a, b, ..]| b.copysign(a),
        _ => return None,
    };
    Some(pure(move |operands| of.of_float(function(operands.map(|word| of.float(word))))))
}

fn on_integers(words: &[&str], of: Type) -> Option<Operation> {
    if let [name @ ("add" | "addc" | "sub" | "subc"), rest @ ..] = words {
        let (sign, takes) = (if name.starts_with("add") { 1 } else { -1 }, name.ends_with('c'));
        let (gives, mask) = (rest == ["cc"], of.mask());
        return (gives || rest.is_empty()).then_some(Box::new(move |[a, b, ..], carry| {
            let term = i128::from(b & mask) + i128::from(takes && *carry);
            let sum = i128::from(a & mask) + sign * term;
            *carry = if gives { sum >> of.bits != 0 } else { *carry };
            sum as u64
        }));
    }
    /// A shift's count is always of 32 bits, and is clamped.
    fn count(of: Type, word: u64) -> u32 {
        (word as u32).min(of.bits)
    }
    fn product(of: Type, a: u64, b: u64) -> i128 {
        of.integer(a).wrapping_mul(of.integer(b))
    }
    fn joined(low: u64, high: u64) -> u64 {
        high << 32 | low & 0xffff_ffff
    }
    let function: fn(Type, [u64; 4]) -> u64 = match words {
        ["and"] => |_, [a, b, ..]| a & b,
        ["or"] => |_, [a, b, ..]| a | b,
        ["xor"] => |_, [a, b, ..]| a ^ b,
        ["not"] => |_, [a, ..]| !a,
        ["neg"] => |_, [a, ..]| a.wrapping_neg(),
        ["abs"] => |of, [a, ..]| of.integer(a).unsigned_abs() as u64,
        ["min"] => |of, [a, b, ..]| of.integer(a).min(of.integer(b)) as u64,
        ["max"] => |of, [a, b, ..]| of.integer(a).max(of.integer(b)) as u64,
        ["mul", "lo" | "wide"] => |of, [a, b, ..]| product(of, a, b) as u64,
        ["mul", "hi"] => |of, [a, b, ..]| (product(of, a, b) >> of.bits) as u64,
        ["mad", "lo" | "wide"] => |of, [a, b, c, _]| c.wrapping_add(product(of, a, b) as u64),
        ["div"] => |of, [a, b, ..]| of.integer(a).checked_div(of.integer(b)).unwrap_or(-1) as u64,
        ["rem"] => |of, [a, b, ..]| of.integer(a).checked_rem(of.integer(b)).unwrap_or(-1) as u64,
        ["shl"] => |of, [a, b, ..]| (of.integer(a) << count(of, b)) as u64,
        ["shr"] => |of, [a, b, ..]| (of.integer(a) >> count(of, b)) as u64,
        ["shf", "l", "wrap"] => |_, [a, b, c, _]| joined(a, b) << (c & 31) >> 32,
        ["shf", "r", "wrap"] => |_, [a, b, c, _]| joined(a, b) >> (c & 31),
        ["clz"] => |of, [a, ..]| ((a & of.mask()).leading_zeros() + of.bits - 64).into(),
        ["popc"] => |of, [a, ..]| (a & of.mask()).count_ones().into(),
        ["brev"] => |of, [a, ..]| a.reverse_bits() >> (64 - of.bits),
        ["bfe"] => |of, [a, at, len, _]| {
            Type { bits: len as u32, ..of }.integer((of.integer(a) >> count(of, at)) as u64) as u64
        },
        ["bfi"] => |of, [a, b, at, len]| {
            let field = Type { bits: len as u32, ..of }.mask() << at;
            a << at & field | b & !field
        },
        ["prmt"] => |_, [a, b, c, _]| {
            (0..4).rfold(0, |word, place| {
                let choice = c >> (4 * place);
                let byte = (joined(a, b) >> (8 * (choice & 7))) as i8;
                word << 8 | u64::from(if choice & 8 == 0 { byte } else { byte >> 7 } as u8)
            })
        },
        _ => return None,
    };
    Some(pure(move |operands| function(of, operands)))
}
