//! Seeded property tests.

use crate::typed::{FIXTURES, fixture};
use crate::{file, natural, read};
use arboleda_model::ColumnKind;
use arboleda_table::{Table, csv_label, format_date};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const PIECES: &[&str] = &[
    ",",
    ",",
    ";",
    "\t",
    "\n",
    "\n",
    "\r",
    "\"",
    " ",
    ".",
    "-",
    "/",
    ":",
    "T",
    "(",
    ")",
    "%",
    "€",
    "é",
    "−",
    "１",
    "\0",
    "\u{FEFF}",
    "\u{FFFF}",
    "# ",
    "sep=",
    "0",
    "1",
    "12",
    "234",
    "2024",
    "e",
    "x",
    "y",
    "NA",
    "Jan",
    "TRUE",
    "inf",
    "2024-01-31",
    "10:30",
    "+01",
    "Total",
];

fn jumble(pieces: usize) -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..pieces).prop_map(|pieces| pieces.concat())
}

/// Asks a file for all that it can give. Errors are fine, but columns must be whole.
fn exercise(bytes: &[u8]) {
    let file = file(bytes);
    let chunks = Table::chunks(&file, 3).into_iter().flatten();
    for table in chunks.chain([Table::read(&file)]).flatten() {
        for name in table.names() {
            for kind in [ColumnKind::Numbers, ColumnKind::Dates, ColumnKind::Categories] {
                if let Ok(column) = table.column_as(name, kind) {
                    assert_eq!(column.rows(), table.rows());
                }
            }
        }
    }
}

/// The cells of a column with decimal points.
fn column(rows: usize) -> impl Strategy<Value = Vec<String>> {
    let patterns = vec![
        "-?[1-9][0-9]{0,3}",
        "-?[1-9]\\.[0-9]?[1-9]",
        "[1-9]\\.[1-9]|NA",
        "Oslo|New York|Paris, TX|O'Hare|a/b|red;blue",
        "202[0-9]-0[1-9]-1[0-9]",
    ];
    select(patterns).prop_flat_map(move |pattern| vec(pattern, rows))
}

fn columns() -> impl Strategy<Value = Vec<Vec<String>>> {
    (1..12_usize).prop_flat_map(|rows| vec(column(rows), 2..6))
}

/// Saves columns as a spreadsheet would.
fn save(columns: &[Vec<String>], title: &str, delimiter: u8, mark: &str) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).from_writer(title.as_bytes().to_vec());
    writer.write_record((0..columns.len()).map(|j| format!("column {j}"))).unwrap();
    for row in 0..columns[0].len() {
        writer.write_record(columns.iter().map(|cells| cells[row].replace('.', mark))).unwrap();
    }
    writer.into_inner().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_bytes_never_panic(bytes in vec(any::<u8>(), 0..200)) {
        exercise(&bytes);
    }

    #[test]
    fn jumbled_text_never_panics(text in jumble(60)) {
        exercise(text.as_bytes());
    }

    #[test]
    fn jumbled_cells_never_panic(cells in vec(jumble(6), 1..20), days in any::<f64>()) {
        for cell in &cells {
            csv_label(cell);
        }
        format_date(days);
        exercise(&save(&[cells.clone(), cells], "", b',', "."));
    }

    #[test]
    fn damaged_files_never_panic(
        name in select([&FIXTURES[..], &["types.parquet", "types.feather"]].concat()),
        damage in vec(any::<(Index, u8)>(), 1..4),
    ) {
        let mut bytes = fixture(name);
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        exercise(&bytes);
    }

    #[test]
    fn any_dialect_gives_back_the_cells(
        columns in columns(),
        title in select(&["", "Report\n", "Sales, by town\n\n"][..]),
        (delimiter, mark) in select(&[(b',', "."), (b';', ","), (b';', "."), (b'\t', "."), (b'\t', ","), (b',', ",")][..]),
    ) {
        // Two words above two columns of words cannot be told from their header.
        prop_assume!(columns.len() > 2 || !title.contains(char::from(delimiter)));
        let bytes = save(&columns, title, delimiter, mark);
        let table = read(&bytes);
        for (j, cells) in columns.iter().enumerate() {
            let found = table.as_ref().map(|table| natural(table, &format!("column {j}")));
            let expected: Vec<_> = cells.iter().map(|cell| cell.replace("NA", "NaN")).collect();
            let same = matches!(&found, Ok(Ok(found)) if *found == expected);
            prop_assert!(same, "{found:?} from\n{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn chunks_add_up_to_the_table(columns in columns(), size in 1..5_usize) {
        let file = file(save(&columns, "", b',', "."));
        let mut cells = Vec::new();
        for chunk in Table::chunks(&file, size).unwrap().map(Result::unwrap) {
            prop_assert!(chunk.rows() <= size);
            prop_assert_eq!(chunk.row_numbers().next(), Some(cells.len() + 1));
            cells.extend(natural(&chunk, "column 1").unwrap());
        }
        prop_assert_eq!(cells, natural(&Table::read(&file).unwrap(), "column 1").unwrap());
    }
}
