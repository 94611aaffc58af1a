use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::ptr::null;

use milgate_sys as sys;

use crate::ffi;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// It fails only a strict check.
    Warning,
    /// It fails the check.
    Error,
}

/// A place in [`Program::text`](crate::Program::text).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

/// One finding. It prints on one line, and `{:#}` adds the help.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The program's name.
    pub path: PathBuf,
    /// Such as `ane/scatter`. `milgate explain` describes each.
    pub rule: String,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The way out.
    pub help: Option<String>,
    /// The function that it is in.
    pub function: Option<String>,
    /// The first character.
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
    /// If it holds at only some shapes of a flexible function, the inputs' shapes at the first.
    pub shapes: Vec<(String, Vec<usize>)>,
    /// Edits that remove it. The fixes of two findings may overlap; [`mend`](crate::mend) applies
    /// them all, along with the rewrites that need new weights and so have no edits.
    pub fix: Option<Fix>,
}

/// Edits that belong together, and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// Whether it keeps the interface and, within fp16 rounding, the result.
    pub is_safe: bool,
    /// What an unsafe fix takes for granted.
    pub assumes: Option<String>,
    /// In the order of the text.
    pub edits: Vec<Edit>,
}

/// A change to [`Program::text`](crate::Program::text).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes that go.
    pub range: Range<usize>,
    /// What takes their place.
    pub replacement: String,
}

impl Fix {
    /// The program's text with this fix made.
    ///
    /// # Panics
    /// If the edits do not fit, since `text` is not the one that was checked.
    pub fn apply(&self, text: &str) -> String {
        let (mut fixed, mut copied) = (String::new(), 0);
        for Edit { range, replacement } in &self.edits {
            fixed.extend([&text[copied..range.start], replacement]);
            copied = range.end;
        }
        fixed + &text[copied..]
    }

    unsafe fn read(found: *const sys::mil_diagnostic) -> Option<Self> {
        // SAFETY: the diagnostic is live.
        unsafe {
            let edits = (0..).map_while(|index| {
                let (mut start, mut end) = (0, 0);
                let replacement = sys::mil_diagnostic_edit(found, index, &mut start, &mut end);
                Some(Edit { range: start..end, replacement: ffi::optional_string(replacement)? })
            });
            let mut edits: Vec<_> = edits.collect();
            edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
            (!edits.is_empty()).then(|| Fix {
                is_safe: sys::mil_diagnostic_fix_is_safe(found),
                assumes: ffi::optional_string(sys::mil_diagnostic_assumption(found)),
                edits,
            })
        }
    }
}

impl Diagnostic {
    /// # Safety
    /// `found` is a live diagnostic.
    pub(crate) unsafe fn read(path: &Path, found: *const sys::mil_diagnostic) -> Self {
        // SAFETY: the caller's promise; all that the library lends is copied.
        unsafe {
            let shapes = (0..).map_while(|index| {
                let (mut sizes, mut rank) = (null(), 0);
                let input = sys::mil_diagnostic_shape(found, index, &mut sizes, &mut rank);
                Some((ffi::optional_string(input)?, ffi::shape(ffi::slice(sizes, rank))))
            });
            Diagnostic {
                path: path.into(),
                rule: ffi::string(sys::mil_diagnostic_rule(found)),
                severity: match sys::mil_diagnostic_severity(found) {
                    sys::MIL_NOTE => Severity::Note,
                    sys::MIL_WARNING => Severity::Warning,
                    _ => Severity::Error,
                },
                message: ffi::string(sys::mil_diagnostic_message(found)),
                help: ffi::optional_string(sys::mil_diagnostic_help(found)),
                function: ffi::optional_string(sys::mil_diagnostic_function(found)),
                start: Position {
                    line: sys::mil_diagnostic_line(found),
                    column: sys::mil_diagnostic_column(found),
                },
                end: Position {
                    line: sys::mil_diagnostic_end_line(found),
                    column: sys::mil_diagnostic_end_column(found),
                },
                shapes: shapes.collect(),
                fix: Fix::read(found),
            }
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { path, rule, severity, message, start: Position { line, column }, .. } =
            self;
        write!(formatter, "{}:{line}:{column}: {severity}[{rule}]: {message}", path.display())?;
        match &self.help {
            Some(help) if formatter.alternate() => write!(formatter, "\n  help: {help}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}
