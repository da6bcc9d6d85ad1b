//! Scoring the cuts near one, and choosing among them.
//!
//! Each row that a cut passes changes the likelihood by a term of its own, so one scan outwards
//! scores them all. The *slice* is the cuts that score above a random height below the current one.
//! The cut goes to its mirror image in the slice's order, which like overrelaxation carries further
//! than a random choice.
//!
//! A scan ends at the window, or where the score falls far below the height. From any cut of the
//! slice it would end at the same rows, so the mirror image leads back.

use super::residuals::Residuals;
use super::sorted::Sorted;
use super::steps::Steps;
use super::window::Window;
use crate::Random;
use arboleda_simd::WORD;
use rand::RngExt;
use rand_distr::Exp1;

/// How far below the height a scan ends. The score is rough, and often recovers from less.
const MARGIN: f32 = 7.0;

/// Buffers for the scans downwards and upwards.
#[derive(Default)]
pub(super) struct Scan {
    scores: [Vec<f32>; 2],
    cuts: [Vec<u16>; 2],
}

impl Scan {
    /// The mirror image of the window's cut, unless that is itself.
    #[inline]
    pub fn mirror(
        &mut self,
        window: &Window,
        sorted: &Sorted,
        steps: &Steps,
        residuals: &Residuals<'_>,
        rng: &mut Random,
    ) -> Option<u16> {
        let (Window { cut, lowest, highest, .. }, height) = (*window, -rng.sample::<f32, _>(Exp1));
        let ([down, up], floor) = (&mut self.scores, height - MARGIN);
        let down = scan::<false>(sorted.within(lowest..cut), steps, residuals, floor, down);
        let up = scan::<true>(sorted.within(cut..highest), steps, residuals, floor, up);

        let ([lower, upper], start) = (&mut self.cuts, sorted.below(cut));
        let lower = above(
            height,
            (lowest..cut).rev(),
            |other| down.get(start - sorted.below(other)),
            lower,
        );
        let upper =
            above(height, cut + 1..highest + 1, |other| up.get(sorted.below(other) - start), upper);
        let (more, fewer) = if lower.len() > upper.len() { (lower, upper) } else { (upper, lower) };
        (more.len() - fewer.len()).checked_sub(1).map(|image| more[image])
    }
}

/// Those of `cuts` that score above `height`, up to the first that has no score.
#[inline(always)]
fn above<'a>(
    height: f32,
    cuts: impl ExactSizeIterator<Item = u16>,
    score: impl Fn(u16) -> Option<&'a f32>,
    found: &mut Vec<u16>,
) -> &[u16] {
    found.resize(found.len().max(cuts.len()), 0);
    let mut count = 0;
    for (cut, &score) in cuts.map_while(|cut| Some((cut, score(cut)?))) {
        found[count] = cut;
        count += usize::from(score > height);
    }
    &found[..count]
}

/// The scores of passing none, one, two and so on of `places`, while they stay above `floor`.
#[inline(never)]
fn scan<'s, const IS_UPWARDS: bool>(
    places: &[u32],
    steps: &Steps,
    residuals: &Residuals<'_>,
    floor: f32,
    scores: &'s mut Vec<f32>,
) -> &'s [f32] {
    let (pairs, halves) = (&steps.pairs[..], &residuals.layout().layout.half_weights[..]);
    let gain = |place: usize, sizes: &[f32; 256], slopes: &[f32]| {
        let step = sizes[usize::from(pairs[place])];
        let slope = if IS_UPWARDS { slopes[place] } else { -slopes[place] };
        step * (slope - halves[place / WORD] * step)
    };
    scores.resize(scores.len().max(places.len() + 1), 0.0);
    let totals = &mut scores[1..=places.len()];
    // One output is the rule, and much faster without the loop.
    let len = if let [sizes] = &steps.sizes[..] {
        let slopes = &residuals.values[..pairs.len()];
        total::<IS_UPWARDS>(places, floor, totals, |place| gain(place, sizes, slopes))
    } else {
        let outputs = steps.sizes.iter().zip(residuals.values.chunks(pairs.len()));
        total::<IS_UPWARDS>(places, floor, totals, |place| {
            outputs.clone().map(|(sizes, slopes)| gain(place, sizes, slopes)).sum()
        })
    };
    &scores[..=len]
}

/// Writes the running total of `gain` until it falls to `floor`, and returns how many it wrote.
#[inline(always)]
fn total<const IS_UPWARDS: bool>(
    places: &[u32],
    floor: f32,
    totals: &mut [f32],
    gain: impl Fn(usize) -> f32,
) -> usize {
    let mut total = 0.0;
    let has_fallen = |(&place, out): (&u32, &mut f32)| {
        total += gain(place as usize);
        *out = total;
        total < floor
    };
    let end = if IS_UPWARDS {
        places.iter().zip(totals).position(has_fallen)
    } else {
        places.iter().rev().zip(totals).position(has_fallen)
    };
    end.unwrap_or(places.len())
}
