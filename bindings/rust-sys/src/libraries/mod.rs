//! What libmilgate asks of jansson, nanopb and libmd, which are not on crates.io, served by crates
//! that are. The headers in `../include` declare these functions, and only libmilgate calls them.

mod json;
mod json_value;
mod protobuf;
#[cfg(not(target_vendor = "apple"))]
mod sha256;

/// C may give a null pointer for no bytes, which a slice cannot hold.
unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}
