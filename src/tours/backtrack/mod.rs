//! Bitmask backtracking.
