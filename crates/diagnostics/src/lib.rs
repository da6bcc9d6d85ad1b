//! Checks and explanations of a fit, as plain numbers.
