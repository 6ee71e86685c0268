//! Pawn diagrams.

use crate::count::{Engine, PawnDiagrams};
use crate::error::{Result, refuse};
use crate::run::Plan;

/// The engines that apply, the fastest first.
pub(crate) fn engines(_count: &PawnDiagrams) -> Vec<Engine> {
    vec![Engine::Sweep, Engine::Buckets]
}

/// The plan. Its answer has a table with the columns pawns, diagrams and unreachable.
pub(crate) fn plan(_count: &PawnDiagrams, _engine: Engine) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}
