//! A quick fit of the linear terms alone, for the scale of what they leave.

use crate::wild::{size_below, within_reach};
use crate::{Design, Outliers, Scale};
use arboleda_simd as simd;

/// Terms are fitted while their columns are at most this share of the rows. With more, too little
/// would be left to measure.
const MOST_COLUMNS: f64 = 0.75;
/// Huber's bound on a residual's pull, in median absolute residuals: about two standard deviations.
const BOUND: f64 = 3.0;
/// The robust fit ends when a step is under this share of the bound, or after this many steps.
const SETTLED: f64 = 0.01;
const MOST_STEPS: usize = 100;
/// What is left counts as at least this share of the whole, so that an exact fit still has a scale.
const LEAST_LEFT: f64 = 1e-6;

/// A response fitted by a [`Design`].
#[derive(Clone, Debug)]
pub struct Pilot {
    /// Those of each term, or `None` if it was left out for having too many columns.
    pub coefficients: Vec<Option<Vec<f64>>>,
    /// The fit where every column is zero.
    pub intercept: f64,
    /// The mean and the standard deviation of the response, with wild rows at their fitted values.
    /// The unit of a constant is 1.
    pub whole: Scale,
    /// The standard deviation of the residuals that are not wild, for the degrees of freedom left.
    pub left: f64,
    /// The wild rows, each with the share of its residual that lies within the fence.
    pub wild: Vec<(usize, f64)>,
}

impl Pilot {
    /// Fits `response` by least squares or, where there may be `outliers`, by Huber's estimator.
    pub fn new(design: &Design<'_>, response: &[f64], outliers: Option<Outliers<'_>>) -> Self {
        let mut room = (MOST_COLUMNS * design.rows as f64) as usize;
        let fits = |width| room.checked_sub(width).map(|left| room = left).is_some();
        let is_fitted: Vec<_> = design.terms.iter().map(|term| term.width()).map(fits).collect();
        let fitted = design.terms.iter().zip(&is_fitted).filter(|(_, is_fitted)| **is_fitted);
        let fitted = Design::new(fitted.map(|(term, _)| *term), design.rows, design.is_centred);

        let near = if outliers.is_some() { within_reach(response) } else { response.to_vec() };
        let mut fit = Fit::new(&fitted, &near);
        fit.improve(f64::INFINITY);
        if outliers.is_some() {
            fit.resist_outliers();
        }
        let Fit { coefficients, residuals: of_near, .. } = fit;
        let residual = |row: usize| of_near[row] + (response[row] - near[row]);
        let mut residuals: Vec<_> = (0..design.rows).map(residual).collect();

        let wild = outliers.map_or_else(Vec::new, |outliers| outliers.find(response, &residuals));
        let mut tamed = response.to_vec();
        for &(row, _) in &wild {
            (tamed[row], residuals[row]) = (near[row] - of_near[row], 0.0);
        }
        let mut whole = Scale::of(&tamed);
        whole.unit = if whole.unit > 0.0 { whole.unit } else { 1.0 };
        fitted.centre(&mut residuals);
        let used = fitted.width() + wild.len() + usize::from(design.is_centred);
        let freedom = design.rows.saturating_sub(used).max(1) as f64 / design.rows as f64;
        let left = Scale::about_zero(&residuals).unit / freedom.sqrt();
        let is_constant = tamed.iter().all(|&value| value == tamed[0]);

        let sums = fitted.products(&vec![1.0; design.rows]);
        let mut rest = &coefficients[..];
        let of_term = |(term, is_fitted): (&&crate::Term, bool)| {
            Some(is_fitted.then(|| rest.split_off(..term.width()))??.to_vec())
        };
        Self {
            intercept: whole.location - simd::dot(&sums, &coefficients) / design.rows as f64,
            coefficients: design.terms.iter().zip(is_fitted).map(of_term).collect(),
            left: if is_constant { whole.unit } else { left.max(LEAST_LEFT * whole.unit) },
            whole,
            wild,
        }
    }
}

struct Fit<'d> {
    design: &'d Design<'d>,
    coefficients: Vec<f64>,
    residuals: Vec<f64>,
}

impl<'d> Fit<'d> {
    fn new(design: &'d Design<'d>, response: &[f64]) -> Self {
        Self { design, coefficients: vec![0.0; design.width()], residuals: response.to_vec() }
    }

    /// Fits the residuals, each cut off at `bound`, and returns the size of the step.
    fn improve(&mut self, bound: f64) -> f64 {
        let mut pulls: Vec<_> = self.residuals.iter().map(|r| r.min(bound).max(-bound)).collect();
        let mean = self.design.centre(&mut pulls);
        let step = self.design.solve(&pulls);
        let mut change = self.design.times(&step);
        change.iter_mut().for_each(|change| *change += mean);
        simd::add_scaled(&mut self.coefficients, 1.0, &step);
        simd::add_scaled(&mut self.residuals, -1.0, &change);
        size_below(&change, 0)
    }

    /// Huber's iteration on modified residuals. A step is no longer than the bound, so that halves
    /// from the largest residual: then a group that one wild row has dragged away gets all the way back.
    fn resist_outliers(&mut self) {
        let mut bound = size_below(&self.residuals, 0);
        for _ in 0..MOST_STEPS {
            let aim = BOUND * size_below(&self.residuals, self.residuals.len() / 2);
            bound = aim.max(0.5 * bound);
            if self.improve(bound) <= SETTLED * aim && bound == aim {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Term;

    const ROWS: usize = 200;

    /// From 0 to 1, evenly and in no order.
    fn scattered(step: f64) -> Vec<f64> {
        (0..ROWS).map(|row| (row as f64 * step).fract()).collect()
    }

    #[test]
    fn steep_terms_and_a_wild_cell_leave_the_noise() {
        let (x, noise) = (scattered(0.618_034), scattered(0.414_214));
        let groups: Vec<u32> = (0..ROWS as u32).map(|row| row % 20).collect();
        let mut y: Vec<_> =
            (0..ROWS).map(|i| 1e4 * x[i] + 3e4 * f64::from(groups[i] % 7) + noise[i]).collect();
        y[17] = 1e9;
        let terms = [Term::numbers(&x, Scale::of(&x)), Term::levels(&groups, 20, 0)];
        let pilot = Pilot::new(&Design::new(&terms, ROWS, true), &y, Some(Outliers::beside(&[])));
        assert_eq!(pilot.wild.iter().map(|(row, _)| *row).collect::<Vec<_>>(), [17]);
        assert!((pilot.left / Scale::of(&noise).unit - 1.0).abs() < 0.1, "{}", pilot.left);
    }

    #[test]
    fn a_rare_step_in_a_predictor_is_not_wild() {
        let (x, noise) = (scattered(0.618_034), scattered(0.414_214));
        // Rounded, so that the step's values repeat as codes do.
        let step = |i: usize| 1e5 * f64::from(x[i] > 0.97);
        let y: Vec<_> = (0..ROWS).map(|i| step(i) + (2.0 * noise[i]).round()).collect();
        let wild = |predictors: &[&[f64]]| {
            let outliers = Outliers::beside(predictors);
            Pilot::new(&Design::new([], ROWS, true), &y, Some(outliers)).wild.len()
        };
        assert_eq!((wild(&[&x]), wild(&[&noise])), (0, x.iter().filter(|&&x| x > 0.97).count()));
    }
}
