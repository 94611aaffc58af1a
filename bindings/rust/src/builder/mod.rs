//! Making programs.

pub mod nn;
mod operand;
mod value;
mod weights;

use std::cell::OnceCell;
use std::ffi::CString;
use std::fmt;
use std::panic::Location;
use std::path::{Path, PathBuf};

use milgate_sys as sys;

pub use operand::Operand;
pub use value::Value;

use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ffi::{self, Owned};
use crate::program::Program;

type Var = *mut sys::mil_var;

/// Makes a program, one op at a time. Result types are inferred, numbers become constants, and
/// arguments that have a default are filled in.
///
/// No call but [`finish`](Builder::finish) fails. That reports the first mistake, with the place in
/// your source where it was made.
///
/// ```
/// use milgate::{Builder, DType};
///
/// let b = Builder::new()?;
/// let x = b.input("x", DType::Fp16, &[1, 64, 1, 32]);
/// b.output("y", b.op("softmax", &[("x", &(x * 0.5)), ("axis", &1)]));
/// milgate::assert_passes!(b.finish()?);
/// # Ok::<(), milgate::Error>(())
/// ```
pub struct Builder {
    native: Owned<sys::mil_builder>,
    path: PathBuf,
    mistake: OnceCell<Error>,
}

impl Builder {
    /// A builder that keeps the text and the weights in memory.
    pub fn new() -> Result<Self> {
        Builder::start("<builder>".into(), None)
    }

    /// A builder that writes a `.mil` file, or `model.mil` in a folder, with its weights beside it.
    /// Weights are written as they come, but no file is replaced before `finish`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_file = path.as_os_str().as_encoded_bytes().ends_with(b".mil");
        let file = if is_file { path.into() } else { path.join("model.mil") };
        Builder::start(file, Some(ffi::c_path(path)?))
    }

    fn start(path: PathBuf, file: Option<CString>) -> Result<Self> {
        // SAFETY: the library copies the path, and the builder is ours.
        let native = unsafe {
            Owned::new(sys::mil_builder_new(ffi::or_null(&file)), sys::mil_builder_free)
        }?;
        Ok(Builder { native, path, mistake: OnceCell::new() })
    }

    /// Drops the ops that no output needs, and gives the program, which is not yet checked.
    #[track_caller]
    pub fn finish(mut self) -> Result<Program> {
        // SAFETY: the builder is live, and the program is ours.
        let program =
            self.call(|b| unsafe { Ok(Program::adopt(&self.path, sys::mil_builder_finish(b))) });
        program.unwrap_or_else(|| Err(self.mistake.take().expect("a failed call leaves a mistake")))
    }

    /// Sets an entry of the program's `buildInfo`.
    #[track_caller]
    pub fn info(&self, key: &str, value: &str) {
        self.call(|b| {
            let (key, value) = (ffi::c_string(key)?, ffi::c_string(value)?);
            // SAFETY: the library copies the strings.
            Ok(unsafe { sys::mil_build_info(b, key.as_ptr(), value.as_ptr()) })
        });
    }

    /// Starts the function that later calls add to. Without this call it is `main`. The default
    /// opset is `ios18`. Constants and weights serve every function.
    #[track_caller]
    pub fn function(&self, name: &str, opset: Option<&str>) {
        self.call(|b| {
            let (name, opset) = (ffi::c_string(name)?, opset.map(ffi::c_string).transpose()?);
            // SAFETY: the library copies the strings.
            Ok(unsafe { sys::mil_build_function(b, name.as_ptr(), ffi::or_null(&opset)) })
        });
    }

    /// Adds an input.
    #[track_caller]
    pub fn input(&self, name: &str, dtype: DType, shape: &[usize]) -> Value<'_> {
        self.flexible_input(name, dtype, &shape.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// Adds an input whose sizes may be `None`, which [`Builder::shapes`] then gives.
    #[track_caller]
    pub fn flexible_input(&self, name: &str, dtype: DType, shape: &[Option<usize>]) -> Value<'_> {
        self.value(|b| {
            let sizes = shape.iter().map(|size| size.map_or(Ok(-1), ffi::c_size));
            let (name, sizes) = (ffi::c_string(name)?, sizes.collect::<Result<Vec<_>>>()?);
            // SAFETY: the library copies the name and the sizes.
            Ok(unsafe {
                sys::mil_build_input(b, name.as_ptr(), dtype.c_name().as_ptr(), dims(&sizes))
            })
        })
    }

    /// Adds an enumerated shape: the sizes of every flexible input. The first is the default.
    #[track_caller]
    pub fn shapes(&self, shapes: &[(&str, &[usize])]) {
        self.call(|b| {
            let kept = ffi::NamedShapes::new(shapes)?;
            let shapes = kept.map(|input, sizes| sys::mil_input_dims { input, dims: dims(sizes) });
            // SAFETY: `kept` outlives the call.
            Ok(unsafe { sys::mil_build_shapes(b, shapes.as_ptr(), shapes.len()) })
        });
    }

    /// Adds a state: an input that lasts from run to run. See [`Value::read`] and [`Value::write`].
    #[track_caller]
    pub fn state(&self, name: &str, dtype: DType, shape: &[usize]) -> Value<'_> {
        self.value(|b| {
            let (name, sizes) = (ffi::c_string(name)?, ffi::c_sizes(shape)?);
            // SAFETY: the library copies the name and the sizes.
            Ok(unsafe {
                sys::mil_build_state(b, name.as_ptr(), dtype.c_name().as_ptr(), dims(&sizes))
            })
        })
    }

    /// Adds an output.
    #[track_caller]
    pub fn output(&self, name: &str, value: Value) {
        // SAFETY: the library copies the name, and the value is this builder's.
        self.call(|b| unsafe {
            Ok(sys::mil_build_output(b, ffi::c_string(name)?.as_ptr(), self.var(&value)?))
        });
    }

    /// A constant that is written in the text.
    #[track_caller]
    pub fn constant(&self, dtype: DType, shape: &[usize], elements: &[f64]) -> Value<'_> {
        self.value(|_| self.literal(dtype.c_name(), shape, elements))
    }

    /// Appends any op that `milgate ops` lists, and gives its first result. Every op also takes
    /// `name`, a string that the names of its results will start with.
    #[track_caller]
    pub fn op(&self, op: &str, arguments: &[(&str, &dyn Operand)]) -> Value<'_> {
        self.value(|b| {
            let kept = arguments
                .iter()
                .map(|&(name, operand)| Ok((ffi::c_string(name)?, self.var(operand)?)));
            let (op, kept) = (ffi::c_string(op)?, kept.collect::<Result<Vec<_>>>()?);
            let arguments: Vec<_> = kept
                .iter()
                .map(|(name, var)| sys::mil_arg { name: name.as_ptr(), var: *var })
                .collect();
            // SAFETY: `kept` outlives the call, and the values are this builder's.
            Ok(unsafe { sys::mil_build_op(b, op.as_ptr(), arguments.as_ptr(), arguments.len()) })
        })
    }

    /// As [`Builder::op`], for an op with `N` results, such as `split`.
    #[track_caller]
    pub fn op_with_results<const N: usize>(
        &self,
        op: &str,
        arguments: &[(&str, &dyn Operand)],
    ) -> [Value<'_>; N] {
        let first = self.op(op, arguments);
        let results = self.call(|_| {
            let results: Vec<_> = std::iter::successors(Some(first), Value::next_result).collect();
            let message =
                format!("`{op}` is wanted to give {N} results, but gives {}", results.len());
            results.try_into().map_err(|_| Error::bad_request(message))
        });
        results.unwrap_or([first; N])
    }

    /// Makes a call unless there has been a mistake, and notes the mistake that it makes.
    #[track_caller]
    fn call<T>(&self, call: impl FnOnce(*mut sys::mil_builder) -> Result<T>) -> Option<T> {
        if self.mistake.get().is_some() {
            return None;
        }
        let outcome = call(self.native.get());
        // SAFETY: the builder owns the message.
        let message =
            match unsafe { ffi::optional_string(sys::mil_builder_error(self.native.get())) } {
                Some(message) => message,
                None => match outcome {
                    Ok(result) => return Some(result),
                    Err(error) => error.to_string(),
                },
            };
        let place = Location::caller();
        self.mistake.get_or_init(|| Error::bad_request(format!("{place}: {message}")));
        None
    }

    #[track_caller]
    fn value(&self, call: impl FnOnce(*mut sys::mil_builder) -> Result<Var>) -> Value<'_> {
        Value::new(self, self.call(call).unwrap_or(std::ptr::null_mut()))
    }
}

fn dims(sizes: &[i64]) -> sys::mil_dims {
    sys::mil_dims { sizes: sizes.as_ptr(), rank: sizes.len() }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Builder").field(&self.path).finish()
    }
}
