//! One player's part in a product, with a value for each row.

use std::borrow::Cow;

use arboleda_simd::{self as simd, shares};

use crate::explain::forest::Selection;

/// Those of trees stay in their own form, in which products take far less time.
pub(super) enum Factor<'f> {
    OfTrees(Selection<'f>),
    Numbers(Cow<'f, [f64]>),
}

impl Factor<'_> {
    /// Writes its values in as many rows as `out` has, from the `first` on.
    pub fn write(&self, first: usize, out: &mut [f64]) {
        match self {
            Self::OfTrees(Selection::Set(set)) => simd::indicators(out, set, first),
            Self::OfTrees(Selection::Shares(shares)) => {
                out.fill(0.0);
                shares::add_scaled(out, 1.0, &shares[first..]);
            }
            Self::Numbers(numbers) => out.copy_from_slice(&numbers[first..][..out.len()]),
        }
    }

    /// Its values in the first `rows`.
    pub fn numbers(&self, rows: usize) -> Vec<f64> {
        let mut numbers = vec![0.0; rows];
        self.write(0, &mut numbers);
        numbers
    }

    pub fn as_set(&self) -> Option<&[u64]> {
        if let Self::OfTrees(Selection::Set(set)) = self { Some(set) } else { None }
    }

    pub fn as_shares(&self) -> Option<&[f32]> {
        if let Self::OfTrees(Selection::Shares(shares)) = self { Some(shares) } else { None }
    }
}

/// What a factor is a list of: a number for each row, or a word of the rows in which it is 1 and not 0.
pub(super) trait Entry: Copy + Default {
    fn times(self, other: Self) -> Self;
}

impl Entry for f64 {
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
}

impl Entry for f32 {
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
}

impl Entry for u64 {
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self & other
    }
}

/// Buffers for the products of all sets of some factors.
#[derive(Default)]
pub(super) struct Products<T>(Vec<Vec<T>>);

impl<T: Entry> Products<T> {
    /// Calls `visit` with each set of the `factors`, as a bit mask, and its product with `first`.
    pub fn visit(&mut self, first: &[T], factors: &[&[T]], mut visit: impl FnMut(usize, &[T])) {
        self.0.resize(self.0.len().max(factors.len()), Vec::new());
        visit_supersets((0, first), (factors, 0), &mut self.0, &mut visit);
    }
}

/// Visits a `set`, and those that add to it only factors from `next` on.
fn visit_supersets<T: Entry>(
    (set, product): (usize, &[T]),
    (factors, next): (&[&[T]], usize),
    buffers: &mut [Vec<T>],
    visit: &mut impl FnMut(usize, &[T]),
) {
    visit(set, product);
    let [longer, deeper @ ..] = buffers else { return };
    for (player, &factor) in factors.iter().enumerate().skip(next) {
        longer.resize(product.len(), T::default());
        multiply(longer, product, factor);
        visit_supersets((set | 1 << player, longer), (factors, player + 1), deeper, visit);
    }
}

fn multiply<T: Entry>(out: &mut [T], a: &[T], b: &[T]) {
    let entries = out.iter_mut().zip(a).zip(b);
    simd::compiled(
        #[inline(always)]
        move || {
            for ((out, a), &b) in entries {
                *out = a.times(b);
            }
        },
    );
}
