//! NUTS and particle-Gibbs BART.
