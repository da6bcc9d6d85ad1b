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
///
/// The body is a closure, which would reload what it borrows after every store. The variables in
/// brackets are moved into it instead.
macro_rules! vectorized {
    ($simd:pat $(, [$($moved:ident),*])? => $body:expr) => {
        fearless_simd::dispatch!(*$crate::level::LEVEL, $simd => {
            $($(let $moved = $moved;)*)?
            $body
        })
    };
}
pub(crate) use vectorized;

/// Runs `f` as compiled for the chosen instruction set, which holds for all that is inlined into it.
#[inline]
pub fn compiled<T>(f: impl FnOnce() -> T) -> T {
    vectorized!(_ => f())
}
