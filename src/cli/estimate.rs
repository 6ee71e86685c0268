//! `bezzel estimate`

use crate::error::{Result, refuse};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<()> {
    refuse!("this is not built yet")
}
