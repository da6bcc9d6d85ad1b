//! The vector kernels of arboleda.
//!
//! Each kernel is compiled for AVX-512, AVX2, SSE and NEON, and the best that the processor has
//! is chosen at run time. Sums run in a fixed number of lanes, so their order does not depend on
//! that choice. Setting `ARBOLEDA_SIMD` to `avx2` or `baseline` caps the choice, for tests and
//! benchmarks.

mod aligned;
mod dense;
pub mod leaf_codes;
mod level;
pub mod math;
mod row_sets;
pub mod shares;
pub mod single;
mod splits;
#[cfg(test)]
mod tests;

pub use aligned::Aligned;
pub use dense::{
    LANES, add_outer, add_product, add_scaled, combine_rows, dot, dot_rows, inner_products,
    keep_at_most, map, signed_sum, sum, update, zip,
};
pub use level::compiled;
pub use row_sets::{
    WORD, add_memberships, add_sets, count, distance, indicators, masked_add, masked_add_or_level,
    masked_sum, overlap, overlaps, paint,
};
pub use splits::{Below, split_by_table};
