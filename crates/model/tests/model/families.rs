//! One table of all families, for their densities, gradients, transforms and draws.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Distribution, Expr, Family};
use std::f64::consts::TAU;

/// A value, parameters, and the log density, computed with mpmath to 400 digits.
type Reference = (f64, &'static [f64], f64);

/// Each family's first reference is an ordinary one; later ones go far into the tails.
#[rustfmt::skip]
pub const TABLE: [(Family, &[Reference]); 28] = [
    (Family::Normal, &[
        (0.3, &[1.5, 2.0], -1.792085713764618),
        (-1e6, &[3.0, 0.01], -5000030000044996.0)]),
    (Family::HalfNormal, &[
        (0.7, &[2.0], -0.9801885332046727),
        (5e4, &[0.5], -4999999999.532644)]),
    (Family::StudentT, &[
        (0.3, &[3.5, -1.0, 2.0], -1.939044805361233),
        (1e200, &[0.5, 0.0, 2.0], -692.2593476192652),
        (4.0, &[1e15, 1.0, 2.0], -2.737085713764618)]),
    (Family::Cauchy, &[
        (0.3, &[-1.0, 2.0], -2.1902929534276945),
        (-1e200, &[1.0, 0.5], -922.8719142640276)]),
    (Family::HalfCauchy, &[
        (0.7, &[5.0], -2.0804310112433786),
        (1e180, &[2.0], -828.6890690025859)]),
    (Family::Laplace, &[
        (0.3, &[-1.0, 2.0], -2.0362943611198907),
        (-1e5, &[2.0, 0.1], -1000018.3905620875)]),
    (Family::AsymmetricLaplace, &[
        (0.3, &[-1.0, 2.0, 0.8], -3.0457286443082556),
        (-1e5, &[2.0, 0.1, 0.999], -1004.6261706863226)]),
    (Family::Exponential, &[
        (0.7, &[2.5], -0.8337092681258448),
        (1e6, &[30.0], -29999996.59880262)]),
    (Family::Gamma, &[
        (0.7, &[2.5, 1.5], -0.8560325161106068),
        (1e-300, &[0.01, 2.0], 679.2752242129951),
        (1e6, &[300.0, 2.0], -1997070.420256471)]),
    (Family::LogNormal, &[
        (0.7, &[0.5, 0.8], -0.9124731313676918),
        (1e-250, &[1.0, 0.5], -664466.4284208979)]),
    (Family::Beta, &[
        (0.3, &[2.5, 0.7], -1.359102013156961),
        (1e-200, &[400.0, 3.0], -183729.00169004238),
        (0.999999, &[0.01, 900.0], -12424.675452025438)]),
    (Family::Uniform, &[
        (0.3, &[-1.0, 2.5], -1.252762968495368),
        (5.0, &[-1e200, 1e200], -461.2101657793691)]),
    (Family::Poisson, &[
        (3.0, &[4.5], -1.7795272788992327),
        (5000.0, &[1e-200], -2340176.2365029226),
        (0.0, &[1e12], -1e12),
        (0.0, &[0.0], 0.0)]),
    (Family::NegativeBinomial, &[
        (3.0, &[14.5, 2.5], -3.3881289864264725),
        (7.0, &[3.0, 1e18], -3.8348753403886464),
        (1e5, &[1e-5, 1e-8], -129.8836394654621),
        (2.0, &[1e250, 0.5], -289.1505394675474),
        (0.0, &[0.0, 2.0], 0.0)]),
    (Family::ZeroInflatedPoisson, &[
        (0.0, &[0.7, 2.5], -1.0287332126735549),
        (3.0, &[0.7, 2.5], -1.8995622175443223),
        (0.0, &[0.4, 1e5], -0.5108256237659907),
        (4000.0, &[1e-9, 2.0], -26431.399088191865)]),
    (Family::ZeroInflatedNegativeBinomial, &[
        (0.0, &[0.7, 6.5, 1.5], -1.030487626020011),
        (3.0, &[0.7, 6.5, 1.5], -2.7077983493813407),
        (9e4, &[0.2, 3.0, 40.0], -239299.13475850478)]),
    (Family::Bernoulli, &[
        (0.0, &[0.3], -0.35667494393873234),
        (1.0, &[1e-300], -690.7755278982137),
        (0.0, &[0.0], 0.0)]),
    (Family::Binomial, &[
        (3.0, &[40.0, 0.3], -7.610623547968992),
        (99e3, &[1e5, 1e-30], -6833081.940631177)]),
    (Family::Categorical, &[
        (2.0, &[1.0, 2.5, 0.5], -2.0794415416798357),
        (0.0, &[1e-300, 1e10, 3.0], -713.8013788284542)]),
    (Family::OrderedLogistic, &[
        (1.0, &[0.4, -0.5, 1.25], -0.8879058098678305),
        (0.0, &[0.4, -0.5, 1.25], -1.2411538747320878),
        (2.0, &[0.4, -0.5, 1.25], -1.2058650684421959),
        (1.0, &[-800.0, -0.5, 1.25], -799.6908868666935),
        (0.0, &[900.0, -0.5, 1.25], -900.5)]),
    (Family::OrderedProbit, &[
        (1.0, &[0.4, -0.5, 1.25], -0.48081816566361796),
        (0.0, &[0.4, -0.5, 1.25], -1.6924928065613383),
        (2.0, &[0.4, -0.5, 1.25], -1.621194029969481),
        (1.0, &[-20.0, -0.5, 1.25], -194.0169657774975),
        (0.0, &[90.0, -0.5, 1.25], -4100.549410443059)]),
    (Family::OrderedCloglog, &[
        (1.0, &[0.4, -0.5, 1.25], -0.5628752685313608),
        (0.0, &[0.4, -0.5, 1.25], -1.0964068387819506),
        (2.0, &[0.4, -0.5, 1.25], -2.3396468519259908),
        (1.0, &[-5.0, -0.5, 1.25], -90.01713130052181),
        (0.0, &[90.0, -0.5, 1.25], -90.5)]),
    (Family::Weibull, &[
        (0.7, &[1.5, 2.0], -1.0196559271096064),
        (1e-200, &[0.3, 5000.0], 318.6027822574156),
        (10000.0, &[3.0, 2.0], -124999999982.56015)]),
    (Family::BetaProportion, &[
        (0.3, &[0.6, 4.5], -0.24209383240336715),
        (1e-100, &[0.9, 300.0], -61841.28793816169)]),
    (Family::BetaBinomial, &[
        (3.0, &[40.0, 0.3, 5.5], -3.1325429242572715),
        (0.0, &[12.0, 1e-09, 0.01], -1.0300441582943881e-09),
        (7.0, &[20.0, 0.3, 1e15], -1.8062926549204337)]),
    (Family::HurdlePoisson, &[
        (3.0, &[0.7, 2.5], -1.813911733802284),
        (0.0, &[0.7, 2.5], -1.203972804325936),
        (2.0, &[0.2, 1e-12], -29.933606208923095)]),
    (Family::HurdleNegativeBinomial, &[
        (3.0, &[0.7, 6.5, 1.5], -2.6231225537734573),
        (0.0, &[0.7, 6.5, 1.5], -1.203972804325936),
        (2.0, &[0.2, 1e-12, 3.0], -29.645924136471812)]),
    (Family::HurdleGamma, &[
        (0.7, &[0.7, 2.5, 1.5], -1.2127074600493393),
        (0.0, &[0.7, 2.5, 1.5], -1.203972804325936)]),
];

/// The distribution with each continuous parameter multiplied by a `factor` of its own.
pub fn scaled<'m>(
    model: &'m Model,
    family: Family,
    parameters: &[f64],
    mut factor: impl FnMut() -> Expr<'m>,
) -> Distribution<'m> {
    let mut p = |i: usize| factor() * parameters[i];
    match family {
        Family::Normal => Normal::new(p(0), p(1)),
        Family::HalfNormal => HalfNormal::new(p(0)),
        Family::StudentT => StudentT::new(p(0), p(1), p(2)),
        Family::Cauchy => Cauchy::new(p(0), p(1)),
        Family::HalfCauchy => HalfCauchy::new(p(0)),
        Family::Laplace => Laplace::new(p(0), p(1)),
        Family::AsymmetricLaplace => AsymmetricLaplace::new(p(0), p(1), p(2)),
        Family::Exponential => Exponential::new(p(0)),
        Family::Gamma => Gamma::new(p(0), p(1)),
        Family::LogNormal => LogNormal::new(p(0), p(1)),
        Family::Beta => Beta::new(p(0), p(1)),
        Family::Uniform => Uniform::new(p(0), p(1)),
        Family::Poisson => Poisson::new(p(0)),
        Family::NegativeBinomial => NegativeBinomial::new(p(0), p(1)),
        Family::ZeroInflatedPoisson => ZeroInflatedPoisson::new(p(0), p(1)),
        Family::ZeroInflatedNegativeBinomial => ZeroInflatedNegativeBinomial::new(p(0), p(1), p(2)),
        Family::Bernoulli => Bernoulli::new(p(0)),
        Family::Binomial => Binomial::new(parameters[0], p(1)),
        Family::Categorical => {
            let class = |i: usize| {
                let indicator = ndarray::Array2::from_shape_fn((3, 1), |(j, _)| f64::from(i == j));
                model.data(&format!("class_{i}"), indicator).unwrap()
            };
            Categorical::new(class(0) * p(0) + class(1) * p(1) + class(2) * p(2))
        }
        Family::OrderedLogistic | Family::OrderedProbit | Family::OrderedCloglog => {
            model.dimension("cut", 0..2).unwrap();
            let cut = |i: usize| {
                let indicator = [0, 1].map(|j| f64::from(i == j));
                model.data_over(&format!("cut_{i}"), "cut", indicator).unwrap()
            };
            let first = |factor: Expr<'m>| (model.data("one", [1.0]).unwrap() * factor).row(0);
            // All rows share the cut points, so one entry of a factor serves them.
            let (mu, [low, high]) = (p(0), [p(1), p(2)].map(first));
            let cuts = cut(0) * low + cut(1) * high;
            match family {
                Family::OrderedProbit => OrderedProbit::new(mu, cuts),
                Family::OrderedCloglog => OrderedCloglog::new(mu, cuts),
                _ => OrderedLogistic::new(mu, cuts),
            }
        }
        Family::Weibull => Weibull::new(p(0), p(1)),
        Family::BetaProportion => BetaProportion::new(p(0), p(1)),
        Family::BetaBinomial => BetaBinomial::new(parameters[0], p(1), p(2)),
        Family::HurdlePoisson => HurdlePoisson::new(p(0), p(1)),
        Family::HurdleNegativeBinomial => HurdleNegativeBinomial::new(p(0), p(1), p(2)),
        Family::HurdleGamma => HurdleGamma::new(p(0), p(1), p(2)),
        _ => unimplemented!("{family:?} needs an arm here"),
    }
}

/// Factors that are one plus a standard normal variable of this length.
pub fn free_factors<'m>(model: &'m Model, len: usize) -> impl FnMut() -> Expr<'m> {
    let mut count = 0;
    move || {
        count += 1;
        let change = Normal::new(0, 1).shape(len);
        1.0 + model.random(&format!("change_{count}"), change).unwrap()
    }
}

fn observed(family: Family, parameters: &[f64], values: Vec<f64>) -> Graph {
    let model = Model::new();
    let distribution = scaled(&model, family, parameters, || 1.into());
    model.observe("y", distribution, values).unwrap();
    finish(&model)
}

fn can_be_free(family: Family) -> bool {
    !family.is_discrete() && family != Family::HurdleGamma
}

fn references() -> impl Iterator<Item = (Family, Reference, String)> {
    TABLE.into_iter().flat_map(|(family, references)| {
        let case = move |&reference| (family, reference, format!("{family:?} {reference:?}"));
        references.iter().map(case)
    })
}

/// The density of a count is a difference of terms as large as `x ln x`, and has their rounding error.
fn cancelling(family: Family, x: f64) -> f64 {
    if family.is_discrete() { x * x.ln_1p() } else { 0.0 }
}

fn tolerance(family: Family, x: f64, log_density: f64) -> f64 {
    1e-12 + 4.0 * f64::EPSILON * cancelling(family, x) / (1.0 + log_density.abs())
}

#[test]
fn every_family_has_references() {
    let of_numbers = Family::ALL.iter().filter(|family| !family.is_multivariate());
    assert!(TABLE.iter().map(|(family, _)| family).eq(of_numbers));
}

#[test]
fn densities_match_the_references() {
    for (family, (x, parameters, expected), case) in references() {
        let graph = observed(family, parameters, vec![x; 2]);
        let found = at_parameters(&graph, Quantity::LogDensity("y"), &[]);
        assert_close(&found, &[expected; 2], tolerance(family, x, expected), &case);
    }
}

#[test]
fn gradients_match_finite_differences_for_shared_and_per_row_parameters() {
    // More than a vector of rows, and not a whole number of them.
    const ROWS: usize = 11;
    for (family, (x, parameters, expected), case) in references() {
        for len in [1, ROWS] {
            let model = Model::new();
            let distribution = scaled(&model, family, parameters, free_factors(&model, len));
            model.observe("y", distribution, vec![x; ROWS]).unwrap();
            let graph = finish(&model);
            let unchanged = vec![0.0; graph.parameter_count()];
            let prior = -0.5 * TAU.ln() * unchanged.len() as f64;
            let found =
                checked_log_density(&graph, &unchanged, ROWS as f64 * cancelling(family, x), &case);
            let whole = prior + ROWS as f64 * expected;
            assert_close(&[found], &[whole], tolerance(family, x, expected), &case);
        }
    }
}

#[test]
fn gradients_pass_through_transforms_and_their_parameters() {
    for (family, references) in TABLE.iter().filter(|(family, _)| can_be_free(*family)) {
        let model = Model::new();
        let distribution = scaled(&model, *family, references[0].1, free_factors(&model, 1));
        let x = model.random("x", distribution.shape(4)).unwrap();
        let squashed = (x * 1e-3).sigmoid();
        model.observe("y", Normal::new(squashed, 0.01), [0.4; 4]).unwrap();
        let graph = finish(&model);
        for values in [[-1.3, -0.2, 0.4, 2.1], [-30.0, -8.0, 5.0, 9.0]] {
            let at = [&vec![0.05; graph.parameter_count() - 4][..], &values].concat();
            checked_log_density(&graph, &at, 0.0, &format!("{family:?} at {values:?}"));
        }
    }
}

/// Integrates the density on the real line, Jacobian included, by the midpoint rule.
fn continuous_cdf(family: Family, parameters: &[f64]) -> Vec<(f64, f64)> {
    const STEP: f64 = 0.002;
    let model = Model::new();
    let distribution = scaled(&model, family, parameters, || 1.into());
    model.random("x", distribution).unwrap();
    let graph = finish(&model);
    let posterior = Posterior::new(&graph);
    let (mut evaluator, mut total) = (Evaluator::new(&posterior), 0.0);
    let mut cdf = Vec::new();
    for step in -9000..=9000 {
        // The hyperbolic sine reaches the tails of a Cauchy variable.
        let [middle, end] = [-0.5, 0.0].map(|shift| (f64::from(step) + shift) * STEP);
        let density = evaluator.log_density(&without_forests(&[middle.sinh()]));
        total += density.exp() * middle.cosh() * STEP;
        if step % 50 == 0 {
            let x = at_parameters(&graph, Quantity::Value("x"), &[end.sinh()]);
            cdf.push((x[0], total));
        }
    }
    cdf
}

fn discrete_cdf(family: Family, parameters: &[f64]) -> Vec<(f64, f64)> {
    let largest = match family {
        Family::Bernoulli => 1,
        _ if family.has_classes() => 2,
        Family::Binomial | Family::BetaBinomial => parameters[0] as u32,
        _ => 400,
    };
    let values: Vec<_> = (0..=largest).map(f64::from).collect();
    let graph = observed(family, parameters, values.clone());
    let densities = at_parameters(&graph, Quantity::LogDensity("y"), &[]);
    let totals = densities.into_iter().scan(0.0, |total, density| {
        *total += density.exp();
        Some(*total)
    });
    values.into_iter().zip(totals).collect()
}

/// Rising values, each with the probability up to it, from the density alone.
pub fn cdf(family: Family, parameters: &[f64]) -> Vec<(f64, f64)> {
    match (family, parameters) {
        (Family::HurdleGamma, [psi, rest @ ..]) => {
            let positive = continuous_cdf(Family::Gamma, rest).into_iter();
            positive.map(|(x, below)| (x, 1.0 - psi + psi * below)).collect()
        }
        _ if family.is_discrete() => discrete_cdf(family, parameters),
        _ => continuous_cdf(family, parameters),
    }
}

#[test]
fn densities_sum_to_one_and_draws_follow_them() {
    const DRAWS: usize = 50_000;
    for (family, references) in TABLE {
        let ((x, parameters, _), case) = (references[0], family.name());
        let cdf = cdf(family, parameters);
        assert_close(&[cdf[cdf.len() - 1].1], &[1.0], 1e-5, case);

        let graph = observed(family, parameters, vec![x; DRAWS]);
        let draws = at_parameters(&graph, Quantity::Value("y"), &[]);
        assert_distributed(draws, cdf.iter().copied(), case);

        if can_be_free(family) {
            let model = Model::new();
            let distribution = scaled(&model, family, parameters, || 1.into());
            model.random("x", distribution.shape(DRAWS)).unwrap();
            let graph = finish(&model);
            let draws = at_draw(&graph, Quantity::Value("x"), &prior_draw(&graph, 1));
            assert_distributed(draws, cdf, case);
        }
    }
}

#[test]
fn means_match_the_draws() {
    const DRAWS: usize = 50_000;
    for (family, references) in TABLE {
        let (x, parameters, _) = references[0];
        let graph = observed(family, parameters, vec![x; DRAWS]);
        let draws = at_parameters(&graph, Quantity::Value("y"), &[]);
        let means = at_parameters(&graph, Quantity::Mean("y"), &[]);
        assert_eq!(means.len(), if family.has_classes() { 3 * DRAWS } else { DRAWS });
        for (class, mean) in means.into_iter().step_by(DRAWS).enumerate() {
            // Each error has an expected value of zero, and a finite variance.
            let error = |&draw: &f64| match family {
                Family::StudentT | Family::Cauchy | Family::HalfCauchy => {
                    f64::from(draw < mean) - 0.5
                }
                Family::AsymmetricLaplace => f64::from(draw < mean) - parameters[2],
                _ if family.has_classes() => f64::from(draw == class as f64) - mean,
                _ => draw - mean,
            };
            let total: f64 = draws.iter().map(error).sum();
            let sd = draws.iter().map(|draw| error(draw).powi(2)).sum::<f64>().sqrt();
            assert!(total.abs() < 4.0 * sd, "{family:?}: {mean} is {} errors off", total / sd);
        }
    }
}

#[test]
fn a_parameter_out_of_range_has_no_density() {
    for (family, references) in TABLE {
        let (x, parameters, _) = references[0];
        let model = Model::new();
        let distribution = scaled(&model, family, parameters, free_factors(&model, 1));
        model.observe("y", distribution, [x]).unwrap();
        let graph = finish(&model);
        let posterior = Posterior::new(&graph);
        // Every family's last parameter is positive, or lies above the one before.
        let mut at = vec![0.0; graph.parameter_count()];
        *at.last_mut().unwrap() = -2.0;
        let density = Evaluator::new(&posterior).log_density(&without_forests(&at));
        assert_eq!(density, f64::NEG_INFINITY, "{family:?}");
    }
}

#[test]
fn gamma_can_be_given_by_its_mean() {
    let (x, parameters, expected) = TABLE[8].1[0];
    let model = Model::new();
    let gamma = Gamma::with_mean(parameters[0] / parameters[1], parameters[0]);
    model.observe("y", gamma, [x]).unwrap();
    let found = at_parameters(&finish(&model), Quantity::LogDensity("y"), &[]);
    assert_close(&found, &[expected], 1e-12, "gamma");
}

#[test]
fn cut_points_must_rise_and_fit_the_classes() {
    let refusal = |cuts: &[f64], values: arboleda_model::Column| {
        let model = Model::new();
        model.dimension("cut", 0..cuts.len()).unwrap();
        let cuts = model.data_over("cuts", "cut", cuts.to_vec()).unwrap();
        model.observe("y", OrderedLogistic::new(0, cuts), values).unwrap_err().to_string()
    };
    let labels = arboleda_model::Categories::from_labels(["a", "b"]);
    assert!(refusal(&[1.0, 0.0], [0.0].into()).contains("in rising order"));
    assert!(refusal(&[0.0, 1.0], [0.0, 3.0].into()).contains("at most 2"));
    assert!(refusal(&[0.0, 1.0], labels.into()).contains("2 classes, but its parameters make 3"));
    let scalar = Model::new().observe("y", OrderedLogistic::new(0, 1), [0.0]).unwrap_err();
    assert!(scalar.to_string().contains("must be a vector"));
}
