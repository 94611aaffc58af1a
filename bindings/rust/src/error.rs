use std::fmt;

use crate::diagnostic::Diagnostic;

/// The result of a call that may fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. If a program is at fault, the error has the diagnostics, and the first of
/// them is its [`source`](std::error::Error::source).
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    diagnostics: Vec<Diagnostic>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An input is missing, damaged, over a limit, or not what it should be.
    Unreadable,
    /// The program did not pass the check that the call needs.
    NotPassed,
    /// A wrong option, name, type or shape, or a call out of order.
    BadRequest,
    /// Memory ran out, a limit was met, or a file could not be written or has changed.
    NoResource,
    /// The CPU evaluator lacks an op or a type.
    Unsupported,
    /// An op has no result for these inputs, as with an index out of range.
    Fault,
    /// This machine has no Neural Engine.
    NoAne,
    /// Apple's compiler or runtime refused the program.
    Refused,
    /// Apple's side failed without judging the program.
    NoVerdict,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error { kind, message: message.into(), diagnostics: Vec::new() }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::BadRequest, message)
    }

    pub(crate) fn out_of_memory() -> Self {
        Error::new(ErrorKind::NoResource, "memory ran out")
    }

    pub(crate) fn with_diagnostics(self, diagnostics: Vec<Diagnostic>) -> Self {
        Error { diagnostics, ..self }
    }

    /// What went wrong, for a caller that handles some failures.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The findings that caused the failure, if any did.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

// People read this when they call `unwrap`, or return the error from `main`.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}: {self}", self.kind)?;
        self.diagnostics.iter().try_for_each(|found| write!(formatter, "\n{found:#}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.diagnostics.first()?)
    }
}
