//! Functions that are computed entry by entry from several arrays, and have no derivatives of their own.
//!
//! Their slopes are central differences. Those are smooth functions of the position, and exact to
//! about ten digits, so NUTS and the surrogate work as well as with true ones; and both are
//! corrected by the density itself.

use std::fmt::Debug;

/// The most arguments of a [`ScalarFunction`].
pub(crate) const MAX_ARGUMENTS: usize = 6;
/// A difference reaches this share of an argument's scale, which balances rounding against curvature.
const STEP: f64 = 1e-5;

pub(crate) trait ScalarFunction: Debug + Send + Sync {
    fn value(&self, arguments: &[f64]) -> f64;

    /// A change in one argument that matters to the value, and keeps the argument in its range.
    fn scale(&self, arguments: &[f64], position: usize) -> f64;
}

/// Entry `i` of an array that may be a single value.
pub(crate) fn entry(values: &[f64], i: usize) -> f64 {
    values[if values.len() == 1 { 0 } else { i }]
}

fn arguments_at(arrays: &[&[f64]], i: usize) -> [f64; MAX_ARGUMENTS] {
    std::array::from_fn(|position| arrays.get(position).map_or(0.0, |values| entry(values, i)))
}

pub(super) fn apply(function: &dyn ScalarFunction, arrays: &[&[f64]], out: &mut [f64]) {
    for (i, out) in out.iter_mut().enumerate() {
        *out = function.value(&arguments_at(arrays, i)[..arrays.len()]);
    }
}

/// Writes the slope of each entry in the argument at `position`.
pub(super) fn slopes(
    function: &dyn ScalarFunction,
    (arrays, position): (&[&[f64]], usize),
    out: &mut [f64],
) {
    for (i, out) in out.iter_mut().enumerate() {
        let arguments = &mut arguments_at(arrays, i)[..arrays.len()];
        let (middle, step) = (arguments[position], STEP * function.scale(arguments, position));
        let ends = [middle - step, middle + step];
        let [low, high] = ends.map(|end| {
            arguments[position] = end;
            function.value(arguments)
        });
        *out = if ends[0] < ends[1] { (high - low) / (ends[1] - ends[0]) } else { 0.0 };
    }
}
