//! The exact Shapley values of a product with a factor for each player.
//!
//! A coalition `S` is worth the row's own factors for the players in `S`, times the mean over the
//! background of the product of the others. A player's value is the sum over coalitions of that worth,
//! times `(|S| - 1)! (d - |S|)! / d!` if it is in `S`, and `-|S|! (d - |S| - 1)! / d!` if not. Players
//! outside the product add nothing, so `d` counts only its own, and values add up over a sum of products.

use arboleda_simd as simd;

/// The work doubles with each player of a product.
pub(super) const MAX_PLAYERS: usize = 20;

/// Adds up the values of products, for rows that come after those of a background.
pub(super) struct Game<'b> {
    /// Each background row's share of the weights.
    background: &'b [f64],
    /// Player × row.
    pub values: Vec<f64>,
    /// The mean over the background.
    pub baseline: f64,
    rows: usize,
    /// For each set of players, as a bit mask, the background mean of the product of their factors.
    means: Vec<f64>,
    products: Vec<Vec<f64>>,
    /// The same for factors that are sets of rows, as those of hard trees are.
    intersections: Vec<Vec<u64>>,
    /// Whether all rows of the background weigh the same.
    is_even: bool,
}

/// Calls `visit` with each set of the `factors` that adds to `set` only those from `next` on, and
/// its product. That of `set` itself is the first of `products`.
fn visit_sets<T: Factor>(
    factors: &[&[T]],
    (set, next): (usize, usize),
    products: &mut [Vec<T>],
    visit: &mut impl FnMut(usize, &[T]),
) {
    visit(set, &products[0]);
    for (player, factor) in factors.iter().enumerate().skip(next) {
        let [own, longer, ..] = products else { unreachable!("each depth has a buffer") };
        longer.resize(own.len(), T::default());
        T::multiply(longer, own, factor);
        visit_sets(factors, (set | 1 << player, player + 1), &mut products[1..], visit);
    }
}

/// What a factor is a list of: a number for each row, or a word of the rows in which it is 1 and not 0.
trait Factor: Copy + Default {
    fn multiply(out: &mut [Self], a: &[Self], b: &[Self]);
}

impl Factor for f64 {
    fn multiply(out: &mut [f64], a: &[f64], b: &[f64]) {
        simd::zip(out, a, b, |a, b| a * b);
    }
}

impl Factor for u64 {
    fn multiply(out: &mut [u64], a: &[u64], b: &[u64]) {
        out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = a & b);
    }
}

impl<'b> Game<'b> {
    pub fn new(background: &'b [f64], players: usize, rows: usize) -> Self {
        let products = vec![Vec::new(); MAX_PLAYERS + 1];
        Self {
            background,
            values: vec![0.0; players * rows],
            baseline: 0.0,
            rows,
            means: Vec::new(),
            products,
            intersections: vec![Vec::new(); MAX_PLAYERS + 1],
            is_even: background.iter().all(|&share| share == background[0]),
        }
    }

    /// Sets the means of the products of these `factors` of the background.
    fn average(&mut self, factors: &[&[f64]]) {
        let Self { background, means, products, intersections, is_even, .. } = self;
        means.resize(1 << factors.len(), 0.0);
        let sets = factors.iter().map(|factor| simd::as_row_set(factor).filter(|_| *is_even));
        if let Some(sets) = sets.collect::<Option<Vec<_>>>().filter(|sets| !sets.is_empty()) {
            // Only this, the empty product, has bits past the last row.
            intersections[0] = vec![u64::MAX; sets[0].len()];
            let sets = Vec::from_iter(sets.iter().map(Vec::as_slice));
            visit_sets(&sets, (0, 0), intersections, &mut |set, rows| {
                means[set] = simd::count(rows).min(background.len()) as f64 * background[0]
            });
        } else {
            (*background).clone_into(&mut products[0]);
            visit_sets(factors, (0, 0), products, &mut |set, rows| means[set] = simd::sum(rows));
        }
    }

    /// Adds `scale` times a product. Its `players` are distinct, and its `factors` have every row.
    pub fn add(&mut self, scale: f64, players: &[usize], factors: &[&[f64]]) {
        let (count, everyone) = (players.len(), (1 << players.len()) - 1);
        let (behind, ahead): (Vec<_>, Vec<_>) =
            factors.iter().map(|all| all.split_at(self.background.len())).unzip();
        self.average(&behind);
        let Self { values, baseline, rows, means, products, .. } = self;
        *baseline += scale * means[everyone];

        // The chance that a player joins after exactly one given set of `k` others.
        let chances = Vec::from_iter((0..count).map(|k| {
            (1..=k).fold(1.0 / count as f64, |chance, j| chance * j as f64 / (count - j) as f64)
        }));
        products[0].clear();
        products[0].resize(*rows, scale);
        visit_sets(&ahead, (0, 0), products, &mut |set, product| {
            let (size, others) = (set.count_ones() as usize, means[everyone ^ set]);
            for (at, &player) in players.iter().enumerate() {
                let chance = if set >> at & 1 == 1 { chances[size - 1] } else { -chances[size] };
                simd::add_scaled(&mut values[player * *rows..][..*rows], chance * others, product);
            }
        });
    }
}
