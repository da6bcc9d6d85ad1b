//! A split and its parent change places, so that one of its subtrees keeps its rows; the other
//! subtree and the split's sibling fill the two places left in either order. This covers swaps
//! and rotations, and the same move on the former parent undoes it, so it is symmetric.

use super::proposer::{Move, Proposer, Rules};
use crate::Random;
use crate::trees::tree;
use rand::RngExt;

pub(super) fn pivot<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    let child = proposer.pick_split(old, 1, rng)?;
    let at = tree::parent(old, child);
    let (child_side, kept_side) = (usize::from(child != at + 1), usize::from(rng.random::<bool>()));
    let subtree = |at| &old[at..tree::end(old, at)];
    let grandchildren = tree::children(old, child);
    let mut others =
        [grandchildren[1 - kept_side], tree::children(old, at)[1 - child_side]].map(subtree);
    others.swap(0, rng.random_range(0..2));
    let mut lower = [subtree(grandchildren[kept_side]), others[0]];
    lower.swap(0, child_side);
    let mut parts = [&old[at..=at], lower[0], lower[1], others[1]];
    parts.rotate_right(kept_side);
    new.extend_from_slice(&old[..at]);
    new.push(old[child]);
    parts.iter().for_each(|part| new.extend_from_slice(part));
    new.extend_from_slice(&old[new.len()..]);
    Some(Move { at, ln_ratio: 0.0 })
}
