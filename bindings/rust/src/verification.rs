use std::fmt;
use std::ptr::null_mut;

use milgate_sys as sys;

use crate::arrays::Arrays;
use crate::dependent::Dependent;
use crate::device::evaluation_error;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::ffi::{self, Owned};
use crate::options::Options;
use crate::program::{Program, Source};
use crate::tensor::Tensor;

/// Says whether a program's numbers survive fp16 and the ANE. It runs the program as the target
/// would, and again widened to fp32, and compares the two.
///
/// ```
/// use milgate::Verify;
///
/// let verification = milgate::verify("../../examples/kv_cache_blended.mil", &Verify::new().tolerance(0.01))?;
/// assert!(verification.is_ok(), "{verification}");
/// # Ok::<(), milgate::Error>(())
/// ```
pub fn verify(source: impl Source, request: &Verify) -> Result<Verification> {
    let program = source.program()?;
    let (options, function) =
        (request.options.native()?, request.function.map(ffi::c_string).transpose()?);
    let (inputs, expected) = (Arrays::new(&request.inputs)?, Arrays::new(&request.expected)?);
    if request.tolerance.is_some_and(|tolerance| tolerance <= 0.0 || tolerance.is_nan()) {
        return Err(Error::bad_request("the tolerance must be more than 0"));
    }

    let mut verification = null_mut();
    let status = program.lock_with(request.against, |program, against| {
        let request = sys::mil_verify_request {
            options: options.get(),
            function: ffi::or_null(&function),
            inputs: inputs.arrays.as_ptr(),
            input_count: inputs.arrays.len(),
            expected: expected.arrays.as_ptr(),
            expected_count: expected.arrays.len(),
            against,
            tolerance: request.tolerance.unwrap_or(0.0),
            steps: request.steps,
            threads: request.threads,
            // SAFETY: zeros ask for the defaults.
            ..unsafe { std::mem::zeroed() }
        };
        // SAFETY: both locks are held, and all that the request points to outlives the call.
        unsafe { sys::mil_verify(program, &request, &mut verification) }
    });
    // SAFETY: the verification is ours, whatever the status.
    let native =
        Dependent::new(&program, unsafe { Owned::new(verification, sys::mil_verification_free) }?);
    if status != sys::MIL_EVAL_OK {
        // SAFETY: the verification owns the message.
        let message =
            native.with(|native| unsafe { ffi::string(sys::mil_verification_error(native)) });
        return Err(evaluation_error(status, message, &program));
    }
    Ok(Verification::read(native))
}

/// What [`verify`] is to do: the flags of `milgate verify`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Verify<'a> {
    options: Options,
    function: Option<&'a str>,
    inputs: Vec<(&'a str, &'a Tensor<'a>)>,
    expected: Vec<(&'a str, &'a Tensor<'a>)>,
    against: Option<&'a Program>,
    tolerance: Option<f64>,
    steps: usize,
    threads: u32,
}

impl<'a> Verify<'a> {
    /// The defaults: every function, on inputs that are made up from a fixed seed.
    pub fn new() -> Self {
        Verify::default()
    }

    /// Sets the target, the route and the evidence.
    pub fn options(self, options: Options) -> Self {
        Verify { options, ..self }
    }

    /// Runs only this function.
    pub fn function(self, name: &'a str) -> Self {
        Verify { function: Some(name), ..self }
    }

    /// Gives an input, which is converted to its port's type.
    pub fn input(mut self, name: &'a str, tensor: &'a Tensor) -> Self {
        self.inputs.push((name, tensor));
        self
    }

    /// Also compares an output with this tensor.
    pub fn expect(mut self, name: &'a str, tensor: &'a Tensor) -> Self {
        self.expected.push((name, tensor));
        self
    }

    /// Also compares the outputs with those of another program, widened.
    pub fn against(self, other: &'a Program) -> Self {
        Verify { against: Some(other), ..self }
    }

    /// Sets the relative error that an output may have, in place of 0.02.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Verify { tolerance: Some(tolerance), ..self }
    }

    /// Sets how many times a function with states is run.
    pub fn steps(self, steps: usize) -> Self {
        Verify { steps, ..self }
    }

    /// Sets how many threads a run may use, in place of one for each core.
    pub fn threads(self, threads: u32) -> Self {
        Verify { threads, ..self }
    }
}

/// The outcome of [`verify`]. It prints as `milgate verify` does.
#[must_use = "numbers that do not survive give a verification too; ask `is_ok`"]
pub struct Verification {
    native: Dependent<sys::mil_verification>,
    is_ok: bool,
    comparisons: Vec<Comparison>,
    diagnostics: Vec<Diagnostic>,
}

/// One output or state of one run, against one reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The function that was run.
    pub function: String,
    /// The output or state.
    pub name: String,
    /// From 0. A run is one function at one shape.
    pub run: usize,
    /// What it was compared with.
    pub reference: Reference,
    /// The Euclidean norm of the difference over that of the reference.
    pub relative_error: f64,
    /// Of the angle between the two.
    pub cosine: f64,
    /// The largest difference of one element.
    pub largest_difference: f64,
    /// The elements that differ with an infinity or NaN on either side. The three figures above
    /// leave them out.
    pub not_finite: usize,
    /// Whether it is within the tolerance, and finite wherever its reference is.
    pub is_ok: bool,
}

/// What an output is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reference {
    /// The same program in fp32.
    Widened,
    /// The tensor of [`Verify::expect`].
    Expected,
    /// The program of [`Verify::against`].
    Other,
}

impl Verification {
    fn read(native: Dependent<sys::mil_verification>) -> Self {
        // SAFETY: the verification is live, and all that it lends is copied.
        let (is_ok, comparisons, diagnostics) = native.with(|verification| unsafe {
            let outputs = ffi::items(|index| sys::mil_verification_output(verification, index));
            let found = ffi::items(|index| sys::mil_verification_diagnostic(verification, index));
            (
                sys::mil_verification_ok(verification),
                outputs.map(|output| Comparison::read(&*output)).collect(),
                found.map(|found| Diagnostic::read(native.program().path(), found)).collect(),
            )
        });
        Verification { native, is_ok, comparisons, diagnostics }
    }

    /// Whether every comparison is ok.
    pub fn is_ok(&self) -> bool {
        self.is_ok
    }

    /// Each output of each run, against each reference.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// Where the two runs part, and why.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The report as `text`, `json` or `html`.
    pub fn render(&self, format: &str) -> Result<String> {
        self.native.render(sys::mil_verification_render, format)
    }
}

impl Comparison {
    unsafe fn read(output: &sys::mil_verified_output) -> Self {
        // SAFETY: the names live as long as the output.
        let (function, name) = unsafe { (ffi::string(output.function), ffi::string(output.name)) };
        Comparison {
            function,
            name,
            run: output.run,
            reference: match output.reference {
                sys::MIL_VERSUS_WIDENED => Reference::Widened,
                sys::MIL_VERSUS_EXPECTED => Reference::Expected,
                _ => Reference::Other,
            },
            relative_error: output.difference.relative_error,
            cosine: output.difference.cosine,
            largest_difference: output.difference.largest,
            not_finite: output.difference.not_finite as usize,
            is_ok: output.is_ok,
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render("text").map_err(|_| fmt::Error)?.trim_end())
    }
}

impl fmt::Debug for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Verification")
            .field("comparisons", &self.comparisons)
            .field("diagnostics", &self.diagnostics)
            .finish()
    }
}
