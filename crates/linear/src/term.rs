//! Columns of which each row has an entry in at most one.

use crate::Scale;
use arboleda_simd as simd;

/// Groups fix a predictor if they leave less than this share of its variance.
const LEFT_WITHIN_GROUPS: f64 = 0.2;

/// A column of numbers, or an indicator for each level of a category, or the product of both.
#[derive(Clone, Debug)]
pub struct Term {
    /// Each row's column; one past the last stands for none. Empty if there are only numbers.
    columns: Vec<u32>,
    /// Each row's entry, in the units of `scale`. Empty if there are only indicators.
    entries: Vec<f64>,
    width: usize,
    scale: Scale,
}

impl Term {
    /// The `values`, measured from the location of `scale` and in its unit.
    pub fn numbers(values: &[f64], scale: Scale) -> Self {
        // A constant becomes zeros.
        let scale = Scale { unit: if scale.unit > 0.0 { scale.unit } else { 1.0 }, ..scale };
        let entries = values.iter().map(|value| (value - scale.location) / scale.unit).collect();
        Self { columns: Vec::new(), entries, width: 1, scale }
    }

    /// An indicator for each of `count` levels but the first `skipped`.
    pub fn levels(codes: &[u32], count: usize, skipped: usize) -> Self {
        let width = count - skipped;
        let column = |code: &u32| code.checked_sub(skipped as u32).unwrap_or(width as u32);
        let columns = codes.iter().map(column).collect();
        Self { columns, entries: Vec::new(), width, scale: Scale::around(0.0) }
    }

    /// These indicators, times each row's value.
    #[must_use]
    pub fn times(self, values: Vec<f64>) -> Self {
        Self { entries: values, ..self }
    }

    /// The number of its columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether it has no entry but zero.
    pub fn is_empty(&self) -> bool {
        self.width == 0
            || (self.columns.is_empty() && self.entries.iter().all(|&entry| entry == 0.0))
    }

    /// Whether it codes a category: by levels, or by a number with at most three values, as indicators
    /// and contrasts have.
    pub fn is_indicator(&self) -> bool {
        let mut seen = Vec::new();
        self.entries.iter().all(|entry| {
            seen.extend((!seen.contains(&entry)).then_some(entry));
            seen.len() <= 3
        })
    }

    /// What its values were standardised by.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// Whether these are groups within which one of `predictors` hardly varies. Their effects then
    /// hold what trees would explain by it.
    pub fn fixes_any(&self, predictors: &[&[f64]]) -> bool {
        !self.columns.is_empty() && predictors.iter().any(|values| self.fixes(values))
    }

    fn fixes(&self, values: &[f64]) -> bool {
        let rows = || self.columns.iter().zip(values).filter(|(_, value)| !value.is_nan());
        let overall = Scale::of(&rows().map(|(_, &value)| value).collect::<Vec<_>>());
        let (mut groups, mut squares) = (vec![(0.0, 0.0); self.width + 1], 0.0);
        for (&column, value) in rows() {
            let (count, sum) = &mut groups[column as usize];
            let score = (value - overall.location) / overall.unit;
            (*count, *sum, squares) = (*count + 1.0, *sum + score, squares + score * score);
        }
        groups.retain(|&(count, _)| count > 0.0);
        let between: f64 = groups.iter().map(|(count, sum)| sum * sum / count).sum();
        squares - between < LEFT_WITHIN_GROUPS * (rows().count() - groups.len()) as f64
    }

    fn entry(&self, row: usize) -> f64 {
        self.entries.get(row).copied().unwrap_or(1.0)
    }

    /// Adds its columns times `coefficients` to `sums`.
    pub(crate) fn add_to(&self, coefficients: &[f64], sums: &mut [f64]) {
        if self.columns.is_empty() {
            return simd::add_scaled(sums, coefficients[0], &self.entries);
        }
        for (row, (sum, &column)) in sums.iter_mut().zip(&self.columns).enumerate() {
            *sum += self.entry(row) * coefficients.get(column as usize).unwrap_or(&0.0);
        }
    }

    /// The inner product of each column with `values`.
    pub(crate) fn products(&self, values: &[f64]) -> Vec<f64> {
        if self.columns.is_empty() {
            return vec![simd::dot(&self.entries, values)];
        }
        let mut products = vec![0.0; self.width + 1];
        for (row, (value, &column)) in values.iter().zip(&self.columns).enumerate() {
            products[column as usize] += self.entry(row) * value;
        }
        products.truncate(self.width);
        products
    }

    /// The sum of the squares of each column.
    pub(crate) fn squares(&self, rows: usize) -> Vec<f64> {
        self.products(&(0..rows).map(|row| self.entry(row)).collect::<Vec<_>>())
    }
}
