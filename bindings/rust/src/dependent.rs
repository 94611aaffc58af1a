use std::ffi::c_char;

use crate::error::{Error, Result};
use crate::ffi::{self, Owned};
use crate::program::Program;

/// An object of the library that refers to a program. It keeps the program alive, and is used and
/// freed only under the program's lock.
pub(crate) struct Dependent<T> {
    object: Option<Owned<T>>,
    program: Program,
}

// SAFETY: the object can be reached only through `with`, which lets in one thread at a time.
unsafe impl<T> Sync for Dependent<T> {}

impl<T> Dependent<T> {
    pub fn new(program: &Program, object: Owned<T>) -> Self {
        Dependent { object: Some(object), program: program.clone() }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn with<R>(&self, work: impl FnOnce(*mut T) -> R) -> R {
        let _lock = self.program.lock();
        work(self.object.as_ref().expect("only `drop` takes it").get())
    }

    /// Calls one of the library's functions that write a report in a named format.
    pub fn render(
        &self,
        render: unsafe extern "C" fn(*const T, *const c_char) -> *mut c_char,
        format: &str,
    ) -> Result<String> {
        let name = ffi::c_string(format)?;
        // SAFETY: the object is live, and the text is ours.
        let text = self.with(|object| unsafe { ffi::take_string(render(object, name.as_ptr())) });
        text.ok_or_else(|| Error::bad_request(format!("this report has no format `{format}`")))
    }
}

impl<T> Drop for Dependent<T> {
    fn drop(&mut self) {
        let _lock = self.program.lock();
        self.object.take();
    }
}
