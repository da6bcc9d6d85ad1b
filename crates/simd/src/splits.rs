//! Splitting a set of rows by their bins.

use crate::dense::LANES;
use crate::level::vectorized;
use crate::row_sets::{SHORT, WORD, for_each_word, occupied, ones};
use fearless_simd::{mask64x8, prelude::*, u8x64, u16x32, u64x8};

/// The bins of the rows of a word.
#[inline(always)]
fn halves<S: Simd>(simd: S, bins: &[u16; WORD]) -> [u16x32<S>; 2] {
    let halves = bins.as_chunks().0;
    [u16x32::load_array_ref(simd, &halves[0]), u16x32::load_array_ref(simd, &halves[1])]
}

/// The first `words` of a set, made empty if a loop over that many may skip some.
#[inline(always)]
fn cleared(set: &mut [u64], words: usize) -> &mut [u64] {
    if words > SHORT {
        set[..words].fill(0);
    }
    &mut set[..words]
}

/// The bins that are at most `last` after adding `shift`, with wrap-around.
#[derive(Clone, Copy, Debug)]
pub struct Below {
    /// 1 takes the highest bin round to the bottom.
    pub shift: u16,
    /// The highest of them, after the shift.
    pub last: u16,
}

impl Below {
    #[inline(always)]
    fn split_word<S: Simd>(self, simd: S, rows: &mut u64, left: &mut u64, bins: &[u16; WORD]) {
        let [low, high] = halves(simd, bins);
        let below = (low + self.shift).simd_le(self.last).to_bitmask()
            | (high + self.shift).simd_le(self.last).to_bitmask() << 32;
        (*left, *rows) = (*rows & below, *rows & !below);
    }

    /// Splits `rows` in place: those with such a bin move to `left`, and the others stay.
    pub fn split(self, rows: &mut [u64], left: &mut [u64], bins: &[u16]) {
        let below = self;
        vectorized!(simd, [below, rows] => {
            let (left, bins) = (cleared(left, rows.len()), &bins.as_chunks().0[..rows.len()]);
            for_each_word!(simd, word in rows => { below.split_word(simd, &mut rows[word], &mut left[word], &bins[word]); });
        });
    }

    /// The same, given the lowest and the highest bin of each word. It reads the bins only of the
    /// words that those leave in doubt.
    pub fn split_within(
        self,
        rows: &mut [u64],
        left: &mut [u64],
        bins: &[u16],
        spans: [&[u16]; 2],
    ) {
        const GROUP: usize = 32;
        let (groups, rest) = rows.as_chunks_mut::<GROUP>();
        let (done, below) = (groups.len() * GROUP, self);
        let [lowest, highest] = spans.map(|ends| ends.as_chunks::<GROUP>().0);
        let groups = groups.iter_mut().zip(left.as_chunks_mut::<GROUP>().0);
        let groups = groups.zip(bins.as_chunks().0.chunks(GROUP)).zip(lowest.iter().zip(highest));
        vectorized!(simd, [below] => for (((rows, left), bins), (lowest, highest)) in groups {
            let lowest = u16x32::load_array_ref(simd, lowest) + below.shift;
            let highest = u16x32::load_array_ref(simd, highest) + below.shift;
            let is_unbroken = lowest.simd_le(highest);
            let goes = (is_unbroken & highest.simd_le(below.last)).to_bitmask();
            let stays = (is_unbroken & lowest.simd_gt(below.last)).to_bitmask();
            let (in_doubt, none) = (occupied(simd, rows) & !(goes | stays), u64x8::splat(simd, 0));
            for (i, (rows, left)) in rows.as_chunks_mut().0.iter_mut().zip(left.as_chunks_mut().0).enumerate() {
                let words = u64x8::load_array_ref(simd, rows);
                let gone = mask64x8::from_bitmask(simd, goes >> (i * LANES)).select(words, none);
                gone.store_array(left);
                (words ^ gone).store_array(rows);
            }
            for word in ones(in_doubt) {
                below.split_word(simd, &mut rows[word], &mut left[word], &bins[word]);
            }
        });
        self.split(rest, &mut left[done..], &bins[done * WORD..]);
    }
}

/// Splits `rows` in place: those whose bin has its low byte in the 256-bit set `table` move to `left`.
pub fn split_by_table(rows: &mut [u64], left: &mut [u64], bins: &[u16], table: &[u64; 4]) {
    let bytes = table.map(u64::to_le_bytes);
    let bytes = bytes.as_flattened();
    let low: [u8; WORD] = std::array::from_fn(|i| bytes[i % 16]);
    let high: [u8; WORD] = std::array::from_fn(|i| bytes[16 + i % 16]);
    let bits: [u8; WORD] = std::array::from_fn(|i| 1 << (i % 8));
    let (left, bins) = (cleared(left, rows.len()), &bins.as_chunks().0[..rows.len()]);
    vectorized!(simd, [low, high, bits, rows, left] => for_each_word!(simd, word in rows => {
        let [first, second] = halves(simd, &bins[word]);
        let bins = simd.narrow_u16x32(first, second);
        let byte = (bins >> 3) & 15;
        let byte = bins.simd_lt(128).select(
            u8x64::load_array(simd, low).swizzle_dyn_within_blocks(byte),
            u8x64::load_array(simd, high).swizzle_dyn_within_blocks(byte),
        );
        let bit = u8x64::load_array(simd, bits).swizzle_dyn_within_blocks(bins & 7);
        let member = (byte & bit).simd_eq(bit).to_bitmask();
        (left[word], rows[word]) = (rows[word] & member, rows[word] & !member);
    }));
}
