//! What saving keeps, replaces and refuses.

use crate::*;
use arboleda::Error;
use std::fs;

#[test]
fn a_loaded_fit_equals_the_saved_one_and_saves_the_same_files() -> Result {
    let out = tempfile::tempdir()?;
    let (first, second) = (out.path().join("deep/first"), out.path().join("second"));
    SURVEY.save(&first)?;
    let loaded = Fit::load(&first)?;
    assert_eq!(
        (loaded.raw_draws(), loaded.stats(), loaded.settings()),
        (SURVEY.raw_draws(), SURVEY.stats(), SURVEY.settings())
    );
    assert_eq!(loaded.graph().to_string(), SURVEY.graph().to_string());

    loaded.save(&second)?;
    for file in [
        "model/arboleda.json",
        "model/draws.arrow",
        "posterior.arrow",
        "posterior_predictive.arrow",
    ] {
        assert!(fs::read(first.join(file))? == fs::read(second.join(file))?, "{file}");
    }
    Ok(())
}

#[test]
fn annotations_are_saved_with_the_fit() -> Result {
    let (mut fit, out) = (SURVEY.prior()?, tempfile::tempdir()?);
    fit.annotate("formula", &("weeds ~ bart(.)", 2))?;
    fit.save(out.path())?;
    let loaded = Fit::load(out.path())?;
    assert_eq!(loaded.annotation("formula")?, Some(("weeds ~ bart(.)".to_owned(), 2)));
    assert_eq!(loaded.annotation::<bool>("other")?, None);
    assert_refused(loaded.annotation::<bool>("formula"), "annotation `formula`");
    Ok(())
}

#[test]
fn replacing_a_fit_keeps_the_users_files_and_drops_what_was_derived_from_it() -> Result {
    let out = tempfile::tempdir()?;
    let folder = out.path().join("fit");
    SURVEY.save(&folder)?;
    SURVEY.predict(&plots(3, 1))?.save(&folder)?;
    fs::write(folder.join("notes.txt"), "mine")?;

    let saved = SURVEY.prior()?.save(&folder)?;
    assert_eq!(saved.carried_over, [Path::new("notes.txt")]);
    assert_eq!(fs::read_to_string(folder.join("notes.txt"))?, "mine");
    assert!(!folder.join("posterior.arrow").exists() && !folder.join("predictions.arrow").exists());
    assert_eq!(listing(out.path())?, ["fit"]);
    Ok(())
}

#[test]
fn a_fit_is_kept_if_it_is_not_to_be_replaced() -> Result {
    let out = tempfile::tempdir()?;
    let once = Destination::new(out.path().join("fit")).replace(false);
    once.check(&survey(), &brief())?;
    assert!(listing(out.path())?.is_empty());
    SURVEY.save(once.clone())?;
    assert!(matches!(once.check(&survey(), &brief()), Err(Error::FitExists { .. })));
    assert!(matches!(SURVEY.prior()?.save(once), Err(Error::FitExists { .. })));
    assert!(!Fit::load(out.path().join("fit"))?.is_prior());
    Ok(())
}

#[test]
fn what_is_not_a_fit_is_neither_replaced_nor_loaded() -> Result {
    let out = tempfile::tempdir()?;
    let thesis = out.path().join("model/thesis.tex");
    fs::create_dir(out.path().join("model"))?;
    fs::write(&thesis, "years of work")?;

    assert_refused(Destination::new(out.path()).check(&survey(), &brief()), "is not a fit");
    assert_refused(SURVEY.save(out.path()), "is not a fit");
    assert_refused(SURVEY.save(&thesis), "it is a file");
    assert_eq!(fs::read_to_string(&thesis)?, "years of work");

    assert_refused(Fit::load(out.path()), "is not a fit");
    assert_refused(Fit::load(&thesis), "a fit is a folder");
    assert_refused(Fit::load(out.path().join("absent")), "cannot read");
    Ok(())
}

fn interrupted_after(draws: usize) -> Result<Fit> {
    let stop = stop_at(brief().tune_count() + draws);
    Ok(sample_with(&step(20)?, brief().chains(1), &stop)?)
}

#[test]
fn an_interrupted_fit_replaces_only_a_shorter_interrupted_one() -> Result {
    let (out, short, long) = (tempfile::tempdir()?, interrupted_after(3)?, interrupted_after(9)?);
    let path = |name| out.path().join(name);
    sample(&step(20)?, brief().chains(1).draws(2))?.save(path("whole"))?;
    fs::write(path("whole.interrupted"), "mine")?;
    let saves = [
        (&long, "whole", "whole.interrupted-2"),
        (&short, "whole", "whole.interrupted-3"),
        (&short, "part", "part"),
        (&long, "part", "part"),
        (&short, "part", "part.interrupted"),
    ];
    for (fit, asked, given) in saves {
        assert_eq!(fit.save(path(asked))?.path, path(given));
        assert_eq!(Fit::load(path(given))?.raw_draws(), fit.raw_draws());
    }
    assert!(!Fit::load(path("whole"))?.is_interrupted());
    assert_eq!(Fit::load(path("part"))?.raw_draws(), long.raw_draws());
    assert_eq!(fs::read_to_string(path("whole.interrupted"))?, "mine");
    Ok(())
}

#[test]
fn exporting_writes_what_keep_rows_would_have_and_keeps_the_rest() -> Result {
    let (out, fit) = (tempfile::tempdir()?, sample(&step(5001)?, brief().tune(5).draws(4))?);
    let (later, at_once) = (out.path().join("later"), out.path().join("at once"));
    fit.save(Destination::new(&at_once).with_prior(true).keep_rows(true))?;
    fit.save(Destination::new(&later).with_prior(true))?;
    let kept = ["report.html", "predictions.arrow", "notes.txt"];
    kept.iter().try_for_each(|file| fs::write(later.join(file), file))?;

    Fit::export(&later)?;
    for file in listing(&at_once)?.iter().filter(|file| file.ends_with(".arrow")) {
        assert!(fs::read(later.join(file))? == fs::read(at_once.join(file))?, "{file}");
    }
    for file in kept {
        assert_eq!(fs::read_to_string(later.join(file))?, file);
    }
    assert_eq!(Fit::load(&later)?.raw_draws(), fit.raw_draws());
    assert_eq!(listing(out.path())?, ["at once", "later"]);
    Ok(())
}
