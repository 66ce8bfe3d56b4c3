//! Reads any serde type from JSON values of sic's shape, and says where one is wrong.

use std::cell::RefCell;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::{Error, Map, Value};

use super::{FORM, KIND, VALUE};
use crate::framework::dump::within;

/// Why some JSON cannot be read.
#[derive(Debug, thiserror::Error)]
pub(in crate::framework) enum Unreadable {
    #[error("it is not JSON: {0}")]
    Syntax(#[from] Error),
    #[error("{}", within(.path, .error))]
    Shape { path: String, error: Error },
    #[error("{0}")]
    Whole(Error),
}

/// Parses JSON of any depth. The caller has limited the depth.
pub(in crate::framework) fn parse(text: &str) -> Result<Value, Unreadable> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let value = Value::deserialize(&mut parser)?;
    parser.end()?;
    Ok(value)
}

pub(in crate::framework) fn read<'de, S: DeserializeSeed<'de>>(
    value: Value,
    seed: S,
) -> Result<S::Value, Unreadable> {
    read_at("", value, seed)
}

/// Reads a value that was the field `name` of the whole.
pub(in crate::framework) fn read_field<'de, S: DeserializeSeed<'de>>(
    name: &str,
    value: Value,
    seed: S,
) -> Result<S::Value, Unreadable> {
    read_at(name, value, seed)
}

fn read_at<'de, S: DeserializeSeed<'de>>(
    root: &str,
    value: Value,
    seed: S,
) -> Result<S::Value, Unreadable> {
    let trail = RefCell::default();
    seed.deserialize(Reader { value, key: Key::None, trail: &trail }).map_err(|error| {
        let path = root.to_owned() + &trail.take().into_iter().rev().collect::<String>();
        match path.trim_start_matches('.') {
            "" => Unreadable::Whole(error),
            path => Unreadable::Shape { path: path.to_owned(), error },
        }
    })
}

/// Where a value is in the one around it.
enum Key {
    None,
    Index(usize),
    Field(String),
}

struct Reader<'a> {
    value: Value,
    key: Key,
    /// The keys that an error has passed on its way out.
    trail: &'a Trail,
}

type Trail = RefCell<Vec<String>>;

impl<'a> Reader<'a> {
    /// Takes a string of digits for an integer. A language whose numbers are floats has no other
    /// way to hand a long one back unchanged.
    fn unquoted(self) -> Reader<'a> {
        let number = self.value.as_str().and_then(|digits| digits.parse().ok());
        Reader { value: number.map_or(self.value, Value::Number), ..self }
    }

    /// Reads the value, and adds its key to the trail if that fails.
    fn traced<T>(
        self,
        read: impl FnOnce(Value, &'a Trail) -> Result<T, Error>,
    ) -> Result<T, Error> {
        read(self.value, self.trail).inspect_err(|_| match self.key {
            Key::None => {}
            Key::Index(index) => self.trail.borrow_mut().push(format!("[{index}]")),
            Key::Field(name) => self.trail.borrow_mut().push(format!(".{name}")),
        })
    }
}

fn entries(
    fields: Map<String, Value>,
    trail: &Trail,
) -> impl Iterator<Item = (String, Reader<'_>)> {
    fields
        .into_iter()
        .map(move |(name, value)| (name.clone(), Reader { value, key: Key::Field(name), trail }))
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.traced(|value, trail| match value {
            Value::Array(items) => {
                let reader = |(index, value)| Reader { value, key: Key::Index(index), trail };
                SeqDeserializer::new(items.into_iter().enumerate().map(reader))
                    .deserialize_any(visitor)
            }
            Value::Object(fields) => {
                MapDeserializer::new(entries(fields, trail)).deserialize_any(visitor)
            }
            scalar => scalar.deserialize_any(visitor),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.traced(|value, trail| match value {
            Value::Object(fields) if names.contains(&KIND) && !fields.contains_key(KIND) => {
                let (own, kind) =
                    fields.into_iter().partition(|(name, _)| names.contains(&name.as_str()));
                let kind = Reader { value: Value::Object(kind), key: Key::None, trail };
                MapDeserializer::new(entries(own, trail).chain([(KIND.to_owned(), kind)]))
                    .deserialize_any(visitor)
            }
            Value::Object(fields) => {
                MapDeserializer::new(entries(fields, trail)).deserialize_any(visitor)
            }
            _ => Err(Error::custom(format!("expected an object, for a {name}"))),
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        forms: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.traced(|value, trail| {
            let (tag, fields) = match value {
                Value::Object(mut fields) => (fields.shift_remove(FORM), fields),
                other => (Some(other), Map::new()),
            };
            match tag {
                Some(Value::String(form)) => visitor.visit_enum(Form { form, fields, trail }),
                _ => Err(Error::custom(format!(
                    "expected a {name}, whose \"form\" is one of {}",
                    forms.join(", ")
                ))),
            }
        })
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.unquoted().deserialize_any(visitor)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.unquoted().deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i128 u8 u16 u32 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// One form of an enum, with its tag taken out.
struct Form<'a> {
    form: String,
    fields: Map<String, Value>,
    trail: &'a Trail,
}

impl<'a> Form<'a> {
    /// What a form without field names holds.
    fn payload(mut self) -> Reader<'a> {
        let (value, key) = match self.fields.len() == 1 && self.fields.contains_key(VALUE) {
            true => (self.fields[VALUE].take(), Key::Field(VALUE.to_owned())),
            false => (Value::Object(self.fields), Key::None),
        };
        Reader { value, key, trail: self.trail }
    }
}

impl<'de> de::EnumAccess<'de> for Form<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let tag = de::value::StrDeserializer::<Error>::new(&self.form);
        Ok((seed.deserialize(tag)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Form<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.fields.keys().next().map_or(Ok(()), |name| Err(Error::unknown_field(name, &[])))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.payload())
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.payload().deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        MapDeserializer::new(entries(self.fields, self.trail)).deserialize_any(visitor)
    }
}
