//! What the commands write, and what they say of it.

use crate::Desk;
use std::fs;

const COUNTS: &str = "sales.csv 'count ~ day' --family poisson";

#[test]
fn fit_and_report_say_that_they_hold_the_data() {
    let desk = Desk::new();
    let notes = [desk.fit(COUNTS).stderr, desk.succeed("report fit").stderr];
    let help = ["fit --help", "report --help"].map(|line| desk.succeed(line).stdout);
    for text in notes.iter().chain(&help) {
        assert!(text.contains("training data"), "{text}");
    }
}

#[test]
fn export_writes_the_groups_that_a_fit_lacks() {
    let desk = Desk::new();
    desk.fit(COUNTS);
    let file = desk.path("fit/log_likelihood.arrow");
    let group = fs::read(&file).unwrap();
    fs::remove_file(&file).unwrap();
    assert!(desk.succeed("export fit").stderr.contains("does not pass its checks"));
    assert!(fs::read(&file).unwrap() == group);
    desk.refuse("export sales.csv", "is not a fit");
}

#[test]
#[cfg(unix)]
fn reports_and_plots_are_new_files_and_may_go_to_standard_output() {
    let desk = Desk::new();
    desk.fit(COUNTS);
    for (line, file) in [("report fit", "fit/report.html"), ("summary fit --plot a.svg", "a.svg")] {
        desk.write(file, "older");
        let older = fs::File::open(desk.path(file)).unwrap();
        desk.succeed(line);
        assert!(fs::read_to_string(desk.path(file)).unwrap().contains("<svg"));
        assert_eq!(std::io::read_to_string(older).unwrap(), "older");
    }
    std::os::unix::fs::symlink("/dev/stdout", desk.path("out.svg")).unwrap();
    assert!(desk.succeed("summary fit --plot out.svg").stdout.contains("<svg"));
}
