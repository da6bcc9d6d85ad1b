//! Replicated data for predictive checks.

use arboleda_diagnostics::{Error, PredictiveCheck, Support};
use arboleda_model::Categories;
use arboleda_model::families::{Bernoulli, Categorical, Normal};

use crate::forests::{Fixture, ROWS, deep};

#[test]
fn each_replicate_scatters_around_its_own_draw() {
    let fixture = Fixture::counts();
    let check = PredictiveCheck::new(&fixture.graph, &fixture.draws, "y").unwrap();
    assert_eq!((&check.support, check.observed[8]), (&Support::Counts, 3.0));
    for (replicate, mu) in
        check.replicates.outer_iter().zip(fixture.predict("mu", &[]).outer_iter())
    {
        assert!((replicate.sum() - mu.sum()).abs() < 5.0 * mu.sum().sqrt());
    }
    let refusal = PredictiveCheck::new(&fixture.graph, &fixture.draws, "mu");
    assert!(matches!(refusal, Err(Error::NotObserved { .. })));
}

#[test]
fn classes_keep_their_labels() {
    let fixture = Fixture::new(|model, data| {
        let f = model.bart("f", deep(data).shape(2))?;
        let answers = Categories::from_labels((0..ROWS).map(|row| ["yes", "no"][row % 2]));
        model.observe("answer", Categorical::new(f.softmax()), answers)?;
        model.observe("hit", Bernoulli::new(f.row(0).sigmoid()), vec![0.0; ROWS])?;
        model.observe("size", Normal::new(f.row(1), 1.0), vec![0.0; ROWS])
    });
    let support =
        |name| PredictiveCheck::new(&fixture.graph, &fixture.draws, name).unwrap().support;
    assert_eq!(support("answer"), Support::Classes(vec!["yes".into(), "no".into()]));
    assert_eq!(support("hit"), Support::Classes(vec!["0".into(), "1".into()]));
    assert_eq!(support("size"), Support::Numbers);
}
