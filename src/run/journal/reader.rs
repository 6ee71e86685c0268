//! Reads a journal line by line, in constant memory.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Take};
use std::path::{Path, PathBuf};
use std::vec;

use rayon::prelude::*;

use super::format::{Header, unseal};
use super::{failure, quoted};
use crate::error::{Error, Result, refuse};
use crate::run::Stop;
use crate::run::ledger::Ledger;
use crate::run::record::Record;

/// Far longer than any header. It keeps a large file of another kind out of memory.
const LONGEST_HEADER: u64 = 16 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// So many bytes of lines are read ahead. Parsing them is most of the work, and is shared among threads.
const READ_AHEAD: usize = 1 << 18;

/// A pass over the records that a journal had when it was opened.
pub(crate) struct Reader {
    pub header: Header,
    lines: Lines,
    ahead: vec::IntoIter<(Line, Result<Record, String>)>,
    /// The line that was last handed out.
    current: Line,
}

#[derive(Default)]
struct Line {
    /// With its line break, if it has one.
    bytes: Vec<u8>,
    number: u64,
}

impl Line {
    fn text(&self) -> &[u8] {
        self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes).trim_ascii()
    }

    fn record(&self, header: &Header) -> Result<Record, String> {
        unseal(self.text()).and_then(|record: Record| match record.of == header.id {
            true => record.flaw(header.units).map_or(Ok(record), Err),
            false => Err("it belongs to another count".into()),
        })
    }

    /// A write that was cut short leaves a part of one line. Two seals are lines that have run together.
    fn may_be_torn(&self) -> bool {
        !self.bytes.ends_with(b"\n")
            && self.text().windows(6).filter(|window| window == b"\"crc\":").count() <= 1
    }
}

struct Lines {
    path: PathBuf,
    input: BufReader<Take<File>>,
    read: u64,
    /// The length of what has been read, less a torn last line.
    kept: u64,
}

impl Lines {
    /// The next line that is not blank, if there is one.
    fn next(&mut self, longest: u64) -> Result<Option<Line>> {
        loop {
            self.read += 1;
            let mut line = Line { bytes: Vec::new(), number: self.read };
            let length = self.input.by_ref().take(longest).read_until(b'\n', &mut line.bytes);
            self.kept += length.map_err(failure("read", &self.path))? as u64;
            if line.bytes.is_empty() || !line.text().is_empty() {
                return Ok((!line.bytes.is_empty()).then_some(line));
            }
        }
    }
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_up_to(path, u64::MAX)
    }

    /// Opens the start of a file, so that a second pass sees what the first did, though the file grows.
    pub(super) fn open_up_to(path: &Path, limit: u64) -> Result<Self> {
        let unreadable = |cause: io::Error| Error::usage(format!("cannot read {}: {cause}", path.display()));
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            refuse!("{} is not a plain file, so it cannot be a journal", path.display());
        }
        let file = File::open(path).map_err(unreadable)?.take(limit.min(metadata.len()));
        let input = BufReader::with_capacity(1 << 16, file);
        let mut lines = Lines { path: path.into(), input, read: 0, kept: 0 };
        let Some(first) = lines.next(LONGEST_HEADER)? else {
            refuse!("{} is empty, so it is not a journal; remove it, or name another file", path.display());
        };
        let header = Header::parse(first.text()).map_err(|error| error.at(path.display()))?;
        Ok(Self { header, lines, ahead: vec::IntoIter::default(), current: first })
    }

    /// The next record, or what is wrong with its line. A torn last line is passed over.
    pub(super) fn next_line(&mut self) -> Result<Option<Result<Record, String>>> {
        if self.ahead.len() == 0 {
            self.read_ahead()?;
        }
        let Some((line, record)) = self.ahead.next() else { return Ok(None) };
        if record.is_err() && line.may_be_torn() {
            self.lines.kept -= line.bytes.len() as u64;
            return Ok(None);
        }
        self.current = line;
        Ok(Some(record))
    }

    fn read_ahead(&mut self) -> Result<()> {
        let (mut lines, mut length) = (Vec::new(), 0);
        while length < READ_AHEAD
            && let Some(line) = self.lines.next(u64::MAX)?
        {
            length += line.bytes.len();
            lines.push(line);
        }
        let parse = |line: Line| {
            let record = line.record(&self.header);
            (line, record)
        };
        // A small journal starts no threads.
        let parsed: Vec<_> = match length < READ_AHEAD {
            true => lines.into_iter().map(parse).collect(),
            false => lines.into_par_iter().map(parse).collect(),
        };
        self.ahead = parsed.into_iter();
        Ok(())
    }

    /// Adds up all the records, and shows each to `visit` with its line number. Damage is an error.
    pub fn tally(&mut self, stop: &Stop, mut visit: impl FnMut(Record, u64) -> Result<()>) -> Result<Ledger> {
        let mut ledger = Ledger::default();
        while let Some(record) = self.next_line()? {
            stop.check()?;
            let added = record.and_then(|record| ledger.add(&record).map(|()| record));
            visit(added.map_err(|cause| self.damage(&cause))?, self.current.number)?;
        }
        Ok(ledger)
    }

    /// Once all has been read, its length without a torn last line.
    pub(super) fn kept(&self) -> u64 {
        self.lines.kept
    }

    fn damage(&self, cause: &str) -> Error {
        let (path, number) = (&self.lines.path, self.current.number);
        if Header::parse(self.current.text()).is_ok() {
            return Error::io(format!(
                "{}: line {number} is a second header; journals are joined with `bezzel merge`",
                path.display()
            ));
        }
        Error::io(format!(
            "{}: line {number} is damaged: {cause}. Nothing was changed; `bezzel resume {} --repair` keeps a \
             copy, drops the damaged records and counts their units again",
            path.display(),
            quoted(path)
        ))
    }
}
