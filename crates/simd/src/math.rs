//! Elementary functions without branches or calls, so that loops over them become vector code.
//!
//! The results are the same on every processor, within a few units in the last place of the truth.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, TAU};

/// Adding this to a number below 2^51 leaves the nearest integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// ln 2 in two parts; the first has so few bits that its multiples are exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Stirling's series is used from here on.
const STIRLING_FROM: f64 = 10.0;

#[inline(always)]
fn select(condition: bool, yes: f64, no: f64) -> f64 {
    if condition { yes } else { no }
}

/// The polynomial with these coefficients, lowest power first, as two independent halves.
#[inline(always)]
fn polynomial<const PAIRS: usize>(x: f64, coefficients: [[f64; 2]; PAIRS]) -> f64 {
    let square = x * x;
    let [mut even, mut odd] = coefficients[PAIRS - 1];
    for i in (0..PAIRS - 1).rev() {
        even = even.mul_add(square, coefficients[i][0]);
        odd = odd.mul_add(square, coefficients[i][1]);
    }
    x.mul_add(odd, even)
}

/// `1/2!, 1/3!, ...` in pairs.
const fn inverse_factorials<const PAIRS: usize>() -> [[f64; 2]; PAIRS] {
    let (mut pairs, mut factorial, mut i) = ([[0.0; 2]; PAIRS], 1.0, 0);
    while i < 2 * PAIRS {
        factorial *= (i + 2) as f64;
        pairs[i / 2][i % 2] = 1.0 / factorial;
        i += 1;
    }
    pairs
}

/// `1/3, 1/5, ...` in pairs.
const fn odd_reciprocals<const PAIRS: usize>() -> [[f64; 2]; PAIRS] {
    let (mut pairs, mut i) = ([[0.0; 2]; PAIRS], 0);
    while i < 2 * PAIRS {
        pairs[i / 2][i % 2] = 1.0 / (2 * i + 3) as f64;
        i += 1;
    }
    pairs
}

#[inline(always)]
fn power_of_two(rounded: f64) -> f64 {
    f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// `exp(x)` as a factor near 1 and a power of two.
#[inline(always)]
fn reduced_exp(x: f64) -> (f64, f64) {
    let k = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x));
    (1.0 + (r * r).mul_add(polynomial(r, const { inverse_factorials::<6>() }), r), k)
}

/// A quicker [`exp`] for `x` up to 0, which gives 0 below about 1e-308.
#[inline(always)]
pub fn exp_of_negative(x: f64) -> f64 {
    let (series, k) = reduced_exp(select(x < -709.0, -709.0, x));
    series * power_of_two(k + ROUNDER)
}

/// e to the power `x`.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (series, k) = reduced_exp(select(x < -746.0, -746.0, select(x > 710.0, 710.0, x)));
    // 2^k alone would overflow or underflow at the ends of the range; its halves do not.
    let half = 0.5 * k + ROUNDER;
    series * power_of_two(half) * power_of_two((k - (half - ROUNDER)) + ROUNDER)
}

/// The natural logarithm.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = select(subnormal, x * (1u64 << 54) as f64, x).to_bits();
    // x = 2^k m with m between the square roots of 1/2 and 2, and ln m = 2 atanh(s).
    let shifted = bits.wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let biased = f64::from_bits(shifted >> 52 | ROUNDER.to_bits()) - ROUNDER;
    let k = biased - select(subnormal, 1077.0, 1023.0);
    let m = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (m - 1.0) / (m + 1.0);
    let series = 2.0 * s * (s * s) * polynomial(s * s, const { odd_reciprocals::<5>() });
    let finite = k * LN_2_HIGH + (2.0 * s + (series + k * LN_2_LOW));
    let not_positive = select(x == 0.0, f64::NEG_INFINITY, f64::NAN);
    select(x > 0.0, select(x < f64::INFINITY, finite, x), not_positive)
}

/// `ln(1 + x)`, accurate for small `x`.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let rounded = 1.0 + x;
    let correction = (x - (rounded - 1.0)) / rounded;
    ln(rounded) + select(correction.is_nan(), 0.0, correction)
}

/// [`ln_1p`] for `x` from 0 to 1, where the series for atanh needs no reduction.
#[inline(always)]
pub fn ln_1p_of_fraction(x: f64) -> f64 {
    let twice = x / (1.0 + 0.5 * x);
    let square = 0.25 * twice * twice;
    (twice * square).mul_add(polynomial(square, const { odd_reciprocals::<8>() }), twice)
}

/// `1 / (1 + exp(-x))`.
#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    let small = exp(-x.abs());
    select(x > 0.0, 1.0, small) / (1.0 + small)
}

/// `ln(exp(a) + exp(b))`.
#[inline(always)]
pub fn ln_add_exp(a: f64, b: f64) -> f64 {
    let gap = select(a == b, 0.0, (a - b).abs());
    select(a > b, a, b) + ln_1p_of_fraction(exp(-gap))
}

/// The probability that a standard normal variable lies beyond `x`, on the side away from 0, as the
/// two factors `exp(-x² / 2)` and the rest.
#[inline(always)]
fn normal_tail(x: f64) -> (f64, f64) {
    // A Chebyshev fit to the rest times `1 + |x|`, in the variable of Shepherd and Laframboise (1981).
    const FIT: [[f64; 2]; 12] = [
        [0.461_515_829_850_037_75, -0.091_552_281_834_008_93],
        [0.031_030_368_425_963_69, 0.010_002_352_385_220_747],
        [-0.026_401_042_966_307_63, 0.024_536_963_243_901_85],
        [-0.015_170_415_402_525_146, 0.006_522_000_665_119_207],
        [-0.001_676_072_344_474_215_7, 7.791_615_095_747_46e-06],
        [0.000_182_334_144_749_883_66, -5.360_765_287_042_245_5e-05],
        [-9.896_096_712_884_401e-06, 9.060_011_716_331_432e-06],
        [-7.034_836_922_559_561e-08, -1.307_768_274_399_344_4e-06],
        [1.278_804_945_396_347_6e-07, 1.966_344_263_136_568_5e-07],
        [-2.628_787_596_878_575_4e-08, -3.120_147_211_148_555e-08],
        [3.628_068_239_922_474e-09, 4.500_725_392_483_699e-09],
        [-2.823_327_221_519_803_3e-10, -3.988_633_859_076_362e-10],
    ];
    (exp(-0.5 * x * x), polynomial(1.0 - 10.0 / (x.abs() + 5.0), FIT) / (1.0 + x.abs()))
}

/// The distribution function of the standard normal.
#[inline(always)]
pub fn normal_cdf(x: f64) -> f64 {
    let (bell, rest) = normal_tail(x);
    select(x > 0.0, 1.0 - bell * rest, bell * rest)
}

/// Its logarithm, also where it underflows or rounds to 1.
#[inline(always)]
pub fn ln_normal_cdf(x: f64) -> f64 {
    let (bell, rest) = normal_tail(x);
    let rounded = 1.0 - bell * rest;
    let correction = ((1.0 - rounded) - bell * rest) / rounded;
    ln(select(x > 0.0, rounded, rest)) + select(x > 0.0, correction, -0.5 * x * x)
}

/// The standard normal density at `x` over the probability above it.
#[inline(always)]
pub fn normal_hazard(x: f64) -> f64 {
    let (bell, rest) = normal_tail(x);
    select(x > 0.0, 1.0, bell) / (TAU.sqrt() * select(x > 0.0, rest, 1.0 - bell * rest))
}

/// How far to raise `x` for Stirling's series, the product `x (x + 1) ...` of the steps taken,
/// and that product's derivative.
#[inline(always)]
fn raise(x: f64) -> (f64, f64, f64) {
    let (mut product, mut derivative) = (1.0, 0.0);
    for step in 0..STIRLING_FROM as i32 {
        let factor = x + f64::from(step);
        derivative = derivative * factor + product;
        product *= factor;
    }
    let small = x < STIRLING_FROM;
    (select(small, STIRLING_FROM, 0.0), select(small, product, 1.0), select(small, derivative, 0.0))
}

/// `ln Γ(x + count) - ln Γ(x)` for positive `x`, accurate even where `x` dwarfs `count`.
#[inline(always)]
pub fn ln_rising(x: f64, count: f64) -> f64 {
    #[inline(always)]
    fn remainder(x: f64) -> f64 {
        const SERIES: [[f64; 2]; 3] = [
            [1.0 / 12.0, -1.0 / 360.0],
            [1.0 / 1260.0, -1.0 / 1680.0],
            [1.0 / 1188.0, -691.0 / 360_360.0],
        ];
        let inverse = 1.0 / x;
        inverse * polynomial(inverse * inverse, SERIES)
    }
    let ((low_shift, low_product, _), (high_shift, high_product, _)) = (raise(x), raise(x + count));
    let (low, gap) = (x + low_shift, count + (high_shift - low_shift));
    let stirling = (low - 0.5) * ln_1p(gap / low) + gap * (ln(low + gap) - 1.0);
    let value = stirling + (remainder(low + gap) - remainder(low)) + ln(low_product / high_product);
    select(x > 0.0, value, f64::NAN)
}

/// The derivative of [`ln_rising`] in `x`.
#[inline(always)]
pub fn ln_rising_slope(x: f64, count: f64) -> f64 {
    #[inline(always)]
    fn remainder(x: f64) -> f64 {
        const SERIES: [[f64; 2]; 3] = [
            [1.0 / 12.0, -1.0 / 120.0],
            [1.0 / 252.0, -1.0 / 240.0],
            [1.0 / 132.0, -691.0 / 32_760.0],
        ];
        let inverse = 1.0 / x;
        inverse * (0.5 + inverse * polynomial(inverse * inverse, SERIES))
    }
    let (low_shift, low_product, low_slope) = raise(x);
    let (high_shift, high_product, high_slope) = raise(x + count);
    let (low, gap) = (x + low_shift, count + (high_shift - low_shift));
    let steps = low_slope / low_product - high_slope / high_product;
    ln_1p(gap / low) + (remainder(low) - remainder(low + gap)) + steps
}
