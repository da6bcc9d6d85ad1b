//! Blocked proposals, in which the leaves of a whole block of trees give way to each move.
//!
//! Each tree gets a [`visit`] of [moves](crate::trees::moves), scored by [`focus`] against the [`block`], whose leaves
//! are integrated out and then drawn jointly. That lets one tree hand its work to another.
//!
//! The Metropolis-Hastings step that follows is exact only if this is reversible as a whole. Each move is, and
//! has the same target. A visit makes a fixed number of moves of random kinds, and the trees are
//! visited in a random order, so every sequence of moves is as likely as its reverse.

mod block;
mod focus;
mod neighbourhood;
mod visit;

use super::rows::Rows;
use super::state::State;
use super::tree::Tree;
use crate::Random;
use crate::kernel::Tally;
use crate::surrogate::{Linear, Metropolis, Surrogate};
use arboleda_simd::{self as simd, Aligned};
use block::Problem;
use focus::Focus;
pub(super) use neighbourhood::Neighbourhood;
pub(super) use visit::Visit;
use visit::Visitor;

#[derive(Default)]
pub(super) struct Blocked {
    slots: Vec<Vec<usize>>,
    residuals: Aligned<f64>,
    focus: Focus,
    visitor: Visitor,
    stack: Vec<u64>,
    /// By whitened output and slot, and by slot for one output.
    values: Vec<f64>,
    amounts: Vec<f64>,
}

impl Blocked {
    /// Moves the `trees` of a proposal that has begun, and the coefficients beside them.
    pub fn draw(
        &mut self,
        trees: &mut [Tree],
        state: &State<'_>,
        metropolis: &mut Metropolis<'_>,
        visit: Visit,
        rng: &mut Random,
    ) -> Tally {
        let Metropolis { surrogate, proposed: fit, linear, .. } = metropolis;
        let (rows, mut linear, mut tally) =
            (state.rows(&surrogate.layout), linear.as_deref_mut(), Tally::default());
        self.take_out(trees, fit, rows, surrogate, linear.as_deref());
        let residuals = &mut self.residuals;
        residuals.resize(fit.len());
        surrogate.residuals(fit, residuals);
        if let Some(linear) = &mut linear {
            linear.integrate(surrogate, residuals);
        }

        let problem = Problem { surrogate, rows, residuals, linear: linear.as_deref() };
        let last = trees.len() - 1;
        self.slots[..last].iter().for_each(|slots| self.focus.admit(&problem, slots));
        for (member, (tree, slots)) in trees.iter_mut().zip(&mut self.slots).enumerate().rev() {
            std::mem::swap(&mut tree.nodes, &mut self.visitor.current.nodes);
            self.focus.open(&problem, slots, member < last, &mut self.visitor.current);
            tally += self.visitor.visit(visit, &mut self.focus, &problem, state, rng);
            self.focus.close(&self.visitor.current, slots);
            std::mem::swap(&mut tree.nodes, &mut self.visitor.current.nodes);
        }
        self.put_back(trees, fit, surrogate, linear, rng);
        tally
    }

    /// Claims slots for the leaves of `trees`, and takes them out of `fit`.
    fn take_out(
        &mut self,
        trees: &[Tree],
        fit: &mut [f64],
        layout: Rows<'_>,
        surrogate: &Surrogate,
        linear: Option<&Linear>,
    ) {
        let leaves = &mut self.focus.block;
        self.slots.resize_with(self.slots.len().max(trees.len()), Vec::new);
        leaves.clear(surrogate, linear);
        for (tree, slots) in trees.iter().zip(&mut self.slots) {
            slots.clear();
            let nodes = tree.nodes.iter().copied();
            layout.bins.for_each_leaf(nodes, 0..layout.words(), &mut self.stack, |rows| {
                slots.push(leaves.claim(rows))
            });
        }
        let outputs = surrogate.whitening.precisions.len();
        for (output, fit) in fit.chunks_mut(layout.places()).enumerate() {
            self.amounts.clear();
            for tree in trees {
                self.amounts.extend(tree.values.chunks(outputs).map(|leaf| -leaf[output]));
            }
            leaves.add_to(fit, &self.amounts, surrogate.layout.workers);
        }
        if let Some(linear) = linear {
            linear.add_to(fit, -1.0);
        }
    }

    /// Draws the leaves of `trees` jointly, and adds them to `fit`.
    fn put_back(
        &mut self,
        trees: &mut [Tree],
        fit: &mut [f64],
        surrogate: &Surrogate,
        mut linear: Option<&mut Linear>,
        rng: &mut Random,
    ) {
        let (leaves, outputs) = (&mut self.focus.block, surrogate.whitening.precisions.len());
        self.values.resize(outputs * leaves.slots(), 0.0);
        leaves.draw(&mut self.values, linear.as_deref_mut(), rng);
        if let Some(linear) = linear {
            linear.add_to(fit, 1.0);
        }
        for (output, fit) in fit.chunks_mut(surrogate.layout.places()).enumerate() {
            self.amounts.clear();
            self.amounts.resize(leaves.slots(), 0.0);
            for (values, mix) in self
                .values
                .chunks(leaves.slots())
                .zip(surrogate.whitening.to_outputs.chunks(outputs))
            {
                simd::add_scaled(&mut self.amounts, mix[output], values);
            }
            leaves.add_to(fit, &self.amounts, surrogate.layout.workers);
            for (tree, slots) in trees.iter_mut().zip(&self.slots) {
                tree.values.resize(slots.len() * outputs, 0.0);
                for (leaf, &slot) in tree.values.chunks_mut(outputs).zip(slots) {
                    leaf[output] = self.amounts[slot];
                }
            }
        }
    }
}
