//! `bezzel solve tours`

use super::solve::Request;
use crate::count::Tours;
use crate::error::{Result, refuse};

pub(super) fn run(_tours: &Tours, _request: &Request) -> Result<()> {
    refuse!("this is not built yet")
}
