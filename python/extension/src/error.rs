//! Errors as Python's exceptions, and options from its keywords.

use anyhow::anyhow;
use arboleda::{Error as Fault, StorageError, table};
use pyo3::{PyErr, PyResult, import_exception};
use serde::de::DeserializeOwned;
use std::io;

import_exception!(arboleda._errors, Error);
import_exception!(arboleda._errors, FitError);

/// What the system refuses is an `OSError`, a folder that holds no sound fit a `FitError`, and
/// all else an `Error`.
pub fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = match error.into().downcast::<PyErr>() {
        Ok(from_python) => return from_python,
        Err(error) => error,
    };
    let message = format!("{error:#}");
    let of_system = |kind| io::Error::new(kind, message.clone()).into();
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Fault::Storage(StorageError::Io { cause, .. })), _)
        | (Some(Fault::Table(table::Error::Open { cause, .. })), _)
        | (_, Some(table::Error::Open { cause, .. })) => of_system(cause.kind()),
        (Some(Fault::FitExists { .. }), _) => of_system(io::ErrorKind::AlreadyExists),
        (
            Some(
                Fault::NotAFit { .. }
                | Fault::UnknownFeature { .. }
                | Fault::StillTuning { .. }
                | Fault::Storage(StorageError::Damaged { .. } | StorageError::NewerVersion { .. }),
            ),
            _,
        ) => FitError::new_err(message),
        _ => Error::new_err(message),
    }
}

/// Reads keywords that came as JSON. An error names the keyword.
pub fn options<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(raise)?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let keyword =
            error.path().iter().next_back().filter(|last| !last.to_string().starts_with('['));
        let keyword = keyword.or_else(|| error.path().iter().next());
        raise(anyhow!(
            "`{}`: {}",
            keyword.map(ToString::to_string).unwrap_or_default(),
            error.inner()
        ))
    })
}
