//! libmilgate's C API, as its headers in `include/milgate` declare and describe it. The crate
//! `milgate` is the safe way to use it.

mod declarations;
mod libraries;

pub use declarations::*;
