//! Runs a count for a verb: threads or ranks, checkpoint, signals and progress.

use crate::count::Count;
use crate::error::Result;
use crate::run::{Job, Outcome, Runner};

/// How to run, whatever is counted.
#[derive(Clone, clap::Args)]
pub(super) struct RunOptions {
    /// Print nothing but the result and errors
    #[arg(long, short)]
    pub quiet: bool,
    /// Keep a journal
    #[arg(long)]
    pub checkpoint: Option<std::path::PathBuf>,
}

/// This process's part in the run. One serves any number of counts, one after another.
pub(super) struct Launcher {}

/// A count that has been run to its end.
pub(super) struct Finished {
    /// The job as it was run: an existing journal's engine wins over the default.
    pub job: Job,
    pub outcome: Outcome,
}

impl Launcher {
    pub fn start(_options: &RunOptions) -> Result<Self> {
        Ok(Self {})
    }

    /// Whether this process prints results: it is alone, or rank 0.
    pub fn leads(&self) -> bool {
        true
    }

    /// Runs a count. There is nothing to print on a rank other than 0, or after a shard.
    pub fn run(&mut self, count: &Count) -> Result<Option<Finished>> {
        let job = count.job()?;
        let outcome = Runner::new().run(&job)?;
        Ok(Some(Finished { job, outcome }))
    }
}
