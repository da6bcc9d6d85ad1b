//! What a run leaves on the disk as it goes. A panic of the listener stands in for a kill: nothing
//! is saved after it.

use crate::*;
use arboleda::{Error, Event};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

/// Kills the run at its first checkpoint, which it makes after one step, and returns where that is.
fn kill(run: Run<'_>) -> PathBuf {
    let run = run.checkpoint_every(Duration::ZERO).on_event(|event| {
        if let Event::Checkpoint(folder) = event {
            resume_unwind(Box::new(folder.to_owned()));
        }
    });
    let panic = catch_unwind(AssertUnwindSafe(|| run.sample(&()))).unwrap_err();
    *panic.downcast().unwrap()
}

fn new_run(folder: &Path) -> Result<Run<'static>> {
    Ok(Run::new(&shops()?, tuned())?.save_to(folder).checkpoint_every(Duration::ZERO))
}

#[test]
fn a_run_killed_in_tuning_says_so_and_is_resumed_exactly() -> Result {
    let out = tempfile::tempdir()?;
    let (folder, whole) = (out.path().join("fit"), out.path().join("whole"));
    assert_eq!(kill(new_run(&folder)?), folder);
    assert_refused(Fit::load(&folder), "still tuning");
    assert_eq!(kill(Run::open(&folder)?), folder);
    assert!(matches!(Run::open(&folder)?.sample(&stop_at(30)), Err(Error::StillTuning { .. })));

    Run::open(&folder)?.sample(&())?;
    sample(&shops()?, tuned())?.save(&whole)?;
    assert_same_files(&folder, &whole);
    Ok(())
}

#[test]
fn checkpoints_change_nothing_and_leave_nothing_behind() -> Result {
    let out = tempfile::tempdir()?;
    let (folder, whole) = (out.path().join("fit"), out.path().join("whole"));
    sample(&shops()?, tuned())?.save(&whole)?;
    for (replace, kept_in) in [(false, "fit"), (true, "fit.interrupted")] {
        let mut places = Vec::new();
        let run = new_run(&folder)?.save_to(Destination::new(&folder).replace(replace));
        let note = |event: Event<'_>| match event {
            Event::Checkpoint(place) => places.push(place.to_owned()),
            event => assert!(matches!(event, Event::Ended(_)), "{event:?}"),
        };
        run.on_event(note).sample(&())?;
        places.dedup();
        assert_eq!(places, [out.path().join(kept_in)]);
        assert_same_files(&folder, &whole);
        assert_eq!(listing(out.path())?, ["fit", "whole"]);
    }
    Ok(())
}

#[test]
fn an_older_fit_outlives_a_killed_or_stopped_run() -> Result {
    let out = tempfile::tempdir()?;
    let folder = out.path().join("fit");
    SURVEY.save(&folder)?;
    let older = contents(&folder)?;
    assert_eq!(kill(new_run(&folder)?), out.path().join("fit.interrupted"));
    let saved = new_run(&folder)?.sample(&stop_at(65))?.saved.ok_or("not saved")?;
    assert_eq!(saved.path, out.path().join("fit.interrupted-2"));
    assert!(contents(&folder)? == older && Fit::load(&saved.path)?.is_interrupted());
    assert_eq!(listing(out.path())?.len(), 3);
    Ok(())
}

#[test]
fn a_killed_extension_leaves_the_fit_whole_and_goes_on_where_it_was() -> Result {
    let out = tempfile::tempdir()?;
    let (folder, whole) = (out.path().join("fit"), out.path().join("whole"));
    let short = new_run(&folder)?.sample(&())?.fit;
    kill(Run::open(&folder)?.more_draws(40));
    assert_same_fit(&Fit::load(&folder)?, &short);

    let steps = Mutex::new(0);
    Run::open(&folder)?.sample(&|_| {
        *steps.lock().unwrap() += 1;
        ControlFlow::Continue(())
    })?;
    assert!(steps.into_inner()? < 2 * 40);
    short.extend(40)?.save(&whole)?;
    assert_same_files(&folder, &whole);
    Ok(())
}

#[test]
fn a_fit_that_is_saved_in_the_folder_meanwhile_stays() -> Result {
    for extends in [false, true] {
        let out = tempfile::tempdir()?;
        let folder = out.path().join("fit");
        let mut run = new_run(&folder)?.save_to(Destination::new(&folder).replace(false));
        if extends {
            run.sample(&())?;
            run = Run::open(&folder)?.more_draws(20).checkpoint_every(Duration::ZERO);
        }
        let mut other = Some(&*SURVEY);
        let intrude = |_: Event<'_>| drop(other.take().map(|fit| fit.save(&folder).unwrap()));
        assert_refused(run.on_event(intrude).sample(&()), "is kept as");
        assert_same_fit(&Fit::load(&folder)?, &SURVEY);
        assert_eq!(listing(&folder.join("model"))?.len(), 4);
        assert_eq!(listing(out.path())?, ["fit", "fit.new"]);
    }
    Ok(())
}
