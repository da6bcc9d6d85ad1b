//! A model's rows taken apart or put together: for refits, and to set some rows against others.

use crate::bart::Predictor;
use crate::error::{Error, Result};
use crate::graph::{Change, Definition, Graph, Role};
use std::sync::Arc;

impl Graph {
    fn rows_apart(&self, task: &'static str, dim: &str, rows: &[usize]) -> Result<Self> {
        let is_latent = |dims: &[usize]| dims.iter().any(|&axis| self.dims[axis].name == dim);
        let has_latent =
            self.variables.iter().any(|v| v.role() == Role::Free && is_latent(&v.dims));
        self.select_rows(dim, rows).filter(|_| !has_latent).ok_or_else(|| Error::Unsupported {
            task,
            reason: "its rows depend on each other, or have free variables of their own".into(),
        })
    }

    /// The model to fit to the `kept` rows of the axis `dim`, and the one that its draws predict the
    /// `held` rows with. Both are in rising order. The trees can cut only between kept rows.
    #[doc(hidden)]
    pub fn split(&self, dim: &str, kept: &[usize], held: &[usize]) -> Result<[Self; 2]> {
        let [mut fitted, mut unseen] =
            [kept, held].map(|rows| self.rows_apart("cross-validation", dim, rows));
        if let (Ok(fitted), Ok(unseen)) = (&mut fitted, &mut unseen) {
            for (variable, other) in fitted.variables.iter_mut().zip(&mut unseen.variables) {
                let Definition::Bart(bart) = &mut variable.definition else { continue };
                let bart = Arc::make_mut(bart);
                for predictor in &mut bart.predictors {
                    let values = &fitted.inputs[predictor.input].values;
                    *predictor = Predictor::new(predictor.input, values, predictor.levels);
                    bart.rows = values.len();
                }
                other.definition = variable.definition.clone();
            }
        }
        Ok([fitted?.into_fitted(), unseen?])
    }

    /// The chosen `rows` of this graph, after the `first` rows of the `fitted` graph that it came from.
    #[doc(hidden)]
    pub fn after(
        &self,
        (fitted, first): (&Self, &[usize]),
        dim: &str,
        rows: &[usize],
    ) -> Result<Self> {
        let task = "setting rows against the fitted ones";
        let (before, mut joined) =
            (fitted.rows_apart(task, dim, first)?, self.rows_apart(task, dim, rows)?);
        let axis =
            joined.dims.iter().position(|axis| axis.name == dim).expect("it has selected rows");
        for (input, before) in joined.inputs.iter_mut().zip(&before.inputs) {
            if input.dims[0] == axis && !input.values.is_empty() {
                input.values = [&before.values[..], &input.values].concat().into();
            }
        }
        let axis = &mut joined.dims[axis];
        axis.change = Some(Change { fitted_len: axis.fitted_len(), sources: Arc::default() });
        (axis.len, axis.labels) = (first.len() + rows.len(), None);
        Ok(joined)
    }
}
