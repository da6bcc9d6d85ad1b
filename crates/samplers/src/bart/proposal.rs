//! New structures and leaves for a block of trees, drawn under the stand-in.
//!
//! The correction that follows is exact only if this is reversible as a whole. Each move is, and
//! has the same target. A visit makes a fixed number of moves of random kinds, and the trees are
//! visited in a random order, so every sequence of moves is as likely as its reverse.

use super::block::Target;
use super::focus::Focus;
use super::linear::Linear;
use super::stand_in::StandIn;
use super::state::State;
use super::tree::Tree;
use super::visit::{Visit, Visitor};
use super::workers::Workers;
use crate::chain::Random;
use arboleda_simd::{self as simd, Aligned};

pub(super) struct Proposal {
    /// The proposed trees, in the order of the block, and the sum of the forest with them.
    trees: Vec<Tree>,
    pub fit: Aligned<f64>,
    slots: Vec<Vec<usize>>,
    residuals: Aligned<f64>,
    focus: Focus,
    pub visitor: Visitor,
    stack: Vec<u64>,
    /// By channel and slot, and by slot for one output.
    values: Vec<f64>,
    amounts: Vec<f64>,
    workers: Workers,
}

impl Proposal {
    pub fn new(particles: usize, workers: Workers) -> Self {
        Self {
            trees: Vec::new(),
            fit: Aligned::default(),
            slots: Vec::new(),
            residuals: Aligned::default(),
            focus: Focus::default(),
            visitor: Visitor::new(particles),
            stack: Vec::new(),
            values: Vec::new(),
            amounts: Vec::new(),
            workers,
        }
    }

    /// Proposes new trees for those of `block`, and sets new coefficients in `linear`.
    pub fn draw(
        &mut self,
        state: &State<'_>,
        block: &[usize],
        stand_in: &StandIn<'_>,
        mut linear: Option<&mut Linear>,
        visit: Visit,
        rng: &mut Random,
    ) {
        self.take_out(state, block, stand_in, linear.as_deref());
        let mut residuals = std::mem::take(&mut self.residuals);
        residuals.resize(self.fit.len());
        stand_in.residuals(&self.fit, &mut residuals);
        if let Some(linear) = &mut linear {
            linear.integrate(stand_in, &mut residuals);
        }

        let target = Target {
            stand_in,
            residuals: &residuals,
            linear: linear.as_deref(),
            workers: self.workers,
        };
        let last = block.len() - 1;
        self.slots[..last].iter().for_each(|slots| self.focus.admit(&target, slots));
        for (member, &tree) in block.iter().enumerate().rev() {
            let (slots, proposed) = (&mut self.slots[member], &mut self.trees[member]);
            self.visitor.current.nodes.clone_from(&state.trees[tree].nodes);
            self.focus.open(&target, slots, member < last, &mut self.visitor.current);
            self.visitor.visit(visit, &mut self.focus, &target, state, rng);
            self.focus.close(&self.visitor.current, slots);
            std::mem::swap(&mut proposed.nodes, &mut self.visitor.current.nodes);
        }
        self.residuals = residuals;
        self.put_back(block.len(), stand_in, linear, rng);
    }

    /// Makes the proposal the state.
    pub fn accept(&mut self, state: &mut State<'_>, block: &[usize]) {
        for (&tree, proposed) in block.iter().zip(&mut self.trees) {
            std::mem::swap(&mut state.trees[tree], proposed);
        }
        std::mem::swap(&mut state.fit, &mut self.fit);
    }

    /// Claims slots for the block's leaves, and sets `fit` to the sum without them.
    fn take_out(
        &mut self,
        state: &State<'_>,
        block: &[usize],
        stand_in: &StandIn<'_>,
        linear: Option<&Linear>,
    ) {
        let (layout, leaves) = (&stand_in.layout, &mut self.focus.block);
        self.trees.resize_with(self.trees.len().max(block.len()), Tree::default);
        self.slots.resize_with(self.trees.len(), Vec::new);
        leaves.clear(stand_in, linear);
        for (&tree, slots) in block.iter().zip(&mut self.slots) {
            slots.clear();
            let nodes = state.trees[tree].nodes.iter().copied();
            layout.bins.for_each_leaf(nodes, 0..layout.words(), &mut self.stack, |rows| {
                slots.push(leaves.claim(rows))
            });
        }
        self.fit.resize(state.fit.len());
        self.fit.copy_from_slice(&state.fit);
        for (output, fit) in self.fit.chunks_mut(layout.places()).enumerate() {
            let values =
                block.iter().flat_map(|&tree| state.trees[tree].values.chunks(state.outputs()));
            self.amounts.clear();
            self.amounts.extend(values.map(|leaf| -leaf[output]));
            leaves.add_to(fit, &self.amounts, self.workers);
        }
        if let Some(linear) = linear {
            linear.add_to(&mut self.fit, -1.0);
        }
    }

    /// Draws the leaves of the first `members` trees jointly, and adds them to `fit`.
    fn put_back(
        &mut self,
        members: usize,
        stand_in: &StandIn<'_>,
        mut linear: Option<&mut Linear>,
        rng: &mut Random,
    ) {
        let (leaves, outputs) = (&mut self.focus.block, stand_in.channels.precisions.len());
        self.values.resize(outputs * leaves.slots(), 0.0);
        leaves.draw(&mut self.values, linear.as_deref_mut(), rng);
        if let Some(linear) = linear {
            linear.add_to(&mut self.fit, 1.0);
        }
        for (output, fit) in self.fit.chunks_mut(stand_in.layout.places()).enumerate() {
            self.amounts.clear();
            self.amounts.resize(leaves.slots(), 0.0);
            for (values, mix) in
                self.values.chunks(leaves.slots()).zip(stand_in.channels.to_outputs.chunks(outputs))
            {
                simd::add_scaled(&mut self.amounts, mix[output], values);
            }
            leaves.add_to(fit, &self.amounts, self.workers);
            for (tree, slots) in self.trees[..members].iter_mut().zip(&self.slots) {
                tree.values.resize(slots.len() * outputs, 0.0);
                for (leaf, &slot) in tree.values.chunks_mut(outputs).zip(slots) {
                    leaf[output] = self.amounts[slot];
                }
            }
        }
    }
}
