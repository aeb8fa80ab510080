//! The device's source on CPU threads. It shows the logic, and is no proof of the GPU code.

mod blocks;
mod checked;
mod destructors;
mod growth;
mod invariants;
mod lanes;
mod model;
mod objects;
mod stress;
mod warp;
