use std::ptr::null_mut;

use milgate_sys as sys;

use super::model::{Calls, Model, impl_device};
use crate::dependent::Dependent;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::Owned;
use crate::options::{Options, Route};
use crate::program::{Program, Source};
use crate::report::check_with;

/// A program on the CPU evaluator, which takes any valid MIL and works on any machine.
pub struct Cpu(Model<sys::mil_eval_model, sys::mil_eval_port>);

impl_device!(Cpu);

impl Cpu {
    /// Prepares a program. Each op rounds its result to its declared type.
    pub fn new(source: impl Source) -> Result<Self> {
        let program = source.program()?;
        let mut model = null_mut();
        // SAFETY: the lock is held for the call. The model is ours, whatever the status.
        let (status, owned) = unsafe {
            let status = sys::mil_eval_prepare(program.lock().get(), &mut model);
            (status, Owned::new(model, sys::mil_eval_free)?)
        };
        let mut model = Model::new(Dependent::new(&program, owned), &CALLS);
        model.call(|_| status).map_err(|error| with_findings(error, &program))?;
        if program.lock().stages().count() > 1 {
            return Err(Error::bad_request("this is a pipeline, and a device runs one program"));
        }
        model.select_default()?;
        Ok(Cpu(model))
    }

    /// As [`Cpu::new`], but with the arithmetic that is measured of the options' target.
    pub fn simulating(source: impl Source, options: &Options) -> Result<Self> {
        let (cpu, options) = (Cpu::new(source)?, options.native()?);
        // SAFETY: both are live.
        cpu.0.call(|model| unsafe { sys::mil_eval_simulate(model, options.get()) })?;
        Ok(cpu)
    }

    /// How many threads a run may use; 0, the default, is one for each core. Results do not depend
    /// on it.
    pub fn use_threads(&mut self, threads: u32) {
        // SAFETY: the model is live.
        self.0.native.with(|model| unsafe { sys::mil_eval_use_threads(model, threads) });
    }
}

fn error_kind(status: sys::mil_eval_status) -> ErrorKind {
    match status {
        sys::MIL_EVAL_BAD_REQUEST => ErrorKind::BadRequest,
        sys::MIL_EVAL_NO_RESOURCE => ErrorKind::NoResource,
        sys::MIL_EVAL_INVALID => ErrorKind::NotPassed,
        sys::MIL_EVAL_UNSUPPORTED => ErrorKind::Unsupported,
        _ => ErrorKind::Fault,
    }
}

pub(crate) fn evaluation_error(
    status: sys::mil_eval_status,
    message: String,
    program: &Program,
) -> Error {
    with_findings(Error::new(error_kind(status), message), program)
}

/// The evaluator says only that a program is invalid. A check says where.
fn with_findings(error: Error, program: &Program) -> Error {
    if error.kind() != ErrorKind::NotPassed {
        return error;
    }
    let report = check_with(program, &Options::new().route(Route::None));
    report.and_then(|report| report.into_result()).err().unwrap_or(error)
}

static CALLS: Calls<sys::mil_eval_model, sys::mil_eval_port> = Calls {
    error_kind,
    error: sys::mil_eval_error,
    select: sys::mil_eval_select,
    set: sys::mil_eval_set,
    run: sys::mil_eval_run,
    get: sys::mil_eval_get,
    input: sys::mil_eval_input,
    output: sys::mil_eval_output,
    port_name: sys::mil_eval_port_name,
    port_type: sys::mil_eval_port_type,
    port_rank: sys::mil_eval_port_rank,
    port_dims: sys::mil_eval_port_dims,
};
