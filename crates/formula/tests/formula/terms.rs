//! Interactions, slopes by group, parts of dates, multiplied forests, and what follows a response's bar.

use crate::errors::assert_points_at;
use crate::{build, prior_draw, table};
use arboleda_formula::Likelihood::{self, *};
use arboleda_formula::{Design, Regression};
use arboleda_model::{Data, Graph, Link, Quantity, Replay};

const PLOTS: &str = "\
y,x,z,soil,seed,treated
1,1,2,clay,a,0
2,2,1,clay,b,1
4,3,5,loam,a,0
3,5,2,loam,b,1
7,8,4,sand,a,1
5,13,9,sand,b,0
6,4,3,clay,a,1
9,6,7,sand,b,0
";

fn graph_of(formula: &str, text: &str) -> Graph {
    Regression::new(formula, Normal).unwrap().build(&table(text)).unwrap().model.graph().unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: impl IntoIterator<Item = f64>) {
    let expected = Vec::from_iter(expected);
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn interactions_have_the_columns_that_r_gives_them() {
    let cases = [
        ("x * z", "x z x:z"),
        ("x * seed", "x seed[b] x:seed[b]"),
        ("x:seed", "x:seed[a] x:seed[b]"),
        ("seed / x", "seed[b] seed:x[a] seed:x[b]"),
        (
            "soil * seed - soil",
            "seed[b] soil:seed[loam:a] soil:seed[loam:b] soil:seed[sand:a] soil:seed[sand:b]",
        ),
        ("(x + z):seed + z + x", "z x x:seed[b] z:seed[b]"),
        ("z:x + x * z", "x z z:x"),
        (
            "factor(soil, reference='sand') * seed",
            "soil[clay] soil[loam] seed[b] soil:seed[clay:b] soil:seed[loam:b]",
        ),
    ];
    for (terms, columns) in cases {
        assert_eq!(
            Design::new(&format!("y ~ {terms}"), &table(PLOTS)).unwrap().terms.join(" "),
            columns,
            "{terms}"
        );
    }
}

#[test]
fn coefficients_of_interactions_are_in_the_columns_own_units() {
    let formula = "y ~ x * seed + x:z + soil:treated";
    let (design, graph) = (Design::new(formula, &table(PLOTS)).unwrap(), graph_of(formula, PLOTS));
    let [mu, intercept, rest @ ..] = prior_draw(
        &graph,
        ["mu", "mu_intercept", "mu_x", "mu_seed", "mu_x:seed", "mu_x:z", "mu_soil:treated"],
        1,
    );
    assert_close(&mu, design.x.dot(&ndarray::aview1(&rest.concat())) + intercept[0]);
}

#[test]
fn slopes_by_group_are_reported_where_the_column_is_zero() {
    const DRAWS: u64 = 4000;
    let graph = graph_of("y ~ x + (x | soil)", PLOTS);
    let names = [
        "mu",
        "mu_intercept",
        "mu_x",
        "mu_soil",
        "mu_soil_x",
        "mu_soil_sd",
        "mu_soil_x_sd",
        "mu_soil_correlation",
    ];
    let (mut replay, mut moments) =
        (Replay::new(&graph, &names.map(Quantity::Value)).unwrap(), [0.0; 3]);
    for seed in 0..DRAWS {
        replay.run_prior(seed).unwrap();
        let [mu, intercept, slope, own, own_slope, sd, slope_sd, correlation] =
            std::array::from_fn(|at| replay.values(at));
        assert_close(
            &mu[4..6],
            [8.0, 13.0].map(|x| intercept[0] + own[2] + (slope[0] + own_slope[2]) * x),
        );
        // Given the deviations and the correlation, these two are independent standard normal variables.
        let first = own[0] / sd[0];
        let second = (own_slope[0] / slope_sd[0] - correlation[0] * first)
            / (1.0 - correlation[0].powi(2)).sqrt();
        moments
            .iter_mut()
            .zip([first * first - 1.0, second * second - 1.0, first * second])
            .for_each(|(sum, own)| *sum += own);
    }
    assert!(moments.iter().all(|sum| sum.abs() < 5.0 * (2.0 * DRAWS as f64).sqrt()), "{moments:?}");
    assert!(graph_of("y ~ (x || soil)", PLOTS).variable("mu_soil_correlation").is_err());
}

#[test]
fn nested_groups_are_found_again_in_new_rows() {
    let graph = graph_of("y ~ (1 | soil/seed)", PLOTS);
    let [intercept, outer, inner] =
        prior_draw(&graph, ["mu_intercept", "mu_soil", "mu_soil:seed"], 1);
    let draw = Replay::new(&graph, &[]).unwrap().run_prior(1).unwrap();
    let rows = table("soil,seed\nsand,a\nsand,c\n").select(["soil", "seed"]).unwrap();
    let graph = graph.with_rows(&rows).unwrap();
    let mut replay = Replay::new(&graph, &["mu", "mu_soil:seed"].map(Quantity::Value)).unwrap();
    replay.run(&draw, 0).unwrap();
    assert_close(
        replay.values(0),
        [inner[4], replay.values(1)[6]].map(|own| intercept[0] + outer[2] + own),
    );
}

#[test]
fn parts_of_dates_are_those_of_the_columns_clocks() {
    let text = "y,at\n1,2023-12-31T23:30+09:00\n2,2024-03-01T00:10+09:00\n3,\n";
    let graph = graph_of(
        "y ~ bart(year(at), month(at), factor(weekday(at)), yearday(at), hour(at), cos(pi * hour(at)), m=1)",
        text,
    );
    let values = |graph: &Graph, name: &str| {
        graph.inputs().iter().find(|input| input.name() == name).unwrap().values().to_vec()
    };
    let expected = [
        ("year(at)", [2023, 2024]),
        ("month(at)", [12, 3]),
        ("weekday(at)", [7, 5]),
        ("yearday(at)", [365, 61]),
        ("hour(at)", [23, 0]),
        ("cos(pi * hour(at))", [-1, 1]),
    ];
    let swapped = graph
        .with_rows(
            &Data::new().with("at", arboleda_model::Column::Dates(vec![values(&graph, "at")[1]])),
        )
        .unwrap();
    for (name, parts) in expected {
        assert_close(&values(&graph, name)[..2], parts.map(f64::from));
        assert!(values(&graph, name)[2].is_nan());
        assert_close(&values(&swapped, name), [parts[1].into()]);
    }
}

#[test]
fn a_forest_is_multiplied_by_a_number_or_serves_a_level() {
    let treated = [0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
    // Beside a forest that has its predictors, the column is measured from its mean.
    for (first, origin) in [("x, z", 0.5), ("z", 0.0)] {
        let graph = graph_of(
            &format!("y ~ bart({first}, m=2) + bart(x, by=treated, m=2) + treated"),
            PLOTS,
        );
        let [mu, plain, effect, trees, center] =
            prior_draw(&graph, ["mu", "mu_bart", "mu_treated", "mu_bart2", "mu_treated_center"], 1);
        assert_close(&mu, (0..8).map(|row| plain[row] + (treated[row] - origin) * effect[row]));
        assert_close(&effect, trees.iter().map(|trees| trees + center[0]));
    }
    let [mu, a, b] = prior_draw(
        &graph_of("y ~ bart(x, by=seed, m=2)", PLOTS),
        ["mu", "mu_seed_a", "mu_seed_b"],
        1,
    );
    assert_close(&mu, (0..8).map(|row| [&a, &b][row % 2][row]));

    let causal = graph_of("y ~ bart(., z) + bart(., by=treated)", PLOTS).to_string();
    assert!(
        causal.contains("BART(x, factor(soil), factor(seed), z, m")
            && causal.contains("BART(x, factor(soil), factor(seed), m"),
        "{causal}"
    );
}

#[test]
fn a_fit_is_described_with_its_events_and_weights() {
    let text =
        "t,x,w,side,end\n1,1,2,none,\n2,2,0,right,\n3,3,1,right,\n4,5,3,left,\n5,4,1,interval,8\n";
    let built = Regression::new("t | cens(side, end) + weights(w) + trunc(ub=9) ~ .", Weibull)
        .unwrap()
        .build(&table(text))
        .unwrap();
    let rows = "Rows: 4 (1 exact, 1 right-censored, 1 left-censored, 1 interval-censored; a total weight of 7)";
    assert!(built.description.contains(rows), "{}", built.description);
    assert_eq!(built.notes[0], "1 row with a weight of 0 is left out: row 2");
    assert!(built.notes[1].contains("scale=true") && built.notes.len() == 2);
}

#[test]
fn mistakes_are_refused_at_their_place() {
    let cases: [(&str, Likelihood, &str, &str); _] = [
        (
            "y | weights(age - 30) ~ 1",
            Normal,
            "age - 30",
            "is -2 in row 4, but a weight must be 0 or more",
        ),
        ("age | event(weeks / 2) ~ 1", Weibull, "age", "is 2 in row 2, but must be 1 for an event"),
        (
            "y | cens(cured) ~ 1",
            Normal,
            "cured",
            "is \"yes\" in row 1, but must be none, left, right or interval",
        ),
        (
            "y | trunc(ub=4) ~ 1",
            Poisson,
            "y",
            "is 5 in row 4, but must be at most its upper bound, 4",
        ),
        ("y | trunc(0) ~ 1", Poisson, "0", "expected lb= or ub="),
        ("y | event(same) + cens(same) ~ 1", Normal, "same", "keep one"),
        ("y | event(same) ~ 1", Ordinal, "y", "only observed numbers"),
        ("same ~ age", Ordinal, "same", "has 1 distinct value"),
        ("y ~ 1", Beta, "y", "in row 1, but must be strictly between 0 and 1"),
        ("y ~ 1", LogNormal, "y", "is 0 in row 2"),
        ("y ~ factor(ward, reference=middle)", Normal, "middle", "has no such level"),
        ("y ~ month(age)", Normal, "age", "takes dates"),
        (
            "y ~ bart(log(age - 30))",
            Normal,
            "log(age - 30)",
            "in row 4, but must be a finite number",
        ),
        ("y ~ bart(age, by=same)", Normal, "same", "the same in every row"),
        ("y ~ (0 | ward)", Normal, "(0 | ward)", "nothing to vary"),
        ("y ~ age:bart(weeks)", Normal, "bart", "by=column"),
    ];
    for (formula, family, place, cause) in cases {
        assert_points_at(build(&[formula], family, &[]), place, cause);
    }
    let refusal = Regression::new("y ~ 1", Poisson).unwrap().link(Link::Probit).unwrap_err();
    assert!(refusal.to_string().contains("the link of the poisson family is fixed"));
}
