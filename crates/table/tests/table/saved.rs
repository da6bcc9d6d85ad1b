//! Text files as people save them.

use crate::{CLEAN, contents, natural, read};
use arboleda_table::{Error, Table};

fn semicolons() -> String {
    let swapped = CLEAN.replace(',', ";").replace('.', ",");
    swapped.replace("Paris; TX", "Paris, TX")
}

fn each_line(edit: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(at, line)| edit(at, line) + "\n").collect()
}

fn with_index(name: &str) -> String {
    each_line(|at, line| match at {
        0 => format!("{name},{line}"),
        _ => format!("{at},{line}"),
    })
}

#[test]
fn the_clean_file_has_its_values() {
    let table = read(CLEAN).unwrap();
    let column = |name| natural(&table, name).unwrap();
    assert_eq!(table.rows(), 4);
    assert_eq!(column("count"), ["3", "0", "1250", "7"]);
    assert_eq!(column("temp"), ["1.1", "-2.25", "10", "NaN"]);
    assert_eq!(column("city"), ["Málaga", "Paris, TX", "", "Málaga"]);
    assert_eq!(column("day"), ["2024-01-15", "2024-02-03", "", "2024-12-01"]);
    assert_eq!(column("sunny"), ["1", "0", "1", "0"]);
}

#[test]
fn other_ways_to_write_it_give_the_same_table() {
    let (header, body) = CLEAN.split_once('\n').unwrap();
    let variants = [
        semicolons(),
        semicolons().replace("1250", "1.250"),
        semicolons().replace("1250", "1\u{A0}250"),
        format!("sep=;\n{}", semicolons()),
        semicolons().replace(';', "\t"),
        CLEAN.replace(',', "\t").replace("\t TX", ", TX"),
        CLEAN.replace(',', "|").replace("| TX", ", TX"),
        CLEAN.replace("1250", "\"1,250\""),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("Málaga", " \"Ma\u{301}laga\" ").replace(",-", " , -"),
        CLEAN.replace(",,,", ",NA,#N/A,").replace("7,,", "7,n/a,"),
        CLEAN.replace("TRUE", "True").replace("FALSE", "false"),
        format!("{}\n{body}", header.to_uppercase().replace(',', " , ")),
        format!("{header}\n---,-,,,\n{body}"),
        format!("Rentals, by day\n{CLEAN}"),
        format!("Rentals,,,,\nExported,2024-05-05,,,\n,,,,\n{CLEAN}"),
        format!("# a, b, c, d, e, f\n{CLEAN}"),
        format!("Outcome,,Place,,Weather\n{CLEAN}"),
        with_index(""),
        with_index("\"\""),
        with_index("Unnamed: 0"),
        with_index("rownames"),
        with_index("")[1..].to_owned(),
    ];
    for variant in variants {
        assert_eq!(contents(read(&variant)), contents(read(CLEAN)), "{variant}");
    }
}

#[test]
fn other_encodings_give_the_same_table() {
    let marked = format!("\u{FEFF}{CLEAN}");
    let encodings = [
        marked.as_bytes().to_vec(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.to_vec(),
    ];
    for bytes in encodings {
        assert_eq!(contents(read(bytes)), contents(read(CLEAN)));
    }
}

#[test]
fn one_word_of_windows_1252_is_enough_however_late_it_comes() {
    let words = ["Zürich", "São Paulo", "Århus", "Peña", "Crème", "µg", "Tromsø", "Ísafjörður"];
    for (word, rows) in words.into_iter().zip([100_000, 1, 1, 1, 1, 1, 1, 1]) {
        let text = format!("n,x\n{}2,{word}\n", "1,a\n".repeat(rows));
        let table = read(encoding_rs::WINDOWS_1252.encode(&text).0).unwrap();
        assert_eq!(natural(&table, "x").unwrap()[rows], word);
    }
}

#[test]
fn narrow_tables_keep_their_shape() {
    for text in [
        "x\n1.5\n2\n",
        "x\n1,5\n2\n",
        "Report\n\nx\n1.5\n2\n",
        "# Source: lab\nx\n1.5\n2\n",
        "Source,Lab\nBy,Ann\n\nx,y\n1.5,1\n2,2\n",
        "x;height, cm\n1,5;3\n2;3,5\n",
        "x,codes\n1.5,1;2\n2,3;4\n",
        "x,note\n1.5,\"a;b\nc;d\ne;f\"\n2,g\n",
        "x;y\n1,5;2,5\n2;3,5\n",
    ] {
        let column = read(text).and_then(|table| table.column("x"));
        assert_eq!(column.ok(), Some(vec![1.5, 2.0]), "{text}");
    }
    let places = read("home town\nNew York\nLos Angeles\n\"\"\n").unwrap();
    assert_eq!(natural(&places, "home town").unwrap(), ["New York", "Los Angeles", ""]);
}

#[test]
fn numbers_can_name_columns() {
    let years = read("Output\ncountry,2019,2020\nPeru,1,2\n").unwrap();
    assert_eq!(years.column("2020").unwrap(), [2.0]);
    assert_eq!(read("0,1\n5,6\n").unwrap().column("1").unwrap(), [6.0]);
    assert_eq!(read("# of visits,y\n5,6\n").unwrap().column("# of visits").unwrap(), [5.0]);
}

#[test]
fn a_row_of_missing_values_is_a_row() {
    for missing in ["NA,NA", ",", "\"\",\"\"", "-,-"] {
        let table = read(format!("x,y\n{missing}\n1,2\n{missing}\n3,4\n{missing}\n")).unwrap();
        assert_eq!(natural(&table, "x").unwrap(), ["NaN", "1", "NaN", "3", "NaN"], "{missing}");
    }
}

#[test]
fn a_blank_line_within_one_column_is_a_missing_value() {
    for text in ["x\n\n1\n\n \n2\n3", "Title\n\nx\n\n1\n\n\n2\n3\n\n"] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let found = natural(&read(&text).unwrap(), "x").unwrap();
            assert_eq!(found, ["NaN", "1", "NaN", "NaN", "2", "3"], "{text:?}");
        }
    }
}

#[test]
fn the_first_of_two_stacked_tables_is_not_lost() {
    let table = read("x,y\n1,2\n\nx,y\n3,4\n").unwrap();
    assert!(matches!(table.column("x"), Err(Error::Cell { row: 2, .. })));
}

#[test]
fn a_label_alone_does_not_make_a_row_of_totals() {
    assert_eq!(read("brand,n\nShell,3\nEsso,4\nTotal,5\n").unwrap().rows(), 3);
}

#[test]
fn a_broken_file_gets_its_cause() {
    let cases: [(&[u8], &str); 11] = [
        (b"", "is empty"),
        (b"x,y\n", "no rows"),
        (b"1.5,2\n3,4\n", "add a header"),
        (b"x,y,z\n1,2,3\n4,5,6\n7,8\n", "row 3 has 2 cell(s)"),
        (b"x,y\n1,2\n3,4\n5,6,7\n8,9\n", "row 3 has 3 cell(s)"),
        (b"x,y\n1,a\n2,\"b\n3,c\n", "never closed"),
        (b"shop,n\na,3\nb,4\nTotal,7\n,\n", "row 3 holds the totals"),
        (b"\xEF\xBB\xBFx,y\n1,\xE9\n", "encodings"),
        (b"x\0,\0y\0\n\0", "UTF-16"),
        (b"PK\x03\x04", "workbook"),
        (b"PAR1\x15 and no more", "damaged"),
    ];
    for (bytes, cause) in cases {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let message = Table::read("absent.csv").unwrap_err().to_string();
    assert!(message.contains("absent.csv"), "{message}");
}
