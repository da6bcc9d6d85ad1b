//! Each fault is an error that names the variable, the row where there is one, and what is allowed.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Distribution, Error, Expr};
use ndarray::{Array2, array};

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("accepted: {expected}")).to_string();
    assert!(message.contains(expected), "\"{message}\" lacks \"{expected}\"");
}

fn vector<'m>(model: &'m Model, name: &str, len: usize) -> Expr<'m> {
    model.random(name, Normal::new(0, 1).shape(len)).unwrap()
}

#[test]
fn responses_that_their_family_cannot_produce() {
    let count = "a whole number from 0 to 9e15";
    #[rustfmt::skip]
    let table: [(Distribution<'_>, f64, &str, &str); 14] = [
        (Poisson::new(2), -1.0, "-1", count),
        (Poisson::new(2), 2.5, "2.5", count),
        (Poisson::new(2), NAN, "missing (NaN)", count),
        (NegativeBinomial::new(2, 1), INFINITY, "inf", count),
        (ZeroInflatedPoisson::new(0.5, 1), -3.0, "-3", count),
        (Normal::new(0, 1), NAN, "missing (NaN)", "a finite number under Normal"),
        (StudentT::new(3, 0, 1), -INFINITY, "-inf", "a finite number"),
        (Bernoulli::new(0.5), 2.0, "2", "0 or 1"),
        (Binomial::new(4, 0.5), 5.0, "5", "at most 4"),
        (Gamma::new(1, 1), 0.0, "0", "a finite number above 0"),
        (LogNormal::new(0, 1), -1.0, "-1", "a finite number above 0"),
        (HalfNormal::new(1), -0.1, "-0.1", "a finite number, 0 or more"),
        (Uniform::new(0, 2), -1.0, "-1", "at least 0"),
        (Uniform::new(0, 2), 3.0, "3", "at most 2"),
    ];
    for (distribution, value, shown, allowed) in table {
        let result = Model::new().observe("y", distribution, [1.0, 1.0, value, 1.0]);
        assert_refused(result, &format!("`y` is {shown} in row 3, but must be {allowed}"));
    }
}

#[test]
fn responses_of_the_wrong_kind_or_class() {
    let (model, x) = (Model::new(), counting(3));
    let p = model.bart("f", Bart::new(&x).outputs(["a", "b"])).unwrap().softmax();
    let classes = || Categorical::new(p);
    assert_refused(model.observe("y", classes(), [0.0, 2.0, 1.0]), "row 2, but must be at most 1");
    assert_refused(
        model.observe("y", classes(), letters("abc")),
        "`y` is `c` in row 3, but must be one of a, b",
    );
    assert_refused(model.observe("y", classes(), letters("a?b")), "missing (NaN) in row 2");
    assert_refused(model.observe("y", Categorical::new(0.5), [0.0]), "a first axis of classes");
    assert_refused(model.observe("y", Poisson::new(1), letters("ab")), "`y` holds categories");
}

#[test]
fn parameters_out_of_range() {
    let model = Model::new();
    let scales = model.data("scales", [1.0, 0.0]).unwrap();
    let free = model.random("free", Exponential::new(1)).unwrap();
    #[rustfmt::skip]
    let table = [
        (Normal::new(0, -1), "sigma of `y` is -1, but must be a finite number above 0"),
        (Normal::new(NAN, 1), "mu of `y` is NaN, but must be a finite number"),
        (Normal::new(0, scales), "sigma of `y` is 0 in row 2"),
        (Normal::new(free * INFINITY, 1), "a constant of `y` is inf"),
        (Normal::new(free + scales.log(), 1), "`log(scales)` is -inf in row 2"),
        (Bernoulli::new(1.5), "p of `y` is 1.5, but must be from 0 to 1"),
        (AsymmetricLaplace::new(0, 1, 1), "quantile of `y` is 1, but must be strictly between"),
        (Binomial::new(2.5, 0.5), "trials of `y` is 2.5, but must be a whole number"),
        (Binomial::new(free, 0.5), "trials of `y` is random, but must be data or a number"),
        (Uniform::new(0.5, scales), "upper of `y` is 0 in row 2, but must be above lower (0.5)"),
    ];
    for (distribution, expected) in table {
        assert_refused(model.observe("y", distribution, [1.0, 1.0]), expected);
    }
}

#[test]
fn shapes_that_do_not_fit() {
    let model = Model::new();
    let (two, three) = (vector(&model, "two", 2), vector(&model, "three", 3));
    let design = model.data("design", Array2::zeros((4, 3))).unwrap();
    let groups = model.groups("g", letters("abca")).unwrap();
    #[rustfmt::skip]
    let table = [
        ((two + three).exp() * 2, "[two_dim_0: 2] and [three_dim_0: 3] do not broadcast"),
        (design.dot(two), "dot needs a vector [design_column: 3], not [two_dim_0: 2]"),
        (two.dot(two), "dot needs a matrix on its left"),
        (two.row(2), "row(2) needs a first axis longer than 2"),
        (two.sum_axis(1), "the sum needs an array with an axis 1"),
        (two.sum().softmax(), "softmax needs an array"),
        (two.at(groups), "indexing by group needs the groups' own axis [g: 3]"),
        (two + Expr::from(1).sum(), "a plain number is used where an array is needed"),
    ];
    for (expression, problem) in table {
        let expected = format!("shapes do not fit in `z`: {problem}");
        assert_refused(model.deterministic("z", expression), &expected);
    }
    let normal = || Normal::new(two, 1);
    assert_refused(model.observe("y", normal(), [0.0; 4]), "`y`: [two_dim_0: 2] and [row: 4]");
    assert_refused(model.observe("y", normal(), [0.0]), "its parameters are [two_dim_0: 2]");
    assert_refused(model.random("z", normal().shape(3)), "shapes do not fit in `z`");
    assert_refused(model.random("z", normal().over("h")), "no dimension named `h`");
    assert_refused(model.random("z", Normal::new(0, 1).over("g").over("g")), "repeats an axis");
    assert_refused(model.random("z", Normal::new(0, 1).shape(usize::MAX)), "past the limit");
    assert_refused(model.data_over("z", "g", [0.0; 2]), "it has 2 rows, not [g: 3]");
    let ragged = counting(4).with("short", [0.0; 3]);
    assert_refused(model.bart("f", Bart::new(&ragged)), "`short`: it has 3 rows, not [row: 4]");
}

#[test]
fn axes_of_one_length_whose_labels_differ() {
    let model = Model::new();
    model.dimension("g", ["b", "a"]).unwrap();
    let effect = model.random("effect", Normal::new(0, 1).over("g")).unwrap();
    let groups = model.groups("g", letters("abb")).unwrap();
    assert_refused(model.deterministic("z", effect.at(groups)), "own axis [g_level: 2]");
    let other = model.random("other", Normal::new(0, 1).over(groups.dim())).unwrap();
    assert_refused(model.deterministic("z", effect + other), "match in length and labels");
}

#[test]
fn names_that_are_taken() {
    let (model, x) = (Model::new(), counting(2));
    let a = vector(&model, "a", 2);
    model.dimension("site", ["north", "south"]).unwrap();
    for name in ["a", "site", "chain", "draw"] {
        let taken = format!("the name `{name}` is already taken");
        assert_refused(model.random(name, Normal::new(0, 1)), &taken);
        assert_refused(model.deterministic(name, a), &taken);
        assert_refused(model.bart(name, Bart::new(&x)), &taken);
        assert_refused(model.observe(name, Normal::new(a, 1), [0.0; 2]), &taken);
        assert_refused(model.dimension(name, [1]), &taken);
    }
    model.data("x", [5.0, 6.0]).unwrap();
    assert_refused(model.data("x", [5.0, 7.0]), "`x` is already taken");
    assert_refused(model.bart("f", Bart::new(&x)), "`x` is already taken");
    let twice = Data::new().with("z", [0.0; 2]).with("z", [0.0; 2]);
    assert_refused(model.bart("f", Bart::new(&twice)), "`z` is already taken");
    assert_refused(model.dimension("side", ["left", "left"]), "`left` twice");
    assert_refused(model.random("", Normal::new(0, 1)), "at least one character");
}

#[test]
fn handles_from_another_model() {
    let (model, other) = (Model::new(), Model::new());
    let (own, foreign) = (vector(&model, "a", 2), vector(&other, "a", 2));
    let foreign_groups = other.groups("g", letters("ab")).unwrap();
    for mean in [foreign, foreign.exp(), own + foreign, foreign * own, own.at(foreign_groups)] {
        let expected = "`z` uses a handle from another model";
        assert_refused(model.deterministic("z", mean), expected);
        assert_refused(model.random("z", Normal::new(mean, 1)), expected);
        assert_refused(model.observe("z", Normal::new(mean, 1), [0.0; 2]), expected);
    }
}

#[test]
fn data_that_are_empty_infinite_or_missing() {
    let model = Model::new();
    let bart = |x: Data| model.bart("f", Bart::new(&x));
    assert_refused(model.observe("y", Normal::new(0, 1), [0.0; 0]), "`y` has no rows");
    assert_refused(model.data("z", [0.0; 0]), "`z` has no rows");
    assert_refused(model.groups("g", letters("")), "`g` has no rows");
    assert_refused(bart(counting(0)), "`x` has no rows");
    assert_refused(bart(Data::new()), "the number of predictors of `f` is 0");
    assert_refused(
        bart(Data::new().with("x", [NAN, INFINITY])),
        "`x` is inf in row 2, but must be finite or missing",
    );
    assert_refused(model.data("z", [0.0, NAN]), "`z` is missing (NaN) in row 2");
    assert_refused(model.data("z", array![[0.0, 0.0], [0.0, INFINITY]]), "`z` is inf in row 2");
    assert_refused(model.groups("g", letters("ab?")), "row 3, but must be a label");
    let stray = Categories { levels: vec!["a".into()], codes: vec![Some(0), Some(1)] };
    assert_refused(model.groups("g", stray), "`g` is 1 in row 2");
    assert_refused(bart(Data::new().with("x", Categories::from_labels(0..256))), "at most 255");
}

#[test]
fn bart_settings_out_of_range() {
    let x = counting(3).with("z", [1.0, 0.0, 1.0]);
    let bart = || Bart::new(&x);
    #[rustfmt::skip]
    let table = [
        (bart().trees(0), "the number of trees (m) of `f` is 0, but must be from 1 to 10000"),
        (bart().trees(usize::MAX), "from 1 to 10000"),
        (bart().alpha(1.0), "alpha of `f` is 1, but must be strictly between 0 and 1"),
        (bart().alpha(NAN), "alpha of `f` is NaN"),
        (bart().beta(-1.0), "beta of `f` is -1, but must be a finite number, 0 or more"),
        (bart().beta(INFINITY), "beta of `f` is inf"),
        (bart().beta(0.0), "trees would average over 100 leaves"),
        (bart().split_prior([1.0; 3]), "split_prior of `f` is 3, but must be 1, or 2"),
        (bart().split_prior([0.0; 2]), "split_prior of `f` is all zeros"),
        (bart().split_prior(0.0), "split_prior of `f` is all zeros"),
        (bart().split_prior([1.0, -1.0]), "split_prior of `f` is -1"),
        (bart().split_prior([1.0, NAN]), "split_prior of `f` is NaN"),
        (bart().shape(0), "(shape) of `f` is 0, but must be from 1 to 100"),
        (bart().shape(usize::MAX).center(0.0), "from 1 to 100"),
        (bart().leaf_sd(0.0), "leaf_sd of `f` is 0, but must be a number above 0"),
        (bart().spread(-2.0), "spread of `f` is -2"),
        (bart().center(INFINITY), "center of `f` is inf, but must be a number from -1e100"),
        (bart().center(1e150), "is 1e150, but must be a number from -1e100 to 1e100"),
        (bart().shape(3).center([0.0; 2]), "is 2 numbers, but must be one number, or one for each"),
        (bart().spread(Vec::new()), "spread of `f` is empty"),
    ];
    for (bart, expected) in table {
        assert_refused(Model::new().bart("f", bart), expected);
    }
}

#[test]
fn a_free_discrete_variable() {
    let result = Model::new().random("k", Poisson::new(3)).map(drop);
    assert_refused(
        result,
        "`k` is Poisson, which is discrete at least in part; a free variable must be continuous",
    );
}

#[test]
fn a_refused_declaration_leaves_the_model_as_it_was() {
    let model = Model::new();
    let a = vector(&model, "a", 2);
    let stored = || serde_json::to_string(&finish(&model)).unwrap();
    let before = stored();
    assert_refused(model.bart("f", Bart::new(&counting(5)).trees(0)), "trees");
    assert_refused(model.observe("y", Poisson::new(a), [1.0, -1.0]), "row 2");
    assert_eq!(stored(), before);
    model.observe("y", Poisson::new(a), [1.0, 1.0]).unwrap();
}
