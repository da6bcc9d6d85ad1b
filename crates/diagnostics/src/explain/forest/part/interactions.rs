//! The interaction of each pair. A leaf that lacks a condition on either column cancels out of it,
//! so only leaves with both are visited.

use arboleda_model::Draw;

use super::leaves::Leaves;
use super::router::Router;
use super::selector::Selector;
use super::trees::Part;
use crate::explain::forest::values::Pair;

pub(super) fn visit_pairs<R: Router>(
    forest: &Part<'_, R>,
    draws: &[&Draw],
    output: usize,
    visit: &mut dyn FnMut(Pair, &mut [f64]),
) {
    let (router, rows) = (&*forest.router, forest.rows as f64);
    let (mut leaves, mut selector) = (Leaves::new(), Selector::new(router));
    // Each pair with each leaf that has conditions on both.
    let (mut shared, mut sums) = (Vec::new(), vec![0.0; router.places()]);
    // By column: the amounts of the leaves on it, when it alone is set.
    let mut alone = vec![Vec::<f64>::new(); forest.predictors.len()];
    for draw in draws {
        leaves.load(forest.trees(draw));
        // A leaf's value times the share of the rows that meet its conditions on the other columns.
        let amount = |selector: &mut Selector<'_, R>, index: usize, set: &[usize]| {
            let others = selector.rows(leaves.get(index), |column| !set.contains(&column));
            leaves.get(index).values[output] * router.count(others) / rows
        };
        for &column in leaves.used_columns() {
            let on = leaves.on(column).iter();
            alone[column] = on.map(|&index| amount(&mut selector, index, &[column])).collect();
        }
        shared.clear();
        for (index, leaf) in leaves.iter().enumerate() {
            for first in leaf.columns() {
                let seconds = leaf.columns().filter(|&second| first < second);
                shared.extend(seconds.map(|second| ([first, second], index)));
            }
        }
        shared.sort_unstable();
        for shared in shared.chunk_by(|a, b| a.0 == b.0) {
            let (pair, indices) = (shared[0].0, shared.iter().map(|&(_, index)| index));
            let own = || indices.clone().map(|index| leaves.get(index));
            sums.fill(0.0);
            let both =
                Vec::from_iter(indices.clone().map(|index| amount(&mut selector, index, &pair)));
            selector.add(&mut sums, own().zip(both), |column| pair.contains(&column));
            for set in pair {
                let place = |index| leaves.on(set).partition_point(|&other| other < index);
                let amounts = indices.clone().map(|index| -alone[set][place(index)]);
                selector.add(&mut sums, own().zip(amounts), |column| column == set);
            }
            visit(pair, &mut sums[..forest.rows]);
        }
    }
}
