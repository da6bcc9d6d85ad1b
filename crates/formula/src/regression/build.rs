//! The steps from a table to a model: read the columns, measure the noise, declare and observe.

use super::size::check_size;
use super::statement::Regression;
use crate::columns::Columns;
use crate::error::{Error, Result};
use crate::likelihood::ResponseKind;
use crate::noise::{Copies, Noise, Setting, held_out_floor};
use crate::notes;
use crate::response::Response;
use crate::terms::Terms;
use arboleda_model::{Distribution, Model, TreeKind, Variable};
use arboleda_table::Table;

/// A regression on a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct RegressionModel {
    /// The model, in which `mu` is on the scale of the response.
    pub model: Model,
    /// The formulas, the family and every prior, as lines of text.
    pub description: String,
    /// What the user should know about how the table was read, such as rows that were left out.
    pub notes: Vec<String>,
    /// The number in the table of each row of the model, from 1.
    pub rows: Vec<usize>,
}

impl Regression {
    /// Declares the model of the rows of `table` that have a response.
    pub fn build(&self, table: &Table) -> Result<RegressionModel> {
        let (entry, formulas) = (self.likelihood.entry(), Vec::from_iter(self.formulas()));
        let mut columns = Columns::new(table, &formulas)?;
        let response = Response::read(&mut columns, &self.mu, self.likelihood)?;
        let classes =
            if entry.response == ResponseKind::Classes { response.classes.len() } else { 1 };
        formulas.iter().try_for_each(|formula| check_size(&columns, formula, classes))?;

        let terms = formulas.iter().map(|formula| Terms::read(&columns, formula, classes > 1));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        // Weights say how often each row counts, and equal bounds are no equal values.
        let additions = &self.mu.additions;
        let is_plain = additions.weights.is_none() && !additions.is_censored();
        let may_collapse = entry.is_measurement() && !self.mu.barts.is_empty() && is_plain;
        let copies = (may_collapse && !self.counts_copies)
            .then(|| Copies::find(&response.values, &terms[0]));
        let copies = copies.unwrap_or_default();
        let mut others = self.others.iter();
        let of_scale = others.find(|(parameter, _)| parameter.is_noise());
        let (varies, has_trees) =
            (of_scale.is_some(), of_scale.is_some_and(|(_, formula)| !formula.barts.is_empty()));
        let setting = Setting { family: entry.family, quantile: self.quantile, varies, has_trees };
        let measured = response.on_scale_of_noise();
        let mut noise =
            measured.as_ref().map(|values| Noise::new(values, &terms[0], &copies, setting));
        let wild = noise.as_ref().map(|noise| noise.wild.clone()).unwrap_or_default();

        let model_with = |noise: Option<&Noise>| -> Result<_> {
            let model = Model::new();
            let (distribution, priors) =
                self.declare(&model, &columns, &response, &terms, noise)?;
            // Of two weights for one row the later holds, and a copy of a wild row is wild too.
            let discounts = [&copies.discounts[..], &wild].concat();
            self.observe(&model, &columns, &response, distribution.discounted(discounts))?;
            Ok((model.graph()?, model, priors))
        };
        let (mut graph, mut model, mut priors) = model_with(noise.as_ref())?;
        let mut barts = graph.variables().iter().filter_map(Variable::bart);
        let is_flexible =
            barts.any(|bart| bart.trees(TreeKind::Smooth) > 0 || bart.learns_tree_prior());
        let has_one_default_sigma =
            !varies && self.priors.iter().all(|prior| prior.variable.text != "sigma");
        if let Some((noise, measured)) = noise.as_mut().zip(measured)
            && !(additions.is_censored() || additions.is_truncated())
            && is_flexible
            && has_one_default_sigma
            && !entry.family.has_heavy_tails()
            && let Some(floor) =
                held_out_floor(&graph, &measured)?.filter(|&floor| floor > noise.floor)
        {
            noise.floor = floor;
            (graph, model, priors) = model_with(Some(noise))?;
        }
        for input in graph.inputs().iter().filter(|input| !input.is_derived()) {
            // Codings are data too, but no columns.
            if let Ok(notation) = table.notation(input.name()) {
                model.set_notation(input.name(), notation)?;
            }
        }
        let description = self.describe(&graph, &priors, &terms, noise.as_ref().filter(|_| varies));
        let (label, mut notes) = (&columns.label(&self.mu.left), columns.left_out.clone());
        notes.extend(
            response
                .weights
                .as_deref()
                .filter(|_| !additions.scales_weights)
                .and_then(notes::on_weights),
        );
        notes.extend(response.note(label));
        notes.extend(notes::on_copies(label, copies.count));
        notes
            .extend(notes::on_wild_rows(label, wild.iter().map(|&(at, _)| columns.row_number(at))));
        notes.extend(notes::on_columns(&graph));
        let rows = columns.row_numbers().collect();
        Ok(RegressionModel { model, description, notes, rows })
    }

    fn observe(
        &self,
        model: &Model,
        columns: &Columns,
        response: &Response,
        distribution: Distribution<'_>,
    ) -> Result<()> {
        let (left, label) = (&self.mu.left, &columns.label(&self.mu.left));
        let observe = |name: &str| match response.classes.is_empty()
            && (name != label || left.as_column().is_none())
        {
            // New rows then need only the columns that the response is computed from.
            true => Ok::<_, Error>(model.observe_computed(
                name,
                distribution.clone(),
                columns.declare(model, left)?,
            )),
            false => Ok(model.observe(name, distribution.clone(), response.column())),
        };
        // A response may well be called `alpha` or `output`.
        let observed = match observe(label)? {
            Err(arboleda_model::Error::DuplicateName { .. }) => {
                observe(&format!("{label}_observed"))?
            }
            observed => observed,
        };
        observed.map_err(|error| self.mu.left.place.error(columns.in_file(error)))
    }
}
