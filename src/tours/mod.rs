//! Knight's tours. Every plan here counts undirected tours.

pub(crate) mod backtrack;
mod existence;
pub(crate) mod split;

pub(crate) use existence::obstacle;

use crate::board::{Shape, Square, Symmetry};
use crate::count::Engine;
use crate::error::{Result, refuse};
use crate::run::Plan;

/// Where a tour may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Nowhere: it is a cycle.
    Closed,
    /// Anywhere.
    Open,
    /// One end is on this square.
    From(Square),
    /// The ends are on these two squares.
    Between(Square, Square),
}

/// The engines that apply, the fastest first.
pub(crate) fn engines(_shape: Shape, _route: Route) -> Vec<Engine> {
    vec![Engine::Split, Engine::Backtrack]
}

/// The plan for the tours that a symmetry maps onto themselves, on a board with no [`obstacle`].
pub(crate) fn plan(shape: Shape, route: Route, symmetry: Symmetry, engine: Engine) -> Result<Box<dyn Plan>> {
    match engine {
        Engine::Split if symmetry == Symmetry::Identity && shape.area() > 1 => split::plan(shape, route),
        _ => refuse!("this count is not built yet"),
    }
}
