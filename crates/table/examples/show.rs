//! Prints how each column of a table is read: `cargo run -p arboleda-table --example show FILE`.

use arboleda_model::Column;
use arboleda_table::{Table, format_date};
use std::process::ExitCode;

const SHOWN_ROWS: usize = 10;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: show FILE");
        return ExitCode::FAILURE;
    };
    match Table::read(path).and_then(|table| show(&table)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn show(table: &Table) -> arboleda_table::Result<()> {
    println!("{} rows", table.rows());
    for (name, column) in table.select(table.variables())?.iter() {
        let rows = 0..table.rows().min(SHOWN_ROWS);
        let values: Vec<String> = match column {
            Column::Numbers(values) => rows.map(|row| values[row].to_string()).collect(),
            Column::Dates(days) => rows.map(|row| format_date(days[row])).collect(),
            Column::Categories(labels) => rows
                .map(|row| {
                    labels.codes[row].map_or("", |code| &labels.levels[code as usize]).into()
                })
                .collect(),
            Column::Matrix(_) => Vec::new(),
        };
        println!("{name}: {:?} {values:?}", column.kind());
    }
    Ok(())
}
