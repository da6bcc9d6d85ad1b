//! The choice of instruction set.

use fearless_simd::Level;
use std::sync::LazyLock;

pub(crate) static LEVEL: LazyLock<Level> =
    LazyLock::new(|| match std::env::var("ARBOLEDA_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
        _ => Level::new(),
    });

/// Compiles `$body` once per instruction set and runs the chosen one.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!(*$crate::level::LEVEL, $simd => $body)
    };
}
pub(crate) use vectorized;
