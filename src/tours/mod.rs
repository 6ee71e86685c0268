//! Knight's tours. Every plan here counts undirected tours.

mod backtrack;
mod existence;
mod fold;
pub(crate) mod list;
pub(crate) mod split;
mod symmetric;

pub(crate) use existence::obstacle;

use self::fold::Fold;
use crate::board::{Shape, Square, Symmetry};
use crate::count::Engine;
use crate::error::Result;
use crate::run::{Plan, Subtotal, Unit, Work};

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
    let fold = Fold { shape, symmetry };
    match engine {
        _ if shape.area() == 1 => Ok(Box::new(OneSquare)),
        _ if !fold.is_flat() => symmetric::plan(fold, route, |route| backtrack::plan(fold, route)),
        Engine::Split => split::plan(shape, route),
        _ => backtrack::plan(fold, route),
    }
}

/// The board of one square, whose one tour makes no move and has every symmetry.
struct OneSquare;

impl Plan for OneSquare {
    fn version(&self) -> String {
        "tours-one-square/1".into()
    }

    fn units(&self) -> Unit {
        1
    }

    fn recount(&self, _: Unit, _: &Work) -> Result<Subtotal> {
        Ok(Subtotal::of(1))
    }
}
