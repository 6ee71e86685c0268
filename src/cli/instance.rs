//! Reads CSPLib's queens instances.

use std::path::Path;

use crate::board::{Shape, Square};
use crate::error::{Result, refuse};

pub(super) struct Instance {
    pub shape: Shape,
    pub fixed: Vec<Square>,
    pub blocked: Vec<Square>,
}

pub(super) fn read(_path: &Path) -> Result<Instance> {
    refuse!("this is not built yet")
}
