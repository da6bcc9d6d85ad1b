//! A curve with one jump, fitted by hard trees, by smooth trees, and by the default sum of both.

use arboleda::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

fn main() -> arboleda::Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let x: Vec<f64> = (0..120).map(|_| rng.random()).collect();
    let truth = |x: f64| (5.0 * x).sin() + if x > 0.7 { 1.5 } else { 0.0 };
    let y: Vec<_> =
        x.iter().map(|&x| truth(x) + 0.2 * rng.sample::<f64, _>(StandardNormal)).collect();

    let x = Data::new().with("x", x);
    let mut curves = Vec::new();
    for (name, bart) in [
        ("hard trees (m=50)", Bart::new(&x).trees(50)),
        ("smooth trees (m=0, smooth=20)", Bart::new(&x).trees(0).smooth(20)),
        ("both (the default)", Bart::new(&x)),
    ] {
        let model = Model::new();
        let sigma = model.random("sigma", LogNormal::new(-1.0, 1.0))?;
        model.observe("y", Normal::new(model.bart("f", bart)?, sigma), &y)?;
        let fit = sample_with(&model, Sampling::default().seed(42), &ProgressBar::default())?;
        let mut fitted = fit.explainer()?.fitted_curve("x")?.remove(0);
        fitted.curve.grid.column = format!("x: {name}");
        curves.push(fitted);
    }
    curves[..].plot()?.save("out/pictures/hard_and_smooth.png")?;
    println!("The picture is out/pictures/hard_and_smooth.png.");
    Ok(())
}
