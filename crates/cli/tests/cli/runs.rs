//! Extending, merging and running until convergence.

use crate::Desk;
use std::fs;

const FIT: &str = "fit sales.csv 'count ~ bart(day, city, m=5) + (1 | shop)' 'alpha ~ bart(price, m=2)' \
    --family negative-binomial --tune 40 --seed 1";

#[track_caller]
fn assert_same_files(desk: &Desk, found: &str, expected: &str) {
    for part in ["", "model"] {
        for entry in fs::read_dir(desk.path(expected).join(part)).unwrap().map(Result::unwrap) {
            let file = desk.path(found).join(part).join(entry.file_name());
            assert!(fs::read(&file).ok() == fs::read(entry.path()).ok(), "{file:?}");
        }
    }
}

#[test]
fn parts_from_several_processes_merge_and_extend_into_one_run() {
    let desk = Desk::new();
    desk.succeed(&format!("{FIT} --chains 2 --draws 10 --out low"));
    desk.succeed(&format!("{FIT} --chains 2 --draws 10 --first-chain 2 --out high"));
    desk.succeed("merge low high --out merged");
    desk.succeed("extend merged");
    let extended = desk.succeed("extend merged --draws 5 --threads 1").stdout;
    assert_eq!(desk.succeed(&format!("{FIT} --draws 25 --out whole")).stdout, extended);
    assert_same_files(&desk, "merged", "whole");

    desk.refuse("merge low whole --out twice", "both have chain 0 of seed 1");
    desk.refuse("merge low high --out whole", "--force");
    desk.refuse("merge low --out alone", "2 values required");
    desk.refuse("extend low --draws 0", "--draws");
    desk.refuse("extend low --draws 10000000", "10000000");
    desk.refuse("extend sales.csv", "is not a fit");
}

#[test]
fn a_run_until_convergence_names_why_it_ended() {
    let desk = Desk::new();
    let fit = "fit sales.csv 'count ~ day' --family poisson --tune 200 --draws 20 --seed 1";
    let capped =
        desk.succeed(&format!("{fit} --until-converged --max-draws 40 --out parts")).stderr;
    assert!(capped.contains("going on to 40 draws") && capped.contains("Cap reached"), "{capped}");
    let extended = desk.succeed("extend parts --until-converged").stderr;
    assert!(extended.ends_with("Converged: the check passes.\n"), "{extended}");
    desk.succeed(&format!("{fit} --until-converged --out whole"));
    assert_same_files(&desk, "parts", "whole");
    desk.refuse(
        &format!("{fit} --until-converged --prior-only --out prior"),
        "cannot be used with",
    );
}
