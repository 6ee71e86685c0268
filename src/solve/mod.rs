//! Finds one solution, or lists them all.

pub use crate::queens::construct::Staircase;
