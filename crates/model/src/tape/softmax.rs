//! The softmax over the equal parts of an array, position by position.

use arboleda_simd::{self as simd, math};
use std::ops::Range;

/// The positions whose values in all parts stay in the fastest cache between the passes over them.
const TILE: usize = 256;

/// Writes the exponential of each value's distance from the greatest at its position. Then it calls
/// `finish` for each tile of each part, with the greatest values and `of_total` of those exponentials' sums.
fn normalize(
    (out, a, classes): (&mut [f64], &[f64], usize),
    of_total: impl Fn(f64) -> f64 + Copy,
    finish: impl Fn(&mut [f64], [&[f64]; 3]),
) {
    let len = a.len() / classes;
    for start in (0..len).step_by(TILE) {
        let width = TILE.min(len - start);
        let tiles = (start..a.len()).step_by(len).map(|start| start..start + width);
        let (greatest, totals) =
            (&mut [f64::NEG_INFINITY; TILE][..width], &mut [0.0; TILE][..width]);
        let values = |tile: &Range<usize>| &a[tile.clone()];
        for tile in tiles.clone() {
            simd::update(
                greatest,
                [values(&tile); 3],
                |most, x, _, _| if x > most { x } else { most },
            );
        }
        for tile in tiles.clone() {
            let (values, out) = (values(&tile), &mut out[tile]);
            simd::zip(
                out,
                values,
                greatest,
                #[inline(always)]
                |x, most| math::exp_of_negative(x - most),
            );
            simd::add_scaled(totals, 1.0, out);
        }
        simd::update(
            totals,
            [greatest; 3],
            #[inline(always)]
            move |total, _, _, _| of_total(total),
        );
        tiles.for_each(|tile| finish(&mut out[tile.clone()], [values(&tile), greatest, totals]));
    }
}

pub(super) fn shares(out: &mut [f64], a: &[f64], classes: usize) {
    normalize((out, a, classes), f64::recip, |out, arrays| {
        simd::update(out, arrays, |weight, _, _, inverse| weight * inverse)
    });
}

/// The logarithms of the shares, also where those underflow.
pub(super) fn logs(out: &mut [f64], a: &[f64], classes: usize) {
    normalize((out, a, classes), math::ln, |out, arrays| {
        simd::update(out, arrays, |_, x, most, ln_total| (x - most) - ln_total)
    });
}
