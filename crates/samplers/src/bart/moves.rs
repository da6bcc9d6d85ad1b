//! Local proposals on a tree's structure.
//!
//! Each gives the log of the reverse proposal's probability over its own. Proposals that break a
//! descendant's rule have no prior probability, and are rejected for that.

use super::tree::{self, Node};
use super::knob;
use crate::chain::Random;
use arboleda_model::{BartVariable, MISSING_BIN, Region, Test, TreePrior};
use rand::RngExt;

pub(super) struct Proposal {
    /// The root of the subtree that differs.
    pub at: usize,
    pub ln_ratio: f64,
}

pub(super) struct Proposer<'a> {
    pub bart: &'a BartVariable,
    pub prior: &'a TreePrior,
    pub region: &'a mut Region,
    pub rng: &'a mut Random,
    /// The longest shift, as a share of a predictor's bins.
    pub reach: f64,
}

impl Proposer<'_> {
    /// Writes a neighbour of `old` to `new`, unless the kind of move drawn does not apply.
    /// Insertion and deletion undo each other, so they are equally likely.
    #[inline]
    pub fn propose(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        new.clear();
        let k = &*knob::KNOBS;
        let u = self.rng.random::<f64>() * (2.0 * k[0] + k[1] + k[2] + k[3]);
        match u {
            _ if u < k[0] => self.insert(old, new),
            _ if u < 2.0 * k[0] => self.delete(old, new),
            _ if u < 2.0 * k[0] + k[1] => self.change(old, new),
            _ if u < 2.0 * k[0] + k[1] + k[2] => self.shift(old, new),
            _ => self.pivot(old, new),
        }
    }

    /// One of the splits that have at least `skipped` before them.
    fn pick_split(&mut self, nodes: &[Node], skipped: usize) -> Option<usize> {
        let splits = nodes.len() / 2;
        let index = self.rng.random_range(skipped..splits.max(s()).max(skipped + 1));
        (index < splits).then(|| tree::nth(nodes, true, index))
    }

    /// A new split above any node, with a new leaf on either side. Its reverse picks that leaf.
    fn insert(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        let at = Some(self.rng.random_range(0..old.len().max(2 * s() - 1))).filter(|&at| at < old.len())?;
        tree::locate(self.prior, self.region, old, at);
        let rule = self.prior.draw_rule(self.region, self.rng)?;
        let leaf = if self.rng.random() { at } else { tree::end(old, at) };
        new.extend_from_slice(&old[..at]);
        new.push(Some(rule));
        new.extend_from_slice(&old[at..leaf]);
        new.push(None);
        new.extend_from_slice(&old[leaf..]);
        Some(Proposal { at, ln_ratio: ln_insertions_per_deletion(old.len()) - self.prior.ln_rule(self.region, &rule) })
    }

    /// Any leaf goes, with its parent.
    fn delete(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        old[0]?;
        let leaf = tree::nth(old, false, Some(self.rng.random_range(0..old.len().div_ceil(2).max(s() + 1))).filter(|&i| i < old.len().div_ceil(2))?);
        let at = tree::parent(old, leaf);
        tree::locate(self.prior, self.region, old, at);
        new.extend_from_slice(&old[..at]);
        new.extend_from_slice(&old[at + 1..leaf]);
        new.extend_from_slice(&old[leaf + 1..]);
        Some(Proposal { at, ln_ratio: self.prior.ln_rule(self.region, &old[at]?) - ln_insertions_per_deletion(new.len()) })
    }

    /// A split gets a new rule from the prior.
    fn change(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        let at = self.pick_split(old, 0)?;
        tree::locate(self.prior, self.region, old, at);
        let rule = self.prior.draw_rule(self.region, self.rng)?;
        new.extend_from_slice(old);
        new[at] = Some(rule);
        Some(Proposal { at, ln_ratio: self.prior.ln_rule(self.region, &old[at]?) - self.prior.ln_rule(self.region, &rule) })
    }

    /// A cut moves, or one level or the missing values change sides. The step depends on the
    /// column alone, so the proposal is symmetric.
    fn shift(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        let at = self.pick_split(old, 0)?;
        let mut rule = old[at]?;
        let predictor = &self.bart.predictors()[rule.column as usize];
        match &mut rule.test {
            _ if predictor.has_missing() && self.rng.random_ratio(1, 4) => rule.missing_left ^= true,
            Test::Among(levels) => {
                let level = self.rng.random_range(0..predictor.bins());
                levels[level / 64] ^= 1 << (level % 64);
            }
            Test::Below(limit) => {
                 let longest = (predictor.bins() as f64 * self.reach) as usize >> self.rng.random_range(0..knob::KNOBS[5] as u32);
                let step = self.rng.random_range(1..=longest.clamp(1, MISSING_BIN.into()) as u8);
                *limit = if self.rng.random() { limit.checked_add(step) } else { limit.checked_sub(step) }?;
            }
        }
        new.extend_from_slice(old);
        new[at] = Some(rule);
        Some(Proposal { at, ln_ratio: 0.0 })
    }

    /// A split and its parent change places, so that one of its subtrees keeps its rows; the other
    /// subtree and the split's sibling fill the two places left in either order. This covers swaps
    /// and rotations, and the same move on the former parent undoes it, so it is symmetric.
    fn pivot(&mut self, old: &[Node], new: &mut Vec<Node>) -> Option<Proposal> {
        let child = self.pick_split(old, 1)?;
        let at = tree::parent(old, child);
        let (child_side, kept_side) = (usize::from(child != at + 1), usize::from(self.rng.random::<bool>()));
        let subtree = |at| &old[at..tree::end(old, at)];
        let grandchildren = tree::children(old, child);
        let mut others = [grandchildren[1 - kept_side], tree::children(old, at)[1 - child_side]].map(subtree);
        if self.rng.random() {
            others.swap(0, 1);
        }
        let mut lower = [subtree(grandchildren[kept_side]), others[0]];
        lower.swap(0, child_side);
        let mut parts = [&old[at..=at], lower[0], lower[1], others[1]];
        parts.rotate_right(kept_side);
        new.extend_from_slice(&old[..at]);
        new.push(old[child]);
        parts.iter().for_each(|part| new.extend_from_slice(part));
        new.extend_from_slice(&old[new.len()..]);
        Some(Proposal { at, ln_ratio: 0.0 })
    }
}

/// The ways to insert into a tree of this many nodes, over the ways to delete from the result.
fn ln_insertions_per_deletion(nodes: usize) -> f64 {
    ((2 * nodes.max(2 * s() - 1)) as f64 / (nodes.div_ceil(2).max(s()) + 1) as f64).ln()
}
fn s() -> usize { (knob::KNOBS[13] as usize).max(1) }
