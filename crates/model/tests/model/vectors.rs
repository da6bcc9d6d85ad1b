//! The multivariate normal distribution, the LKJ prior, and log densities of the user's own.

use crate::*;
use arboleda_model::Expr;
use arboleda_model::families::*;
use ndarray::array;

/// A model with the axis `k`, and a mean and a Cholesky factor along it.
fn with_parameters(declare: impl for<'m> FnOnce(&'m Model, Expr<'m>, Expr<'m>)) -> Graph {
    let model = Model::new();
    model.dimension("k", 0..3).unwrap();
    let mu = model.data_over("mu", "k", [1.0, 0.0, -1.0]).unwrap();
    let factor = array![[2.0, 9.0, 9.0], [0.6, 1.0, 9.0], [-0.4, 0.3, 0.5]];
    declare(&model, mu, model.data_over("factor", "k", factor).unwrap());
    finish(&model)
}

#[test]
fn a_vector_has_the_density_that_scipy_gives_it() {
    let graph = with_parameters(|model, mu, factor| {
        let observed = array![[0.5, 1.0, -2.0], [3.0, 0.0, 0.0]];
        model.observe("y", MvNormal::new(mu, factor), observed).unwrap()
    });
    let found = at_parameters(&graph, Quantity::LogDensity("y"), &[]);
    assert_close(&found, &[-7.6253655996140175, -8.42961559961402], 1e-12, "density");
}

#[test]
fn vectors_are_drawn_with_their_covariance() {
    const DRAWS: usize = 20_000;
    let graph = with_parameters(|model, mu, factor| {
        model.random("x", MvNormal::new(mu, factor).shape(DRAWS).over("k")).unwrap();
        model.observe("y", MvNormal::new(mu, factor), ndarray::Array2::zeros((DRAWS, 3))).unwrap()
    });
    let (mu, covariance) =
        ([1.0, 0.0, -1.0], [[4.0, 1.2, -0.8], [1.2, 1.36, 0.06], [-0.8, 0.06, 0.5_f64]]);
    for name in ["x", "y"] {
        let draws = at_draw(&graph, Quantity::Value(name), &prior_draw(&graph, 1));
        for (i, j) in ndarray::indices((3, 3)) {
            let found = draws.chunks(3).map(|x| (x[i] - mu[i]) * (x[j] - mu[j])).sum::<f64>()
                / DRAWS as f64;
            let error = ((covariance[i][i] * covariance[j][j] + covariance[i][j].powi(2))
                / DRAWS as f64)
                .sqrt();
            assert!(
                (found - covariance[i][j]).abs() < STANDARD_ERRORS * error,
                "{name}: {found} at {i}, {j}"
            );
        }
    }
}

#[test]
fn every_lkj_correlation_has_the_same_beta_distribution() {
    const DRAWS: u64 = 4000;
    let (model, eta) = (Model::new(), 1.5);
    model.dimension("k", 0..4).unwrap();
    let (sd, factor) = (
        model.random("sd", Exponential::new(1).over("k")).unwrap(),
        model.lkj("r", "k", eta).unwrap(),
    );
    model.random("x", MvNormal::with_correlation(0, sd, factor).shape(2).over("k")).unwrap();
    let graph = finish(&model);
    checked_log_density(&graph, &noise(graph.parameter_count(), 1), 0.0, "lkj");

    let mut replay = Replay::new(&graph, &[Quantity::Value("r")]).unwrap();
    let draws = Vec::from_iter(
        (0..DRAWS).map(|seed| replay.run_prior(seed).map(|_| replay.values(0).to_vec()).unwrap()),
    );
    // Stretched from -1 to 1, both shapes are eta - 1 + size / 2.
    let shape = eta + 1.0;
    let marginal = crate::families::cdf(arboleda_model::Family::Beta, &[shape, shape]);
    for pair in 0..6 {
        let shares = draws.iter().map(|all| 0.5 * (all[pair] + 1.0)).collect();
        assert_distributed(shares, marginal.iter().copied(), &format!("pair {pair}"));
    }
}

#[test]
fn a_potential_adds_its_expression_to_the_density() {
    let model = Model::new();
    let (x, data) =
        (model.random("x", Normal::new(0, 1)).unwrap(), model.data("data", [0.5, 2.0]).unwrap());
    let own = (data - x).abs().pow(1.5) - data.pow(x)
        + (data + x * x).lgamma()
        + (60.0 * x * data).normal_cdf().log()
        + (x * data).sin() * x.cos();
    model.potential("own", own).unwrap();
    let graph = finish(&model);
    // From SciPy, at x = -0.4.
    assert_close(
        &[checked_log_density(&graph, &[-0.4], 0.0, "potential")],
        &[-1231.1617426440405],
        1e-12,
        "potential",
    );
    let refusal = Replay::new(&graph, &[]).unwrap().run_prior(0).unwrap_err();
    assert!(refusal.to_string().contains("the potential `own`"));
}

#[test]
fn a_forest_in_a_potential_is_not_taken_for_conjugate() {
    let is_conjugate = |has_potential: bool| {
        let model = Model::new();
        let f = model.bart("f", arboleda_model::Bart::new(&counting(5)).trees(2)).unwrap();
        model.observe("y", Normal::new(f, 1), noise(5, 0)).unwrap();
        if has_potential {
            model.potential("penalty", -f.abs()).unwrap();
        }
        Posterior::new(&finish(&model)).forests()[0].normal_weights().is_some()
    };
    assert!(is_conjugate(false) && !is_conjugate(true));
}
