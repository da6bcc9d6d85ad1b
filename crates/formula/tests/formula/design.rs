//! Linear formulas as matrices.

use crate::{CLINIC, table};
use arboleda_formula::{Design, Likelihood, Regression};

#[test]
fn a_category_has_an_indicator_for_each_level_but_its_first() {
    let design = Design::new("y ~ age + ward + log2(weeks)", &table(CLINIC)).unwrap();
    assert_eq!(design.terms, ["age", "ward[north]", "ward[south]", "log2(weeks)"]);
    assert_eq!(design.y, [3.0, 0.0, 5.0, 1.0, 2.0]);
    assert_eq!(design.x.row(0).to_vec(), [31.0, 1.0, 0.0, 1.0]);
    assert_eq!(design.x.row(3).to_vec(), [64.0, 0.0, 0.0, 1.0]);
    assert_eq!(design.notes.len(), 1);
}

#[test]
fn other_terms_are_refused() {
    for formula in ["y ~ bart(age)", "y ~ (1 | patient)", "y ~ offset(age)", "y ~ 0 + age"] {
        let error = Design::new(formula, &table(CLINIC)).unwrap_err();
        assert!(error.to_string().starts_with("least squares"), "{error}");
    }
}

const POINTS: &str =
    "rownames,y,x,z,g\n1,1,-2,5,a\n2,4,-1,3,b\n3,2,0.5,4,a\n4,8,1,1,b\n5,3,1.5,9,b\n6,5,-1.5,2,a\n";

#[test]
fn terms_are_added_and_removed_from_left_to_right() {
    for (right, terms) in [
        (".", "x z g[b]"),
        (". - z + I(x^2)", "x g[b] I(x^2)"),
        ("x + . - x - g", "z"),
        ("z + .", "z x g[b]"),
        (". - x + x", "z g[b] x"),
        ("-x + . - y", "x z g[b]"),
        (". + . + X", "X z g[b]"),
        ("x + z - x", "z"),
        ("g + factor(g) + I(x^2) + I(x ^ 2)", "g[b] I(x^2)"),
        ("x + log(z) - log(z)", "x"),
        ("0 + x + 1", "x"),
    ] {
        let design = Design::new(&format!("y ~ {right}"), &table(POINTS)).unwrap();
        assert_eq!(design.terms.join(" "), terms, "{right}");
    }
}

#[test]
fn any_whole_power_takes_a_negative_base() {
    for exponent in [0, 1, 2, 7, 17, 18, 101, -3, -18] {
        let design = Design::new(&format!("y ~ I(z + x^{exponent})"), &table(POINTS)).unwrap();
        let points = [(-2.0_f64, 5.0), (-1.0, 3.0), (0.5, 4.0)];
        for (found, (x, z)) in design.x.column(0).iter().zip(points) {
            assert_eq!(*found, z + x.powi(exponent), "{x}^{exponent}");
        }
    }
}

#[test]
fn the_notes_are_those_of_a_regression() {
    let table = table("y,g\n1,Oslo\nNA,Lima\n1,oslo\n1,Lima\n1,Lima\n");
    let notes = Design::new("y ~ g", &table).unwrap().notes;
    let regression = Regression::new("y ~ g", Likelihood::Normal).unwrap();
    assert_eq!(notes, regression.build(&table).unwrap().notes);
    assert!(notes.len() >= 3, "{notes:?}");
}
