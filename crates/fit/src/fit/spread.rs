//! The standard deviation and the quantiles of a new observation in each row.

use super::{Prediction, flat};
use crate::Result;
use arboleda_diagnostics::{Band, Error, quantiles_of_each};
use arboleda_model::Quantity;
use ndarray::{Array2, ArrayD, Axis};

/// Those that were asked for, of the rows so far.
#[doc(hidden)]
pub struct Spread {
    pub sds: Option<Vec<f64>>,
    /// Row × share.
    pub quantiles: Array2<f64>,
    shares: Vec<f64>,
}

impl Spread {
    fn new(of: &Prediction, observed: &str, sd: bool, shares: &[f64]) -> Result<Self> {
        if let Some(&value) = shares.iter().find(|&&share| !(share > 0.0 && share < 1.0)) {
            let (setting, allowed) = ("a quantile", "above 0 and below 1");
            return Err(Error::OutOfRange { setting, value, allowed }.into());
        }
        of.rows_of_numbers(observed, if sd { "a standard deviation" } else { "a quantile" })?;
        let quantiles = Array2::zeros((0, shares.len()));
        Ok(Self { sds: sd.then(Vec::new), quantiles, shares: shares.to_vec() })
    }

    fn add(&mut self, of: &Prediction, draws: &ArrayD<f64>) {
        let draws = flat(draws);
        let rows = draws.dim().2;
        if let Some(sds) = &mut self.sds {
            let draws = draws.into_shape_with_order((of.chains.draws.len(), rows));
            sds.extend(draws.expect("only axes are joined").std_axis(Axis(0), 0.0));
        }
        let quantiles = match &self.shares[..] {
            [] => Vec::new(),
            shares => of.chains.install(|| quantiles_of_each(draws, shares)).concat(),
        };
        Array2::from_shape_vec((rows, self.shares.len()), quantiles)
            .and_then(|quantiles| self.quantiles.append(Axis(0), quantiles.view()))
            .expect("each row has every share");
    }
}

impl Prediction {
    /// Row × share: the value that a new observation is at or below with each of these probabilities.
    pub fn quantiles(&self, observed: &str, shares: &[f64]) -> Result<Array2<f64>> {
        Ok(self.spread(observed, false, shares)?.quantiles)
    }

    /// The standard deviation of a new observation in each row.
    pub fn sds(&self, observed: &str) -> Result<Vec<f64>> {
        Ok(self.spread(observed, true, &[])?.sds.unwrap_or_default())
    }

    fn spread(&self, observed: &str, sd: bool, shares: &[f64]) -> Result<Spread> {
        let mut spread = Spread::new(self, observed, sd, shares)?;
        self.for_each_chunk(&[Quantity::Value(observed)], |chunk| {
            spread.add(self, &chunk.values[0]);
            Ok(())
        })?;
        Ok(spread)
    }

    /// The bands of a `quantity` and of a new observation, and its spread, from one pass over the trees.
    #[doc(hidden)]
    pub fn bands_with_spread(
        &self,
        quantity: Quantity<'_>,
        observed: &str,
        (sd, shares): (bool, &[f64]),
    ) -> Result<([ArrayD<Band>; 2], Spread)> {
        let mut spread = Spread::new(self, observed, sd, shares)?;
        let quantities = [quantity, Quantity::Value(observed)];
        Ok((self.bands_and(quantities, |chunk| spread.add(self, &chunk.values[1]))?, spread))
    }
}
