//! Finds one solution, or lists them all.
