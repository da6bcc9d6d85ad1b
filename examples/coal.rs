//! The rate of British coal-mine explosions from 1851 to 1962, as a function of any shape.

use arboleda::prelude::*;

const BINS: usize = 27;

fn main() -> arboleda::Result<()> {
    let dates =
        Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/coal.csv"))?.column("date")?;
    let (first, last) = (dates[0], dates[dates.len() - 1]);
    let width = (last - first) / BINS as f64;
    let years: Vec<f64> = (0..BINS).map(|bin| first + (bin as f64 + 0.5) * width).collect();
    let mut counts = [0.0; BINS];
    for date in &dates {
        counts[(((date - first) / width) as usize).min(BINS - 1)] += 1.0;
    }

    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("year", &years)).trees(20))?;
    let mu = model.deterministic("mu", f.exp())?;
    model.deterministic("rate", mu / width)?;
    model.observe("y", Poisson::new(mu), counts)?;

    let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
    fit.save("out/coal")?;
    println!("{model}\n\n{}\n\n{}\n", fit.summary(), fit.verdict());

    let [rates] = fit.fitted().bands(["rate"])?;
    for (year, rate) in years.iter().zip(rates).step_by(2) {
        println!("{year:.0}: {:.1} a year ({:.1} to {:.1})", rate.mean, rate.lower, rate.upper);
    }

    let mut rate = fit.explainer()?.of(["rate"]).fitted_curve("year")?.remove(0).with_rug(dates);
    rate.curve.label = "explosions a year".into();
    rate.data = years.into_iter().zip(counts.map(|count| count / width)).collect();
    [rate].plot()?.save("out/pictures/coal.png")?;
    println!("\nThe picture is out/pictures/coal.png.");
    Ok(())
}
