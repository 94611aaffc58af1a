use std::ffi::CStr;
use std::ptr::null_mut;

use milgate_sys as sys;

use super::{Builder, Value, Var, dims};
use crate::error::{Error, Result};
use crate::ffi;

/// What an op takes: a [`Value`], a number, a `bool`, a string, a list of numbers, a list of values
/// (as `concat` takes), or `None` for an argument that is left out.
///
/// Numbers take the type that the op wants of them: in `x * 2`, the 2 is fp16 if `x` is.
pub trait Operand: sealed::Operand {}

impl<T: sealed::Operand + ?Sized> Operand for T {}

mod sealed {
    pub trait Operand {
        /// The operand in this builder; null if it is left out.
        fn var(&self, builder: &super::Builder) -> crate::Result<super::Var>;
    }
}

impl Builder {
    pub(super) fn var(&self, operand: &dyn Operand) -> Result<Var> {
        operand.var(self)
    }

    pub(super) fn literal(&self, dtype: &CStr, shape: &[usize], elements: &[f64]) -> Result<Var> {
        crate::tensor::expect_count(shape, elements.len())?;
        let sizes = ffi::c_sizes(shape)?;
        // SAFETY: the elements fill the shape, and the library copies them.
        Ok(unsafe {
            sys::mil_build_literal(
                self.native.get(),
                dtype.as_ptr(),
                dims(&sizes),
                elements.as_ptr(),
            )
        })
    }
}

impl sealed::Operand for Value<'_> {
    fn var(&self, builder: &Builder) -> Result<Var> {
        if !std::ptr::eq(self.builder, builder) {
            return Err(Error::bad_request("this value belongs to another builder"));
        }
        Ok(self.var)
    }
}

impl sealed::Operand for [Value<'_>] {
    fn var(&self, builder: &Builder) -> Result<Var> {
        let vars = self.iter().map(|value| builder.var(value)).collect::<Result<Vec<_>>>()?;
        // SAFETY: the values are this builder's, and it copies the list.
        Ok(unsafe { sys::mil_build_several(builder.native.get(), vars.as_ptr(), vars.len()) })
    }
}

impl sealed::Operand for str {
    fn var(&self, builder: &Builder) -> Result<Var> {
        // SAFETY: the library copies the string.
        Ok(unsafe { sys::mil_build_string(builder.native.get(), ffi::c_string(self)?.as_ptr()) })
    }
}

impl sealed::Operand for String {
    fn var(&self, builder: &Builder) -> Result<Var> {
        self.as_str().var(builder)
    }
}

macro_rules! literals {
    ($($dtype:literal: $($type:ty),* => $as_f64:expr;)*) => {$($(
        impl sealed::Operand for $type {
            fn var(&self, builder: &Builder) -> Result<Var> {
                builder.literal($dtype, &[], &[*self].map($as_f64))
            }
        }

        impl sealed::Operand for [$type] {
            fn var(&self, builder: &Builder) -> Result<Var> {
                let elements: Vec<_> = self.iter().copied().map($as_f64).collect();
                builder.literal($dtype, &[self.len()], &elements)
            }
        }
    )*)*};
}

// An integer too large for an f64 is also too large for any op.
literals! {
    c"bool": bool => f64::from;
    c"int": i32, i64, usize => |integer| integer as f64;
    c"float": f32, f64 => f64::from;
}

impl<T, const N: usize> sealed::Operand for [T; N]
where
    [T]: sealed::Operand,
{
    fn var(&self, builder: &Builder) -> Result<Var> {
        self.as_slice().var(builder)
    }
}

impl<T> sealed::Operand for Vec<T>
where
    [T]: sealed::Operand,
{
    fn var(&self, builder: &Builder) -> Result<Var> {
        self.as_slice().var(builder)
    }
}

impl<T: sealed::Operand> sealed::Operand for Option<T> {
    fn var(&self, builder: &Builder) -> Result<Var> {
        self.as_ref().map_or(Ok(null_mut()), |operand| operand.var(builder))
    }
}

impl<T: sealed::Operand + ?Sized> sealed::Operand for &T {
    fn var(&self, builder: &Builder) -> Result<Var> {
        T::var(self, builder)
    }
}
