//! Predictions beside the data that they were made from.

use crate::{Fit, Prediction, Result};
use arboleda_diagnostics::{Error, Forecast};
use arboleda_model::{ColumnKind, Input, Quantity};

impl Fit {
    /// The first column of dates that predictions depend on.
    pub(crate) fn dates(&self) -> Option<&str> {
        let mut inputs = self.graph().inputs().iter().zip(self.graph().needed_inputs());
        inputs
            .find(|(input, needed)| *needed && input.kind() == ColumnKind::Dates)
            .map(|(input, _)| input.name())
    }

    /// One of this fit's predictions beside its data, `along` a column, for a picture. By default
    /// that is the first column of dates, or else the first predictor.
    pub fn forecast(&self, prediction: &Prediction, along: Option<&str>) -> Result<Forecast> {
        let (graph, response) = (self.graph(), self.response()?);
        let first = || graph.predictors_of([response]).first().copied().map(Input::name);
        let along = along.or_else(|| self.dates()).or_else(first);
        let along = along.ok_or_else(|| {
            Error::Question("the model has no column to draw its predictions along".into())
        })?;
        let name = response.name();
        prediction.rows_of_numbers(name, "a picture of predictions")?;
        let (fitted, grid) =
            (self.column(graph, None, along)?, self.column(prediction.graph(), None, along)?.grid);
        let [expected, responses] =
            prediction.bands_of([Quantity::Mean(name), Quantity::Value(name)])?.map(Vec::from_iter);
        // A censored value is only a bound, which would mislead as a dot.
        let observations = graph.observations(response)?;
        let data =
            fitted.grid.values.into_iter().zip(observations.values.iter().copied()).enumerate();
        let data = data
            .filter_map(|(row, point)| observations.span(row).is_none().then_some(point))
            .collect();
        Ok(Forecast {
            name: name.into(),
            grid,
            expected,
            responses,
            data,
            probability: self.interval(),
        })
    }
}
