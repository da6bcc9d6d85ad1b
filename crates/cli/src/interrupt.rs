//! Ctrl-C and SIGTERM, which stop the sampling without losing the draws.

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, process, thread};

/// For this long after sampling, a signal still does not end the process at once: one request often
/// arrives twice, from a held key or from a parent process that passes it on.
const GRACE: Duration = Duration::from_secs(2);

/// The last signal that arrived, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Whether a signal ends the process at once.
static MAY_END: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal is only [`caught`].
pub fn hold_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal)) {
        flag::register_usize(signal, CAUGHT.clone(), signal as usize)?;
        flag::register_conditional_default(signal, MAY_END.clone())?;
    }
    Ok(())
}

/// Lets signals end the process again, after a while.
pub fn release_signals() {
    thread::spawn(|| {
        thread::sleep(GRACE);
        MAY_END.store(true, Ordering::Relaxed);
    });
}

/// Ends the process by the signal that was caught, if any. A shell takes an exit with any status to
/// mean that the signal was dealt with, and goes on with its loop.
pub fn die_if_signalled() {
    let Some(signal) = caught() else { return };
    // The first process of a container cannot die by its own signal.
    if process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    process::exit(128 + signal);
}

pub fn caught() -> Option<c_int> {
    Some(CAUGHT.load(Ordering::Relaxed) as c_int).filter(|&signal| signal != 0)
}

/// Whether the parent has us ignore a signal, as a script does for SIGINT in its background jobs.
/// Asking `sigaction` takes unsafe code, so this is known only where Linux publishes it.
fn is_ignored(signal: c_int) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
