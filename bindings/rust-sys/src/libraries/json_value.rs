//! A JSON tree that C can point into, and that refuses what jansson refuses: a repeated key, a NUL
//! in a string, and an integer too large for `json_int_t`.

use std::ffi::CString;
use std::fmt;

use indexmap::IndexMap;
use serde_core::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

pub enum Value {
    Object(Box<IndexMap<CString, Value>>),
    Array(Vec<Value>),
    String(CString),
    Integer(i64),
    Real(f64),
    Other,
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Value, E> {
        Ok(Value::Other)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Integer).map_err(|_| E::custom("an integer is too large"))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Real(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        c_string(text).map(Value::String)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element()? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut members = Box::<IndexMap<_, _>>::default();
        while let Some((key, value)) = source.next_entry::<String, _>()? {
            if members.insert(c_string(&key)?, value).is_some() {
                return Err(Error::custom(format!("the key `{key}` is repeated")));
            }
        }
        Ok(Value::Object(members))
    }
}

fn c_string<E: Error>(text: &str) -> Result<CString, E> {
    CString::new(text).map_err(|_| E::custom("a string holds \\u0000"))
}
