//! Exact counts of chessboard configurations: n-queens solutions, knight's tours and their variants.
//!
//! Describe a count with [`Placements`], [`Tours`] or [`PawnDiagrams`], and run it on every core:
//!
//! ```
//! use bezzel::{Placements, Shape, Tours};
//!
//! assert_eq!(Placements::queens(8).count()?, 92u8.into());
//! assert_eq!(Placements::queens(8).fundamental().count()?, 12u8.into());
//! assert_eq!(Tours::closed(Shape::square(6)).count()?, 9862u16.into());
//! # Ok::<(), bezzel::Error>(())
//! ```
//!
//! A [`Runner`] adds control of threads and memory, progress, cancellation and checkpoints. To count
//! something of your own, implement [`Plan`].

mod board;
pub mod check;
#[doc(hidden)]
pub mod cli;
mod count;
pub mod draw;
mod error;
pub mod graph;
mod known;
mod pawns;
mod queens;
mod run;
pub mod solve;
mod tours;
mod vector;
mod words;

pub use board::{Piece, Placement, Shape, Square, Symmetry, Tour};
pub use count::{Amount, Engine, PawnDiagrams, Placements, Tours, Turn};
pub use error::{Error, ErrorKind, Result};
pub use num_bigint::{BigInt, BigUint};
pub use run::{Answer, Bytes, Job, Outcome, Plan, Progress, Runner, Stop, Subtotal, Unit, Work};

/// Runs the README's Rust example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
