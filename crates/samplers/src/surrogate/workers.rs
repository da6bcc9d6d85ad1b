//! Sharing the rows of a large fit among a chain's threads.
//!
//! The chunks are the same with any number of threads, and so is the order of every sum. They are
//! dealt out like cards, since the rows of a leaf tend to lie together. Every pass deals them alike,
//! so a thread mostly finds its rows in its own cache.

use arboleda_simd::{self as simd, WORD};
use rayon::prelude::*;
use std::ops::Range;

/// How a kind of pass is shared. Sharing one costs up to 4 µs where cores are far apart, as on different
/// dies, and more for the rows that must then cross between their caches. So the less a pass does
/// for each row, the more rows it needs. Both numbers are in words of a row set.
#[derive(Clone, Copy, Debug)]
struct Grain {
    most_alone: usize,
    chunk: usize,
}

/// A pass with many trees or terms, one with a value for each row, and one that skips most words.
const COARSE: Grain = Grain { most_alone: 512, chunk: 64 };
const MEDIUM: Grain = Grain { most_alone: 4096, chunk: 512 };
const FINE: Grain = Grain { most_alone: 12_288, chunk: 512 };

/// They take a pass to have a value for each row, unless they are told otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workers {
    /// The threads that a chain has besides its own.
    helpers: usize,
    grain: Grain,
}

impl Workers {
    pub const ALONE: Self = Self { helpers: 0, grain: MEDIUM };

    /// Those of each of some `chains` that share the `threads`, if no forest has more than these `rows`.
    pub fn new(threads: usize, chains: usize, rows: usize) -> Self {
        let words = rows.div_ceil(WORD);
        let useful = if words > COARSE.most_alone { words / (4 * COARSE.chunk) } else { 1 };
        Self { helpers: threads.div_ceil(chains.max(1)).min(useful) - 1, ..Self::ALONE }
    }

    /// For a pass with many trees or terms.
    pub fn coarse(self) -> Self {
        Self { grain: COARSE, ..self }
    }

    /// For a pass over the rows of one node.
    #[inline]
    pub fn fine(self) -> Self {
        Self { grain: FINE, ..self }
    }

    pub fn helpers(self) -> usize {
        self.helpers
    }

    fn deal<T: Send>(self, chunks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        if self.helpers == 0 {
            return chunks.for_each(work);
        }
        let each = chunks.size_hint().0.div_ceil(self.helpers + 1);
        let mut hands = Vec::from_iter((0..=self.helpers).map(|_| Vec::with_capacity(each)));
        (0..=self.helpers).cycle().zip(chunks).for_each(|(hand, chunk)| hands[hand].push(chunk));
        hands.par_iter_mut().with_max_len(1).for_each(|hand| hand.drain(..).for_each(&work));
    }

    /// Sets `out` to the sum of what `part` writes for each range of words.
    #[inline]
    pub fn sum(
        self,
        words: usize,
        out: &mut [f64],
        part: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) {
        let Grain { most_alone, chunk } = self.grain;
        if words <= most_alone || out.is_empty() {
            return part(0..words, out);
        }
        // No two parts share a cache line.
        let (len, stride) = (out.len(), out.len() + simd::LANES);
        let mut parts = vec![0.0; words.div_ceil(chunk) * stride];
        self.deal((0..words).step_by(chunk).zip(parts.chunks_mut(stride)), |(first, out)| {
            part(first..words.min(first + chunk), &mut out[..len])
        });
        out.fill(0.0);
        for part in parts.chunks(stride) {
            out.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
    }

    /// Calls `update` on chunks of per-row `values`, with the first word of each.
    #[inline]
    pub fn update<T: Send>(self, values: &mut [T], update: impl Fn(usize, &mut [T]) + Sync) {
        let Grain { most_alone, chunk } = self.grain;
        if self.helpers == 0 || values.len() <= most_alone * WORD {
            return update(0, values);
        }
        let chunks = values.chunks_mut(chunk * WORD).enumerate();
        self.deal(chunks, |(at, values)| update(at * chunk, values));
    }

    /// `out[i] = f(out[i], a[i], b[i])`.
    #[inline]
    pub fn combine(
        self,
        out: &mut [f64],
        [a, b]: [&[f64]; 2],
        f: impl Fn(f64, f64, f64) -> f64 + Copy + Sync,
    ) {
        self.update(out, |word, out| {
            let [a, b] = [a, b].map(|all| &all[word * WORD..]);
            simd::update(out, [a, b, b], move |own, a, b, _| f(own, a, b));
        });
    }

    /// Calls `update` on chunks of two row sets, with the first word of each.
    #[inline]
    pub fn update_sets(
        self,
        a: &mut [u64],
        b: &mut [u64],
        update: impl Fn(usize, &mut [u64], &mut [u64]) + Sync,
    ) {
        let Grain { most_alone, chunk } = self.grain;
        if self.helpers == 0 || a.len() <= most_alone {
            return update(0, a, b);
        }
        let chunks = a.chunks_mut(chunk).zip(b.chunks_mut(chunk)).enumerate();
        self.deal(chunks, |(at, (a, b))| update(at * chunk, a, b));
    }
}
