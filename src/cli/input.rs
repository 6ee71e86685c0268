//! Reads a user's text file, in the encodings that editors save.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, refuse};
use crate::run::Bytes;

const LARGEST: Bytes = Bytes(64 << 20);

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. Other bytes become U+FFFD.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST.0 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::usage(format!("cannot read {}: {cause}", path.display())))?;
    if bytes.len() as u64 > LARGEST.0 {
        refuse!("{} is larger than the limit of {LARGEST}", path.display());
    }
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    Ok(match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    })
}
