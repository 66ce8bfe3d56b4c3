//! Turns any serde type into JSON values of sic's shape.

use serde::ser::{self, Error as _, Serialize};
use serde_json::{Error, Map, Result, Value};

use super::{FORM, KIND, VALUE};

pub(super) struct Writer;

/// A list or object that is being written, and the form that it belongs to, if any.
pub(super) struct Compound {
    form: Option<&'static str>,
    items: Vec<Value>,
    fields: Map<String, Value>,
}

fn compound(form: Option<&'static str>) -> Result<Compound> {
    Ok(Compound { form, items: Vec::new(), fields: Map::new() })
}

fn tagged(form: &str, fields: impl IntoIterator<Item = (String, Value)>) -> Value {
    Value::Object(std::iter::once((FORM.to_owned(), form.into())).chain(fields).collect())
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method(self, value: $type) -> Result<Value> {
            serde_json::to_value(value)
        })*
    };
}

impl ser::Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound;
    type SerializeTuple = Compound;
    type SerializeTupleStruct = Compound;
    type SerializeTupleVariant = Compound;
    type SerializeMap = Compound;
    type SerializeStruct = Compound;
    type SerializeStructVariant = Compound;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
        serialize_f32: f32, serialize_f64: f64
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, form: &str) -> Result<Value> {
        Ok(form.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        form: &str,
        value: &T,
    ) -> Result<Value> {
        Ok(match value.serialize(self)? {
            Value::Object(fields) if !fields.contains_key(FORM) && !fields.keys().eq([VALUE]) => {
                tagged(form, fields)
            }
            value => tagged(form, [(VALUE.to_owned(), value)]),
        })
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound> {
        compound(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound> {
        compound(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound> {
        compound(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        form: &'static str,
        _: usize,
    ) -> Result<Compound> {
        compound(Some(form))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound> {
        compound(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound> {
        compound(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        form: &'static str,
        _: usize,
    ) -> Result<Compound> {
        compound(Some(form))
    }
}

macro_rules! lists {
    ($($trait:ident :: $method:ident),*) => {
        $(impl ser::$trait for Compound {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                self.items.push(item.serialize(Writer)?);
                Ok(())
            }

            fn end(self) -> Result<Value> {
                let list = Value::Array(self.items);
                Ok(match self.form {
                    Some(form) => tagged(form, [(VALUE.to_owned(), list)]),
                    None => list,
                })
            }
        })*
    };
}

lists! {
    SerializeSeq::serialize_element, SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field, SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($trait:ident),*) => {
        $(impl ser::$trait for Compound {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                if name == FORM {
                    return Err(Error::custom("a field cannot be named `form`, which tags forms in JSON"));
                }
                self.fields.insert(name.to_owned(), value.serialize(Writer)?);
                Ok(())
            }

            fn end(self) -> Result<Value> {
                Ok(match self.form {
                    Some(form) => tagged(form, self.fields),
                    None => merge_kind(self.fields),
                })
            }
        })*
    };
}

structs! { SerializeStruct, SerializeStructVariant }

fn merge_kind(mut fields: Map<String, Value>) -> Value {
    let can_merge = |kind: &&Map<_, _>| {
        kind.contains_key(FORM) && kind.keys().all(|key| !fields.contains_key(key))
    };
    if fields.get(KIND).and_then(Value::as_object).filter(can_merge).is_some()
        && let Some(Value::Object(mut merged)) = fields.shift_remove(KIND)
    {
        merged.extend(fields);
        return Value::Object(merged);
    }
    Value::Object(fields)
}

impl ser::SerializeMap for Compound {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.items.push(key.serialize(Writer)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let Some(Value::String(key)) = self.items.pop() else {
            return Err(Error::custom("the keys of a map must be strings in JSON"));
        };
        self.fields.insert(key, value.serialize(Writer)?);
        Ok(())
    }

    fn end(self) -> Result<Value> {
        Ok(Value::Object(self.fields))
    }
}
