//! Finds one solution, or lists them all.

mod list;
mod most;
mod placement;

pub(crate) use list::first_of;
pub use list::{each_placement, each_tour};
pub use placement::{PlacementMethod, PlacementSolver};

pub use crate::queens::construct::Staircase;

mod tour;

pub use crate::tours::construct::orderings::MoveOrder;
pub use tour::{Ties, TourMethod, TourSolver};
