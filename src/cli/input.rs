//! Reads a user's text file, in the encodings that editors save.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::check::decode;
use crate::error::{Error, Result, refuse};
use crate::run::Bytes;

const LARGEST: Bytes = Bytes(64 << 20);

pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST.0 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::usage(format!("cannot read {}: {cause}", path.display())))?;
    if bytes.len() as u64 > LARGEST.0 {
        refuse!("{} is larger than the limit of {LARGEST}", path.display());
    }
    Ok(decode(&bytes).map_err(|error| error.at(path.display()))?.into_owned())
}
