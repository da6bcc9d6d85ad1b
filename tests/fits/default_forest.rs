//! The forest that a user gets without settings: its sizes, and what it finds.

use crate::*;

/// A wave in one of three columns, and noise with a standard deviation of 0.2.
fn wave(settings: impl Fn(Bart<'_>) -> Bart<'_>) -> Result<(Model, Vec<f64>)> {
    let x: Data = (0..3).map(|j| (format!("x{j}"), uniform(150, j).into())).collect();
    let truth = Vec::from_iter(uniform(150, 0).iter().map(|x| (5.0 * x).sin()));
    let y = Vec::from_iter(truth.iter().zip(noise(150, 9)).map(|(f, z)| f + 0.2 * z));
    let model = Model::new();
    let f = model.bart("f", settings(Bart::new(&x)))?;
    model.observe("y", Normal::new(f, model.random("sigma", LogNormal::new(-1, 1))?), y)?;
    Ok((model, truth))
}

fn error(fit: &Fit, name: &str, truth: &[f64]) -> Result<f64> {
    let misses = flat(means(&fit.draws(name)?)).into_iter().zip(truth).map(|(f, truth)| f - truth);
    Ok((misses.map(|miss| miss * miss).sum::<f64>() / truth.len() as f64).sqrt())
}

/// A setting of `f` as the model prints it.
fn printed(fit: &Fit, setting: &str) -> Result<usize> {
    let text = fit.graph().to_string();
    let (_, rest) = text.split_once(&format!(" {setting}=")).ok_or("not printed")?;
    Ok(rest.split(',').next().unwrap_or_default().parse()?)
}

fn regress(formula: &str, columns: &[(String, Vec<f64>)]) -> Result<(Fit, String)> {
    let line = |row: usize| {
        Vec::from_iter(columns.iter().map(|(_, values)| values[row].to_string())).join(",")
    };
    let header = Vec::from_iter(columns.iter().map(|(name, _)| name.as_str())).join(",");
    let lines = Vec::from_iter([header].into_iter().chain((0..columns[0].1.len()).map(line)));
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, lines.join("\n"))?;
    let built = Regression::new(formula, Likelihood::Normal)?.build(&Table::read(file)?)?;
    Ok((sample(&built.model, modest().moves(16))?, built.description))
}

#[test]
fn what_was_chosen_is_stored_and_gives_the_same_draws_when_given_back() -> Result {
    let (model, folder) = (wave(|bart| bart)?.0, tempfile::tempdir()?);
    assert!(model.to_string().contains("m=chosen, smooth=chosen"), "{model}");
    sample(&model, brief())?.save(folder.path())?;
    let fit = Fit::load(folder.path())?;
    let (hard, smooth) = (printed(&fit, "m")?, printed(&fit, "smooth")?);
    let given =
        wave(|bart| bart.trees(hard).smooth(smooth).learned_beta().learned_split_prior())?.0;
    let longer = sample(&given, brief().draws(40))?;
    assert_eq!(fit.extend(10)?.draws("f")?, longer.draws("f")?);

    let other = sample(&model, brief().seed(2).chains(1).threads(1))?;
    assert_eq!(Fit::merge([fit, other])?.chains(), 3);
    Ok(())
}

#[test]
fn a_setting_that_is_given_holds() -> Result {
    let fit = sample(&wave(|bart| bart.smooth(3).beta(1.5))?.0, brief())?;
    assert_eq!(printed(&fit, "smooth")?, 3);
    assert!(fit.graph().to_string().contains("beta=1.5, split_prior=learned"));
    let classic = wave(|bart| bart.trees(7))?.0.to_string();
    assert!(classic.contains("m=7, alpha=0.95, beta=2, center"), "{classic}");
    Ok(())
}

#[test]
fn it_fits_a_smooth_function_better_than_classic_bart() -> Result {
    let ((default, truth), (classic, _)) = (wave(|bart| bart)?, wave(|bart| bart.trees(50))?);
    let [default, classic] = [default, classic].map(|model| sample(&model, modest().moves(16)));
    let (default, classic) = (error(&default?, "f", &truth)?, error(&classic?, "f", &truth)?);
    // A fit with k degrees of freedom has an error near 0.2 sqrt(k / 150), and this wave takes under 10.
    assert!(default < 0.2 * (10.0f64 / 150.0).sqrt() && default < classic, "{default}, {classic}");
    Ok(())
}

#[test]
fn a_step_in_the_last_six_of_thousands_of_values_is_found() -> Result {
    const DAYS: usize = 3650;
    let truth = Vec::from_iter((0..DAYS).map(|day| if day < DAYS - 6 { 10.0 } else { 15.0 }));
    let y = truth.iter().zip(noise(DAYS, 1)).map(|(f, z)| f + 0.5 * z).collect();
    let columns = [("day".into(), (0..DAYS).map(|day| day as f64).collect()), ("y".into(), y)];
    for formula in ["y ~ bart(day)", "y ~ bart(day, m=20)"] {
        let mu = flat(means(&regress(formula, &columns)?.0.draws("mu")?));
        // One row alone would be known to 0.5.
        let is_near = |day: usize| (mu[day] - truth[day]).abs() < 2.0 * 0.5;
        assert!((DAYS - 12..DAYS).all(is_near), "{formula}: {:?}", &mu[DAYS - 12..]);
    }
    Ok(())
}

#[test]
fn two_of_hundreds_of_predictors_are_found_and_the_noise_is_left() -> Result {
    let mut columns = Vec::from_iter((0..300).map(|j| (format!("x{j}"), uniform(100, j))));
    let y = (0..100)
        .zip(noise(100, 1000))
        .map(|(row, z)| 4.0 * columns[0].1[row] - 3.0 * columns[1].1[row] + 0.5 * z);
    columns.push(("y".into(), y.collect()));
    let (fit, _) = regress("y ~ bart(.)", &columns)?;
    let sigma = fit.draws("sigma")?;
    assert!((sigma.mean().unwrap() - 0.5).abs() < 4.0 * sigma.std(1.0).min(0.06), "{sigma}");
    let importance = fit.explainer()?.importance(arboleda::diagnostics::Order::Count)?.remove(0);
    let mut needed =
        Vec::from_iter(importance.sufficient().iter().map(|step| step.column.as_str()));
    needed.sort_unstable();
    assert_eq!(needed, ["x0", "x1"]);
    Ok(())
}

/// Trees pass through the few loud rows, which would leave `sigma` at the noise of the quiet ones.
#[test]
fn sigma_stays_within_sight_of_the_error_on_new_rows() -> Result {
    let sizes = Vec::from_iter(noise(200, 0).into_iter().map(|z| (1.2 * z).exp()));
    // The floor, as a share of the root mean square of the noise.
    let floor = |sd: fn(f64) -> f64| -> Result<f64> {
        let errors = Vec::from_iter(sizes.iter().zip(noise(200, 1)).map(|(&size, z)| sd(size) * z));
        let y = sizes.iter().zip(&errors).map(|(size, error)| size + error).collect();
        let mut columns = Vec::from_iter((2..6).map(|j| (format!("x{j}"), uniform(200, j))));
        columns.extend([("size".into(), sizes.clone()), ("y".into(), y)]);
        let (_, description) = regress("y ~ bart(.)", &columns)?;
        let (_, rest) = description.split_once("above a floor of ").ok_or("no floor")?;
        let mean_square = errors.iter().map(|error| error * error).sum::<f64>() / 200.0;
        Ok(rest.trim_end_matches(')').parse::<f64>()? / mean_square.sqrt())
    };
    let (uneven, even) = (floor(|size| 0.3 * size)?, floor(|_| 1.0)?);
    assert!(uneven > 0.2 && even < 0.001, "{uneven}, {even}");
    Ok(())
}
