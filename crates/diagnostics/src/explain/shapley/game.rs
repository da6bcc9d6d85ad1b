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
}

/// Calls `visit` with each set of the `factors` that adds to `set` only those from `next` on, and
/// its product. That of `set` itself is the first of `products`.
fn visit_sets(
    factors: &[&[f64]],
    (set, next): (usize, usize),
    products: &mut [Vec<f64>],
    visit: &mut impl FnMut(usize, &[f64]),
) {
    visit(set, &products[0]);
    for (player, factor) in factors.iter().enumerate().skip(next) {
        let [own, longer, ..] = products else { unreachable!("each depth has a buffer") };
        longer.resize(own.len(), 0.0);
        simd::zip(longer, own, factor, |a, b| a * b);
        visit_sets(factors, (set | 1 << player, player + 1), &mut products[1..], visit);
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
        }
    }

    /// Adds `scale` times a product. Its `players` are distinct, and its `factors` have every row.
    pub fn add(&mut self, scale: f64, players: &[usize], factors: &[&[f64]]) {
        let Self { background, values, baseline, rows, means, products } = self;
        let (count, everyone) = (players.len(), (1 << players.len()) - 1);
        let (behind, ahead): (Vec<_>, Vec<_>) =
            factors.iter().map(|all| all.split_at(background.len())).unzip();
        means.resize(everyone + 1, 0.0);
        (*background).clone_into(&mut products[0]);
        visit_sets(&behind, (0, 0), products, &mut |set, product| means[set] = simd::sum(product));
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
