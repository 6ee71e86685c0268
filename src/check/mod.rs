//! Reads a solution, and says whether it is one.
