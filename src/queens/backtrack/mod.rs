//! Bitmask backtracking.

use crate::board::Symmetry;
use crate::count::{Engine, Placements};
use crate::error::{Result, refuse};
use crate::run::Plan;

/// The plan for the solutions that a symmetry of the instance fixes, where each line has one queen.
pub(crate) fn plan(_count: &Placements, _symmetry: Symmetry) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}
