//! How many trees do the bike rentals need? Fits with four values of m, compared by PSIS-LOO.

use arboleda::prelude::*;

fn main() -> arboleda::Result<()> {
    let bikes = Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/bikes.csv"))?;
    let x = bikes.select(["hour", "temperature", "humidity", "weekday"])?;

    let mut fits = Vec::new();
    for trees in [20, 50, 100, 200] {
        let model = Model::new();
        let alpha = model.random("alpha", Exponential::new(1.0))?;
        let mu = model.deterministic("mu", model.bart("f", Bart::new(&x).trees(trees))?.exp())?;
        model.observe("y", NegativeBinomial::new(mu, alpha), bikes.column("count")?)?;
        let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
        fits.push((format!("m = {trees}"), fit));
    }

    let comparison = Fit::compare(fits.iter().map(|(name, fit)| (name, fit)))?;
    comparison.plot()?.save("out/pictures/bikes_trees.png")?;
    println!("{comparison}\n\nThe picture is out/pictures/bikes_trees.png.");
    Ok(())
}
