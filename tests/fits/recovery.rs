//! Small data on which other BART packages have gone wrong.

use crate::*;
use arboleda::diagnostics::mcse_mean;
use arboleda::ndarray::{Array2, aview1};
use arboleda_model::Test;

fn root_mean_square_error(estimate: ArrayD<f64>, truth: &[f64]) -> f64 {
    (estimate - aview1(truth)).pow2().mean().unwrap().sqrt()
}

fn is_finite(fit: &Fit, response: &str) -> Result<bool> {
    let all = [fit.draws("f")?, fit.draws(response)?, fit.log_likelihood(response)?];
    Ok(all.iter().flatten().all(|value| value.is_finite()))
}

#[test]
fn zero_counts_under_a_log_link_give_a_finite_fit_of_the_data_as_they_are() -> Result {
    let counts: Vec<_> =
        (0..30).map(|row| if row < 15 { f64::from(row % 5 == 0) } else { 8.0 }).collect();
    let model = Model::new();
    let f = model.bart(
        "f",
        Bart::new(&Data::new().with("x", Vec::from_iter((0..30).map(f64::from)))).trees(10),
    )?;
    model.observe("y", Poisson::new(model.deterministic("mu", f.exp())?), &counts)?;
    let fit = sample(&model, modest())?;
    assert!(is_finite(&fit, "y")?);
    // Adding even a half to the counts would put the first rows at 0.7, and the total at 138.
    let mu = means(&fit.draws("mu")?);
    assert!(mu[7] < 0.6 && (mu.sum() - 123.0).abs() < 5.0, "{mu}");
    Ok(())
}

#[test]
fn two_bart_variables_each_recover_their_own_function() -> Result {
    let columns = [1, 2, 3, 4].map(|seed| uniform(300, seed));
    let jump = |x: &[f64], size: f64| Vec::from_iter(x.iter().map(|&x| size * f64::from(x > 0.5)));
    let (first, second) = (jump(&columns[0], 3.0), jump(&columns[3], -2.0));
    let y = &aview1(&first) + &aview1(&second) + &aview1(&noise(300, 5)) * 0.5;

    let model = Model::new();
    let f = model.bart(
        "f",
        Bart::new(&Data::new().with("a", &columns[0]).with("b", &columns[1])).trees(10),
    )?;
    let g = model.bart(
        "g",
        Bart::new(&Data::new().with("c", &columns[2]).with("d", &columns[3])).trees(10),
    )?;
    model.observe("y", Normal::new(f + g, 0.5), y)?;
    let fit = sample(&model, modest())?;

    for (name, truth, column) in [("f", first, "a"), ("g", second, "d")] {
        // Only the sum of the two constants is determined.
        assert!((means(&fit.draws(name)?) - aview1(&truth)).std(0.0) < 0.25, "{name}");
        let explainer =
            arboleda::diagnostics::Explainer::new(fit.graph(), fit.raw_draws())?.of([name]);
        let importance = explainer.importance(arboleda::diagnostics::Order::Backward)?;
        assert_eq!((importance[0].steps.len(), &importance[0].steps[0].column[..]), (2, column));
    }
    Ok(())
}

#[test]
fn outputs_on_very_different_scales_are_both_recovered() -> Result {
    let (x, scales) = (uniform(200, 1), [1e-3, 1e5]);
    let shapes: [fn(f64) -> f64; 2] =
        [|x| 50.0 + 5.0 * f64::from(x > 0.3), |x| -20.0 - 5.0 * f64::from(x > 0.7)];
    let truth = [0, 1].map(|k| Vec::from_iter(x.iter().map(|&x| scales[k] * shapes[k](x))));
    for separate in [false, true] {
        let model = Model::new();
        let f = model.bart(
            "f",
            Bart::new(&Data::new().with("x", &x)).trees(10).shape(2).separate_trees(separate),
        )?;
        for (k, name) in ["small", "large"].into_iter().enumerate() {
            let y = &aview1(&truth[k]) + &aview1(&noise(200, 2 + k as u64)) * scales[k];
            model.observe(name, Normal::new(f.row(k), scales[k]), y)?;
        }
        let f = means(&sample(&model, modest())?.draws("f")?);
        for k in 0..2 {
            assert!(
                root_mean_square_error(f.index_axis(Axis(0), k).into_owned(), &truth[k])
                    < 0.5 * scales[k]
            );
        }
    }
    Ok(())
}

#[test]
fn rows_whose_predictors_are_all_missing_are_used() -> Result {
    let blank = |seed| Vec::from_iter(uniform(60, seed).into_iter().chain([f64::NAN; 20]));
    let truth = [[0.0; 60].as_slice(), &[6.0; 20]].concat();
    let model = Model::new();
    let f = model
        .bart("f", Bart::new(&Data::new().with("a", blank(1)).with("b", blank(2))).trees(10))?;
    model.observe("y", Normal::new(f, 1.0), &aview1(&truth) + &aview1(&noise(80, 3)))?;
    // Twenty rows with unit noise have a standard error of 0.22.
    assert!((means(&sample(&model, modest())?.draws("f")?)[79] - 6.0).abs() < 0.9);
    Ok(())
}

#[test]
fn a_large_offset_on_rows_with_ones_stays_finite_and_counts_once() -> Result {
    let offset = Vec::from_iter((0..100).map(|row| if row % 10 == 0 { -15.0 } else { 0.0 }));
    let ones = Vec::from_iter((0..100).map(|row| f64::from(row % 4 == 0)));
    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("x", uniform(100, 1))).trees(10))?;
    let p = model.deterministic("p", (f + model.data("offset", &offset)?).sigmoid())?;
    model.observe("y", Bernoulli::new(p), ones)?;
    let fit = sample(&model, modest())?;
    assert!(is_finite(&fit, "y")?);

    let prediction =
        fit.predict(&Data::new().with("x", uniform(100, 1)).with("offset", &offset))?;
    for p in [fit.draws("p")?, prediction.draws("p")?] {
        let expected = 1.0 / (1.0 + (-(&fit.draws("f")? + &aview1(&offset))).exp());
        assert!((&p / expected).iter().all(|ratio| (ratio - 1.0).abs() < 1e-6));
    }
    Ok(())
}

#[test]
fn parameters_on_a_scale_of_a_hundred_thousand_converge() -> Result {
    let y = &aview1(&noise(100, 1)) * 1e5 + 5e5;
    let model = Model::new();
    let mean = model.random("mean", Normal::new(0.0, 1e6))?;
    model.observe("y", Normal::new(mean, model.random("sd", HalfNormal::new(1e6))?), y.clone())?;
    let fit = sample(&model, Sampling::default().seed(1))?;
    assert!(fit.verdict().is_sound(), "{}", fit.verdict());
    // The prior pulls the mean towards 0 by its share of the precision.
    let (mean, pull) = (fit.summary().get("mean").unwrap(), y.var(1.0) / 100.0 / 1e12);
    assert!((mean.mean - y.mean().unwrap() * (1.0 - pull)).abs() < 4.0 * mean.mcse_mean);
    Ok(())
}

/// One tree on a 2 × 4 grid, with unit noise, unit leaves and equal split probabilities.
struct Grid([[f64; 4]; 2]);

impl Grid {
    /// Prior times likelihood of a node's being a leaf, and of each split, summed over all below it.
    fn weights(&self, cells: [std::ops::Range<usize>; 2], depth: i32) -> Vec<f64> {
        let values = self.0[cells[0].clone()].iter().flat_map(|row| &row[cells[1].clone()]);
        let (count, sum) = (values.clone().count() as f64, values.sum::<f64>());
        let columns = cells.iter().filter(|range| range.len() > 1).count();
        let split = if columns > 0 { 0.95 / f64::from(1 + depth).powi(2) } else { 0.0 };
        let mut weights =
            vec![(1.0 - split) * (0.5 * sum * sum / (1.0 + count)).exp() / (1.0 + count).sqrt()];
        for (column, range) in cells.iter().enumerate() {
            for cut in range.start + 1..range.end {
                let child = |part| {
                    let mut cells = cells.clone();
                    cells[column] = part;
                    self.weights(cells, depth + 1).iter().sum::<f64>()
                };
                weights.push(
                    split / (columns * (range.len() - 1)) as f64
                        * child(range.start..cut)
                        * child(cut..range.end),
                );
            }
        }
        weights
    }
}

#[test]
fn one_tree_visits_predictors_with_unequal_cuts_as_the_exact_posterior_does() -> Result {
    let grid = Grid([[-0.9, -0.4, 0.8, 0.3], [0.1, -0.6, 1.2, 1.0]]);
    let weights = grid.weights([0..2, 0..4], 0);
    let x = Data::new()
        .with("two", Vec::from_iter((0..8).map(|cell| f64::from(cell / 4))))
        .with("four", Vec::from_iter((0..8).map(|cell| f64::from(cell % 4))));
    let model = Model::new();
    let f = model.bart("f", Bart::new(&x).trees(1).center(0.0).leaf_sd(1.0).split_prior(1e9))?;
    model.observe("y", Normal::new(f, 1.0), grid.0.as_flattened())?;
    let fit = sample(&model, modest().draws(10_000))?;

    let roots = fit.raw_draws().iter().map(|draw| {
        match draw.forests[0].hard.as_ref().unwrap().whole().rules().next() {
            Some(Some(rule)) if let Test::Below(cut) = rule.test => {
                rule.column as usize + usize::from(cut)
            }
            _ => 0,
        }
    });
    let roots = Array2::from_shape_vec((2, 10_000), roots.collect())?;
    for (root, weight) in weights.iter().enumerate() {
        let visits = roots.mapv(|visited| f64::from(visited == root));
        let gap = visits.mean().unwrap() - weight / weights.iter().sum::<f64>();
        assert!(gap.abs() < 4.0 * mcse_mean(visits.view()), "root {root} is off by {gap}");
    }
    Ok(())
}
