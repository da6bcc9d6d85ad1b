//! However a run is cut into parts, it gives the fit that it would have given in one.

use crate::*;
use arboleda::Ending;
use arboleda::ndarray::Slice;
use std::fs;

#[test]
fn twenty_draws_extended_by_forty_are_sixty_at_once_in_every_file() -> Result {
    for model in [shops()?, survey()] {
        let out = tempfile::tempdir()?;
        let (parts, whole) = (out.path().join("parts"), out.path().join("whole"));
        sample(&model, tuned())?.save(Destination::new(&parts).with_prior(true))?;
        Run::open(&parts)?.more_draws(40).threads(1).sample(&())?;
        sample(&model, tuned().draws(60))?.save(Destination::new(&whole).with_prior(true))?;
        assert_same_files(&parts, &whole);
    }
    Ok(())
}

#[test]
fn earlier_predictive_draws_stay_and_no_two_draws_share_their_noise() -> Result {
    let (short, rows) =
        (sample(&shops()?, tuned())?, Table::read(formats::fixture("new_sales.csv"))?);
    let long = short.extend(40)?;
    let (before, after) = (short.predict(&rows)?, long.predict(&rows)?);
    assert_eq!(
        after.draws("sales")?.slice_axis(Axis(1), Slice::from(..20)),
        before.draws("sales")?
    );

    let mut noise = flat((after.draws("sales")? - after.draws("mu")?) / after.draws("sigma")?);
    noise.sort_by(f64::total_cmp);
    assert!(noise.windows(2).all(|pair| pair[1] - pair[0] > 1e-10));
    Ok(())
}

#[test]
fn an_interrupted_fit_keeps_its_surplus_and_is_finished_exactly() -> Result {
    let (model, out) = (shops()?, tempfile::tempdir()?);
    let settings = tuned().chains(3).threads(1);
    let whole = sample(&model, settings.clone())?;
    // The chain that stops the others is ahead of them, and some may still be tuning.
    for step in [61, 70, 80] {
        let stopped = sample_with(&model, settings.clone(), &stop_at(step))?;
        let kept = stopped.raw_draws().len() + stopped.surplus_draws();
        stopped.save(out.path().join(step.to_string()))?;
        let loaded = Fit::load(out.path().join(step.to_string()))?;
        assert!(loaded.is_interrupted() && kept >= step - 60);
        assert_eq!(loaded.raw_draws().len() + loaded.surplus_draws(), kept);

        let outcome = Run::resume(loaded)?.sample(&())?;
        assert_eq!(outcome.ending, Ending::Finished);
        assert_same_fit(&outcome.fit, &whole);
        let longer = stopped.draws_per_chain() + 30;
        assert_same_fit(&stopped.extend(30)?, &sample(&model, settings.clone().draws(longer))?);
    }
    Ok(())
}

#[test]
fn new_draws_remove_what_was_derived_from_the_older_and_keep_the_users_files() -> Result {
    let out = tempfile::tempdir()?;
    let folder = out.path().join("fit");
    SURVEY.save(&folder)?;
    let files = ["notes.txt", "report.html", "predictions.arrow"];
    files.iter().try_for_each(|file| fs::write(folder.join(file), file))?;
    let present = || files.map(|file| folder.join(file).exists());

    Run::open(&folder)?.sample(&())?;
    assert_eq!(present(), [true; 3]);
    Run::open(&folder)?.more_draws(1).sample(&())?;
    assert_eq!(present(), [true, false, false]);
    assert_eq!(listing(out.path())?, ["fit"]);
    Ok(())
}

#[test]
fn the_draws_of_every_row_are_extended_if_they_were_kept() -> Result {
    let (out, fit) = (tempfile::tempdir()?, sample(&step(5001)?, brief().tune(5).draws(2))?);
    fit.save(Destination::new(out.path()).keep_rows(true))?;
    Run::open(out.path())?.more_draws(1).sample(&())?;
    assert_eq!(stored(out.path().join("posterior.arrow"), "mu")?.len(), 2 * 3 * 5001);
    Ok(())
}

#[test]
fn what_cannot_be_extended_is_refused_with_the_cause() -> Result {
    assert_refused(SURVEY.prior()?.extend(1), "from the prior");
    assert_refused(SURVEY.extend(usize::MAX), "must be from 1 to 10000000");
    Ok(())
}
