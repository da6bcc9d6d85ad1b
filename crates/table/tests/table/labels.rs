//! Which cells of a text file share a label, in a fit and in new rows.

use crate::columns::labels;
use crate::{cells, column_of};
use arboleda_model::Column;
use arboleda_table::Notation;
use arboleda_table::lookalikes;

/// The labels of `new` for a fit of `fitted`.
fn relabelled(fitted: &[&str], new: &[&str]) -> Vec<String> {
    let fitted = column_of(fitted);
    like(&fitted.categories("x").unwrap().levels, fitted.notation("x").ok(), new)
}

fn like(levels: &[String], notation: Option<Notation>, new: &[&str]) -> Vec<String> {
    cells(&Column::Categories(column_of(new).categories_like("x", levels, notation).unwrap()))
}

#[test]
fn different_labels_are_never_merged() {
    let columns: [&[&str]; 7] = [
        &["0A1", "0E8", "0E9", "1E2"],
        &["0E8", "0E9"],
        &["1.1", "1.10", "1.20"],
        &["1", "1.0", "+1", "1e0", "1.000", "1.", "0", "-0", ".5", "0.5"],
        &["true", "TRUE", "maybe"],
        &["2024-01-31", "31.01.2024"],
        &["9007199254740993", "9007199254740992", "02134", "2134", "2010-11", "(1)"],
    ];
    for column in columns {
        assert_eq!(labels(column), column);
        assert_eq!(relabelled(column, &column[1..2]), column[1..2]);
    }
    assert_eq!(relabelled(&["0A1", "0E8", "100"], &["0E9", "1E2", "NA"]), ["0E9", "1E2", ""]);
    let subset = column_of(&["1.1", "1.10"]).filter(|row| row == 1);
    assert_eq!(subset.categories("x").unwrap().levels, ["1.10"]);
    assert_eq!(lookalikes(&labels(&["1", "2", "1.0"])), Some(["1", "1.0"]));
}

#[test]
fn a_column_of_values_has_the_same_labels_in_any_file() {
    assert_eq!(labels(&["1,50", "true", "31.01.2024"]), ["1.5", "TRUE", "2024-01-31"]);
    assert_eq!(labels(&["9007199254740993.0"]), ["9007199254740993"]);
    assert_eq!(labels(&["9007199254740993.000"]), ["9007199254740993"]);
    assert_eq!(relabelled(&["1", "2"], &["1.0", "2.0", "2"]), ["1", "2", "2"]);
    assert_eq!(relabelled(&["1.0", "2.0"], &["1", "2"]), ["1", "2"]);
}

#[test]
fn a_level_of_the_fit_is_never_taken_for_a_missing_value() {
    assert_eq!(like(&["NA".into()], None, &["NA", "", "n/a"]), ["NA", "", ""]);
}

#[test]
fn a_fit_that_merged_labels_still_finds_them() {
    let levels = ["0", "1.1", "0A1"].map(String::from);
    for notation in [None, Some(Notation::default())] {
        let found = like(&levels, notation, &["0E8", "0E9", "1.10", "0A1"]);
        assert_eq!(found, ["0", "0", "1.1", "0A1"]);
    }
}

#[test]
fn levels_are_sorted_by_value_and_then_by_text() {
    let levels = |cells| column_of(cells).categories("x").unwrap().levels;
    assert_eq!(levels(&["b", "10", "a", "9", "-1"]), ["-1", "9", "10", "a", "b"]);
    assert_eq!(levels(&["(10, 20]", "(5, 10]", "(-inf, 5]"]), ["(-inf, 5]", "(5, 10]", "(10, 20]"]);
}
