//! Scores of a fit's predictions for rows whose response is known.

use crate::fit::{Reading, flat};
use crate::{Fit, NewRows, Prediction, Result};
use arboleda_diagnostics::{Error, Predicted, Scorer, Scores};
use arboleda_model::{Column, Quantity};
use arboleda_table::Table;

impl Fit {
    /// How well the fit predicts the [response](Self::response) in other rows, which must have its
    /// column, and that of any censoring. They count by their weights if they have the fit's.
    ///
    /// Rows of a table whose response is missing are left out.
    pub fn score<'a>(&self, rows: impl Into<NewRows<'a>>) -> Result<Scores> {
        let (name, rows) = (self.response()?.name(), rows.into());
        let prediction = match rows {
            NewRows::Table(table) => {
                self.on((&self.with_response(table)?).into(), Reading::Response(name))?
            }
            rows => self.on(rows, Reading::Response(name))?,
        };
        let mut scorer = self.scorer()?;
        prediction.score(name, None, &mut scorer)?;
        Ok(scorer.finish())
    }

    pub(super) fn scorer(&self) -> Result<Scorer> {
        Ok(Scorer::new(self.response()?.family().expect("it is observed"), self.interval()))
    }

    /// The rows that have a response.
    pub(super) fn with_response(&self, table: &Table) -> Result<Table> {
        let (graph, response) = (self.graph(), self.response()?.name());
        let mut has_response = vec![true; table.rows()];
        for input in graph
            .response_inputs(response)
            .into_iter()
            .filter(|input| table.spelling(input.name()).is_ok())
        {
            let is_present =
                match NewRows::Table(table).column(graph, input, &self.rest.notations)? {
                    Some(Column::Categories(labels)) => {
                        labels.codes.iter().map(Option::is_some).collect()
                    }
                    Some(Column::Numbers(values) | Column::Dates(values)) => {
                        values.iter().map(|value| !value.is_nan()).collect()
                    }
                    _ => Vec::new(),
                };
            has_response.iter_mut().zip(is_present).for_each(|(all, own)| *all &= own);
        }
        if !has_response.contains(&true) {
            return Err(Error::Question(format!("`{response}` is missing in every row")).into());
        }
        Ok(table.filter(|row| has_response[row]))
    }
}

impl Prediction {
    /// Adds its rows to `scorer`, each with any cluster that it is in.
    pub(super) fn score(
        &self,
        name: &str,
        clusters: Option<&[u32]>,
        scorer: &mut Scorer,
    ) -> Result<()> {
        self.rows_of(name)?;
        let observations = self.graph.observations(self.graph.variable(name)?)?;
        self.for_each_chunk(
            &[Quantity::LogDensity(name), Quantity::Mean(name), Quantity::Value(name)],
            |chunk| {
                let [log_density, expected, responses] =
                    [0, 1, 2].map(|quantity| flat(&chunk.values[quantity]));
                let predicted =
                    Predicted { first: chunk.rows.start, log_density, expected, responses };
                self.chains.install(|| scorer.add(&observations, clusters, &predicted));
                Ok(())
            },
        )?;
        Ok(())
    }
}
