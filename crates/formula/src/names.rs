//! The names of variables that are sampled on another scale than they are reported on.

/// The name of a variable on the scale that it is sampled on. Summaries and traces leave it out.
pub(crate) fn standardised(name: &str) -> String {
    format!("{name}__")
}

/// The name that the user knows a variable by, which undoes [`standardised`].
pub(crate) fn reported(name: &str) -> &str {
    name.strip_suffix("__").unwrap_or(name)
}
