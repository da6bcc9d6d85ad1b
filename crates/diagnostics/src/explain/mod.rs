//! What a fit says of its columns: their effects, their importance and their interactions.

mod dependence;
mod effect;
mod fitted;
mod forest;
mod grid;
mod ice;
mod importance;
mod interactions;
mod outputs;
mod row_values;
mod run_sums;
mod shapley;
mod sweep;

use std::collections::HashMap;

use arboleda_model::{Draw, Graph, Measure, Role, Variable};

pub use dependence::{Dependence, PairDependence};
pub use effect::{Breakdown, Change, Effect, Effects};
pub use fitted::FittedCurve;
pub use grid::Grid;
pub use ice::{Ice, Rows};
pub use importance::{Importance, ImportanceStep, Inclusion, Order};
pub use interactions::{Interaction, Interactions};
pub use shapley::Shapley;

use crate::{Error, HDI_PROBABILITY, check_probability, evenly_spaced};

/// Fits of up to this many draws are never thinned by default.
const ALWAYS_USED: usize = 200;
/// By default, longer fits are thinned to about this many rows times draws.
const ROW_DRAWS: usize = 10_000_000;
const DEFAULT_POINTS: usize = 30;
/// A quantile grid leaves out this share of the rows at each end, so that no outlier stretches it.
const TAIL: f64 = 0.01;

/// Explains what the columns of a fit do, through trees or through other terms.
///
/// | Question | Method |
/// |---|---|
/// | What does a column do on average? | [`partial_dependence`](Self::partial_dependence) |
/// | How does that curve pass through the data? | [`fitted_curve`](Self::fitted_curve) |
/// | What do two columns do together? | [`pair_dependence`](Self::pair_dependence) |
/// | Does it do the same to every row? | [`ice`](Self::ice) |
/// | Why this prediction? | [`shapley`](Self::shapley) |
/// | How many columns do the trees need? | [`importance`](Self::importance), [`inclusion`](Self::inclusion) |
/// | Which columns act together in them? | [`interactions`](Self::interactions) |
///
/// | Setting | Default |
/// |---|---|
/// | [`of`](Self::of), [`link_scale`](Self::link_scale) | The expected response, and each parameter with terms that has no part in it |
/// | [`columns`](Self::columns) | Every predictor of those variables, but for groups with over 50 levels |
/// | [`points`](Self::points), [`grid`](Self::grid), [`levels`](Self::levels) | Every level, or 30 quantiles |
/// | [`draws`](Self::draws) | 10 million divided by the rows, and at least 200 |
///
/// Intervals are HDIs, of 94% by default. Averages over the rows go by their weights. No result depends on the number of threads.
#[derive(Clone, Debug)]
#[must_use]
pub struct Explainer<'a> {
    /// On the rows that are explained, and on those that were fitted.
    graph: &'a Graph,
    fitted: &'a Graph,
    probability: f64,
    draws: Vec<&'a Draw>,
    most_draws: Option<usize>,
    most_outputs: usize,
    variables: Vec<String>,
    measures: Vec<Measure>,
    columns: Vec<String>,
    points: usize,
    tail: f64,
    grids: Vec<(String, Chosen)>,
    zones: HashMap<String, String>,
}

/// The values that the user wants a column set to.
#[derive(Clone, Debug)]
enum Chosen {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

impl<'a> Explainer<'a> {
    /// Takes draws of `graph`, chain after chain. It is an error if there are fewer than two.
    #[doc(hidden)]
    pub fn new(graph: &'a Graph, draws: impl IntoIterator<Item = &'a Draw>) -> Result<Self, Error> {
        let explainer = Self {
            graph,
            fitted: graph,
            probability: HDI_PROBABILITY,
            draws: draws.into_iter().collect(),
            most_draws: None,
            most_outputs: usize::MAX,
            variables: Vec::new(),
            measures: vec![Measure::Expected],
            columns: Vec::new(),
            points: DEFAULT_POINTS,
            tail: TAIL,
            grids: Vec::new(),
            zones: HashMap::new(),
        };
        if explainer.draws.len() < 2 {
            return Err(Error::TooFewDraws {
                task: "explaining a fit",
                needed: 2,
                found: explainer.draws.len(),
            });
        }
        Ok(explainer)
    }

    /// Explains only these variables: BART variables, named expressions in them, or observed
    /// variables, which stand for their expected values. Effects are those on the variables
    /// themselves; importance and interactions are of the trees behind them.
    pub fn of(mut self, variables: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.variables = distinct(variables.into_iter().map(Into::into));
        self
    }

    /// Gives effects on the whole linear predictor: the trees with any terms that are added to them,
    /// before `exp` or `sigmoid`. For the trees alone, name their BART variable with [`of`](Self::of).
    pub fn link_scale(mut self) -> Self {
        self.measures = vec![Measure::LinearPredictor];
        self
    }

    /// Gives effects on these measures of the response, such as its survival at a time, in place of
    /// its expected value.
    pub fn measures(mut self, measures: impl Into<Vec<Measure>>) -> Self {
        self.measures = measures.into();
        self
    }

    /// Makes the intervals hold this probability, which must be strictly between 0 and 1.
    pub fn interval(mut self, probability: f64) -> Result<Self, Error> {
        self.probability = probability;
        check_probability(probability).map(|()| self)
    }

    /// Explains the rows of `graph`, which is the same model on other rows.
    #[doc(hidden)]
    pub fn on(self, graph: &'a Graph) -> Self {
        Self { graph, ..self }
    }

    /// Gives the effects of these columns only. An offset's column may be named too.
    pub fn columns(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = distinct(columns.into_iter().map(Into::into));
        self
    }

    /// The number of quantiles in the grid of a column that has too many values to take them all.
    pub fn points(mut self, points: usize) -> Self {
        self.points = points;
        self
    }

    /// Sets a column of numbers or dates to these values instead. NaN stands for a missing value.
    pub fn grid(mut self, column: impl Into<String>, values: impl Into<Vec<f64>>) -> Self {
        self.grids.insert(0, (column.into(), Chosen::Numbers(values.into())));
        self
    }

    /// Sets a column of categories to these levels only.
    pub fn levels(
        mut self,
        column: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let labels = labels.into_iter().map(Into::into).collect();
        self.grids.insert(0, (column.into(), Chosen::Labels(labels)));
        self
    }

    /// Has the [grid](Grid::zone) of a column of dates shown in a time zone, such as `Asia/Tokyo`.
    pub fn time_zone(mut self, column: impl Into<String>, zone: impl Into<String>) -> Self {
        self.zones.insert(column.into(), zone.into());
        self
    }

    /// Uses at most this many draws, evenly spaced.
    pub fn draws(mut self, most: usize) -> Self {
        self.most_draws = Some(most);
        self
    }

    /// Gives the importance and the interactions of the trees' first outputs only.
    #[doc(hidden)]
    pub fn first_outputs(self, most_outputs: usize) -> Self {
        Self { most_outputs, ..self }
    }

    /// The draws for a task that passes over `rows` rows in each.
    fn thinned(&self, rows: usize) -> Result<Vec<&'a Draw>, Error> {
        let affordable = (ROW_DRAWS / rows.max(1)).max(ALWAYS_USED);
        let kept = self.most_draws.unwrap_or(affordable).min(self.draws.len());
        if kept < 2 {
            return Err(Error::OutOfRange {
                setting: "the number of draws to use",
                value: kept as f64,
                allowed: "at least 2",
            });
        }
        Ok(evenly_spaced(&self.draws, kept))
    }

    /// The variables that were asked for, each of which must have a value for each row.
    fn named(&self) -> Result<Vec<&'a Variable>, Error> {
        let variable = |name: &String| {
            let variable = self.graph.variable(name)?;
            if !can_be_explained(self.graph, variable) {
                let name = name.clone();
                return Err(Error::NotExplainable { name });
            }
            Ok(variable)
        };
        self.variables.iter().map(variable).collect()
    }

    /// The BART variables behind those that were asked for.
    fn barts(&self) -> Result<Vec<&'a Variable>, Error> {
        let named = self.named()?;
        let is_wanted = |bart: &&Variable| {
            named.is_empty() || named.iter().any(|v| self.graph.depends_on(v, bart))
        };
        let barts = Vec::from_iter(all_barts(self.graph).filter(is_wanted));
        if barts.is_empty() { Err(Error::NoBart) } else { Ok(barts) }
    }
}

fn can_be_explained(graph: &Graph, variable: &Variable) -> bool {
    variable.role() != Role::Free && graph.dims_of(variable).last().is_some_and(|dim| dim.is_rows())
}

fn all_barts(graph: &Graph) -> impl Iterator<Item = &Variable> {
    graph.variables().iter().filter(|v| v.bart().is_some())
}

/// The names without repeats, in their order.
fn distinct<T: Clone + Eq + std::hash::Hash>(names: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    (names.into_iter().filter(|name| seen.insert(name.clone()))).collect()
}
