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
    for date in dates {
        counts[(((date - first) / width) as usize).min(BINS - 1)] += 1.0;
    }

    let model = Model::new();
    let f = model.bart("f", Bart::new(&Data::new().with("year", &years)).trees(20))?;
    let mu = model.deterministic("mu", f.exp())?;
    model.observe("y", Poisson::new(mu), counts)?;

    let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
    fit.save("out/coal")?;
    println!("{model}\n\n{}\n\n{}\n", fit.summary(), fit.verdict());

    let [mu] = fit.fitted().bands(["mu"])?;
    for (year, mu) in years.iter().zip(mu).step_by(2) {
        let [mean, lower, upper] = [mu.mean, mu.lower, mu.upper].map(|count| count / width);
        println!("{year:.0}: {mean:.1} a year ({lower:.1} to {upper:.1})");
    }
    Ok(())
}
