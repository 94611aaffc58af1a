//! Conversions between Rust's values and libmilgate's.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use milgate_sys as sys;

use crate::error::{Error, Result};

/// An object of the library, which is freed on drop.
pub struct Owned<T> {
    pointer: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: the library has no global or thread-local state, so any thread may use or free an object.
unsafe impl<T> Send for Owned<T> {}

impl<T> Owned<T> {
    /// Takes what a constructor gave, where null means that memory ran out.
    ///
    /// # Safety
    /// Nothing else owns the object, and `free` is the function that frees it.
    pub unsafe fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Self> {
        Ok(Owned { pointer: NonNull::new(pointer).ok_or_else(Error::out_of_memory)?, free })
    }

    pub fn get(&self) -> *mut T {
        self.pointer.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` was promised this.
        unsafe { (self.free)(self.get()) }
    }
}

pub fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|error| {
        let text = error.into_vec();
        Error::bad_request(format!("`{}` has a NUL in it", text.escape_ascii()))
    })
}

pub fn c_path(path: &Path) -> Result<CString> {
    c_string(path.as_os_str().as_bytes())
}

pub fn c_size(size: usize) -> Result<i64> {
    size.try_into().map_err(|_| Error::bad_request(format!("the size {size} is too large")))
}

pub fn c_sizes(shape: &[usize]) -> Result<Vec<i64>> {
    shape.iter().copied().map(c_size).collect()
}

/// Names with shapes, for C structures to point into.
pub struct NamedShapes(Vec<(CString, Vec<i64>)>);

impl NamedShapes {
    pub fn new(shapes: &[(&str, &[usize])]) -> Result<Self> {
        let kept = shapes.iter().map(|&(name, shape)| Ok((c_string(name)?, c_sizes(shape)?)));
        kept.collect::<Result<_>>().map(NamedShapes)
    }

    pub fn map<T>(&self, mut make: impl FnMut(*const c_char, &[i64]) -> T) -> Vec<T> {
        self.0.iter().map(|(name, sizes)| make(name.as_ptr(), sizes)).collect()
    }

    pub fn for_selection(&self) -> Vec<sys::mil_ane_shape> {
        self.map(|input, sizes| sys::mil_ane_shape {
            input,
            dims: sizes.as_ptr(),
            rank: sizes.len(),
        })
    }
}

pub fn or_null(text: &Option<CString>) -> *const c_char {
    text.as_deref().map_or(std::ptr::null(), CStr::as_ptr)
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn optional_string(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn string(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { optional_string(text) }.unwrap_or_default()
}

/// # Safety
/// `text` is null, or a string that the library gave for its caller to free.
pub unsafe fn take_string(text: *mut c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    unsafe { optional_string(Owned::new(text, sys::mil_string_free).ok()?.get()) }
}

/// # Safety
/// As for [`take_string`].
pub unsafe fn take_path(path: *mut c_char) -> Option<PathBuf> {
    // SAFETY: the caller's promise.
    unsafe {
        let path = Owned::new(path, sys::mil_string_free).ok()?;
        Some(OsStr::from_bytes(CStr::from_ptr(path.get()).to_bytes()).into())
    }
}

/// # Safety
/// Unless `count` is 0, `items` points to that many, which stay as they are for `'a`.
pub unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

/// Sizes as the library gives them, where a negative one is not known.
pub fn open_shape(sizes: &[i64]) -> Vec<Option<usize>> {
    sizes.iter().map(|&size| size.try_into().ok()).collect()
}

/// Sizes that are all known.
pub fn shape(sizes: &[i64]) -> Vec<usize> {
    sizes.iter().map(|&size| size as usize).collect()
}

/// Walks one of the library's lists, which end with null.
pub fn items<T>(at: impl FnMut(usize) -> *const T) -> impl Iterator<Item = *const T> {
    (0..).map(at).take_while(|item| !item.is_null())
}
