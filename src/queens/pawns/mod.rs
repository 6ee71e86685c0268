//! n + k queens and k pawns.

use crate::board::Symmetry;
use crate::count::{Engine, Placements};
use crate::error::{Result, refuse};
use crate::run::Plan;

/// The engines that apply, the fastest first.
pub(crate) fn engines(_count: &Placements) -> Vec<Engine> {
    vec![Engine::Backtrack]
}

/// The plan for the solutions that a symmetry of the instance fixes.
pub(crate) fn plan(_count: &Placements, _symmetry: Symmetry, _engine: Engine) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}

/// Calls `visit` with each solution, in a fixed order, until it fails.
pub(crate) fn each(
    _count: &Placements,
    _visit: &mut dyn FnMut(&crate::board::Placement) -> Result<()>,
) -> Result<()> {
    refuse!("this count is not built yet")
}
