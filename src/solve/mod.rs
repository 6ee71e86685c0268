//! Finds one solution, or lists them all.
//!
//! [`PlacementSolver`] and [`TourSolver`] find one, and [`each_placement`] and [`each_tour`] visit them all.

mod list;
mod most;
mod placement;
mod tour;

pub(crate) use list::first_of;
pub use list::{each_placement, each_tour};
pub use placement::{PlacementMethod, PlacementSolver};
pub use tour::{Ties, TourMethod, TourSolver};

pub use crate::queens::construct::Staircase;
pub use crate::tours::construct::orderings::MoveOrder;
