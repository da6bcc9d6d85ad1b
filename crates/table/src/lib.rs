//! Tables from CSV, TSV, Parquet and Arrow files, as people save them.
//!
//! [`Table::read`] holds a whole file and [`Table::chunks`] streams one. A table hands out the
//! plain columns that a model takes. A problem in a column, such as a stray word or an ambiguous
//! date, is an error only when that column is asked for.
//!
//! ```
//! use arboleda_table::Table;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("rentals.csv");
//! std::fs::write(&path, "Rentals\n\nCount;Temperature;City\n16;9,5;Oslo\n40;NA;Lima\n")?;
//!
//! let table = Table::read(&path)?;
//! assert_eq!(table.column("count")?, [16.0, 40.0]);
//! assert_eq!(table.categories("city")?.levels, ["Lima", "Oslo"]);
//! let predictors = table.select(["temperature", "city"])?;
//! # assert_eq!(predictors.iter().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod column;
mod convention;
mod error;
mod header;
mod labels;
mod limit;
mod notation;
mod output;
mod period;
mod profile;
mod read;
mod source;
mod store;
mod table;

pub use cell::{format_date, format_date_in, parse_date, utc_offset};
pub use error::{CellProblem, Error, Result};
pub use labels::lookalikes;
pub use limit::Limit;
pub use notation::Notation;
pub use output::csv_label;
pub use read::Chunks;
pub use table::Table;
