//! Why sampling could not start or gave nothing.

/// A reason that there are no draws.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Model(#[from] arboleda_model::Error),
    #[error("{name} is {value}, but must be {allowed}")]
    Setting { name: &'static str, value: String, allowed: String },
    #[error("the model has no free or BART variable, so there is nothing to sample")]
    NothingToSample,
    #[error(
        "the draws would take about {gibibytes} GiB, past the limit of {limit} GiB; ask for fewer chains, draws or trees"
    )]
    TooLarge { gibibytes: usize, limit: usize },
    #[error(
        "the smooth trees would take about {gibibytes} GiB, past the limit of {limit} GiB; ask for fewer chains or smooth trees"
    )]
    TooManySmoothTrees { gibibytes: usize, limit: usize },
    #[error("sampling was cancelled during tuning, before any draw was made")]
    Cancelled,
    #[error("the threads could not be started: {0}")]
    Threads(String),
    #[error("a chain cannot be continued from its checkpoint: {0}")]
    Checkpoint(String),
}

/// Reads a part of a checkpoint.
pub(crate) fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|error| Error::Checkpoint(error.to_string()))
}
