//! The half-board join.

use super::Route;
use crate::board::Shape;
use crate::error::{Result, refuse};
use crate::run::Plan;

/// The plan for the undirected tours of a board whose short side is at least 3.
pub(crate) fn plan(_shape: Shape, _route: Route) -> Result<Box<dyn Plan>> {
    refuse!("this count is not built yet")
}
