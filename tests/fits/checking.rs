//! The summary, the verdict, and the values that they are made of.

use crate::*;
use arboleda::diagnostics::{Convergence, Problem};
use arboleda::ndarray::{Ix3, Slice};

#[test]
fn the_summary_labels_arrays_and_condenses_rows() -> Result {
    let summary = SURVEY.summary();
    let effect = means(&SURVEY.draws("effect")?);
    assert!((summary.get("effect[Cedar]").unwrap().mean - effect[2]).abs() < 1e-12);
    assert_eq!(summary.estimates().len(), 3 + FARMS.len());

    let [f, mu] = summary.per_row() else { panic!("{summary}") };
    assert_eq!([&f.name, &mu.name], ["f", "mu"]);
    assert_eq!(
        mu.convergence,
        Convergence::new(SURVEY.draws("mu")?.into_dimensionality::<Ix3>()?.view())
    );
    Ok(())
}

#[test]
fn the_check_looks_at_a_thousand_evenly_spaced_rows() -> Result {
    let fit = sample(&step(3000)?, brief().tune(20).draws(10))?;
    let every_third = means(&fit.draws("mu")?).slice_axis_move(Axis(0), Slice::new(0, None, 3));
    for line in fit.summary().per_row() {
        assert_eq!((line.rows, line.means.len()), (3000, 1000));
        assert!(line.means.iter().zip(&every_third).all(|(a, b)| (a - b).abs() < 1e-9));
    }
    assert!(fit.summary().to_string().contains("1000 of 3000"));
    Ok(())
}

#[test]
fn rows_that_depend_on_each_other_are_checked_and_chunked_whole() -> Result {
    let model = Model::new();
    let x = Data::new().with("x", uniform(2000, 1));
    let f = model.bart("f", Bart::new(&x).trees(3).shape(2).center(0.0).spread(1.0))?;
    model.deterministic("centred", f.row(1) - f.row(1).sum() / 2000.0)?;
    let fit = sample_prior(&model, brief())?;

    let lines = fit.summary().per_row();
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line.name)), ["f[0]", "f[1]", "centred"]);
    let (f, centred) = (means(&fit.draws("f")?), means(&fit.draws("centred")?));
    assert!((lines[1].means[400] - f[[1, 800]]).abs() < 1e-12);
    assert!((lines[2].means[400] - centred[800]).abs() < 1e-12);
    let [bands] = fit.fitted().bands(["centred"])?;
    assert!((bands[1999].mean - centred[1999]).abs() < 1e-12);
    Ok(())
}

#[test]
fn the_verdict_tells_sound_chains_from_short_stuck_and_divergent_ones() -> Result {
    let settings = Sampling::default().seed(1);
    let has = |fit: &Fit, test: fn(&Problem) -> bool| fit.verdict().problems().iter().any(test);

    let easy = Model::new();
    easy.random("x", Normal::new(0.0, 1.0))?;
    assert!(sample(&easy, settings.clone())?.verdict().is_sound());
    assert!(has(&SURVEY, |problem| matches!(problem, Problem::TooFewDraws { .. })));

    let two_modes = Model::new();
    let x = two_modes.random("x", Normal::new(0.0, 1.0))?;
    two_modes.observe("y", Normal::new(x * x, 0.01), [1.0])?;
    let fit = sample(&two_modes, settings.clone().chains(16).tune(200).draws(200))?;
    assert!(fit.verdict().to_string().contains("have not converged"));

    let funnel = Model::new();
    let scale = funnel.random("scale", LogNormal::new(0.0, 3.0))?;
    funnel.random("x", Normal::new(0.0, scale).shape(2))?;
    let fit = sample(&funnel, settings)?;
    assert!(
        fit.divergences() > 0
            && has(&fit, |problem| matches!(problem, Problem::Divergences { .. }))
    );
    Ok(())
}

#[test]
fn the_likelihood_and_the_predictive_use_each_draws_own_parameters() -> Result {
    let fit = sample(&step(200)?, brief())?;
    let (mu, sigma) = (fit.draws("mu")?, fit.draws("sigma")?.insert_axis(Axis(2)));
    let observed = fit.graph().inputs().iter().find(|input| input.is_observed()).unwrap();
    let z = (&arboleda::ndarray::aview1(observed.values()) - &mu) / &sigma;
    let expected = -0.5 * z.pow2() - (&sigma * std::f64::consts::TAU.sqrt()).ln();
    assert!((fit.log_likelihood("y")? - expected).abs().iter().all(|&gap| gap < 1e-9));

    let noise = (fit.draws("y")? - mu) / sigma;
    let error = (noise.len() as f64).sqrt().recip();
    assert!(
        noise.mean().unwrap().abs() < 4.0 * error && (noise.std(0.0) - 1.0).abs() < 4.0 * error
    );
    for (draws, rows) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
        let lagged = |sign: isize| {
            let part = |lag: isize| if lag < 0 { Slice::from(..lag) } else { Slice::from(lag..) };
            noise
                .slice_axis(Axis(1), part(sign * draws))
                .slice_axis_move(Axis(2), part(sign * rows))
        };
        assert!((&lagged(1) * &lagged(-1)).mean().unwrap().abs() < 4.0 * error);
    }
    Ok(())
}

#[test]
fn a_wrong_name_is_refused_with_the_right_ones() {
    assert_refused(SURVEY.draws("sigma"), "sd, effect, alpha, f, mu, weeds");
    assert_refused(SURVEY.log_likelihood("mu"), "`mu`");
}

#[test]
fn a_learned_leaf_sd_is_summarised_and_checked() -> Result {
    let draws = SURVEY.raw_draws();
    let mean = draws
        .iter()
        .map(|draw| draw.forests[0].hard.as_ref().unwrap().hyperparameters.leaf_sd[0])
        .sum::<f64>()
        / draws.len() as f64;
    assert!((SURVEY.summary().get("f_leaf_sd").unwrap().mean - mean).abs() < 1e-12);

    let slow = sample(&step(200)?, brief().draws(100).moves(1))?;
    assert!(slow.verdict().to_string().contains("`f_leaf_sd` has"), "{}", slow.verdict());

    let (model, x) = (Model::new(), Data::new().with("x", uniform(20, 1)));
    model.bart("fixed", Bart::new(&x).trees(2).leaf_sd(1.0))?;
    model.bart("g", Bart::new(&x).trees(2).outputs(["a", "b"]).separate_trees(true))?;
    let prior = sample_prior(&model, brief())?;
    let names = Vec::from_iter(prior.summary().estimates().iter().map(|line| &line.name));
    assert_eq!(names, ["g_leaf_sd[a]", "g_leaf_sd[b]"]);
    Ok(())
}

#[test]
fn slow_trees_still_predict_and_the_advice_starts_from_their_moves() -> Result {
    let fit = sample(&survey(), brief().draws(400).moves(3))?;
    let (verdict, text) = (fit.verdict(), fit.verdict().to_string());
    assert_eq!(verdict.reliance().len(), 3);
    assert!(text.contains("Predictions: yes") && text.contains("Single rows: no"), "{text}");
    assert!(text.contains("moves per tree in each from 3 to"), "{text}");
    assert!(fit.provenance().ends_with("seed 1, 3 moves per tree and draw"));
    Ok(())
}
