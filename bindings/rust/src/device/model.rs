//! What the two devices share. `ane.h` and `eval.h` have the same calls under different names.

use std::ffi::{CString, c_char, c_uint, c_void};

use milgate_sys as sys;

use super::Port;
use crate::dependent::Dependent;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi;
use crate::tensor::Tensor;

type Name = *const c_char;
type Status = c_uint;
type PortList<M, P> = unsafe extern "C" fn(*const M, usize) -> *const P;

/// One header's functions, for its model `M` and its port `P`.
pub struct Calls<M, P> {
    pub error_kind: fn(Status) -> ErrorKind,
    pub error: unsafe extern "C" fn(*const M) -> Name,
    pub select: unsafe extern "C" fn(*mut M, Name, *const sys::mil_ane_shape, usize) -> Status,
    pub set: unsafe extern "C" fn(*mut M, Name, Name, *const c_void, usize) -> Status,
    pub run: unsafe extern "C" fn(*mut M) -> Status,
    pub get: unsafe extern "C" fn(*mut M, Name, Name, *mut c_void, usize) -> Status,
    pub input: PortList<M, P>,
    pub output: PortList<M, P>,
    pub port_name: unsafe extern "C" fn(*const P) -> Name,
    pub port_type: unsafe extern "C" fn(*const P) -> Name,
    pub port_rank: unsafe extern "C" fn(*const P) -> usize,
    pub port_dims: unsafe extern "C" fn(*const P) -> *const i64,
}

pub struct Model<M: 'static, P: 'static> {
    pub native: Dependent<M>,
    pub calls: &'static Calls<M, P>,
    /// `None` is the default one.
    function: Option<CString>,
}

impl<M, P> Model<M, P> {
    pub fn new(native: Dependent<M>, calls: &'static Calls<M, P>) -> Self {
        Model { native, calls, function: None }
    }

    /// Makes a call, and turns its status into a result.
    pub fn call(&self, call: impl FnOnce(*mut M) -> Status) -> Result<()> {
        self.native.with(|model| match call(model) {
            0 => Ok(()),
            status => {
                // SAFETY: the model owns the message.
                let message = unsafe { ffi::string((self.calls.error)(model)) };
                Err(Error::new((self.calls.error_kind)(status), message))
            }
        })
    }

    /// A program may have no default function or shape, and then the caller chooses.
    pub fn select_default(&mut self) -> Result<()> {
        match self.select_shapes(&[]) {
            Err(error) if error.kind() == ErrorKind::BadRequest => Ok(()),
            outcome => outcome,
        }
    }

    pub fn select(&mut self, function: &str, shapes: &[(&str, &[usize])]) -> Result<()> {
        self.function = Some(ffi::c_string(function)?);
        self.select_shapes(shapes)
    }

    pub fn select_shapes(&mut self, shapes: &[(&str, &[usize])]) -> Result<()> {
        let kept = ffi::NamedShapes::new(shapes)?;
        let shapes = kept.for_selection();
        // SAFETY: `kept` outlives the call.
        self.call(|model| unsafe {
            (self.calls.select)(model, ffi::or_null(&self.function), shapes.as_ptr(), shapes.len())
        })
    }

    pub fn ports(&self, list: PortList<M, P>) -> Result<Vec<Port>> {
        let calls = self.calls;
        // SAFETY: the model owns the ports, and all that they lend is copied.
        self.native.with(|model| unsafe {
            let ports = ffi::items(|index| list(model, index)).map(|port| {
                let sizes = ffi::slice((calls.port_dims)(port), (calls.port_rank)(port));
                Ok(Port {
                    name: ffi::string((calls.port_name)(port)),
                    dtype: ffi::string((calls.port_type)(port)).parse()?,
                    shape: ffi::open_shape(sizes),
                })
            });
            ports.collect()
        })
    }

    pub fn set(&mut self, name: &str, tensor: &Tensor) -> Result<()> {
        // The library compares only the number of bytes, which a transposed tensor would match.
        let (port, shape) = self.port(self.calls.input, "input", name)?;
        if (port.dtype, &shape[..]) != (tensor.dtype(), tensor.shape()) {
            let message =
                format!("input `{name}` is tensor<{}, {shape:?}>, not {tensor:?}", port.dtype);
            return Err(Error::bad_request(message));
        }
        let (name, dtype, bytes) = (ffi::c_string(name)?, port.dtype.c_name(), tensor.bytes());
        // SAFETY: the library copies that many bytes.
        self.call(|model| unsafe {
            (self.calls.set)(
                model,
                name.as_ptr(),
                dtype.as_ptr(),
                bytes.as_ptr().cast(),
                bytes.len(),
            )
        })
    }

    pub fn run(&mut self) -> Result<()> {
        // SAFETY: the model is live.
        self.call(|model| unsafe { (self.calls.run)(model) })
    }

    pub fn get(&mut self, name: &str) -> Result<Tensor<'static>> {
        let (port, shape) = self.port(self.calls.output, "output", name)?;
        let (name, dtype) = (ffi::c_string(name)?, port.dtype.c_name());
        Tensor::filled(port.dtype, &shape, |bytes| {
            // SAFETY: the library writes that many bytes, or none.
            self.call(|model| unsafe {
                (self.calls.get)(
                    model,
                    name.as_ptr(),
                    dtype.as_ptr(),
                    bytes.as_mut_ptr().cast(),
                    bytes.len(),
                )
            })
        })
    }

    /// The port of that name, and its shape, which must be known.
    fn port(&self, list: PortList<M, P>, role: &str, name: &str) -> Result<(Port, Vec<usize>)> {
        let ports = self.ports(list)?;
        let message = match ports.iter().find(|port| port.name == name) {
            Some(port) => match port.shape.iter().copied().collect() {
                Some(shape) => return Ok((port.clone(), shape)),
                None => format!("the shape of `{name}` is not known before a run"),
            },
            None if ports.is_empty() => {
                format!("there is no {role} `{name}`; is a function selected?")
            }
            None => {
                let names: Vec<_> = ports.iter().map(|port| &*port.name).collect();
                format!("there is no {role} `{name}`, only `{}`", names.join("`, `"))
            }
        };
        Err(Error::bad_request(message))
    }
}

/// Implements [`Device`](super::Device) and `Debug` for a type that wraps a [`Model`].
macro_rules! impl_device {
    ($device:ident) => {
        impl $crate::Device for $device {
            fn select(&mut self, function: &str, shapes: &[(&str, &[usize])]) -> Result<()> {
                self.0.select(function, shapes)
            }

            fn select_shapes(&mut self, shapes: &[(&str, &[usize])]) -> Result<()> {
                self.0.select_shapes(shapes)
            }

            fn inputs(&self) -> Result<Vec<$crate::Port>> {
                self.0.ports(self.0.calls.input)
            }

            fn outputs(&self) -> Result<Vec<$crate::Port>> {
                self.0.ports(self.0.calls.output)
            }

            fn set(&mut self, name: &str, tensor: &$crate::Tensor) -> Result<()> {
                self.0.set(name, tensor)
            }

            fn run(&mut self) -> Result<()> {
                self.0.run()
            }

            fn get(&mut self, name: &str) -> Result<$crate::Tensor<'static>> {
                self.0.get(name)
            }
        }

        impl std::fmt::Debug for $device {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($device)).field(self.0.native.program()).finish()
            }
        }
    };
}

pub(super) use impl_device;
