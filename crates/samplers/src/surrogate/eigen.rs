//! Eigenvectors of the small matrices that relate the outputs of shared trees.

const MAX_SWEEPS: usize = 30;
/// The square of an entry that is not worth rotating away.
const NEGLIGIBLE: f64 = 1e-28;

/// Jacobi's method: rotates the symmetric `matrix` until it is diagonal, and writes the
/// eigenvectors to the rows of `basis`. They are orthogonal wherever it stops, which is all that exactness needs.
pub(super) fn diagonalize(matrix: &mut [f64], basis: &mut Vec<f64>, size: usize) {
    basis.clear();
    basis.extend((0..size * size).map(|i| f64::from(i / size == i % size)));
    for _ in 0..MAX_SWEEPS {
        let mut rotated = false;
        for (p, q) in (0..size).flat_map(|p| (0..p).map(move |q| (p, q))) {
            let (first, second, shared) =
                (matrix[p * size + p], matrix[q * size + q], matrix[p * size + q]);
            if shared * shared > 1e-8 * (first * second).abs() + NEGLIGIBLE {
                let (sin, cos) = (0.5 * (2.0 * shared / (first - second)).atan()).sin_cos();
                let rotate = |values: &mut [f64], a: usize, b: usize| {
                    (values[a], values[b]) =
                        (cos * values[a] + sin * values[b], cos * values[b] - sin * values[a]);
                };
                (0..size).for_each(|i| rotate(matrix, p * size + i, q * size + i));
                (0..size).for_each(|i| rotate(matrix, i * size + p, i * size + q));
                (0..size).for_each(|i| rotate(basis, p * size + i, q * size + i));
                rotated = true;
            }
        }
        if !rotated {
            return;
        }
    }
}

/// Replaces a nearly symmetric `matrix` H by the square root of H H', in units of `scales`. Unlike
/// the mean of H and H', that keeps flat a direction which no gradient has a part in.
pub(super) fn symmetrize(matrix: &mut [f64], scales: &[f64]) {
    let size = scales.len();
    let unit = |i: usize| scales[i / size] * scales[i % size];
    let scaled = |row: usize, k: usize| matrix[row * size + k] * unit(row * size + k);
    let product = |i: usize| (0..size).map(|k| scaled(i / size, k) * scaled(i % size, k)).sum();
    let (mut square, mut basis): (Vec<f64>, _) =
        ((0..size * size).map(product).collect(), Vec::new());
    diagonalize(&mut square, &mut basis, size);
    for (i, entry) in matrix.iter_mut().enumerate() {
        let eigenpairs = basis.chunks(size).zip(square.iter().step_by(size + 1));
        let parts = eigenpairs
            .map(|(vector, value)| vector[i / size] * value.abs().sqrt() * vector[i % size]);
        *entry = parts.sum::<f64>() / unit(i);
    }
}
