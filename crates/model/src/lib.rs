//! Graphs of random variables, their gradients, and the BART prior.
//!
//! A [`Model`] takes declarations and gives a [`Graph`], which is plain data. Samplers compile the
//! graph into a [`Posterior`] and produce [`Draw`]s; a [`Replay`] turns each draw into the values
//! of named variables, on the fitted rows or on [new ones](Graph::with_rows).
//!
//! ```
//! use arboleda_model::{Bart, Data, Model, Quantity, Replay, families::Poisson};
//!
//! let x = Data::new().with("year", [1850.0, 1880.0, 1910.0, 1940.0]);
//! let model = Model::new();
//! let f = model.bart("f", Bart::new(&x).trees(20))?;
//! let mu = model.deterministic("mu", f.exp())?;
//! model.observe("y", Poisson::new(mu), [13.0, 14.0, 3.0, 5.0])?;
//!
//! let graph = model.graph()?;
//! let mut replay = Replay::new(&graph, &[Quantity::Value("y")])?;
//! replay.run_prior(1)?;
//! assert_eq!(replay.values(0).len(), 4);
//! # Ok::<(), arboleda_model::Error>(())
//! ```

mod ascent;
mod bart;
mod builder;
mod calendar;
mod checks;
mod data;
mod declare;
mod defaults;
mod derived;
mod draw;
mod error;
mod expr;
mod family;
mod graph;
mod lower;
mod posterior;
mod quantity;
mod replay;
mod rounding;
mod special;
mod tape;

pub use bart::{
    BartVariable, Bins, Forest, Gate, Hyperparameters, Lookup, MAX_LEVELS, MAX_OUTPUTS,
    MAX_PREDICTORS, MAX_SMOOTH_TREES, MAX_TREES, MISSING_BIN, Node, Positions, Predictor, Ramp,
    Region, Routing, Rule, Side, SmoothPrior, Split, SplitPrior, SplitState, Test, Tree, TreeKind,
    TreePrior, Trees,
};
pub use calendar::{DatePart, local_time};
pub use data::{Categories, Column, ColumnKind, Data};
pub use declare::{Bart, Model, Numbers};
pub use derived::{Factor, Measure, Response, Summand};
pub use draw::{Draw, PackedDraws};
pub use error::Error;
pub use expr::{Expr, ExprId, Groups, GroupsId};
pub use family::{Distribution, Family, Link, Parameter, ParameterRole, families};
pub use graph::{Dim, Graph, Input, MAX_VALUES, Observations, Role, Variable};
pub use posterior::{Conditional, Evaluator, ForestSite, LinearTerm, NormalMean, Point, Posterior};
pub use quantity::Quantity;
pub use replay::Replay;
pub use rounding::rounded;
