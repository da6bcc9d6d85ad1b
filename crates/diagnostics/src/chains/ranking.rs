//! Sorts draws once, and gives their ranks and their folded ranks from that order.

const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;
const MAX_KEY: u32 = (1 << (2 * DIGIT_BITS)) - 1;

/// A draw's value and its place in the series.
#[derive(Clone, Copy, Default)]
struct Draw {
    value: f64,
    index: usize,
}

/// Finite draws in increasing order.
///
/// Ranks are reported as *half steps*: twice the rank counted from 0, which keeps the average rank of
/// tied draws a whole number below twice the number of draws.
#[derive(Clone, Default)]
pub(crate) struct Ranking {
    sorted: Vec<Draw>,
    folded: Vec<Draw>,
    keys: Vec<u32>,
    by_low_digit: Vec<usize>,
}

impl Ranking {
    /// Sorts by two radix passes over each value's position in the range, as a 22-bit key.
    ///
    /// The key never decreases with the value, so only draws that share a key are left to compare:
    /// few as a rule, and at worst, beside a far outlier, as many as in an ordinary sort.
    pub fn sort(&mut self, values: &[f64]) {
        let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| {
            (if value < low { value } else { low }, if value > high { value } else { high })
        });
        let scale = f64::from(MAX_KEY) / (high - low);
        self.keys.clear();
        self.keys.extend(values.iter().map(|value| (((value - low) * scale) as u32).min(MAX_KEY)));
        let keys = &self.keys[..];

        let low_digit = |key: u32| key as usize % BUCKETS;
        let high_digit = |key: u32| (key >> DIGIT_BITS) as usize % BUCKETS;
        self.by_low_digit.resize(values.len(), 0);
        let mut next = bucket_starts(keys, low_digit);
        for (index, &key) in keys.iter().enumerate() {
            self.by_low_digit[next[low_digit(key)]] = index;
            next[low_digit(key)] += 1;
        }
        self.sorted.resize(values.len(), Draw::default());
        let mut next = bucket_starts(keys, high_digit);
        for &index in &self.by_low_digit {
            let slot = &mut next[high_digit(keys[index])];
            self.sorted[*slot] = Draw { value: values[index], index };
            *slot += 1;
        }

        for run in self.sorted.chunk_by_mut(|a, b| keys[a.index] == keys[b.index]) {
            if run.len() > 1 {
                run.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
            }
        }
    }

    /// Calls `visit` with each draw's index and its rank in half steps.
    pub fn ranks(&self, visit: impl FnMut(usize, usize)) {
        average_ranks(&self.sorted, visit);
    }

    /// The same for the draws' distances from their median, of which there must be one.
    pub fn folded_ranks(&mut self, visit: impl FnMut(usize, usize)) {
        let sorted = &self.sorted[..];
        let median = sorted[(sorted.len() - 1) / 2].value.midpoint(sorted[sorted.len() / 2].value);
        // The farthest of the remaining draws is always at one end, so a merge inwards sorts them.
        let (mut left, mut right) = (0, sorted.len());
        self.folded.resize(sorted.len(), Draw::default());
        for slot in self.folded.iter_mut().rev() {
            let left_is_farther = median - sorted[left].value > sorted[right - 1].value - median;
            // Which end wins is a coin toss, which a branch would mispredict half the time.
            let draw = sorted[std::hint::select_unpredictable(left_is_farther, left, right - 1)];
            *slot = Draw { value: (draw.value - median).abs(), ..draw };
            left += usize::from(left_is_farther);
            right -= usize::from(!left_is_farther);
        }
        average_ranks(&self.folded, visit);
    }
}

fn bucket_starts(keys: &[u32], digit: impl Fn(u32) -> usize) -> [usize; BUCKETS] {
    let mut starts = [0; BUCKETS];
    for &key in keys {
        starts[digit(key)] += 1;
    }
    let mut total = 0;
    for start in &mut starts {
        total += std::mem::replace(start, total);
    }
    starts
}

fn average_ranks(sorted: &[Draw], mut visit: impl FnMut(usize, usize)) {
    let mut first = 0;
    for ties in sorted.chunk_by(|a, b| a.value == b.value) {
        let last = first + ties.len() - 1;
        for draw in ties {
            visit(draw.index, first + last);
        }
        first = last + 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn ranks_by_counting(values: &[f64]) -> Vec<usize> {
        let count =
            |keep: &dyn Fn(f64) -> bool| values.iter().filter(|&&other| keep(other)).count();
        values
            .iter()
            .map(|&value| count(&|other| other < value) + count(&|other| other <= value) - 1)
            .collect()
    }

    #[test]
    fn ranks_equal_those_found_by_counting() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let shapes: [fn(f64) -> f64; 6] = [
            |u| u,
            |u| (u * 3.0).round(),
            |u| (u * 600.0).exp(),
            |u| u * f64::MAX,
            |u| u * 1e-320,
            |u| 1e9 + u * 1e-6,
        ];
        let mut ranking = Ranking::default();
        for shape in shapes {
            for len in [1, 2, 7, 300] {
                let values: Vec<f64> =
                    (0..len).map(|_| shape(rng.random_range(-1.0..1.0))).collect();
                let mut ranks = vec![0; len];
                ranking.sort(&values);
                ranking.ranks(|index, rank| ranks[index] = rank);
                assert_eq!(ranks, ranks_by_counting(&values));

                let mut sorted = values.clone();
                sorted.sort_by(f64::total_cmp);
                let median = sorted[(len - 1) / 2].midpoint(sorted[len / 2]);
                let distances: Vec<f64> =
                    values.iter().map(|value| (value - median).abs()).collect();
                ranking.folded_ranks(|index, rank| ranks[index] = rank);
                assert_eq!(ranks, ranks_by_counting(&distances));
            }
        }
    }
}
