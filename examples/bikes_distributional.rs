//! Bikes rented per hour, with trees for both the mean and the dispersion.

use arboleda::prelude::*;

fn main() -> arboleda::Result<()> {
    let bikes = Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/bikes.csv"))?;
    let x = bikes.select(["hour", "temperature", "humidity", "weekday"])?;

    let model = Model::new();
    let f = model.bart("f", Bart::new(&x).trees(50).shape(2).separate_trees(true))?;
    let mu = model.deterministic("mu", f.row(0).exp())?;
    let alpha = model.deterministic("alpha", f.row(1).exp())?;
    model.observe("y", NegativeBinomial::new(mu, alpha), bikes.column("count")?)?;

    let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
    fit.save("out/bikes_distributional")?;
    println!("{model}\n\n{}\n\n{}", fit.summary(), fit.verdict());

    fit.partial_dependence()?.plot()?.save("out/pictures/bikes_distributional.png")?;
    println!("\nThe picture is out/pictures/bikes_distributional.png.");
    Ok(())
}
