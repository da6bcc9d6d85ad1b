//! Chains that were sampled apart, as one fit.

use crate::*;

fn part(first_chain: usize, settings: Sampling) -> Result<Fit> {
    Ok(sample(&shops()?, settings.first_chain(first_chain))?)
}

#[test]
fn two_halves_are_the_fit_of_four_chains_in_any_order_and_can_be_extended() -> Result {
    let (low, high) = (part(0, tuned())?, part(2, tuned())?);
    assert!(high.provenance().contains("seed 7 (chain 2, 3)"), "{}", high.provenance());
    let whole = part(0, tuned().chains(4))?;
    assert_same_fit(&Fit::merge([low.clone(), high.clone()])?, &whole);
    assert_same_fit(&Fit::merge([high, low])?.extend(10)?, &part(0, tuned().chains(4).draws(30))?);
    Ok(())
}

#[test]
fn a_run_that_is_split_and_packed_merges_into_the_fit_of_the_whole() -> Result {
    let elsewhere = |run: Run<'_>| {
        let fit = Run::unpack(run.pack()?)?.sample(&())?.fit;
        Fit::unpack(fit.pack()?)
    };
    let apart = |run: Run<'_>| {
        Fit::merge(
            run.split(&())?.into_iter().map(elsewhere).collect::<arboleda::Result<Vec<_>>>()?,
        )
    };
    let fit = apart(Run::new(&shops()?, tuned())?)?;
    assert_same_fit(&fit, &part(0, tuned())?);
    assert_same_fit(&apart(Run::resume(fit)?.more_draws(10))?, &part(0, tuned().draws(30))?);
    assert_refused(Run::new(&shops()?, tuned())?.until_converged().split(&()), "one process");
    Ok(())
}

#[test]
fn refits_score_alike_wherever_they_are_sampled_but_only_in_their_order() -> Result {
    let (fit, folds) = (part(0, tuned())?, Folds::new(3));
    let refits = fit.refits(&folds)?;
    let mut fits =
        refits.runs().map(|run| Ok(run?.sample(&())?.fit)).collect::<arboleda::Result<Vec<_>>>()?;
    assert_eq!(refits.score(fits.iter().cloned().map(Ok))?, fit.cross_validate(&folds)?);
    fits.reverse();
    assert_refused(refits.score(fits.into_iter().map(Ok)), "not the refit");
    Ok(())
}

#[test]
fn the_longer_of_two_fits_keeps_its_surplus() -> Result {
    let merged = Fit::merge([part(0, tuned())?, part(2, tuned().draws(25))?])?;
    assert_eq!((merged.draws_per_chain(), merged.surplus_draws()), (20, 10));
    assert!(!merged.is_interrupted());
    assert_eq!(merged.extend(2)?.surplus_draws(), 6);
    assert_same_fit(&merged.extend(10)?, &part(0, tuned().chains(4).draws(30))?);
    Ok(())
}

#[test]
fn the_denser_of_two_fits_is_thinned() -> Result {
    let thinned = tuned().draws(10).thin(2);
    let merged = Fit::merge([part(0, tuned())?, part(2, thinned.clone())?])?;
    assert_same_fit(&merged, &part(0, thinned.chains(4))?);
    Ok(())
}

#[test]
fn chains_of_different_seeds_each_keep_their_draws_and_their_noise() -> Result {
    let parts = [part(0, tuned())?, part(0, tuned().seed(8))?];
    let merged = Fit::merge(parts.clone())?.extend(5)?;
    assert!(merged.provenance().contains("seed 7, seed 8"), "{}", merged.provenance());
    let apart = [parts[0].extend(5)?.draws("sales")?, parts[1].extend(5)?.draws("sales")?];
    assert_eq!(flat(merged.draws("sales")?), apart.map(flat).concat());
    Ok(())
}

#[test]
fn fits_that_are_not_of_one_posterior_are_refused_with_the_cause() -> Result {
    let fit = |prior_sd: f64, y: f64, settings: Sampling| -> Result<Fit> {
        let model = Model::new();
        let mu = model.random("mu", Normal::new(0.0, prior_sd))?;
        model.observe("y", Normal::new(mu, 1.0), [0.0, y])?;
        Ok(sample(&model, settings)?)
    };
    let (first, next) = (fit(1.0, 1.0, tuned().thin(2))?, tuned().first_chain(2));
    let others = [
        (fit(1.0, 1.0, tuned().first_chain(1))?, "both have chain 1 of seed 7"),
        (fit(1.0, 1.5, next.clone())?, "different data: `y` differs"),
        (fit(2.0, 1.0, next.clone())?, "different models"),
        (SURVEY.clone(), "different models"),
        (fit(1.0, 1.0, next.clone().tune(61))?, "tune is 60 and 61"),
        (fit(1.0, 1.0, next.clone().thin(3))?, "one draw in 2, and another one in 3"),
        (fit(1.0, 1.0, next)?.prior()?, "fit 2 has draws from the prior"),
    ];
    for (other, cause) in others {
        assert_refused(Fit::merge([first.clone(), other]), cause);
    }
    assert_refused(Fit::merge([]), "there are none");
    Ok(())
}

#[test]
fn a_changed_cell_is_named_as_the_cause_of_whatever_else_it_changes() -> Result {
    let (file, rows) =
        (tempfile::NamedTempFile::new()?, "y,x,g\n1,1,a\n3,1,a\n2,2,b\n5,2,b\n4,3,c\n");
    let fit = |last: &str, first_chain| -> Result<Fit> {
        std::fs::write(&file, format!("{rows}{last}\n"))?;
        let regression = Regression::new("y ~ x + (1 | g)", Likelihood::Poisson)?;
        Ok(sample(
            &regression.build(&Table::read(&file)?)?.model,
            tuned().first_chain(first_chain),
        )?)
    };
    assert_refused(Fit::merge([fit("6,3,c", 0)?, fit("6,4,c", 2)?]), "different data: `x` differs");
    Ok(())
}
