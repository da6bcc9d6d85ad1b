//! Folders of Parquet files.

use crate::natural;
use crate::typed::{batch, parquet};
use arboleda_table::{Result, Table};
use arrow_array::{Int32Array, NullArray, StringArray};

fn folder(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn numbers(values: &[i32]) -> Vec<u8> {
    parquet(&batch(Int32Array::from(values.to_vec())), "snappy")
}

#[test]
fn the_files_are_one_table_and_the_folders_add_columns() -> Result<()> {
    let folder = folder(&[
        ("year=2024/zone=NA/part-1.parquet", numbers(&[4])),
        ("year=2024/zone=NA/part-0.parquet", numbers(&[2, 3])),
        (
            "year=2023/zone=S%C3%A3o%20Paulo/part-0.parquet",
            parquet(&batch(NullArray::new(1)), "snappy"),
        ),
        ("year=__HIVE_DEFAULT_PARTITION__/zone=EU/000000_0", numbers(&[5])),
        ("_SUCCESS", vec![]),
        (".part-0.parquet.crc", vec![1]),
    ]);
    let table = Table::read(&folder)?;
    assert_eq!(natural(&table, "x")?, ["NaN", "2", "3", "4", "5"]);
    assert_eq!(natural(&table, "year")?, ["2023", "2024", "2024", "2024", "NaN"]);
    assert_eq!(natural(&table, "zone")?, ["São Paulo", "NA", "NA", "NA", "EU"]);
    assert_eq!(Table::chunks(&folder, 2)?.count(), 3);
    Ok(())
}

#[test]
fn a_file_that_does_not_belong_is_named() {
    let strings = parquet(&batch(StringArray::from(vec!["1"])), "snappy");
    for (other, cause) in
        [(strings, "b has other columns or types"), (b"x\n1\n".to_vec(), "b is not a Parquet")]
    {
        let message =
            Table::read(folder(&[("a", numbers(&[1])), ("b", other)])).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Table::read(folder(&[])).unwrap_err().to_string().ends_with("has none"));
}
