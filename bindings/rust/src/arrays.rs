use std::borrow::Cow;

use milgate_sys as sys;

use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ffi::NamedShapes;
use crate::tensor::Tensor;

/// Named tensors as the library takes them, with what they point into.
pub(crate) struct Arrays<'a> {
    pub arrays: Vec<sys::mil_array>,
    _shapes: NamedShapes,
    _tensors: Vec<Cow<'a, Tensor<'a>>>,
}

impl<'a> Arrays<'a> {
    pub fn new(given: &[(&str, &'a Tensor<'a>)]) -> Result<Self> {
        let shapes: Vec<_> = given.iter().map(|&(name, tensor)| (name, tensor.shape())).collect();
        let shapes = NamedShapes::new(&shapes)?;
        let tensors = given.iter().map(|&(name, tensor)| readable(name, tensor));
        let tensors = tensors.collect::<Result<Vec<_>>>()?;
        let arrays = shapes.for_selection().into_iter().zip(&tensors).map(|(shape, tensor)| {
            sys::mil_array {
                name: shape.input,
                r#type: tensor.dtype().c_name().as_ptr(),
                dims: shape.dims,
                rank: shape.rank,
                data: tensor.bytes().as_ptr().cast(),
            }
        });
        Ok(Arrays { arrays: arrays.collect(), _shapes: shapes, _tensors: tensors })
    }
}

/// The library's arrays have no bf16, and at least a byte for each element.
fn readable<'a>(name: &str, tensor: &'a Tensor<'a>) -> Result<Cow<'a, Tensor<'a>>> {
    match tensor.dtype() {
        DType::Bf16 => Tensor::new(tensor.shape(), &tensor.to_f32()?)?.into_owned().map(Cow::Owned),
        dtype if dtype.bits() < 8 => {
            Err(Error::bad_request(format!("`{name}` is packed {dtype}; give it as i8 or u8")))
        }
        _ => Ok(Cow::Borrowed(tensor)),
    }
}
