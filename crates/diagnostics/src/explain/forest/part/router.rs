//! How each kind of tree sends rows down, behind one trait.

use arboleda_model::{
    Bins, Forest, Gate, Lookup, Positions, Predictor, Rule, Side, Split, TreeKind, Trees,
};
use arboleda_simd::{self as simd, shares};

use crate::explain::forest::values::Selection;

/// Some columns on some rows, as trees of one kind read them. A *selection* of the rows is a set for
/// hard trees, and a share of each row for smooth ones.
pub trait Router: Send + Sync + 'static {
    type Split: Split + PartialEq + Send + Sync + 'static;
    /// What a selection is a list of.
    type Entry: Copy + 'static;
    const KIND: TreeKind;

    /// From each column's predictor and values.
    fn of(rows: usize, columns: &[(&Predictor, &[f64])]) -> Self;

    /// The trees of its kind.
    fn trees(forest: &Forest) -> Option<&Trees<Self::Split>>;

    /// The length of per-row sums, padding included.
    fn places(&self) -> usize;

    /// The selection of all rows.
    fn every_row(&self) -> Vec<Self::Entry>;

    /// Keeps of a selection what goes to the left, or else to the right, of a split. That comes with
    /// the position of its column here.
    fn narrow(&self, side: (Self::Split, usize, bool), selection: &mut Vec<Self::Entry>);

    /// Calls `visit` with the rows and the values of each leaf, in preorder.
    fn for_each_leaf(&self, trees: &Trees<Self::Split>, visit: impl FnMut(&[Self::Entry], &[f64]));

    /// A selection for those who do not know the kind of tree.
    fn erased(selection: &[Self::Entry]) -> Selection<'_>;

    /// How many rows a selection amounts to.
    fn count(&self, selection: &[Self::Entry]) -> f64;

    /// Adds `amount` to `sums` at a selection.
    fn add(sums: &mut [f64], selection: &[Self::Entry], amount: f64);

    /// The same for several selections.
    fn add_all<'s>(sums: &mut [f64], terms: impl Iterator<Item = (&'s [Self::Entry], f64)>) {
        terms.for_each(|(selection, amount)| Self::add(sums, selection, amount));
    }

    /// Adds `trees` to `sums`, which are by output and place.
    fn add_trees(&self, trees: &Trees<Self::Split>, sums: &mut [f64]) {
        self.for_each_leaf(trees, |rows, values| {
            let outputs = sums.chunks_mut(self.places()).zip(values);
            outputs.for_each(|(sums, &value)| Self::add(sums, rows, value));
        });
    }
}

impl Router for Bins {
    type Split = Rule;
    type Entry = u64;
    const KIND: TreeKind = TreeKind::Hard;

    fn of(rows: usize, columns: &[(&Predictor, &[f64])]) -> Self {
        Self::of(rows, columns)
    }

    fn trees(forest: &Forest) -> Option<&Trees<Rule>> {
        forest.hard.as_ref()
    }

    fn places(&self) -> usize {
        self.places()
    }

    fn every_row(&self) -> Vec<u64> {
        self.all().to_vec()
    }

    fn narrow(&self, (rule, column, is_left): (Rule, usize, bool), selection: &mut Vec<u64>) {
        let words = selection.len();
        selection.resize(2 * words, 0);
        let (kept, left) = selection.split_at_mut(words);
        self.split(&Rule { column: column as u32, ..rule }, 0, kept, left);
        if is_left {
            kept.copy_from_slice(left);
        }
        selection.truncate(words);
    }

    fn for_each_leaf(&self, trees: &Trees<Rule>, mut visit: impl FnMut(&[u64], &[f64])) {
        let (mut leaves, words) = (trees.whole().leaves(), 0..self.all().len());
        self.for_each_leaf(trees.whole().rules(), words, &mut Vec::new(), |rows| {
            visit(rows, leaves.next().unwrap_or_default());
        });
    }

    fn erased(selection: &[u64]) -> Selection<'_> {
        Selection::Set(selection)
    }

    fn count(&self, selection: &[u64]) -> f64 {
        simd::count(selection) as f64
    }

    fn add(sums: &mut [f64], selection: &[u64], amount: f64) {
        simd::masked_add(sums, selection, amount);
    }

    fn add_trees(&self, trees: &Trees<Rule>, sums: &mut [f64]) {
        let no_center = vec![0.0; sums.len() / self.places()];
        Lookup::default().add(&no_center, trees, (self, 0..self.all().len()), sums);
    }
}

impl Router for Positions {
    type Split = Gate;
    type Entry = f32;
    const KIND: TreeKind = TreeKind::Smooth;

    fn of(rows: usize, columns: &[(&Predictor, &[f64])]) -> Self {
        Self::of(rows, columns)
    }

    fn trees(forest: &Forest) -> Option<&Trees<Gate>> {
        forest.smooth.as_ref()
    }

    fn places(&self) -> usize {
        self.places()
    }

    fn every_row(&self) -> Vec<f32> {
        vec![1.0; self.rows()]
    }

    fn narrow(&self, (gate, column, is_left): (Gate, usize, bool), selection: &mut Vec<f32>) {
        let gate = Gate { column: column as u32, ..gate };
        gate.pass(Side::left_if(is_left), self.read_by(&gate), selection);
    }

    fn for_each_leaf(&self, trees: &Trees<Gate>, mut visit: impl FnMut(&[f32], &[f64])) {
        let mut leaves = trees.whole().leaves();
        self.for_each_leaf(trees.whole().rules(), 0..self.rows(), &mut Vec::new(), |rows| {
            visit(rows, leaves.next().unwrap_or_default());
        });
    }

    fn erased(selection: &[f32]) -> Selection<'_> {
        Selection::Shares(selection)
    }

    fn count(&self, selection: &[f32]) -> f64 {
        shares::sum(selection)
    }

    fn add(sums: &mut [f64], selection: &[f32], amount: f64) {
        shares::add_scaled(sums, amount, selection);
    }

    fn add_all<'s>(sums: &mut [f64], terms: impl Iterator<Item = (&'s [f32], f64)>) {
        let terms = Vec::from_iter(terms);
        let rows = terms.first().map_or(0, |(shares, _)| shares.len());
        shares::add_all(&mut sums[..rows], &terms);
    }
}
