use std::fmt;

use milgate_sys as sys;

use crate::dependent::Dependent;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, Owned};
use crate::options::Options;
use crate::program::{Program, Source};

/// Checks a program with the default options.
///
/// A program with faults still gives a report, so ask [`Report::is_ok`] whether it passes. The
/// call fails only if the input is missing or is no ML Program at all.
pub fn check(source: impl Source) -> Result<Report> {
    check_with(source, &Options::new())
}

/// Checks MIL text with the default options. For weights in memory, see [`Program::with_weights`].
pub fn check_text(text: impl AsRef<[u8]>) -> Result<Report> {
    check(Program::parse("<text>", text)?)
}

/// As [`check`], with options.
pub fn check_with(source: impl Source, options: &Options) -> Result<Report> {
    let (program, options) = (source.program()?, options.native()?);
    let results = program
        .lock()
        .stages()
        .map(|stage| {
            // SAFETY: the lock is held until this statement ends, and the result is ours.
            unsafe { Owned::new(sys::mil_check(stage, options.get()), sys::mil_result_free) }
        })
        .collect::<Result<Vec<_>>>()?;

    let stages = results.into_iter().map(|result| Dependent::new(&program, result)).collect();
    let mut report = Report { program, stages, diagnostics: Vec::new() };
    report.diagnostics = report.stages.iter().flat_map(read_diagnostics).collect();
    if report.each_stage(sys::mil_result_verdict).any(|verdict| verdict == sys::MIL_UNREADABLE) {
        let cause = report.errors().next().map_or("", |cause| &cause.message);
        let message = format!("cannot check `{}`: {cause}", report.program.path().display());
        return Err(Error::new(ErrorKind::Unreadable, message));
    }
    Ok(report)
}

fn read_diagnostics(stage: &Dependent<sys::mil_result>) -> Vec<Diagnostic> {
    // SAFETY: the result owns the diagnostics.
    stage.with(|result| unsafe {
        let found = ffi::items(|index| sys::mil_result_diagnostic(result, index));
        found.map(|found| Diagnostic::read(stage.program().path(), found)).collect()
    })
}

/// What a check makes of a program, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// No obstacle is known. Only Apple's compiler can say that it will run.
    Pass,
    /// Valid MIL that the ANE or Core ML refuses.
    Blocked,
    /// Not valid MIL.
    Invalid,
}

/// What a pass rests on. Ops are counted each time that they occur.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reservations {
    /// Ops that some target is only inferred to accept.
    pub inferred_ops: usize,
    /// Ops with no clear record on some target.
    pub unrecorded_ops: usize,
    /// Ops with no known signature.
    pub unchecked_ops: usize,
    /// Weights whose files were not opened.
    pub unchecked_weights: usize,
    /// Findings that an option or a comment silenced.
    pub silenced_findings: usize,
}

/// The outcome of a check, over all stages of a pipeline. It prints as `milgate check` does.
#[must_use = "a program that fails the check gives a report too; ask `is_ok`"]
pub struct Report {
    program: Program,
    stages: Vec<Dependent<sys::mil_result>>,
    diagnostics: Vec<Diagnostic>,
}

/// Proof that a program passed the check on the direct route. [`Report::pass`] alone gives one, and
/// [`Ane::compile`](crate::Ane::compile) takes nothing else:
///
/// ```compile_fail,E0308
/// let report = milgate::check("kernel.mil")?;
/// milgate::Ane::compile(&report)?;
/// # Ok::<(), milgate::Error>(())
/// ```
///
/// ```no_run
/// let report = milgate::check("kernel.mil")?;
/// milgate::Ane::compile(report.pass()?)?;
/// # Ok::<(), milgate::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    result: &'a Dependent<sys::mil_result>,
}

impl<'a> Pass<'a> {
    pub(crate) fn result(self) -> &'a Dependent<sys::mil_result> {
        self.result
    }
}

impl Report {
    /// Whether the program passes, as when `milgate check` exits with 0.
    pub fn is_ok(&self) -> bool {
        self.each_stage(sys::mil_result_ok).all(|is_ok| is_ok)
    }

    /// The verdict. A strict check with warnings has [`Verdict::Pass`], but is not ok.
    pub fn verdict(&self) -> Verdict {
        match self.each_stage(sys::mil_result_verdict).max() {
            Some(sys::MIL_PASS) => Verdict::Pass,
            Some(sys::MIL_BLOCKED) => Verdict::Blocked,
            _ => Verdict::Invalid,
        }
    }

    /// Every finding, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The findings that are errors.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.severity == Severity::Error)
    }

    /// The findings that are warnings.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.severity == Severity::Warning)
    }

    /// What was inferred, silenced or left unchecked.
    pub fn reservations(&self) -> Reservations {
        let count = |kind| {
            // SAFETY: the result is live.
            let of_stage = |result: *mut _| unsafe { sys::mil_result_reservations(result, kind) };
            self.stages.iter().map(|stage| stage.with(of_stage)).sum()
        };
        Reservations {
            inferred_ops: count(sys::MIL_INFERRED_OPS),
            unrecorded_ops: count(sys::MIL_UNRECORDED_OPS),
            unchecked_ops: count(sys::MIL_UNCHECKED_OPS),
            unchecked_weights: count(sys::MIL_UNCHECKED_WEIGHTS),
            silenced_findings: count(sys::MIL_SILENCED_FINDINGS),
        }
    }

    /// The program that was checked.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Turns a report that is not ok into an error, for use with `?`.
    pub fn into_result(self) -> Result<Self> {
        if self.is_ok() { Ok(self) } else { Err(self.failure()) }
    }

    /// The proof that compiling needs. The report must be ok, and of one program on the direct
    /// route, with its weights checked and no error silenced that would make it invalid.
    pub fn pass(&self) -> Result<Pass<'_>> {
        let reason = match &self.stages[..] {
            _ if !self.is_ok() => return Err(self.failure()),
            [result] if self.each_stage(sys::mil_result_pass).all(|pass| !pass.is_null()) => {
                return Ok(Pass { result });
            }
            [_] if self.reservations().unchecked_weights > 0 => "its weights were not checked",
            [_] => "it was not checked on the direct route, or is invalid but for silenced errors",
            _ => "it is a pipeline",
        };
        let message = format!("`{}` cannot be compiled: {reason}", self.program.path().display());
        Err(Error::new(ErrorKind::NotPassed, message))
    }

    /// The report in a format of `milgate check`: `full`, `concise`, `json`, `sarif`, `github` or
    /// `junit`. A pipeline has one for each stage, in turn.
    pub fn render(&self, format: &str) -> Result<String> {
        self.stages.iter().map(|stage| stage.render(sys::mil_result_render, format)).collect()
    }

    pub(crate) fn stages(&self) -> &[Dependent<sys::mil_result>] {
        &self.stages
    }

    /// The error for a report that is not ok, with the findings that are the cause.
    pub(crate) fn failure(&self) -> Error {
        let mut causes: Vec<_> = self.errors().cloned().collect();
        if causes.is_empty() {
            causes.extend(self.warnings().cloned());
        }
        let message = format!("`{}` does not pass", self.program.path().display());
        Error::new(ErrorKind::NotPassed, message).with_diagnostics(causes)
    }

    fn each_stage<T>(
        &self,
        get: unsafe extern "C" fn(*const sys::mil_result) -> T,
    ) -> impl Iterator<Item = T> {
        // SAFETY: the result is live, and these functions need nothing else.
        self.stages.iter().map(move |stage| stage.with(|result| unsafe { get(result) }))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render("full").map_err(|_| fmt::Error)?.trim_end())
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Report")
            .field("path", &self.program.path())
            .field("verdict", &self.verdict())
            .field("diagnostics", &self.diagnostics)
            .finish()
    }
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Pass").field(&self.result.program().path()).finish()
    }
}
