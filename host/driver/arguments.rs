//! The arguments of a launch, and their check against the kernel's parameters.

use std::borrow::Cow;

use bytemuck::Pod;

use super::{Error, Result};

/// One kernel argument: `(&value).into()`, or `(&buffer).into()`.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(Value<'a>);

#[derive(Clone, Copy, Debug)]
enum Value<'a> {
    Plain(&'a [u8]),
    /// An address and a length. The driver copies as much as the parameter has room for, so this
    /// serves for a pointer and for a slice.
    Buffer([u64; 2]),
}

impl<'a, T: Pod> From<&'a T> for Arg<'a> {
    fn from(value: &'a T) -> Self {
        Self(Value::Plain(bytemuck::bytes_of(value)))
    }
}

impl Arg<'_> {
    /// `len` values of `T` in device memory.
    pub(crate) fn buffer<T>(address: u64, len: usize) -> Self {
        // An empty buffer may have no address, and a slice is never null.
        let address = if address == 0 { align_of::<T>() as u64 } else { address };
        Self(Value::Buffer([address, len as u64]))
    }

    /// What the driver copies to a parameter of `size` bytes.
    pub(super) fn bytes(&self, size: Option<usize>) -> Cow<'_, [u8]> {
        let bytes = match &self.0 {
            Value::Plain(bytes) => bytes,
            Value::Buffer(words) => bytemuck::bytes_of(words),
        };
        match size.filter(|&size| size > bytes.len()) {
            Some(size) => [bytes, &vec![0; size - bytes.len()]].concat().into(),
            None => bytes.into(),
        }
    }
}

/// The arguments of a launch, from plain values and typed buffers: `args![buffer, 64u32]`.
#[macro_export]
macro_rules! args {
    ($($value:expr),* $(,)?) => { &[$($crate::cuda::Arg::from(&$value)),*] };
}
pub use args;

/// Whether they must match exactly. Programs with plain values alone rely on CUDA, which takes as
/// many from the left as the kernel has parameters, and the low bytes of one that is too wide.
pub(super) fn are_typed(args: &[Arg<'_>]) -> bool {
    args.iter().any(|arg| matches!(arg.0, Value::Buffer(_)))
}

/// Whether a struct of `size` bytes may be `given` ones and padding, which a [`Pod`] cannot have.
fn is_padded(given: usize, size: usize) -> bool {
    [1, 2, 4, 8, 16]
        .into_iter()
        .any(|align| align <= given && given.next_multiple_of(align) == size)
}

/// Fails unless `args` fit a `kernel` whose parameters have these `sizes`.
pub(super) fn check(kernel: &str, sizes: &[usize], args: &[Arg<'_>]) -> Result<()> {
    let (exact, wanted, given) = (are_typed(args), sizes.len(), args.len());
    if given < wanted || given > wanted && exact {
        let takes = match sizes {
            [] => "no arguments".into(),
            [size] => format!("1 argument, of {size} bytes"),
            _ => format!("{wanted} arguments, of {sizes:?} bytes"),
        };
        return Err(Error::BadArguments(format!("{kernel} takes {takes}, and was given {given}")));
    }
    for (number, (arg, &size)) in (1..).zip(args.iter().zip(sizes)) {
        let given = match arg.0 {
            Value::Plain(bytes) if bytes.len() == size => continue,
            Value::Plain(bytes)
                if !exact && (bytes.len() > size || is_padded(bytes.len(), size)) =>
            {
                continue;
            }
            Value::Plain(bytes) => format!("a value of {}", bytes.len()),
            Value::Buffer(_) if size == 8 || size == 16 => continue,
            Value::Buffer(_) => "a buffer, which is a pointer of 8 or a slice of 16".into(),
        };
        let message =
            format!("argument {number} of {kernel} has {size} bytes, and was given {given}");
        return Err(Error::BadArguments(message));
    }
    Ok(())
}
