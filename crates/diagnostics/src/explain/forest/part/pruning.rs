//! Trees pruned to some columns. A leaf then holds the rows that meet its other conditions, and its
//! value is scaled by the shares of the branches that lead to it.

use arboleda_model::Draw;

use super::leaves::{Leaf, Leaves};
use super::router::Router;
use super::selector::Selector;
use super::trees::Part;
use crate::explain::forest::values::Pruning;

pub(super) struct PartPruning<'a, R: Router> {
    forest: &'a Part<'a, R>,
    leaves: Leaves<'a, R::Split>,
    pruner: Pruner<'a, R>,
    sums: Vec<f64>,
    /// The copy of `sums` that is lent out.
    trial: Vec<f64>,
}

/// Adds pruned leaves to sums.
struct Pruner<'a, R: Router> {
    router: &'a R,
    output: usize,
    kept: Vec<bool>,
    /// For each split, the rows on its right and on its left.
    sides: Vec<[f64; 2]>,
    selector: Selector<'a, R>,
}

impl<'a, R: Router> PartPruning<'a, R> {
    pub fn new(forest: &'a Part<'a, R>, output: usize) -> Self {
        let (router, selector) = (&*forest.router, Selector::new(&*forest.router));
        let pruner = Pruner { router, output, kept: Vec::new(), sides: Vec::new(), selector };
        let sums = vec![0.0; router.places()];
        Self { forest, leaves: Leaves::new(), pruner, trial: sums.clone(), sums }
    }
}

impl<'a, R: Router> Pruning<'a> for PartPruning<'a, R> {
    fn load(&mut self, draw: &'a Draw, kept: &[bool]) {
        let (trees, pruner) = (self.forest.trees(draw), &mut self.pruner);
        self.leaves.load(trees);
        kept.clone_into(&mut pruner.kept);
        pruner.sides.clear();
        pruner.sides.resize(self.leaves.splits(), [0.0; 2]);
        let mut leaves = self.leaves.iter();
        pruner.router.for_each_leaf(trees, |rows, _| {
            let rows = pruner.router.count(rows);
            for condition in leaves.next().map_or(&[][..], |leaf| leaf.path) {
                pruner.sides[condition.split][usize::from(condition.left)] += rows;
            }
        });
        self.sums.fill(0.0);
        pruner.add(self.leaves.iter(), 1.0, &mut self.sums);
    }

    fn columns(&self) -> &[usize] {
        self.leaves.used_columns()
    }

    fn restore(&mut self, column: usize) {
        self.pruner.change(&self.leaves, column, true, &mut self.sums);
    }

    fn values(&mut self, without: Option<usize>) -> &mut [f64] {
        self.trial.copy_from_slice(&self.sums);
        if let Some(column) = without {
            self.pruner.change(&self.leaves, column, false, &mut self.trial);
            self.pruner.kept[column] = true;
        }
        &mut self.trial[..self.forest.rows]
    }
}

impl<R: Router> Pruner<'_, R> {
    /// Makes `column` kept or dropped, from the opposite.
    fn change(
        &mut self,
        leaves: &Leaves<'_, R::Split>,
        column: usize,
        is_kept: bool,
        sums: &mut [f64],
    ) {
        for (state, sign) in [(!is_kept, -1.0), (is_kept, 1.0)] {
            self.kept[column] = state;
            self.add(leaves.on(column).iter().map(|&index| leaves.get(index)), sign, sums);
        }
    }

    /// Adds `sign` times what each of some leaves gives, unless that is a constant.
    fn add<'l>(
        &mut self,
        leaves: impl Iterator<Item = Leaf<'l, R::Split>>,
        sign: f64,
        sums: &mut [f64],
    ) {
        let kept = |column: usize| self.kept[column];
        let varies = |leaf: &Leaf<'_, R::Split>| leaf.path.iter().any(|on| kept(on.column()));
        let with_amount = |leaf: Leaf<'l, R::Split>| {
            let dropped = leaf.path.iter().filter(|condition| !kept(condition.column()));
            let shares = dropped.map(|condition| match self.sides[condition.split] {
                [0.0, 0.0] => 0.5,
                sides => sides[usize::from(condition.left)] / (sides[0] + sides[1]),
            });
            (leaf, sign * shares.product::<f64>() * leaf.values[self.output])
        };
        self.selector.add(sums, leaves.filter(varies).map(with_amount), kept);
    }
}
