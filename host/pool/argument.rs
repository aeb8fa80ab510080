//! A CUDA pool's buffers and views in [`args!`](crate::args), where each is a pointer or a slice.

use bytemuck::Pod;

use super::{Buffer, View};
use crate::driver::Arg;

impl<'a, T: Pod> From<&View<'a, T>> for Arg<'a> {
    fn from(view: &View<'a, T>) -> Self {
        Self::buffer::<T>(view.address(), view.len())
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::from(&buffer.as_view())
    }
}

/// What `args![buffer]` needs where `buffer` is a reference.
impl<'a, T: Pod> From<&&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &&'a Buffer<T>) -> Self {
        Self::from(*buffer)
    }
}
