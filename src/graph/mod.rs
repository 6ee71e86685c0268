//! Attack graphs and their independent sets.

mod attack;
#[cfg(test)]
mod testing;

pub use attack::AttackGraph;

use crate::board::{Placement, Symmetry};
use crate::count::{Engine, Placements};
use crate::error::{Result, refuse};
use crate::run::Plan;

/// The engines that apply, the fastest first.
pub(crate) fn engines(_count: &Placements) -> Vec<Engine> {
    vec![Engine::Graph]
}

/// The plan for the placements that a symmetry of the instance fixes.
pub(crate) fn plan(_count: &Placements, _symmetry: Symmetry, _engine: Engine) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}

/// A largest placement, from the integer program.
pub(crate) fn solve_program(_count: &Placements) -> Result<crate::board::Placement> {
    refuse!("this count is not built yet")
}

/// Visits every placement.
pub(crate) fn each(_count: &Placements, _visit: &mut dyn FnMut(&Placement) -> Result<()>) -> Result<()> {
    refuse!("this is not built yet")
}
