use super::*;

family! {
    /// The exponential of a normal variable.
    LogNormal(mu: LocationOfLog, sigma: Shape) on Positive
}

impl Functions<2> for LogNormal {
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, sigma]: [Slot; 2]) {
        let log_x = sum.program.log(x);
        Normal::density(sum, log_x, [mu, sigma]);
        sum.add(-1.0, log_x);
    }

    fn draw([mu, sigma]: [f64; 2], rng: &mut impl Rng) -> f64 {
        Normal::draw([mu, sigma], rng).exp()
    }

    fn mean([mu, sigma]: [Expr<'_>; 2]) -> Expr<'_> {
        (mu + 0.5 * sigma * sigma).exp()
    }

    fn typical([mu, sigma]: [f64; 2]) -> (f64, f64) {
        (mu, sigma)
    }

    fn log_tail(parameters: [f64; 2], x: f64, tail: Tail) -> f64 {
        Normal::log_tail(parameters, x.ln(), tail)
    }

    fn log_tails(
        program: &mut Program,
        x: Slot,
        parameters: [Slot; 2],
        tail: Tail,
    ) -> Option<Slot> {
        let log_x = program.log(x);
        Normal::log_tails(program, log_x, parameters, tail)
    }

    fn tail_mean(parameters @ [mu, sigma]: [f64; 2], x: f64, tail: Tail) -> f64 {
        let bias =
            Family::LogNormal.at(&parameters).size_bias(&[mu + sigma * sigma, sigma], x, tail);
        (mu + 0.5 * sigma * sigma).exp() * bias
    }
}
