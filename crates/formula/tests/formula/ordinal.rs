//! Ordered classes: their order, their cut points, and agreement with maximum likelihood.

use crate::errors::assert_points_at;
use crate::glm::{assert_standard_normal, inverse};
use crate::simulation::{Fitted, Rng, normal, rng, sigmoid};
use crate::{build, prior_draw, table};
use arboleda_diagnostics::ess_bulk;
use arboleda_formula::Likelihood::{Categorical, Ordinal};
use arboleda_formula::Regression;
use arboleda_model::Quantity;
use arboleda_samplers::Sampling;
use ndarray::{Array1, Array2, Axis, aview1, concatenate};
use rand::RngExt;

fn class(mu: f64, cuts: &[f64], rng: &mut Rng) -> f64 {
    let uniform: f64 = rng.random();
    cuts.iter().filter(|&&cut| uniform > sigmoid(cut - mu)).count() as f64
}

#[test]
fn classes_follow_their_value_or_the_given_order() {
    for (left, cells, expected) in [
        ("y", "10;9;-1;2.5", "-1;2.5;9;10"),
        ("y", "10%;5%;100%", "5%;10%;100%"),
        ("y", "\"(10, 20]\";\"(5, 10]\"", "(5, 10];(10, 20]"),
        ("y", "TRUE;FALSE", "FALSE;TRUE"),
        ("ordered(y, 3, -1, 2)", "2;3;-1", "3;-1;2"),
        (
            "ordered(y, low, 'so so', \"can't say\", high)",
            "high;low;so so",
            "low;so so;can't say;high",
        ),
    ] {
        let rows: String = cells.split(';').map(|cell| format!("{cell},1\n")).collect();
        let regression = Regression::new(&format!("{left} ~ 1"), Ordinal).unwrap();
        let graph =
            regression.build(&table(&format!("y,x\n{rows}"))).unwrap().model.graph().unwrap();
        let classes = Quantity::Mean("y").dims(&graph).unwrap()[0].labels().unwrap();
        assert_eq!(classes.join(";"), expected);
        let observed = graph.inputs().iter().find(|input| input.is_observed()).unwrap().values();
        let labels = observed.iter().map(|&class| &classes[class as usize]);
        assert!(labels.eq(cells.split(';').map(|cell| cell.trim_matches('"'))), "{cells}");
    }
}

#[test]
fn faults_of_an_ordinal_response() {
    for (formula, family, place, cause) in [
        ("ward ~ age", Ordinal, "ward", r#"ordered(ward, "east", "north", "south", "west")"#),
        ("same ~ age", Ordinal, "same", "1 distinct value"),
        ("ordered(same, 1, 2) ~ age", Ordinal, "same", "1 distinct value"),
        ("ordered(ward, north, south, east) ~ age", Ordinal, "ward", "\"west\" in row 3"),
        ("ordered(cured, no, no) ~ age", Ordinal, "no", "given twice"),
        ("ordered(cured) ~ age", Ordinal, ")", "from lowest to highest"),
        ("ordered(cured, \"no) ~ age", Ordinal, "\"", "a label in quotes"),
        ("ordered(cured, no, yes) ~ age", Categorical, "cured", "for the ordinal family"),
        ("log(weeks) ~ age", Ordinal, "log(weeks)", "a plain column"),
        ("weeks ~ 0 + age", Ordinal, "weeks ~ 0 + age", "cannot be left out"),
    ] {
        assert_points_at(build(&[formula], family, &[]), place, cause);
    }
    let negative = build(&["weeks ~ age"], Ordinal, &["cutpoints_gap ~ normal(0, 1)"]);
    assert_points_at(negative, "normal(0, 1)", "is positive");
}

#[test]
fn a_given_prior_on_the_center_is_for_columns_at_zero() {
    let built = build(&["weeks ~ age"], Ordinal, &["cutpoints_center ~ normal(7, 1e-9)"]).unwrap();
    let names = ["cutpoints", "cutpoints_center", "cutpoints_gap", "mu", "mu_age"];
    let [cuts, center, gaps, mu, slope] = prior_draw(&built.model.graph().unwrap(), names, 1);
    assert!((center[0] - 7.0).abs() < 1e-7 && cuts[0] < 7.0 && 7.0 < cuts[2], "{cuts:?}");
    assert!((0..2).all(|k| (cuts[k + 1] - cuts[k] - gaps[k]).abs() < 1e-9));
    assert!((mu[0] - 31.0 * slope[0]).abs() < 1e-9);
}

/// Two slopes and three cut points with their standard errors, by Fisher scoring. A row has the
/// class, the two columns and an offset.
fn maximum_likelihood(rows: &[[f64; 4]]) -> (Array1<f64>, Array1<f64>) {
    let mut estimates = Array1::from(vec![0.0, 0.0, -1.0, 0.0, 1.0]);
    let mut covariance = Array2::zeros((5, 5));
    for _ in 0..10 {
        let (mut score, mut information) = (Array1::zeros(5), Array2::zeros((5, 5)));
        for &[y, a, b, offset] in rows {
            // The probability of a class under `k`, and its gradient.
            let under = |k: usize| {
                if k == 0 || k == 4 {
                    return (f64::from(k == 4), Array1::zeros(5));
                }
                let mut x = Array1::from(vec![-a, -b, 0.0, 0.0, 0.0]);
                x[k + 1] = 1.0;
                let below = sigmoid(x.dot(&estimates) - offset);
                (below, x * below * (1.0 - below))
            };
            for k in 0..4 {
                let ((low, low_slope), (high, high_slope)) = (under(k), under(k + 1));
                let (share, slope) = (high - low, high_slope - low_slope);
                score.scaled_add(f64::from(y == k as f64) / share, &slope);
                let column = slope.view().insert_axis(Axis(1));
                information.scaled_add(1.0 / share, &(&column * &slope));
            }
        }
        covariance = inverse(information);
        estimates += &covariance.dot(&score);
    }
    (estimates, covariance.diag().sqrt())
}

#[test]
fn slopes_and_cut_points_agree_with_maximum_likelihood() {
    let rng = &mut rng(1);
    let row = |_| {
        let x =
            [rng.random_range(1990..2020).into(), rng.random_range(0..2).into(), normal(rng) / 2.0];
        let mu = aview1(&x).dot(&aview1(&[0.05, -0.7, 1.0]));
        [class(mu, &[99.0, 100.0, 101.5], rng), x[0], x[1], x[2]]
    };
    let rows: Vec<_> = (0..1000).map(row).collect();
    let regression = Regression::new("y ~ year + factor(arm) + offset(base)", Ordinal).unwrap();
    let settings = Sampling::default().chains(2).tune(500).seed(1);
    let fitted = Fitted::new(&regression, "y,year,arm,base", &rows, settings);
    assert_eq!(fitted.divergences(), 0);

    let draws = ["mu_year", "mu_arm", "cutpoints"].map(|name| fitted.draws(name));
    let draws = concatenate(Axis(2), &draws.each_ref().map(|draws| draws.view())).unwrap();
    let (estimates, errors) = maximum_likelihood(&rows);
    for (i, draws) in draws.axis_iter(Axis(2)).enumerate() {
        let draws = (&draws - estimates[i]) / errors[i];
        assert_standard_normal(&draws, rows.len(), &format!("ordinal estimate {i}"));
    }
}

/// The last class is rare, which would tie a plain mean of the cut points to its gap.
#[test]
fn cut_points_and_the_common_shift_mix_beside_trees_and_groups() {
    const CUTS: [f64; 4] = [-1.0, 0.0, 1.5, 5.5];
    let rng = &mut rng(2);
    let effects = [(); 10].map(|()| 0.5 * normal(rng));
    let row = |row: usize| {
        let (a, z) = (rng.random::<f64>(), normal(rng));
        let mu = (5.0 * a).sin() + 0.5 * z + effects[row % 10];
        [class(mu, &CUTS, rng), a, z, (row % 10) as f64]
    };
    let rows: Vec<_> = (0..600).map(row).collect();
    let regression = Regression::new("y ~ bart(a, m=20) + z + (1 | g)", Ordinal).unwrap();
    let settings = Sampling::default().chains(2).tune(300).draws(500).seed(1);
    let fitted = Fitted::new(&regression, "y,a,z,g", &rows, settings);

    let shift = fitted.draws("mu").mean_axis(Axis(2)).unwrap();
    let cuts = fitted.draws("cutpoints");
    for draws in cuts.axis_iter(Axis(2)).chain([shift.view()]) {
        assert!(ess_bulk(draws) > 200.0, "ESS {}", ess_bulk(draws));
    }
    let gaps = fitted.draws("cutpoints_gap");
    let truths = CUTS.windows(2).map(|pair| pair[1] - pair[0]).chain([0.5]);
    let slope = fitted.draws("mu_z");
    for (draws, truth) in gaps.axis_iter(Axis(2)).chain(slope.axis_iter(Axis(2))).zip(truths) {
        assert!((draws.mean().unwrap() - truth).abs() < 4.0 * draws.std(1.0), "{truth}");
    }
}
