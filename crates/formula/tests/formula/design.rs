//! Linear formulas as matrices.

use crate::{CLINIC, table};
use arboleda_formula::Design;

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
