//! Fit folders that are truncated, newer or made up: each is an error, never a panic.

use crate::formats::{fixture, new_rows};
use crate::*;
use arboleda_trace::Arrays;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

const MANIFEST: &str = "model/arboleda.json";
const DRAWS: &str = "model/draws.arrow";
const MODEL: [&str; 3] = [MANIFEST, DRAWS, "model/data.arrow"];

const CHECKPOINTS: &str = "model/checkpoints.bin";

/// A copy of the part of a fixture that loading needs.
fn copy_of(name: &str) -> TempDir {
    let (copy, model) = (tempfile::tempdir().unwrap(), fixture(name).join("model"));
    fs::create_dir(copy.path().join("model")).unwrap();
    for file in listing(&model).unwrap() {
        fs::copy(model.join(&file), copy.path().join("model").join(file)).unwrap();
    }
    copy
}

fn copy() -> TempDir {
    copy_of("weeds_1")
}

/// The checksum is written anew, so that the manifest itself is put to the test.
fn edit_manifest(folder: &Path, edit: impl FnOnce(&mut Value)) -> arboleda::Result<Fit> {
    let mut manifest = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).unwrap()).unwrap();
    edit(&mut manifest);
    let json = manifest.to_string();
    fs::write(folder.join(MANIFEST), &json).unwrap();
    let checksum = vec![crc32fast::hash(json.as_bytes())];
    Arrays::read(folder.join(DRAWS))?.with("manifest_crc32", checksum).write(folder.join(DRAWS))?;
    Fit::load(folder)
}

fn with_manifest(edit: impl FnOnce(&mut Value)) -> arboleda::Result<Fit> {
    edit_manifest(copy().path(), edit)
}

fn with_value(pointer: &str, value: Value) -> arboleda::Result<Fit> {
    with_manifest(|manifest| *manifest.pointer_mut(pointer).unwrap() = value)
}

/// The checksum is written anew, so that the trees themselves are put to the test.
fn with_nodes(edit: impl FnOnce(&mut Vec<u32>)) -> arboleda::Result<Fit> {
    let copy = copy();
    let mut arrays = Arrays::read(copy.path().join(DRAWS))?;
    let mut nodes = arrays.take("nodes")?;
    edit(&mut nodes);
    arrays.with("nodes", nodes).write(copy.path().join(DRAWS))?;
    Fit::load(copy.path())
}

#[test]
fn any_truncated_file_is_named() -> Result {
    for file in MODEL.into_iter().chain(["posterior.arrow", "sample_stats.arrow"]) {
        let (copy, whole) = (copy(), fs::read(fixture("weeds_1").join(file))?);
        for length in [0, 1, whole.len() / 2, whole.len() - 1] {
            fs::write(copy.path().join(file), &whole[..length])?;
            assert_refused(Fit::load(copy.path()), "may be truncated");
            assert_refused(Fit::load(copy.path()), file.trim_start_matches("model/"));
        }
    }
    Ok(())
}

#[test]
fn any_changed_digit_in_the_manifest_is_detected() -> Result {
    let out = tempfile::tempdir()?;
    Fit::load(fixture("weeds_1"))?.save(out.path())?;
    let whole = fs::read(out.path().join(MANIFEST))?;
    for place in (0..whole.len()).filter(|&place| whole[place].is_ascii_digit()) {
        let mut changed = whole.clone();
        changed[place] ^= 1;
        fs::write(out.path().join(MANIFEST), changed)?;
        assert_refused(Fit::load(out.path()), "arboleda.json is ");
    }
    Ok(())
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let newer = with_manifest(|manifest| *manifest = json!({"version": 3, "everything": "else"}));
    assert_refused(newer, "is in format 3, and this arboleda reads up to format 2; upgrade");
    let later = |manifest: &mut Value| manifest["features"] = json!(["oblique_splits"]);
    assert_refused(edit_manifest(copy_of("sales_2").path(), later), "uses oblique_splits, which");
}

#[test]
fn a_fit_opens_without_checkpoints_or_with_those_of_another_sampler() -> Result {
    let (copy, fit) = (copy_of("sales_2"), Fit::load(fixture("sales_2"))?);
    let other = [u8::MAX, 1];
    fs::write(copy.path().join(CHECKPOINTS), other.repeat(2))?;
    assert_refused(Fit::load(copy.path()), "checkpoints.bin is damaged");

    let of_another = edit_manifest(copy.path(), |manifest| {
        for chain in manifest["chains"].as_array_mut().unwrap() {
            chain["checkpoint"] = json!({"bytes": other.len(), "crc32": crc32fast::hash(&other)});
        }
    })?;
    assert_eq!(of_another.raw_draws(), fit.raw_draws());
    assert_refused(of_another.extend(1), "another version");

    fs::remove_file(copy.path().join(CHECKPOINTS))?;
    assert_eq!(Fit::load(copy.path())?.raw_draws(), fit.raw_draws());
    assert_refused(Run::open(copy.path()), "was deleted");
    Ok(())
}

#[test]
fn statistics_of_forests_that_are_absent_or_unknown_do_no_harm() -> Result {
    let copy = copy_of("sales_2");
    let mut arrays = Arrays::read(copy.path().join(DRAWS))?;
    let leaves: Vec<f64> = arrays.take("forest_leaves")?;
    arrays.with("forest_flowers", leaves).write(copy.path().join(DRAWS))?;
    let fit = Fit::load(copy.path())?;
    assert!(fit.stats()[0].forests[1].leaves.is_nan());
    assert_eq!(fit.moves(), Fit::load(fixture("sales_2"))?.moves());
    Ok(())
}

#[test]
fn absurd_sizes_are_refused() {
    let sizes = [
        "/chains",
        "/draws",
        "/settings/draws",
        "/graph/dims/0/len",
        "/graph/variables/0/definition/bart/trees",
    ];
    for pointer in sizes {
        for size in [0, 100_000_000, u64::MAX] {
            assert_refused(with_value(pointer, size.into()), "is damaged");
        }
    }
    let many = with_manifest(|manifest| {
        manifest["settings"]["draws"] = 10_000_000.into();
        manifest["draws"] = 10_000_000.into();
    });
    assert_refused(many, "fewer than 20000000 draws");
}

#[test]
fn cycles_and_trees_without_an_end_are_refused() {
    assert_refused(
        with_value("/graph/nodes/0/op", json!({"unary": ["exp", 0]})),
        "node 0 is inconsistent",
    );
    assert_refused(with_nodes(|nodes| nodes.fill(1 << 10 | 1)), "malformed tree");
    assert_refused(with_nodes(|nodes| nodes[0] = 99 << 10), "malformed tree");
    assert_refused(with_nodes(|nodes| nodes.push(0)), "more than 8 draws");
}

/// The JSON pointers of a value and of all its parts.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

/// Does all that can be done with a fit, if it loaded. Errors are fine.
fn exercise(loaded: arboleda::Result<Fit>) {
    let Ok(fit) = loaded else { return };
    let _ = format!("{}{}{}", fit.graph(), fit.summary(), fit.verdict());
    let _ = fit.save(tempfile::tempdir().unwrap().path());
    let _ = fit.prior();
    let rows = [new_rows().unwrap(), Table::read(fixture("new_sales.csv")).unwrap()];
    for prediction in rows.iter().filter_map(|rows| fit.predict(rows).ok()) {
        fit.graph()
            .variables()
            .iter()
            .for_each(|variable| drop(prediction.bands([variable.name()])));
    }
}

fn replacement() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        false,
        -1,
        0.5,
        1e300,
        u64::MAX,
        255,
        "",
        "row",
        "mu",
        "matrix",
        "categories",
        "categorical",
        "binomial",
        "uniform",
        [],
        [0],
        [1, 0],
        [0, 0]
    ]);
    prop_oneof![(0..12).prop_map(Value::from), select(odd.as_array().unwrap().clone())]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_value_in_the_manifest_causes_a_panic(name in select(&["weeds_1", "sales_2"][..]), place: Index, source: Option<Index>, value in replacement()) {
        exercise(edit_manifest(copy_of(name).path(), |manifest| {
            let mut all = Vec::new();
            pointers(manifest, String::new(), &mut all);
            // A part of the same name from elsewhere is the likeliest to get past the parser.
            let place = place.get(&all);
            let alike: Vec<_> = all.iter().filter(|other| other.rsplit('/').next() == place.rsplit('/').next()).collect();
            let value = source.map_or(value, |source| manifest.pointer(source.get::<&String>(&alike)).unwrap().clone());
            *manifest.pointer_mut(place).unwrap() = value;
        }));
    }

    #[test]
    fn no_node_causes_a_panic(place: Index, code in prop_oneof![0..8192_u32, any::<u32>()]) {
        exercise(with_nodes(|nodes| *place.get_mut(nodes) = code));
    }

    #[test]
    fn no_byte_causes_a_panic(file in select(&MODEL[..]), place: Index, byte: u8) {
        let (copy, mut bytes) = (copy(), fs::read(fixture("weeds_1").join(file)).unwrap());
        *place.get_mut(&mut bytes) = byte;
        fs::write(copy.path().join(file), bytes).unwrap();
        exercise(Fit::load(copy.path()));
    }
}
