//! Runs any plan of numbered units. Nothing here knows about chess.

mod bytes;
mod combined;
pub(crate) mod estimate;
mod job;
mod plan;
mod runner;
mod subtotal;
#[cfg(test)]
pub(crate) mod testing;
mod work;

pub use bytes::Bytes;
pub(crate) use combined::{Combined, Part};
pub use job::Job;
pub(crate) use plan::Table;
pub use plan::{Answer, Plan, Unit};
pub use runner::{Outcome, Runner};
pub use subtotal::Subtotal;
pub use work::{Stop, Work};
