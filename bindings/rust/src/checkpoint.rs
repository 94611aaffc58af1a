use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use milgate_sys as sys;

use crate::dtype::DType;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, Owned};
use crate::tensor::Tensor;

type Stored = *const sys::mil_checkpoint_tensor;

/// A model's tensors in safetensors files. Each is read when it is asked for.
pub struct Checkpoint {
    path: PathBuf,
    native: Owned<sys::mil_checkpoint>,
}

// SAFETY: a checkpoint never changes, and the library lets threads share one.
unsafe impl Sync for Checkpoint {}

impl Checkpoint {
    /// Opens a `.safetensors` file, a `.safetensors.index.json`, or a model's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        // SAFETY: the library copies the path, and the checkpoint is ours.
        unsafe {
            let opened = sys::mil_checkpoint_open(ffi::c_path(&path)?.as_ptr());
            let native = Owned::new(opened, sys::mil_checkpoint_free)?;
            match ffi::optional_string(sys::mil_checkpoint_error(native.get())) {
                Some(reason) => Err(Error::new(ErrorKind::Unreadable, reason)),
                None => Ok(Checkpoint { path, native }),
            }
        }
    }

    /// The tensors' names, sorted.
    pub fn names(&self) -> impl Iterator<Item = String> {
        // SAFETY: the checkpoint owns the tensors and their names.
        unsafe {
            ffi::items(|index| sys::mil_checkpoint_at(self.native.get(), index))
                .map(|stored| ffi::string(sys::mil_checkpoint_tensor_name(stored)))
        }
    }

    /// A tensor's shape, without reading it.
    pub fn shape(&self, name: &str) -> Result<Vec<usize>> {
        let mut rank = 0;
        // SAFETY: the checkpoint owns the tensor and its sizes.
        unsafe {
            let sizes = sys::mil_checkpoint_tensor_shape(self.find(name)?, &mut rank);
            Ok(ffi::shape(ffi::slice(sizes, rank)))
        }
    }

    /// Reads a tensor as it is stored. [`Builder::weight`](crate::Builder::weight) rounds floats to
    /// fp16.
    pub fn read(&self, name: &str) -> Result<Tensor<'static>> {
        let stored = self.find(name)?;
        // SAFETY: the checkpoint owns the tensor, and the library writes within the capacity.
        unsafe {
            let dtype: DType = ffi::string(sys::mil_checkpoint_tensor_type(stored)).parse()?;
            Tensor::filled(dtype, &self.shape(name)?, |bytes| {
                let error =
                    sys::mil_checkpoint_tensor_read(stored, bytes.as_mut_ptr().cast(), bytes.len());
                self.expect_read(name, error)
            })
        }
    }

    fn find(&self, name: &str) -> Result<Stored> {
        // SAFETY: the checkpoint is live.
        let stored =
            unsafe { sys::mil_checkpoint_find(self.native.get(), ffi::c_string(name)?.as_ptr()) };
        if stored.is_null() {
            return Err(Error::bad_request(format!(
                "`{}` has no tensor `{name}`",
                self.path.display()
            )));
        }
        Ok(stored)
    }

    fn expect_read(&self, name: &str, errno: c_int) -> Result<()> {
        if errno == 0 {
            return Ok(());
        }
        let reason = match io::Error::from_raw_os_error(errno) {
            error if error.kind() == io::ErrorKind::StaleNetworkFileHandle => {
                "its file has changed".into()
            }
            error => error.to_string(),
        };
        let message = format!("cannot read `{name}` from `{}`: {reason}", self.path.display());
        Err(Error::new(ErrorKind::Unreadable, message))
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Checkpoint").field(&self.path).finish()
    }
}
