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
use std::cmp::Ordering;
use std::hint::select_unpredictable;

/// How far below the height a scan ends. The score is rough, and often recovers from less.
const MARGIN: f32 = 7.0;

/// Buffers for the scans downwards and upwards.
#[derive(Default)]
pub(super) struct Scan {
    counts: [Vec<u16>; 2],
}

/// The cuts on one side of the window's, which are known by their *distance* from it.
struct Side<'a, const IS_UPWARDS: bool> {
    /// The rows that they pass, and their bins, from the lowest bin up.
    places: &'a [u32],
    bins: &'a [u16],
    cut: u16,
    farthest: u16,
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
        let (places, bins) = sorted.within(lowest..cut);
        let down = Side::<false> { places, bins, cut, farthest: cut - lowest };
        let (places, bins) = sorted.within(cut..highest);
        let up = Side::<true> { places, bins, cut, farthest: highest - cut };
        let [lower, upper] = &mut self.counts;
        let lower = down.scan(steps, residuals, height, lower);
        let upper = up.scan(steps, residuals, height, upper);
        let [below, above] = [lower, upper].map(|counts| counts[counts.len() - 1]);
        match below.cmp(&above) {
            Ordering::Less => Some(cut + up.distance_of(above - below, upper)),
            Ordering::Equal => None,
            Ordering::Greater => Some(cut - down.distance_of(below - above, lower)),
        }
    }
}

impl<const IS_UPWARDS: bool> Side<'_, IS_UPWARDS> {
    /// The distance of the farthest cut that does not pass this bin.
    #[inline(always)]
    fn before(&self, bin: u16) -> u16 {
        if IS_UPWARDS { bin - self.cut } else { self.cut - 1 - bin }
    }

    /// The distance of the slice's cut of this `rank`, from 1, given the `counts` of a scan.
    fn distance_of(&self, rank: u16, counts: &[u16]) -> u16 {
        let passed = counts.partition_point(|&count| count < rank);
        let next =
            if IS_UPWARDS { self.bins.get(passed) } else { self.bins.iter().nth_back(passed) };
        next.map_or(self.farthest, |&bin| self.before(bin)) - (counts[passed] - rank)
    }

    /// The number of cuts above `height` that pass none of the rows, at most one, at most two and so
    /// on, until the scan ends.
    #[inline(never)]
    fn scan<'c>(
        &self,
        steps: &Steps,
        residuals: &Residuals<'_>,
        height: f32,
        counts: &'c mut Vec<u16>,
    ) -> &'c [u16] {
        let (pairs, halves) = (&steps.pairs[..], &residuals.layout().layout.half_weights[..]);
        let gain = |place: usize, sizes: &[f32; 256], slopes: &[f32]| {
            let step = sizes[usize::from(pairs[place])];
            let slope = if IS_UPWARDS { slopes[place] } else { -slopes[place] };
            step * (slope - halves[place / WORD] * step)
        };
        counts.resize(counts.len().max(self.places.len() + 1), 0);
        // One output is the rule, and much faster without the loop.
        let last = if let [sizes] = &steps.sizes[..] {
            let slopes = &residuals.values[..pairs.len()];
            self.count(height, counts, |place| gain(place, sizes, slopes))
        } else {
            let outputs = steps.sizes.iter().zip(residuals.values.chunks(pairs.len()));
            self.count(height, counts, |place| {
                outputs.clone().map(|(sizes, slopes)| gain(place, sizes, slopes)).sum()
            })
        };
        &counts[..=last]
    }

    /// Writes those counts, given what passing each place gains, and returns the position of the last.
    #[inline(always)]
    fn count(&self, height: f32, counts: &mut [u16], gain: impl Fn(usize) -> f32) -> usize {
        let (mut score, mut reached, mut count) = (0.0, 0, 0);
        let has_fallen = |((&place, &bin), out): ((&u32, &u16), &mut u16)| {
            let distance = self.before(bin);
            count += select_unpredictable(score > height, distance - reached, 0);
            (*out, reached) = (count, distance);
            score += gain(place as usize);
            score < height - MARGIN
        };
        let rows = self.places.iter().zip(self.bins);
        let end = if IS_UPWARDS {
            rows.zip(&mut *counts).position(has_fallen)
        } else {
            rows.rev().zip(&mut *counts).position(has_fallen)
        };
        end.unwrap_or_else(|| {
            let rest = if score > height { self.farthest - reached } else { 0 };
            counts[self.places.len()] = count + rest;
            self.places.len()
        })
    }
}
