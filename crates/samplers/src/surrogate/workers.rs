//! Sharing the rows of a large fit among idle threads.
//!
//! The chunks are the same with any number of threads, and so is the order of every sum.

use arboleda_simd::{self as simd, WORD};
use rayon::prelude::*;
use std::ops::Range;

/// The words of a row set in one chunk: enough work to repay waking a thread.
const CHUNK: usize = 2048;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workers {
    /// Whether there are more threads than chains.
    pub idle: bool,
}

impl Workers {
    /// Sets `out` to the sum of what `part` writes for each range of words.
    #[inline]
    pub fn sum(
        self,
        words: usize,
        out: &mut [f64],
        part: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) {
        if words <= CHUNK || out.is_empty() {
            return part(0..words, out);
        }
        let chunks = words.div_ceil(CHUNK);
        let mut parts = vec![0.0; chunks * out.len()];
        let run = |(i, out)| part(i * words / chunks..(i + 1) * words / chunks, out);
        if self.idle {
            parts.par_chunks_mut(out.len()).enumerate().for_each(run);
        } else {
            parts.chunks_mut(out.len()).enumerate().for_each(run);
        }
        out.fill(0.0);
        parts.chunks(out.len()).for_each(|part| simd::add_scaled(out, 1.0, part));
    }

    /// Calls `update` on chunks of per-row `values`, with the first word of each.
    #[inline]
    pub fn update<T: Send>(self, values: &mut [T], update: impl Fn(usize, &mut [T]) + Sync) {
        if self.idle && values.len() > CHUNK * WORD {
            let chunks = values.par_chunks_mut(CHUNK / 2 * WORD).enumerate();
            chunks.for_each(|(i, values)| update(i * CHUNK / 2, values));
        } else {
            update(0, values);
        }
    }

    /// Calls `update` on chunks of two row sets, with the first word of each.
    #[inline]
    pub fn update_sets(
        self,
        a: &mut [u64],
        b: &mut [u64],
        update: impl Fn(usize, &mut [u64], &mut [u64]) + Sync,
    ) {
        if self.idle && a.len() > CHUNK {
            let chunks = a.par_chunks_mut(CHUNK / 2).zip(b.par_chunks_mut(CHUNK / 2)).enumerate();
            chunks.for_each(|(i, (a, b))| update(i * CHUNK / 2, a, b));
        } else {
            update(0, a, b);
        }
    }
}
