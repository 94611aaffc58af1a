use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use milgate_sys as sys;

use super::model::{Calls, Model, impl_device};
use crate::dependent::Dependent;
use crate::error::{ErrorKind, Result};
use crate::ffi::Owned;
use crate::options::Options;
use crate::report::Pass;

/// A program that is compiled and loaded on the Neural Engine.
///
/// This uses private interfaces of macOS in the calling process, and has not yet been run on Apple
/// hardware. A Mac holds only about 100 loaded programs, so drop those that are done with.
pub struct Ane(Model<sys::mil_ane_model, sys::mil_ane_port>);

impl_device!(Ane);

/// Apple's compiler takes one program at a time.
static COMPILER: Mutex<()> = Mutex::new(());

impl Ane {
    /// Whether this machine has a Neural Engine.
    pub fn is_present() -> bool {
        // SAFETY: the options are live.
        Options::new()
            .native()
            .is_ok_and(|options| unsafe { sys::mil_ane_target_host(options.get()) })
    }

    /// Compiles and loads a program that passed. Check it with [`Options::target_host`], so that
    /// the pass is for this Mac.
    pub fn compile(pass: Pass) -> Result<Self> {
        let _guard = COMPILER.lock().unwrap_or_else(PoisonError::into_inner);
        let mut model = null_mut();
        // SAFETY: a `Pass` has a result with a pass. The model is ours, whatever the status.
        let (status, owned) = pass.result().with(|result| unsafe {
            let status = sys::mil_ane_compile(sys::mil_result_pass(result), &mut model);
            (status, Owned::new(model, sys::mil_ane_free))
        });
        let mut model = Model::new(Dependent::new(pass.result().program(), owned?), &CALLS);
        model.call(|_| status)?;
        // SAFETY: the model is live.
        model.call(|model| unsafe { sys::mil_ane_load(model) })?;
        model.select_default()?;
        Ok(Ane(model))
    }
}

static CALLS: Calls<sys::mil_ane_model, sys::mil_ane_port> = Calls {
    error_kind: |status| match status {
        sys::MIL_ANE_BAD_REQUEST => ErrorKind::BadRequest,
        sys::MIL_ANE_NO_RESOURCE => ErrorKind::NoResource,
        sys::MIL_ANE_ABSENT => ErrorKind::NoAne,
        sys::MIL_ANE_REFUSED => ErrorKind::Refused,
        _ => ErrorKind::NoVerdict,
    },
    error: sys::mil_ane_error,
    select: sys::mil_ane_select,
    set: sys::mil_ane_set,
    run: sys::mil_ane_run,
    get: sys::mil_ane_get,
    input: sys::mil_ane_input,
    output: sys::mil_ane_output,
    port_name: sys::mil_ane_port_name,
    port_type: sys::mil_ane_port_type,
    port_rank: sys::mil_ane_port_rank,
    port_dims: sys::mil_ane_port_dims,
};
