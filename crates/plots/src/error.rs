//! Why a picture could not be drawn or saved.

use std::path::PathBuf;

/// Why a picture could not be drawn or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Error {
    #[error("there is nothing to draw in \"{0}\": it has no finite values")]
    Empty(String),
    #[error("cannot draw {found} {what} where {expected} are expected")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("cannot draw {found} {what} in one picture; the limit is {limit}")]
    TooMany { what: &'static str, found: usize, limit: usize },
    #[error("the observed value in row {row} is {value}, which is not {expected}")]
    BadValue { row: usize, value: f64, expected: &'static str },
    #[error("cannot tell the format of {}: the name must end in .svg or .png", .0.display())]
    Format(PathBuf),
    #[error("this build cannot make a PNG: ask for an SVG, or build with the Cargo feature `png`")]
    NoPng,
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("cannot render the picture: {0}")]
    Render(String),
}

impl Error {
    pub(crate) fn render(cause: impl ToString) -> Self {
        Self::Render(cause.to_string())
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    (found == expected).then_some(()).ok_or(Error::Length { what, expected, found })
}

pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Error> {
    (found <= limit).then_some(()).ok_or(Error::TooMany { what, found, limit })
}
