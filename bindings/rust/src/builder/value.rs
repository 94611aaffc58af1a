use std::{fmt, ops};

use milgate_sys as sys;

use super::{Builder, Operand, Var};
use crate::dtype::DType;
use crate::ffi;

/// An input, a state, a result or a constant of a [`Builder`]. It has the operators `+ - * /`.
#[derive(Clone, Copy)]
pub struct Value<'b> {
    pub(super) builder: &'b Builder,
    /// Null after a mistake.
    pub(super) var: Var,
}

impl<'b> Value<'b> {
    pub(super) fn new(builder: &'b Builder, var: Var) -> Self {
        Value { builder, var }
    }

    /// The type of its elements. It has none if it is no tensor, or comes after a mistake.
    pub fn dtype(self) -> Option<DType> {
        // SAFETY: the builder owns the value and the name.
        unsafe { ffi::optional_string(sys::mil_var_dtype(self.var)) }?.parse().ok()
    }

    /// Its sizes, where `None` is flexible.
    pub fn shape(self) -> Vec<Option<usize>> {
        // SAFETY: the builder owns the value and the sizes.
        ffi::open_shape(unsafe {
            let dims = sys::mil_var_dims(self.var);
            ffi::slice(dims.sizes, dims.rank)
        })
    }

    /// The same elements in another shape, of which one size may be -1.
    #[track_caller]
    pub fn reshape(self, shape: impl Operand) -> Self {
        self.builder.op("reshape", &[("x", &self), ("shape", &shape)])
    }

    /// Its axes in another order.
    #[track_caller]
    pub fn transpose(self, order: impl Operand) -> Self {
        self.builder.op("transpose", &[("x", &self), ("perm", &order)])
    }

    /// Its elements in another type.
    #[track_caller]
    pub fn cast(self, dtype: DType) -> Self {
        self.builder.op("cast", &[("x", &self), ("dtype", &dtype.to_string())])
    }

    /// What a state holds now.
    #[track_caller]
    pub fn read(self) -> Self {
        self.builder.op("read_state", &[("input", &self)])
    }

    /// Replaces what a state holds.
    #[track_caller]
    pub fn write(self, data: Value) {
        self.builder.op("write_state", &[("input", &self), ("data", &data)]);
    }

    pub(super) fn next_result(&self) -> Option<Self> {
        // SAFETY: the builder owns the value.
        let next = unsafe { sys::mil_var_next(self.var) };
        (!next.is_null()).then(|| Value::new(self.builder, next))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:literal,)*) => {$(
        impl<'b, T: Operand> ops::$trait<T> for Value<'b> {
            type Output = Value<'b>;

            #[track_caller]
            fn $method(self, y: T) -> Value<'b> {
                self.builder.op($op, &[("x", &self), ("y", &y)])
            }
        }

        impl<'b> ops::$trait<Value<'b>> for f64 {
            type Output = Value<'b>;

            #[track_caller]
            fn $method(self, y: Value<'b>) -> Value<'b> {
                y.builder.op($op, &[("x", &self), ("y", &y)])
            }
        }
    )*};
}

operators! {
    Add add "add",
    Sub sub "sub",
    Mul mul "mul",
    Div div "real_div",
}

impl ops::Neg for Value<'_> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self * -1
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Value")
            .field("dtype", &self.dtype())
            .field("shape", &self.shape())
            .finish()
    }
}
