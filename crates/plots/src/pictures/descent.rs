//! How a gradient descent went: the fit at successive steps, the costs and the path of theta.

use arboleda_optim::{Fit, LinearModel, Snapshot};
use ndarray::{ArrayView1, ArrayView2};
use plotters::style::RGBAColor;

use super::planes;
use crate::draw::{Axis, Kind, Mark, Page, Panel, Point, Span, color};
use crate::error::check_length;
use crate::{Error, Figure};

/// A descent with the data that it was given.
#[derive(Debug, Clone, Copy)]
pub struct DescentPlots<'a> {
    /// The result.
    pub fit: &'a Fit,
    /// The predictors, all rows.
    pub x: ArrayView2<'a, f64>,
    /// The response, all rows.
    pub y: ArrayView1<'a, f64>,
    /// The name of each predictor.
    pub predictors: &'a [String],
    /// The name of the response.
    pub response: &'a str,
}

/// Most of the movement comes early, so steps are placed and coloured by their logarithm.
fn log_step(snapshot: &Snapshot) -> f64 {
    (1.0 + snapshot.step as f64).log10()
}

impl DescentPlots<'_> {
    /// The data with the fitted line at successive steps, or planes for two predictors. With any
    /// other number, the observed response against the final prediction.
    pub fn lines(&self) -> Result<Figure, Error> {
        self.check()?;
        let bar = matches!(self.predictors.len(), 1 | 2).then(|| self.step_bar(Panel::LARGE));
        let panels = [self.data_panel(Panel::LARGE)].into_iter().chain(bar);
        Page::rows("Gradient descent: the fit", 2, panels).draw()
    }

    /// The training and validation costs, on a log scale.
    pub fn costs(&self) -> Result<Figure, Error> {
        self.check()?;
        Page::single("Gradient descent: the cost", self.cost_panel(Panel::LARGE)).draw()
    }

    /// The path of theta, coloured by step: the slope against the intercept for one predictor, and
    /// the first two coefficients for more.
    pub fn path(&self) -> Result<Figure, Error> {
        self.check()?;
        let panels = [self.path_panel(Panel::LARGE), self.step_bar(Panel::LARGE)];
        Page::rows("Gradient descent: the path of theta", 2, panels).draw()
    }

    /// The three side by side.
    pub fn overview(&self) -> Result<Figure, Error> {
        self.check()?;
        let size = (320.0, 300.0);
        let first = if self.predictors.len() == 2 { (460.0, size.1) } else { size };
        let panels = [
            self.data_panel(first).titled("The fit"),
            self.cost_panel(size).titled("The cost"),
            self.path_panel(size).titled("The path of theta"),
            self.step_bar(size),
        ];
        Page::rows("Gradient descent", 4, panels).draw()
    }

    fn check(&self) -> Result<(), Error> {
        let Fit { model, history, .. } = self.fit;
        check_length("rows of the response", self.y.len(), self.x.nrows())?;
        check_length("names of predictors", self.predictors.len(), self.x.ncols())?;
        for model in history.iter().map(|snapshot| &snapshot.model).chain([model]) {
            check_length("predictors", self.x.ncols(), model.coefficients.len())?;
        }
        if self.y.is_empty() || history.is_empty() {
            return Err(Error::Empty("Gradient descent".into()));
        }
        Ok(())
    }

    fn steps(&self) -> Span {
        Span::of(self.fit.history.last().map(log_step).into_iter().chain([0.0, 2f64.log10()]))
    }

    fn shade(&self, snapshot: &Snapshot) -> RGBAColor {
        color::ramp(self.steps().share(log_step(snapshot)))
    }

    fn step_bar(&self, (_, height): (f64, f64)) -> Panel {
        Panel::color_bar(Axis::new("step", Kind::LogCount), self.steps(), height)
    }

    /// Up to `count` models from the start onwards, evenly spaced in colour.
    fn stages(&self, count: u32) -> Vec<(&LinearModel, RGBAColor)> {
        let history = &self.fit.history;
        let index = |stage| {
            let at = self.steps().at(f64::from(stage) / f64::from(count));
            history.partition_point(|snapshot| log_step(snapshot) < at).min(history.len() - 1)
        };
        let mut indices: Vec<usize> = (0..count).map(index).collect();
        indices.dedup();
        indices
            .into_iter()
            .map(|index| (&history[index].model, self.shade(&history[index])))
            .collect()
    }

    /// The training and the validation rows, each at the place that `point` gives its index.
    fn observations(&self, point: impl Fn(usize) -> Point) -> [Mark; 2] {
        let side = |is_held_out: bool| {
            let is_on_side = move |row: &usize| {
                self.fit.validation_rows.binary_search(row).is_ok() == is_held_out
            };
            (0..self.y.len()).filter(is_on_side).map(&point)
        };
        [
            Mark::scatter(side(false), color::BLUE).key("training rows"),
            Mark::scatter(side(true), color::ORANGE).key("validation rows"),
        ]
    }

    fn data_panel(&self, size: (f64, f64)) -> Panel {
        let (x, y, last) = (self.x, self.y, &self.fit.model);
        match self.predictors {
            [name] => {
                let ends = Span::of(x.iter().copied()).widened().ends();
                let line = |model: &LinearModel, color, width| {
                    Mark::line(
                        ends.map(|x| (x, model.intercept + model.coefficients[0] * x)),
                        color,
                        width,
                    )
                };
                let mut marks = Vec::from(self.observations(|row| (x[[row, 0]], y[row])));
                marks.extend(
                    self.stages(16).into_iter().map(|(model, shade)| line(model, shade, 1.2)),
                );
                marks.push(line(last, color::INK, 2.2).key("final fit"));
                Panel::new(Axis::numbers(name), Axis::numbers(self.response), size, marks)
            }
            [first, second] => {
                let stages = self.stages(4);
                let view =
                    planes::View::new(x, y, stages.iter().map(|stage| stage.0).chain([last]));
                let mut marks = view.walls([first, second, self.response], size);
                marks.extend(
                    stages.iter().flat_map(|&(model, shade)| view.plane(model, shade, 1.2)),
                );
                marks.extend(
                    self.observations(|row| view.project([x[[row, 0]], x[[row, 1]], y[row]])),
                );
                let [fill, outline] = view.plane(last, color::INK, 2.2);
                marks.extend([fill, outline.key("final fit")]);
                let whole = || Axis::hidden().covering([0.0, 1.0]).tight();
                Panel::new(whole(), whole(), size, marks)
            }
            _ => {
                let predicted = x.dot(&ArrayView1::from(&last.coefficients)) + last.intercept;
                let diagonal =
                    Span::of(predicted.iter().copied()).ends().map(|value| (value, value));
                let mut marks = Vec::from(self.observations(|row| (predicted[row], y[row])));
                marks.push(Mark::line(diagonal, color::INK, 2.2).key("final fit"));
                let across = Axis::numbers(format!("predicted {}", self.response));
                Panel::new(across, Axis::numbers(self.response), size, marks)
            }
        }
    }

    fn cost_panel(&self, size: (f64, f64)) -> Panel {
        let history = &self.fit.history;
        // An exact fit has no logarithm, so it is drawn where rounding error would be.
        let floor = (1e-32 * history[0].training_cost).max(1e-290);
        let is_long = self.fit.steps > 200;
        let curve = |cost: fn(&Snapshot) -> Option<f64>, color| {
            let points = history.iter().filter_map(|snapshot| {
                let step = if is_long { log_step(snapshot) } else { snapshot.step as f64 };
                Some((step, cost(snapshot)?.max(floor).log10()))
            });
            if history.len() == 1 {
                Mark::dots(points, color, 3.5)
            } else {
                Mark::line(points, color, 1.8)
            }
        };
        let marks = [
            curve(|snapshot| Some(snapshot.training_cost), color::BLUE).key("training cost"),
            curve(|snapshot| snapshot.validation_cost, color::ORANGE).key("validation cost"),
        ];
        let x = if is_long {
            Axis::new("step (log scale)", Kind::LogCount)
        } else {
            Axis::new("step", Kind::Whole)
        };
        Panel::new(x, Axis::new("mean squared error (log scale)", Kind::Log), size, marks)
    }

    fn path_panel(&self, size: (f64, f64)) -> Panel {
        let coefficient = |name| Axis::numbers(format!("coefficient of {name}"));
        let (x, y) = match self.predictors {
            [] => (Axis::new("step", Kind::Whole), Axis::numbers("intercept")),
            [name] => (Axis::numbers("intercept"), coefficient(name)),
            [first, second, ..] => (coefficient(first), coefficient(second)),
        };
        let point = |Snapshot { step, model, .. }: &Snapshot| match model.coefficients[..] {
            [] => (*step as f64, model.intercept),
            [slope] => (model.intercept, slope),
            [first, second, ..] => (first, second),
        };
        let history = &self.fit.history;
        let step =
            |pair: &[Snapshot]| Mark::line(pair.iter().map(point), self.shade(&pair[0]), 1.6);
        let mut marks: Vec<Mark> = history.windows(2).map(step).collect();
        marks.extend(
            history.iter().take(30).map(|early| Mark::dots([point(early)], self.shade(early), 2.5)),
        );
        let end = history.iter().rfind(|snapshot| snapshot.model == self.fit.model);
        marks.push(Mark::dots(end.map(point), color::INK, 4.0).key("final theta"));
        Panel::new(x, y, size, marks)
    }
}
