//! A damaged file is an error, never a panic, a huge allocation or other values.

use std::cell::Cell;
use std::sync::{Arc, Once};
use std::{fs, panic};

use arboleda_trace::{Arrays, Error, Group};
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_ipc::writer::FileWriter;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tempfile::NamedTempFile;

use crate::posterior;

fn written(write: impl FnOnce(&NamedTempFile) -> Result<(), Error>) -> Vec<u8> {
    let file = NamedTempFile::new().unwrap();
    write(&file).unwrap();
    fs::read(file).unwrap()
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

/// Fails if `read` panics, even if it catches the panic, whose text would still be printed.
fn without_panic<T>(read: impl FnOnce() -> T) -> T {
    thread_local!(static PANICKED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PANICKED.set(true);
            print(info);
        }));
    });
    let outcome = read();
    assert!(!PANICKED.get());
    outcome
}

/// Damage to padding or to labels can go unnoticed, but the values that are read must be right.
fn assert_error_or_same_values(bytes: &[u8]) {
    if let Ok(group) = without_panic(|| Group::read(file_of(bytes))) {
        for variable in group.variables {
            assert_eq!(variable.values, posterior().variable(&variable.name).unwrap().values);
        }
    }
}

#[test]
fn every_truncation_is_reported() {
    let bytes = written(|file| posterior().write(file));
    for len in 0..bytes.len() {
        let message = Group::read(file_of(&bytes[..len])).unwrap_err().to_string();
        assert!(message.contains("may be truncated"), "{message}");
    }
}

#[test]
fn an_absurd_size_at_any_place_is_caught() {
    let bytes = written(|file| posterior().write(file));
    for start in (0..bytes.len() - 8).step_by(4) {
        for size in [-1, 0, 1, i64::MAX, 1 << 40, i32::MAX.into()] {
            let mut damaged = bytes.clone();
            damaged[start..][..8].copy_from_slice(&size.to_le_bytes());
            assert_error_or_same_values(&damaged);
        }
    }
}

#[test]
fn random_bytes_never_change_what_is_read() {
    let group = written(|file| posterior().write(file));
    let arrays =
        written(|file| Arrays::new().with("a", vec![7_u32; 9]).with("b", vec![1_u8]).write(file));
    let config = Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let edits = prop::collection::vec(any::<(Index, u8)>(), 1..4);
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let damage = |bytes: &[u8]| {
            let mut damaged = bytes.to_vec();
            for (place, byte) in &edits {
                *place.get_mut(&mut damaged) = *byte;
            }
            damaged
        };
        assert_error_or_same_values(&damage(&group));
        if let Ok(values) = without_panic(|| Arrays::read(file_of(&damage(&arrays)).path()))
            .and_then(|mut read| read.take::<u32>("a"))
        {
            prop_assert_eq!(values, [7; 9]);
        }
        Ok(())
    });
    outcome.unwrap();
}

/// Reads a file that another program wrote, with the given trace metadata.
fn read_foreign(trace: &str, chain: Vec<i64>, draw: Vec<i64>, x: ArrayRef) -> Result<Group, Error> {
    let integers = |values| Arc::new(Int64Array::from(values)) as ArrayRef;
    let batch = RecordBatch::try_from_iter([
        ("chain", integers(chain)),
        ("draw", integers(draw)),
        ("x", x),
    ])
    .unwrap();
    let schema = batch.schema().as_ref().clone().with_metadata([("trace", trace)]);
    let mut writer = FileWriter::try_new(Vec::new(), &schema).unwrap();
    writer.write(&batch).unwrap();
    Group::read(file_of(&writer.into_inner().unwrap()))
}

#[test]
fn foreign_files_are_read_only_if_they_follow_the_format() {
    let trace = r#"{"version":1,"sample_dims":["chain","draw"],"coords":{},"attrs":{}}"#;
    let numbers = || Arc::new(Float64Array::from(vec![1.0, 2.0, 3.0]));
    let one_chain = |trace, x: ArrayRef| read_foreign(trace, vec![0; 3], vec![0, 1, 2], x);
    assert_eq!(
        one_chain(trace, numbers()).unwrap().variables[0].values,
        vec![1.0, 2.0, 3.0].into()
    );

    let cases = [
        (one_chain(r#"{"version":2}"#, numbers()), "is in format 2"),
        (one_chain("{", numbers()), "metadata is unreadable"),
        (
            one_chain(trace, Arc::new(Float64Array::from(vec![None, None, Some(1.0)]))),
            "it has nulls",
        ),
        (one_chain(trace, Arc::new(StringArray::from(vec!["a"; 3]))), "`x` has the type Utf8"),
        (read_foreign(trace, vec![0, 0, 1], vec![0, 1, 0], numbers()), "chains of equal length"),
        (read_foreign(trace, vec![0; 3], vec![0, 2, 1], numbers()), "in order"),
    ];
    for (outcome, expected) in cases {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
