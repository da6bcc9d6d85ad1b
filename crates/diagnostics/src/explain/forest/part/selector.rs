//! The rows that meet some of a leaf's conditions.
//!
//! Leaves that follow each other in preorder share most of their path. So a selector keeps the rows
//! after each condition that it last applied, and starts where the next leaf's differ.

use super::leaves::Leaf;
use super::router::Router;

/// A split, its column, and whether its left side is meant.
type Side<R> = (<R as Router>::Split, usize, bool);

pub(super) struct Selector<'r, R: Router> {
    router: &'r R,
    /// The conditions last applied, and the next ones.
    sides: Vec<Side<R>>,
    next: Vec<Side<R>>,
    /// The rows before any of them, and after each.
    selections: Vec<Vec<R::Entry>>,
}

impl<'r, R: Router> Selector<'r, R> {
    pub fn new(router: &'r R) -> Self {
        let (sides, next) = (Vec::new(), Vec::new());
        Self { router, sides, next, selections: vec![router.every_row()] }
    }

    /// The rows that meet those conditions whose column `counts`.
    pub fn rows(
        &mut self,
        leaf: Leaf<'_, R::Split>,
        counts: impl Fn(usize) -> bool,
    ) -> &[R::Entry] {
        self.aim(leaf, counts);
        self.apply()
    }

    /// Adds to `sums` the amount of each leaf, at the [`rows`](Self::rows) that it has then. Successive
    /// leaves with the same rows share a pass.
    pub fn add<'l>(
        &mut self,
        sums: &mut [f64],
        leaves: impl Iterator<Item = (Leaf<'l, R::Split>, f64)>,
        counts: impl Fn(usize) -> bool,
    ) {
        let mut pending = 0.0;
        for (leaf, amount) in leaves {
            self.aim(leaf, &counts);
            if self.next != self.sides {
                self.add_at_last(sums, std::mem::take(&mut pending));
                self.apply();
            }
            pending += amount;
        }
        self.add_at_last(sums, pending);
    }

    fn add_at_last(&self, sums: &mut [f64], amount: f64) {
        if amount != 0.0 {
            R::add(sums, &self.selections[self.sides.len()], amount);
        }
    }

    fn aim(&mut self, leaf: Leaf<'_, R::Split>, counts: impl Fn(usize) -> bool) {
        let counted = leaf.path.iter().filter(|condition| counts(condition.column()));
        self.next.clear();
        self.next
            .extend(counted.map(|condition| (condition.rule, condition.column(), condition.left)));
    }

    fn apply(&mut self) -> &[R::Entry] {
        let shared = self.sides.iter().zip(&self.next).take_while(|(a, b)| a == b).count();
        std::mem::swap(&mut self.sides, &mut self.next);
        self.selections.resize(self.selections.len().max(self.sides.len() + 1), Vec::new());
        for (depth, &side) in self.sides.iter().enumerate().skip(shared) {
            let (above, below) = self.selections.split_at_mut(depth + 1);
            below[0].clone_from(&above[depth]);
            self.router.narrow(side, &mut below[0]);
        }
        &self.selections[self.sides.len()]
    }
}
