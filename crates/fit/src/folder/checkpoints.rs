//! Where a run keeps its checkpoints, and how its fit takes their place.
//!
//! A checkpoint is a fit's folder with `model/` alone, written and replaced as any fit is.
//!
//! | The run | Its checkpoints |
//! |---|---|
//! | is new, and its destination is free | the destination |
//! | is new, and is to replace an older fit | `NAME.interrupted` |
//! | extends the fit in its destination | `model/extension` in that fit |

use super::destination::{FIT, SAME_FIT};
use super::{Destination, Saved, model};
use crate::record::Record;
use crate::{Error, Fit, Result};
use arboleda_trace::{Destination as Place, Error as FileError};
use std::fs;
use std::path::{Path, PathBuf};

/// A folder that the run may replace, for as long as nothing else has.
struct Claim {
    path: PathBuf,
    fingerprint: Option<u32>,
}

impl Claim {
    fn on(path: &Path) -> Self {
        Self { path: path.into(), fingerprint: model::fingerprint(path) }
    }

    fn holds(&self) -> bool {
        self.fingerprint.is_some() && self.fingerprint == model::fingerprint(&self.path)
    }
}

pub(crate) struct RunFolder {
    destination: Destination,
    /// The fit that the run extends in place.
    extended: Option<Claim>,
    /// Its chains, their draws and their thinning. A run that changes none of them keeps the report.
    shown: [usize; 3],
    /// The run's last checkpoint, unless it is inside that fit.
    checkpoint: Option<Claim>,
}

impl RunFolder {
    pub fn new(destination: Destination) -> Self {
        Self { destination, extended: None, shown: [0; 3], checkpoint: None }
    }

    /// The folder of a fit to extend, with the furthest record in it, and the steps after tuning
    /// that the fit itself shows of each chain.
    pub fn open(folder: &Path) -> Result<(Self, Record, usize)> {
        let (extended, mut record) = (Some(Claim::on(folder)), model::read(folder)?);
        let chains = record.chains.iter().filter(|chain| !chain.draws.is_empty()).count();
        let (draws, thin) = (record.common_length().unwrap_or(0), record.settings.thinning());
        // One that cannot be read costs only time: its draws are made again.
        if let Ok(further) = model::read(&model::extension(folder)) {
            record = further;
        }
        let destination = Destination::new(folder).replace(true).with_options_of(folder)?;
        Ok((
            Self { destination, extended, shown: [chains, draws, thin], checkpoint: None },
            record,
            draws * thin,
        ))
    }

    /// Fails now if so many draws of each chain could not be saved.
    pub fn check(&self, record: &Record, draws: usize) -> Result<()> {
        self.destination.place()?;
        self.destination.most_rows(&record.graph, record.settings.chain_count() * draws).map(drop)
    }

    /// Whether anything of the run is on the disk.
    pub fn has_begun(&self) -> bool {
        self.extended.is_some() || self.checkpoint.is_some()
    }

    /// Saves a checkpoint, and returns the folder that the run can be resumed from.
    pub fn checkpoint(&mut self, record: &Record) -> Result<PathBuf> {
        let write = |place: Place| -> Result<()> {
            let staged = place.stage()?;
            model::write(&staged.path().into(), record, &record.rows(), self.destination.extras)?;
            Ok(staged.commit().map(drop)?)
        };
        if let Some(Claim { path, .. }) = held(&self.extended) {
            return write(Place::check(model::extension(path), FIT)?).map(|()| path.clone());
        }
        let place = match held(&self.checkpoint) {
            Some(claim) => Place::check(&claim.path, FIT)?,
            None => (self.destination.clone().replace(false).place())
                .or_else(|_| self.destination.beside("interrupted").place())?,
        };
        let path = place.path().to_owned();
        write(place)?;
        self.checkpoint = Some(Claim::on(&path));
        Ok(path)
    }

    /// Saves the fit that the run ended with, and leaves no checkpoint behind.
    pub fn finish(self, fit: &Fit) -> Result<Saved> {
        let (destination, checkpoint) = (&self.destination, held(&self.checkpoint));
        let is_final = |claim: &&Claim| claim.path == destination.path || fit.is_interrupted();
        if let Some(claim) = held(&self.extended).or(checkpoint.filter(is_final)) {
            let shown = [fit.chains(), fit.draws_per_chain(), fit.settings().thinning()];
            let kind = if shown == self.shown { SAME_FIT } else { FIT };
            return fit.save_at(destination, &Place::check(&claim.path, kind)?);
        }
        let saved = match self.extended {
            Some(_) => Err(Error::FitReplaced { path: destination.path.clone() }),
            None => fit.save(destination.clone()),
        };
        let saved = match saved {
            Err(cause) if is_taken(&cause) => {
                let kept = fit.save(destination.beside("new"))?.path;
                Err(Error::KeptBeside { kept, cause: cause.into() })
            }
            saved => Ok(saved?),
        };
        checkpoint.inspect(|claim| discard(&claim.path));
        saved
    }
}

fn held(claim: &Option<Claim>) -> Option<&Claim> {
    claim.as_ref().filter(|claim| claim.holds())
}

fn is_taken(error: &Error) -> bool {
    use Error::{FitExists, FitReplaced, Storage};
    matches!(
        error,
        FitExists { .. } | FitReplaced { .. } | Storage(FileError::NotReplaceable { .. })
    )
}

/// Removes a checkpoint, but nothing that a user put with it. The fit is safe, so a failure is harmless.
fn discard(folder: &Path) {
    for entry in model::ENTRIES.map(|entry| folder.join(entry)) {
        let _ = fs::remove_file(&entry).or_else(|_| fs::remove_dir(&entry));
    }
    let _ = fs::remove_dir(folder);
}
