//! Each row's leaf in some trees as a number, and sums that are looked up by those numbers.

use crate::level::vectorized;

/// The entries of a table that [`add_entries`] looks up.
pub const ENTRIES: usize = 256;
/// The tables that it reads in one pass.
pub const TABLES: usize = 4;

/// Adds `step` to those of the `codes` from `first` to `last` whose row's bin `goes_right`. That must
/// inline and be free of branches to become vector code.
#[inline]
pub fn advance(
    codes: &mut [u8],
    bins: &[u16],
    [first, last, step]: [u8; 3],
    goes_right: impl Fn(u16) -> bool,
) {
    let span = last - first;
    vectorized!(_, [first, span, step, goes_right] => for (code, &bin) in codes.iter_mut().zip(bins) {
        let is_there = code.wrapping_sub(first) <= span;
        *code = code.wrapping_add(if is_there & goes_right(bin) { step } else { 0 });
    });
}

/// Adds to each of `sums` the entry that its code names in each table.
#[inline(never)]
pub fn add_entries(sums: &mut [f64], codes: [&[u8]; TABLES], tables: &[[f64; ENTRIES]; TABLES]) {
    let ([a, b, c, d], [first, second, third, fourth]) = (codes, tables);
    for (sum, (((&a, &b), &c), &d)) in sums.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
        *sum += (first[usize::from(a)] + second[usize::from(b)])
            + (third[usize::from(c)] + fourth[usize::from(d)]);
    }
}
