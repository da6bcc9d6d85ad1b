//! Importance and interactions against walks of the trees, one row at a time.

use arboleda_diagnostics::{Explainer, Order};
use arboleda_model::{Bart, Bins, Data, Draw, Forest, Hyperparameters, Model, Node, Rule, Test};
use ndarray::{Array1, Array2};

use crate::forests::{Fixture, ROWS, assert_summarises};

/// One output of the variable `f`.
struct Trees<'a> {
    draws: &'a [Draw],
    names: Vec<&'a str>,
    bins: Bins,
    forest: usize,
    place: usize,
}

impl<'a> Trees<'a> {
    fn new(fixture: &'a Fixture, output: usize) -> Self {
        let (graph, draws) = (&fixture.graph, &fixture.draws);
        let bart = graph.variable("f").unwrap().bart().unwrap();
        let names =
            bart.predictors().iter().map(|predictor| predictor.input(graph).name()).collect();
        let (forest, place) = if bart.forests() > 1 { (output, 0) } else { (0, output) };
        Self { draws, names, bins: Bins::new(graph, bart), forest, place }
    }

    /// The value for every row of the subtree that `nodes` starts with, which `reach` it in training.
    fn subtree(
        &self,
        nodes: &mut dyn Iterator<Item = Node<'_, Rule>>,
        reach: &[usize],
        kept: &[&str],
    ) -> Array1<f64> {
        let rule = match nodes.next().unwrap() {
            Node::Leaf(values) => return Array1::from_elem(ROWS, values[self.place]),
            Node::Split(rule) => rule,
        };
        let column = rule.column as usize;
        let goes_left = |row: usize| rule.sends_left(self.bins.column(column)[row]);
        let sides: (Vec<usize>, Vec<usize>) = reach.iter().partition(|&&row| goes_left(row));
        let (left, right) =
            (self.subtree(nodes, &sides.0, kept), self.subtree(nodes, &sides.1, kept));
        if kept.contains(&self.names[column]) {
            return Array1::from_shape_fn(ROWS, |row| {
                if goes_left(row) { left[row] } else { right[row] }
            });
        }
        let share = if reach.is_empty() { 0.5 } else { sides.0.len() as f64 / reach.len() as f64 };
        share * left + (1.0 - share) * right
    }

    fn pruned(&self, draw: usize, kept: &[&str]) -> Array1<f64> {
        let rows: Vec<usize> = (0..ROWS).collect();
        let trees = self.draws[draw].forests[self.forest].hard.as_ref().unwrap().iter();
        trees.fold(Array1::zeros(ROWS), |sum, tree| {
            sum + self.subtree(&mut tree.nodes(), &rows, kept)
        })
    }

    fn r2(&self, kept: &[&str]) -> Vec<f64> {
        let count = self.draws.len();
        let r2 = |draw: usize| {
            let pair =
                [self.pruned(draw, kept), self.pruned((draw + count / 2) % count, &self.names)];
            let [a, b] = pair.map(|values| &values - values.mean().unwrap());
            if a.dot(&a) < 1e-18 { 0.0 } else { a.dot(&b).powi(2) / a.dot(&a) / b.dot(&b) }
        };
        (0..count).map(r2).collect()
    }
}

#[test]
fn both_orders_give_the_r2_of_trees_pruned_by_hand() {
    for (fixture, output) in [
        (Fixture::two_outputs(false), 1),
        (Fixture::two_outputs(true), 1),
        (Fixture::two_variables(), 0),
    ] {
        let trees = Trees::new(&fixture, output);
        for order in [Order::Count, Order::Backward] {
            let found = fixture.explainer().importance(order).unwrap().remove(output);
            let columns: Vec<&str> = found.steps.iter().map(|step| step.column.as_str()).collect();
            assert_summarises(found.reference, &trees.r2(&trees.names));
            for (last, step) in found.steps.iter().enumerate() {
                assert_summarises(step.r2, &trees.r2(&columns[..=last]));
            }
            if order == Order::Count {
                assert!(found.steps.is_sorted_by(|a, b| a.inclusion.mean >= b.inclusion.mean));
                continue;
            }
            for last in 1..columns.len() {
                let without = |dropped: usize| {
                    let mut kept = columns[..=last].to_vec();
                    kept.remove(dropped);
                    trees.r2(&kept).iter().sum::<f64>()
                };
                assert!((0..last).all(|other| without(other) <= without(last)));
            }
        }
    }
}

/// pymc-bart 86.
#[test]
fn each_variable_has_its_own_shares_of_splits() {
    let fixture = Fixture::two_variables();
    let [f, g] = &fixture.explainer().inclusion().unwrap()[..] else {
        panic!("there are two variables");
    };
    assert_eq!((&*f.output, f.shares.len(), &*g.output, g.shares.len()), ("f", 3, "g", 2));
    let share_of_flag = |draw: &Draw| {
        let splits = draw.forests[1].splits();
        splits[0] as f64 / (splits[0] + splits[1]) as f64
    };
    let (_, found) = g.shares.iter().find(|(name, _)| name == "flag").unwrap();
    assert_summarises(*found, &fixture.draws.iter().map(share_of_flag).collect::<Vec<_>>());
}

#[test]
fn an_interaction_is_what_a_pair_adds_to_its_two_partial_dependences() {
    let fixture = Fixture::counts();
    let found = fixture.explainer().interactions().unwrap().remove(0);
    assert!(found.pairs.is_sorted_by(|a, b| a.strength.mean >= b.strength.mean));
    assert!(found.pairs.iter().all(|pair| !pair.columns.contains(&"constant".into())));

    let inputs = fixture.graph.inputs();
    let value = |name: &str, row: usize| {
        inputs.iter().find(|input| input.name() == name).unwrap().values()[row]
    };
    let mut excess = Array2::zeros((fixture.draws.len(), ROWS));
    for row in 0..ROWS {
        let both = ["colour", "gaps"].map(|name| (name, value(name, row)));
        let average =
            |settings| fixture.predict("f", settings).mean_axis(ndarray::Axis(1)).unwrap();
        excess
            .column_mut(row)
            .assign(&(average(&both[..]) - average(&both[..1]) - average(&both[1..])));
    }
    let pair = found.pairs.iter().find(|pair| pair.columns == ["colour", "gaps"]).unwrap();
    assert_summarises(pair.strength, &excess.std_axis(ndarray::Axis(1), 0.0).to_vec());
}

#[test]
fn a_search_on_some_rows_finds_the_order_and_the_curve_has_all_rows() {
    // The first 3,000 rows alone would put `early` first.
    let column =
        |value: fn(usize) -> bool| (0..6000).map(|row| f64::from(value(row))).collect::<Vec<_>>();
    let x = Data::new()
        .with("early", column(|row| row < 3000 && row % 2 == 0))
        .with("late", column(|row| row >= 3000 && row % 2 == 1));
    let model = Model::new();
    model.bart("f", Bart::new(&x).trees(2).center(0.0).spread(1.0)).unwrap();
    let mut trees = arboleda_model::Trees::new(Hyperparameters {
        leaf_sd: vec![1.0],
        split_probabilities: vec![0.5; 2],
        beta: None,
        concentration: None,
    });
    for (column, step) in [(0, 1.0), (1, 2.0)] {
        let rule = Rule { column, missing_left: false, test: Test::Below(1) };
        trees.push(&[Some(rule), None, None], &[0.0, step]);
    }
    let (graph, draw) = (
        model.graph().unwrap(),
        Draw { parameters: vec![], forests: vec![Forest { hard: Some(trees), smooth: None }] },
    );

    let found = Explainer::new(&graph, [&draw; 2]).unwrap().importance(Order::Backward).unwrap();
    let best = &found[0].steps[0];
    // Each column is 1 in a quarter of the rows, and never both: their covariance is -1/16.
    assert_eq!(best.column, "late");
    approx::assert_relative_eq!(best.r2.mean, 25.0 / 33.0, epsilon = 1e-12);
}
