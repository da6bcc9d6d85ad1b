//! Flat array programs with reverse-mode gradients.
//!
//! A [`Program`] is built once per model. A [`Plan`] picks out what one sampler step needs of it,
//! and a [`Machine`] runs plans over buffers that it reuses. [`Registers`] are quicker for a plan of short arrays.

mod elementwise;
mod instruction;
mod machine;
mod plan;
mod program;
mod registers;
mod scalar;
mod softmax;

pub(crate) use elementwise::{Binary, Unary};
pub(crate) use instruction::Slot;
pub(crate) use machine::Machine;
pub(crate) use plan::{Plan, Term};
pub(crate) use program::Program;
pub(crate) use registers::Registers;
pub(crate) use scalar::{MAX_ARGUMENTS, ScalarFunction, entry};
