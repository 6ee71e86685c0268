//! Finds one solution, or lists them all.

pub use crate::queens::construct::Staircase;

mod tour;

pub use crate::tours::construct::orderings::MoveOrder;
pub use tour::{Ties, TourMethod, TourSolver};
