//! How closely trees that are pruned to some columns follow the full model.
//!
//! A split on a dropped column becomes the average of its branches, weighted by their rows. So a
//! leaf then holds the rows that meet its other conditions, and its value is scaled by the shares
//! of the branches that lead to it.

use arboleda_model::Draw;
use arboleda_simd as simd;

use super::leaves::{Leaf, Leaves, Selector, centre, count, sum_of_trees};
use super::outputs::TreeOutput;

/// A submodel whose variance is below this share of the full model's is a constant and rounding error.
const CONSTANT: f64 = 1e-20;

/// One draw's trees pruned to some columns, beside the full model at another draw.
#[derive(Clone)]
pub(super) struct Submodel<'a> {
    output: &'a TreeOutput<'a>,
    leaves: Leaves<'a>,
    /// For each split, the training rows on its right and on its left.
    sides: Vec<[f64; 2]>,
    /// The full model at the other draw, centred, and the sum of its squares.
    full: Vec<f64>,
    full_squares: f64,
    /// The submodel, up to a constant.
    sums: Vec<f64>,
    trial: Vec<f64>,
    selector: Selector,
}

impl<'a> Submodel<'a> {
    pub fn new(output: &'a TreeOutput<'a>) -> Self {
        Self {
            output,
            leaves: Leaves::default(),
            sides: Vec::new(),
            full: Vec::new(),
            full_squares: 0.0,
            sums: Vec::new(),
            trial: Vec::new(),
            selector: Selector::default(),
        }
    }

    /// Prunes the trees of `draw` to the columns that are `kept`, to be compared with those of `other`.
    pub fn load(&mut self, draw: &'a Draw, other: &Draw, kept: impl Fn(usize) -> bool) {
        let output = self.output;
        sum_of_trees(output.forest(other), output.place, &output.bins, &mut self.full);
        self.full_squares = centre(&mut self.full[..output.rows]);

        self.leaves.load(output.forest(draw));
        self.sides.clear();
        self.sides.resize(self.leaves.splits(), [0.0; 2]);
        let mut leaves = self.leaves.iter();
        output.forest(draw).for_each_leaf(&output.bins, |rows, _| {
            let rows = count(rows);
            for condition in leaves.next().map_or(&[][..], |leaf| leaf.path) {
                self.sides[condition.split][usize::from(condition.left)] += rows;
            }
        });

        self.sums.clear();
        self.sums.resize(output.bins.places(), 0.0);
        for leaf in self.leaves.iter() {
            add_pruned(output, &self.sides, &mut self.selector, leaf, &kept, 1.0, &mut self.sums);
        }
    }

    /// The columns that the unpruned trees split on.
    pub fn used_columns(&self) -> &[usize] {
        self.leaves.used_columns()
    }

    /// The squared correlation with the full model, over the rows. A constant has none.
    pub fn r2(&mut self) -> f64 {
        self.trial.clone_from(&self.sums);
        self.r2_of_trial()
    }

    /// What [`r2`](Self::r2) would be if `column`, one of those `kept`, were dropped too.
    pub fn r2_without(&mut self, column: usize, kept: impl Fn(usize) -> bool) -> f64 {
        self.trial.clone_from(&self.sums);
        self.change_trial(column, &kept, |other| other != column && kept(other));
        self.r2_of_trial()
    }

    /// Brings `column` back, beside those that are `kept`, and gives the new [`r2`](Self::r2).
    pub fn restore(&mut self, column: usize, kept: impl Fn(usize) -> bool) -> f64 {
        self.trial.clone_from(&self.sums);
        self.change_trial(column, &kept, |other| other == column || kept(other));
        self.sums.clone_from(&self.trial);
        self.r2_of_trial()
    }

    fn change_trial(
        &mut self,
        column: usize,
        before: impl Fn(usize) -> bool,
        after: impl Fn(usize) -> bool,
    ) {
        for &index in self.leaves.on(column) {
            let leaf = self.leaves.get(index);
            add_pruned(
                self.output,
                &self.sides,
                &mut self.selector,
                leaf,
                &before,
                -1.0,
                &mut self.trial,
            );
            add_pruned(
                self.output,
                &self.sides,
                &mut self.selector,
                leaf,
                &after,
                1.0,
                &mut self.trial,
            );
        }
    }

    fn r2_of_trial(&mut self) -> f64 {
        let trial = &mut self.trial[..self.output.rows];
        let squares = centre(trial);
        if self.full_squares == 0.0 || squares <= CONSTANT * self.full_squares {
            return 0.0;
        }
        let product = simd::dot(trial, &self.full);
        (product / squares * (product / self.full_squares)).min(1.0)
    }
}

/// Adds `sign` times what a leaf gives to the submodel of the `kept` columns, unless that is a constant.
fn add_pruned(
    output: &TreeOutput<'_>,
    sides: &[[f64; 2]],
    selector: &mut Selector,
    leaf: Leaf<'_>,
    kept: impl Fn(usize) -> bool,
    sign: f64,
    sums: &mut [f64],
) {
    if !leaf.path.iter().any(|condition| kept(condition.column())) {
        return;
    }
    let dropped = leaf.path.iter().filter(|condition| !kept(condition.column()));
    let shares = dropped.map(|condition| match sides[condition.split] {
        [0.0, 0.0] => 0.5,
        sides => sides[usize::from(condition.left)] / (sides[0] + sides[1]),
    });
    let value = sign * shares.product::<f64>() * leaf.values[output.place];
    simd::masked_add(sums, selector.rows(&output.bins, leaf, kept), value);
}
