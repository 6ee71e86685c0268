//! Estimates the time, memory and result of a count from a sample of its units.
