use milgate_sys as sys;

use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ffi::{self, Owned};
use crate::program::Program;

/// A function's inputs and outputs, for a host that lays out the buffers itself. They are in the
/// order that Apple's compiler is expected to number them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ports {
    /// A state is an input. Those that are unused come last.
    pub inputs: Vec<PortLayout>,
    /// The function's results.
    pub outputs: Vec<PortLayout>,
}

/// A port, and the buffer that the ANE is expected to need for it. `None` is what is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortLayout {
    /// Its name in the text.
    pub name: String,
    /// As declared: `tensor<fp16, [1, ?]>`.
    pub declared_type: String,
    /// A list, a dict and a pixel buffer have none.
    pub dtype: Option<DType>,
    /// At the chosen shapes.
    pub shape: Vec<Option<usize>>,
    /// Whether it lasts from run to run.
    pub is_state: bool,
    /// Apple's compiler may drop an input that is not used.
    pub is_used: bool,
    /// The bytes of the elements of one row, which is the last axis.
    pub row_bytes: Option<usize>,
    /// The bytes from one row to the next.
    pub row_stride: Option<usize>,
    /// The size of the whole buffer, with the padding of its rows.
    pub bytes: Option<usize>,
}

impl Ports {
    /// The input or state of that name.
    pub fn input(&self, name: &str) -> Option<&PortLayout> {
        self.inputs.iter().find(|port| port.name == name)
    }

    /// The output of that name.
    pub fn output(&self, name: &str) -> Option<&PortLayout> {
        self.outputs.iter().find(|port| port.name == name)
    }
}

impl Program {
    /// The names of its functions.
    pub fn functions(&self) -> Vec<String> {
        let native = self.lock();
        // SAFETY: the lock is held, and the program owns the names.
        unsafe {
            ffi::items(|index| sys::mil_program_function(native.get(), index))
                .map(|name| ffi::string(name))
                .collect()
        }
    }

    /// The ports of a function, where `None` is the default one, at these shapes of its flexible
    /// inputs. The program need not pass the check.
    pub fn ports(&self, function: Option<&str>, shapes: &[(&str, &[usize])]) -> Result<Ports> {
        let (function, kept) =
            (function.map(ffi::c_string).transpose()?, ffi::NamedShapes::new(shapes)?);
        let (shapes, native) = (kept.for_selection(), self.lock());
        // SAFETY: the lock is held until the ports are freed, and all that they lend is copied.
        unsafe {
            let ports = sys::mil_function_ports_new(
                native.get(),
                ffi::or_null(&function),
                shapes.as_ptr(),
                shapes.len(),
            );
            let ports = Owned::new(ports, sys::mil_function_ports_free)?;
            if let Some(reason) = ffi::optional_string(sys::mil_function_ports_error(ports.get())) {
                return Err(Error::bad_request(reason));
            }
            let [inputs, outputs] = [sys::mil_function_ports_input, sys::mil_function_ports_output]
                .map(|list| {
                    ffi::items(|index| list(ports.get(), index))
                        .map(|port| PortLayout::read(port))
                        .collect()
                });
            Ok(Ports { inputs, outputs })
        }
    }
}

impl PortLayout {
    unsafe fn read(port: *const sys::mil_port_info) -> Self {
        let mut rank = 0;
        // SAFETY: the port is live.
        unsafe {
            PortLayout {
                name: ffi::string(sys::mil_port_name(port)),
                declared_type: ffi::string(sys::mil_port_type(port)),
                dtype: ffi::string(sys::mil_port_dtype(port)).parse().ok(),
                shape: ffi::open_shape(ffi::slice(sys::mil_port_dims(port, &mut rank), rank)),
                is_state: sys::mil_port_is_state(port),
                is_used: sys::mil_port_is_used(port),
                row_bytes: sys::mil_port_row_bytes(port).try_into().ok(),
                row_stride: sys::mil_port_row_stride(port).try_into().ok(),
                bytes: sys::mil_port_bytes(port).try_into().ok(),
            }
        }
    }
}
