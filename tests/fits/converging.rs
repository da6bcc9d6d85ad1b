//! Runs that go on until the check passes, and why they end if it does not.

use crate::*;
use arboleda::{Ending, Event, Outcome};

/// Two means of which the data know only the sum. With short trajectories they walk along their
/// ridge, and the narrower it is, the more slowly.
fn ridge(width: f64) -> Result<Model> {
    let model = Model::new();
    let a = model.random("a", Normal::new(0.0, 1.0))?;
    let b = model.random("b", Normal::new(0.0, 1.0))?;
    model.observe("y", Normal::new(a + b, width), [0.0])?;
    Ok(model)
}

fn walking() -> Sampling {
    Sampling::default().chains(2).tune(200).draws(500).max_tree_depth(1).seed(1)
}

/// The outcome, with the draws and the thinning of each further round.
fn rounds(run: Run<'_>) -> Result<(Outcome, Vec<(usize, usize)>)> {
    let mut rounds = Vec::new();
    let note = |event: Event<'_>| {
        if let Event::Round { draws, thin } = event {
            rounds.push((draws, thin));
        }
    };
    let outcome = run.on_event(note).sample(&())?;
    Ok((outcome, rounds))
}

#[test]
fn rounds_double_and_thin_until_the_check_passes() -> Result {
    let model = ridge(0.2)?;
    let (Outcome { fit, ending, .. }, rounds) =
        rounds(Run::new(&model, walking())?.until_converged())?;
    assert_eq!(ending, Ending::Converged);
    assert!(fit.verdict().is_sound() && !fit.is_interrupted());
    assert!(rounds.starts_with(&[(1000, 1), (2000, 1), (4000, 2)]), "{rounds:?}");
    let thin = rounds[rounds.len() - 1].1;
    assert_same_fit(&fit, &sample(&model, walking().draws(2000).thin(thin))?);
    assert_eq!(self::rounds(Run::resume(fit)?.until_converged())?.1, []);
    Ok(())
}

#[test]
fn a_stopped_run_resumes_into_the_same_rounds() -> Result {
    let (model, out) = (ridge(0.2)?, tempfile::tempdir()?);
    let run = || Ok::<_, arboleda::Error>(Run::new(&model, walking())?.until_converged());
    let whole = run()?.sample(&())?;
    for step in [700, 2301] {
        let folder = out.path().join(step.to_string());
        assert_eq!(run()?.save_to(&folder).sample(&stop_at(step))?.ending, Ending::Interrupted);
        let resumed = Run::open(&folder)?.sample(&())?;
        assert_eq!(resumed.ending, whole.ending);
        assert_same_fit(&resumed.fit, &whole.fit);
    }
    Ok(())
}

#[test]
fn the_last_round_ends_at_the_cap() -> Result {
    let (outcome, rounds) = rounds(Run::new(&ridge(0.2)?, walking().draws(20))?.max_draws(90))?;
    assert_eq!(rounds, [(40, 1), (80, 1), (90, 1)]);
    assert_eq!(outcome.ending, Ending::CapReached { max_draws: 90 });
    assert_same_fit(&outcome.fit, &sample(&ridge(0.2)?, walking().draws(90))?);
    Ok(())
}

#[test]
fn chains_that_would_need_far_more_stop_long_before_the_cap() -> Result {
    let outcome = Run::new(&ridge(1e-3)?, walking())?.until_converged().sample(&())?;
    assert!(matches!(outcome.ending, Ending::OutOfReach { .. }), "{}", outcome.ending);
    assert!(
        outcome.fit.settings().thinning() * outcome.fit.draws_per_chain() <= Run::MAX_DRAWS / 4
    );
    Ok(())
}

#[test]
fn divergences_and_values_that_are_not_finite_end_the_first_round() -> Result {
    let funnel = Model::new();
    let v = funnel.random("v", Normal::new(0.0, 10.0))?;
    funnel.random("x", Normal::new(0.0, v.exp()))?;
    let root = Model::new();
    root.deterministic("root", root.random("x", Normal::new(0.0, 1.0))?.sqrt())?;
    for (model, ending) in [(funnel, Ending::Diverged), (root, Ending::Degenerate)] {
        let run = Run::new(&model, Sampling::default().chains(2).seed(1))?;
        let (outcome, rounds) = rounds(run.until_converged())?;
        assert_eq!((outcome.ending, rounds.len()), (ending, 0));
    }
    Ok(())
}

#[test]
fn advice_counts_the_draws_that_were_thinned_away() -> Result {
    let advice = sample(&ridge(1e-2)?, walking().draws(100).thin(100))?.verdict().to_string();
    let (_, rest) = advice.split_once("`--draws ").ok_or(advice.clone())?;
    assert!(rest.split('`').next().ok_or("no end")?.parse::<usize>()? > 10_000, "{advice}");
    Ok(())
}
