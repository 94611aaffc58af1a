use std::ffi::CStr;
use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};

use crate::error::{Error, ErrorKind};

macro_rules! dtypes {
    ($($variant:ident $name:literal $bits:literal,)*) => {
        /// An element type of MIL. It prints and parses as MIL spells it, such as `fp16`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum DType {
            $($variant,)*
        }

        const DTYPES: &[(DType, &CStr, usize)] = &[$((DType::$variant, $name, $bits),)*];
    };
}

dtypes! {
    Bool c"bool" 8,
    String c"string" 0,
    Fp16 c"fp16" 16,
    Fp32 c"fp32" 32,
    Fp64 c"fp64" 64,
    Bf16 c"bf16" 16,
    Fp8E4M3Fn c"fp8e4m3fn" 8,
    Fp8E5M2 c"fp8e5m2" 8,
    Int4 c"int4" 4,
    Int8 c"int8" 8,
    Int16 c"int16" 16,
    Int32 c"int32" 32,
    Int64 c"int64" 64,
    Uint1 c"uint1" 1,
    Uint2 c"uint2" 2,
    Uint3 c"uint3" 3,
    Uint4 c"uint4" 4,
    Uint6 c"uint6" 6,
    Uint8 c"uint8" 8,
    Uint16 c"uint16" 16,
    Uint32 c"uint32" 32,
    Uint64 c"uint64" 64,
}

impl DType {
    /// The width of an element; 0 for a string.
    pub fn bits(self) -> usize {
        DTYPES[self as usize].2
    }

    pub(crate) fn c_name(self) -> &'static CStr {
        DTYPES[self as usize].1
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.c_name().to_string_lossy())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let row = DTYPES.iter().find(|row| row.1.to_bytes() == name.as_bytes());
        let unknown = || Error::new(ErrorKind::Unsupported, format!("MIL has no type `{name}`"));
        row.map(|row| row.0).ok_or_else(unknown)
    }
}

/// A Rust type that a [`Tensor`](crate::Tensor) can hold.
pub trait Element: Copy + sealed::PlainNumber + 'static {
    /// Its counterpart in MIL.
    const DTYPE: DType;
}

mod sealed {
    /// Has no padding and an alignment of at most 8, and any bits are a value.
    pub trait PlainNumber {}
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl sealed::PlainNumber for $type {}

        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements!(f16 => Fp16, bf16 => Bf16, f32 => Fp32, f64 => Fp64);
elements!(i8 => Int8, i16 => Int16, i32 => Int32, i64 => Int64);
elements!(u8 => Uint8, u16 => Uint16, u32 => Uint32, u64 => Uint64);
