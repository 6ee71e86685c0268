//! One solution, where counting them all is not the point.

mod staircase;

pub use staircase::Staircase;
