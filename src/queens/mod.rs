//! Queens and superqueens, one to a line.

pub(crate) mod backtrack;
pub(crate) mod construct;
pub(crate) mod pawns;
pub(crate) mod split;
