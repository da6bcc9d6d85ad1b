//! The hard trees' fast paths against an implementation that walks each tree for each row.

use super::{ForestValues, Pair, Pruning, Settings, Sweeping, forests_of};
use arboleda_model::{Bart, BartVariable, Categories, Data, Draw, Model, Node, Replay};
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

impl Plain<'_> {
    /// The values on the rows `x` of the subtree that `nodes` starts with. `reach` is 1 in its rows.
    fn walk(
        &self,
        nodes: &mut dyn Iterator<Item = Node<'_>>,
        (x, kept, output): (&Array2<f64>, &[bool], usize),
        reach: Array1<f64>,
    ) -> Array1<f64> {
        let rule = match nodes.next().unwrap() {
            Node::Leaf(values) => return Array1::from_elem(ROWS, values[output]),
            Node::Split(rule) => rule,
        };
        let column = rule.column as usize;
        let goes_left = |x| f64::from(rule.sends_left(self.bart.predictors()[column].bin(x)));
        let mut left = x.column(column).mapv(goes_left);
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
        let center = Array1::from_elem(ROWS, self.bart.center()[output]);
        draw.forests[0].trees().fold(center, |sum, tree| {
            sum + self.walk(&mut tree.nodes(), (&x, kept, output), Array1::ones(ROWS))
        })
    }

    fn state<'a>(&'a self, grids: &'a [Settings], output: usize) -> Box<State<'a>> {
        let (set, kept, values) = (Vec::new(), vec![true; COLUMNS], Vec::new());
        Box::new(State { plain: self, grids, output, draw: None, set, kept, values })
    }
}

impl ForestValues for Plain<'_> {
    fn splits(&self, draw: &Draw) -> Vec<usize> {
        let is_on =
            |column, node: &Node<'_>| matches!(node, Node::Split(rule) if rule.column == column);
        let count = |column| draw.forests[0].nodes().filter(|node| is_on(column, node)).count();
        (0..COLUMNS as u32).map(count).collect()
    }

    fn values(&self, draw: &Draw, output: usize, values: &mut Vec<f64>) {
        *values = self.at(draw, output, &[], &[true; COLUMNS]).to_vec();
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

    fn move_to(&mut self, grid: usize, cell: usize) -> bool {
        self.set =
            self.grids[grid].columns.iter().map(|(column, at)| (*column, at[cell])).collect();
        true
    }

    fn write(&self, out: &mut [f64]) {
        let values = (0..OUTPUTS).flat_map(|output| self.at(output, &self.kept));
        out.copy_from_slice(&Vec::from_iter(values));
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
    let model = Model::new();
    let bart = Bart::new(&data).shape(OUTPUTS).trees(6).beta(0.8).center(0.5).spread(1.0);
    let _ = model.bart("f", bart).unwrap();
    let graph = model.graph().unwrap();
    let mut replay = Replay::new(&graph, &[]).unwrap();
    let draws: Vec<_> = (0..4).map(|seed| replay.run_prior(seed).unwrap()).collect();

    let variable = graph.variable("f").unwrap();
    let x = Array2::from_shape_fn((ROWS, COLUMNS), |(row, k)| graph.inputs()[k].values()[row]);
    let plain = ask(&Plain { bart: variable.bart().unwrap(), x }, &draws);
    let fast = ask(&*forests_of(&graph, variable).unwrap()[0], &draws);
    assert!(aview1(&plain).std(0.0) > 0.01 && fast.len() == plain.len());
    approx::assert_abs_diff_eq!(fast[..], plain[..], epsilon = 1e-12);
}

#[test]
fn values_and_splits() {
    compare(|forest, draws| {
        let (mut found, mut values) = (Vec::new(), Vec::new());
        for draw in draws {
            forest.values(draw, 1, &mut values);
            found.extend(centred(&values));
            found.extend(forest.splits(draw).into_iter().map(|count| count as f64));
        }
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
            for cell in 0..grids[grid].cells {
                if sweep.move_to(grid, cell) {
                    sweep.write(&mut values);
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
