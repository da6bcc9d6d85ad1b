use std::sync::LazyLock;
pub static KNOBS: LazyLock<[f64; 24]> = LazyLock::new(|| {
    let mut k = [0.0; 24];
    let d = [3.0, 1.0, 4.0, 1.0, 2.5, 3.0, 0.005, 24.0, 24.0, 0.2, 0.0, 2.0, 0.75, 5.0, 0.2, 0.0, 0.0, 25000.0, 40.0, 40.0, 2.0, 4.0, 1.5];
    k[..d.len()].copy_from_slice(&d); k[7]=1.1; k[9]=0.12; k[17]=400000.0; k[18]=850.0;
    for part in std::env::var("KNOBS").unwrap_or_default().split(',') {
        if let Some((i, v)) = part.split_once('=') { k[i.parse::<usize>().unwrap()] = v.parse().unwrap(); }
    }
    k
});
