//! Signals during sampling, and a kill or a failed write during saving.

use crate::{BRIEF, Desk, Outcome, PROGRAM};
use arboleda::Fit;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const COUNTS: &str = "sales.csv 'count ~ bart(day, m=10, smooth=5)' --family poisson";

/// The processor time that a process has used, in hundredths of a second.
fn work_done(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    status.split(' ').nth(13).unwrap().parse().unwrap()
}

/// Waits until the sampler has done some more work, however busy the machine is.
fn let_work(child: &mut Child) {
    let before = work_done(child.id());
    while work_done(child.id()) < before + 25 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
}

/// Sends each signal twice to a fit that `env` starts with `disposition`, checks that it dies by the
/// last, and returns its notes.
fn interrupt(desk: &Desk, disposition: &str, options: &str, signals: &[i32]) -> String {
    let fit = desk.command(&format!("fit {COUNTS} --out fit --force {options}"));
    let mut command = Command::new("env");
    command.args([disposition, PROGRAM]).args(fit.get_args()).current_dir(desk.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut notes, mut stderr) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    notes.read_line(&mut stderr).unwrap();
    for signal in signals {
        let_work(&mut child);
        let twice = format!("kill -{signal} {0} {0}", child.id());
        assert!(Command::new("sh").args(["-c", &twice]).status().unwrap().success());
    }
    notes.read_to_string(&mut stderr).unwrap();
    assert_eq!(child.wait().unwrap().signal(), signals.last().copied(), "{stderr}");
    stderr
}

const ENDLESS: &str = "--chains 2 --tune 5 --draws 1000000 --moves 10";
/// The tests themselves may have been started with SIGINT ignored.
const AS_USUAL: &str = "--default-signal=INT,TERM";

#[test]
fn ctrl_c_keeps_the_draws_so_far_as_a_valid_fit() {
    let desk = Desk::new();
    let notes = interrupt(&desk, AS_USUAL, ENDLESS, &[SIGINT]);
    assert!(notes.contains("Saved the draws made so far in fit\n"), "{notes}");
    assert_eq!(Fit::load(desk.path("fit")).unwrap().chains(), 2);
    assert!(desk.succeed("summary fit").stderr.contains("interrupted"));
    assert_eq!(desk.succeed("predict fit sales.csv").numbers("mean").len(), 60);
}

#[test]
fn either_signal_keeps_the_older_fit_and_saves_beside_it() {
    let desk = Desk::new();
    desk.fit(COUNTS);
    desk.write("fit/report.html", "of the older fit");
    for (signal, folder) in [(SIGINT, "fit.interrupted"), (SIGTERM, "fit.interrupted-2")] {
        let notes = interrupt(&desk, AS_USUAL, ENDLESS, &[signal]);
        assert!(notes.contains(&format!("so far in {folder}\n")), "{notes}");
        assert!(Fit::load(desk.path(folder)).unwrap().is_interrupted());
    }
    assert!(!Fit::load(desk.path("fit")).unwrap().is_interrupted());
    assert!(desk.path("fit/report.html").exists());
}

#[test]
fn a_killed_run_is_resumed_into_the_fit_that_it_would_have_been() {
    let desk = Desk::new();
    let fit = format!("fit {COUNTS} --chains 2 --tune 400 --draws 400 --moves 10 --seed 1");
    let mut killed = desk.command(&format!("{fit} --checkpoint-every 0 --out killed"));
    let mut child = killed.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|note| note.unwrap().contains("`arboleda extend killed` resumes it")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!desk.path("killed/posterior.arrow").exists());

    let whole = desk.succeed(&format!("{fit} --out whole")).stdout;
    assert_eq!(desk.succeed("extend killed").stdout, whole);
    assert_eq!(desk.succeed("summary killed").stdout, desk.succeed("summary whole").stdout);
}

#[test]
fn an_ignored_ctrl_c_stays_ignored() {
    let notes =
        interrupt(&Desk::new(), "--ignore-signal=INT", "--tune 10000000", &[SIGINT, SIGTERM]);
    assert!(notes.contains("no draws to save"), "{notes}");
}

#[test]
fn ctrl_c_during_tuning_leaves_the_older_fit() {
    let desk = Desk::new();
    let older = desk.fit(COUNTS).stdout;
    let notes = interrupt(&desk, AS_USUAL, "--tune 10000000", &[SIGINT]);
    assert!(notes.contains("no draws to save"), "{notes}");
    assert!(desk.succeed("summary fit").stdout.ends_with(&older));
}

/// A write past the limit on file size kills the process or, if that signal is ignored, fails as
/// it would on a full disk.
#[test]
fn a_failed_write_or_a_kill_during_saving_leaves_the_older_fit() {
    let desk = Desk::new();
    let older = desk.fit("sales.csv 'count ~ price' --family poisson").stdout;
    for (signal, status) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
        let fit = format!("exec \"$0\" fit {COUNTS} {BRIEF} --out fit --force");
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{signal}; ulimit -f 20; {fit}"), PROGRAM]);
        let outcome = Outcome::from(shell.current_dir(desk.path("")).output().unwrap());
        assert_eq!(outcome.status, status, "{outcome:?}");
        assert_eq!(outcome.stderr.contains("saving failed"), status.is_some(), "{outcome:?}");
        assert!(desk.succeed("summary fit").stdout.ends_with(&older));
    }
    desk.fit(COUNTS);
}

#[test]
fn a_result_that_cannot_be_written_is_an_error() {
    let desk = Desk::new();
    desk.fit(COUNTS);
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let outcome =
        Outcome::from(desk.command("predict fit sales.csv").stdout(full).output().unwrap());
    assert!(outcome.status == Some(1) && outcome.stderr.contains("os error 28"), "{outcome:?}");
}
