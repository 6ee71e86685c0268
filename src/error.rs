//! The one error type of the library.

use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a sentence that names the cause and the way out.
///
/// ```
/// use bezzel::{ErrorKind, Placements};
///
/// let error = Placements::queens(99).count().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Usage);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`]. Each has its own exit code in the program.
///
/// ```
/// use bezzel::solve::PlacementSolver;
/// use bezzel::{ErrorKind, Placements};
///
/// let error = PlacementSolver::new(Placements::queens(3)).solve().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Failed);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A check failed, or there is no solution. Exit code 1.
    Failed,
    /// The request is malformed, contradicts itself or passes a limit. Exit code 2.
    Usage,
    /// Reading or writing failed, or a checkpoint is damaged. Exit code 3.
    Io,
    /// The work was stopped before its end. Exit code 75.
    Stopped,
    /// Whoever was reading the output has closed it. The program ends quietly.
    ClosedPipe,
}

impl Error {
    /// An error of the given kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn io(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Io, message)
    }

    pub(crate) fn stopped(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Stopped, message)
    }

    /// Says where the error arose: in which file, line or option.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let closed = error.kind() == io::ErrorKind::BrokenPipe;
        Self::new(if closed { ErrorKind::ClosedPipe } else { ErrorKind::Io }, error.to_string())
    }
}

/// Returns a usage error with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::usage(format!($($message)*)))
    };
}
pub(crate) use refuse;
