//! The functions of `include/jansson.h`.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;

use super::json_value::Value;

#[repr(C)]
struct Error {
    line: c_int,
    column: c_int,
    text: [u8; 160],
}

impl Error {
    fn new(message: &str, line: usize, column: usize) -> Self {
        let mut text = [0; 160];
        let length = message.len().min(text.len() - 1);
        text[..length].copy_from_slice(&message.as_bytes()[..length]);
        let [line, column] = [line, column].map(|place| place.try_into().unwrap_or(c_int::MAX));
        Error { line, column, text }
    }
}

#[repr(C)]
enum Type {
    Object,
    Array,
    String,
    Integer,
    Real,
    Other,
}

fn parse(text: &[u8]) -> Result<Value, Box<Error>> {
    match serde_json::from_slice(text) {
        Ok(root @ (Value::Object(_) | Value::Array(_))) => Ok(root),
        Ok(_) => Err(Error::new("expected `{` or `[`", 1, 1).into()),
        Err(error) => {
            let (line, column, message) = (error.line(), error.column(), error.to_string());
            let place = format!(" at line {line} column {column}");
            Err(Error::new(message.trim_end_matches(&place), line, column).into())
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_json_load(
    text: *const u8,
    length: usize,
    error: *mut Error,
) -> Option<Box<Value>> {
    unsafe {
        parse(super::bytes(text, length)).map_err(|fault| error.write(*fault)).ok().map(Box::new)
    }
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_free(root: Option<Box<Value>>) {
    drop(root);
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_type(value: Option<&Value>) -> Type {
    match value {
        Some(Value::Object(_)) => Type::Object,
        Some(Value::Array(_)) => Type::Array,
        Some(Value::String(_)) => Type::String,
        Some(Value::Integer(_)) => Type::Integer,
        Some(Value::Real(_)) => Type::Real,
        Some(Value::Other) | None => Type::Other,
    }
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_array_size(array: Option<&Value>) -> usize {
    let Some(Value::Array(items)) = array else { return 0 };
    items.len()
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_array_get(array: Option<&Value>, index: usize) -> Option<&Value> {
    let Value::Array(items) = array? else { return None };
    items.get(index)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_json_object_get(
    object: Option<&Value>,
    key: *const c_char,
) -> Option<&Value> {
    match object? {
        Value::Object(members) if !key.is_null() => members.get(unsafe { CStr::from_ptr(key) }),
        _ => None,
    }
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_object_key(object: Option<&Value>, index: usize) -> *const c_char {
    let Some(Value::Object(members)) = object else { return null() };
    members.get_index(index).map_or(null(), |(key, _)| key.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_string_value(string: Option<&Value>) -> *const c_char {
    let Some(Value::String(text)) = string else { return null() };
    text.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_integer_value(integer: Option<&Value>) -> i64 {
    let Some(&Value::Integer(number)) = integer else { return 0 };
    number
}

#[unsafe(no_mangle)]
extern "C" fn milgate_json_number_value(number: Option<&Value>) -> f64 {
    match number {
        Some(&Value::Integer(number)) => number as f64,
        Some(&Value::Real(number)) => number,
        _ => 0.0,
    }
}
