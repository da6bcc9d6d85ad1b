//! Long work, done on other threads while Python's own waits without the GIL and minds the signals.

use crate::error::raise;
use arboleda::{Observer, Progress, ProgressBar};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(100);
/// That of a main thread, where the command does the same work.
const STACK_BYTES: usize = 8 << 20;

/// A piece of work that may outlive the call that began it.
pub trait Task<T>: FnOnce() -> anyhow::Result<T> + Send + 'static {}

impl<T, F: FnOnce() -> anyhow::Result<T> + Send + 'static> Task<T> for F {}

/// Runs `task`. A signal raises its exception at once, and the task's result is then dropped.
pub fn work<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<usize>,
    task: impl Task<T>,
) -> PyResult<T> {
    wait_for(py, threads, task, || py.check_signals())
}

/// Each task gets new threads, since those of rayon's global pool would be gone after a fork.
fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<usize>,
    task: impl Task<T>,
    mut tick: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK_BYTES);
    let (pool, (sender, mut receiver)) = (pool.build().map_err(raise)?, mpsc::channel());
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(task)))));
    loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(TICK)) {
            Ok(outcome) => {
                return outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(raise);
            }
            Err(_) => tick()?,
        }
    }
}

/// How Python wants progress shown: not at all, on a terminal, or by a function of its own.
#[derive(FromPyObject)]
pub enum Display<'py> {
    OnTerminal(bool),
    By(Bound<'py, PyAny>),
}

/// What a task and the thread that waits for it tell each other.
pub struct Watch {
    is_stopped: AtomicBool,
    bar: Option<ProgressBar>,
    chains: Mutex<BTreeMap<usize, Progress>>,
}

impl Watch {
    pub fn new(display: &Display<'_>) -> Arc<Self> {
        let bar = matches!(display, Display::OnTerminal(true)).then(ProgressBar::default);
        Arc::new(Self { is_stopped: AtomicBool::new(false), bar, chains: Mutex::default() })
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Like [`work`], but a signal also stops the task.
    pub fn work<T: Send + 'static>(
        &self,
        py: Python<'_>,
        display: &Display<'_>,
        threads: Option<usize>,
        task: impl Task<T>,
    ) -> PyResult<T> {
        wait_for(py, threads, task, || self.tick(py, display))
    }

    /// Like [`work`](Self::work), but after a first Ctrl-C it waits for the draws that there are.
    pub fn sample<T: Send + 'static>(
        &self,
        py: Python<'_>,
        display: &Display<'_>,
        threads: Option<usize>,
        task: impl Task<T>,
    ) -> PyResult<T> {
        let mut may_wait = true;
        wait_for(py, threads, task, || match self.tick(py, display) {
            Err(error)
                if may_wait
                    && self.has_draws()
                    && error.is_instance_of::<PyKeyboardInterrupt>(py) =>
            {
                may_wait = false;
                Ok(())
            }
            other => other,
        })
    }

    fn chains(&self) -> MutexGuard<'_, BTreeMap<usize, Progress>> {
        self.chains.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_draws(&self) -> bool {
        self.chains().values().any(|chain| !chain.tuning)
    }

    fn tick(&self, py: Python<'_>, display: &Display<'_>) -> PyResult<()> {
        let show = || {
            let Display::By(show) = display else { return Ok(()) };
            let chains = self.chains().clone();
            let of_chain =
                |chain: Progress| (chain.step, chain.steps, chain.tuning, chain.divergences);
            show.call1((Vec::from_iter(chains.into_values().map(of_chain)),)).map(drop)
        };
        py.check_signals()
            .and_then(|()| show())
            .inspect_err(|_| self.is_stopped.store(true, Ordering::Relaxed))
    }
}

impl Observer for Watch {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        if self.is_stopped() {
            return ControlFlow::Break(());
        }
        self.chains().insert(progress.chain, progress);
        self.bar.as_ref().map_or(ControlFlow::Continue(()), |bar| bar.observe(progress))
    }
}
