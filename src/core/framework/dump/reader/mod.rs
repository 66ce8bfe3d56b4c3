//! The one deserialiser through which every program is loaded, from RON and from JSON alike.
//!
//! serde's derived code is generic, so Rust would compile it once for each format, and with a
//! method for everything that a format might find. Here it is compiled once, for [`Reader`], and
//! only the method for what the type asks for is kept. That makes it several times smaller.
//!
//! A `Reader` tells the real format what is wanted with a [`Hint`], and is called back with what
//! was [`Found`]. [`with_reader`] is the format's side of that exchange.

mod format;

use std::fmt::Display;

pub(in crate::framework) use format::with_reader;
use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};

type Names = &'static [&'static str];
type Outcome<T = ()> = Result<T, Error>;

/// Is given what the format has found.
type Receiver<'a> = &'a mut dyn FnMut(Found) -> Outcome;
/// Reads one item, key or value.
type Slot<'a> = &'a mut dyn FnMut(Reader) -> Outcome;

/// Why a value cannot be read. A format has its own words for the mistakes that it knows.
#[derive(Debug, thiserror::Error)]
pub(in crate::framework) enum Error {
    #[error("{0}")]
    Other(String),
    #[error("unknown field `{0}`")]
    UnknownField(String, Names),
    #[error("unknown variant `{0}`")]
    UnknownVariant(String, Names),
    #[error("missing field `{0}`")]
    MissingField(&'static str),
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::Other(message.to_string())
    }

    fn unknown_field(field: &str, expected: Names) -> Error {
        Error::UnknownField(field.to_owned(), expected)
    }

    fn unknown_variant(variant: &str, expected: Names) -> Error {
        Error::UnknownVariant(variant.to_owned(), expected)
    }

    fn missing_field(field: &'static str) -> Error {
        Error::MissingField(field)
    }
}

/// What a type asks for: one case for each method of [`Deserializer`] that formats tell apart.
#[derive(Clone, Copy)]
enum Hint {
    Any,
    Bool,
    Signed,
    Unsigned,
    I128,
    U128,
    Float,
    Char,
    Text,
    Bytes,
    Identifier,
    Option,
    Unit,
    UnitStruct(&'static str),
    Newtype(&'static str),
    Seq,
    Tuple(usize),
    TupleStruct(&'static str, usize),
    Map,
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    Ignored,
}

/// What a format has found: one case for each method of [`Visitor`].
enum Found<'a> {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    I128(i128),
    U128(u128),
    Float(f64),
    Char(char),
    Text(&'a str),
    Bytes(&'a [u8]),
    Unit,
    None,
    Some(Reader<'a>),
    Newtype(Reader<'a>),
    Seq(Items<'a>),
    Map(Items<'a>),
    Enum(Variant<'a>),
}

/// One value of a dump, which is yet to be read.
pub(in crate::framework) struct Reader<'a>(&'a mut dyn FnMut(Hint, Receiver) -> Outcome);

/// Fills a slot with the next item of a list, or with the next key or value of a map, unless
/// there is none.
struct Items<'a>(&'a mut dyn FnMut(Part, Slot) -> Outcome);

#[derive(Clone, Copy)]
enum Part {
    Key,
    Value,
}

/// One variant of an enum. Its name has been read, and what it holds has not.
struct Variant<'a> {
    name: &'a str,
    payload: &'a mut dyn FnMut(Payload) -> Outcome,
}

enum Payload<'a> {
    Unit,
    Newtype(Slot<'a>),
    Tuple(usize, Receiver<'a>),
    Struct(Names, Receiver<'a>),
}

impl Found<'_> {
    /// The error for a visitor that wants something else.
    fn refusal(self, expected: &dyn de::Expected) -> Error {
        let unexpected = match self {
            Found::Bool(value) => Unexpected::Bool(value),
            Found::Signed(value) => Unexpected::Signed(value),
            Found::Unsigned(value) => Unexpected::Unsigned(value),
            Found::Float(value) => Unexpected::Float(value),
            Found::Text(text) => Unexpected::Str(text),
            Found::Unit => Unexpected::Unit,
            Found::Seq(_) => Unexpected::Seq,
            Found::Map(_) => Unexpected::Map,
            _ => Unexpected::Other("another kind of value"),
        };
        Error::invalid_type(unexpected, expected)
    }
}

/// Lets `ask` call `receive` through a [`Receiver`], and returns what that gave.
fn received<T>(
    ask: impl FnOnce(Receiver) -> Outcome,
    receive: impl FnOnce(Found) -> Outcome<T>,
) -> Outcome<T> {
    let (mut receive, mut value) = (Some(receive), None);
    ask(&mut |found| receive.take().expect(ONCE)(found).map(|it| value = Some(it)))?;
    Ok(value.expect(ONCE))
}

/// The same for a [`Slot`], which may stay empty.
fn filled<'de, S: DeserializeSeed<'de>>(
    fill: impl FnOnce(Slot) -> Outcome,
    seed: S,
) -> Outcome<Option<S::Value>> {
    let (mut seed, mut value) = (Some(seed), None);
    fill(&mut |reader| seed.take().expect(ONCE).deserialize(reader).map(|it| value = Some(it)))?;
    Ok(value)
}

const ONCE: &str = "a format visits a value exactly once";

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
        deserialize_struct (name: &'static str, fields: Names) => Hint::Struct(name, fields), visit_map;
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
        received(ask, |found| visit_map(found, visitor))
    }
}
