//! What is written is read back, in the documented layout.

use std::fs::File;

use arboleda_trace::{Arrays, Error, Group, GroupWriter, Header, Variable};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_ipc::reader::FileReader;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::posterior;

#[test]
fn groups_are_read_back_unchanged() {
    let data = Group::new(Header::data())
        .with(Variable::array("y", [("row", 3)], vec![0_i64, 4, 2]))
        .with(Variable::scalar("draw", vec![true]));
    for group in [posterior(), data, Group::new(Header::data())] {
        let file = NamedTempFile::new().unwrap();
        group.clone().write(&file).unwrap();
        assert_eq!(Group::read(&file).unwrap(), group);
    }
}

#[test]
fn arrows_own_reader_sees_the_documented_layout() {
    let file = NamedTempFile::new().unwrap();
    posterior().write(&file).unwrap();
    let mut reader = FileReader::try_new(File::open(&file).unwrap(), None).unwrap();
    let batch = reader.next().unwrap().unwrap();
    let schema = batch.schema();

    assert_eq!(batch["chain"].as_primitive::<Int64Type>().values(), &[0, 0, 0, 1, 1, 1]);
    assert_eq!(batch["draw"].as_primitive::<Int64Type>().values(), &[0, 1, 2, 0, 1, 2]);
    let second_draw = batch["f"].as_fixed_size_list().value(1);
    assert_eq!(second_draw.as_primitive::<Float64Type>().values(), &[4.0, 5.0, 6.0, 7.0]);
    let metadata = schema.field_with_name("f").unwrap().metadata();
    assert_eq!(metadata.get("dims").unwrap(), r#"["output","row"]"#);
    assert_eq!(metadata.get("shape").unwrap(), "[2,2]");
    let trace: Value = serde_json::from_str(schema.metadata.get("trace").unwrap()).unwrap();
    assert_eq!(trace["version"], 1);
    assert_eq!(trace["sample_dims"], json!(["chain", "draw"]));
    assert_eq!(trace["coords"]["row"], json!([1851.5, 1855.0]));
    assert_eq!(trace["attrs"]["seed"], u64::MAX);
}

fn batch(draws: std::ops::Range<i64>) -> Vec<Variable> {
    let pairs: Vec<i64> = draws.clone().flat_map(|draw| [draw, -draw]).collect();
    let flags: Vec<bool> = draws.map(|draw| draw % 3 == 0).collect();
    vec![Variable::array("pair", [("side", 2)], pairs), Variable::scalar("flag", flags)]
}

#[test]
fn batches_may_straddle_chains() {
    let file = NamedTempFile::new().unwrap();
    let mut writer = GroupWriter::new(&file, Header::sampled(2, 10)).unwrap();
    for draws in [0..3, 3..3, 3..14, 14..20] {
        writer.append(draws.clone().count(), batch(draws)).unwrap();
    }
    writer.finish().unwrap();
    let whole = Group { header: Header::sampled(2, 10), variables: batch(0..20) };
    assert_eq!(Group::read(&file).unwrap(), whole);
}

#[test]
fn batches_must_match_and_add_up() {
    let file = NamedTempFile::new().unwrap();
    let mut writer = GroupWriter::new(&file, Header::sampled(1, 4)).unwrap();
    writer.append(2, batch(0..2)).unwrap();
    let error = writer.append(1, batch(2..3).into_iter().rev()).unwrap_err();
    assert!(error.to_string().contains("other variables than the first"));
    let error = writer.append(3, batch(2..5)).unwrap_err();
    assert!(error.to_string().contains("takes 4 draws and was given 5"));
    assert!(writer.finish().unwrap_err().to_string().contains("was given 2"));
}

#[test]
fn an_inconsistent_group_is_refused_before_the_file_is_made() {
    let with = |variable| posterior().with(variable);
    let cases = [
        (with(Variable::scalar("x", vec![1.0])), "`x` has 1 values, not 6 × 1"),
        (with(Variable::scalar("alpha", vec![1.0; 6])), "`alpha` is used twice"),
        (with(Variable::scalar("chain", vec![1.0; 6])), "`chain` is reserved"),
        (with(Variable::array("x", [("draw", 1)], vec![1.0; 6])), "`draw` is reserved"),
        (with(Variable::array("x", [("row", 1)], vec![1.0; 6])), "`row` has length 1 in `x`"),
        (with(Variable::array("x", [("huge", 1 << 31)], vec![1.0])), "the limit is"),
        (with(Variable::scalar("x", vec![1_u8; 6])), "unsigned"),
        (Group::new(Header::sampled(4, 0)), "at least one draw"),
        (Group::new(Header::data().attr("time", f64::NAN)), "`time` holds a number"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("group.arrow");
    for (group, expected) in cases {
        let message = group.write(&path).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert!(!path.exists());
    }
}

#[test]
fn arrays_of_different_lengths_are_read_back() {
    let file = NamedTempFile::new().unwrap();
    let arrays = Arrays::new().with("cuts", vec![1_u8, 2, 255]).with("ends", vec![u32::MAX]);
    arrays.with("leaves", Vec::<f64>::new()).write(&file).unwrap();

    let mut arrays = Arrays::read(&file).unwrap();
    assert!(arrays.names().eq(["cuts", "ends", "leaves"]));
    assert!(matches!(arrays.take::<f64>("cuts"), Err(Error::Missing { .. })));
    assert_eq!(arrays.take::<u8>("cuts").unwrap(), [1, 2, 255]);
    assert_eq!(arrays.take::<u32>("ends").unwrap(), [u32::MAX]);
    assert!(arrays.take::<f64>("leaves").unwrap().is_empty());
    assert!(Group::read(&file).unwrap_err().to_string().contains("no trace metadata"));
}
