//! Ctrl-C during sampling, and a kill or a failed write during saving.

use crate::{BRIEF, Desk, Outcome, PROGRAM};
use arboleda::Fit;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const COUNTS: &str = "sales.csv 'count ~ bart(day)' --family poisson";

/// The processor time that a process has used, in hundredths of a second.
fn work_done(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    status.split(' ').nth(13).unwrap().parse().unwrap()
}

/// Presses Ctrl-C twice once the sampler has done some work, however busy the machine is.
fn interrupt(desk: &Desk, options: &str) -> Outcome {
    let mut command = desk.command(&format!("fit {COUNTS} --out fit --force {options}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut notes, mut stderr) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    notes.read_line(&mut stderr).unwrap();
    let before = work_done(child.id());
    while work_done(child.id()) < before + 25 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    let twice = format!("kill -INT {0} {0}", child.id());
    assert!(Command::new("sh").args(["-c", &twice]).status().unwrap().success());
    notes.read_to_string(&mut stderr).unwrap();
    Outcome { stderr, ..child.wait_with_output().unwrap().into() }
}

#[test]
fn ctrl_c_keeps_the_draws_so_far_as_a_valid_fit() {
    let desk = Desk::new();
    let outcome = interrupt(&desk, "--chains 2 --tune 5 --draws 1000000 --moves 10");
    assert_eq!(outcome.status, Some(130), "{outcome:?}");
    assert!(outcome.stderr.contains("Saved the draws made so far in fit"), "{outcome:?}");
    assert_eq!(Fit::load(desk.path("fit")).unwrap().chains(), 2);
    assert!(desk.succeed("summary fit").stderr.contains("sampling was interrupted"));
    assert_eq!(desk.succeed("predict fit sales.csv").numbers("mean").len(), 60);
}

#[test]
fn ctrl_c_during_tuning_leaves_the_older_fit() {
    let desk = Desk::new();
    let older = desk.fit(COUNTS).stdout;
    let outcome = interrupt(&desk, "--tune 10000000");
    assert_eq!(outcome.status, Some(130), "{outcome:?}");
    assert!(outcome.stderr.contains("no draws to save"), "{outcome:?}");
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
