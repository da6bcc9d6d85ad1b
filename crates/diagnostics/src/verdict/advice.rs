//! How much more sampling a fit needs, in the options that give it.

use super::{Problem, Verdict};

/// An ESS is too noisy for a smaller step to be worth a second run.
const LEAST_FACTOR: f64 = 2.0;
/// Shorter chains need nearly independent draws to reach their ESS, which moves alone cannot promise.
const DRAWS_FOR_MOVES_TO_HELP: usize = 400;
/// Far beyond what tuning ever chooses, more draws are the better buy.
const MOST_ADVISED_MOVES: f64 = 10_000.0;

/// Upwards, to one significant digit.
fn round_up(value: f64) -> f64 {
    let step = 10_f64.powf(value.log10().floor());
    (value / step).ceil() * step
}

impl Verdict {
    /// What to do about the problems, each piece of advice once.
    pub fn advice(&self) -> Vec<String> {
        let mut advice = Vec::new();
        if let Some(factor) = self.shortfall() {
            advice.push(self.longer_chains(factor));
            advice.extend(self.more_moves(factor));
        }
        for remedy in self.problems.iter().filter_map(Problem::remedy).map(String::from) {
            if !advice.contains(&remedy) {
                advice.push(remedy);
            }
        }
        advice
    }

    /// How many times as much sampling the slowest value needs. ESS grows in proportion to it, and
    /// the excess of R-hat over 1 shrinks so, unless the chains never meet.
    pub fn shortfall(&self) -> Option<f64> {
        let factors = self.problems.iter().filter_map(|problem| match problem {
            Problem::NotConverged { ess, rhat, limits, .. } => {
                Some([limits.ess / ess, (rhat.min(2.0) - 1.0) / (limits.rhat - 1.0)])
            }
            _ => None,
        });
        Some(factors.flatten().reduce(f64::max)?.max(LEAST_FACTOR))
    }

    fn longer_chains(&self, factor: f64) -> String {
        let draws = round_up((self.draws * self.thin) as f64 * factor);
        format!(
            "Run longer chains: the slowest value needs about {draws} draws a chain, or more \
             (`--draws {draws}`, `Sampling::draws`). To add them to these, use `arboleda extend DIR \
             --until-converged` or `Fit::extend`."
        )
    }

    fn more_moves(&self, factor: f64) -> Option<String> {
        let made = self.moves?;
        if made == 0 {
            return Some(
                "Particle Gibbs alone mixes slowly: leave out `--moves 0` (`Sampling::moves`)."
                    .into(),
            );
        }
        let moves = round_up(made as f64 * factor);
        (self.draws >= DRAWS_FOR_MOVES_TO_HELP && moves <= MOST_ADVISED_MOVES).then(|| {
            format!(
                "Or keep the draws, and raise the moves per tree in each from {made} to {moves} \
                 (`--moves {moves}`, `Sampling::moves`)."
            )
        })
    }
}
