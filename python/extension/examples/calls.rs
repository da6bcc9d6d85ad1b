//! The Rust side of `benches/python.py`. For each line of input it makes that call once, and prints its seconds.

use arboleda::prelude::*;
use arboleda::{Order, Quantity};
use std::hint::black_box;
use std::time::Instant;

fn main() -> anyhow::Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [file, formula, folder] = &arguments[..] else {
        anyhow::bail!("give a table, a formula and its fit")
    };
    let (table, fit) = (Table::read(file)?, Fit::load(folder)?);
    let [first, many] = [1, 2000].map(|rows| table.filter(|row| row < rows));
    let predict = |rows: &Table| {
        fit.predict(rows)?
            .bands_of([Quantity::Mean("y"), Quantity::Value("y")])
            .map(|bands| drop(black_box(bands)))
    };
    for call in std::io::stdin().lines() {
        let (call, start) = (call?, Instant::now());
        match call.as_str() {
            "fit" => {
                let model = Regression::new(formula, Likelihood::Normal)?.build(&table)?.model;
                let again = sample(&model, fit.settings().clone())?;
                black_box((again.verdict().is_sound(), again.model_check()?));
            }
            "load" => drop(black_box(Fit::load(folder)?.verdict().to_string())),
            "predict one" => predict(&first)?,
            "predict" => predict(&many)?,
            "score" => drop(black_box(fit.score(&many)?)),
            "effect" => drop(black_box(fit.effect(&Contrast::new("x0").draws(200))?)),
            "pdp" => {
                drop(black_box(fit.explainer()?.columns(["x0"]).draws(200).partial_dependence()?))
            }
            "shapley" => drop(black_box(fit.shapley(Rows::Chosen(vec![0]))?)),
            "importance" => drop(black_box(fit.importance(Order::Count)?)),
            _ => anyhow::bail!("there is no call named {call}"),
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
