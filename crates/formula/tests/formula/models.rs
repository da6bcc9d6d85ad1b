//! The models that formulas declare: their names, their sums and their notes.

use crate::{build, graph, mean, prior_draw, table};
use arboleda_formula::Likelihood::{
    self, Bernoulli, Categorical, NegativeBinomial, Normal, Poisson,
};
use arboleda_formula::Regression;
use arboleda_model::{Categories, ColumnKind, Data, Graph, Posterior};

/// Columns of the rows that have a `y`.
const AGE: [f64; 5] = [31.0, 45.0, 28.0, 64.0, 37.0];
const WEEKS: [f64; 5] = [2.0, 4.0, 8.0, 2.0, 4.0];

fn names(graph: &Graph) -> Vec<&str> {
    let reported = graph.variables().iter().filter(|variable| variable.is_reported());
    reported.map(|variable| variable.name()).collect()
}

fn predictors<'g>(graph: &'g Graph, bart: &str) -> Vec<&'g str> {
    let predictors = graph.variable(bart).unwrap().bart().unwrap().predictors();
    predictors.iter().map(|predictor| predictor.input(graph).name()).collect()
}

#[track_caller]
fn assert_rows(found: &[f64], expected: impl Fn(usize) -> f64) {
    for (row, found) in found.iter().enumerate() {
        let expected = expected(row);
        assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{row}: {found} != {expected}");
    }
}

#[test]
fn the_parts_of_a_parameter_are_named_after_it() {
    let formulas = ["y ~ bart(age) + weeks + (1 | patient)", "alpha ~ ward"];
    let expected =
        "mu_bart mu_weeks mu_patient_sd mu_patient mu alpha_ward alpha_intercept alpha y";
    assert_eq!(names(&graph(&formulas, NegativeBinomial)).join(" "), expected);
}

#[test]
fn every_family_has_its_parameters() {
    let parameters =
        ["sigma", "sigma nu", "sigma", "", "alpha", "alpha", "psi", "psi alpha", "", "", "", ""];
    for (family, parameters) in Likelihood::ALL.into_iter().zip(parameters) {
        assert_eq!(family.name().parse::<Likelihood>().unwrap(), family);
        let left = match family {
            Bernoulli | Categorical => "cured",
            Likelihood::Ordinal => "ordered(cured, no, yes)",
            Likelihood::Binomial => "y | trials(age)",
            _ => "weeks",
        };
        let graph = graph(&[&format!("{left} ~ bart(gap)")], family);
        let names = names(&graph);
        assert_eq!(names[..2], ["mu_bart", "mu"]);
        assert_eq!(names[2..names.len() - 1].join(" "), parameters, "{family}");
    }
}

#[test]
fn coefficients_are_in_the_units_of_their_columns() {
    let graph = graph(&["y ~ age + I(weeks^2 / 10) + ward + offset(log(weeks))"], Poisson);
    let names = ["mu", "mu_intercept", "mu_age", "mu_I(weeks^2 / 10)", "mu_ward"];
    let [mu, intercept, age, square, ward] = prior_draw(&graph, names, 1);
    // East is the reference, and west is only in the row that is left out.
    let ward = [ward[0], ward[1], ward[1], 0.0, ward[0]];
    assert_rows(&mu, |i| {
        let sum = intercept[0] + age[0] * AGE[i] + square[0] * WEEKS[i].powi(2) / 10.0 + ward[i];
        WEEKS[i] * sum.exp()
    });
}

#[test]
fn beside_trees_a_column_is_measured_from_its_mean() {
    let graph = graph(&["y ~ bart(gap) + age + (1 | patient)"], Normal);
    let [mu, trees, age, patient] =
        prior_draw(&graph, ["mu", "mu_bart", "mu_age", "mu_patient"], 1);
    assert_rows(&mu, |i| trees[i] + age[0] * (AGE[i] - mean(&AGE)) + patient[[0, 0, 1, 2, 2][i]]);
}

#[test]
fn without_an_intercept_the_first_category_has_every_level() {
    for formula in ["y ~ 0 + age + ward", "y ~ age + ward - 1"] {
        let [mu, age, ward] =
            prior_draw(&graph(&[formula], Normal), ["mu", "mu_age", "mu_ward"], 1);
        assert_rows(&mu, |i| age[0] * AGE[i] + ward[[1, 2, 2, 0, 1][i]]);
    }
}

#[test]
fn classes_are_measured_against_the_first() {
    let graph = graph(&["cured ~ age"], Categorical);
    let [mu, intercept, age] = prior_draw(&graph, ["mu", "mu_yes_intercept", "mu_yes_age"], 1);
    let ages = [31.0, 45.0, 52.0, 28.0, 64.0, 37.0];
    assert_rows(&mu[6..], |i| mu[i] * (intercept[0] + age[0] * ages[i]).exp());
}

#[test]
fn the_sampler_can_move_every_coefficient_with_the_trees() {
    let formula = "y ~ age + bart(gap) + ward + log(weeks) + (1 | patient) + offset(log(weeks))";
    // One variable holds the coefficients of all linear terms, and another the groups.
    assert_eq!(Posterior::new(&graph(&[formula], Poisson)).forests()[0].linear_terms(), 2);
}

#[test]
fn a_dot_is_what_its_formula_does_not_name() {
    let formulas = [
        "y ~ bart(. - same, factor(gap)) + offset(weeks) + (1 | patient) - cured",
        "sigma ~ bart(.)",
    ];
    let graph = graph(&formulas, Normal);
    assert_eq!(predictors(&graph, "mu_bart"), ["age", "dose (mg)", "ward", "gap"]);
    assert_eq!(predictors(&graph, "sigma_bart").len(), 8);
    let gap = graph.inputs().iter().filter(|input| input.name() == "gap").map(|input| input.kind());
    assert_eq!(gap.collect::<Vec<_>>(), [ColumnKind::Categories, ColumnKind::Numbers]);
}

#[test]
fn a_dot_leaves_out_the_columns_that_have_another_role() {
    let rest = "- same - gap - cured - `dose (mg)`";
    let trees = graph(&[&format!("y ~ bart(.) + age {rest} + offset(log(weeks))")], Poisson);
    assert_eq!(predictors(&trees, "mu_bart"), ["ward", "patient"]);

    let groups = "(1 | patient) + (1 | patient)";
    let linear =
        graph(&[&format!("y ~ . {rest} + bart(ward) + offset(weeks) + {groups}")], Poisson);
    assert!(linear.variable("mu_age").is_ok() && linear.variable("mu_patient_sd").is_ok());
    assert!(linear.variable("mu_ward").is_err() && linear.variable("mu_weeks").is_err());
}

#[test]
fn settings_reach_the_trees() {
    let settings = "m=7, alpha=0.5, beta=3, split_prior=[1, 0], center=-2, spread=4, leaf_sd=0.1";
    let graph = graph(&[&format!("y ~ bart(AGE, `dose (mg)`, {settings}) + bart(ward)")], Poisson);
    assert!(graph.to_string().contains(&format!("BART(AGE, dose (mg), {settings})")), "{graph}");
    assert_eq!(predictors(&graph, "mu_bart2"), ["ward"]);
}

#[test]
fn notes_say_which_rows_are_left_out_and_which_label_is_one() {
    let notes = |formula, family| build(&[formula], family, &[]).unwrap().notes;
    assert_eq!(notes("y ~ age", Poisson), ["1 row with a missing `y` is left out: row 3"]);
    assert!(notes("cured ~ age", Bernoulli)[0].contains("`cured` is \"yes\" (1)"));
    assert!(notes("same ~ age", Normal)[0].contains("the same in every row"));
    assert!(notes("weeks ~ bart(gap)", Poisson)[0].starts_with("`gap` is missing in 1 of 6 rows"));
    assert!(notes("weeks ~ bart(age, ward)", Poisson).is_empty());
}

#[test]
fn a_label_typed_in_two_ways_gets_a_note() {
    for other in ["NEW YORK", "New York.", "New  York", "Ｎｅｗ York"] {
        let table = table(&format!("y,city\n1,New York\n2,Lima\n3,{other}\n"));
        let built = Regression::new("y ~ (1 | city)", Poisson).unwrap().build(&table).unwrap();
        assert!(built.notes[0].contains(other), "{:?}", built.notes);
    }
}

#[test]
fn columns_may_have_the_names_of_parameters_and_axes() {
    let table = table("sigma,mu,row,chain,output\n1,2,a,x,p\n2,4,b,y,q\n4,5,a,y,q\n");
    for (formula, family) in [
        ("sigma ~ bart(mu, output) + row + (1 | chain)", Normal),
        ("mu ~ sigma + chain + (1 | row)", Poisson),
        ("output ~ bart(mu, row) + sigma", Categorical),
        ("row ~ bart(output) + sigma", Categorical),
        ("row ~ output + sigma", Categorical),
    ] {
        let built = Regression::new(formula, family).unwrap().build(&table);
        let graph = built.unwrap_or_else(|error| panic!("{error}")).model.graph().unwrap();
        assert_eq!(prior_draw(&graph, ["mu"], 1)[0].len() % 3, 0);
    }
}

#[test]
fn a_new_level_of_a_linear_term_is_refused_by_name_and_row() {
    let new = Data::new().with("ward", Categories::from_labels(["north", "attic"]));
    let error = graph(&["y ~ ward"], Poisson).with_rows(&new).unwrap_err().to_string();
    assert!(error.contains("`ward` is `attic` in row 2"), "{error}");
}

/// Terms that are constant within groups are sampled with the groups, which must not show.
#[test]
fn a_term_of_whole_groups_may_take_any_value_in_new_rows() {
    let table = table("y,dose,arm,patient\n1,2,a,p\n2,2,a,p\n4,5,b,q\n3,5,b,q\n9,6,a,r\n");
    let regression = Regression::new("y ~ dose + arm + (1 | patient)", Normal).unwrap();
    let graph = regression.build(&table).unwrap().model.graph().unwrap();
    let new = (Data::new().with("dose", [7.0, 1.0]))
        .with("arm", Categories::from_labels(["b", "a"]))
        .with("patient", Categories::from_labels(["p", "new"]));
    let names = ["mu", "mu_intercept", "mu_dose", "mu_arm", "mu_patient"];
    let [mu, intercept, dose, arm, patient] = prior_draw(&graph.with_rows(&new).unwrap(), names, 1);
    let sums = [7.0 * dose[0] + arm[0] + patient[0], dose[0] + patient[3]];
    assert_rows(&mu, |i| intercept[0] + sums[i]);
}

#[test]
fn the_reference_level_is_printed_and_too_many_labels_are_listed() {
    let description = build(&["y ~ ward"], Poisson, &[]).unwrap().description;
    assert!(description.contains("ward (3, reference \"east\")"), "{description}");
    let error = build(&["ward ~ age"], Bernoulli, &[]).unwrap_err().to_string();
    assert!(error.contains(r#"("east", "north", "south", "west")"#), "{error}");
}
