//! Local proposals on a tree's structure, a file for each. To add one, put it in [`propose`].
//!
//! A move writes a neighbour of the old tree, unless it does not apply. One that breaks a
//! descendant's rule has no prior probability, and is rejected for that.
//!
//! A move picks its node as if the tree had at least a certain size, and does nothing if the node
//! does not exist. So small trees take less of the time, which goes to the large and slow ones.

mod change;
mod insert_delete;
mod pivot;
mod proposer;
mod shift;

pub(crate) use proposer::{Move, Proposer, Rules};

use crate::Random;
use rand::RngExt;

/// Makes a move of a random kind from `old` to `new`.
#[inline]
pub(crate) fn propose<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    new.clear();
    let moves =
        [insert_delete::insert, insert_delete::delete, pivot::pivot, change::change, shift::shift];
    let odds = proposer.rules.odds();
    let mut ticket = rng.random_range(0..odds.iter().sum::<u32>());
    for (odds, propose) in odds.into_iter().zip(moves) {
        match ticket.checked_sub(odds) {
            Some(rest) => ticket = rest,
            None => return propose(proposer, old, new, rng),
        }
    }
    None
}
