//! An `--out` that cannot be renamed, as in a container. The mounts are private to one process.

use crate::{BRIEF, Desk, Outcome, PROGRAM};
use std::fs;
use std::process::Command;

/// Runs a script in which `$0` is the program, if this system lets it make these mounts.
fn with_mounts(desk: &Desk, mounts: &str, script: &str) -> Option<Outcome> {
    let run = |script: &str| {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script, PROGRAM]);
        command.current_dir(desk.path("")).output().ok().map(Outcome::from)
    };
    if run(mounts).is_none_or(|outcome| outcome.status != Some(0)) {
        eprintln!("skipped, since this system refuses: {mounts}");
        return None;
    }
    run(&format!("{mounts}; {script}"))
}

#[test]
fn a_mount_point_or_a_folder_of_an_image_gets_the_new_fit() {
    let overlay = "mkdir -p top image; mount -t tmpfs none top; mkdir top/upper top/work; \
        mount -t overlay -o lowerdir=.,upperdir=top/upper,workdir=top/work none image; cd image";
    for mounts in ["mount --bind fit fit", overlay] {
        let desk = Desk::new();
        desk.fit("sales.csv 'count ~ day' --family poisson");
        desk.write("fit/notes.txt", "mine");
        desk.write("fit/report.html", "of the older fit");
        let script = format!(
            "\"$0\" fit sales.csv 'count ~ price' --family poisson {BRIEF} --out fit --force >&2; \
             \"$0\" summary fit; ls . fit"
        );
        let Some(outcome) = with_mounts(&desk, mounts, &script) else { continue };
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        let shown = |text| outcome.stdout.contains(text);
        assert!(shown("mu_price") && shown("notes.txt"), "{outcome:?}");
        assert!(!shown("report.html") && !shown("saving") && !shown("fit.new"), "{outcome:?}");
    }
}

#[test]
fn a_fit_that_a_mount_has_no_room_for_is_kept_and_named() {
    let desk = Desk::new();
    fs::create_dir(desk.path("fit")).unwrap();
    let script = format!("\"$0\" fit sales.csv 'count ~ price' --family poisson {BRIEF} --out fit");
    let Some(outcome) = with_mounts(&desk, "mount -t tmpfs -o size=8k none fit", &script) else {
        return;
    };
    assert!(outcome.status == Some(1) && outcome.stderr.contains("fit.new"), "{outcome:?}");
    assert!(desk.succeed("summary fit.new").stdout.contains("mu_price"));
}
