//! Constants that go to the weight file.

use std::ffi::{c_char, c_void};

use milgate_sys as sys;

use super::{Builder, Value, Var, dims};
use crate::dtype::DType;
use crate::ffi;
use crate::tensor::Tensor;

type Name = *const c_char;

impl Builder {
    /// Adds a weight. Floats are rounded to fp16, and one beyond its range is a mistake.
    #[track_caller]
    pub fn weight(&self, name: &str, tensor: &Tensor) -> Value<'_> {
        let is_float = matches!(tensor.dtype(), DType::Bf16 | DType::Fp32 | DType::Fp64);
        self.weight_as(name, if is_float { DType::Fp16 } else { tensor.dtype() }, tensor)
    }

    /// Adds a weight of this type: the tensor's own, fp16 from other floats, or a type of fewer
    /// than 8 bits from `i8` or `u8`.
    #[track_caller]
    pub fn weight_as(&self, name: &str, dtype: DType, tensor: &Tensor) -> Value<'_> {
        // SAFETY: `store` gives live strings, and data that fills the shape.
        self.store(name, dtype, tensor, |b, name, dtype, dims, data_dtype, data| unsafe {
            sys::mil_build_weight(b, name, dtype, dims, data_dtype, data)
        })
    }

    /// Stores floats of the shape `[K, C, …]` as int4 or int8 with fp16 scales, and gives what
    /// serves as an fp16 weight. There is a scale for each of the `K` output channels or, with a
    /// block size, for each run of so many of the `C` input channels.
    #[track_caller]
    pub fn quantized(
        &self,
        name: &str,
        dtype: DType,
        tensor: &Tensor,
        block_size: Option<u32>,
    ) -> Value<'_> {
        // SAFETY: `store` gives live strings, and data that fills the shape.
        self.store(name, dtype, tensor, |b, name, dtype, dims, data_dtype, data| unsafe {
            sys::mil_build_quantized(
                b,
                name,
                dtype,
                dims,
                data_dtype,
                data,
                block_size.map_or(0, i64::from),
            )
        })
    }

    /// The weight `(codes - offsets) * scales`, from constants that are quantized already. Each
    /// size of the scales divides that of the codes.
    #[track_caller]
    pub fn dequantized(&self, codes: Value, scales: Value, offsets: Option<Value>) -> Value<'_> {
        // SAFETY: the values are this builder's.
        self.value(|b| unsafe {
            Ok(sys::mil_build_dequantized(
                b,
                self.var(&codes)?,
                self.var(&scales)?,
                self.var(&offsets)?,
            ))
        })
    }

    #[track_caller]
    fn store(
        &self,
        name: &str,
        dtype: DType,
        tensor: &Tensor,
        store: impl FnOnce(*mut sys::mil_builder, Name, Name, sys::mil_dims, Name, *const c_void) -> Var,
    ) -> Value<'_> {
        self.value(|b| {
            let (name, sizes) = (ffi::c_string(name)?, ffi::c_sizes(tensor.shape())?);
            let [dtype, data_dtype] = [dtype, tensor.dtype()].map(|dtype| dtype.c_name().as_ptr());
            Ok(store(
                b,
                name.as_ptr(),
                dtype,
                dims(&sizes),
                data_dtype,
                tensor.bytes().as_ptr().cast(),
            ))
        })
    }
}
