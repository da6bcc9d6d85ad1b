//! Slice sampling of a cut, with all leaves held.
//!
//! The [`Window`] is as likely from any cut in it, and the [`Scan`] is reversible under the
//! likelihood. So only the ratio of the priors remains.

use super::residuals::Residuals;
use super::scan::Scan;
use super::sorted::SortedColumns;
use super::steps::Steps;
use super::subtree::Subtree;
use super::window::Window;
use crate::Random;
use crate::hard::tree;
use arboleda_model::{Rule, Test};
use arboleda_simd::WORD;
use rand::RngExt;
use rand_distr::Exp1;

#[derive(Default)]
pub(super) struct Slider {
    pub sorted: SortedColumns,
    steps: Steps,
    scan: Scan,
}

impl Slider {
    /// Slides the cut of `node` within a window that is a `share` of its predictor's `bins`,
    /// unless it stays or is no cut.
    pub fn slide(
        &mut self,
        node: &mut Subtree<'_>,
        residuals: &mut Residuals<'_>,
        (share, bins): (f64, usize),
        rng: &mut Random,
    ) -> Option<()> {
        let nodes = &node.tree.nodes[node.at..];
        let Some(rule @ Rule { test: Test::Below(cut), .. }) = nodes[0] else { return None };
        let right = tree::end(nodes, 1);
        let below = &nodes[1..tree::end(nodes, right)];
        let width = (share.min(2.0) * bins as f64) as i32;
        let mut window = Window::new(cut, node.prior.cuts(node.region, rule.column), width, rng)?;
        let is_nested = window.keep_clear_of(below, rule.column);
        (window.lowest < window.highest).then_some(())?;

        let (layout, outputs) = (residuals.layout(), residuals.precisions().len());
        self.steps.set(node, below.split_at(right - 1).into(), layout, outputs)?;
        let sorted = self.sorted.get(layout, rule.column as usize, bins);
        let new = self.scan.mirror(&window, sorted, &self.steps, residuals, rng)?;

        let moved = Rule { test: Test::Below(new), ..rule };
        // The prior changes only with the cuts that are left for the nodes below.
        if is_nested || window.is_at_edge(cut) || window.is_at_edge(new) {
            exchange(node, moved, rng)?;
        } else {
            node.tree.nodes[node.at] = Some(moved);
        }
        let (passed, twice) = if new > cut { (cut..new, 2.0) } else { (new..cut, -2.0) };
        for (values, sizes) in residuals.values.chunks_mut(layout.places()).zip(&self.steps.sizes) {
            for &place in sorted.within(passed.clone()).0 {
                let place = place as usize;
                let step = twice * sizes[usize::from(self.steps.pairs[place])];
                values[place] -= layout.half_weights[place / WORD] * step;
            }
        }
        Some(())
    }
}

/// Gives `node` another rule, if the ratio of the priors lets it.
fn exchange(node: &mut Subtree<'_>, rule: Rule, rng: &mut Random) -> Option<()> {
    let nodes = &mut node.tree.nodes[node.at..];
    let before = node.prior.ln_subtree(node.region, nodes);
    let old = nodes[0].replace(rule);
    if node.prior.ln_subtree(node.region, nodes) - before + rng.sample::<f64, _>(Exp1) > 0.0 {
        return Some(());
    }
    nodes[0] = old;
    None
}
