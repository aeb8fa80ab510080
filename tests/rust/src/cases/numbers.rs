//! What other targets get from `compiler_builtins`, the C library or `std`.

use alloc::format;
use core::hint::black_box;

#[cfg(target_arch = "nvptx64")]
use memsys_kernels::Float;

use super::Digest;

pub fn wide_integers(d: &mut Digest) {
    let mut wide = || (u128::from(d.next()) << 64 | u128::from(d.next())) >> d.below(128) | 1;
    let (a, b) = (wide(), wide());
    let (x, y) = (a.wrapping_neg() as i128, b as i128);
    d.note((a / b, a % b, x / y, x % y, a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)));
    d.note((a << (b % 128), x >> (b % 128), a.rotate_left(b as u32), a.swap_bytes(), a.isqrt()));
    d.note((a.leading_zeros(), b.count_ones(), a.ilog10(), (a as u64).checked_mul(b as u64)));
    d.note((
        (a as f64).to_bits(),
        (x as f64).to_bits(),
        (a as f32).to_bits(),
        (x as f32).to_bits(),
    ));
    // SAFETY: both are finite and in range.
    d.note(unsafe {
        ((a as f64 * 0.7).to_int_unchecked::<u128>(), (x as f32 / 3.0).to_int_unchecked::<i128>())
    });
    d.note(format!("{a} {x}"));
}

pub fn exact_floats(d: &mut Digest) {
    macro_rules! note {
        ($type:ty) => {
            let mut any = || (d.next() as i64 >> d.below(64)) as $type / 4.0;
            let (x, y) = (any(), any().abs() + 0.1);
            let rounded = [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even()];
            let others = [x.fract(), y.sqrt(), x.mul_add(y, 0.3), x * y + 0.3, x / y];
            d.note((rounded.map(<$type>::to_bits), others.map(<$type>::to_bits)));
            d.note((x.rem_euclid(y).abs().to_bits(), x.max(y).to_bits(), x as i16, x as u32));
            d.note((black_box(<$type>::NAN) as i32, black_box(<$type>::NAN) as u64));
        };
    }
    note!(f32);
    note!(f64);
}

/// Every other method of [`Float`](memsys_kernels::Float) at `x`, which is between 0 and 1, in
/// single and in double precision.
pub fn inexact_floats(x: f64) -> [[f64; 24]; 2] {
    macro_rules! values {
        ($x:expr) => {{
            let (x, far) = ($x, $x * 1e12);
            let (sin, cos) = far.sin_cos();
            #[rustfmt::skip]
            let values = [
                x.cbrt(), x.hypot(2.0), x.powi(-3), x.powf(1.7), x.exp(), x.exp2(), x.exp_m1(),
                x.ln(), x.ln_1p(), x.log(3.0), x.log2(), x.log10(), x.sin(), x.cos(), sin, cos,
                x.tan(), x.asin() - x.acos() * 9.0, x.atan(), x.atan2(-1.0), x.sinh() + x.cosh(),
                x.tanh(), x.asinh() + (x + 2.0).acosh(), (x / 2.0).atanh(),
            ];
            values.map(f64::from)
        }};
    }
    [values!(x as f32), values!(x)]
}

/// `memcpy`, `memmove` and `memset`, at every alignment, on the stack and on the heap.
pub fn copies(d: &mut Digest) {
    let mut local: [u8; 200] = core::array::from_fn(|at| at as u8);
    let mut heap = black_box(local).to_vec();
    for _ in 0..8 {
        let (from, to, len) = (d.below(100), d.below(100), d.below(7) * 16);
        local.copy_within(from..from + len, to);
        heap.copy_within(to..to + 48, from);
        heap[to..][..len].copy_from_slice(&local[from..][..len]);
        local[from..][..32].swap_with_slice(&mut heap[to..][..32]);
        local[to..][..len / 3].fill(len as u8);
        d.note(u64::from_le_bytes(*heap[from..].first_chunk().unwrap()));
    }
    d.note((local, heap));
}
