//! Tests that need a second process. Each starts itself again, with a folder to work in.

use crate::*;
use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const FOLDER: &str = "ARBOLEDA_TEST_FOLDER";

/// The folder, in the second process.
fn given_folder() -> Option<PathBuf> {
    env::var_os(FOLDER).map(PathBuf::from)
}

/// Makes `command`, which ends in the test program, run only the current test.
fn again(mut command: Command, folder: &Path) -> Command {
    let thread = std::thread::current();
    command
        .args(["--exact", "--nocapture", thread.name().unwrap()])
        .env(FOLDER, folder)
        .stdout(Stdio::null());
    command
}

fn program() -> Result<Command> {
    Ok(Command::new(env::current_exe()?))
}

#[test]
fn a_new_process_predicts_what_the_first_one_did() -> Result {
    let rows = plots(20, 5);
    if let Some(folder) = given_folder() {
        return Ok(Fit::load(&folder)?.predict(&rows)?.save(&folder)?);
    }
    let (out, before) = (tempfile::tempdir()?, SURVEY.predict(&rows)?);
    SURVEY.save(out.path())?;
    assert!(again(program()?, out.path()).status()?.success());
    for name in ["mu", "weeds"] {
        assert_eq!(stored(out.path().join("predictions.arrow"), name)?, flat(before.draws(name)?));
    }
    Ok(())
}

#[test]
fn a_kill_during_saving_leaves_a_whole_fit() -> Result {
    if let Some(folder) = given_folder() {
        let fit = Fit::load(&folder)?;
        return (0..1000).try_for_each(|_| Ok(fit.save(&folder).map(drop)?));
    }
    for delay in 0..8 {
        let out = tempfile::tempdir()?;
        let folder = out.path().join("fit");
        SURVEY.save(&folder)?;
        let mut saver = again(program()?, &folder).spawn()?;
        while !listing(out.path())?.iter().any(|name| name.starts_with("fit.saving-")) {
            assert!(saver.try_wait()?.is_none(), "no save was seen");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        std::thread::sleep(std::time::Duration::from_millis(delay * delay));
        saver.kill()?;
        saver.wait()?;
        assert_eq!(Fit::load(&folder)?.raw_draws(), SURVEY.raw_draws());
        assert_eq!(stored(folder.join("posterior.arrow"), "mu")?, flat(SURVEY.draws("mu")?));
    }
    Ok(())
}

/// A limit on the size of files makes writes fail midway, as a full disk does.
#[test]
#[cfg(unix)]
fn a_failed_write_leaves_the_older_fit_and_nothing_else() -> Result {
    if let Some(folder) = given_folder() {
        assert_refused(Fit::load(&folder)?.prior()?.save(&folder), "cannot write");
        return Ok(());
    }
    let out = tempfile::tempdir()?;
    let folder = out.path().join("fit");
    SURVEY.save(&folder)?;
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 40; exec "$0" "$@""#]).arg(env::current_exe()?);
    assert!(again(limited, &folder).status()?.success());
    assert_eq!(Fit::load(&folder)?.raw_draws(), SURVEY.raw_draws());
    assert_eq!(listing(out.path())?, ["fit"]);
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn memory_levels_off_over_a_hundred_fits() -> Result {
    let Some(folder) = given_folder() else {
        let out = tempfile::tempdir()?;
        assert!(again(program()?, out.path()).status()?.success());
        assert!(out.path().join("measured").exists());
        return Ok(());
    };
    let kibibytes_after = |fits: u64| -> Result<u64> {
        for seed in 0..fits {
            let fit = sample(&step(50)?, brief().tune(5).draws(200).threads(2).seed(seed))?;
            assert_eq!(fit.summary().per_row().len(), 2);
        }
        let status = std::fs::read_to_string("/proc/self/status")?;
        let resident = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1);
        Ok(resident.ok_or("no VmRSS")?.parse()?)
    };
    // A fit holds over 300 KiB, so keeping the later ones would take over 20 MiB.
    let (early, late) = (kibibytes_after(30)?, kibibytes_after(70)?);
    assert!(late < early + 10 * 1024, "from {early} KiB to {late} KiB");
    Ok(std::fs::write(folder.join("measured"), "")?)
}
