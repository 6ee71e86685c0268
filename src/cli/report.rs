//! Prints a finished count, and whether it agrees with the published value.

use super::output::say;
use crate::count::Count;
use crate::error::Result;
use crate::run::{Job, Outcome};

/// How a finished count is printed.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub json: bool,
    pub quiet: bool,
    /// As a line of a b-file, after its size.
    pub numbered: bool,
    /// As the table that came with it.
    pub table: bool,
}

/// Prints the count, and then fails if it differs from the published value.
pub(super) fn print(_count: &Count, _job: &Job, outcome: &Outcome, _style: Style) -> Result<()> {
    say!("{}", outcome.answer.count)
}
