//! A GPU memory runtime.
