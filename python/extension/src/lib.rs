//! `arboleda._core`: the library and the command, for the typed package in `python/src`.
//!
//! Tables cross as Arrow, and options as JSON. `_core.pyi` has the signatures.

mod data;
mod error;
mod fit;
mod model;
mod questions;
mod run;
mod sheet;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{
        data::{Data, Table},
        fit::Fit,
        model::{Groups, Handle, Model, families, regression},
        questions::{Figure, ask, compare, descend},
        run::Run,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The `arboleda` command.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| arboleda_cli::main(arguments))
    }
}
