//! A model prints as the equations that declared it.

use crate::*;
use arboleda_model::families::*;
use arboleda_model::{Bart, Expr};

#[test]
fn a_model_has_a_line_for_each_variable() {
    let (model, x) = (Model::new(), counting(3).with("kind", letters("aba")));
    let alpha = model.random("alpha", Exponential::new(1)).unwrap();
    let f = model.bart("f", Bart::new(&x).trees(20).center(1.23456).spread(2.0)).unwrap();
    let site = model.groups("site", letters("nns")).unwrap();
    let u = model.random("u", Normal::new(0, 0.5).over(site.dim())).unwrap();
    let mu = model.deterministic("mu", (f + u.at(site)).exp()).unwrap();
    model.observe("y", NegativeBinomial::new(mu, alpha), [1.0, 0.0, 4.0]).unwrap();
    let expected = [
        "alpha ~ Exponential(rate=1)",
        "    f ~ BART(x, factor(kind), m=20, alpha=0.95, beta=2, center=1.235, spread=2)  [row: 3]",
        "    u ~ Normal(mu=0, sigma=0.5)  [site: 2]",
        "   mu = exp(f + u[site])  [row: 3]",
        "    y ~ NegativeBinomial(mu=mu, alpha=alpha), observed  [row: 3]",
    ];
    assert_eq!(model.to_string(), expected.join("\n"));
}

#[test]
fn expressions_have_only_the_brackets_that_they_need() {
    type Expression = for<'m> fn(Expr<'m>, Expr<'m>) -> Expr<'m>;
    let table: [(Expression, &str); 8] = [
        (|a, b| a + b * 2, "a + b * 2"),
        (|a, b| (a + b) * 2, "(a + b) * 2"),
        (|a, b| a - b - 1, "a - b - 1"),
        (|a, b| a - (b - 1), "a - (b - 1)"),
        (|a, b| a / (b * b), "a / (b * b)"),
        (|a, b| -(a + b).sqrt(), "-sqrt(a + b)"),
        (|a, b| -(a + b), "-(a + b)"),
        (|a, b| (a * b).row(1), "(a * b)[1]"),
    ];
    for (expression, expected) in table {
        let model = Model::new();
        let [a, b] = ["a", "b"].map(|name| model.random(name, Normal::new(0, 1).shape(2)).unwrap());
        model.deterministic("c", expression(a, b)).unwrap();
        let text = model.to_string();
        let definition = text.split_once("c = ").unwrap().1.split("  ").next();
        assert_eq!(definition, Some(expected));
    }
}

#[test]
fn an_expression_that_doubles_many_times_is_cut_short() {
    let model = Model::new();
    let a = model.random("a", Normal::new(0, 1)).unwrap();
    model.deterministic("b", (0..60).fold(a, |a, _| a + a)).unwrap();
    let text = model.to_string();
    assert!(text.len() < 5000 && text.contains("..."), "{text}");
}
