use super::*;
use std::sync::Arc;

family! {
    /// Normal vectors along the last axis, with mean `mu`. Their covariance is the lower triangle of
    /// `cholesky` times its transpose.
    MvNormal(mu: Location, cholesky: CholeskyFactor) on Real
}

impl Functions<2, Vec<f64>> for MvNormal {
    /// Each entry has its density given those before it in its vector, by forward substitution.
    fn density(sum: &mut Sum<'_>, x: Slot, [mu, cholesky]: [Slot; 2]) {
        let (size, width) = (sum.program.len_of(x), sum.program.len_of(cholesky).isqrt());
        let (residuals, mut scores) = (sum.program.binary(Binary::Sub, x, mu), Vec::new());
        for i in 0..width {
            let entries: Arc<[u32]> = (i as u32..size as u32).step_by(width).collect();
            let mut left = sum.program.gather(residuals, entries.clone());
            for (j, &score) in scores.iter().enumerate() {
                let factor = sum.program.part(cholesky, i * width + j, 1);
                let explained = sum.program.binary(Binary::Mul, factor, score);
                left = sum.program.binary(Binary::Sub, left, explained);
            }
            let (sd, zero) =
                (sum.program.part(cholesky, i * width + i, 1), sum.program.number(0.0));
            scores.push(sum.program.binary(Binary::Div, left, sd));
            let terms = log_density(sum.program, Family::Normal, left, &[zero, sd]);
            let densities = add_up(sum.program, terms);
            let slot = sum.program.scatter(densities, entries, size);
            sum.add(1.0, slot);
        }
    }

    /// Draws one entry, given its mean and standard deviation [after the earlier ones](Self::given).
    fn draw(parameters: Vec<f64>, rng: &mut impl Rng) -> f64 {
        Normal::draw([parameters[0], parameters[1]], rng)
    }

    fn mean([mu, _]: [Expr<'_>; 2]) -> Expr<'_> {
        mu
    }

    fn typical(parameters: Vec<f64>) -> (f64, f64) {
        (parameters[0], 1.0)
    }
}

impl MvNormal {
    /// With a standard deviation for each entry, and the Cholesky factor of their correlations, such
    /// as [`Model::lkj`](crate::Model::lkj) gives.
    pub fn with_correlation<'m>(
        mu: impl Into<Expr<'m>>,
        sd: impl Into<Expr<'m>>,
        correlation: Expr<'m>,
    ) -> Distribution<'m> {
        Self::new(mu, (correlation.transposed() * sd).transposed())
    }

    /// What the `residuals` of the first entries of a vector add to the mean of the next, and its
    /// standard deviation.
    pub(crate) fn given(cholesky: &[f64], residuals: impl Iterator<Item = f64>) -> [f64; 2] {
        let mut rows = cholesky.chunks(cholesky.len().isqrt());
        let mut next = |scores: &[f64]| {
            let row = rows.next().expect("a vector has a row for each entry");
            [arboleda_simd::dot(&row[..scores.len()], scores), row[scores.len()]]
        };
        let mut scores = Vec::new();
        for residual in residuals {
            let [shift, sd] = next(&scores);
            scores.push((residual - shift) / sd);
        }
        next(&scores)
    }
}
