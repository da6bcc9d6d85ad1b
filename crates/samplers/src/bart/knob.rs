use std::sync::LazyLock;
pub static KNOBS: LazyLock<[f64; 24]> = LazyLock::new(|| {
    let mut k = [0.0; 24];
    let d = [3.0, 1.0, 3.0, 1.0, 0.25, 3.0, 0.02, 32.0, 12.0, 0.0];
    k[..d.len()].copy_from_slice(&d);
    for part in std::env::var("KNOBS").unwrap_or_default().split(',') {
        if let Some((i, v)) = part.split_once('=') { k[i.parse::<usize>().unwrap()] = v.parse().unwrap(); }
    }
    k
});
