//! The fast paths of each kind of forest against an implementation that walks each tree for each row.

use super::{ForestValues, Pair, Pruning, Settings, Sweeping, forests_of};
use arboleda_model::{
    Bart, BartVariable, Categories, Data, Draw, Forest, Gate, Model, Node, Predictor, Ramp, Replay,
    Routing, Rule, Split, Trees,
};
use ndarray::{Array1, Array2, aview1};
use rand::{RngExt, SeedableRng};
use std::collections::BTreeMap;

/// More than a word of a row set.
const ROWS: usize = 70;
const COLUMNS: usize = 3;
const OUTPUTS: usize = 2;

struct Plain<'g> {
    bart: &'g BartVariable,
    /// Row × column.
    x: Array2<f64>,
}

/// The share of a value that a split sends left, as the manual states it.
trait Literal: Split {
    fn left(&self, predictor: &Predictor, value: f64) -> f64;
}

impl Literal for Rule {
    fn left(&self, predictor: &Predictor, value: f64) -> f64 {
        self.sends_left(predictor.bin(value)).into()
    }
}

impl Literal for Gate {
    fn left(&self, predictor: &Predictor, value: f64) -> f64 {
        match self.routing {
            _ if value.is_nan() => 1.0 - f64::from(self.missing),
            Routing::Among(levels) => (levels[0] >> value as u32 & 1) as f64,
            Routing::Ramp(Ramp { by_rank, cut, half_width }) => {
                let distance = predictor.positions(value)[usize::from(by_rank)] - cut;
                let t = (f64::from(distance) / f64::from(2.0 * half_width) + 0.5).clamp(0.0, 1.0);
                1.0 - t * t * (3.0 - 2.0 * t)
            }
        }
    }
}

impl Plain<'_> {
    /// The values on the rows `x` of the subtree that `nodes` starts with. `reach` is the share of
    /// each row that gets there.
    fn walk<S: Literal>(
        &self,
        nodes: &mut dyn Iterator<Item = Node<'_, S>>,
        (x, kept, output): (&Array2<f64>, &[bool], usize),
        reach: Array1<f64>,
    ) -> Array1<f64> {
        let rule = match nodes.next().unwrap() {
            Node::Leaf(values) => return Array1::from_elem(ROWS, values[output]),
            Node::Split(rule) => rule,
        };
        let column = rule.column();
        let mut left = x.column(column).mapv(|x| rule.left(&self.bart.predictors()[column], x));
        let sides = [&reach * &left, &reach * (1.0 - &left)];
        if !kept[column] {
            left.fill(if reach.sum() > 0.0 { sides[0].sum() / reach.sum() } else { 0.5 });
        }
        let [on_left, on_right] = sides.map(|reach| self.walk(nodes, (x, kept, output), reach));
        on_left * &left + on_right * (1.0 - left)
    }

    fn at(&self, draw: &Draw, output: usize, set: &[(usize, f64)], kept: &[bool]) -> Array1<f64> {
        let mut x = self.x.clone();
        set.iter().for_each(|&(column, value)| x.column_mut(column).fill(value));
        let (Forest { hard, smooth }, question) = (&draw.forests[0], (&x, kept, output));
        self.sum(hard, question) + self.sum(smooth, question) + self.bart.center()[output]
    }

    fn sum<S: Literal>(
        &self,
        trees: &Option<Trees<S>>,
        question: (&Array2<f64>, &[bool], usize),
    ) -> Array1<f64> {
        trees.iter().flat_map(Trees::iter).fold(Array1::zeros(ROWS), |sum, tree| {
            sum + self.walk(&mut tree.nodes(), question, Array1::ones(ROWS))
        })
    }

    /// For each draw, the share of a part's splits on each column, times its variance in all draws.
    fn weighted_shares<S: Literal>(
        &self,
        parts: Vec<&Option<Trees<S>>>,
        output: usize,
    ) -> Array2<f64> {
        let variance = |trees| self.sum(trees, (&self.x, &[true; COLUMNS], output)).var(0.0);
        let weight: f64 = parts.iter().copied().map(variance).sum();
        Array2::from_shape_fn((parts.len(), COLUMNS), |(draw, column)| {
            let rules = || parts[draw].iter().flat_map(|trees| trees.whole().rules().flatten());
            let own = rules().filter(|rule| rule.column() == column).count();
            weight * own as f64 / rules().count().max(1) as f64
        })
    }

    fn state<'a>(&'a self, grids: &'a [Settings], output: usize) -> Box<State<'a>> {
        let (set, kept, values) = (Vec::new(), vec![true; COLUMNS], Vec::new());
        Box::new(State { plain: self, grids, output, draw: None, set, kept, values })
    }
}

impl ForestValues for Plain<'_> {
    fn split_shares(&self, draws: &[&Draw], output: usize) -> Vec<Vec<f64>> {
        let forests = || draws.iter().map(|draw| &draw.forests[0]);
        let shares = self.weighted_shares(forests().map(|forest| &forest.hard).collect(), output)
            + self.weighted_shares(forests().map(|forest| &forest.smooth).collect(), output);
        shares.rows().into_iter().map(|row| (&row / row.sum()).to_vec()).collect()
    }

    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>) {
        *values = self.at(draw, output, &[], &[true; COLUMNS]).to_vec();
    }

    fn products(&self, _: &Draw, _: usize, _: &mut dyn FnMut(super::Product<'_>)) {
        unreachable!("Shapley values are set against brute force as a whole, in the tests of fits")
    }

    fn sweeping<'a>(&'a self, grids: &'a [Settings]) -> Box<dyn Sweeping<'a> + 'a> {
        self.state(grids, 0)
    }

    fn pruning<'a>(&'a self, output: usize) -> Box<dyn Pruning<'a> + 'a> {
        self.state(&[], output)
    }

    fn interactions(
        &self,
        draws: &[&Draw],
        output: usize,
        visit: &mut dyn FnMut(Pair, &mut [f64]),
    ) {
        for (draw, pair) in
            draws.iter().flat_map(|draw| [[0, 1], [0, 2], [1, 2]].map(|p| (draw, p)))
        {
            let mean = |set: &[_]| self.at(draw, output, set, &[true; COLUMNS]).mean().unwrap();
            let excess = |row: usize| {
                let set = pair.map(|column| (column, self.x[[row, column]]));
                mean(&set) - mean(&set[..1]) - mean(&set[1..])
            };
            visit(pair, &mut Vec::from_iter((0..ROWS).map(excess)));
        }
    }
}

struct State<'a> {
    plain: &'a Plain<'a>,
    grids: &'a [Settings],
    output: usize,
    draw: Option<&'a Draw>,
    set: Vec<(usize, f64)>,
    kept: Vec<bool>,
    values: Vec<f64>,
}

impl State<'_> {
    fn at(&self, output: usize, kept: &[bool]) -> Array1<f64> {
        self.plain.at(self.draw.unwrap(), output, &self.set, kept)
    }
}

impl<'a> Sweeping<'a> for State<'a> {
    fn load(&mut self, draw: &'a Draw) {
        self.draw = Some(draw);
    }

    fn move_to(&mut self, grid: usize, cell: usize) -> usize {
        self.set =
            self.grids[grid].columns.iter().map(|(column, at)| (*column, at[cell])).collect();
        cell + 1
    }

    fn add_to(&self, out: &mut [f64]) {
        let values = (0..OUTPUTS).flat_map(|output| self.at(output, &self.kept));
        out.iter_mut().zip(values).for_each(|(out, value)| *out += value);
    }

    fn means(&mut self, grid: usize, visit: &mut dyn FnMut(&[f64])) {
        for output in 0..OUTPUTS {
            let means = (0..self.grids[grid].cells).map(|cell| {
                self.move_to(grid, cell);
                self.at(output, &self.kept).mean().unwrap()
            });
            visit(&Vec::from_iter(means));
        }
    }
}

impl<'a> Pruning<'a> for State<'a> {
    fn load(&mut self, draw: &'a Draw, kept: &[bool]) {
        (self.draw, self.kept) = (Some(draw), kept.into());
    }

    fn columns(&self) -> &[usize] {
        &[0, 1, 2]
    }

    fn restore(&mut self, column: usize) {
        self.kept[column] = true;
    }

    fn values(&mut self, without: Option<usize>) -> &mut [f64] {
        let kept: Vec<_> = (0..COLUMNS).map(|k| self.kept[k] && without != Some(k)).collect();
        self.values = self.at(self.output, &kept).to_vec();
        &mut self.values
    }
}

fn centred(values: &[f64]) -> Vec<f64> {
    (&aview1(values) - aview1(values).mean().unwrap()).to_vec()
}

/// Puts the same questions to both implementations, on deep trees over columns of each kind.
fn compare(ask: impl Fn(&dyn ForestValues, &[Draw]) -> Vec<f64>) {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut column = || [(); ROWS].map(|()| rng.random::<f64>());
    let data = Data::new()
        .with("x", column())
        .with("gaps", column().map(|u| if u < 0.2 { f64::NAN } else { u }))
        .with("colour", Categories::from_labels(column().map(|u| (4.0 * u).floor().to_string())));
    // The shares of smooth trees have single precision.
    for (hard, smooth, epsilon) in [(6, 0, 1e-12), (0, 6, 2e-5), (4, 4, 2e-5)] {
        let model = Model::new();
        let bart = Bart::new(&data)
            .shape(OUTPUTS)
            .trees(hard)
            .smooth(smooth)
            .beta(0.8)
            .center(0.5)
            .spread(1.0);
        let _ = model.bart("f", bart).unwrap();
        let graph = model.graph().unwrap();
        let mut replay = Replay::new(&graph, &[]).unwrap();
        let draws: Vec<_> = (0..4).map(|seed| replay.run_prior(seed).unwrap()).collect();

        let variable = graph.variable("f").unwrap();
        let x = Array2::from_shape_fn((ROWS, COLUMNS), |(row, k)| graph.inputs()[k].values()[row]);
        let plain = ask(&Plain { bart: variable.bart().unwrap(), x }, &draws);
        let fast = ask(&*forests_of(&graph, variable).unwrap()[0], &draws);
        assert!(aview1(&plain).std(0.0) > 0.01 && fast.len() == plain.len());
        approx::assert_abs_diff_eq!(fast[..], plain[..], epsilon = epsilon);
    }
}

#[test]
fn values_and_splits() {
    compare(|forest, draws| {
        let (mut found, mut values) = (Vec::new(), Vec::new());
        for draw in draws {
            forest.values(draw, 1, &mut values);
            found.extend(centred(&values));
        }
        found.extend(forest.split_shares(&Vec::from_iter(draws), 1).concat());
        found
    });
}

#[test]
fn sweeps_over_no_one_and_two_columns() {
    let shuffled = (0..70).map(|k| f64::from(k * 37 % 70) / 60.0).collect();
    let pair = vec![(1, vec![0.5, 0.5, f64::NAN, f64::NAN]), (2, vec![0.0, 3.0, 0.0, 3.0])];
    let grids = [(2, Vec::new()), (70, vec![(0, shuffled)]), (4, pair)]
        .map(|(cells, columns)| Settings { cells, columns });
    compare(|forest, draws| {
        let (mut sweep, mut found, mut values) =
            (forest.sweeping(&grids), Vec::new(), [0.0; OUTPUTS * ROWS]);
        for (draw, grid) in draws.iter().flat_map(|draw| (0..3).map(move |grid| (draw, grid))) {
            sweep.load(draw);
            let mut next = 0;
            for cell in 0..grids[grid].cells {
                if cell == next {
                    next = sweep.move_to(grid, cell);
                    values.fill(0.0);
                    sweep.add_to(&mut values);
                }
                found.extend(values);
            }
            sweep.means(grid, &mut |means| found.extend(means));
        }
        found
    });
}

#[test]
fn pruning_to_every_set_of_columns() {
    compare(|forest, draws| {
        let (mut pruning, mut found) = (forest.pruning(1), Vec::new());
        for (draw, set) in draws.iter().flat_map(|draw| (0..8).map(move |set| (draw, set))) {
            let kept = [1, 2, 4].map(|bit| set & bit != 0);
            pruning.load(draw, &kept);
            for (column, is_kept) in kept.into_iter().enumerate() {
                found.extend(centred(pruning.values(is_kept.then_some(column))));
                if !is_kept {
                    pruning.restore(column);
                }
            }
            found.extend(centred(pruning.values(None)));
        }
        found
    });
}

#[test]
fn interactions_of_all_pairs() {
    compare(|forest, draws| {
        let mut sums = BTreeMap::new();
        forest.interactions(&Vec::from_iter(draws), 1, &mut |pair, values| {
            *sums.entry(pair).or_insert(Array1::zeros(ROWS)) += &aview1(&centred(values));
        });
        sums.into_values().flatten().collect()
    });
}
