//! What the user reads: the summary and the verdict.

use arboleda_diagnostics::{Error, Problem, Purpose, Summary, Variable, Verdict};
use ndarray::{Array2, Array3, Axis, Slice};

use crate::autoregressive;

fn verdict_on(draws: &Array3<f64>, divergences: usize) -> Verdict {
    let mut verdict = Verdict::new(draws.dim().0, draws.dim().1, divergences);
    verdict.check(&Variable::per_row("mu", draws.view()));
    verdict
}

#[track_caller]
fn assert_says(verdict: &Verdict, phrases: &[&str]) {
    let text = verdict.to_string();
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

#[test]
fn a_summary_has_a_line_for_each_element_and_one_for_all_rows() {
    let draws = autoregressive((4, 500, 30), 0.0);
    let mut summary = Summary::with_probability(0.57).unwrap();
    summary.add(&Variable::per_row("mu", draws.view()));
    summary.add(&Variable::scalar("sigma", draws.index_axis(Axis(2), 0)));
    summary.add(
        &Variable::labelled("city", ["東京", "a\nb"], draws.slice_axis(Axis(2), Slice::from(1..3)))
            .unwrap(),
    );

    let text = summary.to_string();
    let lines: Vec<&str> = text.lines().collect();
    let names: Vec<&str> = lines.iter().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, ["", "sigma", "city[東京]", "city[a\\nb]", "", "", "mu"], "{text}");
    assert!(lines[0].contains("hdi57_lower") && lines[6].ends_with("100%"), "{text}");
    // The two ideographs each fill two columns.
    assert_eq!(lines[2].chars().count() + 2, lines[1].len());

    let (rows, element) = (&summary.per_row()[0], summary.get("city[東京]").unwrap());
    assert_eq!(
        (rows.means[1], rows.sds[1], rows.convergence.ess()[1]),
        (element.mean, element.sd, element.ess_bulk)
    );
    assert!(matches!(
        Variable::labelled("city", ["Lima"], draws.view()),
        Err(Error::LabelCount { .. })
    ));
}

#[test]
fn the_smallest_fits_are_reported_without_nan() {
    for shape in [(1, 1, 2), (4, 0, 2), (0, 200, 2), (2, 200, 0)] {
        let draws = autoregressive(shape, 0.0);
        let mut summary = Summary::default();
        summary.add(&Variable::per_row("mu", draws.view()));
        summary.add(&Variable::labelled("b", vec!["x"; shape.2], draws.view()).unwrap());
        let text = format!("{summary}\n{}", verdict_on(&draws, 0));
        assert!(!text.contains("NaN"), "{text}");
    }
}

#[test]
fn independent_draws_are_sound_unless_they_diverged() {
    let draws = autoregressive((4, 1000, 200), 0.0);
    assert!(verdict_on(&draws, 0).is_sound());
    let diverged = verdict_on(&draws, 3);
    assert_eq!(diverged.problems(), [Problem::Divergences { count: 3, draws: 4000 }]);
    assert_says(&diverged, &["may be biased", "3 of 4000 draws diverged", "--target-accept"]);
    assert_says(
        &verdict_on(&autoregressive((1, 1000, 1), 0.0), 0),
        &["have converged", "One chain"],
    );
}

#[test]
fn a_slow_row_is_counted_and_longer_chains_are_advised() {
    let mut draws = autoregressive((4, 1000, 20), 0.0);
    draws.slice_axis_mut(Axis(2), Slice::from(..1)).assign(&autoregressive((4, 1000, 1), 0.95));
    let phrases = [
        "not converged everywhere",
        "`mu` fails in 1 of 20 rows",
        "(400 needed)",
        "Run longer chains",
        "arboleda extend",
        "Single rows: no",
    ];
    assert_says(&verdict_on(&draws, 0), &phrases);
}

#[test]
fn chains_stuck_apart_are_not_mistaken_for_a_constant() {
    let draws = Array2::from_shape_fn((2, 200), |(chain, _)| chain as f64);
    let mut verdict = Verdict::new(2, 200, 0);
    verdict.check(&Variable::scalar("tau", draws.view()));
    assert_says(
        &verdict,
        &["Do not rely", "`tau` has an R-hat of inf (limit 1.010)", "Tune for longer"],
    );
}

#[test]
fn a_constant_passes_only_if_something_else_moves() {
    let mut verdict = verdict_on(&Array3::ones((4, 500, 2)), 0);
    assert_eq!(verdict.problems(), [Problem::Stuck]);
    verdict.check(&Variable::per_row("f", autoregressive((4, 500, 2), 0.0).view()));
    assert!(verdict.is_sound());
}

#[test]
fn short_chains_and_overflows_are_named_for_what_they_are() {
    let short = verdict_on(&autoregressive((4, 20, 5), 0.9), 0);
    assert_eq!(short.problems(), [Problem::TooFewDraws { draws: 20 }]);
    assert_says(&short, &["too few draws", "more draws"]);

    let mut draws = autoregressive((4, 500, 2), 0.0);
    draws[[1, 2, 0]] = f64::INFINITY;
    assert_eq!(verdict_on(&draws, 0).problems(), [Problem::NotFinite { name: "mu".into() }]);
}

#[test]
fn variables_that_fail_with_the_same_figures_share_a_line() {
    let draws = autoregressive((4, 200, 3), 0.95);
    let mut verdict = verdict_on(&draws, 0);
    verdict.check(&Variable::per_row("exp", draws.exp().view()));
    verdict.check(&Variable::per_row("other", autoregressive((4, 200, 3), 0.9).view()));
    assert_eq!(verdict.problems().len(), 2);
    assert_says(&verdict, &["`mu`, like `exp`, fails in 3 of 3 rows", "`other` fails"]);
}

#[test]
fn advice_follows_the_shortfall_and_the_moves_that_were_made() {
    let advice = |correlation, moves| {
        let verdict = verdict_on(&autoregressive((4, 1000, 1), correlation), 0).with_moves(moves);
        let [Problem::NotConverged { ess, .. }] = *verdict.problems() else { panic!("{verdict}") };
        let text = verdict.advice().join("\n");
        let option = |name| text.split_once(name)?.1.split('`').next()?.parse::<f64>().ok();
        (400.0 / ess, option("`--draws ").unwrap(), option("`--moves "))
    };
    let (shortfall, draws, moves) = advice(0.97, Some(400));
    assert!(draws >= 1000.0 * shortfall && moves.unwrap() >= 400.0 * shortfall);
    let (_, fewer_draws, fewer_moves) = advice(0.88, Some(400));
    assert!(fewer_draws < draws && fewer_moves < moves && fewer_moves > Some(400.0));
    assert_eq!(advice(0.97, None).2, None);
}

/// What 40 rows support that are `slow` plus independent draws of sd `fast`, under noise of sd `noise`.
fn supported(slow: &Array3<f64>, fast: f64, noise: f64, divergences: usize) -> [bool; 3] {
    let independent = autoregressive((4, 1000, 80), 0.0);
    let (own, scatter) = independent.view().split_at(Axis(2), 40);
    let mu = slow + fast * &own;
    let mut verdict = verdict_on(&mu, divergences);
    verdict.check_averages(mu.view(), &[(0..40).map(f64::from).collect()]);
    verdict.check_predictions((&mu + noise * &scatter).view());
    [Purpose::Predictions, Purpose::Averages, Purpose::SingleRows]
        .map(|purpose| verdict.is_reliable_for(purpose))
}

#[test]
fn each_purpose_is_judged_by_the_error_against_its_own_spread() {
    let apart = |offset: fn(usize) -> f64| {
        Array3::from_shape_fn((4, 1000, 40), |(chain, _, row)| chain as f64 * offset(row))
    };
    assert_eq!(supported(&apart(|_| 0.0), 1.0, 1.0, 0), [true; 3]);
    assert_eq!(supported(&apart(|_| 0.0), 1.0, 1.0, 1), [false; 3]);

    let between_neighbours = apart(|row| if row % 2 == 0 { 1.0 } else { -1.0 });
    assert_eq!(supported(&between_neighbours, 1.0, 30.0, 0), [true, true, false]);
    assert_eq!(supported(&between_neighbours, 1.0, 1.0, 0), [false, true, false]);
    // The mean of all rows is the same in every chain, but not that of the first half.
    let along_the_predictor = apart(|row| if row < 20 { 1.0 } else { -1.0 });
    assert_eq!(supported(&along_the_predictor, 1.0, 30.0, 0), [true, false, false]);
}

#[test]
fn the_error_of_a_row_is_that_of_its_effective_draws() {
    // An AR(1) process with correlation 1/2 has a third of its draws as its ESS.
    let verdict = verdict_on(&autoregressive((4, 10_000, 1), 0.5), 0);
    let expected = (3.0_f64 / 40_000.0).sqrt();
    assert!((verdict.reliance()[0].error / expected - 1.0).abs() < 0.1);
    assert_says(&verdict, &["have converged", "Single rows: yes", "up to 1% of the posterior sd"]);
}
