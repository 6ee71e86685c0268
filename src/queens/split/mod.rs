//! The colour split with the quarter join.

use crate::error::{Result, refuse};
use crate::run::Plan;

/// The plan for Q(n).
pub(crate) fn plan(_n: u32) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}

/// The plan for the raw count of one row set.
pub(crate) fn row_set_plan(_n: u32, _rows: u32) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}
