use std::ffi::{CString, c_char};
use std::fmt;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::Arc;

use milgate_sys as sys;

use crate::arrays::Arrays;
use crate::dependent::Dependent;
use crate::device::evaluation_error;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, Owned};
use crate::options::Options;
use crate::program::{Program, Source};
use crate::tensor::Tensor;

type Native = *const sys::mil_mending;

/// Fixes a program's findings, as `milgate check --fix` does. It changes no file.
///
/// ```
/// use milgate::Mend;
///
/// let mending = milgate::mend("../../examples/kv_cache.mil", &Mend::new().unsafe_fixes(true))?;
/// println!("{mending}");
/// milgate::assert_passes!(mending.program());
/// # Ok::<(), milgate::Error>(())
/// ```
pub fn mend(source: impl Source, request: &Mend) -> Result<Mending> {
    let program = source.program()?;
    let (options, inputs) = (request.options.native()?, Arrays::new(&request.inputs)?);
    let request = sys::mil_mend_request {
        options: options.get(),
        unsafe_fixes: request.unsafe_fixes,
        without_running: request.without_running,
        inputs: inputs.arrays.as_ptr(),
        input_count: inputs.arrays.len(),
        threads: request.threads,
    };
    let mut mending = null_mut();
    // SAFETY: the lock is held for the call, and what the request points to outlives it. The
    // mending is ours, whatever the status.
    let (status, owned) = unsafe {
        let status = sys::mil_mend(program.lock().get(), &request, &mut mending);
        (status, Owned::new(mending, sys::mil_mending_free)?)
    };
    let mending = Mending { native: Arc::new(Dependent::new(&program, owned)) };
    if status != sys::MIL_EVAL_OK {
        // SAFETY: the mending owns the message.
        let message = mending.read(|native| unsafe { ffi::string(sys::mil_mending_error(native)) });
        return Err(evaluation_error(status, message, &program));
    }
    Ok(mending)
}

/// What [`mend`] is to do.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mend<'a> {
    options: Options,
    unsafe_fixes: bool,
    without_running: bool,
    inputs: Vec<(&'a str, &'a Tensor<'a>)>,
    threads: u32,
}

impl<'a> Mend<'a> {
    /// The defaults: safe fixes only, measured on inputs that are made up.
    pub fn new() -> Self {
        Mend::default()
    }

    /// Sets the check whose findings are mended.
    pub fn options(self, options: Options) -> Self {
        Mend { options, ..self }
    }

    /// Also makes the fixes that assume something, or change the interface.
    pub fn unsafe_fixes(self, unsafe_fixes: bool) -> Self {
        Mend { unsafe_fixes, ..self }
    }

    /// This is quick, but no error is measured, and no fix rests on a measured range.
    pub fn without_running(self, without_running: bool) -> Self {
        Mend { without_running, ..self }
    }

    /// Gives an input to measure with.
    pub fn input(mut self, name: &'a str, tensor: &'a Tensor) -> Self {
        self.inputs.push((name, tensor));
        self
    }

    /// Sets how many threads a run may use, in place of one for each core.
    pub fn threads(self, threads: u32) -> Self {
        Mend { threads, ..self }
    }
}

/// A mended program, and what was gained. It prints as `milgate check --fix` does.
#[must_use = "mending changes no file; use `program`, `text` or `write`"]
pub struct Mending {
    native: Arc<Dependent<sys::mil_mending>>,
}

/// A program's standing, at its worst function and target. `None` is what was not measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The share of the work that the ANE may take.
    pub eligible_percent: Option<f64>,
    /// The hand-overs between the ANE and the CPU, through Core ML.
    pub crossings: Option<usize>,
    /// The size of the tensors in weight files.
    pub weight_bytes: u64,
    /// Of the simulated target, relative to the original widened to fp32.
    pub error: Option<f64>,
}

/// Some findings of one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// Such as `ane/scatter`.
    pub rule: String,
    /// How many there were.
    pub count: usize,
    /// What an unsafe fix assumes, or why the findings were left.
    pub note: Option<String>,
}

/// A mended program, for a caller that keeps its text and weights in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MendedText {
    /// The new text.
    pub text: String,
    /// If fixes made weights: a file's name as the text spells it, and its new content.
    pub weights: Option<(String, Vec<u8>)>,
}

impl Mending {
    /// Whether the mended program passes the check.
    pub fn is_ok(&self) -> bool {
        // SAFETY: the mending is live.
        self.read(|native| unsafe { sys::mil_mending_ok(native) })
    }

    /// The mended program, to check, verify or run.
    pub fn program(&self) -> Program {
        // SAFETY: the mending owns the program, or the original does, which the mending keeps.
        unsafe {
            let mended = self.read(|native| sys::mil_mending_program(native));
            self.native.program().derive(mended, self.native.clone())
        }
    }

    /// The mended text and its new weights; for a pipeline, those of the first stage.
    pub fn text(&self) -> Result<MendedText> {
        // SAFETY: zeros are null pointers. The mending owns what it fills in, and that is copied.
        self.native.with(|native| unsafe {
            let mut mended = std::mem::zeroed();
            expect(native, sys::mil_mending_text(native, &mut mended))?;
            let content = ffi::slice(mended.weights.cast(), mended.weights_size);
            let weights =
                ffi::optional_string(mended.weights_path).map(|name| (name, content.to_vec()));
            Ok(MendedText { text: ffi::string(mended.text), weights })
        })
    }

    /// Writes the mended program as a `.mlpackage`, a `.mlmodelc` or a `.mil` file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write_to(Some(ffi::c_path(path.as_ref())?))
    }

    /// Replaces the files of the text or the bundle that was mended.
    pub fn write_in_place(&self) -> Result<()> {
        self.write_to(None)
    }

    /// The program's standing as it was given.
    pub fn before(&self) -> Figures {
        self.figures(sys::mil_mending_before)
    }

    /// Its standing now.
    pub fn after(&self) -> Figures {
        self.figures(sys::mil_mending_after)
    }

    /// What was fixed.
    pub fn fixed(&self) -> Vec<Findings> {
        self.findings(sys::mil_mending_fixed)
    }

    /// What was not.
    pub fn left(&self) -> Vec<Findings> {
        self.findings(sys::mil_mending_left)
    }

    /// What the code that calls the program must change, a sentence each.
    pub fn interface_changes(&self) -> Vec<String> {
        self.sentences(sys::mil_mending_interface_change)
    }

    /// What the figures rest on, and why any is missing, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        self.sentences(sys::mil_mending_note)
    }

    /// The before and after as `text` or `json`, or the change of the text as `diff`.
    pub fn render(&self, format: &str) -> Result<String> {
        self.native.render(sys::mil_mending_render, format)
    }

    fn read<T>(&self, read: impl FnOnce(Native) -> T) -> T {
        self.native.with(|native| read(native))
    }

    fn write_to(&self, path: Option<CString>) -> Result<()> {
        // SAFETY: the mending is live.
        self.native.with(|native| unsafe {
            expect(native, sys::mil_mending_write(native, ffi::or_null(&path)))
        })
    }

    fn figures(
        &self,
        get: unsafe extern "C" fn(Native) -> *const sys::mil_model_figures,
    ) -> Figures {
        // SAFETY: a mending that succeeded has both sets of figures.
        let figures = self.read(|native| unsafe { *get(native) });
        let known = |figure: f64| (figure >= 0.0 || figure.is_nan()).then_some(figure);
        Figures {
            eligible_percent: known(figures.eligible_percent),
            crossings: figures.crossings.try_into().ok(),
            weight_bytes: figures.weight_bytes,
            error: known(figures.error),
        }
    }

    fn findings(
        &self,
        list: unsafe extern "C" fn(Native, usize) -> *const sys::mil_mending_entry,
    ) -> Vec<Findings> {
        // SAFETY: the mending owns the entries, and they are copied.
        self.read(|native| unsafe {
            let entries = ffi::items(|index| list(native, index)).map(|entry| *entry);
            entries
                .map(|entry| Findings {
                    rule: ffi::string(entry.rule),
                    count: entry.count,
                    note: ffi::optional_string(entry.note),
                })
                .collect()
        })
    }

    fn sentences(&self, list: unsafe extern "C" fn(Native, usize) -> *const c_char) -> Vec<String> {
        // SAFETY: the mending owns the sentences, and they are copied.
        self.read(|native| unsafe {
            (0..).map_while(|index| ffi::optional_string(list(native, index))).collect()
        })
    }
}

unsafe fn expect(native: Native, has_succeeded: bool) -> Result<()> {
    if has_succeeded {
        return Ok(());
    }
    // SAFETY: the mending is live, and owns the message.
    Err(Error::new(ErrorKind::NoResource, unsafe { ffi::string(sys::mil_mending_error(native)) }))
}

impl fmt::Display for Mending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render("text").map_err(|_| fmt::Error)?.trim_end())
    }
}

impl fmt::Debug for Mending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Mending")
            .field("fixed", &self.fixed())
            .field("left", &self.left())
            .finish()
    }
}
