//! The methods of `f32` and `f64` that `std` has and `core` lacks.

mod sealed {
    pub trait Sealed: Copy {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

macro_rules! methods {
    ($(
        fn $name:ident($x:ident $(, $arg:ident: $type:ty)*) -> $result:ty = $on_gpu:expr;
    )*) => {
        /// Gives `f32` and `f64` in a kernel the methods that they have from `std` on the CPU.
        ///
        /// `sqrt`, `mul_add`, `rem_euclid` and the roundings are exact, and so the same as the
        /// CPU's. The others are the `libm` crate's, and may differ from it in the last bits.
        pub trait Float: sealed::Sealed {$(
            #[doc = concat!("As `f64::", stringify!($name), "` of `std`.")]
            fn $name(self $(, $arg: $type)*) -> $result;
        )*}

        impl Float for f32 {
            methods!(@bodies $(fn $name($x $(, $arg: $type)*) -> $result = $on_gpu;)*);
        }

        impl Float for f64 {
            methods!(@bodies $(fn $name($x $(, $arg: $type)*) -> $result = $on_gpu;)*);
        }
    };
    (@bodies $(
        fn $name:ident($x:ident $(, $arg:ident: $type:ty)*) -> $result:ty = $on_gpu:expr;
    )*) => {$(
        #[inline]
        fn $name(self $(, $arg: $type)*) -> $result {
            let $x = self;
            // A method of the type itself comes before a trait's.
            #[cfg(not(target_arch = "nvptx64"))]
            return $x.$name($($arg),*);
            #[cfg(target_arch = "nvptx64")]
            return $on_gpu;
        }
    )*};
}

#[cfg(target_arch = "nvptx64")]
use {crate::sys::Arithmetic, libm::Libm};

methods! {
    fn floor(x) -> Self = x.round_down();
    fn ceil(x) -> Self = x.round_up();
    fn trunc(x) -> Self = x.round_to_zero();
    fn round_ties_even(x) -> Self = x.round_to_even();
    fn round(x) -> Self = Libm::<Self>::round(x);
    fn fract(x) -> Self = x - x.round_to_zero();
    fn rem_euclid(x, divisor: Self) -> Self = {
        let rest = Libm::<Self>::fmod(x, divisor);
        if rest < 0.0 { rest + divisor.abs() } else { rest }
    };
    fn mul_add(x, factor: Self, term: Self) -> Self = x.fused(factor, term);
    fn sqrt(x) -> Self = x.square_root();
    fn cbrt(x) -> Self = Libm::<Self>::cbrt(x);
    fn hypot(x, other: Self) -> Self = Libm::<Self>::hypot(x, other);
    fn powi(x, power: i32) -> Self = {
        let (mut product, mut square, mut bits) = (1.0, x, power.unsigned_abs());
        while bits != 0 {
            product = if bits & 1 == 0 { product } else { product * square };
            (square, bits) = (square * square, bits >> 1);
        }
        if power < 0 { 1.0 / product } else { product }
    };
    fn powf(x, power: Self) -> Self = Libm::<Self>::pow(x, power);
    fn exp(x) -> Self = Libm::<Self>::exp(x);
    fn exp2(x) -> Self = Libm::<Self>::exp2(x);
    fn exp_m1(x) -> Self = Libm::<Self>::expm1(x);
    fn ln(x) -> Self = Libm::<Self>::log(x);
    fn ln_1p(x) -> Self = Libm::<Self>::log1p(x);
    fn log(x, base: Self) -> Self = Libm::<Self>::log(x) / Libm::<Self>::log(base);
    fn log2(x) -> Self = Libm::<Self>::log2(x);
    fn log10(x) -> Self = Libm::<Self>::log10(x);
    fn sin(x) -> Self = Libm::<Self>::sin(x);
    fn cos(x) -> Self = Libm::<Self>::cos(x);
    fn sin_cos(x) -> (Self, Self) = Libm::<Self>::sincos(x);
    fn tan(x) -> Self = Libm::<Self>::tan(x);
    fn asin(x) -> Self = Libm::<Self>::asin(x);
    fn acos(x) -> Self = Libm::<Self>::acos(x);
    fn atan(x) -> Self = Libm::<Self>::atan(x);
    fn atan2(x, other: Self) -> Self = Libm::<Self>::atan2(x, other);
    fn sinh(x) -> Self = Libm::<Self>::sinh(x);
    fn cosh(x) -> Self = Libm::<Self>::cosh(x);
    fn tanh(x) -> Self = Libm::<Self>::tanh(x);
    fn asinh(x) -> Self = Libm::<Self>::asinh(x);
    fn acosh(x) -> Self = Libm::<Self>::acosh(x);
    fn atanh(x) -> Self = Libm::<Self>::atanh(x);
}
