//! Every kind of picture, drawn from simulated numbers.

use arboleda_diagnostics::*;
use arboleda_model::ColumnKind;
use arboleda_optim::{Descent, Method, Rate};
use arboleda_plots::{DescentPlots, Error, Figure, Plot};
use ndarray::{Array1, Array2, Array3};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Pictures = Vec<(&'static str, Result<Figure, Error>)>;

pub struct Gallery {
    /// The name of the variable or level with this index.
    pub name: fn(usize) -> String,
    /// Applied to the numbers before they are drawn.
    pub distort: fn(f64) -> f64,
    pub rows: usize,
    pub predictors: usize,
}

pub fn plain_name(index: usize) -> String {
    let names = ["count", "hour", "temperature", "weather", "holiday", "date", "alpha"];
    names.get(index).map_or(format!("x{index}"), |name| name.to_string())
}

/// A standard normal value that depends only on `key`.
fn noise(key: usize) -> f64 {
    Xoshiro256PlusPlus::seed_from_u64(key as u64).sample(StandardNormal)
}

fn effect(column: usize, k: usize) -> f64 {
    190.0 + 150.0 * (0.4 * k as f64).sin() / (1 + column % 5) as f64
}

impl Gallery {
    pub const PLAIN: Self =
        Self { name: plain_name, distort: |value| value, rows: 300, predictors: 5 };

    pub fn all(&self) -> Pictures {
        [self.of_given_numbers(), self.statistics()].into_iter().flatten().collect()
    }

    pub fn of_given_numbers(&self) -> Pictures {
        [self.effects(), self.rankings(), self.checks(), self.descents()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn values(&self, count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..count).map(value).map(self.distort).collect()
    }

    fn table(&self, shape: (usize, usize), value: impl Fn((usize, usize)) -> f64) -> Array2<f64> {
        Array2::from_shape_fn(shape, value).mapv(self.distort)
    }

    fn band(&self, mean: f64, half: f64) -> Band {
        let [lower, mean, upper] = [mean - half, mean, mean + half].map(self.distort);
        Band { mean, lower, upper }
    }

    /// Whole numbers, numbers with a missing value, levels, a binary column or dates, by turns.
    fn grid(&self, column: usize) -> Grid {
        let size = [24, 21, 4, 2, 30][column % 5].min(self.rows);
        let measured = |k| if k < 20 { (k as f64).powf(1.3) / 50.0 } else { f64::NAN };
        let (kind, values) = match column % 5 {
            1 => (ColumnKind::Numbers, self.values(size, measured)),
            2 => (ColumnKind::Categories, (0..size).map(|k| k as f64).collect()),
            4 => (ColumnKind::Dates, self.values(size, |k| 15_000.0 + 24.0 * k as f64)),
            _ => (ColumnKind::Numbers, self.values(size, |k| k as f64)),
        };
        let levels =
            (7..7 + size).filter(|_| kind == ColumnKind::Categories).map(self.name).collect();
        Grid { column: (self.name)(column + 1), kind, values, levels, zone: None }
    }

    fn dependence(&self, output: usize, column: usize) -> Dependence {
        let (grid, unit) = (self.grid(column), if output == 0 { 1.0 } else { 0.01 });
        let bands = |width: f64| {
            (0..grid.values.len()).map(move |k| {
                self.band(unit * effect(column, k), width * unit * (25.0 + 4.0 * noise(k)))
            })
        };
        Dependence {
            probability: 0.94,
            output: (self.name)(output),
            label: (self.name)(output),
            estimates: bands(1.0).collect(),
            inner: bands(0.4).map(|Band { lower, upper, .. }| Interval { lower, upper }).collect(),
            rug: self.values(if column % 5 == 1 { self.rows } else { 0 }, |row| {
                0.45 + 0.12 * noise(row)
            }),
            grid,
        }
    }

    fn effects(&self) -> Pictures {
        let ice = |column: usize| {
            let (grid, rows) = (self.grid(column), self.rows.min(30));
            let curves = self.table((rows, grid.values.len()), |(row, k)| {
                effect(column, k) * (0.3 * noise(row)).exp()
            });
            Ice {
                output: (self.name)(0),
                label: (self.name)(0),
                grid,
                rows: (0..rows).collect(),
                curves,
                is_centred: false,
                intervals: None,
                probability: 0.94,
            }
        };
        let pair = |columns: [usize; 2]| {
            let grids = columns.map(|column| self.grid(column));
            let shape = (grids[0].values.len(), grids[1].values.len());
            let estimates = Array2::from_shape_fn(shape, |(i, j)| {
                self.band(effect(0, i) * effect(1, j) / 200.0, 1.0)
            });
            PairDependence { output: (self.name)(0), label: (self.name)(0), grids, estimates }
        };
        let fitted = |output: usize, column: usize| {
            let curve = self.dependence(output, column);
            let points =
                curve.grid.values.iter().zip(&curve.estimates).cycle().take(self.rows.min(90));
            let data = points
                .enumerate()
                .map(|(row, (&x, at))| (x, at.mean * (1.0 + 0.2 * noise(row))))
                .collect();
            FittedCurve { curve, data }
        };
        let all: Vec<_> = (0..self.predictors).map(|column| self.dependence(0, column)).collect();
        let two_outputs = [(0, 0), (0, 2), (6, 0), (6, 2)];
        vec![
            ("pdp", all.plot()),
            (
                "pdp-outputs",
                two_outputs.map(|(output, column)| self.dependence(output, column)).plot(),
            ),
            ("ice", [0, 1, 2, 3].map(ice).plot()),
            ("ice-centred", [ice(4).centred()].plot()),
            ("heat-map", [[0, 1], [2, 4], [1, 2]].map(pair).plot()),
            ("fitted", [fitted(0, 1), fitted(6, 2)].plot()),
        ]
    }

    fn rankings(&self) -> Pictures {
        let output = (self.name)(0);
        let scores = |mean: fn(f64) -> f64| {
            (0..self.predictors).map(move |k| ((self.name)(k + 1), self.band(mean(k as f64), 0.02)))
        };
        let inclusion = |output: usize| Inclusion {
            probability: 0.94,
            output: (self.name)(output),
            shares: scores(|k| 0.4 / (1.0 + k)).collect(),
        };
        let steps = scores(|k| 0.95 - 0.4 * (-k).exp())
            .map(|(column, r2)| ImportanceStep { column, r2, inclusion: r2 })
            .collect();
        let pairs = scores(|k| 0.03 + 0.3 * (-k).exp())
            .map(|(column, strength)| Interaction { columns: [(self.name)(3), column], strength })
            .collect();
        vec![
            ("inclusion", [0, 6].map(inclusion).plot()),
            (
                "importance",
                [Importance {
                    output: output.clone(),
                    steps,
                    reference: self.band(0.95, 0.02),
                    probability: 0.94,
                }]
                .plot(),
            ),
            ("interactions", [Interactions { output, pairs, probability: 0.94 }].plot()),
        ]
    }

    pub fn checks(&self) -> Pictures {
        let rows = self.rows;
        let trace = |index: usize, drift: f64| ScalarTrace {
            name: (self.name)(index),
            draws: self.table((4, rows.div_ceil(2)), |(chain, draw)| {
                7.0 + drift * chain as f64 + noise(chain * rows + draw)
            }),
        };
        let draws = (12_000 / rows.max(1)).clamp(1, 40);
        let check = |support: Support, value: fn(f64) -> f64| {
            let observed = self.values(rows, |row| value(noise(row)));
            let replicates =
                self.table((draws, rows), |(draw, row)| value(noise((draw + 1) * rows + row)));
            PredictiveCheck {
                name: (self.name)(0),
                support,
                observed,
                replicates,
                survival: Vec::new(),
                probability: 0.94,
            }
            .plot()
        };
        let classes = Support::Classes([7, 8, 9].map(self.name).into());
        vec![
            ("traces", [trace(6, 0.0), trace(7, 0.6)].plot()),
            ("rootogram", check(Support::Counts, |z| (1.2 + 0.7 * z).exp().floor())),
            ("classes", check(classes, |z| z.abs().floor().min(2.0))),
            ("densities", check(Support::Numbers, |z| 50.0 + 9.0 * z)),
        ]
    }

    /// Pictures of statistics, which are computed from draws that are never distorted.
    fn statistics(&self) -> Pictures {
        let draws = |fit: usize| {
            Array3::from_shape_fn((2, 120, 40), |(chain, draw, row)| {
                let scale = 0.2 + 0.5 * noise(row + fit).abs();
                -2.0 - (scale * noise(10_000 * row + 120 * chain + draw)).powi(2)
            })
        };
        let mut summary = Summary::default();
        summary.add(&Variable::per_row((self.name)(0), draws(0).view()));
        let loos = [0, 1, 2].map(|fit| {
            let mut loo = Loo::new(1.0).unwrap();
            loo.add(draws(fit).view()).unwrap();
            loo
        });
        vec![
            ("convergence", summary.per_row().plot()),
            ("pareto-k", loos[0].plot()),
            ("comparison", Comparison::new((7..).map(self.name).zip(&loos)).unwrap().plot()),
        ]
    }

    fn descents(&self) -> Pictures {
        let textbook =
            Descent::new(Method::Stochastic).standardise(false).rate(Rate::exponential(0.1, 0.001));
        let run = |columns: usize,
                   descent: &Descent,
                   picture: fn(&DescentPlots) -> Result<Figure, Error>| {
            let x =
                Array2::from_shape_fn((100, columns), |(row, j)| 1.0 + 0.4 * noise(row + 100 * j));
            let y =
                Array1::from_shape_fn(100, |row| 2.0 + 4.0 * x.row(row).sum() + noise(row + 900));
            let fit = descent.clone().random_start(true).fit(x.view(), y.view()).unwrap();
            let (x, y) = (x.mapv(self.distort), y.mapv(self.distort));
            let names: Vec<String> = (0..=columns).map(self.name).collect();
            picture(&DescentPlots {
                fit: &fit,
                x: x.view(),
                y: y.view(),
                predictors: &names[1..],
                response: &names[0],
            })
        };
        let batch = Descent::default();
        vec![
            ("descent-lines", run(1, &batch, |plots| plots.lines())),
            ("descent-planes", run(2, &batch, |plots| plots.lines())),
            ("descent-costs", run(3, &batch, |plots| plots.costs())),
            ("descent-path", run(0, &batch, |plots| plots.path())),
            ("descent-1", run(1, &textbook, |plots| plots.overview())),
            ("descent-2", run(2, &Descent::new(Method::MiniBatch(8)), |plots| plots.overview())),
            ("descent-3", run(3, &batch, |plots| plots.overview())),
        ]
    }
}
