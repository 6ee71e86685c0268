//! The instruction sets, behind one small trait.

use crate::error::Result;

/// An instruction set that the kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isa {
    Portable,
}

impl Isa {
    /// The one that `BEZZEL_ISA` names, or else the best that this CPU has.
    pub fn selected() -> Result<Self> {
        Ok(Self::Portable)
    }

    /// All that this CPU can run.
    pub fn available() -> Vec<Self> {
        vec![Self::Portable]
    }

    pub fn name(self) -> &'static str {
        "portable"
    }
}
