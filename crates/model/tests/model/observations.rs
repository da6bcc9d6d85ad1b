//! Weights, censoring and truncation of every family, against its density alone.

use crate::families::{TABLE, cdf, free_factors, scaled};
use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Distribution, Family, Measure};

/// Each family of numbers, with ordinary parameters and two points of its distribution function that
/// lie in its bulk.
fn cases() -> impl Iterator<Item = (Family, &'static [f64], [(f64, f64); 2])> {
    let of_numbers = TABLE
        .into_iter()
        .filter(|(family, _)| !family.has_classes() && *family != Family::Bernoulli);
    of_numbers.map(|(family, references)| {
        let all = cdf(family, references[0].1);
        let past = |share| {
            *all.iter()
                .find(|(x, below)| *below > share && (*x > 0.0 || !family.is_discrete()))
                .unwrap()
        };
        (family, references[0].1, [past(0.35), past(0.85)])
    })
}

fn fixed<'m>(model: &'m Model, family: Family, parameters: &[f64]) -> Distribution<'m> {
    scaled(model, family, parameters, || 1.into())
}

#[test]
fn a_censored_value_has_the_probability_of_its_span() {
    for (family, parameters, [(low, below), (high, most)]) in cases() {
        let model = Model::new();
        let [sides, ends] = [("side", [-1.0, 1.0, 2.0, 0.0]), ("end", [high; 4])]
            .map(|(name, all)| model.data(name, all).unwrap());
        let distribution = scaled(&model, family, parameters, free_factors(&model, 1));
        model
            .observe("y", distribution.clone().censored(sides, Some(ends)), [low, high, low, low])
            .unwrap();
        model.observe("exact", distribution, [low; 4]).unwrap();
        let (graph, case) = (finish(&model), family.name());
        let at = vec![0.0; graph.parameter_count()];
        let [found, exact] =
            ["y", "exact"].map(|name| at_parameters(&graph, Quantity::LogDensity(name), &at));
        assert_close(
            &found,
            &[below.ln(), (1.0 - most).ln(), (most - below).ln(), exact[0]],
            2e-5,
            case,
        );
        checked_log_density(&graph, &vec![0.03; at.len()], 1e3, case);
    }
}

#[test]
fn far_tails_keep_their_digits() {
    // A value, its side, and the log probability of that side, computed with mpmath.
    #[rustfmt::skip]
    let references: [(Family, &[f64], f64, f64, f64); _] = [
        (Family::Normal, &[1.0, 2.0], -120.0, -1.0, -1835.1468549172716),
        (Family::StudentT, &[3.5, 0.0, 2.0], 1e+60, 1.0, -480.5403742774301),
        (Family::Gamma, &[2.5, 1.5], 2000.0, 1.0, -2988.2746315606782),
        (Family::Gamma, &[400.0, 1.0], 20.0, -1.0, -822.1566333604094),
        (Family::Poisson, &[100000.0], 100300.0, 1.0, -1.7662327652342993),
        (Family::NegativeBinomial, &[3.0, 1e12], 9.0, 1.0, -6.810185717014351),
        (Family::Binomial, &[1000.0, 0.01], 900.0, 1.0, -3830.537259214461),
    ];
    for (family, parameters, x, side, expected) in references {
        let model = Model::new();
        model.observe("y", fixed(&model, family, parameters).censored(side, None), [x]).unwrap();
        let found = at_parameters(&finish(&model), Quantity::LogDensity("y"), &[]);
        assert_close(&found, &[expected], 1e-9, family.name());
    }
}

/// Asserts that the `errors`, which have a finite variance, average zero.
#[track_caller]
fn assert_unbiased(errors: impl Iterator<Item = f64> + Clone, case: &str) {
    let (total, sd) =
        (errors.clone().sum::<f64>(), errors.map(|error| error * error).sum::<f64>().sqrt());
    assert!(total.abs() <= STANDARD_ERRORS * sd, "{case}: {} errors off", total / sd);
}

#[test]
fn truncation_rescales_the_density_and_the_draws_and_means_follow() {
    const DRAWS: usize = 4000;
    for (family, parameters, [(low, below), (high, most)]) in cases() {
        // A bound is a value that can occur.
        let least = if family.is_discrete() { low + 1.0 } else { low };
        for (lower, upper, mass) in [
            (Some(least), None, 1.0 - below),
            (None, Some(high), most),
            (Some(least), Some(high), most - below),
        ] {
            let (model, case) = (Model::new(), &format!("{family:?} from {lower:?} to {upper:?}"));
            let whole = fixed(&model, family, parameters);
            let truncated = upper.into_iter().fold(
                lower.into_iter().fold(whole.clone(), Distribution::at_least),
                Distribution::at_most,
            );
            model.observe("y", truncated, vec![high; DRAWS]).unwrap();
            model.observe("whole", whole, [high]).unwrap();
            let graph = finish(&model);
            let [found, whole] = ["y", "whole"]
                .map(|name| at_parameters(&graph, Quantity::LogDensity(name), &[])[0]);
            assert_close(&[found], &[whole - mass.ln()], 2e-5, case);

            let [draws, means] = [Quantity::Value("y"), Quantity::Mean("y")]
                .map(|of| at_parameters(&graph, of, &[]));
            assert!(draws.iter().all(|&draw| lower.is_none_or(|x| draw >= x) && upper.is_none_or(|x| draw <= x)), "{case}");
            let error = |&draw: &f64| match family {
                Family::StudentT | Family::Cauchy | Family::HalfCauchy => {
                    f64::from(draw < means[0]) - 0.5
                }
                Family::AsymmetricLaplace => f64::from(draw < means[0]) - parameters[2],
                _ => draw - means[0],
            };
            assert_unbiased(draws.iter().map(error), case);
        }
    }
}

#[test]
fn draws_reach_a_span_that_the_family_almost_never_does() {
    let model = Model::new();
    model.observe("far", Normal::new(0, 1).at_least(40), vec![41.0; 2000]).unwrap();
    model.observe("rare", HurdlePoisson::new(1, 1e-9), vec![1.0; 2000]).unwrap();
    let graph = finish(&model);
    let [far, rare] = ["far", "rare"].map(|name| at_parameters(&graph, Quantity::Value(name), &[]));
    // Beyond a, the excess of a normal variable is about 1/a - 2/a³.
    assert_unbiased(far.iter().map(|draw| draw - 40.024_969), "normal");
    assert_eq!(rare, [1.0; 2000]);
}

#[test]
fn survival_and_its_area_follow_the_draws() {
    const DRAWS: usize = 20_000;
    let model = Model::new();
    let scale = model.random("scale", Exponential::new(1)).unwrap()
        * model.data("x", vec![3.0; DRAWS]).unwrap();
    // A late entry leaves the curve as it is.
    let entry = model.data("entry", vec![1.5; DRAWS]).unwrap();
    model.observe("late", Weibull::new(1.7, scale).at_least(entry), vec![2.0; DRAWS]).unwrap();
    model.observe("time", Weibull::new(1.7, scale), vec![2.0; DRAWS]).unwrap();
    let graph = finish(&model);
    let draws = at_parameters(&graph, Quantity::Value("time"), &[0.0]);
    let (graph, responses) =
        graph.responses(&[], &[Measure::Survival(2.5), Measure::RestrictedMean(2.5)]).unwrap();
    let found = Vec::from_iter(
        responses
            .iter()
            .map(|of| at_parameters(&graph, Quantity::Value(of.variable.name()), &[0.0])[0]),
    );
    assert_eq!(found[..2], found[2..]);
    assert_close(&found[..1], &[(-(2.5_f64 / 3.0).powf(1.7)).exp()], 1e-12, "survival");
    assert_unbiased(draws.iter().map(|draw| draw.min(2.5) - found[1]), "restricted mean");
}

#[test]
fn whole_weights_give_the_density_of_repeated_rows() {
    let density = |times: &[f64], events: &[f64], weights: Option<[f64; 3]>| {
        let model = Model::new();
        let shape = model.random("shape", Exponential::new(1)).unwrap();
        let plain =
            Gamma::new(shape, 0.5).with_events(model.data("event", events).unwrap()).at_least(0.5);
        let weights = weights.map(|weights| model.data("weight", weights).unwrap());
        model.observe("y", weights.into_iter().fold(plain, Distribution::weighted), times).unwrap();
        checked_log_density(&finish(&model), &[0.4], 1e3, "gamma")
    };
    let weighted = density(&[1.0, 4.0, 9.0], &[1.0, 0.0, 1.0], Some([2.0, 3.0, 0.0]));
    let repeated = density(&[1.0, 1.0, 4.0, 4.0, 4.0], &[1.0, 1.0, 0.0, 0.0, 0.0], None);
    assert_close(&[weighted], &[repeated], 1e-12, "weights");
}

#[test]
fn bad_weights_flags_and_bounds_name_their_row() {
    type Change = for<'m> fn(Distribution<'m>, arboleda_model::Expr<'m>) -> Distribution<'m>;
    let cases: [(Change, [f64; 2], &str); _] = [
        (
            |all, data| all.weighted(data),
            [1.0, -2.0],
            "`data` is -2 in row 2, but must be a weight",
        ),
        (
            |all, data| all.with_events(data),
            [1.0, 2.0],
            "`data` is 2 in row 2, but must be 1 for an event, or 0",
        ),
        (|all, data| all.censored(data, None), [0.0, 2.0], "no upper end"),
        (
            |all, data| all.censored(2, Some(data)),
            [5.0, 3.0],
            "is 3 in row 2, but must be above the start of its interval, 4",
        ),
        (
            |all, data| all.at_least(data),
            [0.0, 5.0],
            "`y` is 4 in row 2, but must be at least its lower bound, 5",
        ),
        (
            |all, data| all.at_least(1).at_most(data),
            [5.0, 0.0],
            "is 0 in row 2, but must be above the lower bound, 1",
        ),
        (|all, data| all.with_events(0).at_most(data), [5.0, 4.0], "in row 2, but must be less"),
    ];
    for (change, data, expected) in cases {
        let model = Model::new();
        let distribution = change(Poisson::new(3), model.data("data", data).unwrap());
        let message = model.observe("y", distribution, [2.0, 4.0]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let model = Model::new();
    let free = model.random("free", Normal::new(0, 1)).unwrap();
    assert!(
        model
            .observe("y", Normal::new(0, 1).at_most(free), [0.0])
            .unwrap_err()
            .to_string()
            .contains("not random")
    );
    assert!(
        model
            .random("x", Normal::new(0, 1).at_least(0))
            .unwrap_err()
            .to_string()
            .contains("only observed numbers")
    );
}
