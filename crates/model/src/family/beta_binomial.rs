use super::*;
use arboleda_simd::math::{ln_add_exp, ln_rising};

family! {
    /// The successes in `trials` tries, which share a probability that is a
    /// [`BetaProportion`] with mean `p`. The variance is that of the binomial times
    /// `(phi + trials) / (phi + 1)`.
    BetaBinomial(trials: Trials, p: Probability, phi: Shape) on Count
}

impl Functions<3> for BetaBinomial {
    fn density(sum: &mut Sum<'_>, x: Slot, [trials, p, phi]: [Slot; 3]) {
        let failures = sum.program.binary(Binary::Sub, trials, x);
        for (shape, count) in BetaProportion::shapes_in(sum, p, phi).into_iter().zip([x, failures])
        {
            sum.add_binary(1.0, Binary::LnRising, shape, count);
        }
        sum.add_binary(-1.0, Binary::LnRising, phi, trials);
        Binomial::sequences(sum, x, trials);
    }

    fn draw([trials, p, phi]: [f64; 3], rng: &mut impl Rng) -> f64 {
        Binomial::draw([trials, BetaProportion::draw([p, phi], rng)], rng)
    }

    fn mean([trials, p, _]: [Expr<'_>; 3]) -> Expr<'_> {
        trials * p
    }

    /// There is no closed form, so it adds up the counts from the end of the tail inwards.
    fn log_tail([trials, p, phi]: [f64; 3], x: f64, tail: Tail) -> f64 {
        if x >= trials {
            return tail.given(Tail::Lower, 0.0);
        }
        let ([own, other], last) = match (BetaProportion::shapes([p, phi]), tail) {
            (shapes, Tail::Lower) => (shapes, x),
            ([alpha, beta], Tail::Upper) => ([beta, alpha], trials - x - 1.0),
        };
        let mut term = ln_rising(other, trials) - ln_rising(phi, trials);
        (0..last as u64).map(|count| count as f64).fold(term, |total, k| {
            term += ((trials - k) / (k + 1.0) * (own + k) / (other + trials - k - 1.0)).ln();
            ln_add_exp(total, term)
        })
    }

    fn tail_mean(parameters @ [trials, p, phi]: [f64; 3], x: f64, tail: Tail) -> f64 {
        let biased = [trials - 1.0, (p * phi + 1.0) / (phi + 1.0), phi + 1.0];
        trials * p * Family::BetaBinomial.at(&parameters).size_bias(&biased, x, tail)
    }
}
