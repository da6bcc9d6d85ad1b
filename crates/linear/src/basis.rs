//! Whitening: combinations of a design's columns that are uncorrelated, with a mean square of one.
//!
//! Independent and equally wide normal priors on their coefficients give the linear predictor a
//! prior that depends only on the space that the columns span (Zellner's g-prior).
//!
//! That prior is as wide for a rare level as its rows are few. A basis may instead be
//! [restrained](Basis::restrained), by weighing those rows more heavily.

use crate::{Design, Term};
use arboleda_simd as simd;

/// A column is collinear with others if what they leave of it is under this share of the values
/// that had to cancel: some hundreds of rounding errors.
const ROUNDING: f64 = 1e-13;
/// A column has no part in a dependence if its share of the combination is below this.
const NO_PART: f64 = 1e-6;

/// A column that is a combination of earlier ones, and of the constant if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collinear {
    /// Its position in the design.
    pub column: usize,
    /// The positions of those others.
    pub others: Vec<usize>,
}

/// Whitened columns, each given by its coefficients in the design.
#[derive(Debug)]
pub struct Basis<'d> {
    design: &'d Design<'d>,
    directions: Vec<Vec<f64>>,
    peaks: Vec<f64>,
    /// The root mean square of each column as it was given, which its rounding errors are a share of.
    magnitudes: Vec<f64>,
    /// Each row's sum of squares over the whitened columns: its leverage times the number of rows.
    reaches: Vec<f64>,
    /// The span of the indicators, and what each row weighs within it beyond 1.
    restraint: Option<(Box<Self>, Vec<f64>)>,
}

impl<'d> Basis<'d> {
    /// One that spans nothing yet.
    pub fn new(design: &'d Design<'d>) -> Self {
        let of_term = |term: &&Term| {
            let location = term.scale().location / term.scale().unit;
            let squares = term.squares(design.rows).into_iter();
            squares.map(move |sum| (sum / design.rows as f64).sqrt().hypot(location))
        };
        let magnitudes = design.terms.iter().flat_map(of_term).collect();
        Self {
            design,
            directions: Vec::new(),
            peaks: Vec::new(),
            magnitudes,
            reaches: vec![0.0; design.rows],
            restraint: None,
        }
    }

    /// One in which the `indicators` among the columns move no row by much more than `reach`, when
    /// each whitened column has a coefficient of about 1. It depends only on what they span.
    pub fn restrained(
        design: &'d Design<'d>,
        indicators: impl Iterator<Item = usize>,
        reach: f64,
    ) -> Self {
        let mut span = Self::new(design);
        // A collinear column adds nothing, and is found again when it is added in earnest.
        indicators.for_each(|column| drop(span.add(column)));
        let excess = |squares: &f64| {
            ((squares + f64::from(design.is_centred)) / (reach * reach) - 1.0).max(0.0)
        };
        let excesses: Vec<_> = span.reaches.iter().map(excess).collect();
        let is_needed = excesses.iter().any(|&excess| excess > 0.0);
        Self { restraint: is_needed.then(|| (Box::new(span), excesses)), ..Self::new(design) }
    }

    /// The `values` as the inner product of the whitening weighs them. A constant keeps its weight.
    fn weighed(&self, values: &[f64]) -> Vec<f64> {
        let Some((span, excesses)) = &self.restraint else { return values.to_vec() };
        let within = |values: &[f64]| self.design.times(&span.project(values));
        let centred = |mut values: Vec<f64>| {
            let mean = simd::sum(&values) / values.len() as f64;
            values.iter_mut().for_each(|value| *value -= mean);
            values
        };
        let deviations = centred(within(values));
        let mut weighed =
            within(&centred(deviations.iter().zip(excesses).map(|(a, b)| a * b).collect()));
        simd::add_scaled(&mut weighed, 1.0, values);
        weighed
    }

    /// The coefficients of each whitened column, in the order in which they were added.
    pub fn directions(&self) -> &[Vec<f64>] {
        &self.directions
    }

    /// The largest absolute value of each whitened column.
    pub fn peaks(&self) -> &[f64] {
        &self.peaks
    }

    /// The coefficients of the combination in the span that is nearest to `values`.
    pub fn project(&self, values: &[f64]) -> Vec<f64> {
        let products = self.design.products(&self.weighed(values));
        let mut coefficients = vec![0.0; products.len()];
        for direction in &self.directions {
            let coordinate = simd::dot(direction, &products) / self.design.rows as f64;
            simd::add_scaled(&mut coefficients, coordinate, direction);
        }
        coefficients
    }

    /// The coefficients of what the span leaves of a `column`. Projecting a second time removes
    /// what rounding left of the first.
    pub fn remainder(&self, column: usize) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.magnitudes.len()];
        coefficients[column] = 1.0;
        for _ in 0..2 {
            let explained = self.project(&self.design.times(&coefficients));
            simd::add_scaled(&mut coefficients, -1.0, &explained);
        }
        coefficients
    }

    /// Extends the span by a `column`: a step of Gram and Schmidt.
    pub fn add(&mut self, column: usize) -> Result<(), Collinear> {
        let mut direction = self.remainder(column);
        let values = self.design.times(&direction);
        let length = (simd::dot(&values, &self.weighed(&values)) / values.len() as f64).sqrt();
        let cancelled =
            direction.iter().zip(&self.magnitudes).map(|(part, size)| part.abs() * size);
        if length <= ROUNDING * cancelled.sum::<f64>() {
            let has_part = |&other: &usize| other != column && direction[other].abs() > NO_PART;
            let others = (0..direction.len()).filter(has_part).collect();
            return Err(Collinear { column, others });
        }
        direction.iter_mut().for_each(|part| *part /= length);
        self.directions.push(direction);
        self.reaches
            .iter_mut()
            .zip(&values)
            .for_each(|(sum, value)| *sum += (value / length).powi(2));
        self.peaks.push(values.iter().fold(0.0, |peak: f64, value| peak.max(value.abs())) / length);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scale;

    fn powers_of_years(powers: i32) -> Vec<Term> {
        let column = |power| (1990..2021).map(|year| f64::from(year).powi(power)).collect();
        let columns = (1..=powers).map(column);
        columns.map(|values: Vec<f64>| Term::numbers(&values, Scale::of(&values))).collect()
    }

    #[test]
    fn raw_powers_of_a_year_are_whitened() {
        let terms = powers_of_years(4);
        let design = Design::new(&terms, 31, true);
        let mut basis = Basis::new(&design);
        (0..4).for_each(|column| basis.add(column).unwrap());
        let columns: Vec<_> = basis.directions().iter().map(|parts| design.times(parts)).collect();
        for (i, j) in (0..4).flat_map(|i| (0..4).map(move |j| (i, j))) {
            let product = simd::dot(&columns[i], &columns[j]) / 31.0;
            assert!((product - f64::from(i == j)).abs() < 1e-6, "{i} and {j}: {product}");
        }
    }

    #[test]
    fn a_dependence_names_only_the_columns_that_have_a_part_in_it() {
        let mut terms = powers_of_years(1);
        let days: Vec<u32> = (0..31).map(|day| day % 4).collect();
        let is_late: Vec<_> = days.iter().map(|&day| 0.1 + 0.3 * f64::from(day > 1)).collect();
        terms.extend([Term::levels(&days, 4, 1), Term::numbers(&is_late, Scale::of(&is_late))]);
        let design = Design::new(&terms, 31, true);
        let mut basis = Basis::new(&design);
        let found = (0..5).try_for_each(|column| basis.add(column));
        assert_eq!(found, Err(Collinear { column: 4, others: vec![2, 3] }));
    }
}
