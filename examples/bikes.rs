//! Bikes rented per hour: a negative binomial count whose log mean is a sum of trees.

use arboleda::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bikes = Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/bikes.csv"))?;
    let x = bikes.select(["hour", "temperature", "humidity", "weekday"])?;

    let model = Model::new();
    let alpha = model.random("alpha", Exponential::new(1.0))?;
    let f = model.bart("f", Bart::new(&x).trees(50))?;
    let mu = model.deterministic("mu", f.exp())?;
    model.observe("y", NegativeBinomial::new(mu, alpha), bikes.column("count")?)?;

    let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
    fit.save("out/bikes")?;
    println!("{model}\n\n{}\n\n{}", fit.summary(), fit.verdict());

    fit.summary().per_row().plot()?.save("out/pictures/bikes_convergence.png")?;
    fit.partial_dependence()?.plot()?.save("out/pictures/bikes_pdp.png")?;
    fit.ice(Rows::Sample(40))?.plot()?.save("out/pictures/bikes_ice.png")?;
    fit.importance(Order::Backward)?.plot()?.save("out/pictures/bikes_importance.png")?;
    fit.save_report("out/bikes/report.html", "Bikes rented per hour")?;
    println!("\nThe pictures are in out/pictures/, and the report is out/bikes/report.html.");
    Ok(())
}
