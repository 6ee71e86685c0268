//! `bezzel count`

use super::launch::{Finished, Launcher, RunOptions};
use super::problem::Counting;
use super::report::{self, Style};
use crate::error::Result;

/// Count the solutions of a problem
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut launcher = Launcher::start(&args.options)?;
    for count in args.counting.counts()? {
        if let Some(Finished { job, outcome }) = launcher.run(&count)? {
            report::print(&count, &job, &outcome, Style::default())?;
        }
    }
    Ok(())
}
