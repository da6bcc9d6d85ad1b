//! The LKJ prior on correlation matrices (Lewandowski, Kurowicka and Joe 2009).
//!
//! The correlation of entries `i` and `j`, given all before the earlier `j`, is a beta variable
//! stretched from -1 to 1. These are independent, and give the Cholesky factor row by row.

use super::Model;
use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::family::families::Beta;

/// The work of a gradient grows with the cube of the size.
const MAX_SIZE: usize = 30;

impl Model {
    /// Declares the correlations between the positions of the dimension `dim`, and returns the
    /// Cholesky factor of their matrix, for [`MvNormal::with_correlation`](crate::families::MvNormal::with_correlation).
    ///
    /// The prior density is the determinant to the power `eta - 1`: 1 is uniform, and more favours
    /// weak correlations. The variable `name` has the correlation of each pair.
    pub fn lkj(&self, name: &str, dim: &str, eta: f64) -> Result<Expr<'_>> {
        let labels = self.builder.read(|graph| {
            let axis = &graph.dims[graph.dim(dim)?];
            let positions = || (0..axis.len).map(|at| at.to_string()).collect();
            Ok::<_, Error>(axis.labels().map_or_else(positions, <[String]>::to_vec))
        })?;
        let size = labels.len();
        if !(2..=MAX_SIZE).contains(&size) {
            return Err(Error::setting(name, "the size", size, format!("from 2 to {MAX_SIZE}")));
        }
        if !(eta > 0.0 && eta.is_finite()) {
            return Err(Error::setting(name, "eta", eta, "a finite number above 0"));
        }
        let pairs = || (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
        let (pair, column) = (format!("{name}_pair"), format!("{name}_column"));
        self.dimension(&pair, pairs().map(|(i, j)| format!("{}, {}", labels[j], labels[i])))?;
        self.dimension(&column, &labels)?;
        let shapes =
            Vec::from_iter(pairs().map(|(_, j)| Expr::from(eta + 0.5 * (size - 2 - j) as f64)));
        let shapes = self.stack(&pair, &shapes)?;
        let partial =
            2.0 * self.random(&format!("{name}_partial__"), Beta::new(shapes, shapes))? - 1.0;

        let mut factor = vec![vec![Expr::from(0.0); size]; size];
        (0..size).for_each(|i| factor[i][i] = 1.0.into());
        for (at, (i, j)) in pairs().enumerate() {
            // The diagonal holds the length that the row has left.
            let (left, partial) = (factor[i][i], partial.row(at));
            (factor[i][j], factor[i][i]) =
                (left * partial, left * (1.0 - partial * partial).sqrt());
        }
        let correlation = |(i, j): (usize, usize)| {
            (1..=j).fold(factor[i][0] * factor[j][0], |sum, k| sum + factor[i][k] * factor[j][k])
        };
        self.deterministic(name, self.stack(&pair, &Vec::from_iter(pairs().map(correlation)))?)?;
        let rows = factor.iter().map(|row| self.stack(&column, row));
        self.stack(dim, &rows.collect::<Result<Vec<_>>>()?)
    }
}
