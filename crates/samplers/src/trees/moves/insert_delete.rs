//! Adding a split and removing one. Each undoes the other, so the two must be equally likely, and
//! the ratio is that of their numbers of choices, with the prior of the rule that comes or goes.

use super::proposer::{Move, Proposer, Rules, pick};
use crate::Random;
use crate::trees::tree;
use rand::RngExt;

/// The places to insert at in a tree with this many splits.
fn insertions(proposer: &Proposer<impl Rules>, splits: usize) -> usize {
    2 * (splits + 1).max(proposer.splits) - 1
}

fn deletions(proposer: &Proposer<impl Rules>, splits: usize) -> usize {
    splits.max(proposer.splits) + 1
}

/// The ways to insert into a tree, on either side, over the ways to delete from the result.
fn ln_insertions_per_deletion(proposer: &Proposer<impl Rules>, splits: usize) -> f64 {
    ((2 * insertions(proposer, splits)) as f64 / deletions(proposer, splits + 1) as f64).ln()
}

/// A new split above any node, with a new leaf on either side. Its reverse picks that leaf.
pub(super) fn insert<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    let at = pick(insertions(proposer, old.len() / 2), old.len(), rng)?;
    proposer.rules.locate(old, at);
    let rule = proposer.rules.draw(rng)?;
    let leaf = if rng.random() { at } else { tree::end(old, at) };
    new.extend_from_slice(&old[..at]);
    new.push(Some(rule));
    new.extend_from_slice(&old[at..leaf]);
    new.push(None);
    new.extend_from_slice(&old[leaf..]);
    Some(Move {
        at,
        ln_ratio: ln_insertions_per_deletion(proposer, old.len() / 2)
            - proposer.rules.ln_drawn(&rule),
    })
}

/// Any leaf goes, with its parent.
pub(super) fn delete<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    let splits = old[0].and(Some(old.len() / 2))?;
    let leaf = tree::nth(old, false, pick(deletions(proposer, splits), splits + 1, rng)?);
    let at = tree::parent(old, leaf);
    proposer.rules.locate(old, at);
    new.extend_from_slice(&old[..at]);
    new.extend_from_slice(&old[at + 1..leaf]);
    new.extend_from_slice(&old[leaf + 1..]);
    Some(Move {
        at,
        ln_ratio: proposer.rules.ln_drawn(&old[at]?)
            - ln_insertions_per_deletion(proposer, splits - 1),
    })
}
