//! A split gets a rule near its own. How that is done, and its ratio, belong to the kind of rule.

use super::proposer::{Move, Proposer, Rules};
use crate::Random;

pub(super) fn shift<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    let at = proposer.pick_split(old, 0, rng)?;
    let (rule, ln_ratio) = proposer.rules.shift(old[at]?, rng)?;
    new.extend_from_slice(old);
    new[at] = Some(rule);
    Some(Move { at, ln_ratio })
}
