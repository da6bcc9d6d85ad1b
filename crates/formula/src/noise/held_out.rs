//! The least noise that can be told from none, by how well trees predict rows that they have not seen.
//!
//! Flexible trees can pass through nearly every row of a small table, above all where some rows are
//! far noisier than others. `sigma` then falls to a small part of the error on new rows, the chains
//! stand still, and a row that their draws miss is taken for impossible. So short runs predict each
//! quarter of the rows from the others, and `sigma` is kept above a share of their error.

use crate::error::Result;
use arboleda_model::{Graph, Quantity, Replay};
use arboleda_samplers::{Sampling, sample};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

/// With fewer rows a fold says little, and with more the trees cannot pass through them all.
const ROWS: std::ops::RangeInclusive<usize> = 20..=2000;
const FOLDS: usize = 4;
/// The floor is this share of the root mean square error.
const SHARE: f64 = 0.25;
/// If that error is more than this many times the upper quartile of the errors, it comes from a few
/// rows, such as those on the wrong side of a step, and says nothing of the noise.
const FEW_ROWS: f64 = 5.0;
/// A floor that is this many times below the `sigma` of the short runs would do nothing, and is left out.
const IDLE: f64 = 2.0;

/// The floor for `sigma` in the model of `response`, if it needs one.
pub(crate) fn held_out_floor(graph: &Graph, response: &[f64]) -> Result<Option<f64>> {
    if !ROWS.contains(&response.len()) {
        return Ok(None);
    }
    let rows = graph.dims_of(graph.variable("mu")?)[0].name();
    let mut order = Vec::from_iter(0..response.len());
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    let (mut errors, mut sigma) = (Vec::new(), 0.0);
    for fold in 0..FOLDS {
        let (held, kept): (Vec<_>, Vec<_>) =
            (0..order.len()).partition(|&row| order[row] % FOLDS == fold);
        let [Some(unseen), Some(seen)] = [&held, &kept].map(|some| graph.select_rows(rows, some))
        else {
            return Ok(None);
        };
        let short = Sampling::default().chains(1).threads(1).tune(300).draws(50).moves(8).seed(0);
        // Whatever stops a short run stops the real one too, which reports it.
        let Ok(samples) = sample(&seen.into_fitted(), short, &()) else { return Ok(None) };
        let draws = samples.draws.concat();
        let mut replay = Replay::new(&unseen, &["mu", "sigma"].map(Quantity::Value))?;
        let (mut misses, share) =
            (Vec::from_iter(held.iter().map(|&row| response[row])), (draws.len() as f64).recip());
        for draw in &draws {
            replay.run(draw, 0)?;
            misses.iter_mut().zip(replay.values(0)).for_each(|(miss, mu)| *miss -= share * mu);
            sigma += share * replay.values(1)[0] / FOLDS as f64;
        }
        errors.extend(misses.into_iter().map(f64::abs));
    }
    errors.sort_unstable_by(f64::total_cmp);
    let typical =
        (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
    let is_broad =
        errors.get(3 * errors.len() / 4).is_some_and(|quartile| typical <= FEW_ROWS * quartile);
    Ok(Some(SHARE * typical).filter(|floor| is_broad && IDLE * floor > sigma))
}
