//! Sharing the rows of a large fit among a chain's threads.
//!
//! The chunks are the same with any number of threads, and so is the order of every sum. They are
//! dealt out like cards, since the rows of a leaf tend to lie together. Every pass deals them alike,
//! so a thread mostly finds its rows in its own cache.

use arboleda_simd::{self as simd, WORD};
use rayon::prelude::*;
use std::ops::Range;

/// The words of a row set in one chunk.
const CHUNK: usize = 128;
/// Passes over no more words than this are not shared. Where cores are 200 ns apart, as on different
/// dies, a second thread made a chain on 100,000 rows half as slow again.
const MOST_ALONE: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workers {
    /// The threads that a chain has besides its own.
    helpers: usize,
}

impl Workers {
    /// Those of each of some `chains` that share the `threads`, if no forest has more than these `rows`.
    pub fn new(threads: usize, chains: usize, rows: usize) -> Self {
        let useful = if rows > MOST_ALONE * WORD { rows.div_ceil(CHUNK * WORD) } else { 1 };
        Self { helpers: threads.div_ceil(chains.max(1)).min(useful) - 1 }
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
        if words <= MOST_ALONE || out.is_empty() {
            return part(0..words, out);
        }
        // No two parts share a cache line.
        let (len, stride) = (out.len(), out.len() + simd::LANES);
        let mut parts = vec![0.0; words.div_ceil(CHUNK) * stride];
        self.deal((0..words).step_by(CHUNK).zip(parts.chunks_mut(stride)), |(first, out)| {
            part(first..words.min(first + CHUNK), &mut out[..len])
        });
        out.fill(0.0);
        for part in parts.chunks(stride) {
            out.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
    }

    /// Calls `update` on chunks of per-row `values`, with the first word of each.
    #[inline]
    pub fn update<T: Send>(self, values: &mut [T], update: impl Fn(usize, &mut [T]) + Sync) {
        if self.helpers == 0 || values.len() <= MOST_ALONE * WORD {
            return update(0, values);
        }
        let chunks = values.chunks_mut(CHUNK * WORD).enumerate();
        self.deal(chunks, |(chunk, values)| update(chunk * CHUNK, values));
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
        if self.helpers == 0 || a.len() <= MOST_ALONE {
            return update(0, a, b);
        }
        let chunks = a.chunks_mut(CHUNK).zip(b.chunks_mut(CHUNK)).enumerate();
        self.deal(chunks, |(chunk, (a, b))| update(chunk * CHUNK, a, b));
    }
}
