//! Agreement with ArviZ and R's `posterior`; `tests/reference/README.md` says how the values were made.

use arboleda_diagnostics::{
    HDI_PROBABILITY, Loo, Summary, Variable, ess_bulk, ess_tail, hdi, mcse_mean, mcse_sd, rhat,
};
use ndarray::{Array2, Array3, Axis};

/// The lines of a CSV file below its header: the first cell, and the numbers after it.
fn records(csv: &str) -> impl Iterator<Item = (&str, Vec<f64>)> {
    csv.lines().skip(1).map(|line| {
        let (key, numbers) = line.split_once(',').unwrap();
        (key, numbers.split(',').map(|number| number.parse().unwrap()).collect())
    })
}

fn draws_of(case: &str) -> Array2<f64> {
    let lines = records(include_str!("../reference/draws.csv"));
    let lines: Vec<_> = lines.filter(|(key, _)| *key == case).map(|(_, numbers)| numbers).collect();
    let chains = lines.last().unwrap()[0] as usize + 1;
    Array2::from_shape_vec(
        (chains, lines.len() / chains),
        lines.iter().map(|line| line[2]).collect(),
    )
    .unwrap()
}

#[track_caller]
fn assert_agree(case: &str, found: &[f64], expected: &[f64]) {
    let agree =
        |(a, b): (&f64, &f64)| (a.is_nan() && b.is_nan()) || (a - b).abs() <= 1e-9 * b.abs();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(agree), "{case}: {found:?} is not {expected:?}");
}

#[test]
fn statistics_and_summaries_match() {
    let arviz: Vec<_> = records(include_str!("../reference/expected.csv")).collect();
    assert_eq!(arviz.len(), 13);
    for ((case, mut expected), (_, r)) in
        arviz.into_iter().zip(records(include_str!("../reference/expected_posterior.csv")))
    {
        if ["single", "constant", "binary"].contains(&case) {
            expected[..5].copy_from_slice(&r);
        }
        let draws = draws_of(case);
        let statistics =
            [rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd].map(|statistic| statistic(draws.view()));
        let interval = hdi(&draws, HDI_PROBABILITY).unwrap();
        assert_agree(case, &statistics, &expected[..5]);
        assert_agree(case, &[interval.lower, interval.upper], &expected[5..]);

        let mut summary = Summary::default();
        summary.add(&Variable::scalar(case, draws.view()));
        let line = summary.get(case).unwrap();
        let found = [
            line.rhat,
            line.ess_bulk,
            line.ess_tail,
            line.mcse_mean,
            line.mcse_sd,
            line.hdi.lower,
            line.hdi.upper,
        ];
        assert_agree(case, &found, &expected);
        assert_agree(case, &[line.mean, line.sd], &[draws.mean().unwrap(), draws.std(1.0)]);
    }
}

#[test]
fn loo_matches_in_chunks_of_any_size() {
    let values =
        records(include_str!("../reference/loglik.csv")).flat_map(|(_, line)| line[1..].to_vec());
    let log_likelihood = Array3::from_shape_vec((4, 200, 12), values.collect()).unwrap();
    for size in [1, 5, 12] {
        let mut loo = Loo::new(1.0).unwrap();
        for chunk in log_likelihood.axis_chunks_iter(Axis(2), size) {
            loo.add(chunk).unwrap();
        }
        for (point, (case, expected)) in
            loo.pointwise().iter().zip(records(include_str!("../reference/loo_expected.csv")))
        {
            assert_agree(case, &[point.elpd, point.pareto_k, point.lppd], &expected[1..]);
        }
        assert_agree(
            "totals",
            &[loo.elpd(), loo.p_loo(), loo.se()],
            &[-32.6894753291, 4.0491075302, 6.5708685275],
        );
        assert!((loo.pareto_k_limit() - 0.65554).abs() < 1e-5);
        assert!(loo.unreliable().eq([11]));
        assert!(
            loo.to_string().contains("1 of 12 observations, and highest for observation 12 (0.94)")
        );
    }
}
