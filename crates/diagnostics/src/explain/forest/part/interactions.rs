//! The interaction of each pair. A leaf that lacks a condition on either column cancels out of it,
//! so only leaves with both are visited.

use arboleda_model::Draw;

use super::leaves::Leaves;
use super::router::Router;
use super::trees::Part;
use crate::explain::forest::values::Pair;

pub(super) fn visit_pairs<R: Router>(
    forest: &Part<'_, R>,
    draws: &[&Draw],
    output: usize,
    visit: &mut dyn FnMut(Pair, &mut [f64]),
) {
    let (router, rows) = (&*forest.router, forest.rows as f64);
    let (mut leaves, mut selection) = (Leaves::new(), Vec::new());
    // Each pair with each leaf that has conditions on both.
    let (mut shared, mut sums) = (Vec::new(), vec![0.0; router.places()]);
    for draw in draws {
        leaves.load(forest.trees(draw));
        shared.clear();
        for (index, leaf) in leaves.iter().enumerate() {
            for first in leaf.columns() {
                let seconds = leaf.columns().filter(|&second| first < second);
                shared.extend(seconds.map(|second| ([first, second], index)));
            }
        }
        shared.sort_unstable();
        for shared in shared.chunk_by(|a, b| a.0 == b.0) {
            let pair = shared[0].0;
            sums.fill(0.0);
            for leaf in shared.iter().map(|&(_, index)| leaves.get(index)) {
                for (set, sign) in [(&pair[..], 1.0), (&pair[..1], -1.0), (&pair[1..], -1.0)] {
                    let others = leaf.rows(router, |column| !set.contains(&column), &mut selection);
                    let share = router.count(others) / rows;
                    let reached = leaf.rows(router, |column| set.contains(&column), &mut selection);
                    R::add(&mut sums, reached, sign * share * leaf.values[output]);
                }
            }
            visit(pair, &mut sums[..forest.rows]);
        }
    }
}
