//! The values and gradients of expressions, and the rewrites that keep far tails finite.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Distribution, Expr, Groups};
use ndarray::array;
use std::f64::consts::{E, LN_2, TAU};

/// The free variables `s = 2`, `v = [1, 4]` and `m = [[1, 2], [3, 4], [5, 6]]`, and some data.
#[derive(Clone, Copy)]
struct Operands<'m> {
    s: Expr<'m>,
    v: Expr<'m>,
    m: Expr<'m>,
    column: Expr<'m>,
    design: Expr<'m>,
    two_groups: Groups<'m>,
    three_groups: Groups<'m>,
}

const POINT: [f64; 9] = [2.0, 1.0, 4.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

fn operands(model: &Model) -> Operands<'_> {
    let wide = || Normal::new(0, 10);
    Operands {
        s: model.random("s", wide()).unwrap(),
        v: model.random("v", wide().shape(2)).unwrap(),
        m: model.random("m", wide().shape(3).shape(2)).unwrap(),
        column: model.data("column", array![[1.0], [0.0], [-1.0]]).unwrap(),
        design: (model.data("design", array![[1.0, 2.0], [0.0, -1.0], [3.0, 0.5]])).unwrap(),
        two_groups: model.groups("two", letters("abba")).unwrap(),
        three_groups: model.groups("three", letters("abcb")).unwrap(),
    }
}

#[test]
fn operations_have_their_values_and_gradients() {
    type Operation = for<'m> fn(Operands<'m>) -> Expr<'m>;
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let share = |power: i32| E.powi(power) / (1.0 + E.powi(2) + E.powi(4));
    #[rustfmt::skip]
    let table: &[(&str, Operation, &[f64])] = &[
        ("add", |o| o.v + o.s, &[3.0, 6.0]),
        ("subtract", |o| o.s - o.v, &[1.0, -2.0]),
        ("multiply", |o| o.m * o.v, &[1.0, 8.0, 3.0, 16.0, 5.0, 24.0]),
        ("divide", |o| o.m / o.v, &[1.0, 0.5, 3.0, 1.0, 5.0, 1.5]),
        ("divide by a scalar", |o| o.v / o.s, &[0.5, 2.0]),
        ("divide a scalar", |o| o.s / o.v, &[2.0, 0.5]),
        ("numbers", |o| (1.0 - o.v) * 2 + 8.0 / o.v, &[8.0, -4.0]),
        ("neutral numbers", |o| (0.0 + 1.0 * o.v - 0) / 1, &[1.0, 4.0]),
        ("one operand twice", |o| o.v * o.v - o.v, &[0.0, 12.0]),
        ("both operands stretch", |o| o.column * o.v, &[1.0, 4.0, 0.0, 0.0, -1.0, -4.0]),
        ("negate", |o| -o.v + -(-o.s), &[1.0, -2.0]),
        ("exp", |o| o.v.exp(), &[E, E.powi(4)]),
        ("log", |o| o.v.log(), &[0.0, 2.0 * LN_2]),
        ("sqrt", |o| o.v.sqrt(), &[1.0, 2.0]),
        ("sigmoid", |o| (o.v - o.s).sigmoid(), &[sigmoid(-1.0), sigmoid(2.0)]),
        ("softplus", |o| (o.v - o.s).softplus(), &[E.recip().ln_1p(), (E * E).ln_1p()]),
        ("softmax", |o| o.v.softmax(), &[sigmoid(-3.0), sigmoid(3.0)]),
        ("softmax of a matrix", |o| o.m.softmax(), &[0, 0, 2, 2, 4, 4].map(share)),
        ("sum", |o| o.m.sum(), &[21.0]),
        ("sum of a multiple", |o| (o.s * o.m).sum(), &[42.0]),
        ("sum down", |o| o.m.sum_axis(0), &[9.0, 12.0]),
        ("sum across", |o| o.m.sum_axis(1), &[3.0, 7.0, 11.0]),
        ("dot with data", |o| o.design.dot(o.v), &[9.0, -4.0, 5.0]),
        ("dot of variables", |o| o.m.dot(o.v), &[9.0, 19.0, 29.0]),
        ("row", |o| o.m.row(1), &[3.0, 4.0]),
        ("entry", |o| o.m.row(2).row(0), &[5.0]),
        ("group", |o| o.v.at(o.two_groups), &[1.0, 4.0, 4.0, 1.0]),
        ("rows by group", |o| o.m.at(o.three_groups), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 3.0, 4.0]),
        ("log of a product", |o| (o.s * o.v.exp()).log(), &[1.0 + LN_2, 4.0 + LN_2]),
        ("log of a ratio", |o| (o.s / o.v.exp()).log(), &[LN_2 - 1.0, LN_2 - 4.0]),
        ("complement", |o| 1.0 - o.m.sigmoid().row(0), &[sigmoid(-1.0), sigmoid(-2.0)]),
    ];
    for &(case, operation, expected) in table {
        let model = Model::new();
        let result = model.deterministic("result", operation(operands(&model))).unwrap();
        // The sigmoid gives each entry a different weight in the gradient.
        let score = (result * 0.3).sigmoid().sum();
        model.observe("y", Normal::new(score, 0.1), [-1.0]).unwrap();
        let graph = finish(&model);
        let found = at_parameters(&graph, Quantity::Value("result"), &POINT);
        assert_close(&found, expected, 1e-14, case);
        checked_log_density(&graph, &POINT, 0.0, case);
        // A long array takes the gradient from the registers to the machine.
        model.random("long", Normal::new(0, 1).shape(100)).unwrap();
        checked_log_density(&finish(&model), &[&POINT[..], &[0.0; 100]].concat(), 0.0, case);
    }
}

#[test]
fn conditionals_follow_the_whole_density_at_every_length() {
    for len in [2, 7, 8, 9, 16, 21, 64, 65] {
        let model = Model::new();
        let x = model.data("x", noise(len, 1)).unwrap();
        let scale = model.random("scale", HalfCauchy::new(5)).unwrap();
        let z = model.random("z", Normal::new(0, 1).over("row")).unwrap();
        let mean = (x + scale * z).sigmoid() + 0.1 * (z * z).sum().sqrt() / scale;
        model.observe("y", Normal::new(mean, x.exp()), noise(len, 2)).unwrap();
        let (graph, case) = (finish(&model), &format!("{len} rows"));
        let points = [3, 4].map(|seed| noise(1 + len, seed));
        let [a, b] = points.each_ref().map(|at| checked_log_density(&graph, at, 0.0, case));
        let posterior = Posterior::new(&graph);
        let mut evaluator = Evaluator::new(&posterior);
        let mut density = evaluator.over_parameters(&without_forests(&points[0]));
        let change = density.log_density(&points[0]) - density.log_density(&points[1]);
        assert_close(&[change], &[a - b], 1e-12, case);
    }
}

#[test]
fn links_stay_finite_where_their_inverse_overflows_or_rounds() {
    type Likelihood = for<'m> fn(Expr<'m>, Groups<'m>) -> Distribution<'m>;
    let ln_normal = -0.5 * TAU.ln();
    // The first entry of `f`, whose second is 0; the observation; its log density.
    #[rustfmt::skip]
    let table: &[(&str, Likelihood, f64, f64, f64)] = &[
        ("log link", |f, _| Poisson::new(f.row(0).exp()), -800.0, 1.0, -800.0),
        ("exposure", |f, _| Poisson::new(2.0 * f.row(0).exp()), -800.0, 1.0, LN_2 - 800.0),
        ("rate by group", |f, g| Poisson::new(f.exp().at(g).row(0)), -800.0, 1.0, -800.0),
        ("huge mean", |f, _| NegativeBinomial::new(f.row(0).exp(), 1), 800.0, 5.0, -800.0),
        ("tiny mean", |f, _| NegativeBinomial::new(f.row(0).exp(), 1), -800.0, 1.0, -800.0),
        ("unlikely one", |f, _| Bernoulli::new(f.row(0).sigmoid()), -800.0, 1.0, -800.0),
        ("unlikely zero", |f, _| Bernoulli::new(f.row(0).sigmoid()), 800.0, 0.0, -800.0),
        ("chance by group", |f, g| Bernoulli::new(f.sigmoid().at(g).row(0)), 800.0, 0.0, -800.0),
        ("binomial", |f, _| Binomial::new(3, f.row(0).sigmoid()), 800.0, 0.0, -2400.0),
        ("inflation", |f, _| ZeroInflatedPoisson::new(f.row(0).sigmoid(), 5e3), 800.0, 0.0, -800.0),
        ("softmax", |f, _| Categorical::new(f.softmax()), 800.0, 1.0, -800.0),
        ("log scale", |f, _| Normal::new(0, f.row(0).exp()), 800.0, 1.0, ln_normal - 800.0),
        ("gamma mean", |f, _| Gamma::with_mean(f.row(0).exp(), 1), 800.0, 1.0, -800.0),
    ];
    for &(case, likelihood, far, y, expected) in table {
        let model = Model::new();
        let f = model.random("f", Normal::new(0, 1e3).shape(2)).unwrap();
        let groups = model.groups("g", letters("ab")).unwrap();
        model.observe("y", likelihood(f, groups), [y]).unwrap();
        let graph = finish(&model);
        let found = at_parameters(&graph, Quantity::LogDensity("y"), &[far, 0.0]);
        assert_close(&found, &[expected], 1e-14, case);
        checked_log_density(&graph, &[far, 0.0], 0.0, case);
    }
}

#[test]
fn counts_with_repeats_sum_to_their_pointwise_densities() {
    let model = Model::new();
    let alpha = model.random("alpha", LogNormal::new(0, 1)).unwrap();
    let counts = [3.0, 0.0, 3.0, 41.0, 0.0, 3.0, 7.0];
    model.observe("y", NegativeBinomial::new(6, alpha), counts).unwrap();
    let graph = finish(&model);
    let pointwise = at_parameters(&graph, Quantity::LogDensity("y"), &[0.5]);
    let expected = pointwise.iter().sum::<f64>() - 0.125 - 0.5 * TAU.ln();
    let found = checked_log_density(&graph, &[0.5], 0.0, "counts");
    assert_close(&[found], &[expected], 1e-13, "counts");
}
