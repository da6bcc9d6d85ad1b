//! Forests whose numbers of trees are yet to be chosen from the data.

use super::{Definition, Graph};
use crate::bart::{BartVariable, CLASSIC_BETA, TreeKind};
use std::sync::Arc;

impl Graph {
    fn open_barts(&mut self) -> impl Iterator<Item = (usize, &mut BartVariable)> {
        self.variables.iter_mut().enumerate().filter_map(|(id, variable)| {
            match &mut variable.definition {
                Definition::Bart(bart) if !bart.open.is_empty() => Some((id, Arc::make_mut(bart))),
                _ => None,
            }
        })
    }

    /// The rows of the forest that has the most, or 0.
    #[doc(hidden)]
    pub fn most_forest_rows(&self) -> usize {
        let barts = self.variables.iter().filter(|variable| variable.bart().is_some());
        barts.filter_map(|bart| Some(self.dims[*bart.dims.last()?].len)).max().unwrap_or(0)
    }

    /// The model that shows how much the data ask of the open forests, unless there are none. It has
    /// at most `most_rows` rows, where they can be taken apart. The `beta` of those forests is fixed,
    /// so that trees outgrow the prior only where they must.
    #[doc(hidden)]
    pub fn pilot(&self, most_rows: usize) -> Option<Self> {
        let mut pilot = self.clone();
        let fixed = pilot.open_barts().map(|(_, bart)| *bart.beta.get_or_insert(CLASSIC_BETA));
        (fixed.count() > 0).then(|| pilot.thinned(most_rows).into_fitted())
    }

    /// Makes a selection of rows, in rising order, the data that the model is fitted to.
    #[doc(hidden)]
    #[must_use]
    pub fn into_fitted(mut self) -> Self {
        for variable in &mut self.variables {
            let Definition::Observed(law, _) = &mut variable.definition else { continue };
            // Where an entry is now, if it was selected.
            let moved = |&(mut at, weight): &(usize, f64)| {
                let (mut position, mut stride) = (0, 1);
                for dim in variable.dims.iter().rev().map(|&dim| &self.dims[dim]) {
                    let old = at % dim.fitted_len();
                    let new = dim
                        .change
                        .as_ref()
                        .map_or(Ok(old), |change| change.sources.binary_search(&old));
                    position += new.ok()? * stride;
                    (at, stride) = (at / dim.fitted_len(), stride * dim.len);
                }
                Some((position, weight))
            };
            law.discounts = law.discounts.iter().filter_map(moved).collect();
        }
        self.dims.iter_mut().for_each(|dim| dim.change = None);
        self
    }

    /// Gives each open part the number of trees that `choose` returns for the position of its
    /// variable, its kind and its number so far, or as many as the limits allow.
    #[doc(hidden)]
    pub fn choose_trees(&mut self, choose: impl Fn(usize, TreeKind, usize) -> usize) {
        for (id, bart) in self.open_barts() {
            for kind in std::mem::take(&mut bart.open) {
                let trees = choose(id, kind, bart.trees(kind));
                match kind {
                    TreeKind::Hard => bart.trees = trees,
                    TreeKind::Smooth => bart.smooth = trees.min(bart.most_smooth_trees()),
                }
            }
        }
    }
}
