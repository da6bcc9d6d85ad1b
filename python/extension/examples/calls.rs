//! The Rust side of `benches/speed.py`, in whose folder it runs. For each line of input it makes that
//! call once, and prints its seconds.

use arboleda::prelude::*;
use arboleda::{Destination, Folds, Order, Quantity};
use std::hint::black_box;
use std::time::Instant;

fn main() -> anyhow::Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [formula, column] = &arguments[..] else { anyhow::bail!("give a formula and a column") };
    let (table, new, one) =
        (Table::read("table.csv")?, Table::read("new.csv")?, Table::read("one.csv")?);
    let fit = Fit::load("fit")?;
    let other = Fit::load("other").ok();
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
            "summary" => drop(black_box(Fit::load("fit")?.summary().to_string())),
            "predict-one" => predict(&one)?,
            "predict" => predict(&new)?,
            "score" => drop(black_box(fit.score(&new)?)),
            "effect" => drop(black_box(fit.effect(&Contrast::new(column))?)),
            "pdp" => drop(black_box(fit.partial_dependence()?)),
            "ice" => drop(black_box(fit.ice(Rows::Sample(1000))?)),
            "shapley" => drop(black_box(fit.shapley(Rows::Chosen(vec![0]))?)),
            "shapley-all" => drop(black_box(fit.shapley(Rows::All)?)),
            "importance" => drop(black_box(fit.importance(Order::Count)?)),
            "interactions" => drop(black_box(fit.interactions()?)),
            "compare" => drop(black_box(Fit::compare([("fit", &fit), ("copy", &fit)])?)),
            "report" => fit.save_report("report.html", "Report")?,
            "cv" => drop(black_box(fit.cross_validate(&Folds::new(2))?)),
            "extend" => drop(black_box(fit.extend(100)?.verdict().is_sound())),
            "merge" => drop(black_box(Fit::merge([fit.clone()].into_iter().chain(other.clone()))?)),
            "export" => drop(fit.save(Destination::new("exported").keep_rows(true))?),
            _ => anyhow::bail!("there is no call named {call}"),
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
