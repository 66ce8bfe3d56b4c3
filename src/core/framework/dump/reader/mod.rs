//! The one deserialiser through which every program is loaded, from RON and from JSON alike.
//!
//! serde's derived code is generic, so Rust would compile it once for each format, and with a
//! method for everything that a format might find. Here it is compiled once, for [`Reader`], and
//! only the method for what the type asks for is kept. That makes it several times smaller.
//!
//! A `Reader` tells the real format what is wanted with a [`Hint`], and is called back with what
//! was [`Found`]. [`with_reader`] is the format's side of that exchange.

mod deserializer;
mod format;

use std::fmt::Display;

pub(in crate::framework) use format::with_reader;
use serde::de::{self, Error as _, Unexpected};

type Names = &'static [&'static str];
type Outcome<T = ()> = Result<T, Error>;

/// Is given what the format has found.
type Receiver<'a> = &'a mut dyn Receive;
/// Reads one item, key or value.
type Slot<'a> = &'a mut dyn Fill;

// These two stand for closures. A `dyn FnMut` would have each closure's code twice in its table.
trait Receive {
    fn receive(&mut self, found: Found) -> Outcome;
}

trait Fill {
    fn fill(&mut self, reader: Reader) -> Outcome;
}

impl<F: FnMut(Found) -> Outcome> Receive for F {
    fn receive(&mut self, found: Found) -> Outcome {
        self(found)
    }
}

impl<F: FnMut(Reader) -> Outcome> Fill for F {
    fn fill(&mut self, reader: Reader) -> Outcome {
        self(reader)
    }
}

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

/// What a type asks for: one case for each method of [`de::Deserializer`] that formats tell apart.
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

/// What a format has found: one case for each method of [`de::Visitor`].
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

const ONCE: &str = "a format visits a value exactly once";
