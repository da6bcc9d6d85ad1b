//! The fitted curve over one column, beside the data that it was fitted to.

use super::{Dependence, Explainer};
use crate::Error;

/// The least number of grid points, so that the curve shows the steps of the trees.
const POINTS: usize = 200;

/// One output over the whole range of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct FittedCurve {
    /// The curve with its two HDIs, and at first no rug.
    pub curve: Dependence,
    /// The column and the response of each row, if the output is on the scale of a response.
    pub data: Vec<(f64, f64)>,
}

impl FittedCurve {
    /// Marks these values of the column along its axis, such as the times of single events.
    #[must_use]
    pub fn with_rug(mut self, values: impl Into<Vec<f64>>) -> Self {
        self.curve.rug = values.into();
        self
    }
}

impl Explainer<'_> {
    /// The fitted curve over `column`, for each output that it has a part in. Any other columns are
    /// averaged out, as in the [partial dependence](Self::partial_dependence).
    pub fn fitted_curve(&self, column: &str) -> Result<Vec<FittedCurve>, Error> {
        let mut whole_range = self.clone().columns([column]).points(self.points.max(POINTS));
        whole_range.tail = 0.0;
        let targets = self.targets()?;
        let with_data = |curve: Dependence| {
            let response = targets.responses.iter().find(|response| response.name == curve.output);
            let response =
                response.iter().flat_map(|response| response.observations.iter().copied());
            let column = curve.grid.data(self.graph).iter().copied();
            let data = column.zip(response).collect();
            FittedCurve { curve: Dependence { rug: Vec::new(), ..curve }, data }
        };
        Ok(whole_range.dependence_of(&targets)?.into_iter().map(with_data).collect())
    }
}
