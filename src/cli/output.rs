//! Writing that never panics: `println!` would, on a closed pipe or a full disk.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Writes a line of the result to standard output.
macro_rules! say {
    ($($line:tt)*) => {
        $crate::cli::output::write_to(None, |out| Ok(writeln!(out, $($line)*)?))
    };
}
pub(super) use say;

/// Writes a line to standard error. With nobody there to read it, the count still goes on.
macro_rules! note {
    ($($line:tt)*) => {{
        let line = format!($($line)*) + "\n";
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}
pub(super) use note;

/// Lends a buffered writer to a file, or to standard output, and flushes it.
pub(super) fn write_to(file: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let sink: Box<dyn Write> = match file.filter(|&path| path != "-") {
        Some(path) => Box::new(File::create(path).map_err(|cause| Error::from(cause).at(path.display()))?),
        None => Box::new(io::stdout().lock()),
    };
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    write(&mut out)?;
    Ok(out.flush()?)
}
