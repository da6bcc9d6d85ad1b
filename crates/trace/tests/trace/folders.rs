//! Replacing a folder loses nothing.

use std::fs;
use std::path::{Path, PathBuf};

use arboleda_trace::{Destination, Error, FolderKind, StagedFolder};
use tempfile::tempdir;

const FIT: FolderKind = FolderKind {
    name: "a fit",
    marker: "model/graph",
    owns: |entry| ["model", "model/graph", "report"].iter().any(|owned| entry == Path::new(owned)),
};

fn put(path: PathBuf, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn text(path: PathBuf) -> String {
    fs::read_to_string(path).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn stage(path: &Path, graph: &str) -> StagedFolder {
    let staged = Destination::check(path, FIT).unwrap().stage().unwrap();
    put(staged.path().join("model/graph"), graph);
    staged
}

fn refusal(path: impl AsRef<Path>, kind: FolderKind) -> String {
    Destination::check(path, kind).unwrap_err().to_string()
}

#[test]
fn a_check_leaves_nothing_and_a_save_makes_the_parents() {
    let root = tempdir().unwrap();
    let path = root.path().join("out/deep").join("x".repeat(255));
    assert!(!Destination::check(&path, FIT).unwrap().is_occupied());
    assert!(names(root.path()).is_empty());

    stage(&path, "new").commit().unwrap();
    assert_eq!(text(path.join("model/graph")), "new");
    assert!(Destination::check(&path, FIT).unwrap().is_occupied());
}

#[test]
fn an_empty_folder_is_filled_however_it_is_spelled() {
    for spelling in ["fit", "fit/", "fit/.", "fit/../fit"] {
        let root = tempdir().unwrap();
        fs::create_dir(root.path().join("fit")).unwrap();
        stage(&root.path().join(spelling), "new").commit().unwrap();
        assert_eq!(text(root.path().join("fit/model/graph")), "new");
        assert_eq!(names(root.path()), ["fit"]);
    }
}

#[test]
fn the_older_folder_is_whole_until_the_commit() {
    let root = tempdir().unwrap();
    let path = root.path().join("fit");
    stage(&path, "old").commit().unwrap();

    let abandoned = stage(&path, "new");
    assert_eq!(text(path.join("model/graph")), "old");
    drop(abandoned);
    assert_eq!(text(path.join("model/graph")), "old");
    assert_eq!(names(root.path()), ["fit"]);
}

#[test]
fn the_users_files_move_over_and_stale_ones_go() {
    let root = tempdir().unwrap();
    let path = root.path().join("fit");
    for file in ["model/graph", "model/todo", "notes", "plots/a.png", "report"] {
        put(path.join(file), file);
    }
    let moved = stage(&path, "new").commit().unwrap();

    assert_eq!(moved, ["model/todo", "notes", "plots"].map(PathBuf::from));
    for file in ["model/todo", "notes", "plots/a.png"] {
        assert_eq!(text(path.join(file)), file);
    }
    assert_eq!(text(path.join("model/graph")), "new");
    assert_eq!(names(&path), ["model", "notes", "plots"]);
    assert_eq!(names(root.path()), ["fit"]);
}

#[test]
fn a_users_file_is_not_overwritten_by_a_new_one() {
    let root = tempdir().unwrap();
    let path = root.path().join("fit");
    put(path.join("model/graph"), "old");
    put(path.join("notes"), "mine");
    let staged = stage(&path, "new");
    put(staged.path().join("notes"), "theirs");

    assert!(staged.commit().unwrap_err().to_string().contains("notes would be overwritten"));
    assert_eq!(text(path.join("notes")), "mine");
    assert_eq!(text(path.join("model/graph")), "old");
}

#[test]
fn other_files_and_folders_are_refused_even_if_they_appear_late() {
    let root = tempdir().unwrap();
    let path = root.path().join("thesis");
    let staged = stage(&path, "new");
    put(path.join("draft"), "mine");

    let Err(Error::KeptElsewhere { kept, cause }) = staged.commit() else { panic!("not kept") };
    assert!(matches!(*cause, Error::NotReplaceable { .. }));
    assert_eq!(text(kept.join("model/graph")), "new");
    assert!(refusal(&path, FIT).contains("is not a fit"));
    assert!(refusal(path.join("draft"), FIT).contains("it is a file"));
    assert!(refusal(path.join("draft/fit"), FIT).contains("cannot save to"));
    assert!(refusal("", FIT).contains("empty"));
    assert_eq!(text(path.join("draft")), "mine");
    assert_eq!(names(root.path()), ["thesis", "thesis.new"]);
}

#[test]
fn of_several_saves_to_a_free_place_none_is_lost() {
    let root = tempdir().unwrap();
    let path = root.path().join("fit");
    let [first, second, third] = ["1", "2", "3"].map(|graph| stage(&path, graph));
    first.commit().unwrap();
    for (staged, name, graph) in [(second, "fit.new", "2"), (third, "fit.new-2", "3")] {
        assert!(staged.commit().unwrap_err().to_string().ends_with(name));
        assert_eq!(text(root.path().join(name).join("model/graph")), graph);
    }
    assert_eq!(text(path.join("model/graph")), "1");
}

#[test]
fn the_current_directory_is_refused() {
    for (folder, marker) in [(".", "Cargo.toml"), ("..", "trace/Cargo.toml")] {
        assert!(refusal(folder, FolderKind { marker, ..FIT }).contains("current directory"));
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_and_its_target_is_replaced_with_the_same_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let root = tempdir().unwrap();
    let (link, target) = (root.path().join("latest"), root.path().join("runs/1"));
    symlink(&target, &link).unwrap();
    assert!(refusal(link.join(""), FIT).contains("link to something that does not exist"));

    put(target.join("model/graph"), "old");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o550)).unwrap();
    assert!(refusal(&link, FIT).contains("read-only"));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
    stage(&link, "new").commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(text(target.join("model/graph")), "new");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o750);
}
