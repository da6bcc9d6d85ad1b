//! A split gets a new rule from the prior. The reverse draws the old rule, so the ratio is that of
//! the two rules' priors.

use super::proposer::{Move, Proposer, Rules};
use crate::Random;

pub(super) fn change<R: Rules>(
    proposer: &mut Proposer<R>,
    old: &[Option<R::Rule>],
    new: &mut Vec<Option<R::Rule>>,
    rng: &mut Random,
) -> Option<Move> {
    let at = proposer.pick_split(old, 0, rng)?;
    proposer.rules.locate(old, at);
    let rule = proposer.rules.draw(rng)?;
    new.extend_from_slice(old);
    new[at] = Some(rule);
    Some(Move { at, ln_ratio: proposer.rules.ln_drawn(&old[at]?) - proposer.rules.ln_drawn(&rule) })
}
