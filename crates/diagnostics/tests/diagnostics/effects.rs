//! Partial dependence and ICE against predictions of every row at every value.

use approx::assert_relative_eq;
use arboleda_diagnostics::{Error, Explainer, Rows, hdi};
use arboleda_model::families::{Binomial, Gamma, Normal, Poisson, ZeroInflatedPoisson};
use arboleda_model::{Expr, Model};
use ndarray::Axis;

use crate::forests::{Fixture, ROWS, assert_summarises, deep, select};

/// Checks every curve, and gives the output and column of each.
fn check_effects(fixture: &Fixture, explainer: &Explainer<'_>) -> Vec<String> {
    let dependences = explainer.partial_dependence().unwrap();
    let ices = explainer.ice(Rows::Chosen(vec![129, 7, 64])).unwrap();
    assert_eq!(dependences.len(), ices.len());
    for (dependence, ice) in dependences.iter().zip(&ices) {
        assert_eq!(dependence.output, ice.output);
        for (k, &value) in dependence.grid.values.iter().enumerate() {
            let predictions =
                fixture.predict(&dependence.output, &[(&dependence.grid.column, value)]);
            let averages = predictions.mean_axis(Axis(1)).unwrap().to_vec();
            assert_summarises(dependence.estimates[k], &averages);
            assert_relative_eq!(
                dependence.inner[k].lower,
                hdi(&averages, 0.5).unwrap().lower,
                epsilon = 1e-9
            );
            for (curve, &row) in ice.rows.iter().enumerate() {
                assert_relative_eq!(
                    ice.curves[[curve, k]],
                    predictions.column(row).mean().unwrap(),
                    epsilon = 1e-9
                );
            }
        }
    }
    dependences.iter().map(|found| format!("{} {}", found.output, found.grid.column)).collect()
}

#[test]
fn every_kind_of_column_matches_brute_force_on_both_scales() {
    let fixture = Fixture::counts();
    // More points than a word of cells holds.
    let explainer = fixture
        .explainer()
        .points(5)
        .grid("x", (0..70).map(|k| f64::from(k * 37 % 70) / 60.0).collect::<Vec<_>>());
    assert_eq!(check_effects(&fixture, &explainer)[..2], ["mu x", "mu hour"]);
    assert_eq!(check_effects(&fixture, &explainer.link_scale())[8], "f flag");
}

#[test]
fn each_output_matches_brute_force_with_shared_and_separate_trees() {
    for fixture in [false, true].map(Fixture::two_outputs) {
        let explainer = fixture.explainer().points(4);
        assert_eq!(check_effects(&fixture, &explainer)[..2], ["mu x", "sigma x"]);
        assert_eq!(check_effects(&fixture, &explainer.link_scale())[..2], ["mu x", "log_sigma x"]);
        assert_eq!(
            check_effects(&fixture, &fixture.explainer().points(4).of(["f"]))[..2],
            ["f[mean] x", "f[scale] x"]
        );
    }
}

#[test]
fn each_variable_has_its_own_columns_and_a_linear_term_moves_with_its_column() {
    let fixture = Fixture::two_variables();
    let explainer = fixture.explainer().points(4);
    assert_eq!(
        check_effects(&fixture, &explainer),
        ["mu x", "sigma x", "mu hour", "mu z", "sigma flag"]
    );
    assert_eq!(
        check_effects(&fixture, &explainer.clone().of(["sigma"])),
        ["sigma flag", "sigma x"]
    );
    assert_eq!(
        check_effects(&fixture, &explainer.of(["mu"]).link_scale()),
        ["eta x", "eta hour", "eta z"]
    );
}

/// Declares `y` from two forests and a positive column, and gives what should be explained first.
type Declare = for<'m> fn(&'m Model, [Expr<'m>; 3]) -> Expr<'m>;

#[test]
fn models_that_name_nothing_get_the_expected_response_and_the_whole_linear_predictor() {
    fn observe(model: &Model, distribution: arboleda_model::Distribution<'_>) {
        model.observe("y", distribution, vec![1.0; ROWS]).unwrap();
    }
    let zero_inflated: Declare = |model, [f, g, _]| {
        observe(model, ZeroInflatedPoisson::new(g.sigmoid(), f.exp()));
        f.exp() * g.sigmoid()
    };
    let binomial: Declare = |model, [f, ..]| {
        observe(model, Binomial::new(7, f.sigmoid()));
        f.sigmoid() * 7.0
    };
    let gamma: Declare = |model, [f, g, _]| {
        observe(model, Gamma::with_mean(f.exp(), g.exp()));
        f.exp() + 0.0
    };
    let exposure: Declare = |model, [f, _, size]| {
        observe(model, Poisson::new(size * f.exp()));
        f + size.log()
    };
    let cases: [(Declare, bool, &[&str]); 4] = [
        (zero_inflated, false, &["expected y"]),
        (binomial, false, &["expected y"]),
        (gamma, false, &["expected y", "shape of y"]),
        (exposure, true, &["log(expected y)"]),
    ];
    for (declare, is_link, labels) in cases {
        let fixture = Fixture::new(|model, data| {
            let x = select(data, &["x", "flag"]);
            let size = model.data("skewed", data.get("skewed").unwrap().clone())?;
            let truth =
                declare(model, [model.bart("f", deep(&x))?, model.bart("g", deep(&x))?, size]);
            model.deterministic("truth", truth).map(drop)
        });
        let explainer = fixture.explainer().columns(["x"]).grid("x", [0.2]);
        let explainer = if is_link { explainer.link_scale() } else { explainer };
        let curves = explainer.partial_dependence().unwrap();
        // A forest that feeds nothing comes last, as itself.
        let found = curves.iter().map(|curve| &curve.label).filter(|label| *label != "g");
        assert_eq!(found.collect::<Vec<_>>(), labels);
        let averages = fixture.predict("truth", &[("x", 0.2)]).mean_axis(Axis(1)).unwrap();
        assert_summarises(curves[0].estimates[0], &averages.to_vec());
    }
}

#[test]
fn rows_that_depend_on_each_other_are_predicted_together() {
    let fixture = Fixture::new(|model, data| {
        let weight = model.bart("f", deep(&select(data, &["x", "flag"])))?.exp();
        let mu = model.deterministic("mu", weight * weight / weight.sum())?;
        model.observe("y", Normal::new(mu, 1.0), vec![0.0; ROWS])
    });
    assert_eq!(check_effects(&fixture, &fixture.explainer().points(3)), ["mu x", "mu flag"]);
}

#[test]
fn pairs_match_brute_force() {
    let (counts, linear) = (Fixture::counts(), Fixture::two_variables());
    for (fixture, first, second) in [(&counts, "colour", "hour"), (&linear, "z", "x")] {
        for explainer in [fixture.explainer(), fixture.explainer().link_scale()] {
            let [pair] = &explainer.points(3).pair_dependence(first, second).unwrap()[..] else {
                panic!("one output has both columns");
            };
            for ((i, j), &band) in pair.estimates.indexed_iter() {
                let settings =
                    [(first, pair.grids[0].values[i]), (second, pair.grids[1].values[j])];
                let averages = fixture.predict(&pair.output, &settings).mean_axis(Axis(1));
                assert_summarises(band, &averages.unwrap().to_vec());
            }
        }
    }
}

/// pymc-bart 260.
#[test]
fn the_last_two_of_nine_columns_have_the_curves_that_they_have_among_all() {
    let fixture = Fixture::counts();
    let all = fixture.explainer().partial_dependence().unwrap();
    let two = fixture.explainer().columns(["z", "flag"]).partial_dependence().unwrap();
    assert_eq!((all.len(), &all[7..]), (9, &two[..]));
    assert_eq!(two[1].grid.values, [0.0, 1.0]);
}

/// pymc-bart 106.
#[test]
fn ice_of_whole_numbers_has_a_value_per_level_and_row_whose_mean_is_the_pdp() {
    let fixture = Fixture::counts();
    let explainer = fixture.explainer().columns(["hour"]).points(5);
    let ice = explainer.ice(Rows::All).unwrap().remove(0);
    assert_eq!(ice.curves.dim(), (ROWS, 24));
    let means: Vec<f64> =
        explainer.partial_dependence().unwrap()[0].estimates.iter().map(|band| band.mean).collect();
    assert_relative_eq!(ice.mean()[..], means[..], epsilon = 1e-9);

    let shifted: Vec<f64> = means.iter().map(|mean| mean - means[0]).collect();
    let centred = ice.centred();
    assert!(centred.curves.column(0).iter().all(|&first| first == 0.0));
    assert_relative_eq!(centred.mean()[..], shifted[..], epsilon = 1e-9);
}

#[test]
fn grids_have_every_level_and_then_the_missing_value() {
    let fixture = Fixture::counts();
    let found = fixture.explainer().columns(["colour", "gaps"]).partial_dependence().unwrap();
    let [colour, gaps] = [&found[0].grid, &found[1].grid];
    assert_eq!((colour.levels.len(), colour.values.len(), gaps.values.len()), (4, 5, 31));
    assert!(colour.values[4].is_nan() && gaps.values[30].is_nan() && gaps.values[..30].is_sorted());

    let ends = [0, 3].map(|level| &colour.levels[level]);
    let chosen = fixture.explainer().columns(["colour"]).levels("colour", ends);
    let chosen = chosen.partial_dependence().unwrap().remove(0);
    assert_eq!(chosen.grid.values, [0.0, 3.0]);
    assert!(!chosen.rug.is_empty() && chosen.rug.iter().all(|level| [0.0, 3.0].contains(level)));
}

#[test]
fn the_fitted_curve_spans_the_data_and_has_them_only_on_their_scale() {
    let fixture = Fixture::counts();
    let fitted = fixture.explainer().fitted_curve("x").unwrap().remove(0);
    assert_eq!((fitted.curve.grid.values.len(), fitted.data.len()), (ROWS, ROWS));
    assert!(fitted.data.iter().all(|(x, _)| fitted.curve.grid.values.contains(x)));
    assert_eq!(fitted.data[8].1, 3.0);
    assert_eq!(fixture.explainer().link_scale().fitted_curve("x").unwrap()[0].data, []);
}

#[test]
fn thinning_is_even_and_threads_change_nothing() {
    let fixture = Fixture::counts();
    let curves = |explainer: Explainer<'_>| explainer.columns(["x"]).ice(Rows::Sample(9)).unwrap();
    let every_seventh = Explainer::new(&fixture.graph, fixture.draws.iter().step_by(7)).unwrap();
    assert_eq!(curves(fixture.explainer().draws(10)), curves(every_seventh));

    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| curves(fixture.explainer()))
    });
    assert_eq!(one, three);
}

#[test]
fn bad_requests_name_their_cause() {
    let (fixture, linear) = (Fixture::counts(), Fixture::two_variables());
    let refusal = |explainer: Explainer<'_>| explainer.partial_dependence().unwrap_err();
    let no_trees = Fixture::new(|model, _| model.random("a", Normal::new(0.0, 1.0)).map(drop));
    let cases: [(Error, &str); 14] = [
        (
            refusal(fixture.explainer().columns(["huor"])),
            "no column named `huor`; the model has: x, hour,",
        ),
        (refusal(fixture.explainer().grid("huor", [1.0])), "no column named `huor`"),
        (refusal(fixture.explainer().grid("colour", [1.0])), "`colour` is a category"),
        (refusal(fixture.explainer().grid("x", [f64::INFINITY])), "`x` cannot be infinite"),
        (refusal(fixture.explainer().points(1)), "grid points is 1"),
        (refusal(linear.explainer().of(["slope"])), "`slope` cannot be explained"),
        (
            refusal(fixture.explainer().levels("colour", ["c9"])),
            "no level `c9`; its levels are: c3, c2",
        ),
        (refusal(fixture.explainer().levels("x", ["c0"])), "`x` is not a category"),
        (
            refusal(linear.explainer().of(["sigma"]).columns(["hour"])),
            "`hour` has no part in `sigma`",
        ),
        (refusal(linear.explainer().grid("z", [f64::NAN])), "`z` cannot have a missing value"),
        (fixture.explainer().ice(Rows::Chosen(vec![ROWS])).unwrap_err(), "no row 131"),
        (fixture.explainer().pair_dependence("x", "x").unwrap_err(), "paired with itself"),
        (
            Explainer::new(&no_trees.graph, &no_trees.draws).unwrap().inclusion().unwrap_err(),
            "no BART variable",
        ),
        (Explainer::new(&fixture.graph, &fixture.draws[..1]).unwrap_err(), "at least 2 draws"),
    ];
    for (error, words) in cases {
        assert!(error.to_string().contains(words), "{error}");
    }
}
