//! What a column means, and when it is refused.

use crate::{CLEAN, cells, column_of, file, natural, problem, read};
use arboleda_model::{Column, ColumnKind};
use arboleda_table::{CellProblem, Error, Table, csv_label};

pub fn labels(values: &[&str]) -> Vec<String> {
    cells(&Column::Categories(column_of(values).categories("x").unwrap()))
}

#[test]
fn numbers_are_read_in_their_usual_spellings() {
    let cases = [
        ("+1e3", 1000.0),
        ("007", 7.0),
        ("1.234", 1.234),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1_234_567.0),
        ("12,34,567", 1_234_567.0),
        ("1'234.5", 1234.5),
        ("−2.5", -2.5),
        ("(2.5)", -2.5),
        ("2.5-", -2.5),
        ("１２", 12.0),
        ("12.5%", 0.125),
        ("-$1,200.50", -1200.5),
        ("3,50 €", 3.5),
        ("01:30", 5400.0),
    ];
    for (text, value) in cases {
        assert_eq!(column_of(&[text]).column("x").ok(), Some(vec![value]), "{text}");
    }
}

#[test]
fn dates_are_read_in_their_usual_spellings() {
    let day =
        ["2024/01/31", "31/01/2024", "1/31/24", "31.01.2024", "31-Jan-24", "January 31, 2024"];
    let evening = [
        "2024-01-31 18:30",
        "1/31/2024 6:30 PM",
        "2024-01-31T20:30:00.000+02:00",
        "2024-01-31 17:30:00-01",
    ];
    let cases: [(&[&str], &str); 3] = [
        (&day, "2024-01-31"),
        (&evening, "2024-01-31T18:30:00"),
        (&["2024-02", "Feb 2024", "01.02.2024"], "2024-02-01"),
    ];
    for (spellings, iso) in cases {
        for text in spellings {
            assert_eq!(natural(&column_of(&[text]), "x").unwrap(), [iso], "{text}");
        }
    }
    assert_eq!(column_of(&["1970-01-02 12:00"]).column("x").unwrap(), [1.5]);
}

#[test]
fn an_ambiguous_cell_is_settled_by_others_or_refused() {
    let settled = |values| natural(&column_of(values), "x").unwrap().remove(0);
    assert_eq!(settled(&["1,234", "0,5"]), "1.234");
    assert_eq!(settled(&["1,234", "0.5"]), "1234");
    assert_eq!(settled(&["1.234", "0,5"]), "1234");
    assert_eq!(settled(&["01/02/2024", "13/02/2024"]), "2024-02-01");
    assert_eq!(settled(&["01/02/2024", "02/13/2024"]), "2024-01-02");

    let refused = |values| problem(column_of(values).select(["x"]));
    assert_eq!(refused(&["5", "1,234"]), (2, CellProblem::AmbiguousNumber));
    assert_eq!(refused(&["01/02/2024"]), (1, CellProblem::AmbiguousDate));
    assert_eq!(refused(&["0.5", "0,5"]).1, CellProblem::MixedDecimalMarks { point: 1, comma: 2 });
    assert!(matches!(
        refused(&["13/01/2024", "01/13/2024"]).1,
        CellProblem::MixedDateOrders { .. }
    ));
    assert_eq!(refused(&["5%", "0", "5"]), (3, CellProblem::MixedUnits));
    assert_eq!(refused(&["1", "-Inf"]), (2, CellProblem::Infinite));

    let table = read("a;b\n1,234;1.234\n").unwrap();
    assert_eq!(table.column("a").unwrap(), [1.234]);
    assert_eq!(problem(table.column("b")).1, CellProblem::AmbiguousNumber);
}

#[test]
fn a_stray_word_never_makes_a_category() {
    let cases: [(&[&str], usize); 5] = [
        (&["1", "2", "about 3"], 3),
        (&["1.5", "#DIV/0!"], 2),
        (&["0.2", "ND", "ND", "<0.1", "ND"], 2),
        (&["5", "TRUE", "7"], 2),
        (&["5", "10²", "7"], 2),
    ];
    for (values, row) in cases {
        let table = column_of(values);
        assert_eq!(problem(table.select(["x"])), (row, CellProblem::NotNumber));
        assert!(table.select(["one"]).is_ok() && table.categories("x").is_ok());
    }
    let dates = column_of(&["2024-01-31", "2024-02-30"]);
    assert_eq!(problem(dates.select(["x"])), (2, CellProblem::NotDate));
    let cars = column_of(&["Golf", "Polo", "911", "Civic", "Yaris"]);
    assert_eq!(cars.kind("x").unwrap(), ColumnKind::Categories);
}

#[test]
fn none_is_missing_among_numbers_and_a_label_among_labels() {
    assert_eq!(natural(&column_of(&["None", "2", "-"]), "x").unwrap(), ["NaN", "2", "NaN"]);
    assert_eq!(natural(&column_of(&["None", "Mild", "NA"]), "x").unwrap(), ["None", "Mild", ""]);
    assert_eq!(labels(&["None"]), ["None"]);
}

#[test]
fn a_kind_from_training_is_enforced() {
    let table = read(CLEAN).unwrap();
    assert_eq!(problem(table.column_as("city", ColumnKind::Numbers)).1, CellProblem::NotNumber);
    assert_eq!(problem(table.column_as("day", ColumnKind::Numbers)).1, CellProblem::NotNumber);
    assert_eq!(problem(table.column_as("count", ColumnKind::Dates)).1, CellProblem::NotDate);
    for kind in [ColumnKind::Numbers, ColumnKind::Dates, ColumnKind::Categories] {
        assert_eq!(column_of(&["NA"]).column_as("x", kind).unwrap().kind(), kind);
    }
}

#[test]
fn names_match_exactly_and_then_loosely() {
    let table = read("x,X,Temperature ,twin,twin\n1,2,3,4,5\n").unwrap();
    assert_eq!(table.column("X").unwrap(), [2.0]);
    assert_eq!(table.spelling(" temperature").unwrap(), "Temperature");
    assert!(matches!(
        table.column("twin"),
        Err(Error::DuplicateColumn { first: 4, second: 5, .. })
    ));
    let message = |name| table.column(name).unwrap_err().to_string();
    assert!(message("temprature").ends_with("did you mean \"Temperature\"?"));
    assert!(message("temp").ends_with("did you mean \"Temperature\"?"));
    assert!(message("altitude").contains("the header has \"x\", \"X\""));
}

#[test]
fn a_subset_has_its_own_levels_and_the_rows_of_the_file() {
    let table = read("x,g\nbad,a\n2,b\n3,c\noops,b\n").unwrap().filter(|row| row > 0);
    assert_eq!(table.row_numbers().collect::<Vec<_>>(), [2, 3, 4]);
    assert_eq!(table.categories("g").unwrap().levels, ["b", "c"]);
    assert_eq!(problem(table.column("x")).0, 4);
    assert_eq!(table.filter(|row| row < 2).column("x").unwrap(), [2.0, 3.0]);
}

#[test]
fn chunks_read_a_column_as_the_whole_file_does() {
    let file = file("day;x;y\n01/02/2024;1.234;1\n13/02/2024;0,5;oops\n");
    let chunks = Table::chunks(&file, 1).unwrap();
    assert_eq!(chunks.rows(), 2);
    let chunks: Vec<_> = chunks.map(Result::unwrap).collect();
    assert_eq!(natural(&chunks[0], "day").unwrap(), ["2024-02-01"]);
    assert_eq!(chunks[0].column("x").unwrap(), [1234.0]);
    assert_eq!(problem(chunks[1].select(["y"])), (2, CellProblem::NotNumber));
}

#[test]
fn labels_stay_text_in_a_spreadsheet() {
    for label in ["=1+1", "+A1", "-A1", "@A1", " =A1", "007", "1E5", "1-2", "1234567890123456"] {
        assert_eq!(csv_label(label), format!("'{label}"));
    }
    for label in ["Oslo", "-2.5", "12", "2024-01-31", "a=b", ""] {
        assert_eq!(csv_label(label), label);
    }
    assert_eq!(csv_label("=\"a\",b"), "\"'=\"\"a\"\",b\"");
}

#[test]
fn measurements_and_dates_in_words_never_make_a_category() {
    let notes = ["n.d.", "trace", "lost", "low"];
    let cases = [
        ([&notes[..], &notes, &["1", "2", "3", "4", "5"]].concat(), CellProblem::NotNumber),
        (vec!["<0.1", "<0.5", ">9", "n.d.", "2"], CellProblem::NotNumber),
        (vec!["12 kg", "1,5 kg", "900 g"], CellProblem::WrittenUnit),
        (vec!["12kg", "20°C"], CellProblem::WrittenUnit),
        (vec!["Jan-24", "3-Feb"], CellProblem::PartialDate),
    ];
    for (values, expected) in cases {
        assert_eq!(problem(column_of(&values).select(["x"])), (1, expected));
        assert!(column_of(&values).categories("x").is_ok());
    }
    for values in [["<18", "18-65", ">65"], ["1st", "4WD", "5A"], ["1 Low", "2 High", "3 or more"]]
    {
        assert_eq!(column_of(&values).kind("x").unwrap(), ColumnKind::Categories, "{values:?}");
    }
}

#[test]
fn new_rows_are_read_in_the_notation_of_the_fit_or_refused() {
    let reread = |fitted: &str, new: &str| {
        let fitted = read(fitted).unwrap();
        let (kind, notation) = (fitted.kind("x").unwrap(), fitted.notation("x").unwrap());
        read(new).unwrap().column_like("x", kind, notation).map(|column| cells(&column))
    };
    let (german, day_first, percent) = ("x;y\n1.000;2,3\n", "x\n13/01/2024\n", "x\n30%\n");
    for (fitted, new, value) in [
        (german, "x;y\n2.500;1\n", "2500"),
        (german, "x\n2.5\n", "2.5"),
        (day_first, "x\n02/11/2024\n", "2024-11-02"),
        (day_first, "x\n12/25/2024\n", "2024-12-25"),
        (percent, "x\n10%\n", "0.1"),
    ] {
        assert_eq!(reread(fitted, new).unwrap(), [value]);
    }
    for (fitted, new, expected) in [
        (german, "x\n2.500\n", CellProblem::ChangedDecimalMark),
        ("x\n1.5\n", "x;y\n2.500;0,5\n", CellProblem::ChangedDecimalMark),
        (day_first, "x,y\n02/11/2024,12/25/2024\n", CellProblem::ChangedDateOrder),
        (percent, "x\n30\n", CellProblem::ChangedUnit { fitted: Some('%') }),
        ("x\n30\n", percent, CellProblem::ChangedUnit { fitted: None }),
    ] {
        assert_eq!(problem(reread(fitted, new)), (1, expected));
    }
}
