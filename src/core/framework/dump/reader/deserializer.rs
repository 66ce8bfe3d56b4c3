//! Makes a [`Reader`] something that serde's derived code can read from.

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{
    Error, Found, Hint, Items, Names, ONCE, Outcome, Part, Payload, Reader, Receiver, Slot, Variant,
};

/// Lets `ask` call `receive` through a [`Receiver`], and returns what that gave.
fn received<T>(
    ask: impl FnOnce(Receiver) -> Outcome,
    receive: impl FnOnce(Found) -> Outcome<T>,
) -> Outcome<T> {
    let (mut receive, mut value) = (Some(receive), None);
    ask(&mut |found: Found| receive.take().expect(ONCE)(found).map(|it| value = Some(it)))?;
    Ok(value.expect(ONCE))
}

/// The same for a [`Slot`], which may stay empty.
fn filled<'de, S: DeserializeSeed<'de>>(
    fill: impl FnOnce(Slot) -> Outcome,
    seed: S,
) -> Outcome<Option<S::Value>> {
    let (mut seed, mut value) = (Some(seed), None);
    fill(&mut |reader: Reader| {
        seed.take().expect(ONCE).deserialize(reader).map(|it| value = Some(it))
    })?;
    Ok(value)
}

fn visit_anything<'de, V: Visitor<'de>>(found: Found, visitor: V) -> Outcome<V::Value> {
    match found {
        Found::Bool(value) => visitor.visit_bool(value),
        Found::Signed(value) => visitor.visit_i64(value),
        Found::Unsigned(value) => visitor.visit_u64(value),
        Found::I128(value) => visitor.visit_i128(value),
        Found::U128(value) => visitor.visit_u128(value),
        Found::Float(value) => visitor.visit_f64(value),
        Found::Char(value) => visitor.visit_char(value),
        Found::Text(text) => visitor.visit_str(text),
        Found::Bytes(bytes) => visitor.visit_bytes(bytes),
        Found::Unit => visitor.visit_unit(),
        Found::None => visitor.visit_none(),
        Found::Some(reader) => visitor.visit_some(reader),
        Found::Newtype(reader) => visitor.visit_newtype_struct(reader),
        Found::Seq(items) => visitor.visit_seq(items),
        Found::Map(items) => visitor.visit_map(items),
        Found::Enum(variant) => visitor.visit_enum(variant),
    }
}

/// Declares a function that hands a visitor only some of what can be found.
macro_rules! visit_only {
    ($($name:ident { $($case:ident $(($value:ident))? => $method:ident),+ })*) => {$(
        fn $name<'de, V: Visitor<'de>>(found: Found, visitor: V) -> Outcome<V::Value> {
            match found {
                $(Found::$case $(($value))? => visitor.$method($($value)?),)+
                other => Err(other.refusal(&visitor)),
            }
        }
    )*};
}

visit_only! {
    visit_identifier { Text(text) => visit_str }
    visit_option { None => visit_none, Some(reader) => visit_some }
    visit_newtype { Newtype(reader) => visit_newtype_struct }
    visit_list { Seq(items) => visit_seq }
    visit_map { Map(items) => visit_map }
    visit_enum { Enum(variant) => visit_enum }
}

fn visit_struct<'de, V: Visitor<'de>>(found: Found, visitor: V) -> Outcome<V::Value> {
    match found {
        Found::Map(items) => visitor.visit_map(Fields { items, name: String::new() }),
        other => Err(other.refusal(&visitor)),
    }
}

/// Declares methods of [`Deserializer`], each with its hint and with what it accepts.
macro_rules! methods {
    ($($($method:ident)+ ($($argument:ident: $type:ty),*) => $hint:expr, $visit:ident;)*) => {
        $(methods!(@each [$($method)+] ($($argument: $type),*) $hint, $visit);)*
    };
    (@each [] $($rest:tt)*) => {};
    (@each [$method:ident $($more:ident)*] ($($argument:ident: $type:ty),*) $hint:expr, $visit:ident) => {
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Outcome<V::Value> {
            received(|receiver| (self.0)($hint, receiver), |found| $visit(found, visitor))
        }
        methods!(@each [$($more)*] ($($argument: $type),*) $hint, $visit);
    };
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    methods! {
        deserialize_any () => Hint::Any, visit_anything;
        deserialize_ignored_any () => Hint::Ignored, visit_anything;
        deserialize_bool () => Hint::Bool, visit_anything;
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 () => Hint::Signed, visit_anything;
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 () => Hint::Unsigned, visit_anything;
        deserialize_i128 () => Hint::I128, visit_anything;
        deserialize_u128 () => Hint::U128, visit_anything;
        deserialize_f32 deserialize_f64 () => Hint::Float, visit_anything;
        deserialize_char () => Hint::Char, visit_anything;
        deserialize_str deserialize_string () => Hint::Text, visit_anything;
        deserialize_bytes deserialize_byte_buf () => Hint::Bytes, visit_anything;
        deserialize_unit () => Hint::Unit, visit_anything;
        deserialize_unit_struct (name: &'static str) => Hint::UnitStruct(name), visit_anything;
        deserialize_identifier () => Hint::Identifier, visit_identifier;
        deserialize_option () => Hint::Option, visit_option;
        deserialize_newtype_struct (name: &'static str) => Hint::Newtype(name), visit_newtype;
        deserialize_seq () => Hint::Seq, visit_list;
        deserialize_tuple (length: usize) => Hint::Tuple(length), visit_list;
        deserialize_tuple_struct (name: &'static str, length: usize) => Hint::TupleStruct(name, length), visit_list;
        deserialize_map () => Hint::Map, visit_map;
        deserialize_struct (name: &'static str, fields: Names) => Hint::Struct(name, fields), visit_struct;
        deserialize_enum (name: &'static str, variants: Names) => Hint::Enum(name, variants), visit_enum;
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.next(Part::Value, seed)
    }
}

impl<'de> MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.next(Part::Key, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        Ok(self.next(Part::Value, seed)?.expect("a key has a value"))
    }
}

/// The fields of a struct. Their names are all read by the same code, whatever the struct.
struct Fields<'a> {
    items: Items<'a>,
    name: String,
}

impl Fields<'_> {
    fn next_name(&mut self) -> Outcome<Option<&str>> {
        self.name.clear();
        (self.items.0)(Part::Key, &mut |reader: Reader| reader.read_name(&mut self.name))?;
        Ok(Some(self.name.as_str()).filter(|name| !name.is_empty()))
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        match self.next_name()? {
            Some(name) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.items.next_value_seed(seed)
    }
}

impl Reader<'_> {
    /// Reads the name of a field or a form into `name`.
    pub(super) fn read_name(self, name: &mut String) -> Outcome {
        (self.0)(Hint::Identifier, &mut |found: Found| match found {
            Found::Text(text) if !text.is_empty() => {
                name.push_str(text);
                Ok(())
            }
            other => Err(other.refusal(&"a name")),
        })
    }
}

impl Items<'_> {
    /// It is kept out of line, or each field of each struct would have a copy.
    #[inline(never)]
    fn next<'de, S: DeserializeSeed<'de>>(
        &mut self,
        part: Part,
        seed: S,
    ) -> Outcome<Option<S::Value>> {
        filled(|slot| (self.0)(part, slot), seed)
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<(S::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Outcome {
        (self.payload)(Payload::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        Ok(filled(|slot| (self.payload)(Payload::Newtype(slot)), seed)?.expect(ONCE))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Outcome<V::Value> {
        let ask = |receiver: Receiver| (self.payload)(Payload::Tuple(length, receiver));
        received(ask, |found| visit_list(found, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Outcome<V::Value> {
        let ask = |receiver: Receiver| (self.payload)(Payload::Struct(fields, receiver));
        received(ask, |found| visit_struct(found, visitor))
    }
}
